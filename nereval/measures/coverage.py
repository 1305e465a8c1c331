"""Redaction: a gold span is found if nothing of it but white space stays readable, whatever the types."""

from collections.abc import Iterator
from typing import Any

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure, Tally
from nereval.measures.intervals import Line, Union
from nereval.model.columns import columns_of
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable
from nereval.model.values import Fragments

_MOST_PIECES = 20


class _Cover:
    """The run's spans as one union, held against gold's spans in code points."""

    def __init__(self, gold: SpanTable, pred: SpanTable, conditions: Conditions) -> None:
        self._gold, run = (conditions.corpora.in_chars(side) for side in (gold, pred))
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
            first, last, piece = first - origin, last - origin, text[first - origin : last - origin]
            if last > len(text):
                yield first, last
            elif not piece.isspace():
                yield last - len(piece.lstrip()), first + len(piece.rstrip())

    def uncovered(self, row: int) -> Fragments:
        origin = self._origins[row]
        return tuple(
            leak for a, b in self._gold.pieces(row) for leak in self._leaks(row, origin + a, origin + b)
        )


def _align(measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions) -> Alignment:
    """A gold span's partner is the prediction that touches it, or one with those that do as its fragments."""
    cover = _Cover(gold, pred, conditions)
    (touched, leaking), touching = cover.partners(), cover.touching_predictions()
    gold_items, pred_items = (list(side.index((*EXTENT, "type")).values()) for side in (gold, pred))
    firsts, lasts = cover.union.first_rows, cover.union.last_rows
    gold_rows, pred_rows, joined = [row for row in gold_items if row in touched], [], list[dict[str, Any]]()
    for found in map(touched.__getitem__, gold_rows):
        first = firsts[found[0]]
        if first == lasts[found[-1]]:
            pred_rows.append(first)
            continue
        groups = zip(found, found, strict=True) if len(found) <= _MOST_PIECES else [(found[0], found[-1])]
        pieces = tuple(sorted({(pred.start[firsts[a]], pred.end[lasts[b]]) for a, b in groups}))
        pred_rows.append(len(pred) + len(joined))
        extent = {
            "start": pieces[0][0],
            "end": max(end for _, end in pieces),
            "fragments": pieces if len(pieces) > 1 else None,
        }
        joined.append({"docid": pred.docid[first], "type": pred.type[first], **extent})
    return Alignment(
        measure,
        gold,
        SpanTable.concat([pred, SpanTable(columns_of(joined))]) if joined else pred,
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
