"""Documents on whose text the annotators differ so much that their offsets cannot be compared."""

from collections.abc import Sequence

from nereval.model.annotations import Annotations
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.prepare.offsets import are_same_text
from nereval.prepare.pairing import first_difference
from nereval.prepare.texts import without_addresses

_REMEDY = "Give every annotator the same text."


def set_aside(views: Sequence[Annotations], texts: Annotations | None) -> tuple[set[str], list[Notice]]:
    """The documents whose copies differ in length and cannot be realigned, and a notice of them."""
    first_copies: dict[tuple[str, bool], Document] = {}
    aside: set[str] = set()
    notices = []
    message = (
        "The annotators' texts differ in length, so their offsets cannot be compared. "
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
            if _size(own, by_token) != _size(first, by_token) and not _can_be_realigned(own, first, by_token):
                aside.add(own.docid)
                places.append(f"{view.place(own.docid, own.line)}: {_where_they_part(own, first)}")
        notices += notice("document-mismatch", view.name, message, places, len(places))
    if aside and all(aside.issuperset(view.docids) for view in views):
        cause = f"the annotators' texts differ in every document, first at {notices[0].places[0]}."
        raise InputError(cause, f"{_REMEDY} Check the documents' ids and order.", notices[0].file)
    return aside, notices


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
