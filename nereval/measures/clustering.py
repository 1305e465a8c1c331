"""Clustering measures, from the sparse counts of the keys that each two clusters share."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure, clusters_of
from nereval.measures.exact import intersect
from nereval.model.columns import take
from nereval.model.counts import Counts, counts_of
from nereval.model.span_table import SpanTable


class Contingency(NamedTuple):
    """The size of each cluster, and how many keys a gold cluster and a predicted one share."""

    gold: Counter[Hashable]
    pred: Counter[Hashable]
    shared: Counter[tuple[Hashable, Hashable]]


def _pairs(sizes: Iterable[int]) -> int:
    """How many pairs of keys there are within clusters of these sizes."""
    return sum(size * (size - 1) for size in sizes) // 2


def _pairs_apart(sizes: Counter[Hashable]) -> int:
    """How many pairs of keys are in different clusters."""
    return _pairs([sizes.total()]) - _pairs(sizes.values())


def _muc(table: Contingency) -> Counts:
    correct, predicted, gold = (
        sizes.total() - len(sizes) for sizes in (table.shared, table.pred, table.gold)
    )
    return Counts(correct, predicted, gold)


def _b_cubed(table: Contingency) -> Counts:
    cells = table.shared.items()
    correct = math.fsum(size * size / table.pred[said] for (_, said), size in cells)
    recalled = math.fsum(size * size / table.gold[truth] for (truth, _), size in cells)
    return counts_of(correct, table.pred.total(), table.gold.total(), recalled)


def _pairwise(table: Contingency) -> Counts:
    return Counts(_pairs(table.shared.values()), _pairs(table.pred.values()), _pairs(table.gold.values()))


def _pairwise_negative(table: Contingency) -> Counts:
    rows, columns = Counter[Hashable](), Counter[Hashable]()
    for (truth, said), size in table.shared.items():
        rows[truth] += size
        columns[said] += size
    together = _pairs(rows.values()) + _pairs(columns.values()) - _pairs(table.shared.values())
    return Counts(
        _pairs([table.shared.total()]) - together, _pairs_apart(table.pred), _pairs_apart(table.gold)
    )


def _best_total(weights: Mapping[tuple[Hashable, Hashable], float]) -> float:
    from nereval.measures.assignment import best_assignment

    return math.fsum(take(list(weights.values()), best_assignment(weights)))


def _mention_ceaf(table: Contingency) -> Counts:
    return Counts(int(_best_total(table.shared)), table.pred.total(), table.gold.total())


def _entity_ceaf(table: Contingency) -> Counts:
    similarity = {
        (truth, said): 2 * size / (table.gold[truth] + table.pred[said])
        for (truth, said), size in table.shared.items()
    }
    # Equally good assignments differ in their last bits, and which is found depends on the rows' order.
    return Counts(round(_best_total(similarity), 10), len(table.pred), len(table.gold))


def _align(
    count: Callable[[Contingency], Counts],
    measure: Measure,
    gold: SpanTable,
    pred: SpanTable,
    conditions: Conditions,
) -> Alignment:
    """A key is in one cluster of a side: that of its first span."""
    found = intersect(measure, gold, pred)
    truth, said = clusters_of(gold), clusters_of(pred)
    table = Contingency(
        Counter(take(truth, [*found.gold_rows, *found.missed])),
        Counter(take(said, [*found.pred_rows, *found.spurious])),
        Counter(zip(take(truth, found.gold_rows), take(said, found.pred_rows), strict=True)),
    )
    return replace(found, total=count(table))


_COUNTS = {
    "muc": _muc,
    "b_cubed": _b_cubed,
    "pairwise": _pairwise,
    "pairwise_negative": _pairwise_negative,
    "mention_ceaf": _mention_ceaf,
    "entity_ceaf": _entity_ceaf,
}
CLUSTERING = {
    name: Matching(
        partial(_align, count), not_additive="has clusters that reach across documents", has_items=False
    )
    for name, count in _COUNTS.items()
}
