"""What a format module provides."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from nereval.files.source import Source
from nereval.formats.builder import Builder
from nereval.model.corpus import Corpus, Unit


@dataclass(frozen=True, slots=True)
class Writer:
    """How to write a format, and what it can hold."""

    lines: Callable[[Corpus], Iterator[str]]
    holds: frozenset[str]
    """Fields of spans, and of documents: `document_text`, `tokens`, `meta`, `empty`, `skipped`, `strings`."""
    unit: Unit | None = None


@dataclass(frozen=True, slots=True)
class Format:
    """A file format: how to recognise it, how to read it, and its conventions."""

    name: str
    sniff: Callable[[Source, Builder], bool]
    read: Callable[[Source, Builder], None]
    unit: Unit | None = None
    inclusive: bool = False
    nil_pattern: str | None = None
    composite_ids: bool = False
    writer: Writer | None = None
