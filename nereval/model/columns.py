"""Named columns of plain lists. A call for each column is far faster than a call for each row."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, compress, count, repeat
from operator import is_not
from typing import Any, TypeVar

Columns = dict[str, Any]
"""Sequences of one length, by name. A name that is absent stands for None throughout."""

T = TypeVar("T")
Label = TypeVar("Label", bound=Hashable)


def size_of(columns: Columns) -> int:
    """The number of rows."""
    return len(next(iter(columns.values()), ()))


def present(values: Iterable[object]) -> Iterable[bool]:
    """For each value, whether it is not None."""
    return map(is_not, values, repeat(None))


def rows_where(mask: Iterable[object]) -> list[int]:
    """The rows for which the mask is true."""
    return list(compress(count(), mask))


def take(values: Sequence[T], rows: Iterable[int]) -> list[T]:
    """A column's values in some rows."""
    if rows == range(len(values)):
        return list(values)
    return [values[row] for row in rows]


def take_lines(lines: Sequence[int], rows: Sequence[int]) -> Sequence[int]:
    """Line numbers in some rows. Those of all rows stay a range, which holds no object for each."""
    return lines if rows == range(len(lines)) else take(lines, rows)


def take_rows(columns: Columns, rows: Sequence[int]) -> Columns:
    """Some rows of every column."""
    return {name: take(values, rows) for name, values in columns.items()}


def coalesce(values: Sequence[T] | None, defaults: Sequence[T]) -> Sequence[T]:
    """Each row's value, or its default where the value is None."""
    if values is None:
        return defaults
    return [default if value is None else value for value, default in zip(values, defaults, strict=True)]


def group_rows(labels: Iterable[Label]) -> dict[Label, list[int]]:
    """The rows of each label, in the order of first occurrence."""
    groups = defaultdict(list)
    for row, label in enumerate(labels):
        groups[label].append(row)
    return dict(groups)


def extend(columns: Columns, more: Columns) -> None:
    """Add rows in place. Line numbers that follow on stay a range."""
    size, added = size_of(columns), size_of(more)
    if not added:
        return
    for name in columns | more:
        held = columns.get(name)
        new = more.get(name) or [None] * added
        if isinstance(new, range) and not size:
            columns[name] = new
        elif isinstance(new, range) and isinstance(held, range) and held.stop == new.start:
            columns[name] = range(held.start, new.stop)
        else:
            columns[name] = held if isinstance(held, list) else list(held or [None] * size)
            columns[name] += new


def concat(parts: Iterable[Columns]) -> Columns:
    """The rows of each part after those of the one before."""
    parts = list(filter(size_of, parts))
    if len(parts) == 1:
        return dict(parts[0])
    columns: Columns = {}
    for part in parts:
        extend(columns, part)
    return columns


def columns_of(rows: Sequence[Mapping[str, Any]]) -> Columns:
    """Rows with any keys, as columns."""
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(chain.from_iterable(rows))}
