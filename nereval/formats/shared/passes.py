"""Documents as an annotation tool needs them: one text, and each annotator's spans on it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from nereval.model.annotations import Annotations
from nereval.model.columns import group_rows
from nereval.model.document import Document, text_of
from nereval.model.problems import InputError, brief

Pass = tuple[Document, list[int]]
"""One annotator's copy of a document, and the rows of their spans."""


def passes_with_text(given: Annotations, to: str) -> Iterator[tuple[str, list[Pass]]]:
    rows = group_rows(given.spans.keys(("docid", "annotator")))
    copies = {(document.docid, document.annotator): document for document in given.documents}
    for docid, name in rows:
        copies.setdefault((docid, name), replace(given.by_docid.get(docid, Document(docid)), annotator=name))
    passes: defaultdict[str, list[Pass]] = defaultdict(list)
    for key, document in copies.items():
        passes[document.docid].append((document, rows.get(key, [])))
    for docid, own in passes.items():
        texts = {text_of(document) for document, _ in own} - {None}
        if len(texts) != 1:
            cause = f"{to} needs one text for each document, and {brief(docid)} has {len(texts)}."
            raise InputError(cause, "Pass --texts FILE, with a docid and a text on each line.")
        # A record whose spans each name their annotator is nobody's own copy.
        named = [(document, found) for document, found in own if found or document.annotator]
        yield texts.pop() or "", named or own
