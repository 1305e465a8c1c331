"""A run's errors in sum: the classes with their costs, the confusions, and the strings most often wrong."""

from collections import Counter
from heapq import nsmallest
from itertools import compress

from nereval.measures.alignment import Alignment, Conditions, Measure
from nereval.measures.error_classes import CLASSES, Items, classify
from nereval.measures.stages import STAGE_MEANINGS, STAGES, has_stages, stages_of
from nereval.model.arguments import Argument
from nereval.model.columns import group_rows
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
_MOST_DENSE_LABELS = 100
"""With more labels than this, the confusion matrix leaves its zeros out."""


class ErrorClass(Model):
    """How many items a class has, and the F1 with that class alone put right.

    Attributes:
        count: How many items the class has.
        f1_if_fixed: The F1 if these items alone were put right.
        details: The count of each kind within the class, such as `too short`.
    """

    count: int
    f1_if_fixed: float
    details: dict[str, int]


class WrongString(Model):
    """A string that is often wrong.

    Attributes:
        text: The string.
        count: How often it is wrong.
        classes: That count by error class.
    """

    text: str
    count: int
    classes: dict[str, int]


class Breakdown(Model):
    """A run's errors in sum.

    Attributes:
        measure: The measure's name.
        micro: The score over all items.
        classes: Each error class, by name.
        confusion: `confusion[gold][predicted]`, with the row `(spurious)` and the column `(missed)`.
        strings: The strings that are most often wrong.
        unscored: Items with only spans that the measure is not over, such as NIL ones under `link`.
        stages: How many linked gold spans are at each stage, under a measure that compares the ids of spans.
    """

    measure: str
    micro: Score
    classes: dict[str, ErrorClass]
    confusion: dict[str, dict[str, int]]
    strings: list[WrongString]
    unscored: int
    stages: dict[str, int] | None = None

    def summary(self) -> list[Table]:
        """The classes by cost, the stages, the confusion matrix and the strings most often wrong."""
        gold_labels = [label for label in self.confusion if label != SPURIOUS]
        tables = [self._classes_table()]
        if self.stages and any(self.stages.values()):
            tables.append(_stages_table(self.stages))
        tables.append(confusion_table("Confusion", self.confusion, [*gold_labels, MISSED]))
        if self.strings:
            rows = [_string_cells(string) for string in self.strings]
            tables.append(Table("Strings most often wrong", ("String", "Errors", "Mostly"), rows))
        return tables

    def _classes_table(self) -> Table:
        errors = {name: found for name, found in self.classes.items() if name != "correct"}
        rows: list[list[Cell]] = []
        notes = []
        for name in sorted(errors, key=lambda name: -errors[name].f1_if_fixed):
            found = errors[name]
            if found.count:
                gain = percent(found.f1_if_fixed - self.micro.f1, signed=True)
                rows.append([name, found.count, percent(found.f1_if_fixed), gain, MEANINGS[name]])
            if found.details:
                details = ", ".join(f"{count:,} {detail}" for detail, count in found.details.items())
                notes.append(f"{name}: {details}.")
        rows.append(["correct", self.classes["correct"].count, None, None, ""])
        if self.unscored:
            notes.append(
                f"{self.unscored:,} more items have only spans that {self.measure} does not score; "
                f"{Argument('measures', 'link-all')} includes them."
            )
        title = f"Errors under {self.measure}, costliest first. F1 is {percent(self.micro.f1)}"
        return Table(title, ("Class", "Count", "F1 if fixed", "Gain", "Meaning"), rows, 1, notes)


def _stages_table(stages: dict[str, int]) -> Table:
    linked = sum(stages.values())
    rows: list[list[Cell]] = [
        [name, count, percent(count / linked), STAGE_MEANINGS[name]] for name, count in stages.items()
    ]
    return Table(f"Stages of {linked:,} linked gold spans", ("Stage", "Count", "Share", "Meaning"), rows)


def _string_cells(string: WrongString) -> list[Cell]:
    text = string.text if len(string.text) <= 32 else string.text[:31] + "…"
    commonest = list(string.classes.items())[:2]
    return [text, string.count, ", ".join(f"{count} {kind}" for kind, count in commonest)]


def confusion_cells(measure: Measure, items: Items) -> list[tuple[str, str]]:
    """Each item's row and column: types, or for a measure without them, whether a span is linked."""
    if measure.has_rows:
        labels = [kind or UNTYPED for kind in items.spans.type]
    elif measure.needs:
        labels = ["linked" if entity_id else "NIL" for entity_id in items.spans.entity_id]
    else:
        labels = ["mention"] * len(items.spans)
    rows = [SPURIOUS if row is None else labels[row] for row in items.gold_rows]
    columns = [MISSED if row is None else labels[row] for row in items.pred_rows]
    return list(zip(rows, columns, strict=True))


