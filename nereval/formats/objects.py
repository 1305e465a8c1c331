"""Python's objects as the values that JSON has. Other libraries' classes are known by what they can do."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

from nereval.formats.records.spans import TUPLE
from nereval.formats.shared.spacy_records import is_spacy_doc, spacy_record
from nereval.formats.shared.vocabulary import ON_DOCUMENT, ON_SPAN, SPAN_LISTS, SPARE_ON_SPAN, TAG_LISTS
from nereval.model.problems import InputError, brief
from nereval.model.span import Span
from nereval.model.values import many

_PLAIN = frozenset((str, int, float, bool, type(None), Span))
_DEEPEST = 8
_SPAN_FIELDS = {
    word: name for table in (ON_SPAN, SPARE_ON_SPAN) for name, words in table.items() for word in words
}
_KNOWN = (*_SPAN_FIELDS, *ON_DOCUMENT["tokens"], *SPAN_LISTS, *TAG_LISTS)


def _require_characters(text: str) -> None:
    if not text.isascii() and (found := re.search("[\ud800-\udfff]", text)):
        near = brief(text[max(0, found.start() - 20) : found.end()])
        raise InputError(
            f"{near} ends in half of a surrogate pair, which is no character.", "Decode the text again."
        )


def plain(value: Any, depth: int = 0) -> Any:
    """Arrays and tensors as lists, NaN as missing, and other objects as their attributes."""
    if type(value) is str and not value.isascii():
        _require_characters(value)
    if type(value) in _PLAIN or depth > _DEEPEST:
        return None if type(value) is float and value != value else value
    if isinstance(value, Mapping):
        return {key: plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        if hasattr(value, "_fields") and (named := _by_name(value)):
            return plain(named, depth)
        if set(map(type, value)) <= {str, int}:
            _require_characters("".join(item for item in value if type(item) is str))
            return value
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if is_spacy_doc(value):
        is_span = hasattr(value, "start_char")
        return (
            (value.start_char, value.end_char, value.label_, value.kb_id_) if is_span else spacy_record(value)
        )
    if hasattr(value, "tolist"):
        return plain(value.tolist(), depth + 1)
    return plain(attributes, depth) if (attributes := _attributes(value)) else value


def _by_name(row: Any) -> dict[str, Any] | None:
    """A named tuple as a mapping, unless it is in the order that a plain tuple has."""
    fields = [_SPAN_FIELDS.get(name.lower()) for name in row._fields]
    orders = (zip(fields, order, strict=False) for order in (TUPLE, TUPLE[1:]))
    is_in_order = "start" in fields and any(
        all(own in (None, usual) for own, usual in pairs) for pairs in orders
    )
    is_known = "start" in fields or not {*SPAN_LISTS, *TAG_LISTS}.isdisjoint(row._fields)
    return (
        dict(zip(row._fields, row, strict=True))
        if is_known and not (is_in_order and len(row) <= len(TUPLE))
        else None
    )


def _attributes(value: Any) -> dict[str, Any]:
    """An object's public attributes, and those of its properties that are named as fields are."""
    if isinstance(value, type | str | bytes) or callable(value):
        return {}
    slots: Sequence[str] = [
        slot for kind in type(value).__mro__ for slot in many(vars(kind).get("__slots__"))
    ]
    properties = (name for name in _KNOWN if isinstance(getattr(type(value), name, None), property))
    names = dict.fromkeys(
        [*getattr(value, "__dict__", ()), *slots, *(getattr(value, "model_extra", None) or ()), *properties]
    )
    found = {name: getattr(value, name, None) for name in names if not name.startswith("_")}
    if "start" not in map(_SPAN_FIELDS.get, found):
        return found
    # A span often refers back to its document, and so to all the other spans.
    return {name: item for name, item in found.items() if not _is_reference(name, item)}


def _is_reference(name: str, item: Any) -> bool:
    if name in ("tokens", "words", "labels") and isinstance(item, list):
        return not all(isinstance(one, str) for one in item)
    is_data = isinstance(item, str | int | float | list | tuple | Mapping | Enum | None) or hasattr(
        item, "tolist"
    )
    return not is_data
