"""ELEVANT's count of links: spans are widened to words, and a label's children may stand in for it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure
from nereval.model.columns import columns_of, group_rows
from nereval.model.document import Label
from nereval.model.problems import InputError, brief
from nereval.model.span_table import WRITTEN_ID, SpanTable
from nereval.prepare.offsets import Extent

TP, FP, FN = "tp", "fp", "fn"
# By kind of label, what follows from no prediction, the same id, another known id and an unknown entity.
_Outcomes = dict[str, tuple[tuple[str, ...], ...]]
_UNKNOWN_IGNORED: _Outcomes = {
    "known": ((FN,), (TP,), (FP, FN), (FN,)),
    "unknown": ((), (), (FP,), ()),
    "optional, known": ((), (), (FP,), ()),
    "optional, unknown": ((), (), (FP,), ()),
    "numeric": ((), (), (FP,), ()),
}
_UNKNOWN_REQUIRED: _Outcomes = {
    "known": ((FN,), (TP,), (FP, FN), (FP, FN)),
    "unknown": ((FN,), (), (FP, FN), (TP,)),
    "optional, known": ((), (), (FP,), (FP,)),
    "optional, unknown": ((), (), (FP,), ()),
    "numeric": ((), (), (FP,), (FP,)),
}


def widened(text: str, start: int, end: int) -> Extent:
    """A span with the rest of its words, and with the quotes and apostrophes that touch them."""

    def is_of_word(at: int) -> bool:
        return text[at : at + 1].isalnum() or text[at : at + 1] in ("'", '"', "_")

    while start > 0 and is_of_word(start - 1):
        start -= 1
    while end < len(text) - 1 and is_of_word(end):
        end += 1
    return start + (text.startswith('"', start) and text.find('"', start + 1, end) < 0), end


class _Document:
    """One document's labels, each with the row of its prediction."""

    def __init__(
        self, text: str, labels: Sequence[Label], pred: SpanTable, rows: Sequence[int], outcomes: _Outcomes
    ) -> None:
        self._labels, self._pred, self._outcomes = labels, pred, outcomes
        self._wide = [widened(text, label.start, label.end) for label in labels]
        exact = {(pred.start[row], pred.end[row]): row for row in rows}
        wide = {extent: widened(text, *extent) for extent in exact}
        at = exact | {wide[extent]: row for extent, row in exact.items()}
        known = {*self._wide, *((label.start, label.end) for label in labels)}
        self.loose = [row for extent, row in exact.items() if known.isdisjoint((extent, wide[extent]))]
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
        """The labels that stand for a label: itself, some of its descendants, or none."""
        if (index, as_trial) not in self._visited:
            self._visited[index, as_trial] = frozenset()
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
        if not as_trial and label.parent not in self._in_use:
            siblings = self._labels[label.parent].children
            self._in_use[label.parent] = any(
                self.active(one, as_trial=True) for one in siblings if one != index
            )
        return itself if not as_trial and self._in_use[label.parent] else frozenset()

    def _has_required_descendant(self, index: int) -> bool:
        seen, waiting = set[int](), list(self._labels[index].children)
        while waiting:
            if (child := waiting.pop()) not in seen:
                seen.add(child)
                waiting += self._labels[child].children
        return any(not self._labels[child].optional for child in seen)

    def outcomes(self, index: int) -> tuple[str, ...]:
        """What an active label counts as."""
        label, row = self._labels[index], self.predictions[index]
        kind = "unknown" if label.entity_id is None else "known"
        if label.optional and not (
            label.parent is None and row is None and self._has_required_descendant(index)
        ):
            kind = "numeric" if label.numeric else f"optional, {kind}"
        elif label.numeric:
            kind = "known"
        none, same, other, unknown = self._outcomes[kind]
        if row is None:
            return none
        said = self._pred.entity_id[row]
        return unknown if said is None else same if said == label.entity_id else other


def _labels_of(gold: SpanTable, conditions: Conditions) -> dict[str, Sequence[Label]]:
    """ELEVANT's own labels, with the ids that are compared. Any other gold has no alternatives."""
    side, found = conditions.corpora.gold, dict[str, Sequence[Label]]()
    for docid, rows in group_rows(gold.docid).items():
        own = (document := side.source.by_docid.get(docid)) and document.labels
        if own and {(label.start, label.end) for label in own} != {
            (gold.start[row], gold.end[row]) for row in rows
        }:
            cause = (
                f"the spans of document {brief(docid)} are no longer the labels that ELEVANT's rules need."
            )
            raise InputError(cause, "Score gold as it was read, or use -m link.", side.source.name)
        found[docid] = [
            replace(label, entity_id=label.entity_id and side.ids.resolve(label.entity_id))
            for label in own or ()
        ] or [
            Label(gold.start[row], gold.end[row], gold.entity_id[row], bool(gold.optional[row]))
            for row in gold.in_order(rows)
        ]
    return found


def _align(
    outcomes: _Outcomes, measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions
) -> Alignment:
    """A root counts once, as a pair or as missed. Each active label's wrong prediction is spurious."""
    corpora = conditions.corpora
    if corpora.unit != "char":
        raise InputError(
            "ELEVANT's rules are about characters, and these offsets count something else.", "Use -m link."
        )
    labels, rows_of = _labels_of(gold, conditions), group_rows(pred.docid)
    records: list[dict[str, object]] = []
    gold_rows, pred_rows, missed, spurious, left_out = (list[int]() for _ in range(5))
    for docid in labels | dict.fromkeys(rows_of):
        own, first = labels.get(docid, ()), len(records)
        located = [row for row in rows_of.get(docid, ()) if pred.end[row]]
        document = _Document(corpora.texts.get(docid, ""), own, pred, located, outcomes)
        records += (
            {"docid": docid, "start": one.start, "end": one.end, "entity_id": one.entity_id} for one in own
        )
        wrong = set()
        for root in (index for index, label in enumerate(own) if label.parent is None):
            found = {index: document.outcomes(index) for index in sorted(document.active(root))}
            wrong |= {index for index in found if FP in found[index]}
            kinds = set().union(*found.values())
            if FN in kinds:
                missed.append(first + root)
            elif kinds == {TP}:
                gold_rows.append(first + root)
                pred_rows.append(next(document.predictions[index] or 0 for index in found if found[index]))
        spurious += (document.predictions[index] or 0 for index in sorted(wrong))
        start, end = corpora.gold.regions.get(docid, (0, math.inf))
        for row in (*document.loose, *(row for row in rows_of.get(docid, ()) if not pred.end[row])):
            counts = pred.entity_id[row] or (outcomes is _UNKNOWN_REQUIRED and pred[WRITTEN_ID][row])
            is_inside = not pred.end[row] or (start <= pred.start[row] and pred.end[row] <= end)
            (spurious if counts and is_inside else left_out).append(row)
    credit, table = [1] * len(gold_rows), SpanTable(columns_of(records))
    return Alignment(
        measure,
        table,
        pred,
        gold_rows,
        pred_rows,
        credit,
        credit,
        missed,
        spurious,
        left_out=pred.take(left_out),
    )


ELEVANT, ELEVANT_REQUIRED = (
    Matching(partial(_align, outcomes), needs="text", knows_optional=True, symmetric=False)
    for outcomes in (_UNKNOWN_IGNORED, _UNKNOWN_REQUIRED)
)
