"""GLiNER's training data: `tokenized_text`, and `ner` with inclusive token offsets."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.format import Batch, Format
from nereval.formats.records.layout import normal
from nereval.formats.records.reader import read_records
from nereval.options.settings import Reading

_RENAMED = {"tokenized_text": "tokens", "ner": "spans"}
"""An empty `ner` is no spans here, though elsewhere it may be no tags."""


def sniff(source: Source, reading: Reading) -> bool:
    records = json_stream.first_records(source)
    return bool(records) and isinstance(records[0], dict) and "tokenized_text" in map(normal, records[0])


def _renamed(record: Any, reading: Reading) -> Any:
    if not isinstance(record, dict):
        return record
    own = set(map(normal, reading.fields.values())) - {"tokenized_text"}
    return {
        key if normal(key) in own else _RENAMED.get(normal(key), key): value for key, value in record.items()
    }


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    parsed = (
        one._replace(records=[_renamed(r, reading) for r in one.records])
        for one in json_stream.records(source)
    )
    written = {name: key for key, name in _RENAMED.items()}
    for batch in read_records(parsed, reading):
        yield replace(batch, fields={name: written.get(key, key) for name, key in batch.fields.items()})


FORMAT = Format("gliner", sniff, read, unit="token", inclusive=True)
