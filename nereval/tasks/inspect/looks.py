"""What one value, or the first values at a path, look like."""

from collections.abc import Callable, Sequence
from typing import Any

from nereval.formats.shared.contents import is_container, is_list, is_number
from nereval.formats.stated.steps import opened
from nereval.tags import looks_like_tag

_LONGEST_NAME = 40


def _as_number(value: Any) -> float | None:
    if isinstance(value, bool) or not is_number(value):
        return None
    try:
        return float(value)
    except (ValueError, OverflowError):
        return None


def is_whole(value: Any) -> bool:
    """Whether a value could be an offset."""
    number = _as_number(value)
    return number is not None and abs(number) < 2**31 and number.is_integer()


def is_string(value: Any) -> bool:
    """Whether a value is a string that holds no list or object."""
    return isinstance(value, str) and not is_container(opened(value))


def is_id(value: Any) -> bool:
    return is_string(value) or type(value) is int


def is_true_or_false(value: Any) -> bool:
    return isinstance(value, bool | str) and str(value).lower() in ("true", "false")


def _is_list_of(value: Any, test: Callable[[Any], bool]) -> bool:
    items = opened(value)
    return is_list(items) and all(map(test, items))


def is_list_of_numbers(value: Any) -> bool:
    return _is_list_of(value, is_whole)


def is_list_of_pairs(value: Any) -> bool:
    return _is_list_of(value, lambda item: is_list_of_numbers(item) and len(opened(item)) == 2)


def is_list_of_tokens(value: Any) -> bool:
    return _is_list_of(value, lambda item: isinstance(item, str) and item.count(" ") < 2)


def is_list_of_tags(value: Any) -> bool:
    return _is_list_of(value, is_id)


def have_items(lists: Sequence[Any]) -> bool:
    return any(map(opened, lists))


def are_tags(lists: Sequence[Any]) -> bool:
    labels = {str(label) for one in lists for label in opened(one)}
    return bool(labels) and all(map(looks_like_tag, labels))


def are_tokens(lists: Sequence[Any]) -> bool:
    return have_items(lists) and not are_tags(lists)


def are_not_numbers(values: Sequence[Any]) -> bool:
    return not all(map(is_number, values))


def are_types(values: Sequence[Any]) -> bool:
    """Short names that repeat, or are in capitals."""
    names = list(map(str, values))
    are_few = 2 * len(set(names)) <= len(names)
    are_capitals = all(name.isupper() and not name[-1].isdigit() for name in names)
    return (are_few or are_capitals) and are_not_numbers(values) and max(map(len, names)) <= _LONGEST_NAME


def are_sentences(texts: Sequence[str]) -> bool:
    return 2 * sum(text.count(" ") > 1 or len(text) > _LONGEST_NAME for text in texts) > len(texts)


def are_ids(values: Sequence[Any]) -> bool:
    """Several values, of which no two are the same and none has a space."""
    return len(set(values)) == len(values) > 1 and not any(" " in str(value) for value in values)


def are_fractions(values: Sequence[Any]) -> bool:
    """Numbers from 0 to 1, and not only those two."""
    numbers = list(map(_as_number, values))
    return all(number is not None and 0 <= number <= 1 for number in numbers) and not set(numbers) <= {0, 1}
