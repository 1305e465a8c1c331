"""An input as users hold it, with its spans as objects, and its conversion to and from `Annotations`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from nereval.model.annotations import Annotations, Provenance, Tagging, Unit
from nereval.model.columns import columns_of
from nereval.model.document import Document, Mention
from nereval.model.notice import Notice, reported
from nereval.model.span import Span
from nereval.model.span_table import SpanTable

__all__ = ["Corpus", "Document", "Mention"]  # Pickles from 1.0 look for all three here.

_DETAILS = (
    *("format", "scheme", "repair", "decoded", "numbered", "spans_only", "inclusive", "nil_pattern"),
    *("composite_ids", "digest", "files", "fields_found", "unread"),
)
"""The further arguments of `Corpus`, in order."""
_HOLDERS = {f.name: kind.__name__.lower() for kind in (Provenance, Tagging) for f in fields(kind)}


@dataclass(slots=True, init=False, repr=False)
class Corpus:
    """Spans, and the documents where the input lists them. Iterating gives the spans.

    The fields of `provenance` and `tagging`, such as `format` and `scheme`, are arguments and attributes too.
    """

    spans: Sequence[Span]
    documents: list[Document]
    name: str
    unit: Unit | None
    notices: list[Notice]
    provenance: Provenance
    tagging: Tagging
    spans_only: bool
    """The documents only carry strings to locate: the input does not list the documents it had."""

    def __init__(
        self,
        spans: Sequence[Span] | None = None,
        documents: list[Document] | None = None,
        name: str = "<corpus>",
        unit: Unit | None = None,
        notices: list[Notice] | None = None,
        *details: Any,
        **named: Any,
    ) -> None:
        self.spans = [] if spans is None else spans
        self.documents = [] if documents is None else documents
        self.name, self.unit, self.notices = name, unit, notices or []
        self.provenance, self.tagging = named.pop("provenance", Provenance()), named.pop("tagging", Tagging())
        for detail, value in (
            {"spans_only": False} | dict(zip(_DETAILS, details, strict=False)) | named
        ).items():
            setattr(self, detail, value)

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """Pickles from 1.0 hold each detail on its own."""
        Corpus.__init__(self, **state[1])

    def __getattr__(self, name: str) -> Any:
        return (
            getattr(getattr(self, _HOLDERS[name]), name)
            if name in _HOLDERS
            else object.__getattribute__(self, name)
        )

    def __setattr__(self, name: str, value: Any) -> None:
        if holder := _HOLDERS.get(name):
            name, value = holder, replace(getattr(self, holder), **{name: value})
        object.__setattr__(self, name, value)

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
        labels = spans.type[row], spans.entity_id[row], spans.score[row], spans.candidates[row]
        strings[key].append(Mention(spans.text[row] or "", *labels))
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
    corpus.provenance = replace(
        given.provenance, content=given.provenance.digest and _as_annotations(corpus).content_hash()
    )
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
    documents = (
        []
        if corpus.spans_only
        else [replace(d, unlocated=()) if d.unlocated else d for d in corpus.documents]
    )
    return Annotations(
        corpus.name, spans, documents, corpus.unit, corpus.notices, corpus.provenance, corpus.tagging
    )
