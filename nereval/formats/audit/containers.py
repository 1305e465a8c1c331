"""Unread keys of a record or a section that could change what the spans in it mean."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nereval.formats.replies.stop_reasons import STOP_KEYS, is_an_early_stop
from nereval.formats.shared.contents import NOT_DONE, has_failed, is_list, types_in, whole_number
from nereval.formats.shared.dotted_paths import KeyPath, dotted, follow
from nereval.formats.shared.vocabulary import (
    ERROR_KEYS,
    META_KEYS,
    SYSTEM_KEYS,
    names_a_base,
    normal,
    snake_case,
)
from nereval.model.columns import Columns, columns_of
from nereval.model.unread import BASE, BASE_OF_RECORD, FAILURE, REJECTION_OF_RECORD, SYSTEM_OF_RECORD, Unread


@dataclass(frozen=True, slots=True)
class ContainerKeys:
    """The unread keys of some objects that have a list of spans."""

    others: Columns
    are_nested: bool
    """The objects are within a record, and are no records themselves."""
    prefix: str = ""
    """What a notice has in front of each key."""

    def suspects(self) -> Iterator[Unread]:
        for key, values in self.others.items():
            if normal(key) in META_KEYS:
                inner = columns_of([value for value in values if isinstance(value, Mapping)])
                yield from ContainerKeys(inner, self.are_nested, f"{self.prefix}{key}.").suspects()
            elif names_a_base(key) and (count := sum(map(_is_past_the_start, values))):
                yield Unread(f"{self.prefix}{key}", BASE if self.are_nested else BASE_OF_RECORD, count)
            elif snake_case(str(key)) in STOP_KEYS and (count := sum(map(is_an_early_stop, values))):
                yield Unread(f"{self.prefix}{key}", FAILURE, count)


def special_keys(key: str, values: Sequence[Any]) -> Iterator[Unread]:
    """The suspect, if a record's key is one on which detection would act. Under a layout, none acts."""
    if snake_case(key) in ERROR_KEYS and (count := sum(map(has_failed, values))):
        yield Unread(key, FAILURE, count)
    elif normal(key) == "answer" and (count := sum(value in NOT_DONE for value in values)):
        yield Unread(key, REJECTION_OF_RECORD, count)
    elif normal(key) in SYSTEM_KEYS and len({str(value) for value in values if value is not None}) > 1:
        yield Unread(key, SYSTEM_OF_RECORD, len(values))


def _is_past_the_start(value: Any) -> bool:
    """Whether a value is a positive offset, or a pair of offsets that starts with one."""
    if is_list(value) and len(value) == 2:
        value = value[0]
    elif isinstance(value, Mapping):
        value = value.get("start")
    return (whole_number(value) or 0) > 0


def keys_along(columns: Columns, path: KeyPath) -> Iterator[ContainerKeys]:
    """The keys of each object on the way from some records to their lists of spans."""
    values: Sequence[Any] = columns[path[0]]
    for depth, step in enumerate(path[1:], 1):
        if not str(step).isdecimal():
            while types_in(values) & {list, tuple}:
                values = [item for value in values if is_list(value) for item in value]
        objects = [value for value in values if isinstance(value, Mapping)]
        others = {key: column for key, column in columns_of(objects).items() if normal(key) != normal(step)}
        yield ContainerKeys(others, are_nested=True, prefix=f"{dotted(path[:depth])}.")
        values = [follow(value, [step]) for value in values]
