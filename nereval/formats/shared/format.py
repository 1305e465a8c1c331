"""What a format module provides, and what its reader yields."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

from nereval.files.source import Parsed, Source
from nereval.formats.shared.decisions import Decisions
from nereval.model.annotations import Annotations, Tagging, Unit
from nereval.model.columns import Columns
from nereval.model.notice import Notice
from nereval.model.problems import InputError
from nereval.model.unread import Unread
from nereval.options.settings import Reading

BASE = "base"
"""A further column of spans: what was added to the offsets of a section or a window."""
UNANNOTATED = "nereval:unannotated"
"""A further column of documents: the stretches, in code points, of which the annotation is missing."""


def open_source(file: Any, reading: Reading, *, in_folder: bool = False) -> Source:
    """One of an input's files. A run is no part of a signature, so it needs no hash."""
    hashed = reading.role != "pred"
    return Source(file, reading.progress, hashed=hashed, named_encoding=reading.encoding, in_folder=in_folder)


class Leftovers(Protocol):
    """Keys that were not read, with their values. See `audit/`."""

    def suspects(self) -> Iterable[Unread]:
        """Those that could hold annotations. What they say is by the documents' column `position`."""


@dataclass(slots=True)
class Batch:
    """What a reader found in some lines. The values are raw: `Collector` validates them."""

    documents: Columns = field(default_factory=dict)
    """A column for `line`, and for any other field of `Document`."""
    spans: Columns = field(default_factory=dict)
    """A column for `line`, and for any other field of `Span`.

    `owner`, a row of `documents`, may replace `docid`.
    """
    strings: Columns = field(default_factory=dict)
    """The same, for spans that have a text and no offsets."""
    errors: list[InputError] = field(default_factory=list)
    skipped: list[tuple[str, int]] = field(default_factory=list)
    """What was left out, and on which line."""
    notices: list[Notice] = field(default_factory=list)
    fields_found: set[str] = field(default_factory=set)
    unread: set[str] = field(default_factory=set)
    """Keys and columns that no span or document holds."""
    suspects: list[Unread] = field(default_factory=list)
    """Those that the reader knows could hold annotations."""
    leftovers: list[Leftovers] = field(default_factory=list)
    """Those that the audit has yet to look at."""
    fields: dict[str, str] = field(default_factory=dict)
    """Which key or column each field came from."""
    decisions: Decisions = field(default_factory=Decisions)
    """The same in full, from the readers of records."""
    units: list[tuple[Unit, int]] = field(default_factory=list)
    """The units that lines declare."""
    tagging: Tagging | None = None
    """For labels that are no tags, and for spans that the reader itself decoded from tags."""
    has_tag_columns: bool = False
    unordered: bool = False
    empty: Columns = field(default_factory=dict)
    """The `line`, `docid` and `annotator` of rows that stand for a document without spans."""

    @classmethod
    def of(cls, parsed: Parsed) -> "Batch":
        """A batch that starts with what parsing refused or left out."""
        return cls(errors=list(parsed.errors), skipped=list(parsed.skipped))


Content = str | dict[str, str]
"""A file's text, or the text of each file of a folder."""


def by_lines(lines: Callable[[Annotations], Iterable[str]]) -> Callable[[Annotations], str]:
    """A function for a file's text, from one for its lines."""
    return lambda given: "".join(f"{line}\n" for line in lines(given))


@dataclass(frozen=True, slots=True)
class Writer:
    """How to write a format, and what it can hold."""

    content: Callable[[Annotations], Content]
    holds: frozenset[str]
    """Fields of spans, and of documents: `document_text`, `tokens`, `meta`, `empty`, `skipped`, `strings`."""
    unit: Unit | None = None
    nil: tuple[str, str] | None = None
    """How the format spells NIL, and a pattern of all the spellings that it knows."""
    is_folder: bool = False
    remarks: Callable[[Annotations], Iterable[str]] = lambda given: ()
    """What else the user should know of the written files."""


@dataclass(frozen=True, slots=True)
class Format:
    """A file format: how to recognise it, how to read it, and its conventions."""

    name: str
    sniff: Callable[[Source, Reading], bool] | None
    """None for a format that is read only when it is named."""
    read: Callable[[Source, Reading], Iterator[Batch]]
    unit: Unit | None = None
    inclusive: bool = False
    nil_pattern: str | None = None
    composite_ids: bool = False
    own_measure: str | None = None
    texts_beside: bool = False
    """The texts are in files of their own, which the hash of the annotations does not cover."""
    takes_blank_files: bool = False
    """A blank file is read as this format, though it shows none."""
    writer: Writer | None = None
