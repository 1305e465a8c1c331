"""How values are shown as paths: whether an object's keys are data, and whether a list is a tuple.

This decides only what people see. Nothing is read by it.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from numbers import Number
from typing import Any, Literal

from nereval.formats.shared.contents import is_list
from nereval.formats.shared.vocabulary import USUAL_LISTS, names_an_answer, names_gold, normal

Kind = Literal["string", "number", "boolean", "array", "object"]

MANY_KEYS = 60
_SEVERAL_KEYS = 8
_LOOKED_AT = 500
_LONGEST_TUPLE = 8
_LONGEST_EVEN_TUPLE = 4
"""For tuples whose items are all of one kind."""
_NAME = re.compile(r"(?=.*[a-z])[$@#]?[A-Za-z_ -]+")
"""What the name of a field looks like, as against an id, a type in capitals, or a word of another script."""
_PARTS = USUAL_LISTS | {"train", "dev", "test", "tokens", "words", "relations", "sentences"}


def kind_of(value: Any) -> Kind:
    """A value's kind in JSON. Anything else that a table or memory holds, such as a date, is a string."""
    if isinstance(value, str):
        return "string"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int | float):
        return "number"
    if is_list(value):
        return "array"
    if isinstance(value, Mapping):
        return "object"
    return "number" if isinstance(value, Number) else "string"


def keys_that_are_data(columns: Mapping[str, Sequence[Any]], objects: int) -> list[str]:
    """Of the keys of some objects, each with its values, those that are ids, types or strings."""
    values = [
        value
        for column in islice(columns.values(), _LOOKED_AT)
        for value in column[:_SEVERAL_KEYS]
        if value is not None
    ]
    if len(set(map(kind_of, values))) == 1 and _look_like_data(columns, objects, values):
        return list(columns)
    if len(columns) <= MANY_KEYS:
        return []
    usual = {key for key, column in columns.items() if 2 * len(column) > objects > 1}
    return [key for key in columns if key not in usual or len(usual) > MANY_KEYS]


def _look_like_data(columns: Mapping[str, Sequence[Any]], objects: int, values: list[Any]) -> bool:
    """For keys whose values are all of one kind."""
    if len(columns) > MANY_KEYS:
        return True
    if any(normal(key) in _PARTS or names_gold(key) or names_an_answer(key) for key in columns):
        return False
    are_names = 2 * sum(bool(_NAME.fullmatch(key)) for key in columns) > len(columns)
    come_and_go = 2 * sum(map(len, columns.values())) <= len(columns) * objects
    if kind_of(values[0]) not in ("array", "object"):
        are_numbers = all(key.isdecimal() for key in columns)
        return are_numbers or (come_and_go and (len(columns) > _SEVERAL_KEYS or not are_names))
    if come_and_go and len(columns) > _SEVERAL_KEYS:
        return True
    are_alike = len(set(filter(None, map(_form_of, values)))) <= 1
    if not are_names:
        return are_alike or come_and_go or len(columns) > _SEVERAL_KEYS
    return are_alike and len(columns) > (1 if come_and_go else 2)


def _form_of(value: Any) -> object:
    """What a list's items are, or an object's keys. None for one that is empty."""
    if is_list(value):
        return ("items", _form_of(value[0])) if value else None
    if isinstance(value, Mapping):
        return frozenset(value) or None
    return kind_of(value)


def are_tuples(lists: Sequence[Sequence[Any]], *, is_nested: bool) -> bool:
    """Whether each place in some lists has a meaning of its own, as in `[0, 3, "PER"]`.

    `is_nested` says that they are items of a list themselves, or the values where reading starts.
    """
    filled = list(islice(filter(None, lists), _LOOKED_AT))
    lengths = set(map(len, filled))
    if min(lengths) < 2 or max(lengths) > _LONGEST_TUPLE:
        return False
    mixed = sum(len({kind_of(item) for item in items if item is not None}) > 1 for items in filled)
    if 2 * mixed > len(filled):
        return True
    kinds = {kind_of(item) for item in chain.from_iterable(filled) if item is not None}
    if len(lengths) > 1 or not kinds <= {"string", "number"}:
        return False
    if lengths == {2}:
        return is_nested or kinds == {"number"}
    return is_nested and len(filled) > 1 and max(lengths) <= _LONGEST_EVEN_TUPLE
