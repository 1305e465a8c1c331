"""`score` on DuckDB or Spark, and the choice of engine."""

import os
from importlib.util import find_spec
from typing import Any

from nereval.diagnosis.diagnose import SAMPLE, diagnose
from nereval.engines.spark import cluster, is_spark_frame
from nereval.engines.sql import Backend, Scorer, UnsupportedError, require_expressible
from nereval.inputs.loading import empty_gold, require_names_used
from nereval.inputs.signature import signature
from nereval.measures.measure import named
from nereval.model.corpus import Corpus
from nereval.model.notice import Notices
from nereval.model.problems import choice
from nereval.model.values import is_path
from nereval.prepare.aligned import Frame, Side
from nereval.prepare.context import Context
from nereval.tasks.score.result import Linking, MeasureReport, Report

LARGE = 24 * 2**20
"""From this many bytes on, DuckDB makes up for the time that it takes to start."""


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
    choice("engine", engine, dict.fromkeys(("auto", "python", "duckdb")))
    readings = [context.options.reading(role) for role in ("gold", "pred")]
    if remote := [data for data in (gold, pred) if is_spark_frame(data)]:
        if engine != "auto":
            raise UnsupportedError("Spark DataFrames")
        require_expressible(context, named(names), extras)
        with cluster(remote[0]) as session:
            sides = [session.load(data, readings[side], side) for side, data in enumerate((gold, pred))]
            return _report(session, sides, names, context, zero_division, sample=False)
    if engine == "python" or (engine == "auto" and not _worth_it(gold, pred)):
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


def _worth_it(*inputs: Any) -> bool:
    files = all(is_path(data) and os.path.isfile(data) for data in inputs)
    return files and sum(map(os.path.getsize, inputs)) >= LARGE and find_spec("duckdb") is not None


def _report(
    backend: Backend,
    sides: list[Corpus],
    names: list[str],
    context: Context,
    zero_division: float,
    *,
    sample: bool,
) -> Report:
    gold, pred = sides
    notices, late = Notices([*context.notices, *gold.notices, *pred.notices]), Notices()
    scorer = Scorer(backend, context, (gold.name, pred.name))
    if scorer.fields[0] is None:
        raise empty_gold(gold.name)
    require_names_used(context, sides)
    measures = scorer.measures(names, late)
    tallies = {name: scorer.tally(measure) for name, measure in measures.items()}
    with_ids = any("entity_id" in measure.needs for measure in measures.values())
    linking = Linking.of(*scorer.linking(), zero_division) if with_ids else None
    scorer.report(notices)
    notices.extend(late)
    counts = {name: tally.micro for name, tally in tallies.items()}
    if sample and any(count.correct < count.predicted for count in counts.values()):
        spans = scorer.first_spans(2 * SAMPLE)
        parts = zip(sides, spans, scorer.fields, strict=True)
        frame = Frame(
            [Side(side, some, fields, {}, True) for side, some, fields in parts], {}, "char", notices
        )
        shared = any(count.correct for count in counts.values()) or scorer.share_a_document()
        diagnose(
            frame, measures, counts, context.options, shared=shared, whole=sum(map(len, spans)) < 2 * SAMPLE
        )
    return Report(
        signature=signature(
            context, [gold.digest or ""], measures=list(measures), zero_division=zero_division or None
        ),
        notices=list(notices),
        measures={name: MeasureReport.of(t.micro, t.per_type, zero_division) for name, t in tallies.items()},
        linking=linking,
    )
