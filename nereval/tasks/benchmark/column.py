"""The systems of one task and split, under one measure."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TypedDict

from nereval.model.notice import Notice
from nereval.stats.resampling import TIE, holm, too_few_trials
from nereval.stats.seeds import SystemTests
from nereval.stats.system import System, identical_seeds
from nereval.stats.units import UnitList
from nereval.tasks.benchmark.result import Cell, SystemPair, Verdict


class _Place(TypedDict):
    task: str
    split: str
    measure: str


class Column:
    """A measure that does not add up over documents has no intervals and no tests."""

    def __init__(
        self,
        task: str,
        split: str,
        measure: str,
        systems: Mapping[str, System],
        units: UnitList,
        questions: SystemTests,
    ) -> None:
        self._place = _Place(task=task, split=split, measure=measure)
        self._systems = systems
        self._units = units
        self._questions = questions
        self._per_unit = {
            name: questions.system([units.counts(alignment) for alignment in system.alignments])
            for name, system in systems.items()
            if system.alignments[0].measure.additive
        }
        self._means = {name: systems[name].seeds().mean for name in self._per_unit}

    def cells(self, with_seeds: bool, verdicts: Mapping[str, Verdict]) -> list[Cell]:
        return [
            Cell(
                **self._place,
                system=name,
                micro=system.counts[self._place["measure"]].score(),
                interval=self._questions.interval(self._per_unit[name]) if self._per_unit else None,
                unit=self._units.name,
                units=self._units.size,
                seeds=system.seeds() if with_seeds else None,
                verdict=verdicts.get(name),
            )
            for name, system in self._systems.items()
        ]

    def pairs(self) -> list[SystemPair]:
        """Every two systems, the better first."""
        means = self._means
        tested = list(combinations(sorted(means, key=lambda name: (-means[name], name)), 2))
        p_values = [self._questions.p_value(self._per_unit[a], self._per_unit[b]) for a, b in tested]
        return [
            SystemPair(
                **self._place,
                a=a,
                b=b,
                difference=means[a] - means[b],
                interval=self._questions.difference_interval(self._per_unit[a], self._per_unit[b]),
                p=p,
                p_adjusted=adjusted,
            )
            for (a, b), p, adjusted in zip(tested, p_values, holm(p_values), strict=True)
        ]

    def verdicts(self, pairs: Sequence[SystemPair], alpha: float) -> dict[str, Verdict]:
        """How each system stands against the best. Where several are best, it may be close to any of them."""
        highest = max(self._means.values(), default=0.0)
        best = [name for name, mean in self._means.items() if mean >= highest - TIE]
        verdicts: dict[str, Verdict] = dict.fromkeys(self._means, "clearly worse")
        for pair in pairs:
            if pair.a in best and pair.p_adjusted >= alpha:
                verdicts[pair.b] = "too close to call"
        for name in best:
            verdicts[name] = "highest F1"
        return verdicts

    def too_few_trials(self, pairs: Sequence[SystemPair], alpha: float) -> list[Notice]:
        """Only a test between two systems that have one seed each depends on the trials."""
        if sum(len(system.seeds) == 1 for system in self._per_unit.values()) < 2:
            return []
        return too_few_trials(self._questions.draw.trials, len(pairs), alpha)

    def notices(self) -> list[Notice]:
        return identical_seeds(self._systems, self._per_unit) if self._per_unit else []
