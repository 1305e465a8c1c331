"""What `by`, `train`, `per_document` and `sweep` add to a measure's scores."""

from dataclasses import asdict

from nereval.measures import ranking
from nereval.measures.alignment import Alignment
from nereval.measures.scores import PerDocument, Point, Sweep, scores_of
from nereval.model.arguments import Argument, where_to_name
from nereval.model.counts import Counts, Score
from nereval.model.problems import InputError
from nereval.prepare.aligned import AlignedCorpora
from nereval.tasks.score.building import Details
from nereval.tasks.score.request import Request
from nereval.tasks.score.slices import Training, slice_counts


def details_of(
    run: AlignedCorpora, name: str, alignment: Alignment, request: Request, training: Training | None
) -> Details:
    """The details that were asked for, under the measure `name`."""
    measure = alignment.measure
    details = Details()
    if training and measure.has_offsets and measure.matching.has_items:
        details["seen"], details["unseen"] = training.seen_and_unseen(run, alignment)
    if request.by:
        measure.require_additive(name, str(Argument("by")))
        details["by"] = _slices(run, alignment, request)
    if request.per_document:
        measure.require_additive(name, str(Argument("per_document")))
        by_document = alignment.by(alignment.gold.docid, alignment.pred.docid)
        details["per_document"] = PerDocument.of(by_document.values())
    if request.sweep:
        details["sweep"] = _sweep(run, name, alignment, request.beta)
    return details


def _slices(run: AlignedCorpora, alignment: Alignment, request: Request) -> dict[str, dict[str, Score]]:
    fields = request.by
    if not request.measures and not alignment.measure.has_offsets:
        # Items without a length are an error only under a measure that was asked for.
        fields = [field for field in fields if field != "length"]
    return {
        field: scores_of(slice_counts(run, alignment, field), request.zero_division, request.beta)
        for field in fields
    }


def _sweep(run: AlignedCorpora, name: str, alignment: Alignment, beta: float | None) -> Sweep | None:
    """None if no prediction that the measure is over has a score."""
    measure = alignment.measure
    if not measure.matching.by_equality or measure.over == "first" or run.type_weights:
        raise InputError(
            f"{Argument('sweep')} needs an exact measure without weights, and {name} is not one.",
            f"Use {Argument('measures', 'ner')}, or try values of {Argument('min_score')}.",
        )
    points = [_point(threshold, counts, beta) for threshold, counts in ranking.sweep(alignment)]
    if not points:
        return None
    return Sweep(best=max(points, key=lambda point: point.fbeta or point.f1), points=points)


def _point(threshold: float, counts: Counts, beta: float | None) -> Point:
    values = asdict(counts.score(beta=beta))
    return Point(threshold=threshold, **{key: values[key] for key in values if key in Point.model_fields})


def no_scores_to_sweep(run: AlignedCorpora) -> InputError:
    """The error for a primary measure without a sweep."""
    return InputError(
        f"{Argument('sweep')} needs scores, and no span has one.",
        f"Name their key {where_to_name('score', run.pred.source.provenance.layout)}.",
        run.pred.source.name,
    )
