"""Which gold entity each prediction of a document is paired with, under the four scenarios.

The scores are those of the measures `ner`, `mention`, `partial` and `overlap`: exact matches first, and then
a largest matching. Several pairings can earn that score. The one that goes by the order of the input is
preferred, because it has nervaluate's indices.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nereval.compat.nervaluate.entities import Entity

SCENARIOS = ("strict", "partial", "ent_type", "exact")


class _Pair(NamedTuple):
    """Two entities that overlap enough. Of a prediction's pairs, the one that sorts first is the best."""

    rank: int
    """0 for an exact match, 1 for another pair that earns credit, and 2 for one that earns none."""
    distance: int
    gold: int
    pred: int
    outcome: str


def overlaps(gold: Sequence[Entity], pred: Sequence[Entity], percentage: float) -> list[tuple[int, int]]:
    """The places of each gold entity and prediction that share at least that much of the gold one."""
    return [
        (i, j)
        for j, b in enumerate(pred)
        for i, a in enumerate(gold)
        if a.start <= b.end
        and b.start <= a.end
        and 100 * (min(a.end, b.end) - max(a.start, b.start) + 1) >= percentage * (a.end - a.start + 1)
    ]


def _pair(scenario: str, gold: Entity, pred: Entity, places: tuple[int, int]) -> _Pair:
    distance = abs(gold.start - pred.start) + abs(gold.end - pred.end)
    type_is_right = gold.label == pred.label or scenario in ("partial", "exact")
    if type_is_right and not distance:
        return _Pair(0, 0, *places, "correct")
    if type_is_right and scenario == "ent_type":
        return _Pair(1, distance, *places, "correct")
    if scenario == "partial":
        return _Pair(1, 0, *places, "partial")
    return _Pair(2, 0, *places, "incorrect")


def _in_order(pairs: Sequence[_Pair]) -> list[_Pair]:
    """Each prediction in turn takes the best gold entity that is left."""
    choices = defaultdict(list)
    chosen: dict[int, _Pair] = {}
    for pair in pairs:
        choices[pair.pred].append(pair)
    for own in choices.values():
        if best := min((pair for pair in own if pair.gold not in chosen), default=None):
            chosen[best.gold] = best
    return list(chosen.values())


def _largest(pairs: Sequence[_Pair]) -> list[_Pair]:
    """As many pairs as there can be of each rank in turn."""
    from nereval.measures.assignment import best_assignment  # SciPy is slow to import.

    chosen: list[_Pair] = []
    for rank in sorted({pair.rank for pair in pairs}):
        gold, pred = {pair.gold for pair in chosen}, {pair.pred for pair in chosen}
        free = [
            pair for pair in pairs if pair.rank == rank and pair.gold not in gold and pair.pred not in pred
        ]
        if free:
            chosen += (free[at] for at in best_assignment({(pair.gold, pair.pred): 1.0 for pair in free}))
    return chosen


def _credited(pairs: Sequence[_Pair]) -> Counter[str]:
    return Counter(pair.outcome for pair in pairs if pair.outcome != "incorrect")


def _best(pairs: Sequence[_Pair]) -> list[_Pair]:
    chosen = _in_order(pairs)
    if _credited(chosen) == _credited(pairs):
        return chosen
    largest = _largest(pairs)
    return chosen if _credited(chosen) == _credited(largest) else largest


def outcomes(
    scenario: str, gold: Sequence[Entity], pred: Sequence[Entity], places: Sequence[tuple[int, int]]
) -> Iterator[tuple[str, int]]:
    """Each prediction's outcome and place, and then those of the missed gold entities."""
    chosen = _best([_pair(scenario, gold[i], pred[j], (i, j)) for i, j in places])
    of_pred = {pair.pred: pair.outcome for pair in chosen}
    found = {pair.gold for pair in chosen}
    yield from ((of_pred.get(j, "spurious"), j) for j in range(len(pred)))
    yield from (("missed", i) for i in range(len(gold)) if i not in found)