def break_down(
    run: AlignedCorpora, name: str, alignment: Alignment, settings: Settings
) -> tuple[Breakdown, Items]:
    """Class an alignment's items, and sum the classes up."""
    items = classify(alignment, run.gold.spans, run.pred.spans, settings.min_iou)
    stages = None
    if has_stages(alignment.measure):
        by_gold_row = stages_of(alignment, run.pred.spans)
        items = items.with_stages(by_gold_row)
        stages = dict.fromkeys(STAGES, 0) | Counter[str](by_gold_row.values())
    breakdown = Breakdown(
        measure=name,
        micro=alignment.counts.score(),
        classes=_classes(_Fixes(alignment, items, Conditions.of(run, settings)), items),
        confusion=_confusion(alignment.measure, items),
        strings=_strings(run, items.errors_in_order),
        unscored=items.unscored,
        stages=stages,
    )
    return breakdown, items


class _Fixes:
    """The counts with one class's predictions replaced by their gold spans."""

    def __init__(self, alignment: Alignment, items: Items, conditions: Conditions) -> None:
        self._alignment = alignment
        self._items = items
        self._conditions = conditions
        self.unfixed = alignment.counts
        self.right = len(items.kinds) - len(items.errors_in_order.kinds)
        credits = zip(items.kinds, alignment.gold_credit, strict=False)
        self._partly_right = next((kind for kind, credit in credits if credit != 1), None)
        """The pairs that earned partial credit are all of this class."""

    def counts(self, kind: str, members: Items) -> Counts:
        if not members.kinds:
            return self.unfixed
        added = [row for row in members.gold_rows if row is not None]
        removed = [row for row in members.pred_rows if row is not None]
        if self._alignment.tallies or not self._alignment.measure.additive:
            return self._aligned_again(added, removed)
        now = self.unfixed
        gained, lost = self._scored(added), self._scored(removed)
        partial_credit = now.correct - self.right if kind == self._partly_right else 0
        return Counts(now.correct - partial_credit + gained, now.predicted - lost + gained, now.gold)

    def _scored(self, rows: list[int]) -> int:
        """How many of some rows the measure is over."""
        measure = self._alignment.measure
        return len(rows) if measure.over == "all" else len(measure.select(self._items.spans.take(rows)))

    def _aligned_again(self, added: list[int], removed: list[int]) -> Counts:
        """For a measure in which one span can change what another earns."""
        alignment = self._alignment
        predicted = {row for row in self._items.pred_rows if row is not None}
        if alignment.tallies:
            _, tally = alignment.tallies
            tallied = [len(alignment.gold) + row for row in tally.rows]
            if alignment.uncovered:
                # The pairs show joined predictions, and the counts are of the run's own.
                predicted = set(tallied)
            if not added:
                # A prediction without a gold span of its own may still earn credit, as part of another's.
                credited = set(compress(tallied, tally.credit))
                removed = [row for row in removed if row not in credited]
        fixed = self._items.spans.take([*predicted.difference(removed), *added])
        return alignment.measure.align(alignment.gold, fixed, self._conditions).counts


def _classes(fixes: _Fixes, items: Items) -> dict[str, ErrorClass]:
    wrong = items.errors_in_order
    by_class = group_rows(wrong.kinds)
    classes = {"correct": ErrorClass(count=fixes.right, f1_if_fixed=fixes.unfixed.f1, details={})}
    for kind in CLASSES:
        if kind != "correct":
            members = wrong.take(by_class.get(kind, []))
            classes[kind] = ErrorClass(
                count=len(members.kinds),
                f1_if_fixed=fixes.counts(kind, members).f1,
                details=dict(Counter(filter(None, members.details())).most_common()),
            )
    return classes


def _confusion(measure: Measure, items: Items) -> dict[str, dict[str, int]]:
    cells = Counter(confusion_cells(measure, items))
    labels = sorted({label for cell in cells for label in cell} - {MISSED, SPURIOUS}, key=natural)
    columns = [*labels, MISSED] if len(labels) <= _MOST_DENSE_LABELS else []
    confusion = {row: dict.fromkeys(columns, 0) for row in (*labels, SPURIOUS)}
    for (row, column), size in cells.items():
        confusion[row][column] = size
    return confusion


def _strings(run: AlignedCorpora, wrong: Items) -> list[WrongString]:
    texts = run.surfaces(wrong.spans.take(wrong.lead_rows))
    sizes = Counter(filter(None, texts))
    repeated = [text for text, size in sizes.items() if size > 1]
    top = nsmallest(_MOST_STRINGS, repeated, key=lambda text: (-sizes[text], text))
    kinds: dict[str | None, Counter[str]] = {text: Counter() for text in top}
    for text, kind in zip(texts, wrong.kinds, strict=True):
        if text in kinds:
            kinds[text][kind] += 1
    return [
        WrongString(text=text, count=sizes[text], classes=dict(kinds[text].most_common())) for text in top
    ]
