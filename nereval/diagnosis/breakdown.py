"""A run's errors in sum: the classes with their costs, the confusions, and the strings most often wrong."""

from collections import Counter
from heapq import nsmallest

from nereval.measures.alignment import Alignment, Conditions, Measure
from nereval.measures.error_classes import CLASSES, Items, classify
from nereval.model.columns import group_rows, take
from nereval.model.confusion import confusion_table
from nereval.model.counts import Counts, Score
from nereval.model.display import Cell, Table, percent
from nereval.model.result import Model
from nereval.model.values import UNTYPED, natural
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora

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


def confusion_cells(measure: Measure, items: Items) -> list[tuple[str, str]]:
    """Each item's row and column: types, or for a measure without them, whether a span is linked."""
    if measure.has_rows:
        labels = [kind or UNTYPED for kind in items.spans.type]
    else:
        labels = [
            "mention" if not measure.needs else "linked" if found else "NIL"
            for found in items.spans.entity_id
        ]
    rows = [SPURIOUS if row is None else labels[row] for row in items.gold_rows]
    return list(zip(rows, [MISSED if row is None else labels[row] for row in items.pred_rows], strict=True))


def break_down(
    run: AlignedCorpora, name: str, alignment: Alignment, settings: Settings
) -> tuple[Breakdown, Items]:
    """Class an alignment's items, and sum the classes up."""
    items = classify(alignment, run.gold.spans, run.pred.spans, settings.min_iou)
    conditions = Conditions.of(run, settings)
    wrong = items.where(kind != "correct" for kind in items.kinds).in_order()
    by_class, details = group_rows(wrong.kinds), wrong.details()
    right = len(items.kinds) - len(wrong.kinds)
    classes = {"correct": ErrorClass(count=right, f1_if_fixed=alignment.counts.f1, details={})}
    for kind in CLASSES[1:]:
        members = by_class.get(kind, [])
        classes[kind] = ErrorClass(
            count=len(members),
            f1_if_fixed=_if_fixed(alignment, items, wrong.take(members), right, conditions).f1,
            details=dict(Counter(filter(None, take(details, members))).most_common()),
        )
    cells = Counter(confusion_cells(alignment.measure, items))
    labels = sorted({label for cell in cells for label in cell} - {MISSED, SPURIOUS}, key=natural)
    confusion = {
        row: dict.fromkeys([*labels, MISSED] if len(labels) <= 100 else (), 0) for row in (*labels, SPURIOUS)
    }
    for (row, column), size in cells.items():
        confusion[row][column] = size
    breakdown = Breakdown(
        measure=name,
        micro=alignment.counts.score(),
        classes=classes,
        confusion=confusion,
        strings=_strings(run, wrong),
        unscored=items.unscored,
    )
    return breakdown, items


def _if_fixed(
    alignment: Alignment, items: Items, members: Items, right: int, conditions: Conditions
) -> Counts:
    """The counts with one class's predictions replaced by their gold spans."""
    measure, counts = alignment.measure, alignment.counts
    added, removed = (
        [row for row in rows if row is not None] for rows in (members.gold_rows, members.pred_rows)
    )
    if not members.kinds:
        return counts
    if not measure.additive or alignment.tallies:
        predicted = {row for row in items.pred_rows if row is not None}
        if alignment.uncovered and alignment.tallies:
            # The pairs show joined predictions, and the counts are of the run's own.
            predicted = {len(alignment.gold) + row for row in alignment.tallies[1].rows}
        if alignment.tallies and not added:
            # A prediction without a gold span of its own may still earn credit, as part of another's.
            run = alignment.tallies[1]
            credited = {
                len(alignment.gold) + row for row, credit in zip(run.rows, run.credit, strict=True) if credit
            }
            removed = [row for row in removed if row not in credited]
        fixed = items.spans.take([*predicted.difference(removed), *added])
        return measure.align(alignment.gold, fixed, conditions).counts
    gained, lost = (len(measure.select(items.spans.take(rows))) for rows in (added, removed))
    # The pairs that earned partial credit are all of one class.
    partly = {kind for kind, credit in zip(items.kinds, alignment.gold_credit, strict=False) if credit != 1}
    earned = counts.correct - right if members.kinds[0] in partly else 0
    return Counts(counts.correct - earned + gained, counts.predicted - lost + gained, counts.gold)


def _strings(run: AlignedCorpora, wrong: Items) -> list[WrongString]:
    texts = run.surfaces(wrong.spans.take(wrong.lead_rows))
    top = nsmallest(
        _MOST_STRINGS, ((-size, text) for text, size in Counter(filter(None, texts)).items() if size > 1)
    )
    kinds: dict[str | None, Counter[str]] = {text: Counter() for _, text in top}
    for text, kind in zip(texts, wrong.kinds, strict=True):
        if text in kinds:
            kinds[text][kind] += 1
    return [
        WrongString(text=text, count=-size, classes=dict(kinds[text].most_common())) for size, text in top
    ]
