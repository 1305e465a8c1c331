"""Rank several runs, and say which differences are more than noise."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.naming import named_inputs
from nereval.measures.table import align, common_measures, named, notices_under
from nereval.model.runtime import entry_point
from nereval.options.schema import Options
from nereval.stats.leaderboard import Comparison
from nereval.stats.ranking import Tests, rank


@entry_point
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
    summary_only: bool = False,
    **options: Unpack[Options],
) -> Comparison:
    """Rank runs by micro F1, with bootstrap intervals and paired tests.

    `runs` maps names to runs, or lists paths. With `baseline`, only that run's pairs are tested.
    With `summary_only`, `pairs` holds just those that the tables show, which is far faster for many runs.

    >>> gold = [(d, 0, 3, "PER") for d in range(30)]
    >>> result = compare(gold, {"old": gold[:10], "new": gold[:25]})
    >>> result.runs[0].name, result.pairs[0].p < 0.05
    ('new', True)
    """
    names, inputs = list(named(measures)), named_inputs(runs, "run")
    tests = Tests(trials, seed, alpha, baseline).check(inputs)
    reference = Gold.read(gold, open_context(options, gold, *inputs.values()))
    aligned, settings = reference.read_runs(inputs), reference.context.settings
    chosen = common_measures(aligned.values(), names)
    for name, measure in chosen.items():
        measure.require_additive(name, "compare")
    primary, *others = chosen
    alignments, counts, notices = {}, {}, []
    for label, run in aligned.items():
        alignments[label] = align(run, primary, settings)
        counts[label] = {primary: alignments[label].counts} | {
            n: align(run, n, settings).counts for n in others
        }
        notices += [*notices_under(run, chosen, alignments[label]), *diagnose(run, counts[label], settings)]
    return rank(
        reference, aligned, alignments, counts, tests, resample_by, notices, summary_only=summary_only
    )
