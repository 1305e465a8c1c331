"""spaCy's documents: in memory, or in a DocBin file."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from nereval.files import archive
from nereval.files.source import Source
from nereval.formats.format import UNANNOTATED, Batch, Format
from nereval.formats.records.reader import read_records
from nereval.formats.records.rows import numbered
from nereval.model.problems import require
from nereval.options.settings import Reading

_PIECE = 4096
"""zlib unpacks this many bytes to 4 MB at most."""


def is_spacy_doc(value: object) -> bool:
    """Whether a value is a `Doc`, or a `Span`, which has the same methods."""
    return hasattr(value, "ents") and hasattr(value, "vocab")


def spacy_record(doc: Any) -> dict[str, Any]:
    """As in spaCy's scorer, a `Doc` or token whose entities were never set is not one without entities."""
    ents, *groups = (
        [(span.start_char, span.end_char, span.label_, span.kb_id_) for span in spans]
        for spans in (doc.ents, *doc.spans.values())
    )
    record = {"text": doc.text, "tokens": [token.text for token in doc], "ents": ents, "offsets": "char"}
    if groups:
        return record | {"groups": dict(zip(doc.spans, groups, strict=True))}
    if not doc.has_annotation("ENT_IOB"):
        return record | {"answer": "ignore"}
    return record | {
        UNANNOTATED: [(token.idx, token.idx + len(token)) for token in doc if token.ent_iob == 0]
    }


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
    unpacker, left = zlib.decompressobj(), archive.unpacked_limit(len(data))
    try:
        for start in range(0, len(data), _PIECE):
            if (left := left - len(unpacker.decompress(data[start : start + _PIECE]))) < 0:
                raise archive.too_compressed()
    except zlib.error as error:
        raise archive.damaged(error) from None


FORMAT = Format("spacy", sniff, read)
