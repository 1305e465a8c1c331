"""Which key or column holds which field. Every format that has names asks here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading

_DOCID = ("docid", "doc_id", "document_id", "tweet_id", "doc")
_ANNOTATOR = ("annotator", "user", "_annotator_id")
ON_SPAN = {
    "docid": _DOCID,
    "start": ("start", "begin", "start_offset", "start_char"),
    "end": ("end", "end_offset", "end_char"),
    "span": ("span",),
    "type": ("type", "label", "entity_type", "entity_group", "tag", "labels"),
    "entity_id": ("entity_id", "entityid", "kb_id", "qid", "wikidata_id"),
    "text": ("text", "phrase", "word", "mention"),
    "score": ("score", "confidence"),
    "votes": ("votes",),
    "annotator": _ANNOTATOR,
    "candidates": ("candidates",),
    "fragments": ("fragments",),
}
ON_DOCUMENT = {
    "docid": _DOCID,
    "text": ("text", "data"),
    "tokens": ("tokens", "words"),
    "annotator": _ANNOTATOR,
}
SPAN_LISTS = ("spans", "entities", "ents", "mentions", "annotations", "label", "labels")
TAG_LISTS = ("tags", "ner_tags", "ner", "labels")
# Two keys that disagree on one of these would score differently. For the others the first name wins.
_SCORED = ("docid", "start", "end", "type", "entity_id")

KeyPath = tuple[Any, ...]


def normal(key: object) -> str:
    """A name as it is compared: letter case is ignored and a space counts as `_`."""
    return str(key).strip().lower().replace(" ", "_")


def follow(value: Any, path: Iterable[Any]) -> Any:
    """The value at a dotted path. A number picks from a list, and a name collects from all its items."""
    for step in path:
        if isinstance(value, Mapping):
            value = (
                value[step]
                if step in value
                else next((item for key, item in value.items() if normal(key) == normal(step)), None)
            )
        elif isinstance(value, list) and str(step).isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        elif isinstance(value, list):
            found = [item for item in (follow(item, [step]) for item in value) if item is not None]
            value = [inner for item in found for inner in (item if isinstance(item, list) else [item])]
        else:
            return None
    return value


@dataclass(frozen=True, slots=True)
class Layout:
    """Where the fields are in records that have one set of keys."""

    paths: dict[str, list[KeyPath]]
    rest: list[tuple[Any, str]]
    """The other keys, each with its normal form."""

    def values(self, record: Mapping[Any, Any]) -> dict[str, Any]:
        """The fields that the record has a value for."""
        found: dict[str, Any] = {}
        for name, paths in self.paths.items():
            for path in paths:
                value = record.get(path[0]) if len(path) == 1 else follow(record, path)
                if value is None or (isinstance(value, str) and not value and name != "text"):
                    continue
                if name not in found:
                    found[name] = value
                elif name in _SCORED and str(found[name]) != str(value):
                    keys = " and ".join(brief(path[0]) for path in paths)
                    raise InputError(
                        f"{keys} both name the {name}, and differ ({brief(found[name])}, {brief(value)}).",
                        f"Choose one with --field {name}=KEY.",
                    )
        return found

    def column(self, name: str) -> Any:
        """The one top-level key that holds a field, or None."""
        paths = self.paths.get(name, ())
        return paths[0][0] if len(paths) == 1 and len(paths[0]) == 1 else None


class Fields:
    """The names of one input's fields: the usual synonyms, or the user's own."""

    def __init__(self, reading: Reading) -> None:
        self._given = reading.fields
        self._own = reading.own_fields
        self._replaced = set(self._own)
        self._primed = False
        self._layouts: dict[tuple[bool, tuple[Any, ...]], Layout] = {}
        self.found: set[str] = set()
        """The user's own names that this input turned out to have."""

    def prime(self, records: list[Any]) -> None:
        """A name given for both sides replaces the synonyms only in an input that has it."""
        if self._primed or not self._given:
            return
        self._primed = True
        keys, level = set[str](), records
        while level:
            keys.update(normal(key) for item in level if isinstance(item, Mapping) for key in item)
            inner = (item.values() if isinstance(item, Mapping) else item for item in level)
            level = [v for values in inner if isinstance(values, Iterable) for v in values if _nests(v)]
        for name, theirs in self._given.items():
            steps = {normal(step) for step in theirs.split(".") if not step.isdecimal()}
            if normal(theirs) in keys or (steps and steps <= keys):
                self._replaced.add(name)

    def chosen(self, name: str) -> bool:
        """Whether the user's own name stands in for the synonyms of a field."""
        return name in self._replaced

    def own_path(self, name: str, keys: Iterable[Any]) -> KeyPath | None:
        """Where the user's own name for a field leads, in a record with these keys."""
        if name not in self._given:
            return None
        by_name = {normal(key): key for key in keys}
        theirs = self._given[name]
        first, *deeper = [theirs] if normal(theirs) in by_name else theirs.split(".")
        if normal(first) not in by_name:
            return None
        if not deeper:
            self.found.add(name)
        return by_name[normal(first)], *deeper

    def note(self, record: Mapping[Any, Any]) -> None:
        """Record which dotted names lead somewhere."""
        for name in self._given.keys() - self.found:
            if (path := self.own_path(name, record)) and follow(record, path) is not None:
                self.found.add(name)

    def layout(self, keys: tuple[Any, ...], *, on_span: bool) -> Layout:
        """The layout of a span's or a document's keys."""
        if (layout := self._layouts.get((on_span, keys))) is None:
            layout = self._layouts[on_span, keys] = self._lay_out(keys, on_span)
        return layout

    def _lay_out(self, keys: tuple[Any, ...], on_span: bool) -> Layout:
        names = [(key, normal(key)) for key in keys]
        own = {name: path for name in self._given if (path := self.own_path(name, keys))}
        taken = {path[0] for path in own.values() if len(path) == 1}
        paths: dict[str, list[KeyPath]] = {}
        for name, synonyms in (ON_SPAN if on_span else ON_DOCUMENT).items():
            # Documents and spans both have a text, and the user's name is for one of the two.
            replaced = name in self._replaced and name != "text"
            usual = [(key,) for word in synonyms for key, own in names if own == word and key not in taken]
            if name == "docid" and not on_span and not usual:
                usual = [(key,) for key, own in names if own == "id" and key not in taken]
            if found := [own[name]] if name in own else [] if replaced else usual:
                paths[name] = found
        used = {path[0] for found in paths.values() for path in found if len(path) == 1}
        return Layout(paths, [(key, name) for key, name in names if key not in used])


def _nests(value: object) -> bool:
    return isinstance(value, Mapping | list | tuple)
