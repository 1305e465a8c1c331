"""What `sweep` and `calibration` make of the run's scores."""

from dataclasses import asdict
from functools import partial

from nereval.measures import ranking
from nereval.measures.alignment import Alignment
from nereval.measures.calibration import calibration_of
from nereval.measures.scores import Calibration, Point, Sweep
from nereval.measures.table import measure_of
from nereval.model.arguments import Argument, where_to_name
from nereval.model.columns import rows_where
from nereval.model.counts import Counts
from nereval.model.notice import Notice
from nereval.model.problems import InputError
from nereval.prepare.aligned import AlignedCorpora
from nereval.tasks.score.building import Details
from nereval.tasks.score.request import Request


def sweep_under(run: AlignedCorpora, name: str, alignment: Alignment, beta: float | None) -> Sweep | None:
    """None if no prediction that the measure is over has a score."""
    _require_exact(run, name, alignment, "sweep")
    points = [_point(threshold, counts, beta) for threshold, counts in ranking.sweep(alignment)]
    if not points:
        return None
    return Sweep(best=max(points, key=lambda point: point.fbeta or point.f1), points=points)


def _point(threshold: float, counts: Counts, beta: float | None) -> Point:
    values = asdict(counts.score(beta=beta))
    return Point(threshold=threshold, **{key: values[key] for key in values if key in Point.model_fields})


def calibration_under(run: AlignedCorpora, name: str, alignment: Alignment) -> Calibration | None:
    """None if no prediction that the measure is over has a score."""
    _require_exact(run, name, alignment, "calibration")
    source, spans = run.pred.source, alignment.pred
    for row, score in enumerate(spans.score):
        if score is not None and not 0 <= score <= 1:
            raise InputError(
                f"{Argument('calibration')} needs scores from 0 to 1, and one is {score}.",
                f"Turn the scores into probabilities. {Argument('sweep')} takes scores on any scale.",
                source.file_of(spans.docid[row]),
                spans.line[row],
            )
    return calibration_of(alignment)


def _require_exact(run: AlignedCorpora, name: str, alignment: Alignment, keyword: str) -> None:
    """Refuse a measure under which a threshold could change whether another prediction is right."""
    measure = alignment.measure
    if not measure.matching.by_equality or measure.over == "first" or run.type_weights:
        raise InputError(
            f"{Argument(keyword)} needs an exact measure without weights, and {name} is not one.",
            f"Use {Argument('measures', 'ner')}, or try values of {Argument('min_score')}.",
        )


def require_scores(run: AlignedCorpora, primary: Details, request: Request) -> None:
    """Refuse a request that needs scores, if the primary measure meets none."""
    if request.needs_scores and not (primary.get("sweep") or primary.get("calibration")):
        raise InputError(
            f"{request.needs_scores} needs scores, and no span has one.",
            f"Name their key {where_to_name('score', run.pred.source.provenance.layout)}.",
            run.pred.source.name,
        )


def unbinned(run: AlignedCorpora, names: list[str]) -> list[Notice]:
    """The notice for the predictions that calibration leaves out under any of some measures."""
    source, spans = run.pred.source, run.pred.spans
    message = (
        "Some predictions have a score and these have none, so they pass every threshold, "
        "and are left out of the bins, the calibration error and the Brier score."
    )
    unscored = spans.where(score is None for score in spans.score)
    rows = sorted({row for name in names for row in rows_where(measure_of(name).is_over(unscored))})
    return source.notices_at("missing-score", message, unscored, rows, partial(source.place_of, unscored))
