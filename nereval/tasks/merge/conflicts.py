"""Kept spans that contradict each other."""

from bisect import bisect_left
from itertools import accumulate, compress

from nereval.measures.crossing import crossed_from_the_left, overlapping_runs
from nereval.model.columns import group_rows, take
from nereval.model.span_table import SpanTable


def conflicts(winners: SpanTable, voters: list[list[str]]) -> list[int]:
    """Winners that overlap, unless one is nested in the other or stacked on it by people who meant both."""
    found: set[int] = set()
    for rows in overlapping_runs(winners):
        if len(rows) == 1:
            continue
        extents = [(winners.start[row], winners.end[row]) for row in rows]
        names = [frozenset(voters[row]) for row in rows]
        found.update(compress(rows, crossed_from_the_left(extents)))
        found.update(compress(rows, crossed_from_the_left([(-end, -start) for start, end in extents])))
        for stack in group_rows(extents).values():
            found.update(take(rows, stack) if len(set(take(names, stack))) > 1 else ())
        for own, members in group_rows(names).items():
            rivals = [extent for extent, other in zip(extents, names, strict=True) if own.isdisjoint(other)]
            reached = list(accumulate((end for _, end in rivals), max, initial=0))
            found.update(
                rows[i] for i in members if reached[bisect_left(rivals, (extents[i][1],))] > extents[i][0]
            )
    return sorted(found)
