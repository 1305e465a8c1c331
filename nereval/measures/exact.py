"""Reduce each side to a set, and intersect."""

from collections.abc import Mapping
from dataclasses import replace

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure
from nereval.model.arguments import Argument
from nereval.model.columns import take
from nereval.model.problems import InputError, brief
from nereval.model.span_table import SpanTable


def intersect(measure: Measure, gold: SpanTable, pred: SpanTable) -> Alignment:
    """The right items are those that both sides have. A set is a dict here, so that an item keeps its row."""
    unmatched_gold = dict(gold.index(measure.fields))
    gold_rows, pred_rows, spurious = [], [], []
    for item, pred_row in pred.index(measure.fields).items():
        gold_row = unmatched_gold.pop(item, None)
        if gold_row is None:
            spurious.append(pred_row)
        else:
            gold_rows.append(gold_row)
            pred_rows.append(pred_row)
    return Alignment.of_pairs(
        measure, gold, pred, gold_rows, pred_rows, missed=list(unmatched_gold.values()), spurious=spurious
    )


def _align(measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions) -> Alignment:
    weights = conditions.corpora.type_weights
    if weights and measure.typed:
        return _with_weights(measure, gold, pred, weights)
    return intersect(measure, gold, pred)


def _with_weights(
    measure: Measure, gold: SpanTable, pred: SpanTable, weights: Mapping[tuple[str, str], float]
) -> Alignment:
    """Under `--type-weights`, items pair without their types, and earn the weight of the two."""
    untyped = replace(measure, fields=tuple(name for name in measure.fields if name != "type"))
    _require_one_type_each(gold, untyped)
    _require_one_type_each(pred, untyped)
    found = intersect(untyped, gold, pred)
    gold_rows, pred_rows, credits = [], [], []
    missed, spurious = list(found.missed), list(found.spurious)
    gold_types, pred_types = gold.type, pred.type
    for gold_row, pred_row in zip(found.gold_rows, found.pred_rows, strict=True):
        gold_type, pred_type = gold_types[gold_row], pred_types[pred_row]
        credit = weights.get((gold_type or "", pred_type or ""), int(gold_type == pred_type))
        if credit:
            gold_rows.append(gold_row)
            pred_rows.append(pred_row)
            credits.append(credit)
        else:
            missed.append(gold_row)
            spurious.append(pred_row)
    return Alignment(measure, gold, pred, gold_rows, pred_rows, credits, credits, missed, spurious)


def _require_one_type_each(spans: SpanTable, untyped: Measure) -> None:
    for rows in spans.repeats(untyped.fields):
        if len(set(take(spans.type, rows))) > 1:
            raise InputError(
                f"{Argument('type_weights')} cannot pair an item that has two types, "
                f"as one in document {brief(spans.docid[rows[0]])} has.",
                f"Leave one of the types out with {Argument('ignore_type')}, or score without weights.",
            )


EXACT = Matching(_align, by_equality=True, takes_weights=True)
