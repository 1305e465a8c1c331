"""The one definition of what an id, a type, an offset and a score may look like."""

import math
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from typing_extensions import TypeIs

from nereval.model.arguments import Argument
from nereval.model.problems import InputError, UnknownShapeError, brief

_CONTAINER = re.compile(r"""\[\s*(?:[\[{('"0-9-].*)?\]|\{\s*(?:['"].*)?\}""", re.DOTALL)
MAX_OFFSET = 2**53
ROUNDED_ID = r"(?:[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+|[0-9]{12,}\.0)"
LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
"""What ends a line for `str.splitlines`, and so for brat."""
UNTYPED = "(none)"
"""The row of spans without a type, and of documents without a slice's field."""

Fragments = tuple[tuple[int, int], ...]

_rounded = re.compile(ROUNDED_ID).fullmatch
# Three zeros after a point may be a thousand.
_whole = re.compile(r"\s*([+-]?[0-9]{1,15})(?:\.0{0,2})?\s*").fullmatch
# Spreadsheets switch to exponents, and start to lose digits, at twelve digits.
_EXACT_FLOAT = 1e11


def _is_number(value: object) -> bool:
    return type(value) in (int, float) or (isinstance(value, Real | Decimal) and not isinstance(value, bool))


def _key_argument(field: str) -> Argument:
    """The argument that says which key holds a field."""
    return Argument("field", {field: "KEY"})


def _missing(field: str) -> InputError:
    return UnknownShapeError(f"{field} is missing.", f"Add it, or name its key with {_key_argument(field)}.")


def _rounded_id(field: str, written: str) -> InputError:
    return InputError(
        f"{field} {written} is a rounded number, so the real id is lost.",
        "Export the data again with the ids stored as text.",
    )


def to_id(value: Any, field: str = "docid") -> str:
    """An id as a string: `7` and `"7"` are the same id."""
    if type(value) is int:
        return str(value)
    if value is None:
        raise _missing(field)
    if isinstance(value, str):
        if not value.strip():
            raise InputError(f"{field} is empty.", f"Give every record a {field}.")
        may_be_rounded = "+" in value or ".0" in value  # spares most ids the pattern
        if may_be_rounded and _rounded(value.strip()):
            raise _rounded_id(field, value)
        return str(value)
    if not _is_number(value):
        raise InputError(
            f"{field} is {brief(value)}, which is neither a string nor a whole number.",
            f"Correct it, or name the right key with {_key_argument(field)}.",
        )
    has_all_digits = isinstance(value, Integral | Decimal) or abs(value) < _EXACT_FLOAT
    if has_all_digits and value == int(value):
        return str(int(value))
    raise _rounded_id(field, str(value).upper())


def to_docid(value: Any) -> str:
    """A document's id, trimmed and NFC-normalised."""
    return unicodedata.normalize("NFC", to_id(value).strip())


def to_optional_id(value: Any, field: str = "entity_id") -> str | None:
    """An entity id or an annotator's name; a blank is none."""
    if isinstance(value, str):
        value = value.strip() or None
    return None if value is None else to_id(value, field)


def to_type(value: Any) -> str | None:
    """A type, trimmed and NFC-normalised; a blank is none."""
    if value is None:
        return None
    if not isinstance(value, str):
        return to_id(value, "type")
    kind = unicodedata.normalize("NFC", str(value).strip())
    if kind.startswith(("[", "{")) and spells_a_container(kind):
        raise saved_as_text(kind)
    return sys.intern(kind) or None


def saved_as_text(label: str) -> InputError:
    """The error for a label that is a list or an object."""
    return UnknownShapeError(
        f"{brief(label)} is a list or an object saved as text, and no type.",
        "Save it as JSON, or read it with a layout, whose paths lead into such a text.",
    )


def spells_a_container(text: str) -> bool:
    """Whether a text is a list or an object, in JSON or as Python prints it, even with NumPy's numbers."""
    return _CONTAINER.fullmatch(text) is not None


