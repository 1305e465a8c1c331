"""The keys that a layout does not read, at every level, handed to the audit."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

from nereval.files.xml_objects import TEXT
from nereval.formats.audit.containers import ContainerKeys, special_keys
from nereval.formats.audit.document_keys import DocumentKeys
from nereval.formats.audit.span_keys import SpanKeys
from nereval.formats.detection.lists import OtherKey
from nereval.formats.shared.contents import holds_spans, is_container, is_list, types_in
from nereval.formats.shared.format import Batch
from nereval.formats.stated.levels import Level, Steps
from nereval.formats.stated.steps import Absence, opened, take_step
from nereval.layouts.model import Layout, has_a_span_a_record
from nereval.layouts.paths import spelt
from nereval.model.columns import Columns, present
from nereval.model.unread import BASE, BASE_OF_RECORD, Unread

_MOST_ITEMS = 10
"""Of a list of which a layout reads some items by their index, how many others are looked at."""


class _Entry(NamedTuple):
    level: Level
    spans: Columns | None
    documents: Columns | None
    is_nested: bool


class Audit:
    """The levels that one batch was read through."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._levels: list[_Entry] = []

    def add(self, level: Level, *, spans: Columns | None = None, documents: Columns | None = None) -> None:
        """Add a level of spans, with their fields, or any other, with its documents' texts and tokens."""
        self._levels.append(_Entry(level, spans, documents, has_a_span_a_record(self.layout)))

    def add_nested(self, level: Level, documents: Columns) -> None:
        """Add a level between the records and their spans, such as that of sections."""
        self._levels.append(_Entry(level, None, documents, is_nested=True))

    def extend(self, other: "Audit") -> None:
        self._levels += other._levels

    def hand_over(self, batch: Batch) -> None:
        """Give a batch the keys that were left. That is known only now, as paths may lead to levels above."""
        read: dict[Steps, set[Steps]] = {}
        for entry in self._levels:
            read.setdefault(entry.level.way, set()).update(entry.level.read)
        has_base = any("base" in table.fields() for table in self.layout.spans)
        for level, spans, documents, is_nested in self._levels:
            columns = dict(_unread(level.values, read[level.way], (), self.layout.ignore))
            if not columns:
                continue
            left = [steps for steps in columns if steps[-1] != TEXT and steps not in level.described]
            batch.unread.update(str(steps[-1]) for steps in left)
            lists = _read_at_the_first_item(read[level.way])
            batch.leftovers.append(LevelKeys(level.way, columns, spans, documents, lists))
            if documents is not None:
                batch.leftovers.append(_LevelAsContainer(level.way, columns, is_nested, has_base))


def _read_at_the_first_item(read: Collection[Steps]) -> set[Steps]:
    """The lists under a key, such as `label` for `label[0]`, of which no other item is read."""
    items = {
        (steps[:at], step) for steps in read for at, step in enumerate(steps) if at and type(step) is int
    }
    return {way for way, index in items if index == 0} - {way for way, index in items if index != 0}


def _unread(
    values: Sequence[Any], read: Collection[Steps], at: Steps, ignored: Collection[str]
) -> Iterator[tuple[Steps, list[Any]]]:
    """The column of each key that no path reads, by the steps to it."""
    if () in read:
        return
    further: dict[Any, set[Steps]] = {}
    for first, *rest in read:
        further.setdefault(first, set()).add(tuple(rest))
    for key, column in _columns_but(values, {key for key, rest in further.items() if () in rest}, ignored):
        if key in further:
            yield from _unread(column, further[key], (*at, key), ignored)
        else:
            yield (*at, key), [_without(value, ignored) for value in column] if ignored else column


def _columns_but(
    values: Sequence[Any], taken: Collection[Any], ignored: Collection[str]
) -> Iterator[tuple[str | int, list[Any]]]:
    """A column for each key and index of the values, but for those that are read whole or ignored."""
    objects: Sequence[Any] = values
    lists: list[Any] = []
    if types_in(values) != {dict}:
        values = list(map(opened, values))
        objects = [value for value in values if isinstance(value, Mapping)]
        lists = list(filter(is_list, values))
    indexes = range(min(max(map(len, lists), default=0), _MOST_ITEMS))
    left = set(indexes).union(*objects).difference(taken, ignored)
    # Putting the keys in the file's order is the slower pass, and mostly none is left.
    if left:
        for key in chain(dict.fromkeys(chain.from_iterable(objects)), indexes):
            if key in left:
                yield key, take_step(values, key, Absence.ANY)


def _without(value: Any, ignored: Collection[str]) -> Any:
    """A value without the ignored keys, at any depth."""
    if isinstance(value, Mapping):
        return {key: _without(inner, ignored) for key, inner in value.items() if key not in ignored}
    if is_list(value) and value and is_container(value[0]):
        return [_without(item, ignored) for item in value]
    return value


@dataclass(frozen=True, slots=True)
class LevelKeys:
    """The unread keys of one level. A notice names each by its whole path."""

    way: Steps
    columns: dict[Steps, list[Any]]
    spans: Columns | None = None
    """The fields that were read, if the values are spans."""
    documents: Columns | None = None
    """The text and tokens of each value's document, where the layout gives them."""
    first_only: Collection[Steps] = ()
    """The lists of which only the first item is read. A second could be another label, link or text."""

    def suspects(self) -> Iterator[Unread]:
        for steps, values in self.columns.items():
            if steps[-1] == 1 and steps[:-1] in self.first_only:
                if count := sum(present(values)):
                    yield Unread(spelt((*self.way, *steps)), "spans", count)
                continue
            for found in self._suspects(str(steps[-1]), values):
                yield replace(found, key=spelt((*self.way, *steps)), said={})

    def _suspects(self, key: str, values: list[Any]) -> Iterator[Unread]:
        if self.spans is not None:
            inner_spans = sum(is_list(value) and holds_spans(value) for value in values)
            if inner_spans:
                yield Unread(key, "spans", inner_spans)
            elif key in ("fragments", "optional") and any(values):
                yield Unread(key, key, sum(map(bool, values)))
            else:
                yield from SpanKeys({key: values}, self.spans).suspects()
        if self.documents is not None:
            nothing = [None] * len(values)
            texts, tokens = self.documents.get("text", nothing), self.documents.get("tokens", nothing)
            yield from DocumentKeys([OtherKey(key, "", values)], texts, tokens, range(len(values))).suspects()


@dataclass(frozen=True, slots=True)
class _LevelAsContainer:
    """The same keys, of a level that has spans below it."""

    way: Steps
    columns: dict[Steps, list[Any]]
    is_nested: bool
    has_base: bool
    """The layout gives a base, which settles where offsets count from."""

    def suspects(self) -> Iterator[Unread]:
        for steps, values in self.columns.items():
            key = str(steps[-1])
            for found in (
                *ContainerKeys({key: values}, self.is_nested).suspects(),
                *special_keys(key, values),
            ):
                if not (self.has_base and found.field in (BASE, BASE_OF_RECORD)):
                    yield replace(found, key=spelt((*self.way, *steps)) + found.key.removeprefix(key))
