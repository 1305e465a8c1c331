"""Records of one shape as columns, and the columns of several shapes back in the records' order."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from nereval.formats.shared.contents import types_in
from nereval.model.columns import Columns, concat, group_rows, rows_where, size_of, take, take_rows

Form = TypeVar("Form", bound=Hashable)
POSITION = "position"
"""The column that says which record of the batch a row came from."""


class Shape(NamedTuple):
    """The records that have one set of keys: their positions in the batch, and a column for each key."""

    positions: Sequence[int]
    columns: dict[Any, list[Any]]

    def where(self, mask: Sequence[bool]) -> "Shape":
        """The records for which the mask is true."""
        if all(mask):
            return self
        rows = rows_where(mask)
        return Shape(take(self.positions, rows), take_rows(self.columns, rows))


def by_form(
    records: Sequence[Any], form_of: Callable[[Any], Form]
) -> Iterator[tuple[Form, Sequence[int], Sequence[Any]]]:
    """The positions and the records of each form. Every dict has the same form."""
    if types_in(records) == {dict}:
        yield form_of(records[0]), range(len(records)), records
        return
    for form, positions in group_rows(map(form_of, records)).items():
        yield form, positions, take(records, positions)


def by_shape(positions: Sequence[int], records: Sequence[Mapping[Any, Any]]) -> list[Shape]:
    """The records of each set of keys."""
    # Records mostly share their keys, and trying that is faster than comparing them.
    if len(set(map(len, records))) == 1:
        with suppress(KeyError):
            return [Shape(positions, _columns(records))]
    groups = group_rows(map(tuple, records)).values()
    return [Shape(take(positions, rows), _columns(take(records, rows))) for rows in groups]


def _columns(records: Sequence[Mapping[Any, Any]]) -> dict[Any, list[Any]]:
    """A column for each key of the first record."""
    return {key: list(map(itemgetter(key), records)) for key in records[0]}


def by_field(positions: Sequence[int], names: Sequence[str], tuples: Sequence[Sequence[Any]]) -> Columns:
    """Tuples as the columns of the first names. What a shorter one lacks is None."""
    columns = map(list, zip_longest(*tuples))
    return {POSITION: positions, **dict(zip(names, columns, strict=False))}


def owners_of(lists: Sequence[Sequence[Any]]) -> list[int]:
    """For each item of the lists, which list it is in."""
    return [index for index, items in enumerate(lists) for _ in items]


def in_record_order(parts: Iterable[Columns]) -> Columns:
    """Parts that are each in order, as one."""
    parts = list(filter(size_of, parts))
    merged = concat(parts)
    if len(parts) < 2:
        return merged
    return take_rows(merged, sorted(range(size_of(merged)), key=merged[POSITION].__getitem__))
