"""Every distinct span in exactly one item: a pair, a miss or a spurious prediction."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from operator import itemgetter
from typing import NamedTuple

from nereval.measures.measure import Key, Measure
from nereval.measures.overlap import largest_matching
from nereval.model.span import EXTENT, Span, in_order

CLASSES = ("correct", "link", "type", "boundary", "type+boundary", "missed", "spurious")


class Item(NamedTuple):
    """A gold span and the prediction that stands for it. One of them may be absent."""

    kind: str
    gold: Span | None
    pred: Span | None

    @property
    def span(self) -> Span:
        """The gold span, or else the predicted one."""
        return self.gold or self.pred  # type: ignore[return-value]

    @property
    def detail(self) -> str | None:
        """In what way a boundary or a link is wrong."""
        gold, pred = self.gold, self.pred
        if gold is None or pred is None:
            return None
        if self.kind == "link":
            return (
                "wrongly NIL"
                if not pred.entity_id
                else "wrong entity"
                if gold.entity_id
                else "wrongly linked"
            )
        if not self.kind.endswith("boundary"):
            return None
        return "too short" if _within(pred, gold) else "too long" if _within(gold, pred) else "crossing"


def _within(inner: Span, outer: Span) -> bool:
    return all(any(a <= start and end <= b for a, b in outer.pieces) for start, end in inner.pieces)


def classify(
    measure: Measure, gold: Iterable[Span], pred: Iterable[Span], min_iou: float = 0.0
) -> list[Item]:
    """Pair the spans class by class, looking only at the fields that the measure has."""
    typed, linked, nil_only = measure.typed, "entity_id" in measure.fields, measure.over != "all"

    def key(span: Span) -> Key:
        link = span.entity_id if linked else "linked" if nil_only and span.entity_id else None
        return span.docid, span.start, span.end, span.fragments, span.type if typed else None, link

    ours, theirs = (
        {key(span): span for span in sorted(side, key=in_order, reverse=True)} for side in (gold, pred)
    )
    items: list[Item] = []

    def take(kind: str, pairs: Iterable[tuple[Key, Key]]) -> None:
        items.extend(Item(kind, ours.pop(a), theirs.pop(b)) for a, b in list(pairs))

    def alike(part: Callable[[Key], Hashable]) -> Iterable[tuple[Key, Key]]:
        waiting = defaultdict(list)
        for candidate in theirs:
            waiting[part(candidate)].append(candidate)
        return ((a, found.pop()) for a in reversed(ours) if (found := waiting.get(part(a))))

    extent = range(len(EXTENT))
    take("correct", ((same, same) for same in ours.keys() & theirs.keys()))
    take("link", alike(itemgetter(*extent, 4)))
    take("type", alike(itemgetter(*extent, 5)))
    take("type", alike(itemgetter(*extent)))
    take("boundary", largest_matching(ours, theirs, itemgetter(0, 4), min_iou))
    take("type+boundary", largest_matching(ours, theirs, itemgetter(0), min_iou))
    items += [Item("missed", span, None) for span in ours.values()]
    items += [Item("spurious", None, span) for span in theirs.values()]
    return sorted(items, key=lambda item: (in_order(item.span), item.kind))
