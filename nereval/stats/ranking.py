"""Runs ranked by F1, with intervals and paired tests."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from nereval.inputs.gold import Gold
from nereval.measures.alignment import Measure
from nereval.model.arguments import Argument
from nereval.model.counts import Counts, Score
from nereval.model.notice import Notice
from nereval.model.problems import InputError, choice
from nereval.slices.slicer import Slicer
from nereval.stats.found import Finds
from nereval.stats.leaderboard import Comparison, Pair, Run, TypeGap
from nereval.stats.resampling import TIE, Resampler, check_alpha, holm, too_few_trials
from nereval.stats.seeds import SystemTests
from nereval.stats.slice_results import Slice, by_field
from nereval.stats.statistic import Statistic, macro_f1, macro_f1_of_rates, micro_f1
from nereval.stats.system import System, identical_seeds
from nereval.stats.units import UnitList
from nereval.stats.within_slices import SliceTests, WithinSlices

Average = Literal["micro", "macro"]
_Names = tuple[str, str]
"""Two systems, the better first."""
_MOST_THREADS = 8


@dataclass(frozen=True, slots=True)
class Tests:
    """The settings of the statistics."""

    trials: int
    seed: int
    alpha: float
    baseline: str | None = None
    average: Average = "micro"
    seeds: bool = False

    def check(self, runs: Mapping[str, object]) -> "Tests":
        """Refuse impossible settings before anything is read."""
        if not runs:
            raise InputError("there is no run.", "Pass at least one.")
        if self.baseline is not None:
            choice("run", self.baseline, runs)
        check_alpha(self.alpha)
        choice("average", self.average, dict.fromkeys(("micro", "macro")))
        Resampler(self.trials, self.seed)
        return self


class _Ranking:
    """Systems, best first, and what the resampling of their units says about them."""

    def __init__(
        self, systems: Mapping[str, System], tests: Tests, units: UnitList, measure: Measure
    ) -> None:
        self._systems = systems
        self._tests = tests
        self._is_macro = tests.average == "macro"
        types: list[str | None] = []
        if self._is_macro:
            types = sorted({kind for system in systems.values() for kind in system.types}, key=repr)
        statistic = _macro_statistic(measure) if types else micro_f1
        self._questions = SystemTests(Resampler(tests.trials, tests.seed, statistic))
        self._per_unit = {
            name: self._questions.system([units.counts(alignment, types) for alignment in system.alignments])
            for name, system in systems.items()
        }
        self._seeds = {name: system.seeds(macro=self._is_macro) for name, system in systems.items()}
        self._f1 = {name: seeds.mean for name, seeds in self._seeds.items()}
        self._per_type = {name: system.per_type() for name, system in systems.items()}
        self._order = sorted(systems, key=lambda name: (-self._f1[name], name))
        self.finds = Finds(systems)
        self.tested = [
            pair for pair in combinations(self._order, 2) if tests.baseline is None or tests.baseline in pair
        ]

    def against_reference(self) -> list[_Names]:
        """The tested pairs with the baseline, or else with the best."""
        reference = self._order[0] if self._tests.baseline is None else self._tests.baseline
        return [pair for pair in self.tested if reference in pair]

    def runs(self, primary: str, pool: ThreadPoolExecutor) -> list[Run]:
        intervals = pool.map(self._questions.interval, [self._per_unit[name] for name in self._order])
        return [self._run(name, primary, bounds) for name, bounds in zip(self._order, intervals, strict=True)]

    def _run(self, name: str, primary: str, interval: tuple[float, float]) -> Run:
        system = self._systems[name]
        return Run(
            name=name,
            rank=1 + sum(other > self._f1[name] + TIE for other in self._f1.values()),
            micro=system.counts[primary].score(),
            interval=interval,
            measures={measure: counts.score() for measure, counts in system.counts.items()},
            per_type=self._per_type[name],
            replies=system.replies(),
            macro=system.macro() if self._is_macro else None,
            seeds=self._seeds[name] if self._tests.seeds else None,
            alone=self.finds.alone(name),
        )

    def pairs(self, shown: Sequence[_Names], pool: ThreadPoolExecutor) -> list[Pair]:
        """The tests of some pairs. Holm's correction is over all that are tested."""
        if not shown:
            return []
        p_values = dict(zip(self.tested, pool.map(self._p_value, self.tested), strict=True))
        adjusted = dict(zip(self.tested, holm(list(p_values.values())), strict=True))
        return [
            Pair(
                a=a,
                b=b,
                difference=self._f1[a] - self._f1[b],
                interval=interval,
                p=p_values[a, b],
                p_adjusted=adjusted[a, b],
                only_a=self.finds.only(a, b),
                only_b=self.finds.only(b, a),
                per_type=_type_gaps(self._per_type[a], self._per_type[b]) if len(self._systems) == 2 else {},
            )
            for (a, b), interval in zip(shown, pool.map(self._difference_interval, shown), strict=True)
        ]

    def _p_value(self, pair: _Names) -> float:
        a, b = pair
        return self._questions.p_value(self._per_unit[a], self._per_unit[b])

    def _difference_interval(self, pair: _Names) -> tuple[float, float]:
        a, b = pair
        return self._questions.difference_interval(self._per_unit[a], self._per_unit[b])

    def slices(
        self, slicer: Slicer, units: UnitList, shown: Sequence[_Names], pool: ThreadPoolExecutor
    ) -> list[Slice]:
        """The same systems and pairs within each slice."""
        tests = SliceTests(
            Resampler(self._tests.trials, self._tests.seed), self.tested, shown, self._tests.seeds
        )
        within = WithinSlices({name: self._systems[name] for name in self._order}, slicer, units, tests)
        return [one for field in slicer.kinds for one in within.of_field(field, pool)]

    def notices(self, slices: Sequence[Slice]) -> list[Notice]:
        return [*identical_seeds(self._systems, self._per_unit), *self._too_few_trials(slices)]

    def _too_few_trials(self, slices: Sequence[Slice]) -> list[Notice]:
        if not any(self._seeds[a].n == 1 and self._seeds[b].n == 1 for a, b in self.tested):
            return []
        trials, alpha, pairs = self._tests.trials, self._tests.alpha, len(self.tested)
        notices = too_few_trials(trials, pairs, alpha)
        if slices and not notices:
            most = max(by_field(slices), key=lambda own: len(own.slices))
            return too_few_trials(trials, pairs * len(most.slices), alpha, within=most.field)
        return notices


