"""Rank several runs, and say which differences are more than noise."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Unpack

from nereval.config import SCORING, configured
from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.seeds import Systems
from nereval.measures.alignment import Measure
from nereval.measures.table import align, common_measures, named, notices_under, unused_min_iou
from nereval.model.counts import Counts
from nereval.model.notice import Notice
from nereval.model.runtime import entry_point
from nereval.options.schema import Options
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora
from nereval.slices.bins import BinsGiven
from nereval.slices.request import SliceRequest
from nereval.slices.slicer import Slicer
from nereval.stats.leaderboard import Comparison
from nereval.stats.ranking import Average, Tests, rank
from nereval.stats.system import System


@entry_point
@configured(SCORING)
def compare(
    gold: Any,
    runs: Mapping[str, Any] | Iterable[Any],
    *,
    measures: str | Iterable[str] | None = None,
    baseline: str | None = None,
    seeds: bool = False,
    average: Average = "micro",
    trials: int = 10_000,
    seed: int = 0,
    alpha: float = 0.05,
    resample_by: str | None = None,
    summary_only: bool = False,
    by: str | Iterable[str] | None = None,
    train: Any = None,
    entities: Any = None,
    bins: BinsGiven = None,
    **options: Unpack[Options],
) -> Comparison:
    """Rank runs by micro or macro F1, with intervals and paired tests.

    `runs` maps names to runs, or lists paths. With `baseline`, only that run's pairs are tested.
    With `seeds`, each run is a folder, a pattern or a list of one system's training seeds.
    With `summary_only`, `pairs` holds just those that the tables show, which is far faster for many runs.
    `by` names the fields within whose slices the runs are compared too, and `train`, `entities` and `bins`
    are as in `score`. A `train` that no field names is for `train:string`.

    >>> gold = [(d, 0, 3, "PER") for d in range(30)]
    >>> result = compare(gold, {"old": gold[:10], "new": gold[:25]})
    >>> result.runs[0].name, result.pairs[0].p < 0.05
    ('new', True)
    >>> result.found.by_all, result.runs[0].alone
    (10, 15)
    >>> result = compare(gold, {"old": gold[:10], "new": gold[:25]}, by="docid", bins={"docid": [10]})
    >>> [(one.value, one.pairs[0].p_adjusted < 0.05) for one in result.slices]
    [('<10', False), ('>=10', True)]
    """
    names = list(named(measures))
    inputs = Systems.of(runs, seeds)
    tests = Tests(trials, seed, alpha, baseline, average, seeds).check(inputs.runs)
    slices = SliceRequest.of(by, train, entities, bins).with_training_used()
    context = open_context(options, gold, train, entities, *inputs.all_runs())
    reference = Gold.read(gold, context, slices.span_keys)
    aligned = inputs.read(reference)
    every_run = [run for own in aligned.values() for run in own]
    chosen = common_measures(every_run, names)
    for name, measure in chosen.items():
        measure.require_additive(name, "compare")
    slicer = Slicer(slices, context, every_run)
    systems = {}
    notices = [*inputs.notices, *unused_min_iou(chosen, context.settings)]
    for label, own in aligned.items():
        systems[label], found = _scored(own, chosen, context.settings)
        notices += found
    return rank(reference, systems, tests, resample_by, notices, slicer=slicer, summary_only=summary_only)


def _scored(
    runs: Sequence[AlignedCorpora], measures: dict[str, Measure], settings: Settings
) -> tuple[System, list[Notice]]:
    """A system's seeds under every measure, of which the first is the primary one; and their notices."""
    primary, *others = measures
    alignments = [align(run, primary, settings) for run in runs]
    sums = dict.fromkeys(measures, Counts())
    notices = []
    for run, alignment in zip(runs, alignments, strict=True):
        counts = {primary: alignment.counts}
        for name in others:
            counts[name] = align(run, name, settings).counts
        sums = {name: sums[name] + counts[name] for name in measures}
        notices += [*notices_under(run, measures, alignment), *diagnose(run, counts, settings)]
    return System(runs, alignments, sums), notices
