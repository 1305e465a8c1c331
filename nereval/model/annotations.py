"""One input as the package works on it: its table of spans, its documents, and how it was read."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, Literal

from nereval.model.columns import group_rows, take
from nereval.model.document import Document
from nereval.model.notice import Notice, notice
from nereval.model.problems import brief, name_line, name_place
from nereval.model.span import FIELDS
from nereval.model.span_table import SpanTable
from nereval.model.unread import Unread

Unit = Literal["char", "utf16", "byte", "token"]
Repair = Literal["conlleval", "discard", "error"]
UNITS: tuple[Unit, ...] = ("char", "utf16", "byte", "token")
CODECS = {"char": ("utf-32-le", 4), "utf16": ("utf-16-le", 2), "byte": ("utf-8", 1)}
"""For each unit but tokens, an encoding that counts in it, and the bytes that one unit takes there."""


@dataclass(frozen=True)
class Provenance:
    """Where an input came from, and the conventions that it was read under."""

    format: str | None = None
    numbered: bool = False
    """The input has no document ids, so its documents are numbered from 0."""
    inclusive: bool = False
    """The input's ends were inclusive. Those in the table never are."""
    nil_pattern: str | None = None
    """Further ids that mean NIL in this format."""
    has_tag_columns: bool = False
    """The input is a token table, of which two columns may be gold and a prediction."""
    own_measure: str | None = None
    """The measure of the benchmark that this format is of."""
    unordered: bool = False
    """The order of the documents means nothing, so they cannot pair by position."""
    composite_ids: bool = False
    """An id such as `D1|D2` is a set."""
    digest: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    """Which file each document came from, where there were several."""
    fields_found: frozenset[str] = frozenset()
    """The fields that `--field` names and this input has."""
    unread: frozenset[str] = frozenset()
    """Keys and columns of the input that no span or document holds."""
    suspects: tuple[Unread, ...] = ()
    """What was not read and could hold annotations."""
    fields: dict[str, str] = field(default_factory=dict)
    """Which of the input's keys or columns each field came from."""
    text_digest: str | None = None
    """The hash of texts that lie beside the annotation files."""
    unannotated: dict[str, Any] = field(default_factory=dict)
    """The stretches of each document, in code points, of which the annotation is missing."""
    mapped_labels: frozenset[str] = frozenset()
    """Its labels that `--map-tag` maps."""
    has_labels: bool = False
    """It had tags or a pipeline's labels, even if those are spans now."""
    layout: str | None = None
    """The name of the layout that the user stated for it."""
    content: str | None = None
    """In a `Corpus`, the hash of what it held when it was read. An edit makes `digest` void."""


@dataclass(frozen=True)
class Tagging:
    """How an input's tags stand for its spans."""

    scheme: str | None = None
    repair: Repair = "conlleval"
    decoded: bool = False
    """The spans stand for the tags as they are now."""


@dataclass(frozen=True)
class Annotations:
    """Spans, and the documents where the input lists them."""

    name: str
    spans: SpanTable = field(default_factory=SpanTable)
    documents: list[Document] = field(default_factory=list)
    unit: Unit | None = None
    """What the offsets count, or None where the input does not say."""
    notices: Sequence[Notice] = ()
    provenance: Provenance = Provenance()
    tagging: Tagging = Tagging()

    @cached_property
    def docids(self) -> dict[str, None]:
        """The ids of all documents, listed or named by a span, as an ordered set."""
        return dict.fromkeys(chain(map(attrgetter("docid"), self.documents), self.spans.docid))

    @cached_property
    def by_docid(self) -> dict[str, Document]:
        """The listed documents."""
        return {document.docid: document for document in self.documents}

    @cached_property
    def skipped(self) -> list[Document]:
        """The documents that were rejected, ignored, cancelled or never done."""
        return list(filter(attrgetter("skipped"), self.documents))

    @cached_property
    def with_replies(self) -> list[Document]:
        """The documents whose spans were read from a model's reply."""
        return list(filter(attrgetter("reply"), self.documents))

    @cached_property
    def regions(self) -> dict[str, tuple[int, int]]:
        """The annotated part of each document that states one."""
        return {d.docid: d.region for d in filter(attrgetter("region"), self.documents) if d.region}

    @property
    def has_text(self) -> bool:
        return any(document.text is not None for document in self.documents)

    @property
    def has_annotations(self) -> bool:
        """Whether there is a span, or a tag of one."""
        tags = (tag for document in self.documents for tag in document.tags or ())
        return bool(self.spans) or any(tag not in ("O", None) for tag in tags)

    @property
    def from_tags(self) -> bool:
        return self.tagging.scheme is not None

    def with_unit(self, unit: Unit) -> "Annotations":
        """The same input, with what it has cached, under a unit."""
        other = copy(self)
        object.__setattr__(other, "unit", unit)
        return other

    def content_hash(self) -> str:
        """A hash of the spans and documents as they are now."""
        columns = [self.spans[name] for name in FIELDS if name != "line" and self.spans.has(name)]
        documents = [
            (d.docid, d.text, d.tokens, d.tags, d.meta, d.annotator, d.skipped, d.region)
            for d in self.documents
        ]
        return hashlib.sha256(ascii((columns, documents, self.unit)).encode()).hexdigest()

    def noting(self, notices: Iterable[Notice]) -> "Annotations":
        """The same input with further notices."""
        return replace(self, notices=[*self.notices, *notices])

    def file_of(self, docid: str) -> str:
        """The file that a document came from."""
        return self.provenance.files.get(docid, self.name)

    def place(self, docid: str, line: int | None) -> str:
        """A document's place, as a notice lists it."""
        if file := self.provenance.files.get(docid):
            where = name_place(file, line)
        else:
            where = name_line(self.name, line)  # the notice itself names the input
        document = f"document {brief(docid)}"
        return f"{where}, {document}" if where else document

    def place_of(self, spans: SpanTable, row: int) -> str:
        """A span's place, as a notice lists it."""
        extent = f"{spans.start[row]}-{spans.end[row]}" if spans.end[row] else brief(spans.text[row] or "")
        return f"{self.place(spans.docid[row], spans.line[row])}, {extent}"

    def notices_at(
        self, code: str, message: str, spans: SpanTable, rows: Sequence[int], place: Callable[[int], str]
    ) -> list[Notice]:
        """A notice about some spans, for each file that has any of them."""
        found = []
        for file, members in group_rows(map(self.file_of, take(spans.docid, rows))).items():
            places = (place(rows[member]) for member in members)
            found += notice(code, file, message, places, len(members))
        return found
