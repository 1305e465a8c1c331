"""Bootstrap intervals and paired randomisation tests on per-unit counts.

Units with the same counts are interchangeable, so each draws one multinomial or binomial per distinct
count vector. The cost grows with the number of those, and not with the corpus.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nereval.model.arguments import Argument
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.stats.count_arrays import MOST_CELLS, Floats, Units, differences, distinct_rows, side_by_side
from nereval.stats.statistic import Statistic, micro_f1

MOST_TRIALS = 10**7
TIE = 1e-12
"""Two values of F1 that differ by no more are equal."""


@dataclass(frozen=True, slots=True)
class Resampler:
    """Each question gets a fresh generator, so no answer depends on what else was asked."""

    trials: int
    seed: int
    statistic: Statistic = micro_f1

    def __post_init__(self) -> None:
        if not isinstance(self.trials, int) or not 1 <= self.trials <= MOST_TRIALS:
            cause = f"{Argument('trials')} is {brief(self.trials)}."
            raise InputError(cause, "Use a whole number from 1 to 10,000,000.")
        if not isinstance(self.seed, int) or self.seed < 0:
            raise InputError(f"{Argument('seed')} is {brief(self.seed)}.", "Use a whole number from 0.")

    def blocks(self, width: int) -> Iterator[int]:
        """The trials in parts that bound the memory, where each trial takes `width` numbers."""
        size = max(1, MOST_CELLS // width)
        return (min(size, self.trials - done) for done in range(0, self.trials, size))

    def _resampled(self, units: Units) -> Iterator[Floats]:
        """The column sums of each resample, a block at a time."""
        size = units.shape[0]
        vectors, copies = distinct_rows(units)
        rng = np.random.default_rng(self.seed)
        for trials in self.blocks(max(vectors.shape)):
            yield rng.multinomial(size, copies / size, size=trials) @ vectors

    def interval(self, units: Units) -> tuple[float, float]:
        """The 95% percentile bootstrap interval of F1."""
        if not units.shape[0]:
            return 0.0, 0.0
        return middle_95(np.concatenate([self.statistic(sums) for sums in self._resampled(units)]))

    def difference_interval(self, a: Units, b: Units) -> tuple[float, float]:
        """The 95% interval of F1(a) - F1(b), with the same units drawn for both."""
        if not a.shape[0]:
            return 0.0, 0.0
        gaps = []
        for sums in self._resampled(side_by_side(a, b)):
            sums_a, sums_b = np.hsplit(sums, 2)
            gaps.append(self.statistic(sums_a) - self.statistic(sums_b))
        return middle_95(np.concatenate(gaps))

    def p_value(self, a: Units, b: Units) -> float:
        """How often swapping the two runs' outputs unit by unit gives as large a gap, in either direction."""
        f1 = self.statistic
        sum_a = np.array([a.sum(axis=0)])
        sum_b = np.array([b.sum(axis=0)])
        observed = abs(f1(sum_a) - f1(sum_b)).item()
        vectors, copies = distinct_rows(differences(a, b))
        rng = np.random.default_rng(self.seed)
        hits = 0
        for trials in self.blocks(max(vectors.shape)):
            swapped: Floats = rng.binomial(copies, 0.5, size=(trials, len(copies))) @ vectors
            gaps = abs(f1(sum_a + swapped) - f1(sum_b - swapped))
            hits += int((gaps >= observed - TIE).sum())
        return (hits + 1) / (self.trials + 1)


def middle_95(values: Floats) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def check_alpha(alpha: float) -> None:
    """Refuse an impossible level of significance."""
    if not 0 < alpha < 1:
        raise InputError(f"{Argument('alpha')} is {alpha}.", "Use a value between 0 and 1, such as 0.05.")


def too_few_trials(trials: int, tests: int, alpha: float, within: str | None = None) -> list[Notice]:
    """The notice for so many tests that, after Holm's correction, not even the least p is under `alpha`."""
    if tests / (trials + 1) < alpha:
        return []
    needed = 10 * int(tests / alpha)
    remedy = f"Pass {Argument('trials', needed)}." if needed <= MOST_TRIALS else "Test fewer at once."
    which = f"no test within {within}" if within else "no test"
    message = f"With {trials:,} trials {which} can reach {alpha}, so no difference can show. {remedy}"
    return notice("few-trials", None, message)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction for several tests.

    >>> holm([0.01, 0.04, 0.25])
    [0.03, 0.08, 0.25]
    """
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted
