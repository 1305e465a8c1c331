"""Spans of one side that overlap or cross each other, found without looking at every pair."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from nereval.model.span_table import SpanTable


def overlapping_runs(spans: SpanTable) -> Iterator[range]:
    """A sorted table cut wherever no span reaches across. A string without offsets is a run of its own."""
    first = reached = 0
    document = None
    for row, (docid, start, end) in enumerate(zip(spans.docid, spans.start, spans.end, strict=True)):
        if docid != document or start is None or start >= reached:
            if row:
                yield range(first, row)
            first = row
            document = docid
            reached = 0
        if end is not None and end > reached:
            reached = end
    if spans:
        yield range(first, len(spans))


def crossed_from_the_left(extents: Sequence[tuple[int, int]]) -> list[int]:
    """For each extent, how many others start before it and end inside it.

    A Fenwick tree counts the ends of those that have started.

    >>> crossed_from_the_left([(0, 4), (1, 3), (2, 6), (2, 3)])
    [0, 0, 2, 0]
    """
    ends = sorted({end for _, end in extents})
    tree = [0] * (len(ends) + 1)
    found = [0] * len(extents)

    def among_first(size: int) -> int:
        total = 0
        while size:
            total += tree[size]
            size &= size - 1
        return total

    for index in sorted(range(len(extents)), key=lambda index: (extents[index][0], -extents[index][1])):
        start, end = extents[index]
        node = bisect_left(ends, end) + 1
        found[index] = among_first(node - 1) - among_first(bisect_right(ends, start))
        while node < len(tree):
            tree[node] += 1
            node += node & -node
    return found
