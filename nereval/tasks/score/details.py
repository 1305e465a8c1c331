"""What `by`, `train`, `per_document`, `sweep` and `calibration` add to a measure's scores."""

from nereval.measures.alignment import Alignment
from nereval.measures.scores import PerDocument, Recall
from nereval.model.arguments import Argument
from nereval.model.counts import Counts
from nereval.prepare.aligned import AlignedCorpora
from nereval.slices.request import TRAIN_STRING
from nereval.slices.slicer import LENGTH, Slicer
from nereval.slices.training import SEEN, UNSEEN
from nereval.tasks.score.building import Details
from nereval.tasks.score.confidence import calibration_under, sweep_under
from nereval.tasks.score.request import Request


def details_of(
    run: AlignedCorpora,
    name: str,
    alignment: Alignment,
    request: Request,
    slicer: Slicer,
    *,
    is_primary: bool,
) -> Details:
    """The details that were asked for, under the measure `name`."""
    measure = alignment.measure
    details = Details()
    if slicer.splits_by_string and measure.has_offsets and measure.matching.has_items:
        by_string = slicer.by_training(TRAIN_STRING, run, alignment).counts()
        details["seen"], details["unseen"] = _recall(by_string[SEEN]), _recall(by_string[UNSEEN])
    if request.slices.by:
        measure.require_additive(name, str(Argument("by")))
        details["by"] = {
            field: slicer.slicing(field, run, alignment).scores(request.zero_division, request.beta)
            for field in request.slices.by
            if slicer.applies(field, measure) or _must_apply(field, request, is_primary)
        }
    if request.per_document:
        measure.require_additive(name, str(Argument("per_document")))
        by_document = alignment.by(alignment.gold.docid, alignment.pred.docid)
        details["per_document"] = PerDocument.of(by_document.values())
    if request.sweep:
        details["sweep"] = sweep_under(run, name, alignment, request.beta)
    if request.calibration:
        details["calibration"] = calibration_under(run, name, alignment)
    return details


def _must_apply(field: str, request: Request, is_primary: bool) -> bool:
    """Whether a measure whose items lack the field is an error. A further default measure goes without."""
    return bool(request.measures) or (is_primary and field != LENGTH)


def _recall(counts: Counts) -> Recall:
    score = counts.score()
    return Recall(found=score.recall_tp, support=int(score.support), recall=score.recall)
