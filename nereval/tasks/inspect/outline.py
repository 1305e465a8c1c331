"""The paths that some values have, as a tree. Keys that are data become `.*`, and tuples get indexes."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from nereval.files.xml_objects import TEXT, XmlObject
from nereval.formats.replies.reader import reply_json
from nereval.formats.replies.values import UnparsedError
from nereval.formats.shared.contents import is_container
from nereval.formats.stated.levels import Steps
from nereval.formats.stated.steps import opened
from nereval.layouts.paths import Each, Step
from nereval.tasks.inspect.sample import Sample
from nereval.tasks.inspect.shapes import MANY_KEYS, Kind, are_tuples, keys_that_are_data, kind_of

MOST_VALUES = 25_000
"""Of the values at one path, how many are looked into."""
MOST_PATHS = 400
_MOST_STRINGS = 2000
"""Of the strings at one path, how many are parsed."""
_TRIED_STRINGS = 20
_KEPT_VALUES = 200
_MOST_INDEXES = 10
_SIGNS_OF_JSON = ('{"', '["', "{'", "['", "[(", "```", "{\n", "[\n")


@dataclass(slots=True, eq=False)
class Node:
    """The values at one path."""

    steps: Steps
    parent: "Node | None"
    kinds: Counter[Kind] = field(default_factory=Counter)
    """How many values there are of each kind. Nulls are not counted."""
    examples: dict[Kind, Any] = field(default_factory=dict)
    """For each kind, the first value that is not empty."""
    values: list[Any] = field(default_factory=list)
    """The first values that are not null."""
    keys: list[str] = field(default_factory=list)
    """Under `.*`, the first of the keys that it stands for."""
    children: list["Node"] = field(default_factory=list)
    may_be_absent: bool = False
    longest: int = 0
    """The most items that any of its lists has."""
    is_reply: bool = False
    """It has strings with JSON that only a model's reply would have, as amid prose or in a code fence."""

    @property
    def count(self) -> int:
        return self.kinds.total()

    @property
    def step(self) -> Step | None:
        return self.steps[-1] if self.steps else None

    def walk(self) -> Iterator["Node"]:
        """The node and all below it, each before its children."""
        yield self
        for child in self.children:
            yield from child.walk()

    def lineage(self) -> list["Node"]:
        """The nodes from the root down to this one."""
        return [*self.parent.lineage(), self] if self.parent else [self]


_Pending = tuple[Node, Sequence[Any], set[Steps]]
"""A node that has yet to be filled, its values, and what is left of the layout's paths from there."""


