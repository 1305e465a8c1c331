"""Span lines and document lines, also as one JSON array."""

from nereval.formats.readers.jsonl.reader import read, sniff
from nereval.formats.readers.jsonl.writer import WRITER, as_text
from nereval.formats.shared.format import Format

__all__ = ["FORMAT", "as_text"]

FORMAT = Format("jsonl", sniff, read, takes_blank_files=True, writer=WRITER)
