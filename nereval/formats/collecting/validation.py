"""A batch of raw columns to valid ones.

pydantic checks a column in one call; odd values are converted singly.
"""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache, partial
from operator import ge
from types import GenericAlias, NoneType
from typing import Annotated, Any

from pydantic import FailFast, Field, TypeAdapter, ValidationError

from nereval.formats.shared.asked_keys import KEY_PREFIX
from nereval.formats.shared.contents import types_in
from nereval.formats.shared.format import BASE
from nereval.model import values
from nereval.model.columns import Columns, coalesce, present, rows_where, size_of
from nereval.model.problems import InputError
from nereval.model.span_table import ATTRIBUTES
from nereval.options.settings import Reading

Errors = dict[int, InputError]
"""The first error of each bad row."""

_CONVERT: dict[str, Callable[[Any], Any]] = {
    "docid": values.to_docid,
    "start": partial(values.to_whole, field="start"),
    "end": partial(values.to_whole, field="end"),
    **{name: partial(values.to_whole, field=name) for name in ("length", "indices")},
    BASE: lambda base: None if base is None else values.to_whole(base, BASE),
    "type": values.to_type,
    "entity_id": values.to_optional_id,
    "fragments": values.to_fragments,
    "score": values.to_score,
    "votes": values.to_votes,
    "text": values.to_text,
    "candidates": values.to_candidates,
    "optional": values.to_optional,
    ATTRIBUTES: lambda attributes: attributes,
    "annotator": partial(values.to_optional_id, field="annotator"),
}
_PLACE = ("docid", "start", "end", "fragments")
_Whole = Annotated[int, Field(ge=0, lt=values.MAX_OFFSET)]
_CLEAN: dict[str, Any] = {
    "docid": str,
    "start": _Whole,
    "end": _Whole,
    "length": _Whole,
    BASE: _Whole,
    "entity_id": str | None,
    "votes": _Whole | None,
    "text": Annotated[str, Field(min_length=1)] | None,
    "score": Annotated[float, Field(allow_inf_nan=False)] | None,
}
"""The values that need no conversion."""


@cache
def _adapter(name: str) -> TypeAdapter[list[Any]]:
    kind: Any = Annotated[GenericAlias(list, _CLEAN[name]), FailFast()]
    return TypeAdapter(kind)


def _are_plain_ids(ids: Collection[str | None]) -> bool:
    """Whether no id is empty, could be a rounded number or needs trimming."""
    given = list(filter(None, ids))
    if len(given) < len(ids) and "" in ids:
        return False
    joined = "\0".join(given)
    if "+" in joined or ".0" in joined:
        return False
    return list(map(str.strip, given)) == given and unicodedata.is_normalized("NFC", joined)


def _as_they_are(name: str, raw: Sequence[Any]) -> list[Any] | None:
    """A column in which no value needs converting, or else None."""
    try:
        clean = _adapter(name).validate_python(raw, strict=True)
    except ValidationError:
        return None
    if name == "entity_id":
        return clean if _are_plain_ids(clean) else None
    if name == "docid":
        # A document's spans mostly follow each other, so sharing its id saves most of their memory.
        distinct: dict[str, str] = {}
        clean = list(map(distinct.setdefault, clean, clean))
        return clean if _are_plain_ids(distinct) else None
    return clean


def _converted(name: str, raw: Sequence[Any]) -> list[Any]:
    if name in _CLEAN and (clean := _as_they_are(name, raw)) is not None:
        return clean
    convert = _CONVERT[name]
    # Types, names, numeric ids and a table's offsets repeat, so each distinct one is converted once.
    if distinct := _distinct(raw):
        converted = {value: convert(value) for value in distinct}
        return list(map(converted.get, raw))
    return list(map(convert, raw))


def _distinct(raw: Sequence[Any]) -> set[Any] | None:
    """A column's distinct values, if a set tells them all apart. To a set, 1, 1.0 and True are the same."""
    try:
        distinct = set(raw)
    except TypeError:
        return None
    return distinct if types_in(distinct) <= {str, NoneType} or types_in(raw) == {int} else None


