"""Intervals and tests for systems with several training seeds, which allow for the test set as well.

The model is Obuchowski and Rockette's (1995), with seeds as its readers, nested in systems (Hillis, 2014).
The variance of a mean F1 is the seeds' sample variance over their number, plus the covariance that two
seeds owe to sharing a test set. The jackknife estimates that. The degrees of freedom are Satterthwaite's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nereval.stats.count_arrays import Floats, Units, dense_blocks
from nereval.stats.resampling import TIE, Resampler
from nereval.stats.statistic import Statistic


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value, with the variance and the degrees of freedom of its t distribution."""

    value: float
    variance: float
    freedom: float

    def interval(self, least: float) -> tuple[float, float]:
        """The 95% interval, within `least` and 1."""
        from scipy.special import stdtrit

        margin = float(stdtrit(self.freedom, 0.975)) * math.sqrt(self.variance)
        return max(least, self.value - margin), min(1.0, self.value + margin)

    def p_value(self) -> float:
        """Two-sided, against a true value of 0."""
        from scipy.special import stdtr

        if abs(self.value) <= TIE:
            return 1.0
        return 2 * float(stdtr(self.freedom, -abs(self.value) / math.sqrt(self.variance)))


@dataclass(frozen=True, eq=False)
class SeedCounts:
    """One system's counts under each seed. Its jackknife is done once, for all the questions about it."""

    seeds: Sequence[Units]
    statistic: Statistic

    @property
    def units(self) -> int:
        return int(self.seeds[0].shape[0])

    @cached_property
    def f1(self) -> Floats:
        """Each seed's."""
        return self.statistic(np.array([counts.sum(axis=0) for counts in self.seeds]))

    @cached_property
    def influence(self) -> Floats:
        """A row a seed and a column a unit, so that the product of two rows is their jackknife covariance."""
        without = np.array([self._f1_without_each_unit(counts) for counts in self.seeds])
        centred: Floats = without - without.mean(axis=1, keepdims=True)
        return centred * math.sqrt((self.units - 1) / self.units)

    def _f1_without_each_unit(self, counts: Units) -> Floats:
        sums = counts.sum(axis=0)
        return np.concatenate([self.statistic(sums - block) for block in dense_blocks(counts)])

    @cached_property
    def covariance(self) -> float:
        """The mean over pairs of different seeds. A lone seed has only its own variance."""
        every = self.influence @ self.influence.T
        if len(self.seeds) == 1:
            return float(every.item())
        return float(every[~np.eye(len(every), dtype=bool)].mean())


def _estimate(value: float, systems: Sequence[SeedCounts], from_units: float) -> Estimate:
    """`from_units` is the variance that the choice of the test set brings."""
    variances = [max(from_units, 0.0)]
    freedoms = [max(systems[0].units - 1, 1)]
    for system in systems:
        if len(system.seeds) > 1:
            variances.append(float(system.f1.var(ddof=1)) / len(system.seeds))
            freedoms.append(len(system.seeds) - 1)
    variance = sum(variances)
    if variance <= TIE**2:
        return Estimate(value, 0.0, 1.0)
    spread = sum(part**2 / freedom for part, freedom in zip(variances, freedoms, strict=True))
    return Estimate(value, variance, variance**2 / spread)


def _difference(a: SeedCounts, b: SeedCounts) -> Estimate | None:
    """None where there is no spread to estimate: no system has a second seed, or nothing varies."""
    has_seeds = len(a.seeds) > 1 or len(b.seeds) > 1
    if not has_seeds or not a.units:
        return None
    between = float(a.influence.mean(axis=0) @ b.influence.mean(axis=0))
    from_units = a.covariance + b.covariance - 2 * between
    gap = _estimate(float(a.f1.mean() - b.f1.mean()), [a, b], from_units)
    return gap if gap.variance else None


@dataclass(frozen=True, slots=True)
class SystemTests:
    """What is asked about systems. Where each has one seed, `draw` resamples the units."""

    draw: Resampler

    def system(self, seeds: Sequence[Units]) -> SeedCounts:
        """A system to ask about, from each of its seeds' counts."""
        return SeedCounts(seeds, self.draw.statistic)

    def interval(self, system: SeedCounts) -> tuple[float, float]:
        """The 95% interval of the mean F1."""
        if len(system.seeds) == 1 or not system.units:
            return self.draw.interval(system.seeds[0])
        return _estimate(float(system.f1.mean()), [system], system.covariance).interval(0.0)

    def difference_interval(self, a: SeedCounts, b: SeedCounts) -> tuple[float, float]:
        """The 95% interval of the difference between the means."""
        gap = _difference(a, b)
        return gap.interval(-1.0) if gap else self.draw.difference_interval(a.seeds[0], b.seeds[0])

    def p_value(self, a: SeedCounts, b: SeedCounts) -> float:
        """How likely as large a gap is between two systems that are equally good."""
        gap = _difference(a, b)
        return gap.p_value() if gap else self.draw.p_value(a.seeds[0], b.seeds[0])
