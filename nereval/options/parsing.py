"""Options' values, as they are typed in a shell or passed from Python, to one form each."""

import codecs
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from nereval.model.problems import brief, suggest
from nereval.model.values import many, to_id, to_type
from nereval.tags import MASKED, is_tag

OTHER_TYPES = "*"
FIELD_NAMES = (
    "docid",
    "start",
    "end",
    "span",
    "type",
    "entity_id",
    "spans",
    "tokens",
    "tags",
    "text",
    "score",
    "votes",
    "annotator",
    "candidates",
    "fragments",
    "length",
    "documents",
    "response",
    "optional",
)


def _items(value: object, split: Callable[[str, str], tuple[str, str, str]]) -> Iterable[tuple[Any, Any]]:
    """A mapping's items, or the two sides of strings of the form `OLD=NEW`."""
    if isinstance(value, Mapping):
        return value.items()
    parts = [split(str(written), "=") for written in many(value)]
    return [(old, new) for old, _, new in parts]


def _pairs(value: object, convert: Callable[[Any], Any], *, may_be_blank: bool = False) -> dict[str, str]:
    """Old names to new ones, each converted. With `may_be_blank`, an old name may be empty."""
    pairs: dict[str, str] = {}
    for old, new in _items(value, str.partition):
        name, target = convert(old), convert(new)
        if not (name or may_be_blank) or not target:
            raise ValueError(f"{brief(old)} is not of the form NAME=NAME")
        if pairs.setdefault(name, target) != target:
            raise ValueError(f"{brief(old)} is given twice")
    return pairs


def fields(value: object) -> dict[str, str]:
    pairs = _pairs(value, str)
    for name in pairs:
        if name not in FIELD_NAMES:
            raise ValueError(f"there is no field {name!r}. {suggest(name, FIELD_NAMES)}")
    return pairs


def type_pairs(value: object) -> dict[str, str]:
    return _pairs(value, to_type)


def tag_pairs(value: object) -> dict[str, str]:
    """A label may hold `=` itself, so the last one separates."""
    if not isinstance(value, Mapping):
        for written in many(value):
            if "=" not in str(written):
                raise ValueError(f"{brief(written)} is not of the form NAME=NAME")
        value = dict(_items(value, str.rpartition))
    pairs = _pairs(value, str, may_be_blank=True)
    for new in pairs.values():
        if not is_tag(new) and new != str(MASKED):
            raise ValueError(f"{brief(new)} is not a tag such as B-PER, O or -100")
    return pairs


def least_scores(value: object) -> float | dict[str, float] | None:
    """One threshold, or one for each type with `*` for the rest."""
    found = {}
    for kind, least in _items(value, str.rpartition):
        try:
            found[to_type(kind) or OTHER_TYPES] = float(least)
        except (TypeError, ValueError):
            raise ValueError(f"{brief(least)} is not a valid number") from None
    if not all(map(math.isfinite, found.values())):
        raise ValueError("Input should be a finite number")
    names_a_type = any(kind != OTHER_TYPES for kind in found)
    return found if names_a_type else found.get(OTHER_TYPES)


def types(value: object) -> tuple[str, ...]:
    return _strings(list(map(to_type, many(value))))


def ids(value: object) -> tuple[str, ...]:
    return tuple(to_id(name, "id") for name in many(value))


def encoding(value: object) -> str:
    """A codec's own name. Under `utf-8`, a byte-order mark is not a part of the text."""
    try:
        "".encode(str(value))
    except LookupError:
        raise ValueError(f"there is no text encoding {brief(value)}") from None
    name = codecs.lookup(str(value)).name
    return "utf-8-sig" if name == "utf-8" else name


def annotator(value: object) -> str:
    return to_id(value, "annotator")


def tag_names(value: object) -> tuple[str, ...] | None:
    """The tags in the order of their numbers, from a mapping, a list, or a string with commas."""
    if isinstance(value, Mapping):
        by_number = {int(number): name for number, name in value.items()}
        if sorted(by_number) != list(range(len(by_number))):
            raise ValueError("the tag numbers must count from 0 without gaps")
        names = [by_number[number] for number in range(len(by_number))]
    elif isinstance(value, str):
        names = [name.strip() for name in value.split(",")]
    else:
        names = many(value)
    return _strings(names) or None


def _strings(names: list[Any]) -> tuple[str, ...]:
    if not all(isinstance(name, str) for name in names):
        raise ValueError("Input should be a valid string")
    return tuple(map(str, names))


def layout(value: object) -> object:
    # Imported here, since most runs have no layout.
    from nereval.layouts.loading import load_layout

    return load_layout(value)
