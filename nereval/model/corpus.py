"""An input as users hold it, with its spans as objects, and its conversion to and from `Annotations`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Generic, Literal, TypedDict, TypeVar, Unpack, cast

from nereval.model.annotations import Annotations, Provenance, Repair, Tagging, Unit
from nereval.model.columns import columns_of
from nereval.model.document import Document, Mention
from nereval.model.notice import Notice, reported
from nereval.model.span import Span
from nereval.model.span_table import SpanTable
from nereval.model.unread import Unread

__all__ = ["Corpus", "Document", "Mention"]  # Pickles from 1.0 look for all three here.

T = TypeVar("T")


class _Details(TypedDict, total=False):
    """The further arguments of `Corpus`. Those up to `unread` may be positional, in this order."""

    format: str | None
    scheme: str | None
    repair: Repair
    decoded: bool
    numbered: bool
    spans_only: bool
    inclusive: bool
    nil_pattern: str | None
    composite_ids: bool
    digest: str | None
    files: dict[str, str]
    fields_found: frozenset[str]
    unread: frozenset[str]
    has_tag_columns: bool
    own_measure: str | None
    unordered: bool
    suspects: tuple[Unread, ...]
    fields: dict[str, str]
    text_digest: str | None
    unannotated: dict[str, Any]
    content: str | None


class _FieldOf(Generic[T]):
    """A field of a corpus's `provenance` or `tagging`, as an attribute of the corpus itself."""

    def __init__(self, holder: Literal["provenance", "tagging"]) -> None:
        self._holder = holder

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, corpus: "Corpus | None", owner: type) -> T:
        if corpus is None:  # `help` and `inspect` look at the class
            return cast(T, self)
        return cast(T, getattr(getattr(corpus, self._holder), self._name))

    def __set__(self, corpus: "Corpus", value: T) -> None:
        changed = replace(getattr(corpus, self._holder), **{self._name: value})
        setattr(corpus, self._holder, changed)


@dataclass(slots=True, init=False, repr=False)
class Corpus:
    """Spans, and the documents where the input lists them. Iterating gives the spans.

    The fields of `provenance` and `tagging`, such as `format` and `scheme`, are arguments and attributes too.

    Attributes:
        spans: All spans, of every document.
        documents: The documents, if the input lists them.
        name: The input's name in messages.
        unit: What the offsets count, if the input says.
        notices: What was repaired, skipped or assumed while it was read.
        provenance: Where it came from, and under which conventions it was read.
        tagging: How its tags stand for its spans.
        spans_only: The documents only carry strings to locate: the input does not list the documents it had.
    """

    spans: Sequence[Span]
    documents: list[Document]
    name: str
    unit: Unit | None
    notices: list[Notice]
    provenance: Provenance
    tagging: Tagging
    spans_only: bool

    scheme = _FieldOf[str | None]("tagging")
    repair = _FieldOf[Repair]("tagging")
    decoded = _FieldOf[bool]("tagging")
    format = _FieldOf[str | None]("provenance")
    numbered = _FieldOf[bool]("provenance")
    inclusive = _FieldOf[bool]("provenance")
    nil_pattern = _FieldOf[str | None]("provenance")
    composite_ids = _FieldOf[bool]("provenance")
    digest = _FieldOf[str | None]("provenance")
    files = _FieldOf[dict[str, str]]("provenance")
    fields_found = _FieldOf[frozenset[str]]("provenance")
    unread = _FieldOf[frozenset[str]]("provenance")
    has_tag_columns = _FieldOf[bool]("provenance")
    own_measure = _FieldOf[str | None]("provenance")
    unordered = _FieldOf[bool]("provenance")
    suspects = _FieldOf[tuple[Unread, ...]]("provenance")
    fields = _FieldOf[dict[str, str]]("provenance")
    text_digest = _FieldOf[str | None]("provenance")
    unannotated = _FieldOf[dict[str, Any]]("provenance")
    content = _FieldOf[str | None]("provenance")

    def __init__(
        self,
        spans: Sequence[Span] | None = None,
        documents: list[Document] | None = None,
        name: str = "<corpus>",
        unit: Unit | None = None,
        notices: list[Notice] | None = None,
        *details: object,
        provenance: Provenance | None = None,
        tagging: Tagging | None = None,
        **named: Unpack[_Details],
    ) -> None:
        self.spans = [] if spans is None else spans
        self.documents = [] if documents is None else documents
        self.name = name
        self.unit = unit
        self.notices = notices or []
        self.provenance = provenance or Provenance()
        self.tagging = tagging or Tagging()
        self.spans_only = False
        positional = zip(_Details.__annotations__, details, strict=False)
        for detail, value in (*positional, *named.items()):
            setattr(self, detail, value)

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """Pickles from 1.0 hold each detail on its own."""
        Corpus.__init__(self, **state[1])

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
        return dict.fromkeys(item.docid for items in (self.documents, self.spans) for item in items)

    def by_document(self) -> dict[str, list[Span]]:
        """The spans of each document, including the documents that have none."""
        grouped: dict[str, list[Span]] = {docid: [] for docid in self.docids()}
        for span in self.spans:
            grouped[span.docid].append(span)
        return grouped

    def file_of(self, docid: str) -> str:
        """The file that a document came from."""
        return self._origin().file_of(docid)

    def place(self, docid: str, line: int | None) -> str:
        """A document's place, as a notice lists it."""
        return self._origin().place(docid, line)

    def place_of(self, span: Span) -> str:
        """A span's place, as a notice lists it."""
        return self._origin().place_of(SpanTable.of([span]), 0)

    def _origin(self) -> Annotations:
        return Annotations(self.name, provenance=self.provenance)


