"""Ids that a column of floats wrote with `.0`, and ids of which `.0` is a part."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

# These patterns also run in the SQL engines.
WHOLE_NUMBER = r"-?[0-9]+(?:\.0)?"
DECIMAL_CODE = r"[0-9]+\.(?:[1-9]|[0-9]{2,})"
"""An id such as ICD-9's 250.1. Where there are any, 250 and 250.0 may be different codes."""


class FloatSpellings(NamedTuple):
    renamed: dict[str, str]
    """Ids of the other side, each with the anchor's spelling."""
    unclear: list[str]
    """Ids that stay different from the same number with `.0`, since one side has both."""


class KnownIds:
    """The ids that another input's are to meet. They are searched once, however many inputs follow."""

    def __init__(self, ids: Collection[str | None] = ()) -> None:
        self._first = ids

    @cached_property
    def ids(self) -> set[str | None]:
        return set(self._first)

    @cached_property
    def has_float(self) -> bool:
        return _any_ends_as_float(self._first)

    @cached_property
    def has_decimal_code(self) -> bool:
        return _any_decimal_code(self._first)

    def add(self, ids: Iterable[str | None]) -> None:
        new = set(ids) - self.ids
        self.ids.update(new)
        self.has_float = self.has_float or _any_ends_as_float(new)
        self.has_decimal_code = self.has_decimal_code or _any_decimal_code(new)


def float_spellings(
    anchor: KnownIds, other: Collection[str | None], distinct: Collection[str] = ()
) -> FloatSpellings:
    """How `other`'s ids meet the anchor's with or without `.0`.

    `distinct` are the ids of `other`'s listed documents. No id is renamed to one, which would join two.
    """
    if not (anchor.has_float or _any_ends_as_float(other)):
        return FloatSpellings({}, [])
    known = anchor.ids
    own = dict.fromkeys(_matching(WHOLE_NUMBER, other))
    twins = {found: _other_spelling(found) for found in own if _other_spelling(found) in known}
    some_meet_as_written = not known.isdisjoint(own)
    if not twins or (some_meet_as_written and (anchor.has_decimal_code or _any_decimal_code(other))):
        return FloatSpellings({}, [])
    renamed = {found: twin for found, twin in twins.items() if found not in known and twin not in distinct}
    unclear = dict.fromkeys(found.removesuffix(".0") for found in twins if found not in renamed)
    if not some_meet_as_written:
        # The whole column is of floats, so the ids that the anchor lacks lose their `.0` too.
        renamed |= _without_point((found for found in own if found not in twins), taken=own)
    return FloatSpellings(renamed, list(unclear))


def with_other_spellings(ids: set[str]) -> set[str]:
    """The ids, and each whole number among them both with and without `.0`."""
    return ids.union(map(_other_spelling, _matching(WHOLE_NUMBER, ids)))


def _without_point(numbers: Iterable[str], taken: Collection[str]) -> dict[str, str]:
    """The spelling without `.0` of those numbers that have it, unless that spelling is taken."""
    bare = {number: number.removesuffix(".0") for number in numbers if number.endswith(".0")}
    return {number: spelling for number, spelling in bare.items() if spelling not in taken}


def _matching(pattern: str, ids: Iterable[str | None]) -> Iterable[str]:
    return filter(re.compile(pattern).fullmatch, filter(None, ids))


def _any_decimal_code(ids: Iterable[str | None]) -> bool:
    return any(_matching(DECIMAL_CODE, ids))


def _other_spelling(number: str) -> str:
    return number.removesuffix(".0") if number.endswith(".0") else f"{number}.0"


def _any_ends_as_float(ids: Iterable[str | None]) -> bool:
    """Searching a few thousand ids as one text is several times faster than asking each."""
    remaining = filter(None, ids)
    blocks = iter(lambda: "\n".join(islice(remaining, 4096)), "")
    return any("." in block and ".0\n" in f"{block}\n" for block in blocks)