def rank(
    gold: Gold,
    systems: Mapping[str, System],
    tests: Tests,
    resample_by: str | None,
    notices: Sequence[Notice],
    *,
    slicer: Slicer,
    summary_only: bool = False,
) -> Comparison:
    """Compare systems under their primary measure, in all and within each slice."""
    first = next(iter(systems.values()))
    names = list(first.counts)
    primary, measure = names[0], first.alignments[0].measure
    if tests.average == "macro" and not measure.has_rows:
        remedy = f"Use {Argument('measures', 'ner')}, or {Argument('average', 'micro')}."
        raise InputError(f"{primary} has no types to average over.", remedy)
    aligned = [run for system in systems.values() for run in system.runs]
    units = UnitList.of(aligned, resample_by)
    ranking = _Ranking(systems, tests, units, measure)
    # NumPy draws without the interpreter's lock, and each question has its own generator.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        runs = ranking.runs(primary, pool)
        shown = ranking.against_reference() if summary_only else ranking.tested
        pairs = ranking.pairs(shown, pool)
        slices = ranking.slices(slicer, units, shown, pool) if slicer.kinds else []
    heading = gold.heading(
        aligned,
        measures=names,
        unit=units.name,
        trials=tests.trials,
        seed=tests.seed,
        alpha=tests.alpha,
        baseline=tests.baseline,
        average="macro" if tests.average == "macro" else None,
        seeds=tests.seeds or None,
        **slicer.for_signature(),
    )
    return Comparison(
        **heading,
        notices=[*slicer.with_own(notices), *ranking.notices(slices)],
        measure=primary,
        unit=units.name,
        units=units.size,
        trials=tests.trials,
        seed=tests.seed,
        alpha=tests.alpha,
        baseline=tests.baseline,
        average=tests.average,
        runs=runs,
        pairs=pairs,
        found=ranking.finds.together(),
        slices=slices,
        omitted=len(ranking.tested) - len(pairs),
    )


def _macro_statistic(measure: Measure) -> Statistic:
    return macro_f1_of_rates if measure.rows_by_own_type else macro_f1


def _type_gaps(a: dict[str, Score], b: dict[str, Score]) -> dict[str, TypeGap]:
    nothing = Counts().score()
    gaps = {}
    for kind in a | b:
        first, second = a.get(kind, nothing).f1, b.get(kind, nothing).f1
        gaps[kind] = TypeGap(a=first, b=second, difference=first - second)
    return gaps