def as_name(value: object) -> str:
    """A value as the name of a row: `2.0` is `2`, and `True` is `true`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def to_slice_name(value: Any) -> str | None:
    """Any value as the name of a slice; a blank is none. A list is one name, with `|` between its items."""
    if isinstance(value, list | tuple):
        value = "|".join(sorted(filter(None, map(to_slice_name, value))))
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return sys.intern(as_name(value).strip()) or None


def to_whole(value: Any, field: str = "offset") -> int:
    """A whole number: `12`, `"12"` and `12.0`, but not `12.5` or `true`."""
    if type(value) is int and abs(value) < MAX_OFFSET:
        return value
    if isinstance(value, str) and (found := _whole(value)):
        return int(found[1])
    if _is_number(value) and abs(value) < MAX_OFFSET and value == int(value):
        return int(value)
    if value is None or value == "":
        raise _missing(field)
    raise InputError(f"{field} is {brief(value)}, not a whole number in range.", "Correct the value.")


def to_votes(value: Any) -> int | None:
    """How many annotators agreed."""
    return None if value is None or value == "" else to_whole(value, "votes")


def to_score(value: Any) -> float | None:
    """A finite confidence."""
    if value is None or value == "":
        return None
    try:
        score = float(value)
        if math.isfinite(score) and not isinstance(value, bool):
            return score
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f"score is {brief(value)}, not a finite number.",
        f"Write it like 0.75, or name the right key with {_key_argument('score')}.",
    )


def to_optional(value: Any) -> bool | None:
    """True for an optional span, and None for any other."""
    written = str(value).strip().lower().removesuffix(".0")
    if written in ("true", "yes", "1"):
        return True
    if written in ("false", "no", "0", "none", ""):
        return None
    raise InputError(f"optional is {brief(value)}.", "Write true or false.")


def to_text(value: Any) -> str | None:
    """A span's stated text. A number is one that was saved without its quotes."""
    if value is None or isinstance(value, str):
        return value or None
    if _is_number(value):
        return str(value)
    raise InputError(
        f"text is {brief(value)}, not a string.", f"Name the right key with {_key_argument('text')}."
    )


def _is_pair(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2


def to_fragments(value: Any) -> Fragments | None:
    """The pieces of a discontinuous span, in order."""
    if value is None:
        return None
    if not (isinstance(value, list | tuple) and all(map(_is_pair, value))):
        raise InputError(f"fragments is {brief(value)}.", "Write them as [[start, end], [start, end]].")
    return tuple(sorted({(to_whole(start, "start"), to_whole(end, "end")) for start, end in value})) or None


def to_candidates(value: Any) -> tuple[str, ...] | None:
    """Ranked ids, best first: ids in their order, or ids with scores in the order of the scores."""
    if value is None:
        return None
    if not isinstance(value, list | tuple):
        raise InputError(f"candidates is {brief(value)}, not a list.", "List the ids, best first.")
    ranked = [_to_candidate(item) for item in value]
    if all(score is not None for _, score in ranked):
        ranked.sort(key=lambda candidate: -(candidate[1] or 0))
    return tuple(entity for entity, _ in ranked) or None


def _to_candidate(item: Any) -> tuple[str, float | None]:
    """A candidate's id and score, from a mapping, a pair or an id alone."""
    if isinstance(item, Mapping):
        entity, score = item.get("entity_id", item.get("id", item)), item.get("score")
    elif _is_pair(item):
        entity, score = item
    else:
        entity, score = item, None
    return to_optional_id(entity, "candidates") or "NIL", to_score(score)


def check_extent(
    start: int, end: int, fragments: Fragments | None, if_inclusive: Argument | None = None
) -> Fragments | None:
    """Refuse impossible offsets, and return the fragments as a span stores them."""
    for first, last in ((start, end), *(fragments or ())):
        if first < 0:
            raise InputError(f"start ({first}) is negative.", "Offsets count from 0.")
        if last <= first:
            hint = f" If yours are inclusive, pass {if_inclusive}." if if_inclusive else ""
            raise InputError(
                f"end ({last}) is not after start ({first}).",
                f"Ends are exclusive here.{hint}" if last == first else "Correct the offsets.",
            )
    if not fragments:
        return None
    if (fragments[0][0], max(last for _, last in fragments)) != (start, end):
        raise InputError(
            f"the fragments do not reach from start ({start}) to end ({end}).",
            "Give the first fragment's start and the last one's end.",
        )
    return fragments if len(fragments) > 1 else None


def many(value: Any) -> list[Any]:
    """One value or several, as a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def is_path(value: object) -> TypeIs[str | os.PathLike[str]]:
    """Whether an input names a file rather than being the data."""
    return isinstance(value, str | os.PathLike)


def natural(name: str) -> tuple[bool, str, str]:
    """An order in which 9 comes before 10, and the unnamed row last."""
    return name == UNTYPED, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(24), name), name
