"""Spans as one label a token."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import NamedTuple, TypeVar

from nereval.model.columns import rows_where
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
            starts: Sequence[int]
            ends: Sequence[int]
            if by_token := aligned.unit == "token" and document.length is not None:
                starts, ends = range(document.length or 0), range(1, (document.length or 0) + 1)
            elif document.text is not None or document.length is not None:
                starts, ends = locate_tokens(aligned.texts.get(document.docid, ""), document.tokens)
            else:
                continue
            if document.tags and None in document.tags:
                visible = [tag is not None for tag in document.tags] + [True] * len(starts)
                starts, ends = list(compress(starts, visible)), list(compress(ends, visible))
            self._documents[document.docid] = _DocumentTokens(self.size, starts, ends, not by_token)
            self.size += len(starts)

    def ranges(self) -> dict[str, slice]:
        """The tokens of each document that has any way to tell them."""
        return {
            docid: slice(own.first, own.first + len(own.starts)) for docid, own in self._documents.items()
        }

    def owners(self, spans: SpanTable) -> list[int | None]:
        """For each token, the row of the longest span that touches it."""
        return self._projected(spans, range(len(spans)), None)

    def keys(self, spans: SpanTable, fields: Sequence[str]) -> list[Hashable]:
        """For each token, some fields of its span, or `O`."""
        labels = list(zip(*(spans[name] for name in fields), strict=True)) or [()] * len(spans)
        return self._projected(spans, labels, OUTSIDE)

    def labels(self, spans: SpanTable, *, typed: bool = True) -> list[str]:
        """For each token, the type of its span, or `O`."""
        return self._projected(spans, [(typed and kind) or UNTYPED for kind in spans.type], OUTSIDE)

    def _projected(self, spans: SpanTable, values: Sequence[T], outside: T) -> list[T]:
        """For each token, the value of the longest span that touches it, or of the first of equals."""
        has_texts = any(own.in_chars for own in self._documents.values())
        in_chars = self._aligned.in_chars(spans) if has_texts else spans
        projected, is_taken = [outside] * self.size, bytearray(self.size)
        contested: set[str] = set()

        def mark(rows: Iterable[int]) -> None:
            for row in rows:
                if own := self._documents.get(docid := spans.docid[row]):
                    offset, starts, ends, by_char = own
                    for start, end in (in_chars if by_char else spans).pieces(row):
                        first, last = offset + bisect_right(ends, start), offset + bisect_left(starts, end)
                        if is_taken.find(1, first, last) >= 0:
                            contested.add(docid)
                        projected[first:last] = [values[row]] * (last - first)
                        is_taken[first:last] = b"\1" * (last - first)

        mark(range(len(spans)))
        # The order matters only in the documents where two spans touch one token.
        again = spans.in_order(rows_where(map(contested.__contains__, spans.docid)))[::-1]
        lengths = dict(zip(again, spans.take(again).lengths(), strict=True))
        mark(sorted(again, key=lengths.__getitem__))
        return projected
