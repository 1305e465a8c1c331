"""Everything that the HTML page shows: complete numbers, and a bounded sample of the documents."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from statistics import median_low
from typing import Any, Unpack

from nereval.diagnosis.breakdown import break_down
from nereval.diagnosis.candidates import ids_not_first
from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.seeds import Systems
from nereval.measures.scores import MeasureReport, Replies
from nereval.measures.stages import has_stages
from nereval.measures.table import align, choose, common_measures, fields_of, named, notices_under
from nereval.model.counts import total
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
from nereval.stats.slice_results import Slice, by_field
from nereval.stats.system import System
from nereval.tasks.report.changes import Changes
from nereval.tasks.report.result import Exploration
from nereval.tasks.report.run_items import RunItems
from nereval.tasks.report.sample import sample
from nereval.tasks.report.slices import RunSlices


class _Explored:
    """One system: its seeds under the primary measure, and the median one in detail."""

    def __init__(
        self,
        runs: Sequence[AlignedCorpora],
        primary: str,
        names: list[str],
        settings: Settings,
        average: Average,
    ) -> None:
        alignments = [align(run, primary, settings) for run in runs]
        self.system = System(runs, alignments, {primary: total(one.counts for one in alignments)})
        f1 = self.system.seeds(macro=average == "macro").f1
        median = f1.index(median_low(f1))
        self.run = runs[median]
        self.alignment = alignments[median]
        measures, _ = choose(names, fields_of(self.run.sides))
        self.scores = {}
        for name in measures:
            own = self.alignment if name == primary else align(self.run, name, settings)
            self.scores[name] = MeasureReport.of(own.measure, own.counts, own.by_type(), 0.0)
        self.breakdown, items = break_down(self.run, primary, self.alignment, settings)
        self.items = items.in_order()
        self.notices: list[Notice] = []
        for run, alignment in zip(runs, alignments, strict=True):
            self.notices += notices_under(run, measures, alignment)
            self.notices += ids_not_first(run) if has_stages(alignment.measure) else []
            self.notices += diagnose(run, {primary: alignment.counts}, settings)

    def shown(self, slices: Sequence[Slice], slicer: Slicer, strings: set[str]) -> RunItems:
        """Its items as the page has them, with the slices and the strings that the page lists."""
        sliced = RunSlices.of(slices, slicer, self.run, self.alignment)
        return RunItems(self.run, self.items, self.alignment, strings, sliced)

    @property
    def credits_parts(self) -> bool:
        """Whether the measure credits parts of spans, which the page does not draw."""
        return bool(self.alignment.tallies) and not self.alignment.uncovered


@entry_point
def explore(
    gold: Any,
    runs: Mapping[str, Any] | Iterable[Any],
    *,
    measures: str | Iterable[str] | None = None,
    seeds: bool = False,
    average: Average = "micro",
    trials: int = 10_000,
    seed: int = 0,
    alpha: float = 0.05,
    resample_by: str | None = None,
    by: str | Iterable[str] | None = None,
    train: Any = None,
    entities: Any = None,
    bins: BinsGiven = None,
    **options: Unpack[Options],
) -> Exploration:
    """Score, compare and classify every run. Of a system's seeds, the median one is looked into."""
    names = list(named(measures))
    inputs = Systems.of(runs, seeds)
    tests = Tests(trials, seed, alpha, None, average, seeds).check(inputs.runs)
    slices = SliceRequest.of(by, train, entities, bins).with_training_used()
    context = open_context(options, gold, train, entities, *inputs.all_runs())
    reference = Gold.read(gold, context, slices.span_keys)
    aligned = inputs.read(reference)
    every_run = list(chain(*aligned.values()))
    primary, measure = next(iter(common_measures(every_run, names).items()))
    measure.require_additive(primary, "compare")
    settings = context.settings
    slicer = Slicer(slices, context, every_run)
    explored = {label: _Explored(own, primary, names, settings, average) for label, own in aligned.items()}
    systems = {label: one.system for label, one in explored.items()}
    notices = list(chain(inputs.notices, *(one.notices for one in explored.values())))
    comparison = rank(reference, systems, tests, resample_by, notices, slicer=slicer)
    ranked = {run.name: explored[run.name] for run in comparison.runs}
    changes = Changes([(one.run, one.items) for one in ranked.values()], measure)
    return _exploration(reference.as_read.name, comparison, ranked, changes, slicer)


def _exploration(
    gold: str, comparison: Comparison, ranked: Mapping[str, _Explored], changes: Changes, slicer: Slicer
) -> Exploration:
    systems = list(ranked.values())
    slices = [one for field in by_field(comparison.slices) for one in field.shown()]
    strings = {string.text for one in systems for string in one.breakdown.strings}
    shown = {label: one.shown(slices, slicer, strings) for label, one in ranked.items()}
    docids = _documents_to_show(systems, shown.values())
    passages, sampled = sample(list(shown.values()), changes, docids, comparison.seed)
    return Exploration(
        gold=gold,
        comparison=comparison,
        scores={label: one.scores for label, one in ranked.items()},
        breakdowns={label: one.breakdown for label, one in ranked.items()},
        passages=passages,
        documents=len(docids),
        shown=len({passage["id"] for passage in passages}),
        sampled=sampled,
        by_whole_spans=any(one.credits_parts for one in systems),
        only=changes.only(),
        extras={label: items.extras() for label, items in shown.items()},
        slices=slices,
        slice_scores={label: items.slices.scores for label, items in shown.items()},
        files={label: one.run.pred.source.name for label, one in ranked.items()},
        replies={label: Replies.of(one.run) for label, one in ranked.items()},
    )


def _documents_to_show(systems: Sequence[_Explored], shown: Iterable[RunItems]) -> list[str]:
    """The documents with a span or a failed reply, in the order of the inputs."""
    wanted: set[str] = set()
    for items in shown:
        wanted.update(items.of_document, items.failed)
    docids = dict.fromkeys(chain.from_iterable(system.run.docids for system in systems))
    return [docid for docid in docids if docid in wanted]
