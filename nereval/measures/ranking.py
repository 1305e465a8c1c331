"""Scores that use a system's confidence or its ranked candidates."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from nereval.measures.alignment import Alignment
from nereval.model.columns import group_rows, take
from nereval.model.counts import Counts
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable

NO_SCORE = math.inf
"""Stands for a missing score, since a span without one passes every threshold."""


def items_by_score(alignment: Alignment) -> tuple[Counter[float], Counter[float]]:
    """How many right items and how many wrong ones have each score. An item has the best of its spans'."""
    scores = [NO_SCORE if score is None else score for score in alignment.pred.score]
    for rows in alignment.pred.repeats(alignment.measure.fields):
        best = max(take(scores, rows))
        for row in rows:
            scores[row] = best
    return Counter(take(scores, alignment.pred_rows)), Counter(take(scores, alignment.spurious))


def sweep(alignment: Alignment) -> Iterator[tuple[float, Counts]]:
    """The counts at every threshold, highest first, in one sort."""
    right, wrong = items_by_score(alignment)
    gold = alignment.counts.gold
    correct = predicted = 0
    for threshold in sorted(right | wrong, reverse=True):
        correct += right[threshold]
        predicted += right[threshold] + wrong[threshold]
        if threshold != NO_SCORE:
            yield threshold, Counts(correct, predicted, gold)


def gold_ranks(gold: SpanTable, pred: SpanTable) -> Iterator[float | None]:
    """The rank of each linked gold span's id among the candidates at its offsets.

    It is infinite if the id is not among them, and None if there is no prediction at those offsets.
    """
    offered = group_rows(pred.keys(EXTENT))
    for *extent, entity_id in gold.where(gold.entity_id).index((*EXTENT, "entity_id")):
        if rows := offered.get(tuple(extent)):
            ranked = _candidates(pred, rows)
            yield ranked.index(entity_id) + 1 if entity_id in ranked else math.inf
        else:
            yield None


def _candidates(pred: SpanTable, rows: list[int]) -> list[str | None]:
    """The distinct ids that some rows offer, those of the best-scored row first."""
    best_first = sorted(rows, key=lambda row: (-(pred.score[row] or 0), pred.entity_id[row] or ""))
    offered = [pred.candidates[row] or (pred.entity_id[row],) for row in best_first]
    return list(dict.fromkeys(chain.from_iterable(offered)))
