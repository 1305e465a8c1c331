"""A measure, and the result of matching under it, from which counts, slices and error classes derive."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import not_
from typing import Literal, NamedTuple, TypeVar

from nereval.model.arguments import Argument
from nereval.model.columns import Columns, coalesce, rows_where, take
from nereval.model.counts import Counts, counts_of
from nereval.model.problems import InputError
from nereval.model.span_table import ATTRIBUTES, WRITTEN_ID, SpanTable
from nereval.model.values import Fragments
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora

Over = Literal["all", "linked", "nil", "stated", "first"]
"""Which spans are scored. `stated`: with an id or a written NIL. `first`: a document's first of an id."""
CLUSTER = "cluster"
"""The field that is an id, or for a NIL its own spelling."""
Group = TypeVar("Group", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Conditions:
    """What a matching may need besides the spans."""

    min_iou: float = 0.0
    normalize: bool = False
    corpora: AlignedCorpora = field(default_factory=lambda: AlignedCorpora([], {}, "char", []))
    """For the texts, and the unit of the offsets."""

    @property
    def regions(self) -> Mapping[str, tuple[int, int]]:
        """The annotated part of each document that was annotated only in part."""
        return self.corpora.gold.regions if self.corpora.sides else {}

    @classmethod
    def of(cls, corpora: AlignedCorpora, settings: Settings) -> "Conditions":
        return cls(settings.min_iou, settings.normalize, corpora)


@dataclass(frozen=True, slots=True)
class Matching:
    """A way to pair gold's items with the run's, and what can be done with its counts."""

    align: "Callable[[Measure, SpanTable, SpanTable, Conditions], Alignment]"
    by_equality: bool = False
    """Items match only if they are equal, so a threshold never changes a pairing."""
    needs: Literal["offsets", "code points", "text", "strings"] = "offsets"
    """Code points may come through a text. Strings may be stated, or come from a text."""
    not_additive: str = ""
    """Why the counts of documents do not add up to the whole, if they do not."""
    takes_weights: bool = False
    takes_min_iou: bool = False
    clips_to_region: bool = False
    """Of a prediction that reaches outside the annotated region, the part inside counts."""
    knows_optional: bool = False
    """It has rules of its own for optional gold and annotated regions."""
    has_items: bool = True
    """Its counts are sums over spans, so they can be given by type."""
    symmetric: bool = True
    """Swapping the sides swaps precision and recall."""


@dataclass(frozen=True, slots=True)
class Measure:
    """What has to agree for a prediction to be right: the fields, the spans it is over, and the matching."""

    fields: tuple[str, ...]
    matching: Matching
    over: Over = "all"
    rows_by_own_type: bool = False
    """Types need not agree, and there is still a row for each."""

    @property
    def typed(self) -> bool:
        """Whether types have to agree."""
        return "type" in self.fields

    @property
    def has_rows(self) -> bool:
        """Whether there is a row for each type."""
        return (self.typed and self.matching.has_items) or self.rows_by_own_type

    @property
    def has_offsets(self) -> bool:
        """Whether an item is one place in a document."""
        return "start" in self.fields

    @property
    def additive(self) -> bool:
        return not self.not_additive

    @property
    def not_additive(self) -> str:
        """Why the counts of documents do not add up to the whole, if they do not."""
        if self.matching.not_additive:
            return self.matching.not_additive
        return "" if "docid" in self.fields else "counts each item once in the corpus"

    @property
    def attributes(self) -> list[str]:
        """The fields that are keys of neleval's JSON type cell."""
        return [name.removeprefix(f"{ATTRIBUTES}.") for name in self.fields if name.startswith(ATTRIBUTES)]

    @property
    def needs(self) -> frozenset[str]:
        """The optional fields without which the measure means nothing."""
        compared = frozenset(self.fields) & {"type", "entity_id"}
        return compared if self.over in ("all", "first") else compared | {"entity_id"}

    def require_additive(self, name: str, purpose: str) -> None:
        if not self.additive:
            cause = f"{name} {self.not_additive}, so it does not add up over documents for {purpose}."
            raise InputError(cause, f"Use {Argument('measures', 'ner')}.")

    def is_over(self, spans: SpanTable) -> Iterable[object]:
        """For each span, whether the measure scores it."""
        if self.over == "all":
            return [True] * len(spans)
        if self.over == "stated":
            return coalesce(spans.entity_id, spans[WRITTEN_ID])
        if self.over == "first":
            return _are_first(spans)
        return spans.entity_id if self.over == "linked" else map(not_, spans.entity_id)

    def select(self, spans: SpanTable) -> SpanTable:
        """The spans that the measure scores, with a column for each of its fields."""
        if self.over != "all":
            spans = spans.where(self.is_over(spans))
        columns: Columns = {}
        if CLUSTER in self.fields:
            columns[CLUSTER] = coalesce(spans.entity_id, spans[WRITTEN_ID])
        for name in self.attributes:
            columns[f"{ATTRIBUTES}.{name}"] = [own and own.get(name) for own in spans[ATTRIBUTES]]
        return spans.replace(**columns) if columns else spans

    def align(self, gold: SpanTable, pred: SpanTable, conditions: Conditions | None = None) -> "Alignment":
        """Match two sides' spans."""
        return self.matching.align(self, self.select(gold), self.select(pred), conditions or Conditions())


def clusters_of(spans: SpanTable) -> list[Hashable]:
    """Each span's cluster. One without an id is a cluster of its own."""
    ids = coalesce(spans.entity_id, spans[WRITTEN_ID])
    return [row if name is None else name for row, name in enumerate(ids)]


def _are_first(spans: SpanTable) -> list[bool]:
    """The first mention of a cluster in a document is the one that starts first, and of those the longest."""
    groups = list(zip(spans.docid, clusters_of(spans), strict=True))
    located = rows_where(spans.end)
    ordered = sorted(spans.in_order(located), key=lambda row: (spans.start[row], -spans.end[row]))
    firsts = {groups[row]: row for row in reversed([*ordered, *spans.unlocated])}
    return [firsts[group] == row for row, group in enumerate(groups)]


class Tally(NamedTuple):
    """What some rows of one side add to its numerator and to its denominator."""

    rows: Sequence[int]
    credit: Sequence[float]
    size: Sequence[float]

    def by(self, groups: Sequence[Group]) -> tuple[Mapping[Group, float], Mapping[Group, float]]:
        """Each group's numerator and denominator."""
        credits, sizes = defaultdict[Group, float](int), defaultdict[Group, float](int)
        for row, credit, size in zip(*self, strict=True):
            credits[groups[row]] += credit
            sizes[groups[row]] += size
        return credits, sizes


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
    tallies: tuple[Tally, Tally] | None = None
    """Gold's and the run's, where each side is counted on its own. The pairs then only explain the errors."""
    uncovered: Callable[[int], Fragments] | None = None
    """The code points of a gold row that the run leaves readable, for a measure of coverage."""
    total: Counts | None = None
    """The counts of a measure that has no items. The pairs then only explain the errors."""
    left_out: SpanTable = field(default_factory=SpanTable)
    """The predictions that are neither right nor wrong."""

    @classmethod
    def of_pairs(
        cls,
        measure: Measure,
        gold: SpanTable,
        pred: SpanTable,
        gold_rows: list[int],
        pred_rows: list[int],
        *,
        missed: list[int],
        spurious: list[int],
    ) -> "Alignment":
        """The alignment in which every pair earns full credit."""
        credit = [1] * len(gold_rows)
        return cls(measure, gold, pred, gold_rows, pred_rows, credit, credit, missed, spurious)

    @property
    def counts(self) -> Counts:
        """The micro counts."""
        if self.total:
            return self.total
        if self.tallies:
            truth, run = self.tallies
            return counts_of(_sum(run.credit), _sum(run.size), _sum(truth.size), _sum(truth.credit))
        predicted = len(self.pred_rows) + len(self.spurious)
        gold = len(self.gold_rows) + len(self.missed)
        return counts_of(sum(self.pred_credit), predicted, gold, sum(self.gold_credit))

    def by(self, gold_groups: Sequence[Group], pred_groups: Sequence[Group]) -> dict[Group, Counts]:
        """Counts that add up to the total, given each row's group. A pair belongs to its gold item's."""
        if self.tallies:
            gold_tally, pred_tally = self.tallies
            found, support = gold_tally.by(gold_groups)
            right, size = pred_tally.by(pred_groups)
            return {
                group: counts_of(right[group], size[group], support[group], found[group])
                for group in [*support, *size]
                if size[group] or support[group]
            }
        paired = take(gold_groups, self.gold_rows)
        pairs = Counter(paired)
        predicted = pairs + Counter(take(pred_groups, self.spurious))
        gold = pairs + Counter(take(gold_groups, self.missed))

        def sums(credits: Sequence[float]) -> Mapping[Group, float]:
            if credits.count(1) == len(credits):
                return pairs
            found: defaultdict[Group, float] = defaultdict(float)
            for group, credit in zip(paired, credits, strict=True):
                found[group] += credit
            return found

        correct, recalled = sums(self.pred_credit), sums(self.gold_credit)
        return {
            group: counts_of(correct[group], predicted[group], gold[group], recalled[group])
            for group in gold | predicted
        }

    def by_type(self) -> dict[str | None, Counts]:
        """The per-type counts; none for a measure without types."""
        return self.by(self.gold.type, self.pred.type) if self.measure.has_rows else {}


def _sum(values: Sequence[float]) -> float:
    """Exact, so that the order of the rows changes nothing; and whole where all the values are."""
    whole = sum(values)
    return whole if isinstance(whole, int) else math.fsum(values)
