"""Bootstrap intervals and paired randomisation tests on per-unit counts.

Units with the same counts are interchangeable, so each draws one multinomial or binomial per distinct
count vector. The cost grows with the number of those, and not with the corpus.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nereval.model.problems import InputError, brief
from nereval.stats.statistic import Statistic, micro_f1

Units = NDArray[np.float64]
"""A row a unit: precision's numerator, recall's numerator, predicted and gold; for macro F1, of each type."""

TIE = 1e-12
_CELLS = 2_000_000


@dataclass(frozen=True, slots=True)
class Resampler:
    """Each question gets a fresh generator, so no answer depends on what else was asked."""

    trials: int
    seed: int
    statistic: Statistic = micro_f1

    def __post_init__(self) -> None:
        if not isinstance(self.trials, int) or not 1 <= self.trials <= 10**7:
            raise InputError(f"--trials is {brief(self.trials)}.", "Use a whole number from 1 to 10,000,000.")
        if not isinstance(self.seed, int) or self.seed < 0:
            raise InputError(f"--seed is {brief(self.seed)}.", "Use a whole number from 0.")

    def blocks(self, width: int) -> Iterator[int]:
        """The trials in parts that bound the memory, where each trial draws `width` numbers."""
        size = max(1, _CELLS // width)
        return (min(size, self.trials - done) for done in range(0, self.trials, size))

    def _resampled(self, units: Units) -> Units:
        """The column sums of each resample."""
        vectors, sizes = _distinct(units)
        rng = np.random.default_rng(self.seed)
        draws = (rng.multinomial(len(units), sizes / len(units), size=n) for n in self.blocks(len(sizes)))
        return np.concatenate([draw @ vectors for draw in draws])

    def interval(self, units: Units) -> tuple[float, float]:
        """The 95% percentile bootstrap interval of F1."""
        return middle_95(self.statistic(self._resampled(units))) if len(units) else (0.0, 0.0)

    def difference_interval(self, a: Units, b: Units) -> tuple[float, float]:
        """The 95% interval of F1(a) - F1(b), with the same units drawn for both."""
        if not len(a):
            return 0.0, 0.0
        sums = self._resampled(np.hstack([a, b]))
        return middle_95(np.subtract(*map(self.statistic, np.hsplit(sums, 2))))

    def p_value(self, a: Units, b: Units) -> float:
        """How often swapping the two runs' outputs unit by unit gives as large a gap, in either direction."""
        sum_a, sum_b, f1 = a.sum(axis=0), b.sum(axis=0), self.statistic
        observed = abs(f1(sum_a[None]) - f1(sum_b[None]))[0]
        vectors, sizes = _distinct((b - a)[(a != b).any(axis=1)])
        rng, hits = np.random.default_rng(self.seed), 0
        for n in self.blocks(len(sizes) + 1):
            swapped = rng.binomial(sizes, 0.5, size=(n, len(sizes))) @ vectors
            hits += int((abs(f1(sum_a + swapped) - f1(sum_b - swapped)) >= observed - TIE).sum())
        return (hits + 1) / (self.trials + 1)


def _distinct(units: Units) -> tuple[Units, NDArray[np.int64]]:
    """The distinct rows, and how often each occurs. `np.unique` on rows is far slower."""
    ordered = units[np.lexsort(units.T)]
    firsts = np.flatnonzero(np.append(len(units) > 0, (ordered[1:] != ordered[:-1]).any(axis=1)))
    return ordered[firsts], np.diff(np.append(firsts, len(units)))


def middle_95(values: Any) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction for several tests.

    >>> holm([0.01, 0.04, 0.25])
    [0.03, 0.08, 0.25]
    """
    adjusted, floor = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted
