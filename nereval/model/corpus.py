"""Documents and the spans in them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal

from nereval.model.columns import column
from nereval.model.notice import Notice
from nereval.model.problems import brief, name_place
from nereval.model.span import Span, is_located

Unit = Literal["char", "utf16", "byte", "token"]
Repair = Literal["conlleval", "discard", "error"]
UNITS: tuple[Unit, ...] = ("char", "utf16", "byte", "token")

docid_of = attrgetter("docid")


@dataclass(frozen=True, slots=True)
class Mention:
    """A string that a system named without saying where it is."""

    text: str
    type: str | None = None
    entity_id: str | None = None
    score: float | None = None
    candidates: tuple[str, ...] | None = None


@dataclass(slots=True)
class Document:
    """One annotator's copy of one document. Its spans are in `Corpus.spans`."""

    docid: str
    text: str | None = None
    tokens: Sequence[str] | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    annotator: str | None = None
    tags: Sequence[str | None] | None = None
    """The tags as written, with None where a position is masked."""
    unlocated: Sequence[Mention] = ()
    skipped: bool = False
    """The annotator rejected, ignored or cancelled the document, or never did it."""
    line: int | None = None
    token_lines: Sequence[int] | None = None

    @property
    def length(self) -> int | None:
        """The number of tokens, where that is known."""
        row = self.tags if self.tokens is None else self.tokens
        return None if row is None else len(row)

    def line_of(self, token: int) -> int | None:
        """The line that a token was read from."""
        return self.token_lines[min(token, len(self.token_lines) - 1)] if self.token_lines else self.line


@dataclass(slots=True, repr=False)
class Corpus:
    """Spans, and the documents where the input lists them. Iterating gives the spans."""

    spans: Sequence[Span] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    name: str = "<corpus>"
    unit: Unit | None = None
    """What the offsets count, or None where the input does not say."""
    notices: list[Notice] = field(default_factory=list)
    format: str | None = None
    scheme: str | None = None
    """The tag scheme, where the spans come from tags."""
    repair: Repair = "conlleval"
    decoded: bool = False
    """The spans stand for the tags as they are now."""
    numbered: bool = False
    """The input has no document ids, so its documents are numbered from 0."""
    spans_only: bool = False
    """The documents only carry strings to locate: the input does not list the documents it had."""
    inclusive: bool = False
    """The input's ends were inclusive. Those in `spans` never are."""
    nil_pattern: str | None = None
    """Further ids that mean NIL in this format."""
    composite_ids: bool = False
    """An id such as `D1|D2` is a set."""
    digest: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    """Which file each document came from, where there were several."""
    fields_found: frozenset[str] = frozenset()
    unread: frozenset[str] = frozenset()
    """Keys and columns of the input that no span or document holds."""

    def __iter__(self) -> Iterator[Span]:
        return iter(self.spans)

    def __len__(self) -> int:
        return len(self.spans)

    def __repr__(self) -> str:
        return f"Corpus({self.name!r}, {len(self.docids()):,} documents, {len(self.spans):,} spans)"

    @property
    def lists_documents(self) -> bool:
        """Whether a document without spans can be told from one that the input never had."""
        return bool(self.documents) and not self.spans_only

    def docids(self) -> dict[str, None]:
        """The ids of all documents, listed or named by a span, as an ordered set."""
        ids = dict.fromkeys(map(docid_of, self.documents))
        ids.update(dict.fromkeys(column(self.spans, "docid")))
        return ids

    def by_document(self) -> dict[str, list[Span]]:
        """The spans of each document, including the documents that have none."""
        grouped = group_by_document(self.spans)
        return {docid: grouped[docid] for docid in self.docids()}

    def file_of(self, docid: str) -> str:
        """The file that a document came from."""
        return self.files.get(docid, self.name)

    def place(self, docid: str, line: int | None) -> str:
        """A document's place, as a notice lists it."""
        file = self.files.get(docid)
        where = name_place(file or self.name, line)
        where = where if file else where.removeprefix(self.name).removeprefix(", ")
        return f"{where}, document {brief(docid)}".removeprefix(", ")

    def place_of(self, span: Span) -> str:
        """A span's place, as a notice lists it."""
        extent = f"{span.start}-{span.end}" if is_located(span) else brief(span.text)
        return f"{self.place(span.docid, span.line)}, {extent}"


def group_by_document(spans: Iterable[Span]) -> defaultdict[str, list[Span]]:
    """Spans by their document's id."""
    grouped: defaultdict[str, list[Span]] = defaultdict(list)
    for span in spans:
        grouped[span.docid].append(span)
    return grouped
