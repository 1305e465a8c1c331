"""PubTator: a title, an abstract, and a tab-separated row for each mention."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.shared.contents import is_number
from nereval.formats.shared.format import Batch, Format
from nereval.model.columns import columns_of
from nereval.model.problems import InputError
from nereval.options.settings import Reading

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL).match


def sniff(source: Source, reading: Reading) -> bool:
    return not json_stream.is_json(source) and any(_PASSAGE(line) for _, line in source.sample[:1])


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batch = Batch()
    documents: list[dict[str, Any]] = []
    spans: list[dict[str, Any]] = []
    titled = None
    for number, line in source.lines():
        passage = _PASSAGE(line)
        docid, part, text = (passage[1].strip(), passage[2], passage[3]) if passage else (None, None, None)
        if part == "a" and docid == titled:
            documents[-1]["text"] += f" {text}"
            continue
        titled = docid if part == "t" else None
        try:
            if part == "t":
                documents.append({"line": number, "docid": docid, "text": text})
            elif part == "a":
                raise InputError("the abstract has no title before it.", "Put ID|t|title on the line above.")
            elif span := _annotation([cell.strip() for cell in line.split("\t")], batch.unread):
                spans.append(span | {"line": number})
            else:
                batch.skipped.append(("Relation rows were left out.", number))
        except InputError as error:
            batch.errors.append(error.at(None, number))
            if len(batch.errors) >= reading.most_errors:
                break
    yield replace(batch, documents=columns_of(documents), spans=columns_of(spans))


def _annotation(cells: list[str], unread: set[str]) -> dict[str, Any] | None:
    """A mention's fields, or None for a relation."""
    if len(cells) >= 4 and not is_number(cells[1]) and not (is_number(cells[2]) and len(cells) > 5):
        return None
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
        unread.add("the parts of composite mentions")
    return raw


FORMAT = Format("pubtator", sniff, read, unit="char", nil_pattern="-1|-", composite_ids=True)
