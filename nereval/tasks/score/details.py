"""What `by`, `train`, `per_document`, `sweep` and `calibration` add to a measure's scores."""

from nereval.measures.alignment import Alignment
from nereval.measures.scores import PerDocument, scores_of
from nereval.model.arguments import Argument
from nereval.model.counts import Score
from nereval.prepare.aligned import AlignedCorpora
from nereval.tasks.score.building import Details
from nereval.tasks.score.confidence import calibration_under, sweep_under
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
        details["sweep"] = sweep_under(run, name, alignment, request.beta)
    if request.calibration:
        details["calibration"] = calibration_under(run, name, alignment)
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