def valid_column(name: str, raw: Sequence[Any], errors: Errors, reading: Reading | None = None) -> list[Any]:
    """A field's values. A bad one becomes None, and its error goes into `errors`."""
    with suppress(InputError):
        return _converted(name, raw)
    column: list[Any] = [None] * len(raw)
    for row, value in enumerate(raw):
        try:
            column[row] = _CONVERT[name](value)
        except InputError as error:
            if reading and reading.layout:
                error.remedy = f"Correct the value, or the path that {reading.layout.name} gives for {name}."
            errors.setdefault(row, _with_comment(error, name, reading))
    return column


def _with_comment(error: InputError, name: str, reading: Reading | None) -> InputError:
    """The error with what the layout's author has noted beside the field, which may be its cause."""
    if reading and reading.layout and (comment := reading.layout.comment_on(name)):
        error.remedy += f" The layout says of {name}: {comment}"
    return error


def valid_spans(
    raw: Columns,
    reading: Reading,
    *,
    inclusive: bool,
    located: bool = True,
    docids: Sequence[str] | None = None,
) -> tuple[Columns, Errors]:
    """Spans with shifted, exclusive offsets. `docids` are those that are valid already."""
    errors: Errors = {}
    spans: Columns = {"docid": docids}
    if docids is None:
        spans["docid"] = valid_column("docid", raw.get("docid") or [None] * size_of(raw), errors, reading)
    if located:
        spans |= _valid_offsets(raw, reading, inclusive, errors)
    spans |= {
        name: valid_column(name, raw[name], errors, reading)
        for name in raw
        if name in _CONVERT and name not in _PLACE
    }
    if reading.span_keys:
        spans |= {name: _slice_names(raw[name]) for name in raw if name.startswith(KEY_PREFIX)}
    return {name: column for name, column in spans.items() if any(present(column))}, errors


def _slice_names(raw: Sequence[Any]) -> list[str | None]:
    """Such values repeat, so each distinct one is converted once, unless a set takes 1 and True for one."""
    kinds = types_in(raw) - {str, NoneType}
    if kinds <= {bool} or kinds <= {int, float}:
        names = {value: values.to_slice_name(value) for value in set(raw)}
        return list(map(names.get, raw))
    return list(map(values.to_slice_name, raw))


def _valid_offsets(raw: Columns, reading: Reading, inclusive: bool, errors: Errors) -> Columns:
    starts, ends, fragments = _written_offsets(raw, reading, errors)
    start_shift = reading.shift
    end_shift = reading.shift + 1 if inclusive else reading.shift
    if start_shift or end_shift:
        starts = [start + start_shift for start in starts]
        ends = [end + end_shift for end in ends]
        for row in rows_where(fragments):
            fragments[row] = tuple((start + start_shift, end + end_shift) for start, end in fragments[row])
    discontinuous = rows_where(fragments)
    # Where all offsets are in order, only the fragments are left to check.
    is_any_impossible = min(starts) < 0 or any(map(ge, starts, ends))
    if_inclusive = None if inclusive else reading.argument("end", "inclusive")
    for row in range(len(starts)) if is_any_impossible else discontinuous:
        try:
            fragments[row] = values.check_extent(starts[row], ends[row], fragments[row], if_inclusive)
        except InputError as error:
            errors.setdefault(row, _with_comment(error, "start" if starts[row] < 0 else "end", reading))
    return {"start": starts, "end": ends, "fragments": fragments if discontinuous else ()}


def _written_offsets(
    raw: Columns, reading: Reading, errors: Errors
) -> tuple[list[Any], list[Any], list[Any]]:
    """The starts, ends and fragments as whole numbers. Fragments give a start and an end that are missing."""
    nothing: list[Any] = [None] * size_of(raw)
    starts, ends = raw.get("start") or nothing, raw.get("end") or nothing
    fragments = (
        valid_column("fragments", raw["fragments"], errors, reading) if "fragments" in raw else list(nothing)
    )
    if any(fragments):
        starts = coalesce(starts, [pieces[0][0] if pieces else None for pieces in fragments])
        ends = coalesce(ends, [max(end for _, end in pieces) if pieces else None for pieces in fragments])
    starts = valid_column("start", starts, errors, reading)
    ends = valid_column("end", ends, errors, reading)
    for row in errors:
        starts[row] = ends[row] = 0
    return starts, ends, fragments
