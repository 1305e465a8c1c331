"""`score` on DuckDB or Spark."""

from typing import Any

from nereval.diagnosis.diagnose import diagnose
from nereval.diagnosis.sample import SAMPLE
from nereval.engines.choice import is_spark_frame
from nereval.engines.plain_rows import may_be_plain
from nereval.engines.spark import cluster
from nereval.engines.sql import Backend, Scorer, UnsupportedError, require_expressible
from nereval.inputs.context import require_names_used
from nereval.inputs.gold import empty_gold
from nereval.inputs.signature import Signature
from nereval.measures.scores import MeasureReport
from nereval.measures.table import Contents, choose, named
from nereval.model.annotations import Annotations
from nereval.model.counts import total
from nereval.model.problems import brief
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.target import Context
from nereval.tasks.score.result import Linking, Report


def score_in_sql(
    gold: Any,
    pred: Any,
    names: list[str],
    engine: str,
    context: Context,
    extras: dict[str, Any],
    zero_division: float,
) -> Report | None:
    """The report from an SQL engine, or None where the Python engine is to do the work."""
    readings = [context.settings.reading(role) for role in ("gold", "pred")]
    if remote := [data for data in (gold, pred) if is_spark_frame(data)]:
        if engine != "auto":
            raise UnsupportedError("Spark DataFrames")
        require_expressible(context, named(names), extras)
        with cluster(remote[0]) as session:
            sides = [session.load(data, readings[side], side) for side, data in enumerate((gold, pred))]
            return _report(session, sides, names, context, zero_division, sample=False)
    if engine == "auto" and not all(map(may_be_plain, (gold, pred), readings)):
        return None
    from nereval.engines.duckdb import database

    try:
        require_expressible(context, named(names), extras)
        if pred is None:
            raise UnsupportedError("gold and prediction in one file")
        with database() as db:
            sides = [
                db.load(data, readings[side], side, only_fast=engine == "auto")
                for side, data in enumerate((gold, pred))
            ]
            return _report(db, sides, names, context, zero_division, sample=True)
    except UnsupportedError:
        if engine == "auto":
            return None
        raise


def _report(
    backend: Backend,
    sides: list[Annotations],
    names: list[str],
    context: Context,
    zero_division: float,
    *,
    sample: bool,
) -> Report:
    gold, pred = sides
    for given in sides:
        for unread in given.provenance.suspects:
            raise UnsupportedError(
                f"the unread key {brief(unread.key)}, which could hold annotations", given.name
            )
    scorer = Scorer(backend, context, (gold.name, pred.name))
    if scorer.fields[0] is None:
        raise empty_gold(gold.name)
    require_names_used(context, sides)
    measures, left_out = choose(names, list(map(Contents, (gold.name, pred.name), scorer.fields)))
    results = {}
    for name, measure in measures.items():
        by_type = scorer.counts(measure)
        results[name] = MeasureReport.of(measure, total(by_type.values()), by_type, zero_division)
    with_ids = any("entity_id" in measure.needs for measure in measures.values())
    linking = Linking.of(*scorer.linking(), zero_division) if with_ids else None
    notices = [*context.notices, *gold.notices, *pred.notices, *scorer.notices(), *left_out]
    counts = {name: result.micro.counts for name, result in results.items()}
    if sample and any(found.correct < found.predicted for found in counts.values()):
        spans = scorer.first_spans(2 * SAMPLE)
        some = AlignedCorpora(
            list(map(Side, sides, spans, scorer.fields, (True, True), sides)), {}, "char", []
        )
        shared = any(found.correct for found in counts.values()) or scorer.share_a_document()
        notices += diagnose(
            some, counts, context.settings, shared=shared, whole=sum(map(len, spans)) < 2 * SAMPLE
        )
    own = {"measures": list(measures), "zero_division": zero_division or None}
    signature = Signature.of(context, [gold.provenance.digest or ""], **own)
    return Report(
        signature=str(signature),
        notices=notices,
        inputs=scorer.described(sides),
        measures=results,
        linking=linking,
    )
