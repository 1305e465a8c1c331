"""Each code point in a span is an item. Spans that overlap on one side count theirs once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure, Tally
from nereval.measures.exact import intersect
from nereval.measures.intervals import Line, Piece, Union
from nereval.model.span_table import SpanTable


def _tally(
    spans: SpanTable, pieces: list[Piece], other: Union, regions: Mapping[int, tuple[int, int]]
) -> Tally:
    """A code point belongs to the first span that has it. A string that is not in the text has its own.

    Outside of its row's region, it counts only if the other side has it.
    """
    rows = list(spans.unlocated)
    credit = [0] * len(rows)
    size = [len((spans.text[row] or "").strip()) for row in rows]
    reached = 0
    for start, end, row in pieces:
        if end > reached:
            start = max(start, reached)
            reached = end
            shared = other.shared(start, end)
            rows.append(row)
            credit.append(shared)
            if row in regions:
                low, high = (min(max(bound, start), end) for bound in regions[row])
                shared_outside = shared - other.shared(low, high)
                size.append(high - low + shared_outside)
            else:
                size.append(end - start)
    return Tally(rows, credit, size)


def _regions(pred: SpanTable, origins: Sequence[int], conditions: Conditions) -> dict[int, tuple[int, int]]:
    """The annotated region of each row's document, on the line."""
    regions = conditions.regions
    if not regions:
        return {}
    rows = [row for row, docid in enumerate(pred.docid) if docid in regions]
    own = pred.take(rows)
    extents = [regions[docid] for docid in own.docid]
    starts, ends = [start for start, _ in extents], [end for _, end in extents]
    placed = conditions.corpora.in_chars(own.replace(start=starts, end=ends, fragments=None))
    bounds = zip(rows, placed.start, placed.end, strict=True)
    return {row: (origins[row] + start, origins[row] + end) for row, start, end in bounds}


def _align(measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions) -> Alignment:
    truth, run = (conditions.corpora.in_chars(side) for side in (gold, pred))
    line = Line([truth, run])
    gold_origins, pred_origins = (
        list(line.origins(side.keys(("docid", "type")) if measure.typed else side.docid))
        for side in (truth, run)
    )
    gold_pieces, pred_pieces = line.pieces(truth, gold_origins), line.pieces(run, pred_origins)
    tallies = (
        _tally(truth, gold_pieces, Union.of(pred_pieces), {}),
        _tally(run, pred_pieces, Union.of(gold_pieces), _regions(pred, pred_origins, conditions)),
    )
    return replace(intersect(measure, gold, pred), tallies=tallies)


CHARACTERS = Matching(_align, needs="code points", clips_to_region=True)
