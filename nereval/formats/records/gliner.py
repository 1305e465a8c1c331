"""GLiNER's training data: `tokenized_text`, and `ner` with inclusive token offsets."""

from collections.abc import Iterator
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.format import Batch, Format
from nereval.formats.records.layout import normal
from nereval.formats.records.reader import read_records
from nereval.options.settings import Reading


def sniff(source: Source, reading: Reading) -> bool:
    records = json_stream.first_records(source)
    return bool(records) and isinstance(records[0], dict) and "tokenized_text" in map(normal, records[0])


def _renamed(record: Any) -> Any:
    if not isinstance(record, dict):
        return record
    return {"tokens" if normal(key) == "tokenized_text" else key: value for key, value in record.items()}


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batches = json_stream.records(source)
    return read_records(
        (batch._replace(records=list(map(_renamed, batch.records))) for batch in batches), reading
    )


FORMAT = Format("gliner", sniff, read, unit="token", inclusive=True)