def to_corpus(given: Annotations) -> Corpus:
    """The public form. Strings move from the table to their documents."""
    spans = given.spans
    documents = {(document.docid, document.annotator): document for document in given.documents}
    strings = defaultdict(list)
    for row in spans.unlocated:
        key = spans.docid[row], spans.annotator[row]
        documents.setdefault(
            key, Document(spans.docid[row], annotator=spans.annotator[row], line=spans.line[row])
        )
        mention = Mention(
            spans.text[row] or "",
            spans.type[row],
            spans.entity_id[row],
            spans.score[row],
            spans.candidates[row],
        )
        strings[key].append(mention)
    documents |= {key: replace(documents[key], unlocated=found) for key, found in strings.items()}
    corpus = Corpus(
        spans.located().to_spans(),
        list(documents.values()),
        given.name,
        given.unit,
        reported(given.notices),
        provenance=given.provenance,
        tagging=given.tagging,
        spans_only=not given.documents,
    )
    corpus.content = _as_annotations(corpus).content_hash() if corpus.digest else None
    return corpus


def from_corpus(corpus: Corpus) -> Annotations:
    """The inverse of `to_corpus`. The hash of its files stands for a corpus only while it is unedited."""
    given = _as_annotations(corpus)
    if given.provenance.digest and given.provenance.content != given.content_hash():
        return replace(given, provenance=replace(given.provenance, digest=None))
    return given


def _as_annotations(corpus: Corpus) -> Annotations:
    strings = [
        {"docid": document.docid, **asdict(mention), "annotator": document.annotator, "line": document.line}
        for document in corpus.documents
        for mention in document.unlocated
    ]
    spans = SpanTable.concat([SpanTable.of(list(corpus.spans)), SpanTable(columns_of(strings))])
    listed = [] if corpus.spans_only else corpus.documents
    documents = [replace(d, unlocated=()) if d.unlocated else d for d in listed]
    return Annotations(
        corpus.name, spans, documents, corpus.unit, corpus.notices, corpus.provenance, corpus.tagging
    )
