"""Inputs that hold the work of several people."""

from collections import defaultdict
from dataclasses import replace

from nereval.model.annotations import Annotations
from nereval.model.document import Document
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief, listed


def annotators(given: Annotations) -> list[str]:
    """The names in an input."""
    names = {document.annotator for document in given.documents}
    return sorted(filter(None, names.union(given.spans.annotator) if given.spans.has("annotator") else names))


def work_of(given: Annotations, name: str | None) -> Annotations:
    """One annotator's spans and documents. A document that only others had is marked as never done."""
    documents: dict[str, Document] = {}
    for wanted in (name, None):
        documents |= {
            d.docid: d for d in given.documents if d.annotator == wanted and d.docid not in documents
        }
    own = given.spans.where(annotator == name for annotator in given.spans.annotator)
    marked = set(own.docid)
    for document in given.documents:
        if document.docid not in documents:
            never_done = document.docid not in marked
            documents[document.docid] = replace(document, annotator=name, tags=None, skipped=never_done)
    return replace(given, spans=own, documents=[documents[docid] for docid in given.by_docid])


def views(given: Annotations) -> dict[str | None, Annotations]:
    """Each annotator's work, with only the documents that they were given."""
    names: list[str | None] = list(annotators(given))
    if names and None in given.spans.annotator:
        names.append(None)
    if len(names) < 2:
        return {None: given}
    found, provenance = {}, replace(given.provenance, numbered=False)
    for name in names:
        work = work_of(given, name)
        had = {d.docid for d in given.documents if d.annotator in (name, None)}
        documents = [d for d in work.documents if not d.skipped or d.docid in had]
        found[name] = replace(
            work, documents=documents, name=f"{given.name} ({name or 'unnamed'})", provenance=provenance
        )
    return found


def single_view(given: Annotations, wanted: str | None) -> Annotations:
    """The input with one view of each document: that of `wanted`, or the only one there is."""
    names = annotators(given)
    if not names:
        return given
    if wanted in names:
        return work_of(given, wanted)
    documents: dict[str, Document] = {}
    people: defaultdict[str, set[str | None]] = defaultdict(set)
    for document in given.documents:
        if not document.skipped and (document.annotator or document.tags):
            people[document.docid].add(document.annotator)
        if document.docid not in documents or documents[document.docid].skipped:
            documents[document.docid] = document
    skipped = {(d.docid, d.annotator) for d in given.skipped if documents[d.docid] is not d}
    spans = given.spans.where(key not in skipped for key in given.spans.keys(("docid", "annotator")))
    for docid, annotator in spans.keys(("docid", "annotator")):
        people[docid].add(annotator)
    for docid, found in people.items():
        if len(found) > 1:
            raise InputError(
                f"document {brief(docid)} has several annotators: {listed(sorted(map(str, found)))}.",
                "Choose one with --annotator NAME, or make one gold of them with nereval merge.",
                given.file_of(docid),
            )
    places = (f"document {brief(docid)}" for docid, _ in sorted(skipped, key=str))
    message = "Cancelled annotations of documents that someone else did were left out."
    notices = notice("skipped-record", given.name, message, places, len(skipped))
    return replace(given, spans=spans, documents=list(documents.values())).noting(notices)
