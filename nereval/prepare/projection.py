"""Spans as one label a token."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise
from operator import add
from typing import NamedTuple, TypeVar

from nereval.model.columns import rows_where
from nereval.model.document import Document
from nereval.model.span_table import SpanTable
from nereval.model.values import UNTYPED
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.offsets import locate_tokens
from nereval.tags import OUTSIDE

T = TypeVar("T")


class _DocumentTokens(NamedTuple):
    first: int
    """Where the document's tokens begin among all."""
    starts: Sequence[int]
    ends: Sequence[int]
    in_chars: bool


class Tokens:
    """Some documents' tokens as one sequence: gold's, or else the words of the text.

    Masked ones are left out.
    """

    def __init__(self, aligned: AlignedCorpora, docids: Iterable[str]) -> None:
        self._aligned = aligned
        self._documents: dict[str, _DocumentTokens] = {}
        self.size = 0
        for document in filter(None, map(aligned.documents.get, docids)):
            if document.text is not None or document.length is not None:
                tokens = self._tokens_of(document)
                self._documents[document.docid] = tokens
                self.size += len(tokens.starts)

    def _tokens_of(self, document: Document) -> _DocumentTokens:
        """A document's tokens, as the next in the sequence."""
        starts: Sequence[int]
        ends: Sequence[int]
        length = document.length
        if self._aligned.unit == "token" and length is not None:
            in_chars = False
            starts, ends = range(length), range(1, length + 1)
        else:
            in_chars = True
            starts, ends = locate_tokens(self._aligned.texts.get(document.docid, ""), document.tokens)
        if document.tags and None in document.tags:
            visible = [tag is not None for tag in document.tags] + [True] * len(starts)
            starts, ends = list(compress(starts, visible)), list(compress(ends, visible))
        return _DocumentTokens(self.size, starts, ends, in_chars)

    def ranges(self) -> dict[str, slice]:
        """The tokens of each document that has any way to tell them."""
        return {
            docid: slice(own.first, own.first + len(own.starts)) for docid, own in self._documents.items()
        }

    def owners(self, spans: SpanTable) -> list[int | None]:
        """For each token, the row of the longest span that touches it."""
        return self.project(spans, range(len(spans)), None)

    def labels(self, spans: SpanTable, *, typed: bool = True) -> list[str]:
        """For each token, the type of its span, or `O`."""
        types = [kind or UNTYPED for kind in spans.type] if typed else [UNTYPED] * len(spans)
        return self.project(spans, types, OUTSIDE)

    def project(self, spans: SpanTable, values: Sequence[T], outside: T) -> list[T]:
        """For each token, the value of the longest span that touches it, or of the first of equals."""
        rows, firsts, lasts = self._touched(spans)
        order = sorted(range(len(rows)), key=firsts.__getitem__)
        # Which span is written last matters only in a document where two of them touch one token.
        contested = {spans.docid[rows[b]] for a, b in pairwise(order) if firsts[b] < lasts[a]}
        if contested:
            ranked = spans.in_order(rows_where(map(contested.__contains__, spans.docid)))
            lengths = spans.take(ranked).lengths()
            ranks = {row: (lengths[place], -place) for place, row in enumerate(ranked)}
            order.sort(key=lambda piece: ranks.get(rows[piece], (0, 0)))
        projected = [outside] * self.size
        for piece in order:
            first, last = firsts[piece], lasts[piece]
            projected[first:last] = [values[rows[piece]]] * (last - first)
        return projected

    def _touched(self, spans: SpanTable) -> tuple[list[int], list[int], list[int]]:
        """For each piece of each span: its row, its first token, and the one after its last."""
        rows: list[int] = []
        firsts: list[int] = []
        lasts: list[int] = []
        for in_chars in {own.in_chars for own in self._documents.values()}:
            documents = {docid: own for docid, own in self._documents.items() if own.in_chars == in_chars}
            in_their_unit = self._aligned.in_chars(spans) if in_chars else spans
            pieces = in_their_unit.by_piece().in_documents(documents)
            owners = [documents[docid] for docid in pieces.docid]
            offsets = [own.first for own in owners]
            starts = [own.starts for own in owners]
            ends = [own.ends for own in owners]
            rows += pieces["row"]
            firsts += map(add, offsets, map(bisect_right, ends, pieces.start))
            lasts += map(add, offsets, map(bisect_left, starts, pieces.end))
        return rows, firsts, lasts
