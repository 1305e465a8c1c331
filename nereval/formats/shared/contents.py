"""What a raw value is, by its look: a list, a number, spans, tags or links."""

import re
from collections.abc import Iterable, Mapping, Sequence
from types import NoneType
from typing import Any

from nereval.formats.shared.vocabulary import ON_SPAN, START_KEYS, TOKEN_NAMES, names_links, normal

SCALARS = (str, int, float, bool)
_CHUNKS = frozenset(("NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"))
_LINK = re.compile(
    r"(?:wd:)?Q[0-9]+|\S*(?:wikipedia|wikidata|dbpedia)\.org/\S+|(?:MESH:)?[CD][0-9]{6,9}", re.IGNORECASE
)
_NO_LINK = frozenset(("", "_", "-", "O", "NIL", "--NME--"))
_DIGITS = re.compile(r"[0-9]{1,15}")
_TRUTH_VALUES = {"true": True, "false": False}
NOT_DONE = ("reject", "ignore")
"""Prodigy's answers that leave a span or a document out."""


def is_list(value: object) -> bool:
    """Whether a value is a JSON array, or its like in memory."""
    return isinstance(value, (list, tuple))


def is_container(value: object) -> bool:
    """Whether a value is a JSON array or object, or its like in memory."""
    return isinstance(value, (list, tuple, Mapping))


def is_number(value: object) -> bool:
    """Whether a value could be an offset, also one written as a string."""
    if isinstance(value, str):
        return value.strip().lstrip("-").replace(".", "", 1).isdecimal()
    return isinstance(value, int | float)


def whole_number(value: object) -> int | None:
    """The number that a value is or spells, if that is a whole one of an offset's size."""
    if isinstance(value, str):
        return int(value) if _DIGITS.fullmatch(value) else None
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) is int else None


def truth_value(value: object) -> bool | None:
    """The truth value that a value is or spells, as a table's cell does."""
    if isinstance(value, str):
        return _TRUTH_VALUES.get(value.lower())
    return value if isinstance(value, bool) else None


def is_an_error(value: object) -> bool:
    """Whether the value of a record's error key says that it failed. Null, false and what is empty do not."""
    if isinstance(value, str):
        return value.strip().lower() not in ("", "false")
    if isinstance(value, list | tuple | Mapping):
        return bool(value)
    return value is not None and value is not False


def has_failed(error: object) -> bool:
    """The same for a key that only looks like one. The code 0 is success, and pandas writes NaN for none."""
    return is_an_error(error) and str(error).lower() not in ("0", "0.0", "nan", "none", "null")


def types_in(values: Iterable[object]) -> set[type]:
    """The Python types that occur. One such pass over a column is much faster than a test of each value."""
    return set(map(type, values))


def holds_records(value: Any) -> bool:
    """Whether a list's items are objects or lists."""
    return bool(value) and not isinstance(value[0], (str, int, float, NoneType))


def holds_spans(value: Any) -> bool:
    """Whether a list's first item has offsets, or a text and a type."""
    if not holds_records(value):
        return False
    first = value[0]
    if isinstance(first, Mapping):
        names = set(map(normal, first))
        has_offsets = "span" in names or not names.isdisjoint(START_KEYS)
        has_text_and_type = not names.isdisjoint(ON_SPAN["text"]) and not names.isdisjoint(ON_SPAN["type"])
        return has_offsets or has_text_and_type
    if not is_list(first) or len(first) < 3:
        return False
    start, end, kind = first[:3]
    return is_number(start) and is_number(end) and not is_number(kind)


def holds_links(key: object, values: Sequence[Any]) -> bool:
    """Whether a column is one of entity ids, by its name or by most of its distinct values."""
    distinct = {value for value in values if isinstance(value, str)} - _NO_LINK
    if not distinct:
        return False
    if names_links(key):
        return True
    links = [value for value in distinct if _LINK.fullmatch(value)]
    return 2 * len(links) > len(distinct)


def are_chunks(labels: Iterable[str]) -> bool:
    """Whether tags are syntactic chunks, which never compete with entities."""
    kinds = {label[2:] for label in labels if label != "O"}
    return bool(kinds & {"NP", "VP", "PP"}) and kinds <= _CHUNKS


def are_prodigy_answers(values: Iterable[Any]) -> bool:
    """Whether a column says only that records were accepted, rejected or ignored."""
    return all(value in (None, "accept", *NOT_DONE) for value in values)


def without_empty_strings(values: Sequence[Any]) -> Sequence[Any]:
    """A column with None for each empty string."""
    # `all` is the faster scan, and settles most columns.
    if all(values) or "" not in values:
        return values
    return [None if value == "" else value for value in values]


def token_key(item: Mapping[Any, Any]) -> Any:
    """The key of a token object's own text."""
    return next((key for name in TOKEN_NAMES for key in item if normal(key) == name), None)
