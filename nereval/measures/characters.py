"""Each code point in a span is an item. Spans that overlap on one side count theirs once."""

from dataclasses import replace

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure, Tally
from nereval.measures.exact import intersect
from nereval.measures.intervals import Line, Piece, Union
from nereval.model.span_table import SpanTable


def _tally(spans: SpanTable, pieces: list[Piece], other: Union) -> Tally:
    """A code point belongs to the first span that has it. A string that is not in the text has its own."""
    rows = list(spans.unlocated)
    credit, size = [0] * len(rows), [len((spans.text[row] or "").strip()) for row in rows]
    reached = 0
    for start, end, row in pieces:
        if end > reached:
            start, reached = max(start, reached), end
            rows.append(row)
            credit.append(other.shared(start, end))
            size.append(end - start)
    return Tally(rows, credit, size)


def _align(measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions) -> Alignment:
    truth, run = (conditions.corpora.in_chars(side) for side in (gold, pred))
    line = Line([truth, run])
    gold_pieces, pred_pieces = (
        line.pieces(side, line.origins(side.keys(("docid", "type")) if measure.typed else side.docid))
        for side in (truth, run)
    )
    tallies = (
        _tally(truth, gold_pieces, Union.of(pred_pieces)),
        _tally(run, pred_pieces, Union.of(gold_pieces)),
    )
    return replace(intersect(measure, gold, pred), tallies=tallies)


CHARACTERS = Matching(_align, needs="code points")
