"""A key or column that could hold annotations and was not read."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from nereval.model.arguments import Argument

_REMEDIES = {
    "column": "It is none of the format's own columns. If it holds no annotations, remove it.",
    "sentences": "Offsets seem to count within it. If so, give each sentence a docid of its own.",
}
"""What to do about the kinds that no flag reads."""
_LAST_RESORTS = ("response", "types", *_REMEDIES)
"""A key is said to be one of these only if no record shows that it could be a field."""


@dataclasses.dataclass(frozen=True)
class Unread:
    """What was passed over, and what it says."""

    key: str
    field: str
    """What it could be read as: a name for `--field`, or a kind that no flag reads."""
    count: int = 1
    differs: bool = False
    """It is known to say something other than what was read."""
    said: dict[Any, Any] = dataclasses.field(default_factory=dict, compare=False)
    """Its value in each document, for holding against what was read."""

    @property
    def is_column_of_links(self) -> bool:
        return self.field == "entity_id" and self.key.startswith("column ")

    @property
    def is_answer(self) -> bool:
        """Whether it could be the whole of a run's answer."""
        return self.field not in ("sentences", "column", "annotator") and not self.is_column_of_links

    def remedy(self, field_option: str) -> str:
        """How to read it, given the option that names this input's fields."""
        if self.field in _REMEDIES:
            return _REMEDIES[self.field]
        fields = (
            {"response": "."} if self.field == "types" else {self.field: self.key.removeprefix("column ")}
        )
        return f"To read it, pass {Argument(field_option, fields)}."


def by_key(found: Iterable[Unread]) -> tuple[Unread, ...]:
    """One for each key, with the counts added up."""
    groups = defaultdict(list)
    for one in found:
        groups[one.key].append(one)
    return tuple(map(_added_up, groups.values()))


def _added_up(group: list[Unread]) -> Unread:
    fields = [one.field for one in group]
    field = next((name for name in fields if name not in _LAST_RESORTS), fields[0])
    said = {docid: value for one in group for docid, value in one.said.items()}
    return Unread(
        group[0].key, field, sum(one.count for one in group), any(one.differs for one in group), said
    )
