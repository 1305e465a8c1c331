"""Documents on whose text the annotators differ so much that their offsets cannot be compared."""

from collections.abc import Sequence
from functools import cached_property

from nereval.model.annotations import Annotations, Unit
from nereval.model.columns import group_rows
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.prepare.offsets import are_same_text, to_code_points
from nereval.prepare.pairing import first_difference
from nereval.prepare.texts import without_addresses
from nereval.prepare.units import shown_unit

_REMEDY = "Give every annotator the same text."


def set_aside(views: Sequence[Annotations], texts: Annotations | None) -> tuple[set[str], list[Notice]]:
    """The documents whose copies cannot be realigned and differ in length or in a span, and a notice."""
    first_copies: dict[tuple[str, bool], Document] = {}
    aside: set[str] = set()
    notices = []
    marks = [_Marks(view) for view in views]
    message = (
        "The annotators' texts differ in length or inside a span, so their offsets cannot be compared. "
        f"These documents were left out for all annotators. {_REMEDY}"
    )
    for view in views:
        by_token = view.unit == "token"
        places = []
        for own in without_addresses(view, texts).documents:
            if own.skipped or own.docid in aside or _size(own, by_token) is None:
                continue
            # Tokens are located in a text, so they only have to agree with other tokens.
            first = first_copies.setdefault((own.docid, by_token), own)
            if _are_apart(own, first, by_token, marks):
                aside.add(own.docid)
                places.append(f"{view.place(own.docid, own.line)}: {_where_they_part(own, first)}")
        notices += notice("document-mismatch", view.name, message, places, len(places))
    if aside and all(aside.issuperset(view.docids) for view in views):
        cause = f"the annotators' texts differ in every document, first at {notices[0].places[0]}."
        raise InputError(cause, f"{_REMEDY} Check the documents' ids and order.", notices[0].file)
    return aside, notices


class _Marks:
    """One annotator's spans. They are grouped only if some texts differ."""

    def __init__(self, view: Annotations) -> None:
        self._view = view

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        return group_rows(self._view.spans.docid)

    @cached_property
    def _unit(self) -> Unit:
        return self._view.unit or shown_unit(self._view, self._view.by_docid).unit or "char"

    def differ_in(self, own: Document, first: Document, by_token: bool) -> bool:
        """Whether a span covers other characters or tokens in one copy of a document than in another."""
        one, other = (own.tokens, first.tokens) if by_token else (own.text, first.text)
        if not (one and other) or (by_token and self._unit != "token"):
            return False
        spans = self._view.spans
        rows = [row for row in self._rows.get(own.docid, ()) if spans.end[row] is not None]
        extents = [piece for row in rows for piece in spans.pieces(row)]
        if extents and not by_token:
            marked = self._view.by_docid.get(own.docid, first)
            move = to_code_points(marked.text or first.text or "", self._unit, marked.tokens)
            extents = [move(*extent) for extent in extents]
        return any(list(one[start:end]) != list(other[start:end]) for start, end in extents)


def _are_apart(own: Document, first: Document, by_token: bool, marks: Sequence[_Marks]) -> bool:
    if own is first or _can_be_realigned(own, first, by_token):
        return False
    if _size(own, by_token) != _size(first, by_token):
        return True
    return any(one.differ_in(own, first, by_token) for one in marks)


def _size(document: Document, by_token: bool) -> int | None:
    if by_token:
        return document.length
    return None if document.text is None else len(document.text)


def _can_be_realigned(own: Document, first: Document, by_token: bool) -> bool:
    text, other = text_of(own), text_of(first)
    if text is None or other is None:
        return False
    return text == other if by_token else are_same_text(text, other)


def _where_they_part(own: Document, first: Document) -> str:
    text, other = text_of(own), text_of(first)
    if text is None or other is None:
        return f"{own.length} tokens against {first.length}"
    at = max(0, first_difference(text, other) - 10)
    return f"{brief(text[at : at + 40])} against {brief(other[at : at + 40])}"
