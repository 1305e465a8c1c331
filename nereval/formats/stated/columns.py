"""The column of one field, for the values of a level."""

from collections.abc import Sequence
from typing import Any

from nereval.formats.stated.levels import Level
from nereval.formats.stated.steps import Absence
from nereval.layouts.fields import Constant, Field, First, Joined
from nereval.layouts.paths import Path
from nereval.model.columns import coalesce
from nereval.model.problems import InputError
from nereval.model.values import to_id


def column(level: Level, field: Field, absence: Absence | None = None) -> Sequence[Any]:
    """Each value's field. `absence` overrides what a path says of its steps."""
    if isinstance(field, Path):
        return level.follow(field, absence)
    if isinstance(field, Constant):
        return [field.value] * len(level)
    if isinstance(field, First):
        return _first_of([level.follow(path, Absence.ANY) for path in field.paths])
    return _joined(level, field)


def column_of_lists(level: Level, field: Field) -> Sequence[Any]:
    """A field that is a list, such as `candidates`, and whose path may have a `*`."""
    if isinstance(field, Path):
        return level.gather(field)
    if isinstance(field, First):
        return _first_of([level.gather(path, Absence.ANY) for path in field.paths])
    return [[value] for value in column(level, field)]


def _first_of(columns: list[Any]) -> Sequence[Any]:
    found: Sequence[Any] = columns[0]
    for other in columns[1:]:
        found = coalesce(found, other)
    return found


def _joined(level: Level, field: Joined) -> list[str | None]:
    parts = [column(level, part, Absence.ANY) for part in field.parts]
    ids: list[str | None] = []
    for row, values in enumerate(zip(*parts, strict=True)):
        try:
            ids.append("/".join(to_id(value) for value in values if value not in (None, "")) or None)
        except InputError as error:
            raise InputError(error.cause, "Check the layout's docid.", line=level.lines()[row]) from None
    return ids
