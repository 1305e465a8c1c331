"""neleval's overlap measures: a span earns the share of its characters that the other side covers."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import accumulate

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure, Tally
from nereval.measures.exact import intersect
from nereval.measures.intervals import Line, Piece, Union
from nereval.model.arguments import Argument
from nereval.model.problems import InputError
from nereval.model.span_table import SpanTable

Cover = Callable[[list[Piece]], Callable[[int, int], int]]
"""From one side's pieces to how much of a stretch they cover."""


def _by_all(pieces: list[Piece]) -> Callable[[int, int], int]:
    """What all the pieces cover together."""
    return Union.of(pieces).shared


def _by_best(pieces: list[Piece]) -> Callable[[int, int], int]:
    """The most that any one piece covers."""
    starts, ends = [start for start, _, _ in pieces], [end for _, end, _ in pieces]
    reached = list(accumulate(ends, max, initial=0))

    def shared(start: int, end: int) -> int:
        first = bisect_right(starts, start)
        best = max(0, min(reached[first], end) - start)
        for index in range(first, bisect_left(starts, end)):
            if best >= end - starts[index]:
                break
            best = max(best, min(ends[index], end) - starts[index])
        return best

    return shared


def _tally(spans: SpanTable, pieces: list[Piece], shared: Callable[[int, int], int]) -> Tally:
    credit = [0.0] * len(spans)
    for start, end, row in pieces:
        credit[row] = shared(start, end) / (end - start)
    return Tally(range(len(spans)), credit, [1] * len(spans))


def _align(
    covers: tuple[Cover, Cover], measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions
) -> Alignment:
    if gold.has("fragments") or pred.has("fragments"):
        raise InputError(
            "neleval's overlap measures do not take discontinuous spans.",
            f"Use {Argument('measures', 'char')}.",
        )
    truth, run = (conditions.corpora.in_chars(side) for side in (gold, pred))
    line = Line([truth, run])
    fields = [name for name in measure.fields if name not in ("start", "end")]
    gold_pieces, pred_pieces = (line.pieces(side, line.origins(side.keys(fields))) for side in (truth, run))
    for_gold, for_pred = covers
    tallies = (
        _tally(truth, gold_pieces, for_gold(pred_pieces)),
        _tally(run, pred_pieces, for_pred(gold_pieces)),
    )
    return replace(intersect(measure, gold, pred), tallies=tallies)


_COVERS = {"max": _by_best, "sum": _by_all}
SHARED_LENGTH = {
    f"overlap-{recall}{precision}": Matching(
        partial(_align, (_COVERS[recall], _COVERS[precision])),
        needs="code points",
        symmetric=recall == precision,
    )
    for recall in _COVERS
    for precision in _COVERS
}
