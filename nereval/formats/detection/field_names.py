"""Which key or column holds which field. Every format that has names asks here."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nereval.formats.shared.contents import is_list, without_empty_strings
from nereval.formats.shared.dotted_paths import WHOLE_RECORD, KeyPath, dotted, follow_column
from nereval.formats.shared.vocabulary import ON_DOCUMENT, ON_SPAN, SPARE_ON_DOCUMENT, SPARE_ON_SPAN, normal
from nereval.model.arguments import Argument
from nereval.model.columns import Columns, coalesce, present
from nereval.model.problems import UnknownShapeError, brief
from nereval.options.settings import Reading

ANSWERS = ("spans", "tags", "response")
"""The fields that hold a document's annotations."""
_SCORED = ("docid", "start", "end", "type", "entity_id")
"""Two keys that disagree on one of these would score differently. For the others, the first name wins."""
_MOST_LEVELS = 12

Paths = dict[str, list[KeyPath]]
"""The places of each field."""


@dataclass(frozen=True, slots=True)
class KeyMap:
    """Which key is which field, in the records that have one set of keys."""

    paths: Paths
    rest: list[tuple[Any, str]]
    """The other keys, each with its normal form."""

    def has(self, *names: str) -> bool:
        """Whether the records have all of these fields."""
        return all(name in self.paths for name in names)

    def has_any(self, *names: str) -> bool:
        """Whether the records have one of these fields."""
        return any(name in self.paths for name in names)

    def values(self, columns: Columns) -> Columns:
        """A column for each field, from a column for each key. Only a text may be an empty string."""
        fields: Columns = {}
        for name, paths in self.paths.items():
            for path in paths:
                values: Sequence[Any] = follow_column(columns, path)
                if name != "text":
                    values = without_empty_strings(values)
                if name in fields and name in _SCORED:
                    self._require_agreement(name, fields[name], values)
                fields[name] = coalesce(fields.get(name), values)
        return fields

    def _require_agreement(self, name: str, firsts: Sequence[Any], seconds: Sequence[Any]) -> None:
        for first, second in zip(firsts, seconds, strict=True):
            if first is not None and second is not None and str(first) != str(second):
                keys = " and ".join(brief(path[0]) for path in self.paths[name])
                raise UnknownShapeError(
                    f"{keys} both name the {name}, and differ ({brief(first)}, {brief(second)}).",
                    f"Choose one with {Argument('field', {name: 'KEY'})}.",
                )

    def names(self) -> dict[str, str]:
        """Each field's key or dotted path, as a result shows it."""
        return {name: dotted(paths[0]) for name, paths in self.paths.items()}

    def top_keys(self) -> dict[str, Any]:
        """The key at which each field's path starts."""
        return {name: paths[0][0] for name, paths in self.paths.items()}

    def without(self, name: str) -> "KeyMap":
        """The map in which a field's key is one of the others."""
        keys = [(path[0], normal(path[0])) for path in self.paths[name]]
        return KeyMap({own: paths for own, paths in self.paths.items() if own != name}, [*self.rest, *keys])

    def column(self, name: str) -> Any:
        """The one top-level key that holds a field, or None."""
        paths = self.paths.get(name, ())
        return paths[0][0] if len(paths) == 1 and len(paths[0]) == 1 else None


