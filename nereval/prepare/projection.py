"""Spans as one label a token."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from operator import neg
from typing import NamedTuple

from nereval.model.span_table import SpanTable
from nereval.model.values import UNTYPED
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.offsets import locate_tokens
from nereval.tags import OUTSIDE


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
        owners: list[int | None] = [None] * self.size
        in_chars = (
            self._aligned.in_chars(spans) if any(own.in_chars for own in self._documents.values()) else spans
        )
        for row in _by_length(spans):
            if own := self._documents.get(spans.docid[row]):
                offset, starts, ends, by_char = own
                for start, end in (in_chars if by_char else spans).pieces(row):
                    first, last = bisect_right(ends, start), bisect_left(starts, end)
                    owners[offset + first : offset + last] = [row] * (last - first)
        return owners

    def keys(self, spans: SpanTable, fields: Sequence[str]) -> list[Hashable]:
        """For each token, some fields of its span, or `O`."""
        labels = list(zip(*(spans[name] for name in fields), strict=True)) or [()] * len(spans)
        return [OUTSIDE if row is None else labels[row] for row in self.owners(spans)]

    def labels(self, spans: SpanTable, *, typed: bool = True) -> list[str]:
        """For each token, the type of its span, or `O`."""
        names = [(typed and kind) or UNTYPED for kind in spans.type]
        return [OUTSIDE if row is None else names[row] for row in self.owners(spans)]


def _by_length(spans: SpanTable) -> list[int]:
    """Each document's rows, the shortest first. Of equals, the first in order comes last, and so wins."""
    keys = list(zip(spans.docid, map(neg, spans.lengths()), spans.sort_keys(), strict=True))
    return sorted(range(len(keys)), key=keys.__getitem__, reverse=True)
