"""Everything that the HTML page shows: complete numbers, and a bounded sample of the documents."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, Unpack

from nereval.diagnosis.breakdown import break_down
from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.naming import named_inputs
from nereval.measures.scores import MeasureReport
from nereval.measures.table import align, choose, common_measures, fields_of, named, notices_under
from nereval.model.runtime import entry_point
from nereval.options.schema import Options
from nereval.stats.ranking import Tests, rank
from nereval.tasks.report.passages import RunItems, sample
from nereval.tasks.report.result import Exploration


@entry_point
def explore(
    gold: Any,
    runs: Mapping[str, Any] | Iterable[Any],
    *,
    measures: str | Iterable[str] | None = None,
    trials: int = 10_000,
    seed: int = 0,
    alpha: float = 0.05,
    resample_by: str | None = None,
    **options: Unpack[Options],
) -> Exploration:
    """Score, compare and classify every run."""
    names, inputs = list(named(measures)), named_inputs(runs, "run")
    tests = Tests(trials, seed, alpha).check(inputs)
    reference = Gold.read(gold, open_context(options, gold, *inputs.values()))
    aligned, settings = reference.read_runs(inputs), reference.context.settings
    primary, measure = next(iter(common_measures(aligned.values(), names).items()))
    measure.require_additive(primary, "compare")
    alignments, counts, scores, breakdowns, items, notices = {}, {}, {}, {}, {}, []
    for label, run in aligned.items():
        found = {name: align(run, name, settings) for name in choose(names, fields_of(run.sides))[0]}
        scores[label] = {
            name: MeasureReport.of(one.measure, one.counts, one.by_type(), 0.0) for name, one in found.items()
        }
        alignments[label], counts[label] = found[primary], {primary: found[primary].counts}
        breakdowns[label], items[label] = break_down(run, primary, found[primary], settings)
        notices += [*notices_under(run, found, found[primary]), *diagnose(run, counts[label], settings)]
    comparison = rank(reference, aligned, alignments, counts, tests, resample_by, notices)
    order = [run.name for run in comparison.runs]
    shown = [RunItems(aligned[label], items[label], measure) for label in order]
    marked = set().union(*([*run.of_document, *run.failed] for run in shown))
    docids = list(
        filter(marked.__contains__, dict.fromkeys(chain(*(aligned[label].docids for label in order))))
    )
    passages, sampled = sample(shown, docids, seed)
    return Exploration(
        gold=reference.as_read.name,
        comparison=comparison,
        scores={label: scores[label] for label in order},
        breakdowns={label: breakdowns[label] for label in order},
        passages=passages,
        documents=len(docids),
        shown=len({passage["id"] for passage in passages}),
        sampled=sampled,
    )
