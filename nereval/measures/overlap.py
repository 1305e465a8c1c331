"""A largest one-to-one matching of overlapping spans, found by sweeping over their positions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from typing import NamedTuple

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure
from nereval.measures.exact import intersect
from nereval.model.span_table import Key, SpanTable
from nereval.model.values import Fragments


class _Stretch(NamedTuple):
    """A span as the sweep sorts it."""

    start: int
    end: int
    fragments: Fragments
    type: str
    entity_id: str
    row: int


_Pairs = Iterable[tuple[_Stretch, _Stretch]]


def _grouped(spans: SpanTable, rows: Sequence[int], fields: Sequence[str]) -> dict[Key, list[_Stretch]]:
    some = spans.take(rows)
    groups = defaultdict(list)
    for key, (_, *place), row, end in zip(some.keys(fields), some.sort_keys(), rows, some.end, strict=True):
        if end is not None:
            groups[key].append(_Stretch(*place, row))  # type: ignore[call-arg]
    return groups


def largest_matching(
    gold: SpanTable,
    gold_rows: Sequence[int],
    pred: SpanTable,
    pred_rows: Sequence[int],
    fields: Sequence[str],
    min_iou: float,
) -> dict[int, int]:
    """From gold rows to predicted ones: as many pairs as there can be that overlap and agree on `fields`."""
    predicted = _grouped(pred, pred_rows, fields)
    if not predicted:
        return {}
    pairs = {}
    for key, golds in _grouped(gold, gold_rows, fields).items():
        preds = predicted.get(key)
        if not preds:
            continue
        if min_iou or any(span.fragments for span in golds + preds):
            found = _by_graph(sorted(golds), sorted(preds), min_iou)
        elif len(golds) == 1 and len(preds) == 1:
            # Most groups are of this size, and the sweep would take several times as long on them.
            overlap = golds[0].start < preds[0].end and preds[0].start < golds[0].end
            found = [(golds[0], preds[0])] if overlap else []
        else:
            found = _by_earliest_end(sorted(golds), sorted(preds))
        for gold_span, pred_span in found:
            pairs[gold_span.row] = pred_span.row
    return pairs


def _align(
    measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions, credit: float = 1
) -> Alignment:
    """Exact matches come first, so that an overlap never takes the partner of an exact match."""
    exact = intersect(measure, gold, pred)
    fields = [name for name in measure.fields if name not in ("start", "end")]
    pairs = largest_matching(gold, exact.missed, pred, exact.spurious, fields, conditions.min_iou)
    credits = [*exact.gold_credit, *[credit] * len(pairs)]
    taken = set(pairs.values())
    return replace(
        exact,
        gold_rows=[*exact.gold_rows, *pairs.keys()],
        pred_rows=[*exact.pred_rows, *pairs.values()],
        gold_credit=credits,
        pred_credit=credits,
        missed=[row for row in exact.missed if row not in pairs],
        spurious=[row for row in exact.spurious if row not in taken],
    )


def _align_for_half_credit(
    measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions
) -> Alignment:
    return _align(measure, gold, pred, conditions, credit=0.5)


OVERLAP = Matching(_align, takes_min_iou=True)
PARTIAL = Matching(_align_for_half_credit, takes_min_iou=True)


def _by_earliest_end(gold: list[_Stretch], pred: list[_Stretch]) -> _Pairs:
    """Pair the span that ends first with the overlapping one that ends first.

    That partner overlaps no remaining span that the alternatives would not, so the choice costs nothing.
    """
    sides = gold, pred
    # Side 0 is gold. For each side: a heap of the ends and indexes of the spans that have begun, the index
    # of the next span to begin, and the spans that are paired or passed over.
    begun: tuple[list[tuple[int, int]], ...] = [], []
    following = [0, 0]
    done: set[tuple[int, int]] = set()
    for end, side, index in sorted((span.end, s, i) for s in (0, 1) for i, span in enumerate(sides[s])):
        if (side, index) in done:
            continue
        done.add((side, index))
        other = 1 - side
        while following[other] < len(sides[other]) and sides[other][following[other]].start < end:
            heappush(begun[other], (sides[other][following[other]].end, following[other]))
            following[other] += 1
        while begun[other]:
            _, partner = heappop(begun[other])
            if (other, partner) not in done:
                done.add((other, partner))
                yield (gold[index], pred[partner]) if side == 0 else (gold[partner], pred[index])
                break


def _iou(a: _Stretch, b: _Stretch) -> float:
    first, second = (span.fragments or ((span.start, span.end),) for span in (a, b))
    shared = sum(
        max(0, min(a_end, b_end) - max(a_start, b_start))
        for a_start, a_end in first
        for b_start, b_end in second
    )
    return float(shared / (sum(end - start for start, end in (*first, *second)) - shared))


def _edges(gold: list[_Stretch], pred: list[_Stretch], min_iou: float) -> Iterator[tuple[int, int]]:
    """The indexes of each gold span and prediction that overlap enough."""
    sides = gold, pred
    active: list[list[int]] = [[], []]
    for start, side, index in sorted((span.start, s, i) for s in (0, 1) for i, span in enumerate(sides[s])):
        other = 1 - side
        active[other] = [i for i in active[other] if sides[other][i].end > start]
        for partner in active[other]:
            iou = _iou(sides[side][index], sides[other][partner])
            if iou > 0 and iou >= min_iou:
                yield (index, partner) if side == 0 else (partner, index)
        active[side].append(index)


def _by_graph(gold: list[_Stretch], pred: list[_Stretch], min_iou: float) -> _Pairs:
    """A largest matching of the overlaps. The two usual shapes of graph are solved without loading SciPy."""
    edges = list(_edges(gold, pred, min_iou))
    rows, columns = [row for row, _ in edges], [column for _, column in edges]
    if len(set(rows)) == len(set(columns)) == len(edges):
        return [(gold[row], pred[column]) for row, column in edges]
    if len(set(rows)) == 1 or len(set(columns)) == 1:
        return [(gold[rows[0]], pred[columns[0]])]
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import maximum_bipartite_matching

    graph = csr_matrix(([1] * len(edges), (rows, columns)), shape=(len(gold), len(pred)))
    partners = maximum_bipartite_matching(graph, perm_type="column").tolist()
    return [(gold[row], pred[column]) for row, column in enumerate(partners) if column >= 0]
