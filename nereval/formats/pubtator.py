"""PubTator: a title, an abstract, and a tab-separated row for each mention."""

import re

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.builder import Builder
from nereval.formats.format import Format
from nereval.formats.records.lists import is_number
from nereval.model.corpus import Document
from nereval.model.problems import InputError

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL).match


def sniff(source: Source, builder: Builder) -> bool:
    return not json_stream.is_json(source) and any(_PASSAGE(line) for _, line in source.sample[:1])


def read(source: Source, builder: Builder) -> None:
    pending: Document | None = None

    def flush() -> None:
        nonlocal pending
        done, pending = pending, None
        if done:
            builder.document(done.docid, text=done.text, line=done.line)

    for number, line in source.lines():
        try:
            passage = _PASSAGE(line)
            if passage and passage[2] == "a" and pending and pending.docid == passage[1].strip():
                pending.text = f"{pending.text} {passage[3]}"
                continue
            flush()
            if not passage:
                _annotation(number, [cell.strip() for cell in line.split("\t")], builder)
            elif passage[2] == "t":
                pending = Document(passage[1].strip(), passage[3], line=number)
            else:
                raise InputError("the abstract has no title before it.", "Put ID|t|title on the line above.")
        except InputError as error:
            builder.fail(error, number)
    flush()


def _annotation(number: int, cells: list[str], builder: Builder) -> None:
    if len(cells) >= 4 and not is_number(cells[1]) and not (is_number(cells[2]) and len(cells) > 5):
        builder.skip("Relation rows were left out.", number)
        return
    if len(cells) < 5:
        raise InputError(
            f"the row has {len(cells)} columns.",
            "A mention has docid, start, end, text, type and id. Check that the file is not cut off.",
        )
    raw = dict(zip(("docid", "start", "end", "text", "type", "entity_id"), cells, strict=False))
    # The seventh column is a confidence in some runs, and a composite mention's parts in gold.
    if len(cells) > 6 and re.fullmatch(r"-?[0-9]*\.?[0-9]+(?:[eE]-?[0-9]+)?", cells[6]):
        raw["score"] = cells[6]
    elif len(cells) > 6 and cells[6]:
        builder.unread.add("the parts of composite mentions")
    builder.span(number, raw)


FORMAT = Format("pubtator", sniff, read, unit="char", nil_pattern="-1", composite_ids=True)
