"""The candidates for gold, and what the vote makes of each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nereval.model.columns import group_rows, take
from nereval.model.span import EXTENT, IDENTITY
from nereval.model.span_table import WRITTEN_ID, SpanTable
from nereval.prepare.ids import IdRules

Vote = Literal["span", "mention"]

# The reasons for a person to look at a span.
NO_MAJORITY = "no-majority"
NO_LABEL = "no-label"
CONFLICT = "conflict"
WINNER = "winner"
SETTLED = ""


class Candidate(NamedTuple):
    """A span that someone marked, or that is left of several once their differing labels are taken off."""

    row: int
    """One of the marked spans with these offsets."""
    type: str | None
    entity_id: str | None
    voters: list[str]
    kept: bool
    reason: str
    """Why a person should look at it, or `SETTLED`."""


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
        is_usual = len(set(written)) == 1 and self._usual.resolve(written[0]) is None
        return written[0] if is_usual else "NIL"

    def _has_enough(self, row: int, voters: Sequence[str]) -> bool:
        return bool(self.marked.end[row]) and len(voters) >= self.needed[self.marked.docid[row]]

    def _whole(self, rows: Sequence[int], kept: bool | None = None) -> Candidate:
        """Equal spans as one candidate. Unless `kept` says otherwise, it is kept if it has enough votes."""
        row = rows[0]
        voters = self._voters(rows)
        if kept is None:
            kept = self._has_enough(row, voters)
        reason = SETTLED if kept else NO_MAJORITY
        return Candidate(row, self.marked.type[row], self._id(rows), voters, kept, reason)

    def _by_mention(self, rows: list[int]) -> list[Candidate]:
        """The candidates at one pair of offsets: each version of the label, and perhaps their common part."""
        voters = self._voters(rows)
        labels = [(self.marked.type[row], self.marked.entity_id[row]) for row in rows]
        versions = [take(rows, members) for members in group_rows(labels).values()]
        is_mention = self._has_enough(rows[0], voters)
        found = [self._whole(own, is_mention and 2 * len(own) > len(voters)) for own in versions]
        if not is_mention or any(one.kept for one in found):
            return found
        common = self._common_part(rows, voters)
        others = [one for one in found if (one.type, one.entity_id) != (common.type, common.entity_id)]
        return [common, *others]

    def _common_part(self, rows: list[int], voters: list[str]) -> Candidate:
        """The mention with the type, and with the id, if most of its voters gave the same."""
        with_type = self._majority(rows, self.marked.type, len(voters))
        with_id = self._majority(rows, self.marked.entity_id, len(voters))
        return Candidate(
            row=rows[0],
            type=self.marked.type[with_type[0]] if with_type else None,
            entity_id=self._id(with_id) if with_id else None,
            voters=voters,
            kept=True,
            reason=SETTLED if with_type and with_id else NO_LABEL,
        )

    def _majority(self, rows: list[int], column: Sequence[str | None], voters: int) -> list[int]:
        """The rows with the one value that most of the voters gave, if there is one."""
        votes = Counter(value for value, _ in {(column[row], self.marked.annotator[row]) for row in rows})
        won = [value for value, count in votes.items() if 2 * count > voters]
        return [row for row in rows if column[row] == won[0]] if len(won) == 1 else []
