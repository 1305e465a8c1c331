"""Detection's decisions as a layout's paths: every place at which each field was read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nereval.formats.records.span_lists import are_columns
from nereval.formats.shared.contents import SCALARS, is_list
from nereval.formats.shared.decisions import Decisions, Keys, Part
from nereval.formats.shared.dotted_paths import KeyPath, steps_along
from nereval.formats.shared.vocabulary import normal
from nereval.layouts.paths import Each, Path, Step

Places = dict[str, list[Path]]
"""The paths of each field. The first that is not null counts."""
META = "meta."
"""What stands before the name of a piece of metadata, as the name of a field."""
ANSWER = "answer"
"""Prodigy's key, and here the field, that says whether a span was rejected."""


@dataclass(slots=True)
class AllPlaces:
    """The places of a whole input."""

    of: dict[Part, Places] = field(default_factory=dict)
    records: list[Path] = field(default_factory=list)
    by_type: set[Path] = field(default_factory=set)
    """The ways to spans that lead through a key which is their type."""
    obstacles: list[str] = field(default_factory=list)
    """What was done that no layout can do."""

    def add(self, decisions: Decisions) -> None:
        if decisions.obstacle:
            self.obstacles.append(decisions.obstacle)
        if decisions.records and decisions.records not in self.records:
            self.records.append(decisions.records)
        if self.obstacles:
            return
        for keys in decisions.keys:
            found: Places = {}
            for name, path in self._places_in(keys):
                found.setdefault(name, []).append(path)
            known = self.of.setdefault(keys.part, {})
            for name, paths in found.items():
                known[name] = _merged(known.get(name, []), paths)

    def _places_in(self, keys: Keys) -> Iterator[tuple[str, Path]]:
        for name, key_paths in keys.paths.items():
            for key_path in key_paths:
                path, values = _followed(keys, key_path)
                if name == "spans":
                    yield from ((name, way) for way in self._ways_to_spans(path, values))
                elif name == "span":
                    yield from _within_extents(path, values)
                elif name == "text" and any(isinstance(value, Mapping) for value in values):
                    yield name, _longer(path, *steps_along(values, ["text"])[0])
                else:
                    yield name, path
        if keys.part is Part.DOCUMENT:
            yield from _metadata(keys)
        else:
            yield from ((ANSWER, _followed(keys, (key,))[0]) for key in keys.others if normal(key) == ANSWER)

    def _ways_to_spans(self, path: Path, values: Sequence[Any]) -> Iterator[Path]:
        """The spans are in a list, or under their types."""
        objects = [value for value in values if isinstance(value, Mapping) and value]
        if any(map(are_columns, objects)):
            self.obstacles.append("a document's spans are kept as a list for each field")
        if any(is_list(value) and value for value in values):
            yield _longer(path, Each.ITEM)
        if objects:
            have_lists = any(is_list(items) for value in objects for items in value.values())
            way = _longer(path, Each.VALUE, Each.ITEM) if have_lists else _longer(path, Each.VALUE)
            self.by_type.add(way)
            yield way


def _merged(known: list[Path], found: list[Path]) -> list[Path]:
    """Only records that have several of the paths say which goes first."""
    first, rest = (found, known) if len(found) > 1 else (known, found)
    return list(dict.fromkeys((*first, *rest)))


def _longer(path: Path, *steps: Step) -> Path:
    return replace(path, steps=(*path.steps, *steps))


def _followed(keys: Keys, key_path: KeyPath) -> tuple[Path, Sequence[Any]]:
    """A place as the file has it, and the values there."""
    key, *deeper = key_path
    steps, values = steps_along(keys.columns[key], deeper)
    return _longer(keys.origins.get(key, Path((str(key),))), *steps), values


def _within_extents(path: Path, extents: Sequence[Any]) -> Iterator[tuple[str, Path]]:
    """A key `span` holds a start and an end, or else a string."""
    if any(map(is_list, extents)):
        yield "start", _longer(path, 0)
        yield "end", _longer(path, 1)
    if any(isinstance(extent, SCALARS) for extent in extents):
        yield "text", path


def _metadata(keys: Keys) -> Iterator[tuple[str, Path]]:
    """Each piece is under a key of its name, in the record or in its `meta`. The later of two counts."""
    for name in {name: None for meta in keys.meta for name in meta}:
        for key in reversed(keys.others):
            path, values = _followed(keys, (key,))
            if normal(key) == "meta" and any(isinstance(one, Mapping) and name in one for one in values):
                yield META + name, _longer(path, name)
            elif str(key) == name:
                yield META + name, path
