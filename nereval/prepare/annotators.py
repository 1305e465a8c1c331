"""Inputs that hold the work of several people."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, command_name
from nereval.model.columns import group_rows, take
from nereval.model.document import Document
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief, listed
from nereval.model.span_table import SpanTable


def annotators(given: Annotations) -> list[str]:
    """The names in an input."""
    names = {document.annotator for document in given.documents}
    if given.spans.has("annotator"):
        names.update(given.spans.annotator)
    return sorted(filter(None, names))


class _ByAnnotator:
    """An input, grouped once so that finding one annotator's work takes no look at the others'."""

    def __init__(self, given: Annotations) -> None:
        self._given = given
        self._span_rows = group_rows(given.spans.annotator)
        self._document_rows = group_rows(document.annotator for document in given.documents)
        self._position = {docid: index for index, docid in enumerate(given.by_docid)}

    @cached_property
    def _first_copies(self) -> dict[str, Document]:
        return {document.docid: document for document in reversed(self._given.documents)}

    def _copies_of(self, name: str | None) -> dict[str, Document]:
        documents = take(self._given.documents, self._document_rows.get(name, []))
        return {document.docid: document for document in documents}

    def spans(self, name: str | None) -> SpanTable:
        return self._given.spans.take(self._span_rows.get(name, []))

    def documents(self, name: str | None, spans: SpanTable) -> list[Document]:
        """The annotator's own documents, those that name nobody, and others' in which they have a span."""
        found = self._copies_of(None) | self._copies_of(name)
        for docid in spans.docid:
            if docid not in found and docid in self._position:
                found[docid] = self._handed_to(name, docid, skipped=False)
        return [found[docid] for docid in sorted(found, key=self._position.__getitem__)]

    def all_documents(self, name: str | None, spans: SpanTable) -> list[Document]:
        """Every document of the input. One that only others had is marked as never done."""
        had = {document.docid: document for document in self.documents(name, spans)}
        return [had.get(docid) or self._handed_to(name, docid, skipped=True) for docid in self._position]

    def _handed_to(self, name: str | None, docid: str, *, skipped: bool) -> Document:
        return replace(self._first_copies[docid], annotator=name, tags=None, skipped=skipped)


def views(given: Annotations) -> dict[str | None, Annotations]:
    """Each annotator's work, with only the documents that they were given."""
    names: list[str | None] = list(annotators(given))
    if names and None in given.spans.annotator:
        names.append(None)
    if len(names) < 2:
        return {None: given}
    work = _ByAnnotator(given)
    provenance = replace(given.provenance, numbered=False)
    found = {}
    for name in names:
        spans = work.spans(name)
        found[name] = replace(
            given,
            name=f"{given.name} ({name or 'unnamed'})",
            spans=spans,
            documents=work.documents(name, spans),
            provenance=provenance,
        )
    return found


def single_view(given: Annotations, wanted: str | None) -> Annotations:
    """The input with one view of each document: that of `wanted`, or the only one there is."""
    names = annotators(given)
    if not names:
        return given
    if wanted in names:
        work = _ByAnnotator(given)
        spans = work.spans(wanted)
        return replace(given, spans=spans, documents=work.all_documents(wanted, spans))
    return _only_view(given)


def _only_view(given: Annotations) -> Annotations:
    """The input with the one copy of each document that was done, and without the cancelled ones."""
    documents: dict[str, Document] = {}
    for document in given.documents:
        if document.docid not in documents or documents[document.docid].skipped:
            documents[document.docid] = document
    cancelled = {(copy.docid, copy.annotator) for copy in given.skipped if documents[copy.docid] is not copy}
    spans = given.spans.where(key not in cancelled for key in given.spans.keys(("docid", "annotator")))
    _require_one_annotator(given, spans)
    places = (f"document {brief(docid)}" for docid, _ in sorted(cancelled, key=str))
    message = "Cancelled annotations of documents that someone else did were left out."
    notices = notice("skipped-record", given.name, message, places, len(cancelled))
    return replace(given, spans=spans, documents=list(documents.values())).noting(notices)


def _require_one_annotator(given: Annotations, spans: SpanTable) -> None:
    """Refuse a document that several people did."""
    people: defaultdict[str, set[str | None]] = defaultdict(set)
    for document in given.documents:
        if not document.skipped and (document.annotator or document.tags):
            people[document.docid].add(document.annotator)
    for docid, annotator in spans.keys(("docid", "annotator")):
        people[docid].add(annotator)
    for docid, found in people.items():
        if len(found) > 1:
            raise InputError(
                f"document {brief(docid)} has several annotators: {listed(sorted(map(str, found)))}.",
                f"Choose one with {Argument('annotator', 'NAME')}, "
                f"or make one gold of them with {command_name('merge')}.",
                given.file_of(docid),
            )
