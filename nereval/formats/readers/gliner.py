"""GLiNER's training data: `tokenized_text`, and `ner` with inclusive token offsets."""

from collections.abc import Iterator

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.records.rewritten import read_rewritten
from nereval.formats.shared.format import Batch, Format
from nereval.formats.shared.vocabulary import normal
from nereval.options.settings import Reading

_RENAMED = {"tokenized_text": "tokens", "ner": "spans"}
"""An empty `ner` is no spans here, though elsewhere it may be no tags."""


def sniff(source: Source, reading: Reading) -> bool:
    records = json_stream.first_records(source)
    return bool(records) and isinstance(records[0], dict) and "tokenized_text" in map(normal, records[0])


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    return read_rewritten(json_stream.records(source), reading, _RENAMED)


FORMAT = Format("gliner", sniff, read, unit="token", inclusive=True)
