"""Which key or column holds which field. Every format that has names asks here."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from nereval.formats.shared.dotted_paths import WHOLE_RECORD, KeyPath, follow_column
from nereval.formats.shared.vocabulary import ON_DOCUMENT, ON_SPAN, SPARE_ON_DOCUMENT, SPARE_ON_SPAN, normal
from nereval.model.columns import Columns, coalesce, present
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading

ANSWERS = ("spans", "tags", "response")
"""The fields that hold a document's annotations."""
# Two keys that disagree on one of these would score differently. For the others the first name wins.
_SCORED = ("docid", "start", "end", "type", "entity_id")

_MOST_LEVELS = 12


@dataclass(frozen=True, slots=True)
class KeyMap:
    """Which key is which field, in the records that have one set of keys."""

    paths: dict[str, list[KeyPath]]
    rest: list[tuple[Any, str]]
    """The other keys, each with its normal form."""

    def values(self, columns: Columns) -> Columns:
        """A column for each field, from a column for each key.

        An empty string is no value, except as a text.
        """
        fields: Columns = {}
        for name, paths in self.paths.items():
            for path in paths:
                values = follow_column(columns, path)
                if name != "text" and not all(values) and "" in values:
                    values = [None if value == "" else value for value in values]
                if name in fields and name in _SCORED:
                    self._require_agreement(name, fields[name], values)
                fields[name] = coalesce(fields.get(name), values)
        return fields

    def _require_agreement(self, name: str, firsts: list[Any], seconds: list[Any]) -> None:
        for first, second in zip(firsts, seconds, strict=True):
            if first is not None and second is not None and str(first) != str(second):
                keys = " and ".join(brief(path[0]) for path in self.paths[name])
                raise InputError(
                    f"{keys} both name the {name}, and differ ({brief(first)}, {brief(second)}).",
                    f"Choose one with --field {name}=KEY.",
                )

    def names(self) -> dict[str, str]:
        """Each field's key or dotted path, as a result shows it."""
        return {name: ".".join(map(str, paths[0])) for name, paths in self.paths.items()}

    def without(self, name: str) -> "KeyMap":
        """The layout in which a field's key is one of the others."""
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
    _replaced: frozenset[str]
    _layouts: dict[tuple[bool, tuple[Any, ...]], KeyMap] = field(default_factory=dict)

    @classmethod
    def of(cls, reading: Reading, records: Sequence[Any] = ()) -> "FieldNames":
        """A name given for both sides replaces the synonyms only in an input whose first records have it."""
        keys, level = set[str](), records if reading.fields else ()
        for _ in range(_MOST_LEVELS):
            keys.update(normal(key) for item in level if isinstance(item, Mapping) for key in item)
            inner = (item.values() if isinstance(item, Mapping) else item for item in level if _nests(item))
            level = list(chain.from_iterable(inner))
        replaced = set(reading.own_fields)
        if reading.fields.get("response") == WHOLE_RECORD and reading.role != "gold":
            replaced.add("response")
        for name, path in reading.fields.items():
            steps = {normal(step) for step in path.split(".") if not step.isdecimal()}
            if normal(path) in keys or (steps and steps <= keys):
                replaced.add(name)
        return cls(reading.fields, frozenset(replaced))

    def replaces(self, name: str) -> bool:
        """Whether the user's own name stands in for the synonyms of a field."""
        return name in self._replaced

    @property
    def names_the_answer(self) -> bool:
        """Whether the user has said which key holds the annotations."""
        return not self._replaced.isdisjoint(ANSWERS)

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
        first, *deeper = [path] if normal(path) in by_name or path == WHOLE_RECORD else path.split(".")
        return (by_name[normal(first)], *deeper) if normal(first) in by_name else None

    def found_in(self, columns: Columns) -> set[str]:
        """The fields for which the user's own name leads somewhere."""
        paths = ((name, path) for name in self._given if (path := self.own_path(name, columns)))
        found = {name for name, path in paths if len(path) == 1 or any(present(follow_column(columns, path)))}
        return found | {"response"} if self.is_reply else found

    def key_map(self, keys: tuple[Any, ...], *, on_span: bool) -> KeyMap:
        """The layout of a span's or a document's keys."""
        if (layout := self._layouts.get((on_span, keys))) is None:
            layout = self._layouts[on_span, keys] = self._lay_out(keys, on_span)
        return layout

    def _lay_out(self, keys: tuple[Any, ...], on_span: bool) -> KeyMap:
        names = [(key, normal(key)) for key in keys]
        level = (*ON_SPAN, "length") if on_span else (*ON_DOCUMENT, *ANSWERS)
        own = {name: path for name in level if (path := self.own_path(name, keys))}
        taken = {path[0] for path in own.values() if len(path) == 1}
        paths: dict[str, list[KeyPath]] = {}

        def keys_named(words: Iterable[str]) -> list[KeyPath]:
            return [(key,) for word in words for key, name in names if name == word and key not in taken]

        for name, synonyms in (ON_SPAN if on_span else ON_DOCUMENT).items():
            # Documents and spans both have a text, and the user's name is for one of the two.
            replaced = name in self._replaced and name != "text"
            usual = keys_named(synonyms)
            usual = usual or keys_named((SPARE_ON_SPAN if on_span else SPARE_ON_DOCUMENT).get(name, ()))[:1]
            if found := [own[name]] if name in own else [] if replaced else usual:
                paths[name] = found
        start = paths.get("start") or keys_named(["offset"])
        length = [own["length"]] if "length" in own else keys_named(["length"])
        if on_span and start and length and "end" not in paths:
            paths |= {"start": start, "length": length}
        if (
            on_span
            and "start" in paths
            and "type" not in self._replaced
            and (entity := keys_named(["entity"]))
        ):
            paths.setdefault("type", entity)
        used = {path[0] for found in paths.values() for path in found if len(path) == 1}
        return KeyMap(paths, [(key, name) for key, name in names if key not in used])


def _nests(value: object) -> bool:
    return isinstance(value, Mapping | list | tuple)
