"""Score one run."""

from collections.abc import Iterable
from dataclasses import asdict
from operator import not_
from typing import Any, Unpack

from nereval.diagnosis.diagnose import diagnose
from nereval.engines.choice import may_use_sql
from nereval.inputs.context import open_context
from nereval.inputs.gold import read_pair
from nereval.inputs.signature import HASH_LENGTH
from nereval.measures import ranking
from nereval.measures.alignment import Alignment
from nereval.measures.scores import MeasureReport, PerDocument, Point, Replies, Sweep, scores_of
from nereval.measures.table import MEASURES, align, choose, fields_of, named, notices_under
from nereval.model.counts import ratio
from nereval.model.problems import InputError, brief
from nereval.model.runtime import entry_point
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable
from nereval.model.values import many
from nereval.options.schema import Options
from nereval.prepare.aligned import AlignedCorpora
from nereval.tasks.score import slices
from nereval.tasks.score.gates import Condition
from nereval.tasks.score.result import Candidates, Linking, Report


@entry_point
def score(
    gold: Any,
    pred: Any = None,
    *,
    measures: str | Iterable[str] | None = None,
    by: str | Iterable[str] | None = None,
    sweep: bool = False,
    at: int | Iterable[int] | None = None,
    train: Any = None,
    beta: float | None = None,
    per_document: bool = False,
    require: str | Iterable[str] | None = None,
    engine: str = "auto",
    zero_division: float = 0.0,
    **options: Unpack[Options],
) -> Report:
    """Score a run against gold. Each is a path, a `Corpus`, or data in memory.

    The other keywords are the command line's flags. With `pred` left out, `gold` is a tag file that
    has both columns. Bad input raises `InputError`.

    >>> report = score([(0, 0, 17, "PER"), (0, 26, 29, "LOC")], [(0, 0, 10, "PER"), (0, 26, 29, "LOC")])
    >>> report.micro.f1, report.per_type["LOC"].recall
    (0.5, 1.0)
    """
    names, fields, depths = list(named(measures)), many(by), many(at)
    if not all(isinstance(k, int) and k >= 1 for k in depths):
        raise InputError(f"--at is {brief(depths)}.", "Use whole numbers from 1.")
    if beta is not None and not 0 < beta < 1e6:
        raise InputError(f"--beta is {brief(beta)}.", "Use a positive number, such as 2.")
    conditions = [Condition.parse(written, beta) for written in many(require)]
    gated = [condition.measure for condition in conditions if condition.measure]
    context = open_context(options, gold, pred, train)
    if sweep and context.settings.merge_adjacent:
        raise InputError(
            "a threshold changes which spans --merge-adjacent joins.",
            "Try values of --min-score instead of --sweep.",
        )
    extras = {"by": fields, "sweep": sweep, "at": depths, "train": train is not None}
    extras |= {"beta": beta, "per_document": per_document, "require": conditions}
    if may_use_sql(engine, [gold, pred]):
        from nereval.tasks.score.in_sql import score_in_sql

        if (report := score_in_sql(gold, pred, names, engine, context, extras, zero_division)) is not None:
            return report
    reference, run = read_pair(gold, pred, context)
    chosen, notices = choose(names, fields_of(run.sides))
    chosen |= choose(gated, fields_of(run.sides))[0] if gated else {}
    training = None if train is None else slices.Training.read(train, context)
    with_ids = any("entity_id" in measure.needs for measure in chosen.values())
    results: dict[str, MeasureReport] = {}
    for name, measure in (chosen | named(["link-all", "mention"] if with_ids else [])).items():
        alignment = align(run, name, context.settings)
        if measure == MEASURES["link-all"]:
            right_links = alignment.gold, alignment.gold_rows
        if not results:
            notices = [*notices_under(run, chosen, alignment), *notices]
        more: dict[str, Any] = {}
        if name in chosen and training:
            more |= training.seen_and_unseen(run, alignment)
        if name in chosen and fields:
            measure.require_additive(name, "--by")
            usable = [field for field in fields if names or field != "length" or measure.has_offsets]
            more["by"] = {
                f: scores_of(slices.slice_counts(run, alignment, f), zero_division, beta) for f in usable
            }
        if name in chosen and per_document:
            measure.require_additive(name, "--per-document")
            more["per_document"] = PerDocument.of(
                alignment.by(alignment.gold.docid, alignment.pred.docid).values()
            )
        if name in chosen and sweep:
            more["sweep"] = _sweep(name, run, alignment, beta, primary=not results)
        results[name] = MeasureReport.of(
            measure, alignment.counts, alignment.by_type(), zero_division, beta, **more
        )
        del alignment
    linking = None
    if with_ids:
        linking = Linking.of(results["mention"].micro.counts, _mentions(*right_links), zero_division)
    notices += training.notices if training else ()
    notices += diagnose(run, {name: results[name].micro.counts for name in chosen}, context.settings)
    digest = training and training.digest[:HASH_LENGTH]
    return Report(
        **reference.heading(
            [run], measures=list(chosen), train=digest, beta=beta, zero_division=zero_division or None
        ),
        notices=notices,
        measures={name: results[name] for name in chosen},
        beta=beta,
        replies=Replies.of(run),
        gates=[condition.judge(results) for condition in conditions],
        linking=linking,
        candidates=_candidates(run, depths, zero_division) if depths else None,
    )


def _mentions(gold: SpanTable, rows: list[int]) -> int:
    """At how many distinct offsets some rows are."""
    chosen = set(rows) if (stacks := gold.repeats(EXTENT)) else set()
    return len(rows) - sum(max(0, len(chosen.intersection(stack)) - 1) for stack in stacks)


def _sweep(
    name: str, run: AlignedCorpora, alignment: Alignment, beta: float | None, *, primary: bool
) -> Sweep | None:
    if not alignment.measure.matching.by_equality or alignment.measure.over == "first" or run.type_weights:
        raise InputError(
            f"--sweep needs an exact measure without weights, and {name} is not one.",
            "Use -m ner, or try values of --min-score.",
        )
    points = []
    for threshold, counts in ranking.sweep(alignment):
        values = {
            key: value for key, value in asdict(counts.score(beta=beta)).items() if key in Point.model_fields
        }
        points.append(Point(threshold=threshold, **values))
    if not points and primary:
        raise InputError(
            "--sweep needs scores, and no span has one.",
            "Name their key with --field score=KEY.",
            run.pred.source.name,
        )
    return (
        Sweep(best=max(points, key=lambda point: point.fbeta or point.f1), points=points) if points else None
    )


def _candidates(run: AlignedCorpora, depths: list[int], zero_division: float) -> Candidates:
    run.require_offsets()
    for side in run.sides:
        if side.spans and "entity_id" not in (side.fields or ()) and not side.spans.has("candidates"):
            raise InputError(
                "--at needs ids, and no span has one.",
                "Name their key with --field entity_id=KEY.",
                side.source.name,
            )
    ranks = list(ranking.gold_ranks(run.gold.spans.where(map(not_, run.gold.spans.optional)), run.pred.spans))
    rates = {k: ratio(sum(rank <= k for rank in ranks), len(ranks), zero_division) for k in sorted(depths)}
    return Candidates(recall_at=rates, support=len(ranks))
