"""Spans as one label a token."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from nereval.model.span import Span, in_order, is_located
from nereval.model.values import UNTYPED
from nereval.prepare.aligned import Frame
from nereval.prepare.offsets import locate_tokens
from nereval.tags import OUTSIDE


class Tokens:
    """One document's tokens: gold's, or else the words of its text."""

    def __init__(self, frame: Frame, docid: str) -> None:
        self._frame = frame
        document = frame.documents.get(docid)
        self._starts: Sequence[int] = ()
        self._ends: Sequence[int] = ()
        self.known = document is not None and (document.length is not None or document.text is not None)
        if document and frame.unit == "token" and document.length is not None:
            self._starts, self._ends = range(document.length), range(1, document.length + 1)
            self._by_token = True
        elif document and self.known:
            extents = locate_tokens(frame.text(docid) or "", document.tokens)[0]
            self._starts, self._ends = [start for start, _ in extents], [end for _, end in extents]
            self._by_token = False
        masks = document.tags if document and document.tags else ()
        self._masked = {index for index, tag in enumerate(masks) if tag is None}

    def owners(self, spans: Iterable[Span]) -> list[Span | None]:
        """For each token that is not masked, the longest span that touches it."""
        owners: list[Span | None] = [None] * len(self._starts)
        ordered = sorted(filter(is_located, spans), key=in_order, reverse=True) if owners else []
        for span in sorted(ordered, key=lambda span: sum(end - start for start, end in span.pieces)):
            for start, end in (span if self._by_token else self._frame.in_chars(span) or span).pieces:
                touched = range(bisect_right(self._ends, start), bisect_left(self._starts, end))
                owners[touched.start : touched.stop] = [span] * len(touched)
        return [owner for i, owner in enumerate(owners) if i not in self._masked] if self._masked else owners

    def labels(self, spans: Iterable[Span], *, typed: bool = True) -> list[str]:
        """For each token, the type of its span, or `O`."""
        return [OUTSIDE if span is None else (typed and span.type) or UNTYPED for span in self.owners(spans)]
