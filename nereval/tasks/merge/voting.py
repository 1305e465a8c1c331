"""The candidates for gold, and what the vote makes of each."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nereval.model.columns import group_rows
from nereval.model.span import EXTENT, IDENTITY
from nereval.model.span_table import WRITTEN_ID, SpanTable
from nereval.prepare.ids import IdRules

Vote = Literal["span", "mention"]
NO_MAJORITY, NO_LABEL, CONFLICT, WINNER = "no-majority", "no-label", "conflict", "winner"


class Candidate(NamedTuple):
    """A span that someone marked, or that is left of several once their differing labels are taken off."""

    row: int
    """One of the marked spans with these offsets."""
    type: str | None
    entity_id: str | None
    voters: list[str]
    kept: bool
    reason: str
    """Why a person should look at it, or nothing."""


@dataclass(frozen=True, slots=True)
class Ballots:
    """Everyone's spans as one sorted table, and the votes that a span of each document needs."""

    marked: SpanTable
    needed: Mapping[str, int]
    _usual: IdRules = field(default_factory=IdRules)

    def candidates(self, vote: Vote) -> list[Candidate]:
        if vote == "span":
            return [self._whole(rows) for rows in group_rows(self.marked.keys(IDENTITY)).values()]
        groups = group_rows(self.marked.keys(EXTENT)).values()
        return [candidate for rows in groups for candidate in self._by_mention(rows)]

    def _voters(self, rows: Sequence[int]) -> list[str]:
        return list(dict.fromkeys([self.marked.annotator[row] or "" for row in rows]))

    def _id(self, rows: Sequence[int]) -> str | None:
        """NIL is kept where at least half wrote it, and so is a usual spelling that all of those gave it."""
        if entity_id := self.marked.entity_id[rows[0]]:
            return entity_id
        written = [found for row in rows if (found := self.marked[WRITTEN_ID][row])]
        if 2 * len(written) < len(rows):
            return None
        return written[0] if len(set(written)) == 1 and self._usual.resolve(written[0]) is None else "NIL"

    def _has_enough(self, row: int, voters: Sequence[str]) -> bool:
        return bool(self.marked.end[row]) and len(voters) >= self.needed[self.marked.docid[row]]

    def _whole(self, rows: Sequence[int], kept: bool | None = None) -> Candidate:
        row, voters = rows[0], self._voters(rows)
        kept = self._has_enough(row, voters) if kept is None else kept
        return Candidate(
            row, self.marked.type[row], self._id(rows), voters, kept, "" if kept else NO_MAJORITY
        )

    def _by_mention(self, rows: list[int]) -> Iterator[Candidate]:
        marked, voters = self.marked, self._voters(rows)
        labels = [(marked.type[row], marked.entity_id[row]) for row in rows]
        versions = {label: [rows[i] for i in own] for label, own in group_rows(labels).items()}
        is_mention = self._has_enough(rows[0], voters)
        winners = {label for label, own in versions.items() if is_mention and 2 * len(own) > len(voters)}
        if is_mention and not winners:
            kind, entity_id = (
                self._majority(rows, column, len(voters)) for column in (marked.type, marked.entity_id)
            )
            spelt = self._id(entity_id) if entity_id else None
            rest = Candidate(
                rows[0],
                marked.type[kind[0]] if kind else None,
                spelt,
                voters,
                True,
                "" if kind and entity_id else NO_LABEL,
            )
            yield rest
            versions = {k: own for k, own in versions.items() if (k[0], self._id(own)) != (rest.type, spelt)}
        for label, own in versions.items():
            yield self._whole(own, label in winners)

    def _majority(self, rows: list[int], column: Sequence[str | None], voters: int) -> list[int]:
        """The rows with the one value that most of the voters gave, if there is one."""
        votes = Counter(value for value, _ in {(column[row], self.marked.annotator[row]) for row in rows})
        won = [value for value, count in votes.items() if 2 * count > voters]
        return [row for row in rows if column[row] == won[0]] if len(won) == 1 else []
