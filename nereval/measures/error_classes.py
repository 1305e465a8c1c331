"""An alignment's items in classes: what is left unmatched is paired up by what is wrong with it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, repeat
from operator import not_
from typing import Literal, NamedTuple, cast, get_args

from nereval.measures.alignment import Alignment, Measure
from nereval.measures.exact import EXACT
from nereval.measures.overlap import largest_matching
from nereval.measures.strings import STRING
from nereval.model.columns import coalesce, rows_where, take
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable

ClassName = Literal["correct", "link", "type", "boundary", "type+boundary", "missed", "spurious"]
CLASSES: tuple[str, ...] = get_args(ClassName)
_STAGE = "stage"
"""A further column: where a linked gold span's link was lost."""


class _Round(NamedTuple):
    """One round of pairing unmatched spans."""

    kind: ClassName
    same_offsets: bool
    """Otherwise they only have to overlap."""
    agreeing: tuple[str, ...]


_ROUNDS = (
    _Round("link", same_offsets=True, agreeing=("type",)),
    _Round("type", same_offsets=True, agreeing=("entity_id",)),
    _Round("type", same_offsets=True, agreeing=()),
    _Round("boundary", same_offsets=False, agreeing=("type",)),
    _Round("type+boundary", same_offsets=False, agreeing=()),
)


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

    def without_other_spans(self) -> "Items":
        """The same items, over a table of only their own spans."""
        rows = [row for row in (*self.gold_rows, *self.pred_rows) if row is not None]
        new_row: dict[int | None, int] = {row: index for index, row in enumerate(rows)}
        gold_rows = list(map(new_row.get, self.gold_rows))
        pred_rows = list(map(new_row.get, self.pred_rows))
        return Items(self.spans.take(rows), self.kinds, gold_rows, pred_rows)

    def in_order(self) -> "Items":
        """The items by document and place."""
        keys = list(zip(self.spans.take(self.lead_rows).sort_keys(), self.kinds, strict=True))
        return self.take(sorted(range(len(keys)), key=keys.__getitem__))

    @cached_property
    def errors_in_order(self) -> "Items":
        """The items that are not correct, by document and place."""
        return self.where([kind != "correct" for kind in self.kinds]).in_order()

    def with_stages(self, by_gold_row: Mapping[int, str]) -> "Items":
        """The same items, with a stage for some of their gold spans."""
        column = list(map(by_gold_row.get, range(len(self.spans))))
        return replace(self, spans=self.spans.replace(**{_STAGE: column}))

    def stages(self) -> list[str | None]:
        """The stage of each item that has a linked gold span, under a measure with stages."""
        return take(self.spans[_STAGE], self.lead_rows)

    def details(self) -> list[str | None]:
        """In what way each item's boundary or link is wrong."""
        return list(map(self._detail, self.kinds, self.gold_rows, self.pred_rows))

    def _detail(self, kind: str, gold: int | None, pred: int | None) -> str | None:
        if gold is None or pred is None or kind in ("correct", "type"):
            return None
        if kind == "link":
            ids = self.spans.entity_id
            if not ids[pred]:
                return "wrongly NIL"
            return "wrong entity" if ids[gold] else "wrongly linked"
        if self._within(pred, gold):
            return "too short"
        return "too long" if self._within(gold, pred) else "crossing"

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
    measure = alignment.measure
    other_gold = _not_over(measure, gold.where(map(not_, gold.optional)))
    other_pred = _not_over(measure, pred)
    others = replace(span_by_span(measure), over="all").align(other_gold, other_pred)

    # The four tables become one, so a row of each is counted from that table's first.
    tables = [alignment.gold, alignment.pred, other_gold, other_pred]
    _, pred_first, other_gold_first, other_pred_first, _ = accumulate(map(len, tables), initial=0)
    spans = SpanTable.concat(tables)
    missed = alignment.missed + _shifted(others.missed, other_gold_first)
    spurious = _shifted(alignment.spurious, pred_first) + _shifted(others.spurious, other_pred_first)

    wrong = _paired_by_fault(measure, spans, spans.in_order(missed), spans.in_order(spurious), min_iou)
    unscored = len(others.gold_rows)
    if scored_only and measure.over != "all":
        scored = _with_a_row_before(wrong, other_gold_first)
        unscored += len(wrong.kinds) - len(scored.kinds)
        wrong = scored

    # Weights give part of the credit for a type, and other matchings for an overlap.
    partly = "type" if measure.matching.takes_weights else "boundary"
    return Items(
        spans,
        kinds=["correct" if credit == 1 else partly for credit in alignment.gold_credit] + wrong.kinds,
        gold_rows=[*alignment.gold_rows, *wrong.gold_rows],
        pred_rows=[*_shifted(alignment.pred_rows, pred_first), *wrong.pred_rows],
        unscored=unscored,
    )


def _not_over(measure: Measure, spans: SpanTable) -> SpanTable:
    """The spans that a measure does not score."""
    return spans.take([]) if measure.over == "all" else spans.where(map(not_, measure.is_over(spans)))


def _shifted(rows: list[int], first: int) -> list[int]:
    return [first + row for row in rows]


def _with_a_row_before(items: Items, end: int) -> Items:
    return items.where(
        (gold is not None and gold < end) or (pred is not None and pred < end)
        for gold, pred in zip(items.gold_rows, items.pred_rows, strict=True)
    )


def _paired_by_fault(
    measure: Measure, spans: SpanTable, missed: list[int], spurious: list[int], min_iou: float
) -> Items:
    """Each round pairs what the rounds before it left. The rest stays missed or spurious."""
    labelled = _with_labels_of(measure, spans)
    place = ("docid", STRING) if STRING in measure.fields else EXTENT
    kinds: list[str] = []
    gold_rows: list[int | None] = []
    pred_rows: list[int | None] = []
    for pairing in _ROUNDS:
        if pairing.same_offsets:
            pairs = _alike(labelled, missed, spurious, (*place, *pairing.agreeing))
        else:
            pairs = largest_matching(
                labelled, missed, labelled, spurious, ("docid", *pairing.agreeing), min_iou
            )
        kinds += repeat(pairing.kind, len(pairs))
        gold_rows += pairs.keys()
        pred_rows += pairs.values()
        taken = set(pairs.values())
        missed = [row for row in missed if row not in pairs]
        spurious = [row for row in spurious if row not in taken]
    kinds += ["missed"] * len(missed) + ["spurious"] * len(spurious)
    gold_rows += [*missed, *repeat(None, len(spurious))]
    pred_rows += [*repeat(None, len(missed)), *spurious]
    return Items(spans, kinds, gold_rows, pred_rows)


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