@dataclass(frozen=True, slots=True)
class FieldNames:
    """The names of one input's fields: the usual synonyms, or the user's own."""

    _given: Mapping[str, str]
    replaced: frozenset[str]
    """The fields for which the user's name stands in for the synonyms."""
    span_keys: tuple[str, ...] = ()
    """The other keys of spans whose values are kept."""
    _key_maps: dict[tuple[bool, tuple[Any, ...]], KeyMap] = field(default_factory=dict)

    @classmethod
    def of(cls, reading: Reading, records: Sequence[Any] = ()) -> "FieldNames":
        """A name given for both sides replaces the synonyms only in an input whose first records have it."""
        replaced = set(reading.own_fields)
        if reading.fields.get("response") == WHOLE_RECORD and reading.role != "gold":
            replaced.add("response")
        if reading.fields:
            keys = _keys_at_any_level(records)
            replaced.update(name for name, path in reading.fields.items() if _is_among(path, keys))
        return cls(reading.fields, frozenset(replaced), reading.span_keys)

    @classmethod
    def usual(cls) -> "FieldNames":
        """The synonyms alone."""
        return cls({}, frozenset())

    def replaces(self, name: str) -> bool:
        """Whether the user's own name stands in for the synonyms of a field."""
        return name in self.replaced

    @property
    def names_the_answer(self) -> bool:
        """Whether the user has said which key holds the annotations."""
        return not self.replaced.isdisjoint(ANSWERS)

    @property
    def is_reply(self) -> bool:
        """Whether each record is itself a parsed reply."""
        return self.replaces("response") and self._given["response"] == WHOLE_RECORD

    def has_answer(self, keys: Collection[Any]) -> bool:
        """Whether a record has the key that the user names for its annotations."""
        return self.is_reply or any(self.own_path(kind, keys) for kind in ANSWERS)

    def own_path(self, name: str, keys: Iterable[Any]) -> KeyPath | None:
        """Where the user's own name for a field leads, in a record with these keys."""
        if name not in self._given:
            return None
        by_name = {normal(key): key for key in keys}
        path = self._given[name]
        if normal(path) in by_name:
            return (by_name[normal(path)],)
        first, *deeper = path.split(".")
        if path == WHOLE_RECORD or normal(first) not in by_name:
            return None
        return (by_name[normal(first)], *deeper)

    def found_in(self, columns: Columns) -> set[str]:
        """The fields for which the user's own name leads somewhere."""
        found = {"response"} if self.is_reply else set()
        for name in self._given:
            path = self.own_path(name, columns)
            if path and (len(path) == 1 or any(present(follow_column(columns, path)))):
                found.add(name)
        return found

    def key_map(self, keys: Iterable[Any], *, on_span: bool) -> KeyMap:
        """The fields of a span, or of a document, that has these keys."""
        keys = tuple(keys)
        if (on_span, keys) not in self._key_maps:
            paths = self._span_paths(keys) if on_span else self._document_paths(keys)
            used = {path[0] for found in paths.values() for path in found if len(path) == 1}
            rest = [(key, normal(key)) for key in keys if key not in used]
            self._key_maps[on_span, keys] = KeyMap(paths, rest)
        return self._key_maps[on_span, keys]

    def _document_paths(self, keys: tuple[Any, ...]) -> Paths:
        return self._by_synonyms(self._keys(keys, (*ON_DOCUMENT, *ANSWERS)), ON_DOCUMENT, SPARE_ON_DOCUMENT)

    def _span_paths(self, keys: tuple[Any, ...]) -> Paths:
        own = self._keys(keys, (*ON_SPAN, "length"))
        paths = self._by_synonyms(own, ON_SPAN, SPARE_ON_SPAN)
        if "end" not in paths:
            start = paths.get("start") or own.named(["offset"])
            length = own.given.get("length") or own.named(["length"])
            if start and length:
                paths |= {"start": start, "length": length}
        entity = own.named(["entity"])
        if entity and "start" in paths and not self.replaces("type"):
            paths.setdefault("type", entity)
        return paths

    def _keys(self, keys: tuple[Any, ...], fields: Iterable[str]) -> "_Keys":
        given = {name: [path] for name in fields if (path := self.own_path(name, keys))}
        taken = {path[0] for [path] in given.values() if len(path) == 1}
        free: dict[str, list[KeyPath]] = {}
        for key in keys:
            if key not in taken:
                free.setdefault(normal(key), []).append((key,))
        return _Keys(given, free)

    def _by_synonyms(
        self, keys: "_Keys", synonyms: Mapping[str, Sequence[str]], spare: Mapping[str, Sequence[str]]
    ) -> Paths:
        paths = {}
        for name, words in synonyms.items():
            # Documents and spans both have a text, and the user's name is for one of the two.
            takes_synonyms = name == "text" or not self.replaces(name)
            found = keys.given.get(name)
            if not found and takes_synonyms:
                found = keys.named(words) or keys.named(spare.get(name, ()))[:1]
            if found:
                paths[name] = found
        return paths


@dataclass(frozen=True, slots=True)
class _Keys:
    """A record's keys: those that the user names for a field, and the free ones by their normal form."""

    given: Paths
    free: dict[str, list[KeyPath]]

    def named(self, words: Iterable[str]) -> list[KeyPath]:
        return [path for word in words if word in self.free for path in self.free[word]]


def _keys_at_any_level(records: Sequence[Any]) -> set[str]:
    keys: set[Any] = set()
    level = records
    for _ in range(_MOST_LEVELS):
        below: list[Any] = []
        for item in level:
            if is_list(item):
                below += item
            elif isinstance(item, Mapping):
                keys.update(item)
                below += item.values()
        level = below
    return set(map(normal, keys))


def _is_among(path: str, keys: set[str]) -> bool:
    """Whether a name is one of the keys, or is a dotted path of them."""
    steps = {normal(step) for step in path.split(".") if not step.isdecimal()}
    return normal(path) in keys or (bool(steps) and steps <= keys)
