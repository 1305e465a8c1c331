"""Score one run: read both sides, align them under each measure, and count."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Unpack

from nereval.config import GATED, configured
from nereval.diagnosis.candidates import ids_not_first, unranked
from nereval.diagnosis.diagnose import diagnose
from nereval.engines.choice import Engine, may_use_sql
from nereval.inputs.context import open_context
from nereval.inputs.gold import read_pair
from nereval.measures.scores import Replies
from nereval.measures.table import (
    align,
    any_needs_ids,
    choose,
    fields_of,
    named,
    notices_under,
    unused_min_iou,
)
from nereval.model.arguments import Argument
from nereval.model.data import Data
from nereval.model.notice import Notice
from nereval.model.problems import InputError
from nereval.model.runtime import entry_point
from nereval.model.values import many
from nereval.options.described import lists_options
from nereval.options.gates import MaxDrop, drop_limits, least_f1
from nereval.options.schema import Options
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.target import Context
from nereval.slices.bins import BinsGiven
from nereval.slices.request import SliceRequest
from nereval.slices.slicer import Slicer
from nereval.tasks.score.building import MeasureCounts, build_report, micro_counts
from nereval.tasks.score.confidence import require_scores, unbinned
from nereval.tasks.score.details import details_of
from nereval.tasks.score.gates import Condition
from nereval.tasks.score.linking import LinkCounter, candidate_recall, unused_depths
from nereval.tasks.score.request import Request
from nereval.tasks.score.result import Report


@lists_options(Options)
@entry_point
@configured(GATED)
def score(
    gold: Data,
    pred: Data | None = None,
    *,
    measures: str | Iterable[str] | None = None,
    by: str | Iterable[str] | None = None,
    sweep: bool = False,
    calibration: bool = False,
    interval: bool = False,
    trials: int = 10_000,
    seed: int = 0,
    resample_by: str | None = None,
    at: int | Iterable[int] | None = None,
    train: Data | None = None,
    entities: Data | None = None,
    bins: BinsGiven = None,
    beta: float | None = None,
    per_document: bool = False,
    require: str | Iterable[str] | None = None,
    fail_under: float | None = None,
    baseline: Any = None,
    max_drop: MaxDrop | None = None,
    engine: Engine = "auto",
    zero_division: float = 0.0,
    **options: Unpack[Options],
) -> Report:
    """Score a system's output against gold.

    Args:
        gold: The right annotations: a path, or data in memory.
        pred: The system's output. Leave it out if `gold` is a file that has both tag columns.
        measures: A measure's name, or a list of them, of which the first is the primary one. Default: by what
            gold has.
        by: The fields to slice by, such as `docid`, `length`, a metadata field, `entity:COLUMN`, `span:KEY`
            or `train:string`.
        sweep: Also score at every confidence threshold.
        calibration: Also say how well the predictions' scores tell whether they are right.
        interval: Also give each measure's 95% interval of micro F1.
        trials: How many times the documents are resampled for intervals and tests.
        seed: The seed of the resampling.
        resample_by: A metadata field, so that groups of documents are resampled together.
        at: Also give recall among the first K candidates, for each K.
        train: The training data, for `train:string`, `train:entity` and `train:link`.
        entities: The columns of the slices `entity:COLUMN`: a path, a data frame, a list of dicts, or a dict
            of dicts by id.
        bins: The edges that group a numeric slice, as in `{"length": [2, 5]}`.
        beta: Also give the F-score that weighs recall this many times as much as precision.
        per_document: Also give the means over documents.
        require: Gates such as `"PER.recall>=0.9"`.
        fail_under: A gate: the least micro F1.
        baseline: An earlier result on the same gold: a `Report`, its `to_dict()`, or the path of its JSON.
        max_drop: A gate: the most that F1 may fall from the baseline. Give a number for micro F1, or a dict
            by type, in which `"*"` is every type.
        engine: `"python"`, `"duckdb"` for very large files, or `"auto"`.
        zero_division: The value of a ratio that has nothing to divide by.
        **options: How the inputs are read and prepared. `Options` has them all.

    Returns:
        A `Report`, with `precision`, `recall`, `f1` and `per_type`. A gate that fails raises nothing: see its
        `passed` and `gates`.

    Raises:
        InputError: An input cannot be read, or an option has a value that it does not take.

    Examples:
        >>> report = score([(0, 0, 17, "PER"), (0, 26, 29, "LOC")], [(0, 0, 10, "PER"), (0, 26, 29, "LOC")])
        >>> report.micro.f1, report.per_type["LOC"].recall
        (0.5, 1.0)

        >>> gold = [(0, 0, 3, "PER"), (0, 8, 12, "LOC")]
        >>> report = score(gold, gold[:1], baseline=score(gold, gold), max_drop={"*": 0.05})
        >>> report.passed, report.baseline.per_type_difference
        (False, {'LOC': -1.0, 'PER': 0.0})
    """
    request = Request(
        measures=list(named(measures)),
        slices=SliceRequest.of(by, train, entities, bins),
        sweep=sweep,
        calibration=calibration,
        interval=interval,
        trials=trials,
        seed=seed,
        resample_by=resample_by,
        at=many(at),
        beta=beta,
        per_document=per_document,
        require=[Condition.parse(written, beta) for written in many(require)],
        zero_division=zero_division,
    )
    context = open_context(options, gold, pred, train, entities)
    request.require_compatible(context.settings)
    least = None if fail_under is None else least_f1(fail_under)
    limits = {} if max_drop is None else drop_limits(max_drop)
    if baseline is None:
        if limits:
            remedy = f"Name a stored result with {Argument('baseline')}."
            raise InputError(f"{Argument('max_drop')} needs a baseline.", remedy)
        return _held_to(least, _score(gold, pred, request, context, engine))

    from nereval.tasks.score.baseline import Stored, with_baseline

    stored = Stored.read(baseline, options.get("progress"))
    report = _held_to(least, _score(gold, pred, request, context, engine))
    return with_baseline(report, stored, limits, gold_holds_run=pred is None)


def _held_to(least: float | None, report: Report) -> Report:
    """The report with a gate on its micro F1, if there is a least one."""
    if least is None:
        return report
    gate = Condition(f"f1>={least:g}", None, None, "f1", least).judge(report.measures)
    return report.model_copy(update={"gates": [*report.gates, gate]})


def _score(gold: Any, pred: Any, request: Request, context: Context, engine: Engine) -> Report:
    if may_use_sql(engine, [gold, pred]):
        from nereval.tasks.score.in_sql import score_in_sql

        if (report := score_in_sql(gold, pred, request, context, engine)) is not None:
            return report
    return _score_in_python(gold, pred, request, context)


def _score_in_python(gold: Any, pred: Any, request: Request, context: Context) -> Report:
    reference, run = read_pair(gold, pred, context, request.slices.span_keys)
    names, notices = _measures_for(run, request)
    slicer = Slicer(request.slices, context, [run])
    intervals = None
    if request.interval:
        # Imported here, since it needs NumPy.
        from nereval.tasks.score.intervals import Intervals

        intervals = Intervals(run, request)

    counts: dict[str, MeasureCounts] = {}
    links = LinkCounter(run, context.settings)
    for name in names:
        alignment = align(run, name, context.settings)
        details = details_of(run, name, alignment, request, slicer, is_primary=name == names[0])
        if intervals:
            details["interval"] = intervals.under(name, alignment)
        counts[name] = MeasureCounts(alignment.counts, alignment.by_type(), details)
        links.reuse(alignment)
        if name == names[0]:
            notices = notices_under(run, names, alignment) + notices
            require_scores(run, details, request)
        del alignment  # so that two are never in memory at once

    link_counts = links.counts() if any_needs_ids(names) else None
    notices = slicer.with_own(notices)
    notices += unused_min_iou(names, context.settings) + unused_depths(run, request.at)
    if request.at:
        notices += ids_not_first(run) + unranked(run)
    if request.calibration:
        # This notice also says what a threshold's does, and with both each span would count twice.
        notices = [found for found in notices if found.code != "missing-score"] + unbinned(run, names)
    notices += request.unused_resampling()
    notices += diagnose(run, micro_counts(counts), context.settings)
    signed = request.for_signature(names, **slicer.for_signature())
    if intervals:
        signed |= intervals.resampling.model_dump(exclude={"units"})
    return build_report(
        request,
        reference.heading([run], **signed),
        counts,
        notices,
        links=link_counts,
        replies=Replies.of(run),
        candidates=candidate_recall(run, request.at, request.zero_division) if request.at else None,
        resampling=intervals.resampling if intervals else None,
    )


def _measures_for(run: AlignedCorpora, request: Request) -> tuple[list[str], list[Notice]]:
    """The names of the measures to report, followed by any others that a condition is on."""
    inputs = fields_of(run.sides)
    chosen, notices = choose(request.measures, inputs)
    if in_conditions := [condition.measure for condition in request.require if condition.measure]:
        further, _ = choose(in_conditions, inputs)
        chosen |= further
    return list(chosen), notices
