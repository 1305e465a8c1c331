"""The union of one side's spans, as sorted intervals. No cost depends on how long a span is."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, count
from operator import add, sub

from nereval.model.columns import rows_where
from nereval.model.span_table import SpanTable

Piece = tuple[int, int, int]
"""A start and an end on the line, and the row that they are of."""


class Line:
    """Puts each group, such as a document, after the one before, so that one sort serves them all."""

    def __init__(self, tables: Iterable[SpanTable]) -> None:
        self._stride = 1 + max((max(filter(None, spans.end), default=0) for spans in tables), default=0)
        self._origins: defaultdict[Hashable, int] = defaultdict(count(0, self._stride).__next__)

    def origins(self, groups: Iterable[Hashable]) -> list[int]:
        """Where each row's group starts."""
        return list(map(self._origins.__getitem__, groups))

    @staticmethod
    def pieces(spans: SpanTable, origins: list[int]) -> list[Piece]:
        """The stretches that the spans cover, in order."""
        if not spans.unlocated and not spans.has("fragments"):
            return sorted(zip(map(add, origins, spans.start), map(add, origins, spans.end), count()))
        return sorted(
            (origins[row] + start, origins[row] + end, row)
            for row in rows_where(spans.end)
            for start, end in spans.pieces(row)
        )


@dataclass(frozen=True, slots=True)
class Union:
    """Intervals that do not overlap, in order."""

    starts: list[int]
    ends: list[int]
    first_rows: list[int]
    """The span that each interval starts with."""
    last_rows: list[int]
    """The span that it ends with."""
    before: list[int]
    """The length of all the intervals before each."""

    @classmethod
    def of(cls, pieces: Iterable[Piece]) -> "Union":
        starts: list[int] = []
        ends: list[int] = []
        first_rows: list[int] = []
        last_rows: list[int] = []
        reached = -1
        for start, end, row in pieces:
            if start >= reached:
                starts.append(start)
                ends.append(end)
                reached = end
                first_rows.append(row)
                last_rows.append(row)
            elif end > reached:
                ends[-1] = reached = end
                last_rows[-1] = row
        return cls(starts, ends, first_rows, last_rows, list(accumulate(map(sub, ends, starts), initial=0)))

    def touching(self, start: int, end: int) -> range:
        """The intervals that share something with a stretch."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def shared(self, start: int, end: int) -> int:
        """How much of a stretch is covered."""
        first, last = bisect_right(self.ends, start), bisect_left(self.starts, end)
        if first >= last:
            return 0
        outside = max(0, start - self.starts[first]) + max(0, self.ends[last - 1] - end)
        return self.before[last] - self.before[first] - outside

    def gaps(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The parts of a stretch that are not covered."""
        for index in self.touching(start, end):
            if start < self.starts[index]:
                yield start, self.starts[index]
            start = self.ends[index]
        if start < end:
            yield start, end
