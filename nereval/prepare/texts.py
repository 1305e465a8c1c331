"""One text for each document, and whether the sides agree on it."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from nereval.model.annotations import Annotations
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.prepare.offsets import locate_tokens, loosely, without_whitespace
from nereval.prepare.pairing import first_difference

_SAME_DOCUMENTS = "Check that both inputs hold the same documents, in the same order or under the same ids."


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
            text = document.text if known.text is None else known.text
            tokens = document.tokens if known.tokens is None else known.tokens
            if (
                text is not known.text
                or tokens is not known.tokens
                or (document.meta and document.meta.keys() - known.meta.keys())
            ):
                shared[known.docid] = known.with_content(text, tokens, document.meta | known.meta)
    return shared


class _Differences:
    """Counts what differs, and refuses an input in which most does."""

    def __init__(self, side: Annotations, code: str, what: str) -> None:
        self.side, self.code, self.what = side, code, what
        self.compared = self.count = 0
        self.first: list[tuple[Document, int | None, str]] = []

    def add(self, document: Document, line: int | None, own: object, shared: object, count: int = 1) -> None:
        self.count += count
        if len(self.first) < 5:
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
    texts, tokens = (
        _Differences(side, "document-mismatch", "texts"),
        _Differences(side, "token-mismatch", "tokens"),
    )
    realigned = []
    for own in side.documents:
        common = shared[own.docid]
        if own.text is not None and common.text is not None and side.unit != "token":
            texts.compared += 1
            if own.text != common.text and without_whitespace(own.text) == without_whitespace(common.text):
                realigned.append(own)
            elif own.text != common.text:
                at = max(0, first_difference(own.text, common.text) - 10)
                texts.add(own, own.line, own.text[at : at + 40], common.text[at : at + 40])
        elif side.unit == "token" and own.tokens:
            tokens.compared += len(own.tokens)
            if not by_token:
                _compare_with_text(own, text_of(common) or "", tokens)
            elif common.tokens is not None and own.tokens != common.tokens:
                if text_of(own) == text_of(common):
                    realigned.append(own)
                else:
                    _compare_tokens(own, common.tokens, tokens)
        elif by_token and own.length is not None and common.length not in (None, own.length):
            tokens.compared += 2 * max(own.length, common.length or 0)
            tokens.add(own, own.line, own.length, common.length, abs(own.length - (common.length or 0)))
    message = (
        "The text differs only in white space, line ends or token breaks, so the offsets were moved to match."
    )
    places = (side.place(document.docid, document.line) for document in realigned)
    return [
        *texts.notices(),
        *tokens.notices(),
        *notice("realigned", side.name, message, places, len(realigned)),
    ]


def _compare_tokens(own: Document, shared: Sequence[str], found: _Differences) -> None:
    found.compared += max(0, len(shared) - len(own.tokens or ()))
    for index, (a, b) in enumerate(zip_longest(own.tokens or (), shared)):
        if a != b:
            found.add(own, own.line_of(index), a, b)


def _compare_with_text(own: Document, text: str, found: _Differences) -> None:
    tokens = own.tokens or ()
    if without_whitespace("".join(tokens)) != without_whitespace(text):
        for index, (token, start, end) in enumerate(zip(tokens, *locate_tokens(text, tokens), strict=True)):
            masked = own.tags and own.tags[index] is None
            if token != text[start:end] and loosely(token) != loosely(text[start:end]) and not masked:
                found.add(own, own.line_of(index), token, text[start : start + 30])
