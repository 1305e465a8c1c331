"""Redaction: a gold span is found if nothing of it but white space stays readable, whatever the types."""

from collections.abc import Iterator

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure, Tally
from nereval.measures.intervals import Line, Union
from nereval.model.columns import columns_of, take
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable
from nereval.model.values import Fragments

_MOST_PIECES = 20


class _Cover:
    """The run's spans as one union, held against gold's spans in code points."""

    def __init__(self, gold: SpanTable, pred: SpanTable, conditions: Conditions) -> None:
        self._gold = conditions.corpora.in_chars(gold)
        run = conditions.corpora.in_chars(pred)
        self._texts = conditions.corpora.texts
        line = Line([self._gold, run])
        self._origins = line.origins(gold.docid)
        self._gold_pieces = line.pieces(self._gold, self._origins)
        self._pred_pieces = line.pieces(run, line.origins(pred.docid))
        self.union = Union.of(self._pred_pieces)

    def touching_predictions(self) -> set[int]:
        truth = Union.of(self._gold_pieces)
        return {row for start, end, row in self._pred_pieces if truth.touching(start, end)}

    def partners(self) -> tuple[dict[int, range], set[int]]:
        """The intervals from the first to the last that touch each gold row; and the rows that leak."""
        touched: dict[int, range] = {}
        leaking = set()
        for start, end, row in self._gold_pieces:
            if found := self.union.touching(start, end):
                touched[row] = range(touched[row].start, found.stop) if row in touched else found
            is_within = found and self.union.starts[found[0]] <= start and end <= self.union.ends[found[0]]
            if not is_within and any(self._leaks(row, start, end)):
                leaking.add(row)
        return touched, leaking

    def _leaks(self, row: int, start: int, end: int) -> Iterator[tuple[int, int]]:
        """What is past the end of the text cannot be seen to be white space."""
        text, origin = self._texts.get(self._gold.docid[row], ""), self._origins[row]
        for first, last in self.union.gaps(start, end):
            first, last = first - origin, last - origin
            piece = text[first:last]
            if last > len(text):
                yield first, last
            elif not piece.isspace():
                yield last - len(piece.lstrip()), first + len(piece.rstrip())

    def uncovered(self, row: int) -> Fragments:
        origin = self._origins[row]
        return tuple(
            leak for a, b in self._gold.pieces(row) for leak in self._leaks(row, origin + a, origin + b)
        )


def _partners(pred: SpanTable, union: Union, touched: list[range]) -> tuple[SpanTable, list[int]]:
    """The row of the prediction that stands for each range of the union's intervals.

    Where a range has several predictions, the table gains a row that joins them.
    """
    rows = []
    joined: list[dict[str, object]] = []
    for intervals in touched:
        first = union.first_rows[intervals[0]]
        if first == union.last_rows[intervals[-1]]:
            rows.append(first)
        else:
            rows.append(len(pred) + len(joined))
            joined.append(_joined(pred, union, intervals))
    return (SpanTable.concat([pred, SpanTable(columns_of(joined))]) if joined else pred), rows


def _joined(pred: SpanTable, union: Union, intervals: range) -> dict[str, object]:
    """One span with a fragment for each interval, or from the first to the last if there are many."""
    starts = take(pred.start, take(union.first_rows, intervals))
    ends = take(pred.end, take(union.last_rows, intervals))
    if len(intervals) > _MOST_PIECES:
        starts, ends = starts[:1], ends[-1:]
    pieces = tuple(sorted(set(zip(starts, ends, strict=True))))
    first = union.first_rows[intervals[0]]
    return {
        "docid": pred.docid[first],
        "type": pred.type[first],
        "start": min(starts),
        "end": max(ends),
        "fragments": pieces if len(pieces) > 1 else None,
    }


def _align(measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions) -> Alignment:
    """A gold span's partner is the prediction that touches it, or one with those that do as its fragments."""
    cover = _Cover(gold, pred, conditions)
    touched, leaking = cover.partners()
    touching = cover.touching_predictions()
    gold_items = list(gold.index((*EXTENT, "type")).values())
    pred_items = list(pred.index((*EXTENT, "type")).values())
    gold_rows = [row for row in gold_items if row in touched]
    with_joined, pred_rows = _partners(pred, cover.union, [touched[row] for row in gold_rows])
    return Alignment(
        measure,
        gold,
        with_joined,
        gold_rows,
        pred_rows,
        gold_credit=[int(row not in leaking) for row in gold_rows],
        pred_credit=[1] * len(pred_rows),
        missed=[row for row in gold_items if row in leaking and row not in touched],
        spurious=[row for row in pred_items if row not in touching],
        tallies=(
            Tally(gold_items, [int(row not in leaking) for row in gold_items], [1] * len(gold_items)),
            Tally(pred_items, [int(row in touching) for row in pred_items], [1] * len(pred_items)),
        ),
        uncovered=cover.uncovered,
    )


COVERAGE = Matching(_align, needs="text", symmetric=False)
