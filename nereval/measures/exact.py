"""Reduce each side to a set, and intersect."""

from itertools import compress, repeat
from operator import not_

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure
from nereval.model.columns import present
from nereval.model.span_table import SpanTable


def intersect(
    measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions | None = None
) -> Alignment:
    """The right items are those that both sides have. A set is a dict here, so that an item keeps its row."""
    gold_only, pred_items = dict(gold.index(measure.fields)), pred.index(measure.fields)
    partners = list(map(gold_only.pop, pred_items, repeat(None)))
    shared = list(present(partners))
    credit = [1] * sum(shared)
    return Alignment(
        measure,
        gold,
        pred,
        gold_rows=[row for row in partners if row is not None],
        pred_rows=list(compress(pred_items.values(), shared)),
        gold_credit=credit,
        pred_credit=credit,
        missed=list(gold_only.values()),
        spurious=list(compress(pred_items.values(), map(not_, shared))),
    )


EXACT = Matching(intersect, by_equality=True, in_sql=True)
