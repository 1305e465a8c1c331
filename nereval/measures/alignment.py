"""Reduce each side to a set, intersect, and count."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from operator import itemgetter
from typing import TypeVar

from nereval.measures.measure import Key, Measure
from nereval.measures.overlap import Pair, largest_matching
from nereval.model.counts import Counts
from nereval.model.span import Span

Group = TypeVar("Group", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Matches:
    """The items of both sides, and which of them agree."""

    measure: Measure
    gold: Collection[Key]
    pred: Collection[Key]
    exact: Collection[Key]
    inexact: Sequence[Pair] = ()

    @property
    def credit(self) -> float:
        """What an inexact match earns."""
        return 0.5 if self.measure.match == "partial" else 1

    @property
    def counts(self) -> Counts:
        """The micro counts."""
        return Counts(len(self.exact) + self.credit * len(self.inexact), len(self.pred), len(self.gold))

    @property
    def found(self) -> set[Key]:
        """The gold items that were matched."""
        return {*self.exact, *(gold for gold, _ in self.inexact)}

    def by(self, group: Callable[[Key], Group]) -> dict[Group, Counts]:
        """Counts that add up to the total. A matched prediction belongs to its gold item's group."""
        gold, pred, exact = (Counter(map(group, items)) for items in (self.gold, self.pred, self.exact))
        inexact = Counter(group(item) for item, _ in self.inexact)
        pred.subtract(group(item) for _, item in self.inexact)
        pred.update(inexact)
        credit = self.credit
        return {
            name: Counts(
                exact.get(name, 0) + credit * inexact.get(name, 0), pred.get(name, 0), gold.get(name, 0)
            )
            for name in gold.keys() | (+pred).keys()
        }

    def by_type(self) -> dict[str | None, Counts]:
        """The per-type counts; none for a measure without types."""
        return self.by(itemgetter(self.measure.fields.index("type"))) if self.measure.typed else {}


def match(
    measure: Measure,
    gold: Iterable[Span],
    pred: Iterable[Span],
    *,
    min_iou: float = 0.0,
    surface: Callable[[Span], str | None] = lambda span: span.text,
) -> Matches:
    """Match two sides' spans under a measure."""
    if measure.match == "surface":
        return _by_surface(measure, list(gold), list(pred), surface)
    ours, theirs = measure.items(gold), measure.items(pred)
    exact = list(filter(ours.__contains__, theirs))
    if measure.match == "exact":
        return Matches(measure, ours, theirs, exact)
    group = itemgetter(0, 4) if measure.typed else itemgetter(0)
    left = filterfalse(theirs.__contains__, ours), filterfalse(ours.__contains__, theirs)
    return Matches(measure, ours, theirs, exact, largest_matching(*left, group, min_iou))


def _by_surface(
    measure: Measure, gold: list[Span], pred: list[Span], surface: Callable[[Span], str | None]
) -> Matches:
    """Match as `ner`, then count each string of each type once."""
    ours, theirs = ({measure.key(s): (surface(s), s.type) for s in side} for side in (gold, pred))
    exact = {ours[key] for key in ours.keys() & theirs.keys()}
    return Matches(Measure(("text", "type")), set(ours.values()), set(theirs.values()), exact)
