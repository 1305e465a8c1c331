"""The paths that `--field` takes, such as `result.entities`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nereval.formats.shared.contents import is_list
from nereval.formats.shared.vocabulary import normal
from nereval.layouts.paths import Each, Step
from nereval.model.columns import Columns

KeyPath = tuple[Any, ...]
WHOLE_RECORD = "."


def dotted(path: KeyPath) -> str:
    """A path as a user writes it."""
    return ".".join(map(str, path))


def follow(value: Any, path: Iterable[Any]) -> Any:
    """The value at a path. A number picks from a list, and a name collects from all its items."""
    for step in path:
        if isinstance(value, Mapping):
            value = _under_key(value, step)
        elif not isinstance(value, list):
            return None
        elif str(step).isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = _collected(value, step)
    return value


def _under_key(record: Mapping[Any, Any], step: Any) -> Any:
    if step in record:
        return record[step]
    return next((value for key, value in record.items() if normal(key) == normal(step)), None)


def _collected(items: list[Any], step: Any) -> list[Any]:
    """Each item's value under a key, with those that are lists joined."""
    collected = []
    for item in items:
        value = follow(item, [step])
        if isinstance(value, list):
            collected += value
        elif value is not None:
            collected.append(value)
    return collected


def steps_along(values: Sequence[Any], path: Iterable[Any]) -> tuple[tuple[Step, ...], Sequence[Any]]:
    """A path as a layout says it for some values, and what it leads to there."""
    steps: list[Step] = []
    for step in path:
        while any(map(is_list, values)) and not str(step).isdecimal():
            steps.append(Each.ITEM)
            values = [item for value in values if is_list(value) for item in value]
        keys = {key for value in values if isinstance(value, Mapping) for key in value}
        if any(map(is_list, values)):
            steps.append(int(step))
        else:
            spellings = sorted(str(key) for key in keys if normal(key) == normal(step))
            steps.append(spellings[0] if spellings and step not in keys else str(step))
        values = [follow(value, [step]) for value in values]
    return tuple(steps), values


def follow_column(columns: Columns, path: KeyPath) -> list[Any]:
    """Each record's value at a path whose first step is a column."""
    key, *deeper = path
    values: list[Any] = columns[key]
    return [follow(value, deeper) for value in values] if deeper else values
