"""One text for each document, and whether the sides agree on it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.document import Document, text_of
from nereval.model.notice import MAX_PLACES, Notice, notice, places_to_keep
from nereval.model.problems import InputError, brief
from nereval.prepare.offsets import (
    MASK,
    are_same_text,
    differ_only_in_masks,
    locate_tokens,
    loosely,
    without_whitespace,
)
from nereval.prepare.pairing import first_difference

_SAME_DOCUMENTS = "Check that both inputs hold the same documents, in the same order or under the same ids."
_is_address = re.compile(r"(?:[a-z][a-z0-9+.-]*://|/data/|/storage-data/|/tasks/|upload/)[^\n]+").fullmatch
"""What Label Studio exports in place of a text that it loads from a file."""


def no_text_remedy() -> str:
    """What to do about a document that has no text."""
    return f"Pass {Argument('texts', 'FILE')}, with a docid and a text on each line."


def without_addresses(given: Annotations, texts: Annotations | None) -> Annotations:
    """Label Studio's tasks with the texts of `--texts`, where they hold only the address of their text."""
    if texts is None or given.provenance.format != "label-studio":
        return given
    documents = []
    for document in given.documents:
        text = text_of(texts.by_docid.get(document.docid))
        is_replaced = text is not None and _is_address(document.text or "")
        documents.append(replace(document, text=text) if is_replaced else document)
    return replace(given, documents=documents)


def shared_documents(sides: Sequence[Annotations], texts: Annotations | None) -> dict[str, Document]:
    """Each document with the first text, tokens and metadata that anyone has: gold, `--texts`, the rest."""
    shared = dict(sides[0].by_docid)
    others: list[Iterable[Document]] = [side.documents for side in sides[1:]]
    if texts is not None:
        wanted = set().union(*(side.docids for side in sides))
        others.insert(0, (document for document in texts.documents if document.docid in wanted))
    for documents in others:
        for document in documents:
            known = shared.setdefault(document.docid, document)
            text = document.text if known.text is None else _unmasked(known.text, document.text)
            tokens = document.tokens if known.tokens is None else known.tokens
            adds_meta = document.meta and not document.meta.keys() <= known.meta.keys()
            if text is not known.text or tokens is not known.tokens or adds_meta:
                shared[known.docid] = known.with_content(text, tokens, document.meta | known.meta)
    return shared


def _unmasked(text: str, other: str | None) -> str:
    """A text with the characters that it masks and another copy shows. Words are found in this one."""
    if other is None or MASK not in text or text == other or not differ_only_in_masks(text, other):
        return text
    return "".join(shown if own == MASK else own for own, shown in zip(text, other, strict=True))


class _Differences:
    """Counts what differs, and refuses an input in which most does."""

    def __init__(self, side: Annotations, code: str, what: str) -> None:
        self.side = side
        self.code = code
        self.what = what
        self.compared = self.count = 0
        self.first: list[tuple[Document, int | None, str]] = []
        self.realigned: list[Document] = []
        """The documents that are another spelling of the same text."""

    def add(self, document: Document, line: int | None, own: object, shared: object, count: int = 1) -> None:
        self.count += count
        if len(self.first) < places_to_keep(MAX_PLACES):
            self.first.append((document, line, f"{brief(own)} against {brief(shared)}"))

    def notices(self) -> list[Notice]:
        if 2 * self.count > self.compared:
            document, line, shown = self.first[0]
            cause = f"{self.count:,} of {self.compared:,} paired {self.what} differ, first {shown}."
            raise InputError(cause, _SAME_DOCUMENTS, self.side.file_of(document.docid), line)
        places = (f"{self.side.place(d.docid, line)}: {shown}" for d, line, shown in self.first)
        message = f"Paired {self.what} differ, and were scored as if they did not. {_SAME_DOCUMENTS}"
        return notice(self.code, self.side.name, message, places, self.count)


def compare_documents(side: Annotations, shared: dict[str, Document], by_token: bool) -> list[Notice]:
    """Where a side's texts or tokens are not the shared ones.

    `realigned` means that its offsets must move.
    """
    texts = _Differences(side, "document-mismatch", "texts")
    tokens = _Differences(side, "token-mismatch", "tokens")
    for own in side.documents:
        common = shared[own.docid]
        if side.unit != "token":
            _compare_texts(own, common, texts)
        elif not by_token:
            _compare_with_text(own, common, tokens)
        elif own.tokens:
            _compare_tokens(own, common, tokens)
        else:
            _compare_lengths(own, common, tokens)
    realigned = texts.realigned + tokens.realigned
    message = (
        "The text differs only in white space, line ends, token breaks, Unicode normalisation or characters "
        f"masked with {MASK}, so the offsets were carried over."
    )
    places = (side.place(document.docid, document.line) for document in realigned)
    return [
        *texts.notices(),
        *tokens.notices(),
        *notice("realigned", side.name, message, places, len(realigned)),
    ]


def _compare_texts(own: Document, common: Document, found: _Differences) -> None:
    if own.text is None or common.text is None:
        return
    found.compared += 1
    if own.text == common.text:
        return
    if are_same_text(own.text, common.text):
        found.realigned.append(own)
    else:
        at = max(0, first_difference(own.text, common.text) - 10)
        found.add(own, own.line, own.text[at : at + 40], common.text[at : at + 40])


def _compare_tokens(own: Document, common: Document, found: _Differences) -> None:
    tokens = own.tokens or ()
    found.compared += len(tokens)
    if common.tokens is None or tokens == common.tokens:
        return
    if text_of(own) == text_of(common) or _are_same_tokens(tokens, common.tokens):
        found.realigned.append(own)
        return
    found.compared += max(0, len(common.tokens) - len(tokens))
    for index, (token, shared_token) in enumerate(zip_longest(tokens, common.tokens)):
        if token != shared_token:
            found.add(own, own.line_of(index), token, shared_token)


def _are_same_tokens(tokens: Sequence[str], others: Sequence[str]) -> bool:
    return len(tokens) == len(others) and all(map(are_same_text, tokens, others))


def _compare_lengths(own: Document, common: Document, found: _Differences) -> None:
    """For tags without tokens. A length alone never refuses an input, so each position counts twice."""
    length, shared_length = own.length, common.length
    if length is None or shared_length is None or length == shared_length:
        return
    found.compared += 2 * max(length, shared_length)
    found.add(own, own.line, length, shared_length, abs(length - shared_length))


def _compare_with_text(own: Document, common: Document, found: _Differences) -> None:
    """For tokens beside offsets in another unit: each token has to be where it is placed in the text."""
    if not own.tokens:
        return
    tokens, text = own.tokens, text_of(common) or ""
    found.compared += len(tokens)
    if without_whitespace("".join(tokens)) == without_whitespace(text):
        return
    if are_same_text(" ".join(tokens), text):
        found.realigned.append(own)
        return
    for index, (token, start, end) in enumerate(zip(tokens, *locate_tokens(text, tokens), strict=True)):
        masked = own.tags and own.tags[index] is None
        if token != text[start:end] and loosely(token) != loosely(text[start:end]) and not masked:
            found.add(own, own.line_of(index), token, text[start : start + 30])
