"""One step of a path, taken from a whole column of values at once."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from nereval.files.xml_objects import XmlObject
from nereval.formats.shared.cells import parse_literal
from nereval.formats.shared.contents import is_list, types_in
from nereval.formats.shared.shapes import owners_of
from nereval.layouts.paths import Each, spelt
from nereval.model.problems import brief, listed

_MOST_KEYS = 20
_MOST_COMPARED = 1000
"""Among how many of an object's keys a misspelt one is looked for. Each takes long."""


class Absence(Enum):
    """What a step does where it leads nowhere."""

    ERROR = auto()
    NULL = auto()
    """A missing key or item is null. A value of the wrong kind is still an error, as it may hide spans."""
    ANY = auto()
    """That is null too, as among alternatives."""


class StepError(Exception):
    """A step that one row of a column cannot take."""

    def __init__(
        self, row: int, found: str, missing: str | int | None = None, keys: Iterable[Any] = ()
    ) -> None:
        super().__init__(found)
        self.row = row
        self.found = found
        """What is there instead."""
        self.missing = missing
        """The key or index, if that is all that is lacking."""
        self.keys = list(map(str, islice(keys, _MOST_COMPARED)))


def opened(value: Any) -> Any:
    """A value as a step sees it: a string that holds a list, an object or null is what it holds."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    if text in ("null", "None"):
        return None
    parsed = parse_literal(text) if text.startswith(("[", "{", "(", '"', "array(")) else None
    # A string in quotes may hold JSON in its turn.
    return value if parsed is None else opened(parsed)


def described(value: Any) -> str:
    """What a value is, for a message."""
    if isinstance(value, Mapping):
        return f"an object with the keys {listed(value, _MOST_KEYS)}" if value else "an empty object"
    if is_list(value):
        return f"a list of {len(value)}: {brief(value)}"
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        return f"the string {brief(value)}, which is no whole JSON or Python literal"
    return f"the string {brief(value)}" if isinstance(value, str) else brief(value)


def take_step(values: Sequence[Any], step: str | int, absence: Absence) -> list[Any]:
    """Each value's key or item."""
    # Nearly always, every value has it. A string has items too, so the kinds are checked for an index.
    if isinstance(step, str) or types_in(values) <= {list, tuple}:
        with suppress(LookupError, TypeError):
            return list(map(itemgetter(step), values))
    if absence is not Absence.ERROR and isinstance(step, str) and types_in(values) == {dict}:
        return [value.get(step) for value in values]
    return [_one_step(opened(value), step, absence, row) for row, value in enumerate(values)]


def _one_step(value: Any, step: str | int, absence: Absence, row: int) -> Any:
    if value is None:
        return None
    if isinstance(step, str):
        is_right_kind = isinstance(value, Mapping)
        is_there = is_right_kind and step in value
    else:
        is_right_kind = is_list(value)
        is_there = is_right_kind and step < len(value)
    if is_there:
        return value[step]
    if absence is Absence.ANY or (absence is Absence.NULL and (is_right_kind or _is_empty(value))):
        return None
    found = f"there is no {spelt((step,))} in {described(value)}"
    raise StepError(row, found, step if is_right_kind else None, value if isinstance(value, Mapping) else ())


def _is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return isinstance(value, list | tuple | Mapping) and not value


def take_each(values: Sequence[Any], step: Each, absence: Absence) -> tuple[list[Any], list[int], list[Any]]:
    """Every item or value within the values; the row that each is from; and each row's keys or items."""
    if step is Each.ITEM and types_in(values) <= {list, tuple}:
        groups = list(values)
    else:
        groups = [_group(opened(value), step, absence, row) for row, value in enumerate(values)]
    inner = groups if step is Each.ITEM else (group.values() for group in groups)
    return list(chain.from_iterable(inner)), owners_of(groups), groups


def _group(value: Any, step: Each, absence: Absence, row: int) -> Any:
    if step is Each.ITEM and is_list(value):
        return value
    if step is Each.VALUE and isinstance(value, Mapping):
        return value.children() if isinstance(value, XmlObject) else value
    if value is None or absence is Absence.ANY or (absence is Absence.NULL and _is_empty(value)):
        return {} if step is Each.VALUE else ()
    needed = "a list" if step is Each.ITEM else "an object"
    raise StepError(row, f"{step.value} needs {needed}, and there is {described(value)}")
