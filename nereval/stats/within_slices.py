"""Intervals and paired tests within each slice.

A slice is resampled as a corpus of its own, which consists of the units that have any of its items.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from nereval.measures.alignment import Alignment
from nereval.model.counts import Counts, RecallScore, Score, counts_of, total
from nereval.slices.slicer import Slicer
from nereval.slices.slicing import Slicing, name_of
from nereval.stats.count_arrays import PRECISION_COLUMNS, Addends, Floats, Integers, summed
from nereval.stats.resampling import Resampler, holm
from nereval.stats.seeds import SeedCounts, SystemTests
from nereval.stats.slice_results import Slice, SlicePair, SliceRun
from nereval.stats.statistic import micro_f1, recall
from nereval.stats.system import System
from nereval.stats.units import UnitList, addends_of

Names = tuple[str, str]
_BySystem = Mapping[str, Sequence[Floats]]
"""Of each system, each seed's counts by unit."""


class _Rows:
    """One alignment's rows, gold's and then the run's: the unit of each, and what it adds to the counts."""

    def __init__(self, alignment: Alignment, units: UnitList) -> None:
        docids = chain(alignment.gold.docid, alignment.pred.docid)
        self.units = np.fromiter(map(units.index.__getitem__, docids), np.int64)
        addends = addends_of(
            alignment,
            lambda rows: np.array(rows, np.int64),
            lambda rows: np.array(rows, np.int64) + len(alignment.gold),
        )
        # Every field sums the same values, so they become arrays once.
        self._addends = [
            Addends(cells, None if values is None else np.array(values, float)) for cells, values in addends
        ]

    def counts(self, cells: Integers, size: int) -> Floats:
        """The counts of each of `size` cells, given each row's cell."""
        return np.asarray(summed([Addends(cells[own.cells], own.values) for own in self._addends], size, 1))


@dataclass(frozen=True, slots=True)
class SliceTests:
    """What is asked within every slice."""

    draw: Resampler
    tested: Sequence[Names]
    reported: Sequence[Names]
    """Those of the tested pairs that the result lists."""
    with_seeds: bool


class WithinSlices:
    """Compares systems, which come best first, within the slices of a field."""

    def __init__(
        self, systems: Mapping[str, System], slicer: Slicer, units: UnitList, tests: SliceTests
    ) -> None:
        self._systems, self._slicer, self._tests = systems, slicer, tests
        self._units = max(units.size, 1)
        self._rows = [_Rows(one, units) for system in systems.values() for one in system.alignments]

    def of_field(self, field: str, pool: Executor) -> list[Slice]:
        """The slices that have any item. Holm's correction is over all their pairs."""
        slicings = [
            self._slicer.slicing(field, run, alignment)
            for system in self._systems.values()
            for run, alignment in zip(system.runs, system.alignments, strict=True)
        ]
        counts = self._counts_by_slice(slicings)
        compared = [_OneSlice(counts[name], slicings[0], self._tests) for name in counts]
        p_values = list(pool.map(_OneSlice.p_values, compared))
        adjusted = iter(holm([p for own in p_values for p in own.values()]))
        corrected = [{pair: (p, next(adjusted)) for pair, p in own.items()} for own in p_values]
        return list(pool.map(_OneSlice.result, compared, [field] * len(counts), counts, corrected))

    def _counts_by_slice(self, slicings: Sequence[Slicing]) -> dict[str, _BySystem]:
        """A cell is a unit within a slice. A field may have many values, so empty cells take no room."""
        numbers = _SliceNumbers()
        keys = [
            numbers.of(slicing) * self._units + rows.units
            for slicing, rows in zip(slicings, self._rows, strict=True)
        ]
        used, cells = _numbered(keys, len(numbers.by_name) * self._units)
        counts = [rows.counts(own, len(used)) for rows, own in zip(self._rows, cells, strict=True)]
        if slicings[0].recall_only:
            for own in counts:
                own[:, PRECISION_COLUMNS] = 0
        bounds = np.searchsorted(used, np.arange(len(numbers.by_name) + 1) * self._units)
        found: dict[str, _BySystem] = {}
        for name in slicings[0].in_order(list(numbers.by_name)):
            number = numbers.by_name[name]
            seeds = _with_items([own[bounds[number] : bounds[number + 1]] for own in counts])
            if len(seeds[0]):
                remaining = iter(seeds)
                found[name] = {key: [next(remaining) for _ in one.runs] for key, one in self._systems.items()}
        return found


