"""Optional gold and annotated regions, under any matching: which predictions are neither right nor wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from operator import not_, sub

from nereval.measures.alignment import Alignment, Conditions, Measure, Tally
from nereval.measures.error_classes import span_by_span
from nereval.model.columns import take
from nereval.model.span_table import SpanTable


def align_with_optional(
    measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions
) -> Alignment:
    """Required gold is matched first.

    What is left is held against the optional spans, and then the regions.
    """
    if measure.matching.knows_optional or not (conditions.regions or gold.has("optional")):
        return measure.align(gold, pred, conditions)
    gold, pred = measure.select(gold), measure.select(pred)
    required, optional = gold.where(map(not_, gold.optional)), gold.where(gold.optional)
    clipped = _crossing(pred, conditions.regions) if measure.matching.clips_to_region else set()
    outside = _outside(pred, conditions.regions)

    # Clusters and surface forms have no spans to leave out, so those of an exact match are taken.
    matcher = replace(measure if measure.additive else span_by_span(measure), over="all")
    first = matcher.align(required, pred, conditions)
    if first.tallies:
        rows = sorted(outside - clipped)
        left_out = set(take(rows, _without_credit(matcher.align(gold, pred.take(rows), conditions))))
    else:
        unmatched = _rows_of(first.pred, first.spurious, matcher)
        second = matcher.align(optional, pred.take(unmatched), conditions)
        left_out = set(take(unmatched, _rows_of(second.pred, second.pred_rows, matcher)))
        left_out |= outside.intersection(unmatched)

    kept = pred.where(row not in left_out for row in range(len(pred)))
    over_all = replace(measure, over="all")
    found = over_all.align(required, kept, conditions)
    found = replace(found, measure=measure, left_out=pred.take(sorted(left_out | clipped)))
    if found.tallies and optional:
        return _less_optional_credit(found, over_all.align(gold, kept, conditions))
    return found


def _outside(pred: SpanTable, regions: Mapping[str, tuple[int, int]]) -> set[int]:
    """A string that is not in the text is in no place that could excuse it."""
    columns = zip(map(regions.get, pred.docid), pred.start, pred.end, strict=True)
    return {
        row
        for row, (region, start, end) in enumerate(columns)
        if region and end and not region[0] <= start < end <= region[1]
    }


def _crossing(pred: SpanTable, regions: Mapping[str, tuple[int, int]]) -> set[int]:
    """The rows that are partly inside their region."""
    bounds = ((row, *regions[pred.docid[row]]) for row in _outside(pred, regions))
    return {row for row, start, end in bounds if pred.start[row] < end and start < pred.end[row]}


def _rows_of(spans: SpanTable, items: Sequence[int], measure: Measure) -> list[int]:
    """Every row of some items, each of which is given by one of its rows."""
    rows = set(items)
    return sorted(
        rows.union(*(group for group in spans.repeats(measure.fields) if not rows.isdisjoint(group)))
    )


def _without_credit(alignment: Alignment) -> list[int]:
    run = alignment.tallies[1] if alignment.tallies else Tally((), (), ())
    return sorted(set(range(len(alignment.pred))).difference(compress(run.rows, run.credit)))


def _less_optional_credit(required: Alignment, everything: Alignment) -> Alignment:
    """Where the run is tallied on its own, what only optional gold would credit it with leaves its size."""
    if not (required.tallies and everything.tallies):
        return required
    truth, run = required.tallies
    _, with_optional = everything.tallies
    extra = list(map(sub, with_optional.credit, run.credit))
    sizes = list(map(sub, with_optional.size, extra))
    excused = set(compress(run.rows, extra))
    wrong = set(compress(run.rows, sizes))
    return replace(
        required,
        tallies=(truth, Tally(run.rows, run.credit, sizes)),
        spurious=[row for row in required.spurious if row in wrong or row not in excused],
        left_out=SpanTable.concat([required.left_out, required.pred.take(sorted(excused))]),
    )
