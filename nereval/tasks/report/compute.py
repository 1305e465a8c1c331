"""Everything that the HTML page shows: complete numbers, and a bounded sample of the documents."""

from collections.abc import Iterable, Mapping
from itertools import chain
from statistics import median_low
from typing import Any, Unpack

from nereval.diagnosis.breakdown import break_down
from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.seeds import Systems
from nereval.measures.scores import MeasureReport, Replies
from nereval.measures.table import align, choose, common_measures, fields_of, named, notices_under
from nereval.model.counts import total
from nereval.model.runtime import entry_point
from nereval.options.schema import Options
from nereval.stats.ranking import Average, Tests, rank
from nereval.stats.system import System
from nereval.tasks.report.changes import Changes
from nereval.tasks.report.passages import RunItems, sample
from nereval.tasks.report.result import Exploration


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
    **options: Unpack[Options],
) -> Exploration:
    """Score, compare and classify every run. Of a system's seeds, the median one is looked into."""
    names, inputs = list(named(measures)), Systems.of(runs, seeds)
    tests = Tests(trials, seed, alpha, None, average, seeds).check(inputs.runs)
    reference = Gold.read(gold, open_context(options, gold, *inputs.all_runs()))
    every, settings = inputs.read(reference), reference.context.settings
    primary, measure = next(iter(common_measures(list(chain(*every.values())), names).items()))
    measure.require_additive(primary, "compare")
    systems, aligned, scores, breakdowns, items, notices = {}, {}, {}, {}, {}, list(inputs.notices)
    for label, own in every.items():
        alignments = [align(run, primary, settings) for run in own]
        systems[label] = System(own, alignments, {primary: total(one.counts for one in alignments)})
        f1 = systems[label].seeds(macro=average == "macro").f1
        median = f1.index(median_low(f1))
        run = aligned[label] = own[median]
        found = {
            name: alignments[median] if name == primary else align(run, name, settings)
            for name in choose(names, fields_of(run.sides))[0]
        }
        scores[label] = {
            name: MeasureReport.of(one.measure, one.counts, one.by_type(), 0.0) for name, one in found.items()
        }
        breakdowns[label], classed = break_down(run, primary, found[primary], settings)
        items[label] = classed.in_order(), found[primary], {one.text for one in breakdowns[label].strings}
        for run, one in zip(own, alignments, strict=True):
            notices += [*notices_under(run, found, one), *diagnose(run, {primary: one.counts}, settings)]
    comparison = rank(reference, systems, tests, resample_by, notices)
    order = [run.name for run in comparison.runs]
    shown = [RunItems(aligned[label], *items[label]) for label in order]
    changes = Changes([(aligned[label], items[label][0]) for label in order], measure)
    marked = set().union(*([*run.of_document, *run.failed] for run in shown))
    docids = list(
        filter(marked.__contains__, dict.fromkeys(chain(*(aligned[label].docids for label in order))))
    )
    passages, sampled = sample(shown, changes, docids, seed)
    return Exploration(
        gold=reference.as_read.name,
        comparison=comparison,
        scores={label: scores[label] for label in order},
        breakdowns={label: breakdowns[label] for label in order},
        passages=passages,
        documents=len(docids),
        shown=len({passage["id"] for passage in passages}),
        sampled=sampled,
        by_whole_spans=any(own.tallies and not own.uncovered for _, own, _ in items.values()),
        only=changes.only(),
        extras={label: run.extras() for label, run in zip(order, shown, strict=True)},
        files={label: run.pred.source.name for label, run in aligned.items()},
        replies={label: Replies.of(run) for label, run in aligned.items()},
    )
