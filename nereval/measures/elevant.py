"""ELEVANT's count of links: spans are widened to words, and a label's children may stand in for it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure
from nereval.model.arguments import Argument
from nereval.model.columns import columns_of, group_rows, take
from nereval.model.document import Label
from nereval.model.problems import InputError, brief
from nereval.model.span_table import WRITTEN_ID, SpanTable
from nereval.prepare.offsets import Extent

TP, FP, FN = "tp", "fp", "fn"


class _Outcomes(NamedTuple):
    """What a label counts as, by what was predicted at its place."""

    nothing: tuple[str, ...]
    same_id: tuple[str, ...]
    other_id: tuple[str, ...]
    unknown_entity: tuple[str, ...]


class _Rules(NamedTuple):
    """One of ELEVANT's two modes."""

    by_kind_of_label: Mapping[str, _Outcomes]
    counts_unknown: bool
    """An unknown entity that is predicted away from every label is spurious."""


_UNKNOWN_IGNORED = _Rules(
    {
        "known": _Outcomes((FN,), (TP,), (FP, FN), (FN,)),
        "unknown": _Outcomes((), (), (FP,), ()),
        "optional, known": _Outcomes((), (), (FP,), ()),
        "optional, unknown": _Outcomes((), (), (FP,), ()),
        "numeric": _Outcomes((), (), (FP,), ()),
    },
    counts_unknown=False,
)
_UNKNOWN_REQUIRED = _Rules(
    {
        "known": _Outcomes((FN,), (TP,), (FP, FN), (FP, FN)),
        "unknown": _Outcomes((FN,), (), (FP, FN), (TP,)),
        "optional, known": _Outcomes((), (), (FP,), (FP,)),
        "optional, unknown": _Outcomes((), (), (FP,), ()),
        "numeric": _Outcomes((), (), (FP,), (FP,)),
    },
    counts_unknown=True,
)


def widened(text: str, start: int, end: int) -> Extent:
    """A span with the rest of its words, and with the quotes and apostrophes that touch them."""

    def is_of_word(at: int) -> bool:
        return text[at : at + 1].isalnum() or text[at : at + 1] in ("'", '"', "_")

    while start > 0 and is_of_word(start - 1):
        start -= 1
    while end < len(text) - 1 and is_of_word(end):
        end += 1
    opens_unclosed_quote = text.startswith('"', start) and text.find('"', start + 1, end) < 0
    return (start + 1 if opens_unclosed_quote else start), end


class _Document:
    """One document's labels, each with the row of its prediction."""

    def __init__(
        self, text: str, labels: Sequence[Label], pred: SpanTable, rows: Sequence[int], rules: _Rules
    ) -> None:
        self._labels = labels
        self._pred = pred
        self._rules = rules
        self._wide = [widened(text, label.start, label.end) for label in labels]
        exact = {(pred.start[row], pred.end[row]): row for row in rows}
        wide = {extent: widened(text, *extent) for extent in exact}
        at = exact | {wide[extent]: row for extent, row in exact.items()}
        known = {*self._wide, *((label.start, label.end) for label in labels)}
        self.loose = [row for extent, row in exact.items() if known.isdisjoint((extent, wide[extent]))]
        """The predictions that are at no label."""
        found = (
            at.get((label.start, label.end), at.get(own))
            for label, own in zip(labels, self._wide, strict=True)
        )
        # A mention that names no entity at all, not even an unknown one, predicts nothing.
        self.predictions = [row if row is not None and pred[WRITTEN_ID][row] else None for row in found]
        self._visited: dict[tuple[int, bool], frozenset[int]] = {}
        self._in_use: dict[int, bool] = {}

    def _is_right(self, index: int) -> bool:
        label, row = self._labels[index], self.predictions[index]
        return row is not None and not label.numeric and self._pred.entity_id[row] == label.entity_id

    def active(self, index: int, *, as_trial: bool = False) -> frozenset[int]:
        """The labels that stand for a label: itself, some of its descendants, or none.

        A child without a prediction is active if a sibling is. A trial asks that of a sibling, and so
        leaves this rule out.
        """
        if (index, as_trial) not in self._visited:
            self._visited[index, as_trial] = frozenset()  # ends a cycle of parents
            self._visited[index, as_trial] = self._visit(index, as_trial)
        return self._visited[index, as_trial]

    def _visit(self, index: int, as_trial: bool) -> frozenset[int]:
        label, itself = self._labels[index], frozenset([index])
        if self._is_right(index):
            return itself
        if below := frozenset().union(*map(self.active, label.children)):
            return below
        if label.parent is None:
            return itself
        if self.predictions[index] is not None:
            return itself if self._wide[index] != self._wide[label.parent] else frozenset()
        if as_trial:
            return frozenset()
        if label.parent not in self._in_use:
            siblings = self._labels[label.parent].children
            self._in_use[label.parent] = any(
                self.active(one, as_trial=True) for one in siblings if one != index
            )
        return itself if self._in_use[label.parent] else frozenset()

    def _has_required_descendant(self, index: int) -> bool:
        seen: set[int] = set()
        waiting = list(self._labels[index].children)
        while waiting:
            if (child := waiting.pop()) not in seen:
                seen.add(child)
                waiting += self._labels[child].children
        return any(not self._labels[child].optional for child in seen)

    def _kind_of(self, index: int) -> str:
        label = self._labels[index]
        known = "unknown" if label.entity_id is None else "known"
        is_unpredicted_root = label.parent is None and self.predictions[index] is None
        if label.optional and not (is_unpredicted_root and self._has_required_descendant(index)):
            return "numeric" if label.numeric else f"optional, {known}"
        return "known" if label.numeric else known

    def outcomes(self, index: int) -> tuple[str, ...]:
        """What an active label counts as."""
        outcomes = self._rules.by_kind_of_label[self._kind_of(index)]
        row = self.predictions[index]
        if row is None:
            return outcomes.nothing
        predicted = self._pred.entity_id[row]
        if predicted is None:
            return outcomes.unknown_entity
        return outcomes.same_id if predicted == self._labels[index].entity_id else outcomes.other_id

    def roots(self) -> list[int]:
        return [index for index, label in enumerate(self._labels) if label.parent is None]

    def predictions_of(self, indexes: Iterable[int]) -> list[int]:
        """The rows that are predicted for some labels."""
        return [row for row in take(self.predictions, indexes) if row is not None]


