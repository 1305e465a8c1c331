"""The first difference between what detection read and what a layout reads."""

from collections.abc import Iterator
from typing import Any

from nereval.model.annotations import Annotations
from nereval.model.document import Document
from nereval.model.problems import brief
from nereval.model.span import FIELDS

_OF_DOCUMENTS = ("docid", "annotator", "text", "tokens", "tags", "meta", "region")


def first_difference(detected: Annotations, stated: Annotations) -> str | None:
    """It is a clause for a message, or None if they hold the same. Lines and notices do not count."""
    return next(_differences(detected, stated), None)


def left_out_documents(detected: Annotations) -> str | None:
    """A layout can leave out spans, but no documents."""
    if not detected.skipped:
        return None
    first = detected.place(detected.skipped[0].docid, detected.skipped[0].line)
    return f"documents that were rejected, ignored or never done are left out (the first is {first})"


def _differences(detected: Annotations, stated: Annotations) -> Iterator[str]:
    for what, ours, theirs in (
        ("the number of listed documents", len(detected.documents), len(stated.documents)),
        ("the number of spans", len(detected.spans), len(stated.spans)),
        ("the unit", detected.unit, stated.unit),
        ("the unannotated text", detected.provenance.unannotated, stated.provenance.unannotated),
    ):
        if ours != theirs:
            yield _clause(what, ours, theirs)
    if detected.provenance.numbered != stated.provenance.numbered:
        yield "the documents take their ids from their spans"
    for document, other in zip(detected.documents, stated.documents, strict=True):
        yield from _in_document(document, other, detected)
    for name in FIELDS:
        if name != "line":
            yield from _in_spans(name, detected, stated)


def _in_document(document: Document, other: Document, detected: Annotations) -> Iterator[str]:
    for name in _OF_DOCUMENTS:
        ours, theirs = getattr(document, name), getattr(other, name)
        # Among tagged documents, an empty one may have either an empty list or an empty tuple.
        are_both_empty = name == "tags" and not ours and not theirs
        if ours != theirs and not are_both_empty:
            yield _clause(f"the {name} of {detected.place(document.docid, document.line)}", ours, theirs)


def _in_spans(name: str, detected: Annotations, stated: Annotations) -> Iterator[str]:
    for row, (ours, theirs) in enumerate(zip(detected.spans[name], stated.spans[name], strict=True)):
        if ours != theirs:
            yield _clause(f"the {name} of the span at {detected.place_of(detected.spans, row)}", ours, theirs)


def _clause(what: str, ours: Any, theirs: Any) -> str:
    return f"{what} is {brief(ours)}, and under the nearest layout it would be {brief(theirs)}"
