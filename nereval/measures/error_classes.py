"""An alignment's items in classes: what is left unmatched is paired up by what is wrong with it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, repeat
from operator import not_
from typing import cast

from nereval.measures.alignment import Alignment, Measure
from nereval.measures.exact import EXACT
from nereval.measures.overlap import largest_matching
from nereval.measures.strings import STRING
from nereval.model.columns import coalesce, rows_where, take
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable

CLASSES = ("correct", "link", "type", "boundary", "type+boundary", "missed", "spurious")
_STAGES = (
    ("link", True, ("type",)),
    ("type", True, ("entity_id",)),
    ("type", True, ()),
    ("boundary", False, ("type",)),
    ("type+boundary", False, ()),
)
"""How unmatched spans are paired, in order: the class, whether offsets are equal, and what else agrees."""


@dataclass(frozen=True)
class Items:
    """For each item, its class, its gold row and its predicted row. One of the two may be None."""

    spans: SpanTable
    """Both sides' spans."""
    kinds: list[str]
    gold_rows: list[int | None]
    pred_rows: list[int | None]
    unscored: int = 0
    """How many more items have only spans that the measure is not over."""

    @cached_property
    def lead_rows(self) -> Sequence[int]:
        """Each item's gold row, or else its predicted one."""
        return cast("Sequence[int]", coalesce(self.gold_rows, self.pred_rows))

    def take(self, items: Sequence[int]) -> "Items":
        return Items(
            self.spans, take(self.kinds, items), take(self.gold_rows, items), take(self.pred_rows, items)
        )

    def where(self, mask: Iterable[object]) -> "Items":
        return self.take(rows_where(mask))

    def in_order(self) -> "Items":
        """The items by document and place."""
        keys = list(zip(self.spans.take(self.lead_rows).sort_keys(), self.kinds, strict=True))
        return self.take(sorted(range(len(keys)), key=keys.__getitem__))

    def details(self) -> list[str | None]:
        """In what way each item's boundary or link is wrong."""
        return list(map(self._detail, self.kinds, self.gold_rows, self.pred_rows))

    def _detail(self, kind: str, gold: int | None, pred: int | None) -> str | None:
        if gold is None or pred is None or kind in ("correct", "type"):
            return None
        if kind == "link":
            ids = self.spans.entity_id
            return "wrongly NIL" if not ids[pred] else "wrong entity" if ids[gold] else "wrongly linked"
        return (
            "too short"
            if self._within(pred, gold)
            else "too long"
            if self._within(gold, pred)
            else "crossing"
        )

    def _within(self, inner: int, outer: int) -> bool:
        around = self.spans.pieces(outer)
        return all(any(a <= start and end <= b for a, b in around) for start, end in self.spans.pieces(inner))


def span_by_span(measure: Measure) -> Measure:
    """The exact measure on offsets that looks at the same labels."""
    labels = (name for name in ("type", "entity_id") if name in measure.fields)
    return replace(measure, fields=(*EXTENT, *labels), matching=EXACT)


def classify(
    alignment: Alignment, gold: SpanTable, pred: SpanTable, min_iou: float = 0.0, *, scored_only: bool = True
) -> Items:
    """The alignment's pairs are the correct items. `gold` and `pred` also have the spans it is not over."""
    measure, exact = alignment.measure, span_by_span(alignment.measure)
    gold = gold.where(map(not_, gold.optional))
    others = [side.where(map(not_, measure.is_over(side))) for side in (gold, pred)]
    unscored = replace(exact, over="all").align(others[0], others[1])
    tables = [alignment.gold, alignment.pred, *others]
    _, pred_first, other_gold_first, other_pred_first, _ = accumulate(map(len, tables), initial=0)
    spans = SpanTable.concat(tables)
    missed = spans.in_order([*alignment.missed, *(other_gold_first + row for row in unscored.missed)])
    spurious = [
        *(pred_first + row for row in alignment.spurious),
        *(other_pred_first + row for row in unscored.spurious),
    ]
    spurious = spans.in_order(spurious)
    # Weights give part of the credit for a type, and other matchings for an overlap.
    partly = "type" if measure.matching.takes_weights else "boundary"
    kinds = ["correct" if credit == 1 else partly for credit in alignment.gold_credit]
    gold_rows: list[int | None] = list(alignment.gold_rows)
    pred_rows: list[int | None] = [pred_first + row for row in alignment.pred_rows]

    labelled = _with_labels_of(measure, spans)
    for kind, same_offsets, fields in _STAGES:
        if same_offsets:
            place = ("docid", STRING) if STRING in measure.fields else EXTENT
            pairs = _alike(labelled, missed, spurious, (*place, *fields))
        else:
            pairs = largest_matching(labelled, missed, labelled, spurious, ("docid", *fields), min_iou)
        kinds += repeat(kind, len(pairs))
        gold_rows += pairs.keys()
        pred_rows += pairs.values()
        taken = set(pairs.values())
        missed, spurious = (
            [row for row in missed if row not in pairs],
            [row for row in spurious if row not in taken],
        )
    kinds += ["missed"] * len(missed) + ["spurious"] * len(spurious)
    gold_rows += [*missed, *repeat(None, len(spurious))]
    pred_rows += [*repeat(None, len(missed)), *spurious]
    items = Items(spans, kinds, gold_rows, pred_rows)
    if scored_only and measure.over != "all":
        scored = range(other_gold_first)
        items = items.where(
            (a is not None and a in scored) or (b is not None and b in scored)
            for a, b in zip(gold_rows, pred_rows, strict=True)
        )
    return replace(items, unscored=len(unscored.gold_rows) + len(kinds) - len(items.kinds))


def _with_labels_of(measure: Measure, spans: SpanTable) -> SpanTable:
    """Only what the measure looks at.

    One over linked or NIL spans that compares no ids still tells those apart.
    """
    if "entity_id" not in measure.fields:
        linked = None if measure.over == "all" else [found and "linked" for found in spans.entity_id]
        spans = spans.replace(entity_id=linked)
    return spans if measure.typed else spans.replace(type=None)


def _alike(
    spans: SpanTable, gold_rows: list[int], pred_rows: list[int], fields: Sequence[str]
) -> dict[int, int]:
    """Pair rows that agree on those fields, in their order."""
    gold_keys, pred_keys = (list(spans.take(rows).keys(fields)) for rows in (gold_rows, pred_rows))
    shared = set(gold_keys).intersection(pred_keys)
    waiting = defaultdict(list)
    for key, row in zip(reversed(pred_keys), reversed(pred_rows), strict=True):
        if key in shared:
            waiting[key].append(row)
    return {
        row: waiting[key].pop() for key, row in zip(gold_keys, gold_rows, strict=True) if waiting.get(key)
    }
