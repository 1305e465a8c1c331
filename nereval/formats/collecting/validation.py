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
    joined = "\0".join(given)
    if "+" in joined or ".0" in joined or (len(given) < len(ids) and "" in ids):
        return False
    return list(map(str.strip, given)) == given and unicodedata.is_normalized("NFC", joined)


def _as_they_are(name: str, raw: Sequence[Any]) -> list[Any] | None:
    """A column in which no value needs converting, or else None."""
    try:
        clean = _adapter(name).validate_python(raw, strict=True)
    except ValidationError:
        return None
    if name != "docid":
        return clean if name != "entity_id" or _are_plain_ids(clean) else None
    # A document's spans mostly follow each other, so sharing its id saves most of their memory.
    distinct: dict[str, str] = {}
    clean = list(map(distinct.setdefault, clean, clean))
    return clean if _are_plain_ids(distinct) else None


def _converted(name: str, raw: Sequence[Any]) -> list[Any]:
    if name in _CLEAN and (clean := _as_they_are(name, raw)) is not None:
        return clean
    # Types, names, numeric ids and a table's offsets repeat, so each distinct one is converted once.
    with suppress(TypeError):
        # 1, 1.0 and True are one member of a set, so numbers qualify only if every one is an int.
        if set(map(type, distinct := set(raw))) <= {str, NoneType} or set(map(type, raw)) == {int}:
            return list(map({value: _CONVERT[name](value) for value in distinct}.get, raw))
    return list(map(_CONVERT[name], raw))


def valid_column(name: str, raw: Sequence[Any], errors: Errors) -> list[Any]:
    """A field's values. A bad one becomes None, and its error goes into `errors`."""
    with suppress(InputError):
        return _converted(name, raw)
    column: list[Any] = [None] * len(raw)
    for row, value in enumerate(raw):
        try:
            column[row] = _CONVERT[name](value)
        except InputError as error:
            errors.setdefault(row, error)
    return column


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
        spans["docid"] = valid_column("docid", raw.get("docid") or [None] * size_of(raw), errors)
    if located:
        spans |= _valid_offsets(raw, reading, inclusive, errors)
    spans |= {
        name: valid_column(name, raw[name], errors) for name in raw if name in _CONVERT and name not in _PLACE
    }
    return {name: column for name, column in spans.items() if any(present(column))}, errors


def _valid_offsets(raw: Columns, reading: Reading, inclusive: bool, errors: Errors) -> Columns:
    pieces = (
        valid_column("fragments", raw["fragments"], errors) if "fragments" in raw else [None] * size_of(raw)
    )
    starts, ends = (raw.get(name) or [None] * len(pieces) for name in ("start", "end"))
    if discontinuous := rows_where(pieces):
        starts = coalesce(starts, [found and found[0][0] for found in pieces])
        ends = coalesce(ends, [found and max(end for _, end in found) for found in pieces])
    starts, ends = valid_column("start", starts, errors), valid_column("end", ends, errors)
    for row in errors:
        starts[row] = ends[row] = 0
    first, last = reading.shift, reading.shift + inclusive
    if first or last:
        starts, ends = [start + first for start in starts], [end + last for end in ends]
        pieces = [found and tuple((start + first, end + last) for start, end in found) for found in pieces]
    impossible = min(starts) < 0 or any(map(ge, starts, ends))
    for row in range(len(starts)) if impossible else discontinuous:
        try:
            pieces[row] = values.check_extent(
                starts[row],
                ends[row],
                pieces[row],
                None if inclusive else reading.argument("end", "inclusive"),
            )
        except InputError as error:
            errors.setdefault(row, error)
    return {"start": starts, "end": ends, "fragments": pieces if discontinuous else ()}
