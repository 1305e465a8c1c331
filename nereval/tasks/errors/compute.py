"""Why a run is wrong: each error's class, and what each class costs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated, Any, Unpack

from pydantic import Field

from nereval.diagnosis.diagnose import diagnose
from nereval.diagnosis.excerpts import Shown, excerpt, marked
from nereval.inputs.loading import open_context, read_pair
from nereval.measures.alignment import match
from nereval.measures.classes import CLASSES, Item, classify
from nereval.measures.measure import MEASURES, Measure, named
from nereval.model.counts import Score
from nereval.model.display import Cell, Table, percent
from nereval.model.problems import InputError, choice
from nereval.model.result import Model, Result
from nereval.model.runtime import paused_gc
from nereval.model.span import Span
from nereval.model.values import UNTYPED, many, to_id, to_type
from nereval.options.schema import Options
from nereval.options.settings import Settings
from nereval.prepare.aligned import Frame
from nereval.tasks.compare.compute import common_measures
from nereval.tasks.score.compute import matches_of
from nereval.tasks.score.result import natural
from nereval.tasks.tokens.compute import confusion_table

MISSED, SPURIOUS = "(missed)", "(spurious)"
MEANINGS = {
    "correct": "right",
    "link": "right span, wrong id",
    "type": "right span, wrong type",
    "boundary": "overlaps gold",
    "type+boundary": "overlaps gold, wrong type",
    "missed": "nothing predicted there",
    "spurious": "nothing in gold there",
}
_MOST_STRINGS = 10


class ErrorClass(Model):
    """How many items a class has, and the F1 with that class alone put right."""

    count: int
    f1_if_fixed: float
    details: dict[str, int]


class WrongString(Model):
    """A string that is often wrong."""

    text: str
    count: int
    classes: dict[str, int]


@dataclass(frozen=True, slots=True)
class ErrorItem:
    """A gold span with the prediction that stands for it, or one of the two alone."""

    kind: Annotated[str, Field(serialization_alias="class")]
    detail: str | None
    docid: str
    gold: Shown | None
    pred: Shown | None
    context: str | None


class Breakdown(Model):
    """A run's errors in sum."""

    measure: str
    micro: Score
    classes: dict[str, ErrorClass]
    confusion: dict[str, dict[str, int]]
    """`confusion[gold][predicted]`, with the row `(spurious)` and the column `(missed)`."""
    strings: list[WrongString]
    unscored: int
    """Items with only spans that the measure is not over, such as NIL ones under `link`."""

    def summary(self) -> list[Table]:
        """The classes by cost, the confusion matrix and the strings most often wrong."""
        ordered = sorted(
            self.classes.items(), key=lambda entry: (entry[0] == "correct", -entry[1].f1_if_fixed)
        )
        rows: list[list[Cell]] = [
            [
                name,
                found.count,
                percent(found.f1_if_fixed),
                percent(found.f1_if_fixed - self.micro.f1, signed=True),
                MEANINGS[name],
            ]
            for name, found in ordered
            if found.count and name != "correct"
        ]
        rows.append(["correct", self.classes["correct"].count, None, None, ""])
        notes = [
            f"{name}: {', '.join(f'{count:,} {detail}' for detail, count in found.details.items())}."
            for name, found in ordered
            if found.details
        ]
        if self.unscored:
            notes.append(
                f"{self.unscored:,} more items have only spans that {self.measure} does not score; "
                "-m link-all includes them."
            )
        title = f"Errors under {self.measure}, costliest first. F1 is {percent(self.micro.f1)}"
        tables = [Table(title, ("Class", "Count", "F1 if fixed", "Gain", "Meaning"), rows, 1, notes)]
        tables.append(confusion_table("Confusion", self.confusion, [*list(self.confusion)[:-1], MISSED]))
        if self.strings:
            rows = [
                [
                    s.text if len(s.text) <= 32 else s.text[:31] + "…",
                    s.count,
                    ", ".join(f"{n} {kind}" for kind, n in list(s.classes.items())[:2]),
                ]
                for s in self.strings
            ]
            tables.append(Table("Strings most often wrong", ("String", "Errors", "Mostly"), rows))
        return tables


class Errors(Breakdown, Result):
    """A run's errors in sum, and one by one. Filters narrow `items`; the sums are of the whole run."""

    items: list[ErrorItem]
    examples: int = Field(10, exclude=True)

    def tables(self) -> list[Table]:
        wrong = [item for item in self.items if item.kind != "correct"] or self.items
        # Take the classes in turn, so that the first examples show each of them.
        by_class = ([item for item in wrong if item.kind == kind][: self.examples] for kind in CLASSES)
        first = [item for turn in zip_longest(*by_class) for item in turn if item][: self.examples]
        rows: list[list[Cell]] = [
            [", ".join(filter(None, (item.kind, item.detail))), item.docid, self._both(item)]
            for item in sorted(first, key=lambda item: CLASSES.index(item.kind))
        ]
        note = "--examples N shows more, --class, --type and --docid narrow them, and -o FILE.csv holds all."
        examples = Table(
            f"Examples: {len(rows):,} of {len(wrong):,}",
            ("Class", "Document", "Context"),
            rows,
            notes=[note] if len(rows) < len(wrong) else [],
            prose=True,
        )
        return [*self.summary(), examples] if self.examples else self.summary()

    def _both(self, item: ErrorItem) -> str:
        nil = "NIL" if "entity_id" in MEASURES[self.measure].needs else None
        return (
            f"gold: {marked(item.context, [item.gold], nil)}\npred: {marked(item.context, [item.pred], nil)}"
        )

    def records(self) -> Table:
        parts = ("start", "end", "type", "entity_id", "text")
        rows: list[list[Cell]] = [
            [
                item.kind,
                item.detail,
                item.docid,
                *(getattr(side, part, None) for side in (item.gold, item.pred) for part in parts),
                item.context,
            ]
            for item in self.items
        ]
        columns = (
            "class",
            "detail",
            "docid",
            *(f"{side}_{part}" for side in ("gold", "pred") for part in parts),
            "context",
        )
        return Table("", columns, rows)


