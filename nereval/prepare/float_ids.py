"""Ids that a column of floats wrote with `.0`, and ids of which `.0` is a part."""

import re
from collections.abc import Collection, Iterable
from itertools import chain, islice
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


def float_spellings(
    anchor: Collection[str | None], other: Collection[str | None], distinct: Collection[str] = ()
) -> FloatSpellings:
    """How `other`'s ids meet the anchor's with or without `.0`.

    `distinct` are the ids of `other`'s listed documents. No id is renamed to one, which would join two.
    """
    if not _any_ends_as_float(chain(anchor, other)):
        return FloatSpellings({}, [])
    known, own = (dict.fromkeys(_matching(WHOLE_NUMBER, ids)) for ids in (anchor, other))
    twins = {found: twin for found in own if (twin := _other_spelling(found)) in known}
    some_meet_as_written = not known.keys().isdisjoint(own)
    if not twins or (some_meet_as_written and any(_matching(DECIMAL_CODE, chain(anchor, other)))):
        return FloatSpellings({}, [])
    renamed = {found: twin for found, twin in twins.items() if found not in known and twin not in distinct}
    unclear = dict.fromkeys(found.removesuffix(".0") for found in twins if found not in renamed)
    if not some_meet_as_written:
        # The whole column is of floats, so the ids that the anchor lacks lose their `.0` too.
        unmatched = (found for found in own if found.endswith(".0") and found not in twins)
        renamed |= {found: bare for found in unmatched if (bare := found.removesuffix(".0")) not in own}
    return FloatSpellings(renamed, list(unclear))


def _matching(pattern: str, ids: Iterable[str | None]) -> Iterable[str]:
    return filter(re.compile(pattern).fullmatch, filter(None, ids))


def _other_spelling(number: str) -> str:
    return number.removesuffix(".0") if number.endswith(".0") else f"{number}.0"


def _any_ends_as_float(ids: Iterable[str | None]) -> bool:
    """Searching a few thousand ids as one text is several times faster than asking each."""
    remaining = filter(None, ids)
    blocks = iter(lambda: "\n".join(islice(remaining, 4096)), "")
    return any("." in block and ".0\n" in f"{block}\n" for block in blocks)
