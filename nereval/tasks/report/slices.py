"""One run's slices on the page: their scores, and which of them each item is in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from typing import Any, NamedTuple

from nereval.measures.alignment import Alignment
from nereval.model.columns import group_rows, take
from nereval.model.counts import Counts, RecallScore, Score
from nereval.prepare.aligned import AlignedCorpora
from nereval.slices.slicer import Slicer
from nereval.slices.slicing import name_of
from nereval.stats.slice_results import Slice


class _Field(NamedTuple):
    gold: Sequence[Any]
    pred: Sequence[Any] | None
    numbers: dict[str, int]
    """The place of each of its slices among those of the page."""


@dataclass(frozen=True, slots=True)
class RunSlices:
    """A run's rows by each field. A slice goes by its place among those that the page shows."""

    scores: list[Score | RecallScore]
    _alignment: Alignment
    _fields: list[_Field]

    @classmethod
    def of(
        cls, shown: Sequence[Slice], slicer: Slicer, run: AlignedCorpora, alignment: Alignment
    ) -> "RunSlices":
        """`shown` has the slices of each field together."""
        scores, fields = [], []
        for field in dict.fromkeys(one.field for one in shown):
            slicing = slicer.slicing(field, run, alignment)
            counts = slicing.counts()
            numbers = {one.value: number for number, one in enumerate(shown) if one.field == field}
            scores += [slicing.score(counts.get(value, Counts())) for value in numbers]
            fields.append(_Field(slicing.gold, slicing.pred, numbers))
        return cls(scores, alignment, fields)

    def examples(self, order: Mapping[str, int], most: int) -> list[str]:
        """The first documents, in some order, with each slice's finds, misses and false positives."""
        alignment = self._alignment
        docids: list[str] = []
        for gold, pred, numbers in self._fields:
            groups = [(gold, alignment.gold, alignment.gold_rows), (gold, alignment.gold, alignment.missed)]
            if pred is not None:
                groups.append((pred, alignment.pred, alignment.spurious))
            for values, spans, rows in groups:
                for value, members in group_rows(take(values, rows)).items():
                    if name_of(value) in numbers:
                        own = set(take(spans.docid, take(rows, members)))
                        docids += nsmallest(most, own, key=order.__getitem__)
        return docids

    def of_item(
        self, gold_row: int | None, pred_row: int | None, *, is_pair: bool
    ) -> tuple[list[int], list[int]]:
        """The slices in which an item's gold counts, and those in which its prediction does.

        The rows are those of `Items`: the alignment's gold, its predictions, and then unscored spans.
        """
        size = len(self._alignment.gold)
        of_gold, of_pred = [], []
        for gold, pred, numbers in self._fields:
            in_gold = None
            if gold_row is not None and gold_row < size:
                in_gold = numbers.get(name_of(gold[gold_row]))
                of_gold.append(in_gold)
            if pred is not None and pred_row is not None and pred_row - size < len(pred):
                of_pred.append(in_gold if is_pair else numbers.get(name_of(pred[pred_row - size])))
        return _shown(of_gold), _shown(of_pred)


def _shown(numbers: list[int | None]) -> list[int]:
    return [number for number in numbers if number is not None]
