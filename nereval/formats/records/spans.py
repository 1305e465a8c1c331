"""Span records as columns: objects, tuples and `Span`s."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

from nereval.formats.audit.span_keys import SpanKeys
from nereval.formats.detection.field_names import FieldNames, KeyMap
from nereval.formats.shared.contents import NOT_DONE, holds_links, is_list, types_in
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import POSITION, Shape, owners_of
from nereval.formats.shared.vocabulary import ON_DOCUMENT, normal
from nereval.model.columns import Columns, size_of, take_rows
from nereval.model.problems import InputError
from nereval.model.span import FIELDS, Span
from nereval.model.values import to_text, to_whole
from nereval.tags import is_tag

IS_STRING = "is_string"
"""The column that marks spans with a text and no offsets."""
IS_EMPTY = "is_empty"
"""The column that marks rows with only an id, which stand for a document without spans."""
REJECTED = "rejected"
"""The column that marks spans that were turned down."""


def of_spans(positions: Sequence[int], spans: Sequence[Span]) -> Columns:
    """The columns of `Span` objects."""
    columns = {name: list(map(attrgetter(name), spans)) for name in FIELDS if name != "line"}
    return {POSITION: positions, **columns}


def of_objects(shape: Shape, names: FieldNames, batch: Batch, *, in_document: bool = False) -> Columns:
    """The columns of span objects that have one set of keys."""
    key_map = _key_map(shape, names)
    spans = {POSITION: shape.positions, **key_map.values(shape.columns)}
    for name, key in key_map.names().items():
        # Inside a document, `text` and `docid` name the document's keys.
        if not (in_document and name in ON_DOCUMENT):
            batch.fields[name] = key
    if "length" in spans:
        spans["end"] = list(map(_end_by_length, spans["start"], spans.pop("length")))
    if "span" in spans:
        spans |= _unpacked(spans.pop("span"), spans)
    for key, name in key_map.rest:
        batch.unread.add(name)
        if name == "answer":
            spans[REJECTED] = [answer in NOT_DONE for answer in shape.columns[key]]
    if key_map.rest:
        others = {key: shape.columns[key] for key, _ in key_map.rest}
        batch.leftovers.append(SpanKeys(others, spans, names.replaced))
    if "end" not in spans or not all(spans["end"]):
        spans = spans | _marks_of_unplaced(spans, may_be_empty=not in_document)
    return _one_row_for_each_type(spans)


def _key_map(shape: Shape, names: FieldNames) -> KeyMap:
    """Only its values tell whether a key `entity` holds types, links or the tags of word pieces."""
    key_map = names.key_map(shape.columns, on_span=True)
    key = key_map.column("type")
    if normal(key) != "entity" or names.replaces("type"):
        return key_map
    if "index" in shape.columns and any(is_tag(str(label)) for label in shape.columns[key]):
        raise InputError(
            "these are a pipeline's word pieces, and they are not in a list for each document.",
            'Keep each text\'s output as one list, or run it with aggregation_strategy="simple".',
        )
    return key_map.without("type") if holds_links(key, shape.columns[key]) else key_map


def _end_by_length(start: Any, length: Any) -> int | None:
    if start is None:
        return None
    return to_whole(start, "start") + to_whole(length, "length")


def _columns(spans: Columns, *names: str) -> list[list[Any]]:
    """Copies of some columns, with None throughout one that is absent."""
    return [list(spans.get(name) or [None] * size_of(spans)) for name in names]


def _unpacked(extents: Sequence[Any], spans: Columns) -> Columns:
    """A key `span` holds a start and an end, or else a string."""
    starts, ends, texts = _columns(spans, "start", "end", "text")
    for row, extent in enumerate(extents):
        if starts[row] is not None:
            continue
        if is_list(extent) and len(extent) == 2:
            starts[row], ends[row] = extent
        elif texts[row] is None:
            texts[row] = extent
    return {"start": starts, "end": ends, "text": texts}


def _marks_of_unplaced(spans: Columns, *, may_be_empty: bool) -> Columns:
    """A row without offsets is a string if it has a text, and empty if it has no label either."""
    are_strings, are_empty = [], []
    columns = _columns(spans, "start", "end", "fragments", "text", "type", "entity_id")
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
