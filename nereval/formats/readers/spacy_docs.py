"""spaCy's documents in a DocBin file."""

import zlib
from collections.abc import Iterator
from contextlib import suppress

from nereval.files import archive
from nereval.files.source import Source
from nereval.formats.records.reader import read_records
from nereval.formats.rows import numbered
from nereval.formats.shared.format import Batch, Format
from nereval.formats.shared.spacy_records import spacy_record
from nereval.model.problems import require
from nereval.options.settings import Reading

_PIECE = 4096
"""zlib unpacks this many bytes to 4 MB at most."""


def sniff(source: Source, reading: Reading) -> bool:
    """A DocBin is a MessagePack map, compressed with zlib, that has its version first."""
    with suppress(zlib.error):
        return zlib.decompressobj().decompress(source.magic, 9)[1:] == b"\xa7version"
    return False


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    data = b"".join(source.blocks())
    _require_bounded(data)
    spacy = require("spacy", "Reading a DocBin")
    try:
        docs = spacy.tokens.DocBin().from_bytes(data).get_docs(spacy.vocab.Vocab())
        records = list(map(spacy_record, docs))
    except (ValueError, KeyError, IndexError, TypeError, AssertionError) as error:
        raise archive.damaged(error) from None
    return read_records(numbered(iter(records)), reading)


def _require_bounded(data: bytes) -> None:
    """spaCy unpacks the whole file at once, so its size is measured first."""
    unpacker = zlib.decompressobj()
    left = archive.unpacked_limit(len(data))
    try:
        for start in range(0, len(data), _PIECE):
            left -= len(unpacker.decompress(data[start : start + _PIECE]))
            if left < 0:
                raise archive.too_compressed()
    except zlib.error as error:
        raise archive.damaged(error) from None


FORMAT = Format("spacy", sniff, read)
