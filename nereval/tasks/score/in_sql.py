"""`score` on DuckDB or Spark."""

from typing import Any

from nereval.diagnosis.diagnose import diagnose
from nereval.diagnosis.sample import SAMPLE
from nereval.engines.choice import Engine, is_spark_frame
from nereval.engines.plain_rows import may_be_plain
from nereval.engines.spark import cluster
from nereval.engines.sql import (
    GOLD,
    PRED,
    Backend,
    Scorer,
    UnsupportedError,
    require_supported,
)
from nereval.inputs.context import require_names_used
from nereval.inputs.gold import empty_gold
from nereval.inputs.signature import Signature
from nereval.measures.table import Contents, any_needs_ids, choose
from nereval.model.annotations import Annotations
from nereval.model.counts import Counts
from nereval.model.notice import Notice
from nereval.model.problems import brief
from nereval.model.result import Heading
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.target import Context
from nereval.tasks.score.building import LinkCounts, MeasureCounts, build_report, micro_counts
from nereval.tasks.score.request import Request
from nereval.tasks.score.result import Report


def score_in_sql(gold: Any, pred: Any, request: Request, context: Context, engine: Engine) -> Report | None:
    """The report from an SQL engine, or None where the Python engine is to do the work."""
    if is_spark_frame(gold) or is_spark_frame(pred):
        if engine != "auto":
            raise UnsupportedError("Spark DataFrames")
        return _on_spark(gold, pred, request, context)
    if engine == "duckdb":
        return _on_duckdb(gold, pred, request, context, only_fast=False)
    reading = context.settings.reading
    if not (may_be_plain(gold, reading("gold")) and may_be_plain(pred, reading("pred"))):
        return None
    try:
        return _on_duckdb(gold, pred, request, context, only_fast=True)
    except UnsupportedError:
        return None


def _on_spark(gold: Any, pred: Any, request: Request, context: Context) -> Report:
    require_supported(context.settings, request.given(), request.measures)
    reading = context.settings.reading
    with cluster(gold if is_spark_frame(gold) else pred) as session:
        sides = [session.load(gold, reading("gold"), GOLD), session.load(pred, reading("pred"), PRED)]
        return _report(session, sides, request, context, diagnosed=False)


def _on_duckdb(gold: Any, pred: Any, request: Request, context: Context, *, only_fast: bool) -> Report:
    from nereval.engines.duckdb import database

    require_supported(context.settings, request.given(), request.measures)
    if pred is None:
        raise UnsupportedError("gold and prediction in one file")
    reading = context.settings.reading
    with database() as db:
        sides = [
            db.load(gold, reading("gold"), GOLD, only_fast=only_fast),
            db.load(pred, reading("pred"), PRED, only_fast=only_fast),
        ]
        return _report(db, sides, request, context, diagnosed=True)


def _report(
    backend: Backend, sides: list[Annotations], request: Request, context: Context, *, diagnosed: bool
) -> Report:
    """The report on the spans that a backend holds. `sides` only describe the inputs."""
    gold, pred = sides
    for given in sides:
        if unread := [found for found in given.provenance.suspects if not found.qualifies_spans]:
            what = f"the unread key {brief(unread[0].key)}, which could hold annotations"
            raise UnsupportedError(what, given.name)
    scorer = Scorer(backend, context, (gold.name, pred.name))
    gold_fields, pred_fields = scorer.fields
    if gold_fields is None:
        raise empty_gold(gold.name)
    require_names_used(context, sides)
    inputs = [
        Contents(gold.name, gold_fields, layout=gold.provenance.layout),
        Contents(pred.name, pred_fields, layout=pred.provenance.layout),
    ]
    measures, left_out = choose(request.measures, inputs)

    counts = {name: MeasureCounts.summing(scorer.counts(measure)) for name, measure in measures.items()}
    links = LinkCounts(*scorer.linking()) if any_needs_ids(measures) else None
    notices = [*context.notices, *gold.notices, *pred.notices, *scorer.notices(), *left_out]
    if diagnosed:
        notices += _diagnosis(scorer, sides, micro_counts(counts), context.settings)
    signature = Signature.of(context, [gold.provenance.digest or ""], **request.for_signature(list(measures)))
    heading = Heading(signature=str(signature), inputs=scorer.described(sides))
    return build_report(request, heading, counts, notices, links=links)


def _diagnosis(
    scorer: Scorer, inputs: list[Annotations], counts: dict[str, Counts], settings: Settings
) -> list[Notice]:
    """The likely causes of a low score, tried in Python on the first documents."""
    if all(found.correct >= found.predicted for found in counts.values()):
        return []
    most = 2 * SAMPLE
    tables = scorer.first_spans(most)
    sides = [
        Side(source=given, spans=spans, fields=fields, follows=True, whole=given)
        for given, spans, fields in zip(inputs, tables, scorer.fields, strict=True)
    ]
    shared = any(found.correct for found in counts.values()) or scorer.share_a_document()
    whole = sum(map(len, tables)) < most
    return diagnose(AlignedCorpora(sides, {}, "char", []), counts, settings, shared=shared, whole=whole)
