"""A span's unread keys that could say where it is, or that it was rejected."""

from collections.abc import Mapping, Sequence
from typing import Any

from nereval.formats.shared.contents import has_failed, is_list, truth_value, whole_number
from nereval.formats.shared.vocabulary import (
    ACCEPTANCE_WORDS,
    REJECTION_WORDS,
    VERDICT_WORDS,
    names_a_number,
    names_the_base_of_a_part,
    words_of,
)
from nereval.model.columns import Columns, present
from nereval.model.unread import BASE, MARK, POSITION, REJECTION, Unread


def qualifier(key: str, values: Sequence[Any], spans: Columns) -> Unread | None:
    """The suspect, if a key could change what its spans mean. `spans` has the fields that were read."""
    first = next((value for value in values if value is not None and value != ""), None)
    if truth_value(first) is not None and (mark := _as_mark(key, values)):
        return mark
    if count := _count_of_rejections(key, values, first):
        return Unread(key, REJECTION, count)
    if not _holds_whole_numbers(first) or names_a_number(key):
        return None
    if not any(present(spans.get("start", ()))) and not any(spans.get("fragments", ())):
        return Unread(key, POSITION, sum(map(_holds_whole_numbers, values)))
    if names_the_base_of_a_part(key):
        return _as_base(key, values, spans.get("start", ()))
    return None


def may_qualify(key: object) -> bool:
    """Whether a key could change what its spans mean, even if its values are not true and false."""
    words = words_of(key)
    could_reject = not REJECTION_WORDS.isdisjoint(words) or words[-1] in ACCEPTANCE_WORDS | VERDICT_WORDS
    return could_reject or names_the_base_of_a_part(key)


def _as_mark(key: str, values: Sequence[Any]) -> Unread | None:
    marks = [truth_value(value) for value in values if value is not None and value != ""]
    if None in marks:
        return None
    return Unread(key, MARK, len(marks), marks=frozenset(map(bool, marks)))


def _count_of_rejections(key: str, values: Sequence[Any], first: Any) -> int:
    """How many spans a key turns down, by its values as `status` does, or by its name as `deleted` does."""
    words = words_of(key)
    if not REJECTION_WORDS.isdisjoint(words):
        return sum(map(has_failed, values))
    if words[-1] in ACCEPTANCE_WORDS:
        return sum(whole_number(value) == 0 for value in values)
    if words[-1] in VERDICT_WORDS and isinstance(first, str):
        return sum(isinstance(value, str) and value.lower() in REJECTION_WORDS for value in values)
    return 0


def _holds_whole_numbers(value: Any) -> bool:
    """Whether a value is a whole number, a list of such values, or an object with two of them."""
    if is_list(value):
        return bool(value) and all(map(_holds_whole_numbers, value))
    if isinstance(value, Mapping):
        return sum(whole_number(inner) is not None for inner in value.values()) > 1
    return not isinstance(value, float) and whole_number(value) is not None


def _as_base(key: str, values: Sequence[Any], starts: Sequence[Any]) -> Unread | None:
    """A span that starts before its own window or sentence must count from there."""
    pairs = zip(map(whole_number, values), map(whole_number, starts), strict=False)
    count = sum(base is not None and start is not None and start < base for base, start in pairs)
    return Unread(key, BASE, count) if count else None
