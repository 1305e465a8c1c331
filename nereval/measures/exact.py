"""Reduce each side to a set, and intersect."""

from dataclasses import replace
from itertools import compress, repeat
from operator import not_

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure
from nereval.model.columns import present, take
from nereval.model.problems import InputError, brief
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


def _with_weights(measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions) -> Alignment:
    """Under `--type-weights`, items pair without their types, and earn the weight of the two."""
    weights = conditions.corpora.type_weights
    if not (weights and measure.typed):
        return intersect(measure, gold, pred)
    untyped = replace(measure, fields=tuple(name for name in measure.fields if name != "type"))
    for spans in (gold, pred):
        if len(spans.index(untyped.fields)) < len(spans.index(measure.fields)):
            rows = next(
                rows for rows in spans.repeats(untyped.fields) if len(set(take(spans.type, rows))) > 1
            )
            cause = (
                "--type-weights cannot pair an item that has two types, "
                f"as one in document {brief(spans.docid[rows[0]])} has."
            )
            raise InputError(
                cause, "Leave one of the types out with --ignore-type, or score without weights."
            )
    found = intersect(untyped, gold, pred)
    types = zip(take(gold.type, found.gold_rows), take(pred.type, found.pred_rows), strict=True)
    credit = [weights.get((truth or "", said or ""), int(truth == said)) for truth, said in types]
    gold_rows, pred_rows = (list(compress(rows, credit)) for rows in (found.gold_rows, found.pred_rows))
    earned = list(filter(None, credit))
    missed = [*found.missed, *compress(found.gold_rows, map(not_, credit))]
    spurious = [*found.spurious, *compress(found.pred_rows, map(not_, credit))]
    return Alignment(measure, gold, pred, gold_rows, pred_rows, earned, earned, missed, spurious)


EXACT = Matching(_with_weights, by_equality=True, in_sql=True, takes_weights=True)
