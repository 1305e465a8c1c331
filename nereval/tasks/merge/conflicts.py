"""Kept spans that contradict each other."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from nereval.measures.crossing import crossed_from_the_left, overlapping_runs
from nereval.model.columns import group_rows, rows_where, take
from nereval.model.span_table import SpanTable

_Extent = tuple[int, int]


def conflicts(winners: SpanTable, voters: list[list[str]]) -> list[int]:
    """Winners that overlap, unless one is nested in the other or stacked on it by people who meant both."""
    found: set[int] = set()
    for rows in overlapping_runs(winners):
        if len(rows) == 1:
            continue
        extents = [(winners.start[row], winners.end[row]) for row in rows]
        names = [frozenset(voters[row]) for row in rows]
        found.update(take(rows, _crossing(extents)))
        found.update(take(rows, _stacked_by_different_people(extents, names)))
        found.update(take(rows, _overlapping_without_a_common_voter(extents, names)))
    return sorted(found)


def _crossing(extents: list[_Extent]) -> list[int]:
    mirrored = [(-end, -start) for start, end in extents]
    return rows_where(crossed_from_the_left(extents)) + rows_where(crossed_from_the_left(mirrored))


def _stacked_by_different_people(extents: list[_Extent], voters: list[frozenset[str]]) -> Iterator[int]:
    for stack in group_rows(extents).values():
        if len(set(take(voters, stack))) > 1:
            yield from stack


def _overlapping_without_a_common_voter(
    extents: list[_Extent], voters: list[frozenset[str]]
) -> Iterator[int]:
    """`extents` are sorted by their starts."""
    for own, members in group_rows(voters).items():
        rivals = [extent for extent, others in zip(extents, voters, strict=True) if own.isdisjoint(others)]
        starts = [start for start, _ in rivals]
        # `reached[n]` is the furthest end among the first n rivals.
        reached = list(accumulate((end for _, end in rivals), max, initial=0))
        for member in members:
            start, end = extents[member]
            if reached[bisect_left(starts, end)] > start:
                yield member
