"""Spans stored by field, and the few operations that need not turn them into objects.

Making, walking and freeing millions of `Span`s takes longer than parsing them. Batches of span lines
therefore stay in columns until someone asks for a span. The functions here take either kind of sequence.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, repeat
from operator import attrgetter
from typing import Any, overload

from nereval.model.span import FIELDS, Span, changed, trusted_span

Rewrite = Callable[[Iterable[Any]], Mapping[Any, Any]]
"""Says which of a field's values become what."""


class SpanColumns(Sequence[Span]):
    """Validated values by field. A field without a column is None throughout."""

    def __init__(
        self, columns: Mapping[str, Any] | None = None, rewrites: Mapping[str, Rewrite] | None = None
    ) -> None:
        self._columns = dict(columns or {"docid": [], "line": array("q")})
        # A column is rewritten only when it is read: most measures never look at the ids.
        self._rewrites = dict(rewrites or {})
        self._distinct: dict[Sequence[str], dict[tuple[Any, ...], None]] = {}

    def add(self, batch: Mapping[str, Sequence[Any]]) -> None:
        """Append a batch, while the columns are still being read."""
        before, size = len(self), len(batch["docid"])
        for name in self._columns.keys() | batch.keys():
            if name not in self._columns:
                self._columns[name] = [None] * before
            self._columns[name].extend(batch.get(name) or repeat(None, size))
        self.__dict__.pop("_spans", None)

    def get(self, name: str) -> Sequence[Any] | None:
        """A field's values, if it has a column."""
        values: Sequence[Any] | None = self._columns.get(name)
        if values and (rewrite := self._rewrites.pop(name, None)) and (changes := rewrite(values)):
            values = self._columns[name] = list(map(changes.get, values, values))
        return values

    def rewritten(self, name: str, rewrite: Rewrite) -> "SpanColumns":
        if name in self._rewrites:
            self.get(name)
        return SpanColumns(self._columns, self._rewrites | {name: rewrite})

    def picked(self, indexes: Sequence[int]) -> "SpanColumns":
        columns = {name: list(map(values.__getitem__, indexes)) for name, values in self._columns.items()}
        return SpanColumns(columns, self._rewrites)

    def distinct(self, names: Sequence[str]) -> dict[tuple[Any, ...], None]:
        """The last answer is kept, since the search for duplicates and `ner` ask the same question."""
        if names not in self._distinct:
            self._distinct.clear()
            self._distinct[names] = dict.fromkeys(rows(self, names))
        return self._distinct[names]

    def __len__(self) -> int:
        return len(self._columns["docid"])

    @cached_property
    def _spans(self) -> list[Span]:
        return list(map(trusted_span, *(column(self, name) for name in FIELDS)))

    def __iter__(self) -> Iterator[Span]:
        return iter(self._spans)

    @overload
    def __getitem__(self, index: int) -> Span: ...
    @overload
    def __getitem__(self, index: slice) -> "SpanColumns": ...
    def __getitem__(self, index: int | slice) -> "Span | SpanColumns":
        if isinstance(index, slice):
            return self.picked(range(len(self))[index])
        return self.picked([index])._spans[0]


def column(spans: Iterable[Span], name: str) -> Iterable[Any]:
    """One field of every span."""
    if isinstance(spans, SpanColumns):
        return spans.get(name) or repeat(None, len(spans))
    return map(attrgetter(name), spans)


def rows(spans: Iterable[Span], names: Sequence[str]) -> Iterable[tuple[Any, ...]]:
    """Two or more fields of every span."""
    if isinstance(spans, SpanColumns):
        return zip(*(column(spans, name) for name in names), strict=True)
    return map(attrgetter(*names), spans)


def distinct(spans: Iterable[Span], names: tuple[str, ...]) -> dict[tuple[Any, ...], None]:
    """The spans reduced to a set of rows. It is ordered, since walking it in memory order is much faster."""
    return spans.distinct(names) if isinstance(spans, SpanColumns) else dict.fromkeys(rows(spans, names))


def values_in(spans: Iterable[Span], name: str) -> Iterable[Any]:
    """One field's values, or nothing where it is known to be None throughout."""
    return spans.get(name) or () if isinstance(spans, SpanColumns) else column(spans, name)


def has_field(spans: Iterable[Span], name: str) -> bool:
    """Whether any span has a value for the field."""
    found = values_in(spans, name)
    return any(value is not None for value in found) if name in ("score", "votes") else any(found)


def where(spans: Sequence[Span], mask: Iterable[object]) -> Sequence[Span]:
    """The spans for which the mask is true."""
    if isinstance(spans, SpanColumns):
        return spans.picked(list(compress(range(len(spans)), mask)))
    return list(compress(spans, mask))


def rewritten(spans: Sequence[Span], name: str, rewrite: Rewrite) -> Sequence[Span]:
    """The spans with some values of one field replaced."""
    if isinstance(spans, SpanColumns):
        return spans.rewritten(name, rewrite)
    old = list(column(spans, name))
    if not (changes := rewrite(old)):
        return spans
    return [changed(s, **{name: changes[v]}) if v in changes else s for s, v in zip(spans, old, strict=True)]
