"""A measure, and the result of matching under it, from which counts, slices and error classes derive."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import not_
from typing import Literal, TypeVar

from nereval.model.columns import take
from nereval.model.counts import Counts, counts_of
from nereval.model.problems import InputError
from nereval.model.span_table import SpanTable

Group = TypeVar("Group", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Matching:
    """A way to pair gold's items with the run's, and what can be done with its counts."""

    align: "Callable[[Measure, SpanTable, SpanTable, float], Alignment]"
    by_equality: bool = False
    """Items match only if they are equal, so SQL can count them, and a threshold never changes a pairing."""
    needs_text: bool = False
    """The `text` column must hold the text at each span's offsets."""
    not_additive: str = ""
    """Why the counts of documents do not add up to the whole, if they do not."""


@dataclass(frozen=True, slots=True)
class Measure:
    """What has to agree for a prediction to be right: the fields, the spans it is over, and the matching."""

    fields: tuple[str, ...]
    matching: Matching
    over: Literal["all", "linked", "nil"] = "all"

    @property
    def typed(self) -> bool:
        """Whether the measure has per-type rows."""
        return "type" in self.fields

    @property
    def has_offsets(self) -> bool:
        """Whether an item is one place in a document."""
        return "start" in self.fields

    @property
    def additive(self) -> bool:
        return not self.matching.not_additive

    @property
    def needs(self) -> frozenset[str]:
        """The optional fields without which the measure means nothing."""
        linked = () if self.over == "all" else ("entity_id",)
        return frozenset({"type", "entity_id"}.intersection(self.fields).union(linked))

    def require_additive(self, name: str, purpose: str) -> None:
        if not self.additive:
            cause = (
                f"{name} {self.matching.not_additive}, so it does not add up over documents for {purpose}."
            )
            raise InputError(cause, "Use -m ner.")

    def is_over(self, spans: SpanTable) -> Iterable[object]:
        """For each span, whether the measure scores it."""
        if self.over == "all":
            return [True] * len(spans)
        return spans.entity_id if self.over == "linked" else map(not_, spans.entity_id)

    def select(self, spans: SpanTable) -> SpanTable:
        return spans if self.over == "all" else spans.where(self.is_over(spans))

    def align(self, gold: SpanTable, pred: SpanTable, min_iou: float = 0.0) -> "Alignment":
        """Match two sides' spans."""
        return self.matching.align(self, self.select(gold), self.select(pred), min_iou)


@dataclass(frozen=True, slots=True)
class Alignment:
    """Each distinct item of either side, once: in a pair, missed or spurious.

    An item is a row of its table.
    """

    measure: Measure
    gold: SpanTable
    pred: SpanTable
    gold_rows: list[int]
    pred_rows: list[int]
    gold_credit: Sequence[float]
    """What each pair adds to recall's numerator."""
    pred_credit: Sequence[float]
    """What each pair adds to precision's."""
    missed: list[int]
    spurious: list[int]

    @property
    def counts(self) -> Counts:
        """The micro counts."""
        predicted, gold = len(self.pred_rows) + len(self.spurious), len(self.gold_rows) + len(self.missed)
        return counts_of(sum(self.pred_credit), predicted, gold, sum(self.gold_credit))

    def by(self, gold_groups: Sequence[Group], pred_groups: Sequence[Group]) -> dict[Group, Counts]:
        """Counts that add up to the total, given each row's group. A pair belongs to its gold item's."""
        paired = take(gold_groups, self.gold_rows)
        pairs = Counter(paired)
        predicted, gold = (
            pairs + Counter(take(pred_groups, self.spurious)),
            pairs + Counter(take(gold_groups, self.missed)),
        )

        def sums(credits: Sequence[float]) -> Mapping[Group, float]:
            if credits.count(1) == len(credits):
                return pairs
            found: defaultdict[Group, float] = defaultdict(float)
            for group, credit in zip(paired, credits, strict=True):
                found[group] += credit
            return found

        correct, recalled = sums(self.pred_credit), sums(self.gold_credit)
        return {g: counts_of(correct[g], predicted[g], gold[g], recalled[g]) for g in gold | predicted}

    def by_type(self) -> dict[str | None, Counts]:
        """The per-type counts; none for a measure without types."""
        return self.by(self.gold.type, self.pred.type) if self.measure.typed else {}
