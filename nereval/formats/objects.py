"""Python's objects as the values that JSON has. Other libraries' classes are known by what they can do."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from enum import Enum
from types import NoneType
from typing import Any

from nereval.formats.shared.contents import types_in
from nereval.formats.shared.spacy_records import is_spacy_doc, spacy_record, spacy_span
from nereval.formats.shared.vocabulary import (
    ON_DOCUMENT,
    ON_SPAN,
    SPAN_LISTS,
    SPARE_ON_SPAN,
    TAG_LISTS,
    USUAL_LISTS,
)
from nereval.model.problems import InputError, brief
from nereval.model.span import IDENTITY, Span
from nereval.model.values import many

_PLAIN = frozenset((int, bool, NoneType, Span))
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
    if type(value) is str:
        _require_characters(value)
        return value
    if type(value) is float:
        return None if math.isnan(value) else value
    if type(value) in _PLAIN or depth > _DEEPEST:
        return value
    if isinstance(value, Mapping):
        return {key: plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return _plain_list(value, depth)
    return _plain_object(value, depth)


def _plain_list(items: Sequence[Any], depth: int) -> Any:
    if hasattr(items, "_fields") and (named := _by_name(items)):
        return plain(named, depth)
    # Lists of tokens, tags and offsets are most of an input, and need no copy.
    if types_in(items) <= {str, int}:
        _require_characters("".join(item for item in items if type(item) is str))
        return items
    return [plain(item, depth + 1) for item in items]


def _plain_object(value: Any, depth: int) -> Any:
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if is_spacy_doc(value):
        is_span = hasattr(value, "start_char")
        return spacy_span(value) if is_span else spacy_record(value)
    if hasattr(value, "tolist"):
        return plain(value.tolist(), depth + 1)
    attributes = _attributes(value)
    return plain(attributes, depth) if attributes else value


def _by_name(row: Any) -> dict[str, Any] | None:
    """A named tuple as a mapping, unless it is in the order that a plain tuple has."""
    fields = [_SPAN_FIELDS.get(name.lower()) for name in row._fields]
    if "start" in fields:
        is_in_order = _is_in_order(fields, IDENTITY) or _is_in_order(fields, IDENTITY[1:])
        needs_names = not is_in_order or len(row) > len(IDENTITY)
    else:
        needs_names = not USUAL_LISTS.isdisjoint(row._fields)
    return dict(zip(row._fields, row, strict=True)) if needs_names else None


def _is_in_order(fields: Sequence[str | None], order: Sequence[str]) -> bool:
    return all(field in (None, usual) for field, usual in zip(fields, order, strict=False))


def _attributes(value: Any) -> dict[str, Any]:
    """An object's public attributes, and those of its properties that are named as fields are."""
    if isinstance(value, type | str | bytes) or callable(value):
        return {}
    found = {name: getattr(value, name, None) for name in _attribute_names(value) if not name.startswith("_")}
    if "start" not in map(_SPAN_FIELDS.get, found):
        return found
    # A span often refers back to its document, and so to all the other spans.
    return {name: item for name, item in found.items() if not _is_reference(name, item)}


def _attribute_names(value: Any) -> Iterator[str]:
    yield from getattr(value, "__dict__", ())
    for kind in type(value).__mro__:
        yield from many(vars(kind).get("__slots__"))
    yield from getattr(value, "model_extra", None) or ()
    yield from (name for name in _KNOWN if isinstance(getattr(type(value), name, None), property))


def _is_reference(name: str, item: Any) -> bool:
    if name in ("tokens", "words", "labels") and isinstance(item, list):
        return not all(isinstance(one, str) for one in item)
    is_plain = isinstance(item, str | int | float | list | tuple | Mapping | Enum | None)
    return not is_plain and not hasattr(item, "tolist")


def rows_of(data: Any) -> Iterable[Any]:
    """The rows of a table of pandas, Polars or Arrow, the items of a list, or one object alone."""
    rows: Iterable[Any]
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        has_named_index = any(name and name not in data.columns for name in data.index.names)
        frame = data.reset_index() if has_named_index else data
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    elif hasattr(data, "iter_rows"):
        rows = data.iter_rows(named=True)
    elif hasattr(data, "to_pylist"):
        rows = data.to_pylist()
    elif is_spacy_doc(data) or hasattr(data, "model_dump") or is_dataclass(data):
        rows = [data]
    elif isinstance(data, Iterable) and not isinstance(data, bytes):
        rows = data
    else:
        raise InputError(
            f"{brief(data)} is not annotations.", "Pass a path, or a list of spans or documents."
        )
    return rows
