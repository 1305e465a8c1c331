"""Score one run."""

from collections.abc import Iterable
from dataclasses import asdict
from operator import itemgetter
from typing import Any, Unpack

from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.loading import open_context, read_pair
from nereval.inputs.signature import HASH_LENGTH
from nereval.measures import ranking
from nereval.measures.alignment import Matches, match
from nereval.measures.measure import MEASURES, Measure, choose, named
from nereval.model.counts import ratio
from nereval.model.problems import InputError, brief
from nereval.model.runtime import paused_gc
from nereval.model.span import EXTENT
from nereval.model.values import many
from nereval.options.schema import Options
from nereval.options.settings import Settings
from nereval.prepare.aligned import NO_TEXT, Frame
from nereval.tasks.score import slices
from nereval.tasks.score.in_sql import score_in_sql
from nereval.tasks.score.result import Candidates, Linking, MeasureReport, Point, Report, Sweep, scores_of


@paused_gc()
def score(
    gold: Any,
    pred: Any = None,
    *,
    measures: str | Iterable[str] | None = None,
    by: str | Iterable[str] | None = None,
    sweep: bool = False,
    at: int | Iterable[int] | None = None,
    train: Any = None,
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
    context = open_context(options, gold, pred, train)
    extras = {"by": fields, "sweep": sweep, "at": depths, "train": train is not None}
    if (report := score_in_sql(gold, pred, names, engine, context, extras, zero_division)) is not None:
        return report
    reference, frame = read_pair(gold, pred, context)
    chosen = measures_for(frame, names)
    strings, train_digest = (
        (None, "") if train is None else slices.training_strings(train, context, frame.notices)
    )
    results: dict[str, MeasureReport] = {}
    for name, measure in chosen.items():
        matches = matches_of(frame, measure, context.options)
        more: dict[str, Any] = {} if strings is None else slices.seen_and_unseen(frame, matches, strings)
        if fields:
            slices.require_additive(name, measure, "--by")
            usable = [f for f in fields if names or f != "length" or "start" in measure.fields]
            more["by"] = {f: scores_of(slices.slice_counts(frame, matches, f), zero_division) for f in usable}
        if sweep:
            more["sweep"] = _sweep(name, frame, matches, primary=not results)
        results[name] = MeasureReport.of(matches.counts, matches.by_type(), zero_division, **more)
        del matches
    diagnose(frame, chosen, {name: result.micro.counts for name, result in results.items()}, context.options)
    return Report(
        signature=reference.signature(
            measures=list(chosen),
            train=train_digest[:HASH_LENGTH] or None,
            zero_division=zero_division or None,
        ),
        notices=list(frame.notices),
        measures=results,
        linking=_linking(frame, chosen, zero_division),
        candidates=_candidates(frame, depths, zero_division) if depths else None,
    )


def measures_for(frame: Frame, names: Any) -> dict[str, Measure]:
    """The measures to score a frame with."""
    return choose(names, [(side.corpus.name, side.fields) for side in frame.sides], frame.notices)


def matches_of(frame: Frame, measure: Measure, options: Settings) -> Matches:
    """A frame's gold and prediction matched under a measure."""
    if measure.match == "surface":
        for span in (*frame.gold.spans, *frame.pred.spans):
            if span.start >= 0 and frame.text(span.docid) is None:
                cause = f"the measure surface needs the text, and document {brief(span.docid)} has none."
                raise InputError(cause, NO_TEXT, frame.gold.corpus.name)
    return match(measure, frame.gold.spans, frame.pred.spans, min_iou=options.min_iou, surface=frame.surface)


def _sweep(name: str, frame: Frame, matches: Matches, *, primary: bool) -> Sweep | None:
    if MEASURES[name].match != "exact":
        raise InputError(
            f"--sweep needs an exact measure, and {name} is not one.",
            "Use -m ner, or try values of --min-score.",
        )
    points = []
    for threshold, counts in ranking.sweep(matches, frame.pred.spans):
        values = asdict(counts.score())
        del values["support"], values["recall_tp"]
        points.append(Point(threshold=threshold, **values))
    if not points and primary:
        raise InputError(
            "--sweep needs scores, and no span has one.",
            "Name their key with --field score=KEY.",
            frame.pred.corpus.name,
        )
    return Sweep(best=max(points, key=lambda point: point.f1), points=points) if points else None


def _linking(frame: Frame, measures: dict[str, Measure], zero_division: float) -> Linking | None:
    if not any("entity_id" in measure.needs for measure in measures.values()):
        return None
    mentions, links = (
        match(MEASURES[name], frame.gold.spans, frame.pred.spans) for name in ("mention", "link-all")
    )
    return Linking.of(
        mentions.counts, len(set(map(itemgetter(*range(len(EXTENT))), links.exact))), zero_division
    )


def _candidates(frame: Frame, depths: list[int], zero_division: float) -> Candidates:
    for side in frame.sides:
        if (
            side.spans
            and "entity_id" not in (side.fields or ())
            and not any(s.candidates for s in side.spans)
        ):
            raise InputError(
                "--at needs ids, and no span has one.",
                "Name their key with --field entity_id=KEY.",
                side.corpus.name,
            )
    ranks = ranking.gold_ranks(frame.gold.spans, frame.pred.spans)
    rates = {k: ratio(sum(rank <= k for rank in ranks), len(ranks), zero_division) for k in sorted(depths)}
    return Candidates(recall_at=rates, support=len(ranks))
