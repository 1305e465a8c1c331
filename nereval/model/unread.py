"""A key or column that could hold annotations, or change what they mean, and was not read."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from nereval.model.arguments import Argument, inspect_advice
from nereval.model.problems import brief

BASE = "base"
"""The offset of a section or a window."""
BASE_OF_RECORD = "base of a record"
"""The same on a record, which matters only if a document has several records."""
MARK = "mark"
"""True or false on a span, which matters only if the spans differ in it."""
POSITION = "position"
"""Whole numbers on a span that has no offsets."""
REJECTION = "rejection"
"""A word such as `rejected`, on a span."""
REJECTION_OF_RECORD = "rejection of a record"
"""The same on a whole record. A layout's conditions would leave out its spans, and keep its document."""
FAILURE = "failure"
"""A record's error, or the reason for which a model stopped too early."""
SYSTEM_OF_RECORD = "system of a record"
"""The name of a model, which matters only if a document has several records."""


class _Doubt(NamedTuple):
    finding: str
    remedy: str


_BASE = _Doubt("could be an offset from which its spans count", "name it as the base in a layout")
_MARK = _Doubt("could mark annotations as rejected", "leave them out with where or unless in a layout")
_DOUBTS = {
    BASE: _BASE,
    BASE_OF_RECORD: _BASE,
    MARK: _MARK,
    REJECTION: _MARK,
    REJECTION_OF_RECORD: _Doubt(
        "could mark documents as rejected",
        "remove those documents from every input, since no layout leaves a document out",
    ),
    POSITION: _Doubt("could give the spans' places", "name it as the start or the end in a layout"),
    FAILURE: _Doubt(
        "could say that a request failed or a reply was cut off",
        "give the API's whole answer as the reply, or give an error's path as document.error in a layout",
    ),
    SYSTEM_OF_RECORD: _Doubt("could tell several runs apart", "name it as the annotator in a layout"),
}
"""The kinds that qualify the spans that were read. No flag reads them."""
_REMEDIES = {
    "column": "It is none of the format's own columns. If it holds no annotations, remove it.",
    "sentences": "Offsets seem to count within it. If so, give each sentence a docid of its own.",
}
"""What to do about the other kinds that no flag reads."""
_LAST_RESORTS = ("response", "types", *_REMEDIES, *_DOUBTS)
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
    marks: frozenset[bool] = frozenset()
    """Which of true and false it has."""
    flag_works: bool = False
    """`fields` has been tried, and reads it."""

    @property
    def is_column_of_links(self) -> bool:
        return self.field == "entity_id" and self.key.startswith("column ")

    @property
    def qualifies_spans(self) -> bool:
        """Whether it could change what the spans that were read mean, and holds none itself."""
        return self.field in _DOUBTS

    @property
    def is_answer(self) -> bool:
        """Whether it could be the whole of a run's answer."""
        is_about_spans = self.qualifies_spans or self.field in (*_REMEDIES, "annotator")
        return not is_about_spans and not self.is_column_of_links

    @property
    def fields(self) -> dict[str, str]:
        """The value of `--field` that might read it. It is empty if no flag could."""
        if self.qualifies_spans or self.field in _REMEDIES:
            return {}
        if self.field == "types":
            return {"response": "."}
        return {self.field: self.key.removeprefix("column ")}

    @property
    def finding(self) -> str:
        finding = _DOUBTS[self.field].finding if self.qualifies_spans else "could hold annotations"
        return f"{brief(self.key)} {finding}, and was not read."

    def remedy(self, field_option: str, file: str) -> str:
        """How to read it without a layout so far, given the option that names this input's fields."""
        if self.field in _REMEDIES:
            return _REMEDIES[self.field]
        if self.qualifies_spans:
            return f"If so, {_DOUBTS[self.field].remedy}. {inspect_advice(file)}"
        if self.flag_works:
            return f"To read it, pass {Argument(field_option, self.fields)}."
        return inspect_advice(file)

    def remedy_in_layout(self) -> str:
        if self.qualifies_spans:
            return f"If so, {_DOUBTS[self.field].remedy}. If not, put its name in the layout's ignore."
        return "Give its path in the layout, or put its name in the layout's ignore."


def by_key(found: Iterable[Unread]) -> tuple[Unread, ...]:
    """One for each key, with the counts added up."""
    groups = defaultdict(list)
    for one in found:
        groups[one.key].append(one)
    return tuple(map(_added_up, groups.values()))


def _added_up(group: list[Unread]) -> Unread:
    fields = [one.field for one in group]
    return Unread(
        key=group[0].key,
        field=next((name for name in fields if name not in _LAST_RESORTS), fields[0]),
        count=sum(one.count for one in group),
        differs=any(one.differs for one in group),
        said={docid: value for one in group for docid, value in one.said.items()},
        marks=frozenset(mark for one in group for mark in one.marks),
    )
