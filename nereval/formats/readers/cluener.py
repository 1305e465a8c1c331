"""CLUENER's documents: a text, and under each type and string the places where it is, with inclusive ends."""

from collections.abc import Iterator
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.records.rewritten import Rebuilt, read_rewritten
from nereval.formats.shared.format import Batch, Format
from nereval.layouts.paths import Each, parse_path
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading


def _is_by_type_and_string(value: Any) -> bool:
    if not isinstance(value, dict) or not all(isinstance(strings, dict) for strings in value.values()):
        return False
    places = [found for strings in value.values() for found in strings.values()]
    return bool(places) and all(
        isinstance(found, list) and set(map(type, found)) <= {list} for found in places
    )


def sniff(source: Source, reading: Reading) -> bool:
    records = (record for record in json_stream.first_records(source) if isinstance(record, dict))
    return any(_is_by_type_and_string(record.get("label")) for record in records)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    paths = {"start": "[0]", "end": "[1]", "type": "^^@key", "text": "^@key"}
    origins = {name: parse_path(path) for name, path in paths.items()}
    rebuilt = Rebuilt(_with_lists, origins, to_lists=(Each.VALUE, Each.VALUE))
    return read_rewritten(json_stream.records(source), reading, {"label": "spans"}, rebuilt)


def _with_lists(record: dict[str, Any], left_out: list[str]) -> dict[str, Any]:
    label = record.get("label")
    is_empty = not label or (isinstance(label, dict) and not any(label.values()))
    if not is_empty and not _is_by_type_and_string(label):
        raise InputError(
            f"the label is {brief(label)}.", 'Write {"name": {"Ada": [[0, 2]]}}, as CLUENER does.'
        )
    return {
        key: _spans(value or {}) if key == "label" or _is_by_type_and_string(value) else value
        for key, value in record.items()
    }


def _spans(by_type: dict[str, Any]) -> list[dict[str, Any]]:
    spans: list[dict[str, Any]] = []
    for kind, strings in by_type.items():
        for string, places in (strings or {}).items():
            if not places or any(len(place) != 2 for place in places):
                raise InputError(
                    f"{brief(string)} is at {brief(places)}.", "Write each place as [start, end]."
                )
            spans += ({"start": start, "end": end, "type": kind, "text": string} for start, end in places)
    return spans


FORMAT = Format("cluener", sniff, read, unit="char", inclusive=True)
