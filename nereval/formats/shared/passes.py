"""Documents as an annotation tool needs them: one text, and each annotator's spans on it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.columns import group_rows
from nereval.model.document import Document, text_of
from nereval.model.problems import InputError, brief


class Pass(NamedTuple):
    """One annotator's copy of a document, and the rows of their spans."""

    document: Document
    rows: list[int]


def passes_with_text(given: Annotations, to: str) -> Iterator[tuple[str, list[Pass]]]:
    """Each document's text and passes. `to` names the format that needs the text, for the error."""
    for docid, passes in _passes_by_docid(given).items():
        texts = {text_of(one.document) for one in passes} - {None}
        if len(texts) != 1:
            cause = f"{to} needs one text for each document, and {brief(docid)} has {len(texts)}."
            raise InputError(
                cause, f"Pass {Argument('texts', 'FILE')}, with a docid and a text on each line."
            )
        # A record whose spans each name their annotator is nobody's own copy.
        owned = [one for one in passes if one.rows or one.document.annotator]
        yield texts.pop() or "", owned or passes


def _passes_by_docid(given: Annotations) -> dict[str, list[Pass]]:
    rows = group_rows(given.spans.keys(("docid", "annotator")))
    copies = {(document.docid, document.annotator): document for document in given.documents}
    for docid, annotator in rows:
        if (docid, annotator) not in copies:
            copies[docid, annotator] = replace(
                given.by_docid.get(docid, Document(docid)), annotator=annotator
            )
    passes = defaultdict(list)
    for key, document in copies.items():
        passes[document.docid].append(Pass(document, rows.get(key, [])))
    return passes
