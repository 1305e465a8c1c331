"""Inputs that hold the work of several people."""

from collections import defaultdict
from dataclasses import replace

from nereval.model.columns import values_in
from nereval.model.corpus import Corpus, Document
from nereval.model.notice import Notices
from nereval.model.problems import InputError, brief, listed


def annotators(corpus: Corpus) -> list[str]:
    """The names in a corpus."""
    names = {document.annotator for document in corpus.documents} | set(values_in(corpus.spans, "annotator"))
    return sorted(filter(None, names))


def work_of(corpus: Corpus, name: str | None) -> Corpus:
    """One annotator's spans and documents. A document that only others had is marked as never done."""
    documents: dict[str, Document] = {}
    for wanted in (name, None):
        documents |= {
            d.docid: d for d in corpus.documents if d.annotator == wanted and d.docid not in documents
        }
    own = [span for span in corpus.spans if span.annotator == name]
    marked = {span.docid for span in own}
    for document in corpus.documents:
        if document.docid not in documents:
            never = corpus.lists_documents and document.docid not in marked
            documents[document.docid] = replace(
                document, annotator=name, tags=None, unlocated=(), skipped=never
            )
    order = dict.fromkeys(document.docid for document in corpus.documents)
    return replace(corpus, spans=own, documents=[documents[docid] for docid in order])


def views(corpus: Corpus) -> dict[str | None, Corpus]:
    """Each annotator's work, with only the documents that they were given."""
    names: list[str | None] = list(annotators(corpus))
    if len(names) < 2 and not any(span.annotator not in names for span in corpus.spans if names):
        return {None: corpus}
    if any(span.annotator is None for span in corpus.spans):
        names.append(None)
    found = {}
    for name in names:
        work = work_of(corpus, name)
        given = {d.docid for d in corpus.documents if d.annotator in (name, None)}
        documents = [d for d in work.documents if not d.skipped or d.docid in given]
        found[name] = replace(
            work, documents=documents, name=f"{corpus.name} ({name or 'unnamed'})", numbered=False
        )
    return found


def single_view(corpus: Corpus, wanted: str | None) -> Corpus:
    """The corpus with one view of each document: that of `wanted`, or the only one there is."""
    names = annotators(corpus)
    if not names:
        return corpus
    if wanted in names:
        return work_of(corpus, wanted)
    documents: dict[str, Document] = {}
    people: defaultdict[str, set[str | None]] = defaultdict(set)
    for document in corpus.documents:
        if not document.skipped and (document.annotator or document.tags or document.unlocated):
            people[document.docid].add(document.annotator)
        if document.docid not in documents or documents[document.docid].skipped:
            documents[document.docid] = document
    skipped = {(d.docid, d.annotator) for d in corpus.documents if d.skipped and documents[d.docid] is not d}
    spans = [span for span in corpus.spans if (span.docid, span.annotator) not in skipped]
    for span in spans:
        people[span.docid].add(span.annotator)
    for docid, found in people.items():
        if len(found) > 1:
            raise InputError(
                f"document {brief(docid)} has several annotators: {listed(sorted(map(str, found)))}.",
                "Choose one with --annotator NAME, or make one gold of them with nereval merge.",
                corpus.file_of(docid),
            )
    notices = Notices(corpus.notices)
    places = (f"document {brief(docid)}" for docid, _ in sorted(skipped, key=str))
    message = "Cancelled annotations of documents that someone else did were left out."
    notices.add("skipped-record", corpus.name, message, places, len(skipped))
    return replace(corpus, spans=spans, documents=list(documents.values()), notices=list(notices))
