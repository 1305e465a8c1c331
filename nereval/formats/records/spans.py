"""Span records as columns: objects, tuples and `Span`s."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from nereval.formats.audit.span_keys import SpanKeys
from nereval.formats.detection.field_names import FieldNames, KeyMap
from nereval.formats.shared.asked_keys import asked_columns
from nereval.formats.shared.contents import NOT_DONE, are_prodigy_answers, holds_links, is_list
from nereval.formats.shared.decisions import Keys, Part
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import POSITION, Shape
from nereval.formats.shared.span_columns import copies_of, with_marks
from nereval.formats.shared.vocabulary import normal
from nereval.model.columns import Columns
from nereval.model.problems import InputError
from nereval.model.span import FIELDS, Span
from nereval.model.values import to_whole
from nereval.tags import is_tag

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
    part = Part.LISTED_SPAN if in_document else Part.SPAN_RECORD
    batch.decisions.keys.append(Keys(part, key_map.paths, shape.columns, [key for key, _ in key_map.rest]))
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
        if REJECTED in spans:
            others = {key: values for key, values in others.items() if not _is_prodigys(key, values)}
        batch.leftovers.append(SpanKeys(others, spans, names.replaced))
    spans = spans | asked_columns(shape.columns, names.span_keys)
    return with_marks(spans, may_be_empty=not in_document)


def _is_prodigys(key: Any, values: Sequence[Any]) -> bool:
    return normal(key) == "answer" and are_prodigy_answers(values)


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


def _unpacked(extents: Sequence[Any], spans: Columns) -> Columns:
    """A key `span` holds a start and an end, or else a string."""
    starts, ends, texts = copies_of(spans, "start", "end", "text")
    for row, extent in enumerate(extents):
        if starts[row] is not None:
            continue
        if is_list(extent) and len(extent) == 2:
            starts[row], ends[row] = extent
        elif texts[row] is None:
            texts[row] = extent
    return {"start": starts, "end": ends, "text": texts}
