"""PubTator: a title, an abstract, and a tab-separated row for each mention."""

import re
from collections.abc import Iterator
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.shared.contents import is_number
from nereval.formats.shared.format import Batch, Format
from nereval.model.columns import columns_of
from nereval.model.problems import InputError
from nereval.options.settings import Reading

_PASSAGE = re.compile(r"(?P<docid>[^|\t]+)\|(?P<part>[ta])\|(?P<text>.*)", re.DOTALL).match
_MENTION_COLUMNS = ("docid", "start", "end", "text", "type", "entity_id")
_CONFIDENCE = re.compile(r"-?[0-9]*\.?[0-9]+(?:[eE]-?[0-9]+)?").fullmatch


def sniff(source: Source, reading: Reading) -> bool:
    return not json_stream.is_json(source) and any(_PASSAGE(line) for _, line in source.sample[:1])


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batch = Batch()
    documents: list[dict[str, Any]] = []
    spans: list[dict[str, Any]] = []
    open_title = None  # The id of the document whose abstract may come next.
    for number, line in source.lines():
        passage = _PASSAGE(line)
        if passage and passage["part"] == "t":
            open_title = passage["docid"].strip()
            documents.append({"line": number, "docid": open_title, "text": passage["text"]})
            continue
        if passage and passage["docid"].strip() == open_title:
            documents[-1]["text"] += " " + passage["text"]
            continue
        open_title = None
        cells = [cell.strip() for cell in line.split("\t")]
        try:
            if passage:
                raise InputError("the abstract has no title before it.", "Put ID|t|title on the line above.")
            if _is_relation(cells):
                batch.skipped.append(("Relation rows were left out.", number))
            else:
                spans.append(_mention(cells, batch.unread) | {"line": number})
        except InputError as error:
            batch.errors.append(error.at(None, number))
            if len(batch.errors) >= reading.most_errors:
                break
    batch.documents = columns_of(documents)
    batch.spans = columns_of(spans)
    yield batch


def _is_relation(cells: list[str]) -> bool:
    """A relation has its type where a mention has its start. A longer row with an end is a broken mention."""
    if len(cells) < 4:
        return False
    _docid, start, end, *_ = cells
    is_mention = is_number(start) or (is_number(end) and len(cells) >= len(_MENTION_COLUMNS))
    return not is_mention


def _mention(cells: list[str], unread: set[str]) -> dict[str, Any]:
    if len(cells) < len(_MENTION_COLUMNS) - 1:
        raise InputError(
            f"the row has {len(cells)} columns.",
            "A mention has docid, start, end, text, type and id. Check that the file is not cut off.",
        )
    mention = dict(zip(_MENTION_COLUMNS, cells, strict=False))
    # The seventh column is a confidence in some runs, and a composite mention's parts in gold.
    seventh = cells[6] if len(cells) > 6 else ""
    if _CONFIDENCE(seventh):
        mention["score"] = seventh
    elif seventh:
        unread.add("the parts of composite mentions")
    return mention


FORMAT = Format("pubtator", sniff, read, unit="char", nil_pattern="-1|-", composite_ids=True)
