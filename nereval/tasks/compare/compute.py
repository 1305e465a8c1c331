"""Rank several runs, and say which differences are more than noise."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any, Unpack

from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.loading import Gold, open_context
from nereval.inputs.naming import named_inputs
from nereval.measures.alignment import Matches
from nereval.measures.measure import Key, Measure, choose, named
from nereval.model.counts import Counts, Score
from nereval.model.notice import Notices
from nereval.model.problems import InputError, choice
from nereval.model.runtime import paused_gc
from nereval.options.schema import Options
from nereval.prepare.aligned import Frame
from nereval.stats.leaderboard import Comparison, Pair, Run, TypeGap
from nereval.stats.resampling import TIE, holm
from nereval.stats.units import UnitList, resampler
from nereval.tasks.score.compute import matches_of
from nereval.tasks.score.result import scores_of
from nereval.tasks.score.slices import require_additive


@paused_gc()
def compare(
    gold: Any,
    runs: Mapping[str, Any] | Iterable[Any],
    *,
    measures: str | Iterable[str] | None = None,
    baseline: str | None = None,
    trials: int = 10_000,
    seed: int = 0,
    alpha: float = 0.05,
    resample_by: str | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Rank runs by micro F1, with bootstrap intervals and paired tests.

    `runs` maps names to runs, or lists paths. With `baseline`, only that run's pairs are tested.

    >>> gold = [(d, 0, 3, "PER") for d in range(30)]
    >>> result = compare(gold, {"old": gold[:10], "new": gold[:25]})
    >>> result.runs[0].name, result.pairs[0].p < 0.05
    ('new', True)
    """
    names, inputs = list(named(measures)), named_inputs(runs, "run")
    check_settings(inputs, baseline, trials, seed, alpha)
    reference = Gold.read(gold, open_context(options, gold, *inputs.values()))
    return rank(reference, reference.frames(inputs), names, baseline, trials, seed, alpha, resample_by)


def check_settings(
    runs: Mapping[str, Any], baseline: str | None, trials: int, seed: int, alpha: float
) -> None:
    """Refuse impossible settings before anything is read."""
    if not runs:
        raise InputError("there is no run.", "Pass at least one.")
    if baseline is not None:
        choice("run", baseline, runs)
    if not 0 < alpha < 1:
        raise InputError(f"--alpha is {alpha}.", "Use a value between 0 and 1, such as 0.05.")
    resampler(trials, seed)


def common_measures(frames: Iterable[Frame], names: list[str], notices: Notices) -> dict[str, Measure]:
    """The requested measures, or else the primary one alone, if every run can be scored with them."""
    frames = list(frames)
    sides = [(side.corpus.name, side.fields) for side in (frames[0].gold, *(frame.pred for frame in frames))]
    return choose(names or next(iter(choose(None, sides, Notices()))), sides, notices)


def found_items(frame: Frame, matches: Matches) -> set[Key]:
    """The gold items that a run found, in terms that are the same for every run."""
    if not frame.gold.origin or "start" not in matches.measure.fields:
        return matches.found
    return {(key[0], *frame.gold.origin.get(key[:3], key[1:3]), None, *key[4:]) for key in matches.found}


def rank(
    gold: Gold,
    frames: dict[str, Frame],
    names: list[str],
    baseline: str | None,
    trials: int,
    seed: int,
    alpha: float,
    resample_by: str | None,
) -> Comparison:
    """Compare runs that are aligned with gold already."""
    options, notices, draw = gold.context.options, Notices(), resampler(trials, seed)
    measures = common_measures(frames.values(), names, notices)
    for name, measure in measures.items():
        require_additive(name, measure, "compare")
    primary = next(iter(measures))
    units = UnitList.of(frames.values(), resample_by)
    scores: dict[str, dict[str, Score]] = {}
    per_unit, found, per_type = {}, {}, {}
    for run, frame in frames.items():
        matches = matches_of(frame, measures[primary], options)
        per_unit[run], found[run], per_type[run] = (
            units.counts(matches),
            found_items(frame, matches),
            scores_of(matches.by_type()),
        )
        counts = {
            n: matches.counts if n == primary else matches_of(frame, m, options).counts
            for n, m in measures.items()
        }
        scores[run] = {name: count.score() for name, count in counts.items()}
        diagnose(frame, measures, counts, options)
        notices.extend(frame.notices)
    f1 = {run: scores[run][primary].f1 for run in frames}
    order = sorted(frames, key=lambda run: (-f1[run], run))
    tested = [pair for pair in combinations(order, 2) if baseline is None or baseline in pair]
    p_values = [draw.p_value(per_unit[a], per_unit[b]) for a, b in tested]
    if tested and len(tested) / (trials + 1) >= alpha:
        message = (
            f"With {trials:,} trials no test can reach {alpha}, so no difference can show. "
            f"Pass --trials {10 * int(len(tested) / alpha)}."
        )
        notices.add("few-trials", None, message)
    pairs = [
        Pair(
            a=a,
            b=b,
            difference=f1[a] - f1[b],
            interval=draw.difference_interval(per_unit[a], per_unit[b]),
            p=p,
            p_adjusted=adjusted,
            only_a=len(found[a] - found[b]),
            only_b=len(found[b] - found[a]),
            per_type=_type_gaps(per_type[a], per_type[b]) if len(frames) == 2 else {},
        )
        for (a, b), p, adjusted in zip(tested, p_values, holm(p_values), strict=True)
    ]
    runs = [
        Run(
            name=run,
            rank=1 + sum(other > f1[run] + TIE for other in f1.values()),
            micro=scores[run][primary],
            interval=draw.interval(per_unit[run]),
            measures=scores[run],
            per_type=per_type[run],
        )
        for run in order
    ]
    settings = {"trials": trials, "seed": seed, "alpha": alpha, "baseline": baseline}
    return Comparison(
        signature=gold.signature(measures=list(measures), unit=units.name, **settings),
        notices=list(notices),
        measure=primary,
        unit=units.name,
        units=units.size,
        runs=runs,
        pairs=pairs,
        **settings,  # type: ignore[arg-type]
    )


def _type_gaps(a: dict[str, Score], b: dict[str, Score]) -> dict[str, TypeGap]:
    nothing = Counts().score()
    both = {kind: (a.get(kind, nothing).f1, b.get(kind, nothing).f1) for kind in a | b}
    return {
        kind: TypeGap(a=ours, b=theirs, difference=ours - theirs) for kind, (ours, theirs) in both.items()
    }
