"""Score one run: read both sides, align them under each measure, and count."""

from collections.abc import Iterable
from typing import Any, Unpack

from nereval.config import GATED, configured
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
from nereval.model.notice import Notice
from nereval.model.problems import InputError
from nereval.model.runtime import entry_point
from nereval.model.values import many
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


@entry_point
@configured(GATED)
def score(
    gold: Any,
    pred: Any = None,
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
    train: Any = None,
    entities: Any = None,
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
    """Score a run against gold. Each is a path, a `Corpus`, or data in memory.

    The other keywords are the command line's flags. With `pred` left out, `gold` is a tag file that
    has both columns. Bad input raises `InputError`.

    `by` names the fields to slice by. `entities` has the columns of `entity:COLUMN`: a path, a data frame,
    a list of dicts, or a dict of dicts by id. `bins`, such as `{"length": [5, 10]}`, groups numeric slices.

    >>> report = score([(0, 0, 17, "PER"), (0, 26, 29, "LOC")], [(0, 0, 10, "PER"), (0, 26, 29, "LOC")])
    >>> report.micro.f1, report.per_type["LOC"].recall
    (0.5, 1.0)

    `baseline` is an earlier result on the same gold: a `Report`, its `to_dict()`, or the path of its
    JSON. The report's `baseline` then has the change. `max_drop` is the most that F1 may fall from it:
    a number for micro F1, `"PER=0.05"` for a type, `"*=0.05"` for every type, a list of those, or a dict
    by type. `fail_under` is the least micro F1. A gate that fails raises nothing: see `passed` and `gates`.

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
