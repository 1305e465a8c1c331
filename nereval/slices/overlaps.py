"""Which gold span a prediction counts with, under the measures that make no pairs, such as `char`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from nereval.measures.alignment import Alignment
from nereval.measures.intervals import Line, Piece
from nereval.model.span import EXTENT


def with_values_of_gold(alignment: Alignment, gold: Sequence[Any], pred: Sequence[Any]) -> list[Any]:
    """The predictions' values. One that overlaps gold has that of the span with which it shares most.

    Of several such spans, it is the shortest, and then one with the prediction's own value.
    """
    lengths = list(alignment.gold.lengths())
    values = list(pred)
    for row, shared in _shared_lengths(alignment).items():
        *_, best = max((size, -lengths[own], gold[own] == pred[row], own) for own, size in shared.items())
        values[row] = gold[best]
    return values


def _shared_lengths(alignment: Alignment) -> dict[int, Counter[int]]:
    """How much each row of the run shares with each row of gold that has the same labels."""
    sides = [alignment.gold, alignment.pred]
    labels = ("docid", *(name for name in alignment.measure.fields if name not in EXTENT))
    line = Line(sides)
    gold, pred = (line.pieces(side, list(line.origins(side.keys(labels)))) for side in sides)
    waiting = gold[::-1]
    near: list[Piece] = []
    shared: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for start, end, row in pred:
        while waiting and waiting[-1][0] < end:
            near.append(waiting.pop())
        near = [piece for piece in near if piece[1] > start]
        for gold_start, gold_end, gold_row in near:
            if gold_start < end:
                shared[row][gold_row] += min(end, gold_end) - max(start, gold_start)
    return shared
