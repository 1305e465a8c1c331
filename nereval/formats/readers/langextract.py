"""LangExtract's documents. An extraction that it could not align is a string without offsets."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.records.rewritten import Rebuilt, read_rewritten
from nereval.formats.shared.asked_keys import asked_values
from nereval.formats.shared.dotted_paths import follow
from nereval.formats.shared.format import Batch, Format
from nereval.layouts.paths import Path
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading

_ORIGINS = {
    "type": Path(("extraction_class",)),
    "text": Path(("extraction_text",)),
    "start": Path(("char_interval", "start_pos")),
    "end": Path(("char_interval", "end_pos")),
}


def sniff(source: Source, reading: Reading) -> bool:
    records = [record for record in json_stream.first_records(source) if isinstance(record, dict)]
    if records and records[0].keys() == {"extractions", "text", "document_id"}:
        return True
    return any(follow(record.get("extractions"), ["extraction_class"]) for record in records)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    renamed = {"extractions": "spans"}
    rebuilt = Rebuilt(partial(_with_spans, span_keys=reading.span_keys), _ORIGINS)
    return read_rewritten(json_stream.records(source), reading, renamed, rebuilt)


def _with_spans(record: dict[str, Any], left_out: list[str], span_keys: Sequence[str]) -> dict[str, Any]:
    extractions = record.get("extractions") or []
    if not isinstance(extractions, list) or not all(isinstance(one, dict) for one in extractions):
        raise InputError(
            f"the extractions are {brief(extractions)}.", "Save the file with LangExtract again."
        )
    spans = [
        {
            **asked_values(_with_attributes(one), span_keys),
            "type": one.get("extraction_class"),
            "text": one.get("extraction_text"),
            "start": follow(one, ["char_interval", "start_pos"]),
            "end": follow(one, ["char_interval", "end_pos"]),
        }
        for one in extractions
    ]
    if any(one.get("attributes") for one in extractions):
        left_out.append("The extractions' attributes were left out.")
    return record | {"extractions": spans}


def _with_attributes(extraction: dict[str, Any]) -> dict[str, Any]:
    attributes = extraction.get("attributes")
    return extraction | attributes if isinstance(attributes, dict) else extraction


FORMAT = Format("langextract", sniff, read, unit="char")
