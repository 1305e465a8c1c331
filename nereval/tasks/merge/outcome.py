"""What becomes of each candidate for gold, after the vote and a person's decisions."""

from collections.abc import Collection, Sequence

from nereval.diagnosis.excerpts import Excerpts
from nereval.inputs.annotators import Annotators
from nereval.inputs.signature import HASH_LENGTH
from nereval.measures.crossing import overlapping_runs
from nereval.model.columns import group_rows, rows_where, take
from nereval.model.problems import InputError, brief, raise_all
from nereval.model.span import EXTENT, IDENTITY
from nereval.model.span_table import Key, SpanTable
from nereval.tasks.merge.conflicts import conflicts
from nereval.tasks.merge.decisions import MOST_ERRORS, Decision, edited_cell, key_of
from nereval.tasks.merge.result import Review
from nereval.tasks.merge.voting import CONFLICT, NO_LABEL, SETTLED, WINNER, Candidate

_FIXED_CELLS = tuple(name for name in IDENTITY if name != "docid")
"""The cells of a review that a person may not change."""


class Outcome:
    """The candidates as a table, with whether each is kept, and why it still needs a person."""

    def __init__(self, people: Annotators, marked: SpanTable, candidates: Sequence[Candidate]) -> None:
        self._people = people
        spans = marked.take([one.row for one in candidates]).replace(
            type=[one.type for one in candidates], entity_id=[one.entity_id for one in candidates]
        )
        self._excerpts = Excerpts(people.aligned, spans)
        self._voters = [one.voters for one in candidates]
        self._spans = spans.replace(votes=list(map(len, self._voters)), text=self._excerpts.surfaces)
        self._kept = [one.kept for one in candidates]
        self.reasons = [one.reason for one in candidates]
        self.decided: dict[int, bool] = {}
        """Whether to keep each candidate that has a decision."""

    def settle(self, decisions: Sequence[Decision], adjudicated: Collection[str]) -> None:
        """Apply the decisions, drop the documents that were decided in the tool, and mark the conflicts."""
        for row in rows_where(map(adjudicated.__contains__, self._spans.docid)):
            self._close(row, keep=False)
        if decisions:
            self.decided = _choices(self._spans, self._matched(decisions, adjudicated))
            self._apply_decisions()
        winners = rows_where(self._kept)
        for row in take(winners, conflicts(self._spans.take(winners), take(self._voters, winners))):
            if self.reasons[row] == SETTLED and row not in self.decided:
                self.reasons[row] = CONFLICT

    def _close(self, row: int, *, keep: bool) -> None:
        self._kept[row] = keep
        self.reasons[row] = SETTLED

    def _apply_decisions(self) -> None:
        for rows in group_rows(self._spans.keys(EXTENT)).values():
            if any(map(self.decided.get, rows)):
                # To keep one version of a label is to choose it over the span without one.
                for row in rows:
                    self._close(row, keep=self._kept[row] and self.reasons[row] != NO_LABEL)
        for row, keep in self.decided.items():
            self._close(row, keep=keep)

    def _matched(
        self, decisions: Sequence[Decision], adjudicated: Collection[str]
    ) -> list[tuple[int, Decision]]:
        """Each row of a review with its candidate. Those that cannot be applied raise together."""
        rows = {self._key(row): row for row in range(len(self._spans))}
        matched, errors = [], []
        for decision in decisions:
            row = rows.get(decision.key)
            if row is None:
                remedy = "Pass the annotators' files and the options with which the review was written."
                errors.append(decision.error(f"no span has the key {brief(decision.key)}.", remedy))
            elif error := self._objection(decision, row, adjudicated):
                errors.append(error)
            else:
                matched.append((row, decision))
        raise_all(errors[:MOST_ERRORS])
        return matched

    def _objection(self, decision: Decision, row: int, adjudicated: Collection[str]) -> InputError | None:
        """Why a row of a review cannot be applied to its candidate, if it cannot."""
        cell = edited_cell(decision, {name: self._spans[name][row] for name in _FIXED_CELLS})
        if cell and decision.keep is not False:
            remedy = "A row can only be kept or dropped. Restore the cell, or correct the span in the tool."
            return decision.error(f"the cell {cell} was changed to {brief(decision.cells[cell])}.", remedy)
        if decision.keep is not None and self._spans.docid[row] in adjudicated:
            return decision.error("this document was also decided in the tool.", "Leave the decision blank.")
        if decision.keep and not self._spans.end[row]:
            return decision.error("this string is not in the text, so it cannot be kept.", "Drop it.")
        return None

    def _key(self, row: int) -> str:
        return key_of(*(self._spans[name][row] for name in (*IDENTITY, "fragments", "text")))

    def kept_spans(self) -> SpanTable:
        return self._spans.take(rows_where(self._kept))

    def digest(self) -> str | None:
        """A hash of the decisions, for the signature."""
        if not self.decided:
            return None
        key = key_of(sorted((self._key(row), keep) for row, keep in self.decided.items()))
        return key.removeprefix("k")[:HASH_LENGTH]

    def disputes(self) -> list[Review]:
        """The open spans, and the winners that overlap them."""
        groups = (rows for rows in overlapping_runs(self._spans) if any(self.reasons[rows.start : rows.stop]))
        return [
            self._review(row, number)
            for number, rows in enumerate(groups, 1)
            for row in rows
            if self.reasons[row] or self._kept[row]
        ]

    def _review(self, row: int, dispute: int) -> Review:
        context, _ = self._excerpts.around([row])
        return Review(
            self.reasons[row] or WINNER,
            **{name: self._spans[name][row] for name in (*IDENTITY, "fragments", "text", "votes")},
            voters=self._voters[row],
            out_of=len(self._people.by_document[self._spans.docid[row]]),
            context=context,
            key=self._key(row),
            dispute=dispute,
            kept=self._kept[row],
        )


def _choices(spans: SpanTable, matched: Sequence[tuple[int, Decision]]) -> dict[int, bool]:
    """Whether to keep each decided row. A later file's choice of a label replaces an earlier's."""
    decided = {}
    kept_by: dict[Key, dict[int, str]] = {}
    for row, decision in matched:
        if decision.keep is None:
            continue
        if decision.keep:
            rivals = kept_by.setdefault((spans.docid[row], spans.start[row], spans.end[row]), {})
            for rival, file in rivals.items():
                if file != decision.file:
                    decided[rival] = False
            rivals[row] = decision.file
        decided[row] = decision.keep
    return decided
