"""Rank several runs, and say which differences are more than noise."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Unpack

from nereval.config import SCORING, configured
from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.seeds import Systems
from nereval.measures.alignment import Measure
from nereval.measures.table import align, common_measures, named, notices_under, unused_min_iou
from nereval.model.counts import Counts
from nereval.model.data import Data
from nereval.model.notice import Notice
from nereval.model.runtime import entry_point
from nereval.options.described import lists_options
from nereval.options.schema import Options
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora
from nereval.slices.bins import BinsGiven
from nereval.slices.request import SliceRequest
from nereval.slices.slicer import Slicer
from nereval.stats.leaderboard import Comparison
from nereval.stats.ranking import Average, Tests, rank
from nereval.stats.system import System


@lists_options(Options)
@entry_point
@configured(SCORING)
def compare(
    gold: Data,
    runs: Mapping[str, Data] | Iterable[Data],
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
    train: Data | None = None,
    entities: Data | None = None,
    bins: BinsGiven = None,
    **options: Unpack[Options],
) -> Comparison:
    """Rank runs by F1, with intervals and paired tests.

    Args:
        gold: The right annotations: a path, or data in memory.
        runs: The systems' outputs, as a list of paths or as a dict from names to data.
        measures: A measure's name, or a list of them, of which the first is the primary one. Default: by what
            gold has.
        baseline: A run's name. Only its pairs with the others are tested.
        seeds: Each run is a folder, a pattern or a list of one system's training seeds.
        average: Rank by `"micro"` or by `"macro"` F1.
        trials: How many times the documents are resampled for intervals and tests.
        seed: The seed of the resampling.
        alpha: The adjusted p under which a difference counts as clear.
        resample_by: A metadata field, so that groups of documents are resampled together.
        summary_only: Keep only the pairs that the tables show, which is far faster for many runs.
        by: The fields to slice by, such as `docid`, `length`, a metadata field, `entity:COLUMN`, `span:KEY`
            or `train:string`.
        train: The training data, for `train:string`, `train:entity` and `train:link`.
        entities: The columns of the slices `entity:COLUMN`: a path, a data frame, a list of dicts, or a dict
            of dicts by id.
        bins: The edges that group a numeric slice, as in `{"length": [2, 5]}`.
        **options: How the inputs are read and prepared. `Options` has them all.

    Returns:
        A `Comparison`, with the `runs`, the best first, and the tested `pairs`.

    Raises:
        InputError: An input cannot be read, or an option has a value that it does not take.

    Examples:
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