def confusion_cell(measure: Measure, item: Item) -> tuple[str, str]:
    """An item's row and column: types, or for a measure without them, whether a span is linked."""

    def label(span: Span) -> str:
        if measure.typed:
            return span.type or UNTYPED
        return "mention" if not measure.needs else "linked" if span.entity_id else "NIL"

    return label(item.gold) if item.gold else SPURIOUS, label(item.pred) if item.pred else MISSED


def break_down(frame: Frame, name: str, measure: Measure, options: Settings) -> tuple[Breakdown, list[Item]]:
    """Classify a frame's spans, and sum the classes up."""
    counts = matches_of(frame, measure, options).counts
    everything = classify(measure, frame.gold.spans, frame.pred.spans, options.min_iou)
    items = [
        item for item in everything if measure.over == "all" or any(measure.select(filter(None, item[1:])))
    ]
    by_class: dict[str, list[Item]] = {kind: [] for kind in CLASSES}
    for item in items:
        by_class[item.kind].append(item)
    classes = {}
    for kind, members in by_class.items():
        fixed = counts
        if members and kind != "correct":
            spans = filter(None, (item.gold if item.kind == kind else item.pred for item in items))
            fixed = match(
                measure, frame.gold.spans, spans, min_iou=options.min_iou, surface=frame.surface
            ).counts
        details = Counter(filter(None, (item.detail for item in members)))
        classes[kind] = ErrorClass(
            count=len(members), f1_if_fixed=fixed.f1, details=dict(details.most_common())
        )
    cells = Counter(confusion_cell(measure, item) for item in items)
    labels = sorted({label for cell in cells for label in cell} - {MISSED, SPURIOUS}, key=natural)
    confusion = {
        row: dict.fromkeys([*labels, MISSED] if len(labels) <= 100 else (), 0) for row in (*labels, SPURIOUS)
    }
    for (row, column), count in cells.items():
        confusion[row][column] = count
    breakdown = Breakdown(
        measure=name,
        micro=counts.score(),
        classes=classes,
        confusion=confusion,
        strings=_strings(frame, items),
        unscored=len(everything) - len(items),
    )
    return breakdown, items


def _strings(frame: Frame, items: Sequence[Item]) -> list[WrongString]:
    wrong = [
        (text, item.kind) for item in items if item.kind != "correct" and (text := frame.surface(item.span))
    ]
    top = sorted(Counter(text for text, _ in wrong).items(), key=lambda entry: (-entry[1], entry[0]))[
        :_MOST_STRINGS
    ]
    kinds: dict[str, Counter[str]] = {text: Counter() for text, _ in top}
    for text, kind in wrong:
        if text in kinds:
            kinds[text][kind] += 1
    return [
        WrongString(text=text, count=count, classes=dict(kinds[text].most_common()))
        for text, count in top
        if count > 1
    ]


@paused_gc()
def errors(
    gold: Any,
    pred: Any = None,
    *,
    measures: str | Iterable[str] | None = None,
    classes: str | Iterable[str] | None = None,
    types: str | Iterable[str] | None = None,
    docids: Any = None,
    examples: int = 10,
    **options: Unpack[Options],
) -> Errors:
    """Put every span in one error class, under one measure. `classes`, `types` and `docids` narrow the items.

    >>> found = errors([("d", 0, 8, "PER")], [("d", 0, 3, "PER")])
    >>> found.items[0].kind, found.items[0].detail, found.classes["boundary"].f1_if_fixed
    ('boundary', 'too short', 1.0)
    """
    names = list(named(measures))
    if len(names) > 1:
        raise InputError("errors are classed under one measure at a time.", "Pass one -m.")
    kinds = {kind for kind in many(classes) if choice("class", kind, MEANINGS)}
    wanted_types, wanted_ids = set(map(to_type, many(types))), set(map(to_id, many(docids)))
    context = open_context(options, gold, pred)
    reference, frame = read_pair(gold, pred, context)
    measure = common_measures([frame], names, frame.notices)
    [(name, chosen)] = measure.items()
    breakdown, items = break_down(frame, name, chosen, context.options)
    diagnose(frame, measure, {name: breakdown.micro.counts}, context.options)
    shown = []
    for item in items:
        if (
            (not kinds or item.kind in kinds)
            and (not wanted_ids or item.span.docid in wanted_ids)
            and (
                not wanted_types or any(span and span.type in wanted_types for span in (item.gold, item.pred))
            )
        ):
            around, (ours, theirs) = excerpt(frame, item[1:])
            shown.append(ErrorItem(item.kind, item.detail, item.span.docid, ours, theirs, around))
    return Errors(
        signature=reference.signature(measures=name),
        notices=list(frame.notices),
        items=shown,
        examples=examples,
        **dict(breakdown),
    )
