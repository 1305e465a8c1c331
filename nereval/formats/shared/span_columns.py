"""Raw columns of spans, sorted into a batch: those with offsets, strings, and rows that hold no span."""

from collections.abc import Sequence
from itertools import chain
from operator import not_
from typing import Any

from nereval.formats.shared.contents import is_list, types_in
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import owners_of
from nereval.model.columns import Columns, rows_where, size_of, take_rows
from nereval.model.values import to_text

IS_STRING = "is_string"
"""The column that marks spans with a text and no offsets."""
IS_EMPTY = "is_empty"
"""The column that marks rows with only an id, which stand for a document without spans."""


def with_marks(spans: Columns, *, may_be_empty: bool) -> Columns:
    """The spans with the columns that mark those without offsets, and with a row for each of their types."""
    if "end" not in spans or not all(spans["end"]):
        spans = spans | _marks_of_unplaced(spans, may_be_empty=may_be_empty)
    return _one_row_for_each_type(spans)


def add_spans(spans: Columns, batch: Batch) -> None:
    """Put spans into a batch, as their marks say."""
    batch.empty, spans = set_apart(spans, IS_EMPTY)
    batch.strings, batch.spans = set_apart(spans, IS_STRING)


def set_apart(columns: Columns, mark: str) -> tuple[Columns, Columns]:
    """The rows that a column marks, and the others. Neither keeps that column."""
    marks = columns.pop(mark, ())
    if not any(marks):
        return {}, columns
    return take_rows(columns, rows_where(marks)), take_rows(columns, rows_where(map(not_, marks)))


def copies_of(spans: Columns, *names: str) -> list[list[Any]]:
    """Copies of some columns, with None throughout one that is absent."""
    return [list(spans.get(name) or [None] * size_of(spans)) for name in names]


def _marks_of_unplaced(spans: Columns, *, may_be_empty: bool) -> Columns:
    """A row without offsets is a string if it has a text, and empty if it has no label either."""
    are_strings, are_empty = [], []
    columns = copies_of(spans, "start", "end", "fragments", "text", "type", "entity_id")
    for start, end, fragments, text, kind, entity_id in zip(*columns, strict=True):
        is_unplaced = start is None and end is None and fragments is None
        is_string = is_unplaced and bool(to_text(text))
        are_strings.append(is_string)
        are_empty.append(is_unplaced and not (is_string or kind or entity_id))
    if may_be_empty:
        return {IS_STRING: are_strings, IS_EMPTY: are_empty}
    return {IS_STRING: are_strings}


def _one_row_for_each_type(spans: Columns) -> Columns:
    """A span with a list of types is a span of each."""
    if not types_in(spans.get("type", ())) & {list, tuple}:
        return spans
    types = list(map(_types_of, spans["type"]))
    return take_rows(spans, owners_of(types)) | {"type": list(chain.from_iterable(types))}


def _types_of(value: Any) -> Sequence[Any]:
    if not is_list(value):
        return [value]
    return value or [None]
