"""Runs ranked by F1, with intervals and paired tests."""

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import combinations, compress
from typing import Any

from nereval.inputs.gold import Gold
from nereval.measures.alignment import Alignment
from nereval.measures.scores import Replies, scores_of
from nereval.model.counts import Counts, Score
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, choice
from nereval.prepare.aligned import AlignedCorpora
from nereval.stats.leaderboard import Comparison, Pair, Run, TypeGap
from nereval.stats.resampling import TIE, Resampler, holm
from nereval.stats.units import UnitList


@dataclass(frozen=True, slots=True)
class Tests:
    """The settings of the statistics."""

    trials: int
    seed: int
    alpha: float
    baseline: str | None = None

    def check(self, runs: Mapping[str, object]) -> "Tests":
        """Refuse impossible settings before anything is read."""
        if not runs:
            raise InputError("there is no run.", "Pass at least one.")
        if self.baseline is not None:
            choice("run", self.baseline, runs)
        if not 0 < self.alpha < 1:
            raise InputError(f"--alpha is {self.alpha}.", "Use a value between 0 and 1, such as 0.05.")
        Resampler(self.trials, self.seed)
        return self


def rank(
    gold: Gold,
    runs: Mapping[str, AlignedCorpora],
    alignments: Mapping[str, Alignment],
    counts: Mapping[str, Mapping[str, Counts]],
    tests: Tests,
    resample_by: str | None,
    notices: Sequence[Notice],
    *,
    summary_only: bool = False,
) -> Comparison:
    """Compare runs, given each one's alignment under the primary measure, and its counts under all."""
    measures = list(next(iter(counts.values())))
    units, draw = UnitList.of(runs.values(), resample_by), Resampler(tests.trials, tests.seed)
    per_unit = {run: units.counts(alignment) for run, alignment in alignments.items()}
    per_type = {run: scores_of(alignment.by_type()) for run, alignment in alignments.items()}
    one_gold = len({id(aligned.gold.spans) for aligned in runs.values()}) == 1
    found = {run: _found(alignment, one_gold) for run, alignment in alignments.items()}
    f1 = {run: counts[run][measures[0]].f1 for run in runs}
    order = sorted(runs, key=lambda run: (-f1[run], run))
    tested = [pair for pair in combinations(order, 2) if tests.baseline is None or tests.baseline in pair]
    reference = order[0] if tests.baseline is None else tests.baseline
    shown = [pair for pair in tested if not summary_only or reference in pair]
    # NumPy draws without the interpreter's lock, and each question has its own generator.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:

        def ask(question: Callable[..., Any], about: Sequence[tuple[str, ...]]) -> dict[Any, Any]:
            answers = pool.map(lambda names: question(*map(per_unit.__getitem__, names)), about)
            return dict(zip(about, answers, strict=True))

        p_values, gaps = ask(draw.p_value, tested), ask(draw.difference_interval, shown)
        intervals = ask(draw.interval, list(zip(order)))
    adjusted = dict(zip(tested, holm(list(p_values.values())), strict=True))
    if tested and len(tested) / (tests.trials + 1) >= tests.alpha:
        message = (
            f"With {tests.trials:,} trials no test can reach {tests.alpha}, so no difference can show. "
            f"Pass --trials {10 * int(len(tested) / tests.alpha)}."
        )
        notices = [*notices, *notice("few-trials", None, message)]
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
            per_type=_type_gaps(per_type[a], per_type[b]) if len(runs) == 2 else {},
        )
        for a, b in shown
    ]
    ranked = [
        Run(
            name=run,
            rank=1 + sum(other > f1[run] + TIE for other in f1.values()),
            micro=counts[run][measures[0]].score(),
            interval=intervals[run,],
            measures={name: found.score() for name, found in counts[run].items()},
            per_type=per_type[run],
            replies=Replies.of(runs[run]),
        )
        for run in order
    ]
    return Comparison(
        **gold.heading(runs.values(), measures=measures, unit=units.name, **asdict(tests)),
        notices=list(notices),
        measure=measures[0],
        unit=units.name,
        units=units.size,
        runs=ranked,
        pairs=pairs,
        omitted=len(tested) - len(shown),
        **asdict(tests),
    )


def _found(alignment: Alignment, one_gold: bool) -> set[Hashable]:
    """The gold items that a run found, in terms that are the same for every run."""
    rows = list(compress(alignment.gold_rows, alignment.gold_credit))
    if one_gold:
        return set(rows)
    spans = alignment.gold.take(rows).as_given().replace(fragments=None)
    return set(spans.keys(alignment.measure.fields))


def _type_gaps(a: dict[str, Score], b: dict[str, Score]) -> dict[str, TypeGap]:
    nothing = Counts().score()
    both = {kind: (a.get(kind, nothing).f1, b.get(kind, nothing).f1) for kind in a | b}
    return {
        kind: TypeGap(a=first, b=second, difference=first - second) for kind, (first, second) in both.items()
    }
