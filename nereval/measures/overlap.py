"""A largest one-to-one matching of overlapping spans, found by sweeping over their positions."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heappop, heappush
from typing import Any

from nereval.measures.measure import Key

Pair = tuple[Key, Key]
"""Keys start with docid, start, end and fragments."""


def _order(key: Key) -> tuple[Any, ...]:
    return key[1], key[2], key[3] or (), tuple(value or "" for value in key[4:])


def largest_matching(
    gold: Iterable[Key], pred: Iterable[Key], group: Callable[[Key], Hashable], min_iou: float = 0.0
) -> list[Pair]:
    """As many (gold, prediction) pairs as there can be, each overlapping and within one group."""
    groups: defaultdict[Hashable, tuple[list[Key], list[Key]]] = defaultdict(lambda: ([], []))
    for key in gold:
        groups[group(key)][0].append(key)
    for key in pred:
        if (sides := groups.get(group(key))) is not None:
            sides[1].append(key)
    pairs: list[Pair] = []
    for ours, theirs in groups.values():
        if theirs:
            ours.sort(key=_order)
            theirs.sort(key=_order)
            plain = not min_iou and not any(key[3] for key in ours + theirs)
            pairs += _by_earliest_end(ours, theirs) if plain else _by_graph(ours, theirs, min_iou)
    return pairs


def _by_earliest_end(gold: list[Key], pred: list[Key]) -> Iterator[Pair]:
    """Pair the span that ends first with the overlapping one that ends first.

    That partner overlaps no remaining span that the alternatives would not, so the choice costs nothing.
    """
    sides = gold, pred
    begun: tuple[list[tuple[int, int]], ...] = [], []
    following = [0, 0]
    done: set[tuple[int, int]] = set()
    for end, side, index in sorted((key[2], s, i) for s in (0, 1) for i, key in enumerate(sides[s])):
        if (side, index) in done:
            continue
        done.add((side, index))
        other = 1 - side
        while following[other] < len(sides[other]) and sides[other][following[other]][1] < end:
            heappush(begun[other], (sides[other][following[other]][2], following[other]))
            following[other] += 1
        while begun[other]:
            partner = heappop(begun[other])[1]
            if (other, partner) not in done:
                done.add((other, partner))
                yield (gold[index], pred[partner]) if side == 0 else (gold[partner], pred[index])
                break


def _iou(a: Key, b: Key) -> float:
    ours, theirs = (key[3] or (key[1:3],) for key in (a, b))
    shared = sum(max(0, min(e, f) - max(s, t)) for s, e in ours for t, f in theirs)
    return float(shared / (sum(end - start for start, end in (*ours, *theirs)) - shared))


def _edges(gold: list[Key], pred: list[Key], min_iou: float) -> Iterator[tuple[int, int]]:
    sides = gold, pred
    active: list[list[int]] = [[], []]
    for start, side, index in sorted((key[1], s, i) for s in (0, 1) for i, key in enumerate(sides[s])):
        other = 1 - side
        active[other] = [i for i in active[other] if sides[other][i][2] > start]
        for partner in active[other]:
            iou = _iou(sides[side][index], sides[other][partner])
            if iou > 0 and iou >= min_iou:
                yield (index, partner) if side == 0 else (partner, index)
        active[side].append(index)


def _by_graph(gold: list[Key], pred: list[Key], min_iou: float) -> list[Pair]:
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