class Outline:
    """The tree of paths. `named` has a layout's paths, whose steps stay as the layout spells them."""

    def __init__(self, sample: Sample, named: Collection[Steps] = ()) -> None:
        self.is_partial = sample.is_partial
        self._sample = sample
        self._room = MOST_PATHS
        self.root = Node((), None)
        # Level by level, so that the paths for which there is no room are the deepest.
        level: list[_Pending] = [(self.root, sample.values, set(named))]
        while level:
            level = [below for node, own, ways in level for below in self._fill(node, own, ways)]

    def _fill(self, node: Node, values: Sequence[Any], named: set[Steps]) -> Iterator[_Pending]:
        """Describe a node's values, and give each of its children with theirs."""
        present = [value for value in values if value is not None]
        _describe(node, present)
        containers = self._containers(node, self._first(present, MOST_VALUES))
        objects = [value for value in containers if isinstance(value, Mapping)]
        lists = [value for value in containers if not isinstance(value, Mapping)]
        node.longest = max(map(len, lists), default=0)
        first_steps = {way[0] for way in named if way}
        found = chain(self._by_key(node, objects, first_steps), _by_index(node, lists, first_steps))
        for child, inner in found:
            if not self._room:
                self.is_partial = True
                return
            self._room -= 1
            node.children.append(child)
            yield child, inner, {way[1:] for way in named if way and covers(way[0], child.step)}

    def _first(self, values: list[Any], most: int) -> list[Any]:
        self.is_partial |= len(values) > most
        return values[:most]

    def _containers(self, node: Node, values: list[Any]) -> list[Any]:
        """The lists and objects among some values, with those that strings hold."""
        found = [value for value in values if is_container(value)]
        strings = [value for value in values if isinstance(value, str)]
        tried = strings[:_TRIED_STRINGS]
        parsed = sum(is_container(opened(text)) for text in tried)
        in_replies = sum(is_container(opened(text)) or bool(_in_reply(text)) for text in tried)
        node.is_reply = in_replies > parsed and 2 * in_replies >= len(tried)
        if node.is_reply:
            found += chain.from_iterable(map(_in_reply, self._first(strings, _MOST_STRINGS)))
        elif parsed and 2 * parsed >= sum(bool(text.strip()) for text in tried):
            found += filter(is_container, map(opened, self._first(strings, _MOST_STRINGS)))
        return found

    def _by_key(
        self, node: Node, objects: list[Mapping[Any, Any]], named: set[Step]
    ) -> Iterator[tuple[Node, list[Any]]]:
        columns: dict[str, list[Any]] = {}
        for key, value in chain.from_iterable(one.items() for one in objects):
            columns.setdefault(str(key), []).append(value)
        collapsed = self._collapsed(node, objects, columns, named)
        for key, column in columns.items():
            is_blank_text = key == TEXT and not any(str(text).strip() for text in column)
            if key not in collapsed and not is_blank_text:
                yield Node((*node.steps, key), node, may_be_absent=len(column) < len(objects)), column
        if collapsed:
            keys = [key for key in columns if key in collapsed]
            child = Node((*node.steps, Each.VALUE), node, keys=keys[:_KEPT_VALUES])
            yield child, [value for key in keys for value in columns[key]]

    def _collapsed(
        self, node: Node, objects: list[Mapping[Any, Any]], columns: dict[str, list[Any]], named: set[Step]
    ) -> set[str]:
        """The keys that are shown together, as `.*`."""
        are_elements = bool(objects) and isinstance(objects[0], XmlObject)
        if are_elements:
            columns = {key: column for key, column in columns.items() if isinstance(column[0], list)}
        if Each.VALUE in named:
            return set(columns)
        if are_elements and any(column[0][0].keys() == {TEXT} for column in columns.values()):
            return set()  # Elements of nothing but text all look alike, and are fields.
        if node is self.root and self._has_records_with(columns):
            return set()
        return {key for key in keys_that_are_data(columns, len(objects)) if key not in named}

    def _has_records_with(self, columns: dict[str, list[Any]]) -> bool:
        """Whether the keys where reading starts are a table's columns, or a few that every line has."""
        sample = self._sample
        all_have_them = all(len(column) == len(sample.values) for column in columns.values())
        return sample.is_table or (not sample.is_one_value and all_have_them and len(columns) <= MANY_KEYS)


def covers(written: Step, found: Step | None) -> bool:
    """Whether a layout's step leads to all the values that a node's does."""
    if written is Each.ITEM and isinstance(found, int):
        return True
    return written == found


def _describe(node: Node, values: list[Any]) -> None:
    node.kinds = Counter(map(kind_of, values))
    node.values = values[:_KEPT_VALUES]
    for value in islice(values, MOST_VALUES):
        kind = kind_of(value)
        if node.examples.get(kind) in (None, "", [], {}):
            node.examples[kind] = value


def _in_reply(text: str) -> list[Any]:
    if any(sign in text for sign in _SIGNS_OF_JSON):
        with suppress(UnparsedError):
            return reply_json(text)
    return []


def _by_index(node: Node, lists: list[Sequence[Any]], named: set[Step]) -> Iterator[tuple[Node, list[Any]]]:
    if not node.longest:
        return
    has_named_index = any(isinstance(step, int) for step in named)
    is_nested = node.parent is None or isinstance(node.step, int | Each)
    if Each.ITEM not in named and (has_named_index or are_tuples(lists, is_nested=is_nested)):
        for index in range(min(node.longest, _MOST_INDEXES)):
            column = [items[index] for items in lists if index < len(items)]
            yield Node((*node.steps, index), node, may_be_absent=len(column) < len(lists)), column
    else:
        yield Node((*node.steps, Each.ITEM), node), list(chain.from_iterable(lists))
