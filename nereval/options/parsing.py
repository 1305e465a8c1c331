"""Options' values, as they are typed in a shell or passed from Python, to one form each."""

import codecs
import math
from collections.abc import Callable, Mapping
from typing import Any

from nereval.model.problems import brief, suggest
from nereval.model.values import many, to_id, to_type
from nereval.tags import MASKED, is_tag

OTHER_TYPES = "*"
FIELD_NAMES = (
    *("docid", "start", "end", "span", "type", "entity_id", "spans", "tokens", "tags"),
    *(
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
    ),
)


def _pairs(value: Any, convert: Callable[[Any], Any], *, may_be_blank: bool = False) -> dict[str, Any]:
    """A mapping, or strings of the form `OLD=NEW`."""
    items = value.items() if isinstance(value, Mapping) else [str(x).partition("=")[::2] for x in many(value)]
    pairs: dict[str, Any] = {}
    for old, new in items:
        name, target = convert(old), convert(new)
        if not (name or may_be_blank) or not target:
            raise ValueError(f"{brief(old)} is not of the form NAME=NAME")
        if pairs.setdefault(name, target) != target:
            raise ValueError(f"{brief(old)} is given twice")
    return pairs


def fields(value: Any) -> dict[str, str]:
    pairs = _pairs(value, str)
    for name in pairs.keys() - FIELD_NAMES:
        raise ValueError(f"there is no field {name!r}. {suggest(name, FIELD_NAMES)}")
    return pairs


def type_pairs(value: Any) -> dict[str, str]:
    return _pairs(value, to_type)


def tag_pairs(value: Any) -> dict[str, str]:
    """A label may hold `=` itself, so the last one separates."""
    if not isinstance(value, Mapping):
        for lone in (x for x in many(value) if "=" not in str(x)):
            raise ValueError(f"{brief(lone)} is not of the form NAME=NAME")
        value = dict(str(x).rpartition("=")[::2] for x in many(value))
    pairs = _pairs(value, str, may_be_blank=True)
    for new in pairs.values():
        if not is_tag(new) and new != str(MASKED):
            raise ValueError(f"{brief(new)} is not a tag such as B-PER, O or -100")
    return pairs


def least_scores(value: Any) -> float | dict[str, float] | None:
    """One threshold, or one for each type with `*` for the rest."""
    pairs = (
        value.items() if isinstance(value, Mapping) else [str(x).rpartition("=")[::2] for x in many(value)]
    )
    found = {}
    for kind, least in pairs:
        try:
            found[to_type(kind) or OTHER_TYPES] = float(least)
        except (TypeError, ValueError):
            raise ValueError(f"{brief(least)} is not a valid number") from None
    if not all(map(math.isfinite, found.values())):
        raise ValueError("Input should be a finite number")
    return found if found.keys() - {OTHER_TYPES} else found.get(OTHER_TYPES)


def types(value: Any) -> tuple[str, ...]:
    return _strings(list(map(to_type, many(value))))


def ids(value: Any) -> tuple[str, ...]:
    return tuple(to_id(name, "id") for name in many(value))


def encoding(value: Any) -> str:
    """A codec's own name. Under `utf-8`, a byte-order mark is not a part of the text."""
    try:
        "".encode(str(value))
    except LookupError:
        raise ValueError(f"there is no text encoding {brief(value)}") from None
    name = codecs.lookup(str(value)).name
    return "utf-8-sig" if name == "utf-8" else name


def annotator(value: Any) -> str:
    return to_id(value, "annotator")


def tag_names(value: Any) -> tuple[str, ...] | None:
    if isinstance(value, Mapping):
        by_number = {int(number): name for number, name in value.items()}
        if sorted(by_number) != list(range(len(by_number))):
            raise ValueError("the tag numbers must count from 0 without gaps")
        value = [by_number[number] for number in range(len(by_number))]
    return _strings(list(map(str.strip, value.split(","))) if isinstance(value, str) else many(value)) or None


def _strings(names: list[Any]) -> tuple[str, ...]:
    if not all(isinstance(name, str) for name in names):
        raise ValueError("Input should be a valid string")
    return tuple(map(str, names))
