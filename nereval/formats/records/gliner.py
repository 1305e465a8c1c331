"""GLiNER's training data: `tokenized_text`, and `ner` with inclusive token offsets."""

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.builder import Builder
from nereval.formats.format import Format
from nereval.formats.records.layout import normal
from nereval.formats.records.reader import RecordReader

_RENAMED = {"tokenized_text": "tokens"}


def sniff(source: Source, builder: Builder) -> bool:
    records = json_stream.first_records(source)
    return bool(records) and isinstance(records[0], dict) and "tokenized_text" in map(normal, records[0])


def read(source: Source, builder: Builder) -> None:
    reader = RecordReader(builder)
    for lines, records in json_stream.records(source, builder.fail):
        renamed = [
            {_RENAMED.get(normal(key), key): value for key, value in record.items()}
            if isinstance(record, dict)
            else record
            for record in records
        ]
        reader.feed(lines, renamed)
    reader.finish()


FORMAT = Format("gliner", sniff, read, unit="token", inclusive=True)
