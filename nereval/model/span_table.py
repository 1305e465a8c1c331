"""The one form that spans have inside the package: a column of validated values for each field."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, count, repeat
from operator import attrgetter, not_
from typing import Any, Generic, NamedTuple, TypeVar

from nereval.model.columns import Columns, coalesce, concat, present, rows_where, size_of, take, take_rows
from nereval.model.span import EXTENT, FIELDS, Span, trusted_span
from nereval.model.values import Fragments

T = TypeVar("T")
NAMED = "named"
"""A further column: the string that a system named, for a span that was then located in the text."""
WRITTEN_ID = "written_id"
"""A further column: the id before every NIL became None."""
ATTRIBUTES = "attributes"
"""A further column: the keys of neleval's JSON type cell."""
Key = tuple[Any, ...]
"""What a span is compared by."""


class _Index(NamedTuple):
    """A table's spans, reduced to some fields."""

    fields: Sequence[str]
    first_rows: dict[Key, int]
    repeats: list[list[int]]


class _Column(Generic[T]):
    """A field's column, as a typed attribute."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, table: "SpanTable", owner: type) -> list[T]:
        values: list[T] = vars(table).setdefault(self._name, table[self._name])
        return values


class SpanTable:
    """Spans by field. A table is never changed, so tables share their columns.

    A string that a system named without saying where has None as its start and end.
    """

    docid = _Column[str]()
    start = _Column[Any]()
    end = _Column[Any]()
    type = _Column[str | None]()
    entity_id = _Column[str | None]()
    fragments = _Column[Fragments | None]()
    score = _Column[float | None]()
    votes = _Column[int | None]()
    text = _Column[str | None]()
    candidates = _Column[tuple[str, ...] | None]()
    annotator = _Column[str | None]()
    line = _Column[int | None]()
    optional = _Column[bool | None]()

    def __init__(self, columns: Columns | None = None) -> None:
        self._columns = columns or {}
        # Only the last is kept: the search for duplicates and the first measure mostly ask for the same.
        self._last_index: _Index | None = None

    @classmethod
    def of(cls, spans: Sequence[Span]) -> "SpanTable":
        columns = {name: list(map(attrgetter(name), spans)) for name in FIELDS}
        return cls({name: values for name, values in columns.items() if any(present(values))})

    @classmethod
    def concat(cls, tables: Iterable["SpanTable"]) -> "SpanTable":
        return cls(concat(table._columns for table in tables))

    def to_spans(self) -> list[Span]:
        """The rows as objects, for the public edge. All must have offsets."""
        return list(map(trusted_span, *(self[name] for name in FIELDS)))

    def records(self) -> Iterator[dict[str, Any]]:
        """Each row's values by field, for writing."""
        names = [name for name in FIELDS if name != "line" and name in self._columns]
        for values in zip(*(self[name] for name in names), strict=True):
            yield {name: value for name, value in zip(names, values, strict=True) if value is not None}

    def __len__(self) -> int:
        return size_of(self._columns)

    def __getitem__(self, name: str) -> list[Any]:
        return self._columns.get(name) or self._nones

    @cached_property
    def _nones(self) -> list[Any]:
        return [None] * len(self)

    def has(self, name: str) -> bool:
        """Whether any span has a value for the field."""
        return any(present(self._columns.get(name, ())))

    @cached_property
    def unlocated(self) -> list[int]:
        """The rows without offsets. An end is never 0, so only None is false."""
        return [] if all(self.end) else rows_where(map(not_, self.end))

    def located(self) -> "SpanTable":
        """The spans that have offsets."""
        return self.where(self.end) if self.unlocated else self

    def pieces(self, row: int) -> Fragments:
        """The stretches that a span covers: its fragments, itself, or none."""
        if fragments := self.fragments[row]:
            return fragments
        if self.end[row] is None:
            return ()
        return ((self.start[row], self.end[row]),)

    def by_piece(self) -> "SpanTable":
        """A row for each stretch that a span covers. Its column `row` says which span."""
        if not (self.unlocated or self.has("fragments")):
            return SpanTable({name: self[name] for name in EXTENT} | {"row": range(len(self))})
        rows, starts, ends = [], [], []
        for row in range(len(self)):
            for start, end in self.pieces(row):
                rows.append(row)
                starts.append(start)
                ends.append(end)
        return SpanTable({"docid": take(self.docid, rows), "start": starts, "end": ends, "row": rows})

    def lengths(self) -> list[int]:
        """How much each span covers: 0 for a string."""
        lengths = [end - start if end else 0 for start, end in zip(self.start, self.end, strict=True)]
        for row in rows_where(self.fragments):
            lengths[row] = sum(end - start for start, end in self.pieces(row))
        return lengths

    def take(self, rows: Sequence[int]) -> "SpanTable":
        return SpanTable(take_rows(self._columns, rows))

    def where(self, mask: Iterable[object]) -> "SpanTable":
        mask = list(mask)
        if all(mask):
            return self
        return SpanTable({name: list(compress(values, mask)) for name, values in self._columns.items()})

    def in_documents(self, docids: Container[str]) -> "SpanTable":
        return self.where(map(docids.__contains__, self.docid))

    def replace(self, **columns: Sequence[Any] | None) -> "SpanTable":
        """The table with other columns. None takes one away."""
        return SpanTable({n: values for n, values in (self._columns | columns).items() if values is not None})

    def renamed(self, name: str, changes: Mapping[Any, Any]) -> "SpanTable":
        """The table with some values of one field replaced."""
        if not changes:
            return self
        values = self[name]
        return self.replace(**{name: list(map(changes.get, values, values))})

    def moved(self, moves: Iterable[tuple[int, Callable[[int, int], tuple[int, int]]]]) -> "SpanTable":
        """The table with each piece of some rows moved by that row's function."""
        starts, ends, fragments = list(self.start), list(self.end), list(self.fragments)
        for row, move in moves:
            if old := fragments[row]:
                new = tuple(move(start, end) for start, end in old)
                fragments[row] = new
                starts[row] = new[0][0]
                ends[row] = max(end for _, end in new)
            elif ends[row] is not None:
                starts[row], ends[row] = move(starts[row], ends[row])
        if (starts, ends, fragments) == (self.start, self.end, self.fragments):
            return self
        return self.replace(start=starts, end=ends, fragments=fragments if any(fragments) else None)

    @property
    def was_moved(self) -> bool:
        """Whether the offsets are no longer those that the input gave."""
        return "given_end" in self._columns

    def as_given(self) -> "SpanTable":
        """The spans at the offsets that their input gave, which no other input changes."""
        if not self.was_moved:
            return self
        starts, ends = coalesce(self["given_start"], self.start), coalesce(self["given_end"], self.end)
        return SpanTable(self._columns | {"start": starts, "end": ends})

    def sort_keys(self) -> list[Key]:
        """A total order, so that no result depends on the order of the input. Strings come first, by text."""
        starts, ends = self.start, self.end
        if self.unlocated:
            starts = [-math.inf if start is None else start for start in starts]
            ends = [(text or "") if end is None else end for end, text in zip(ends, self.text, strict=True)]
        rest = self._filled("fragments", ()), self._filled("type", ""), self._filled("entity_id", "")
        return list(zip(self.docid, starts, ends, *rest, strict=False))

    def _filled(self, name: str, blank: object) -> Iterable[object]:
        """A column with `blank` in place of None, which cannot be sorted."""
        return [value or blank for value in self[name]] if self.has(name) else repeat(blank)

    def in_order(self, rows: Sequence[int]) -> list[int]:
        """Those rows, sorted."""
        keys = self.take(rows).sort_keys()
        return take(rows, sorted(range(len(keys)), key=keys.__getitem__))

    def keys(self, fields: Sequence[str]) -> Iterable[Key]:
        """Each span reduced to those fields. Fragments go with `end`, and a string's `end` equals nothing."""
        ends = self.end
        if "end" in fields and (self.unlocated or self.has("fragments")):
            ends = [pieces or end or object() for pieces, end in zip(self.fragments, ends, strict=True)]
        return zip(*(ends if name == "end" else self[name] for name in fields), strict=True)

    def index(self, fields: Sequence[str]) -> dict[Key, int]:
        """The spans reduced to a set of keys, each with its first row in sorted order."""
        return self._indexed(fields).first_rows

    def repeats(self, fields: Sequence[str]) -> list[list[int]]:
        """The groups of rows that share a key."""
        return self._indexed(fields).repeats

    def _indexed(self, fields: Sequence[str]) -> _Index:
        if self._last_index is None or self._last_index.fields != fields:
            self._last_index = None  # frees the old index before the new one takes its memory
            self._last_index = self._new_index(fields)
        return self._last_index

    def _new_index(self, fields: Sequence[str]) -> _Index:
        # One call to `dict` keeps each key's last row. Only the few keys that repeat need more work.
        row_of = dict(zip(self.keys(fields), count()))
        if len(row_of) == len(self):
            return _Index(fields, row_of, [])
        is_overwritten = bytearray(b"\1") * len(self)
        for row in row_of.values():
            is_overwritten[row] = 0
        overwritten = rows_where(is_overwritten)
        repeats: dict[Key, list[int]] = {}
        for key, row in zip(self.take(overwritten).keys(fields), overwritten, strict=True):
            repeats.setdefault(key, [row_of[key]]).append(row)
        repeated_rows = [row for group in repeats.values() for row in group]
        rank = dict(zip(self.in_order(repeated_rows), count()))
        for key, group in repeats.items():
            row_of[key] = min(group, key=rank.__getitem__)
        return _Index(fields, row_of, list(repeats.values()))
