"""Runs ranked by F1, with intervals and paired tests."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import chain, combinations
from typing import Any, Literal

from nereval.inputs.gold import Gold
from nereval.model.counts import Counts, Score
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, choice
from nereval.stats.leaderboard import Comparison, Pair, Run, TypeGap
from nereval.stats.resampling import TIE, Resampler, holm
from nereval.stats.seeds import SystemTests
from nereval.stats.statistic import macro_f1, macro_f1_of_rates, micro_f1
from nereval.stats.system import System, identical_seeds
from nereval.stats.units import UnitList

Average = Literal["micro", "macro"]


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
        if not 0 < self.alpha < 1:
            raise InputError(f"--alpha is {self.alpha}.", "Use a value between 0 and 1, such as 0.05.")
        choice("average", self.average, dict.fromkeys(("micro", "macro")))
        Resampler(self.trials, self.seed)
        return self


def rank(
    gold: Gold,
    systems: Mapping[str, System],
    tests: Tests,
    resample_by: str | None,
    notices: Sequence[Notice],
    *,
    summary_only: bool = False,
) -> Comparison:
    """Compare systems under their primary measure."""
    first = next(iter(systems.values()))
    runs = [run for system in systems.values() for run in system.runs]
    measures, measure, is_macro = list(first.counts), first.alignments[0].measure, tests.average == "macro"
    if is_macro and not measure.has_rows:
        raise InputError(f"{measures[0]} has no types to average over.", "Use -m ner, or --average micro.")
    by_type = macro_f1_of_rates if measure.rows_by_own_type else macro_f1
    types = sorted(set(chain(*(s.types for s in systems.values()))), key=repr) if is_macro else []
    units = UnitList.of(runs, resample_by)
    questions = SystemTests(Resampler(tests.trials, tests.seed, by_type if types else micro_f1))
    per_unit = {name: [units.counts(a, types) for a in s.alignments] for name, s in systems.items()}
    one_gold = len({id(run.gold.spans) for run in runs}) == 1
    found = {name: system.found(one_gold) for name, system in systems.items()}
    seeds = {name: system.seeds(macro=is_macro) for name, system in systems.items()}
    f1 = {name: own.mean for name, own in seeds.items()}
    order = sorted(systems, key=lambda name: (-f1[name], name))
    tested = [pair for pair in combinations(order, 2) if tests.baseline is None or tests.baseline in pair]
    reference = order[0] if tests.baseline is None else tests.baseline
    shown = [pair for pair in tested if not summary_only or reference in pair]
    # NumPy draws without the interpreter's lock, and each question has its own generator.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:

        def ask(question: Callable[..., Any], about: Sequence[tuple[str, ...]]) -> dict[Any, Any]:
            answers = pool.map(lambda names: question(*map(per_unit.__getitem__, names)), about)
            return dict(zip(about, answers, strict=True))

        p_values, gaps = ask(questions.p_value, tested), ask(questions.difference_interval, shown)
        intervals = ask(questions.interval, list(zip(order)))
    adjusted = dict(zip(tested, holm(list(p_values.values())), strict=True))
    notices = [*notices, *identical_seeds(systems, per_unit)]
    is_resampled = any(seeds[a].n == seeds[b].n == 1 for a, b in tested)
    if is_resampled and len(tested) / (tests.trials + 1) >= tests.alpha:
        message = (
            f"With {tests.trials:,} trials no test can reach {tests.alpha}, so no difference can show. "
            f"Pass --trials {10 * int(len(tested) / tests.alpha)}."
        )
        notices += notice("few-trials", None, message)
    per_type = {name: system.per_type() for name, system in systems.items()}
    pairs = [
        Pair(
            a=a,
            b=b,
            difference=f1[a] - f1[b],
            interval=gaps[a, b],
            p=p_values[a, b],
            p_adjusted=adjusted[a, b],
            only_a=len(found[a] - found[b]),
            only_b=len(found[b] - found[a]),
            per_type=_type_gaps(per_type[a], per_type[b]) if len(systems) == 2 else {},
        )
        for a, b in shown
    ]
    ranked = [
        Run(
            name=name,
            rank=1 + sum(other > f1[name] + TIE for other in f1.values()),
            micro=systems[name].counts[measures[0]].score(),
            interval=intervals[name,],
            measures={key: counts.score() for key, counts in systems[name].counts.items()},
            per_type=per_type[name],
            replies=systems[name].replies(),
            macro=systems[name].macro() if is_macro else None,
            seeds=seeds[name] if tests.seeds else None,
        )
        for name in order
    ]
    settings = {key: value for key, value in asdict(tests).items() if key != "seeds"}
    signed = settings | {"average": "macro" if is_macro else None, "seeds": tests.seeds or None}
    return Comparison(
        **gold.heading(runs, measures=measures, unit=units.name, **signed),
        notices=notices,
        measure=measures[0],
        unit=units.name,
        units=units.size,
        runs=ranked,
        pairs=pairs,
        omitted=len(tested) - len(shown),
        **settings,
    )


def _type_gaps(a: dict[str, Score], b: dict[str, Score]) -> dict[str, TypeGap]:
    nothing = Counts().score()
    both = {kind: (a.get(kind, nothing).f1, b.get(kind, nothing).f1) for kind in a | b}
    return {
        kind: TypeGap(a=first, b=second, difference=first - second) for kind, (first, second) in both.items()
    }