class _SliceNumbers(dict[object, int]):
    """The number of each value's slice, given when the value first occurs."""

    def __init__(self) -> None:
        self.by_name: dict[str, int] = {}

    def __missing__(self, value: object) -> int:
        self[value] = self.by_name.setdefault(name_of(value), len(self.by_name))
        return self[value]

    def of(self, slicing: Slicing) -> Integers:
        """The slice of each row, gold's and then the run's."""
        return np.fromiter(map(self.__getitem__, chain(slicing.gold, slicing.pred_or_nones)), np.int64)


def _numbered(keys: Sequence[Integers], limit: int) -> tuple[Integers, list[Integers]]:
    """The distinct keys in order, and each key's place among them. All are under `limit`."""
    if limit > sum(map(len, keys)):
        used = np.unique(np.concatenate(keys))
        return used, [np.searchsorted(used, own) for own in keys]
    # With few slices, marking the keys in an array is several times faster than sorting them.
    is_used = np.zeros(limit, bool)
    for own in keys:
        is_used[own] = True
    places = np.cumsum(is_used) - 1
    return np.flatnonzero(is_used), [places[own] for own in keys]


def _with_items(arrays: Sequence[Floats]) -> list[Floats]:
    """The arrays without the units in which none of them has anything."""
    has_items = sum(own @ np.ones(own.shape[1]) for own in arrays) > 0
    return list(arrays) if np.all(has_items) else [np.compress(has_items, own, axis=0) for own in arrays]


def _total(units: Floats) -> Counts:
    sums: list[float] = (np.ones(len(units)) @ units).tolist()
    correct, recalled, predicted, gold = (int(value) if value.is_integer() else value for value in sums)
    return counts_of(correct, predicted, gold, recalled)


class _OneSlice:
    """A question is asked over the units that its own systems have, so no other run changes the answer."""

    def __init__(self, counts: _BySystem, slicing: Slicing, tests: SliceTests) -> None:
        self._counts, self._tests = counts, tests
        self._score: Callable[[Counts], Score | RecallScore] = slicing.score
        self._questions = SystemTests(
            replace(tests.draw, statistic=recall if slicing.recall_only else micro_f1)
        )

    def _system(self, name: str) -> SeedCounts:
        return self._questions.system(_with_items(self._counts[name]))

    def _pair(self, a: str, b: str) -> tuple[SeedCounts, SeedCounts]:
        seeds = _with_items([*self._counts[a], *self._counts[b]])
        size = len(self._counts[a])
        return self._questions.system(seeds[:size]), self._questions.system(seeds[size:])

    def p_values(self) -> dict[Names, float]:
        return {pair: self._questions.p_value(*self._pair(*pair)) for pair in self._tests.tested}

    def result(self, field: str, value: str, p_values: Mapping[Names, tuple[float, float]]) -> Slice:
        """`p_values` has each pair's p, and that after the correction."""
        runs = {name: self._run(name) for name in self._counts}
        pairs = []
        for pair in self._tests.reported:
            a, b = sorted(pair, key=lambda name: -runs[name].rate)
            p, p_adjusted = p_values[pair]
            bounds = self._questions.difference_interval(*self._pair(a, b))
            gap = runs[a].rate - runs[b].rate
            pairs.append(SlicePair(a=a, b=b, difference=gap, interval=bounds, p=p, p_adjusted=p_adjusted))
        first = next(iter(self._counts.values()))[0]
        support = _total(first).gold
        return Slice(
            field=field, value=value, support=support, units=len(first), runs=list(runs.values()), pairs=pairs
        )

    def _run(self, name: str) -> SliceRun:
        system = self._system(name)
        return SliceRun(
            name=name,
            micro=self._score(total(map(_total, self._counts[name]))),
            interval=self._questions.interval(system),
            mean=float(system.f1.mean()) if self._tests.with_seeds else None,
        )