def _labels_of(gold: SpanTable, conditions: Conditions) -> dict[str, Sequence[Label]]:
    """ELEVANT's own labels, with the ids that are compared. Any other gold has no alternatives."""
    side = conditions.corpora.gold
    found: dict[str, Sequence[Label]] = {}
    for docid, rows in group_rows(gold.docid).items():
        document = side.source.by_docid.get(docid)
        if document is None or not document.labels:
            found[docid] = [
                Label(gold.start[row], gold.end[row], gold.entity_id[row], bool(gold.optional[row]))
                for row in gold.in_order(rows)
            ]
            continue
        extents = {(gold.start[row], gold.end[row]) for row in rows}
        if extents != {(label.start, label.end) for label in document.labels}:
            raise InputError(
                f"the spans of document {brief(docid)} are no longer the labels that ELEVANT's rules need.",
                f"Score gold as it was read, or use {Argument('measures', 'link')}.",
                side.source.name,
            )
        found[docid] = [
            replace(label, entity_id=label.entity_id and side.ids.resolve(label.entity_id))
            for label in document.labels
        ]
    return found


@dataclass
class _Rows:
    """The rows of an alignment, as the documents add to them. Gold's rows are those of all labels."""

    gold: list[int] = field(default_factory=list)
    pred: list[int] = field(default_factory=list)
    missed: list[int] = field(default_factory=list)
    spurious: list[int] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)

    def add_labels(self, document: _Document, first_row: int) -> None:
        """A root counts once, as a pair or as missed. Each active label's wrong prediction is spurious."""
        wrong = set()
        for root in document.roots():
            outcomes = {index: document.outcomes(index) for index in sorted(document.active(root))}
            wrong |= {index for index, own in outcomes.items() if FP in own}
            together = set().union(*outcomes.values())
            if FN in together:
                self.missed.append(first_row + root)
            elif together == {TP}:
                right = document.predictions_of(index for index, own in outcomes.items() if own)
                self.gold.append(first_row + root)
                self.pred.append(right[0])
        self.spurious += document.predictions_of(sorted(wrong))

    def add_loose(self, pred: SpanTable, rows: list[int], region: tuple[float, float], rules: _Rules) -> None:
        """A prediction at no label is spurious if it names an entity and is not outside the region."""
        start, end = region
        for row in rows:
            names_entity = pred.entity_id[row] or (rules.counts_unknown and pred[WRITTEN_ID][row])
            is_outside = pred.end[row] and (pred.start[row] < start or pred.end[row] > end)
            if names_entity and not is_outside:
                self.spurious.append(row)
            else:
                self.left_out.append(row)


def _align(
    rules: _Rules, measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions
) -> Alignment:
    corpora = conditions.corpora
    if corpora.unit != "char":
        raise InputError(
            "ELEVANT's rules are about characters, and these offsets count something else.",
            f"Use {Argument('measures', 'link')}.",
        )
    labels_of, rows_of = _labels_of(gold, conditions), group_rows(pred.docid)
    records: list[dict[str, object]] = []
    rows = _Rows()
    for docid in dict.fromkeys([*labels_of, *rows_of]):
        labels = labels_of.get(docid, ())
        located = [row for row in rows_of.get(docid, ()) if pred.end[row]]
        unlocated = [row for row in rows_of.get(docid, ()) if not pred.end[row]]
        document = _Document(corpora.texts.get(docid, ""), labels, pred, located, rules)
        rows.add_labels(document, first_row=len(records))
        rows.add_loose(pred, document.loose + unlocated, conditions.regions.get(docid, (0, math.inf)), rules)
        records += (
            {"docid": docid, "start": one.start, "end": one.end, "entity_id": one.entity_id} for one in labels
        )
    label_table = SpanTable(columns_of(records))
    found = Alignment.of_pairs(
        measure, label_table, pred, rows.gold, rows.pred, missed=rows.missed, spurious=rows.spurious
    )
    return replace(found, left_out=pred.take(rows.left_out))


def _matching(rules: _Rules) -> Matching:
    return Matching(partial(_align, rules), needs="text", knows_optional=True, symmetric=False)


ELEVANT = _matching(_UNKNOWN_IGNORED)
ELEVANT_REQUIRED = _matching(_UNKNOWN_REQUIRED)
