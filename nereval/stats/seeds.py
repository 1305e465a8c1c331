"""Intervals and tests for systems with several training seeds, which allow for the test set as well.

The model is Obuchowski and Rockette's (1995), with seeds as its readers, nested in systems (Hillis, 2014).
The variance of a mean F1 is the seeds' sample variance over their number, plus the covariance that two
seeds owe to sharing a test set. The jackknife estimates that. The degrees of freedom are Satterthwaite's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nereval.stats.resampling import TIE, Resampler, Units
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


@dataclass(frozen=True, slots=True)
class _System:
    f1: Any
    """Each seed's."""
    influence: Any
    """A row a seed and a column a unit, so that the product of two rows is their jackknife covariance."""

    @classmethod
    def of(cls, seeds: Sequence[Units], statistic: Statistic) -> "_System":
        size = len(seeds[0])
        without = np.array([statistic(units.sum(axis=0) - units) for units in seeds])
        centred = without - without.mean(axis=1, keepdims=True)
        f1 = statistic(np.array([units.sum(axis=0) for units in seeds]))
        return cls(f1, centred * math.sqrt((size - 1) / size))

    def covariance(self) -> float:
        """The mean over pairs of different seeds. A lone seed has only its own variance."""
        every = self.influence @ self.influence.T
        return float(every[~np.eye(len(every), dtype=bool)].mean() if len(every) > 1 else every[0, 0])


def _estimate(value: float, systems: Sequence[_System], from_units: float) -> Estimate:
    units = systems[0].influence.shape[1]
    parts = [(max(from_units, 0.0), max(units - 1, 1))]
    parts += [(float(s.f1.var(ddof=1)) / n, n - 1) for s in systems if (n := len(s.f1)) > 1]
    variance = sum(part for part, _ in parts)
    if variance <= TIE**2:
        return Estimate(value, 0.0, 1.0)
    return Estimate(value, variance, variance**2 / sum(part**2 / freedom for part, freedom in parts))


@dataclass(frozen=True, slots=True)
class SystemTests:
    """What is asked about systems, each a list of seeds. Where each has one, `draw` resamples the units."""

    draw: Resampler

    def interval(self, seeds: Sequence[Units]) -> tuple[float, float]:
        """The 95% interval of the mean F1."""
        if len(seeds) == 1 or not len(seeds[0]):
            return self.draw.interval(seeds[0])
        system = _System.of(seeds, self.draw.statistic)
        return _estimate(float(system.f1.mean()), [system], system.covariance()).interval(0.0)

    def difference_interval(self, a: Sequence[Units], b: Sequence[Units]) -> tuple[float, float]:
        """The 95% interval of the difference between the means."""
        gap = self._difference(a, b)
        return gap.interval(-1.0) if gap else self.draw.difference_interval(a[0], b[0])

    def p_value(self, a: Sequence[Units], b: Sequence[Units]) -> float:
        """How likely as large a gap is between two systems that are equally good."""
        gap = self._difference(a, b)
        return gap.p_value() if gap else self.draw.p_value(a[0], b[0])

    def _difference(self, a: Sequence[Units], b: Sequence[Units]) -> Estimate | None:
        """None where there is no spread to estimate: no system has a second seed, or nothing varies."""
        if len(a) == len(b) == 1 or not len(a[0]):
            return None
        first, second = (_System.of(seeds, self.draw.statistic) for seeds in (a, b))
        between = float(first.influence.mean(axis=0) @ second.influence.mean(axis=0))
        from_units = first.covariance() + second.covariance() - 2 * between
        gap = _estimate(float(first.f1.mean() - second.f1.mean()), [first, second], from_units)
        return gap if gap.variance else None
