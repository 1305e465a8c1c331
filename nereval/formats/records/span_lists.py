"""The spans in documents' lists, in any of their forms, as columns."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import chain
from typing import Any

from nereval.formats.detection.field_names import FieldNames
from nereval.formats.records.spans import of_objects, of_spans
from nereval.formats.shared.contents import is_list, is_number, types_in
from nereval.formats.shared.decisions import ITSELF, Keys, Part
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import POSITION, by_field, by_form, by_shape, in_record_order, owners_of
from nereval.formats.shared.span_columns import IS_STRING
from nereval.formats.shared.vocabulary import START_KEYS
from nereval.model.arguments import Argument
from nereval.model.columns import Columns, coalesce, size_of, take
from nereval.model.problems import UnknownShapeError, brief
from nereval.model.span import Span


class _Form(Enum):
    """How an item of a document's list is written."""

    OBJECT = auto()
    SPAN = auto()
    STRING = auto()
    STRING_AND_TYPE = auto()
    OFFSETS = auto()
    """`[start, end]`, perhaps with a type and an id."""
    QUOTED = auto()
    """`[text, start, end, type]`."""


_IN_TUPLES = {
    _Form.STRING_AND_TYPE: ("text", "type"),
    _Form.OFFSETS: ("start", "end", "type", "entity_id"),
    _Form.QUOTED: ("text", "start", "end", "type"),
}


def of_lists(lists: Sequence[Any], names: FieldNames, batch: Batch) -> Columns:
    """The spans of all the lists. The column `owner` says which list each is from."""
    listed_types = None
    if not types_in(lists) <= {list, tuple}:
        typed = [list(_typed_items(value)) for value in lists]
        listed_types = [kind for items in typed for kind, _ in items]
        lists = [[item for _, item in items] for items in typed]
    parts: list[Columns] = []
    for form, positions, items in by_form(list(chain.from_iterable(lists)), _form_of):
        parts += _of_items(form, positions, items, names, batch)
    spans = in_record_order(parts)
    if not size_of(spans):
        return {}
    positions = spans.pop(POSITION)
    if listed_types:
        spans["type"] = coalesce(spans.get("type"), take(listed_types, positions))
    return spans | {"owner": take(owners_of(lists), positions)}


def _form_of(item: Any) -> _Form:
    if is_list(item) and 2 <= len(item) <= 4:
        if len(item) == 4 and list(map(type, item)) == [str, int, int, str]:
            return _Form.QUOTED
        if len(item) == 2 and isinstance(item[1], str) and not is_number(item[1]):
            return _Form.STRING_AND_TYPE
        return _Form.OFFSETS
    if isinstance(item, Mapping):
        return _Form.OBJECT
    if isinstance(item, Span):
        return _Form.SPAN
    if isinstance(item, str):
        return _Form.STRING
    raise UnknownShapeError(f"{brief(item)} is not a span.", "Write [start, end, type], or an object.")


def _of_items(
    form: _Form, positions: Sequence[int], items: Sequence[Any], names: FieldNames, batch: Batch
) -> Iterator[Columns]:
    if form is _Form.OBJECT:
        for shape in by_shape(positions, items):
            batch.fields_found |= names.found_in(shape.columns)
            yield of_objects(shape, names, batch, in_document=True)
    elif form is _Form.SPAN:
        yield of_spans(positions, items)
    elif form is _Form.STRING:
        spans: Columns = {POSITION: positions, "text": list(items)}
        batch.decisions.keys.append(Keys.keyless(Part.LISTED_SPAN, spans, {"text": ITSELF}))
        yield spans | {IS_STRING: [True] * len(items)}
    else:
        spans = by_field(positions, _IN_TUPLES[form], items)
        batch.decisions.keys.append(Keys.of_tuples(Part.LISTED_SPAN, spans, _IN_TUPLES[form]))
        yield spans | {IS_STRING: [True] * len(items)} if form is _Form.STRING_AND_TYPE else spans


def _typed_items(value: Any) -> Iterator[tuple[Any, Any]]:
    """The items of a list, or of lists by type, each with the type that it is listed under."""
    if value is None:
        return
    if is_list(value):
        for item in value:
            yield None, item
    elif not isinstance(value, Mapping):
        remedy = f"Name the list with {Argument('field', {'spans': 'KEY'})}."
        raise UnknownShapeError(f"the spans are {brief(value)}, not a list.", remedy)
    elif are_columns(value):
        for row in zip(*value.values(), strict=True):
            yield None, dict(zip(value, row, strict=True))
    else:
        for kind, items in value.items():
            if is_list(items):
                yield from ((kind, item) for item in items)
            elif items is not None:
                yield kind, items


def are_columns(value: Mapping[Any, Any]) -> bool:
    """Whether spans are kept as a list for each field, as Hugging Face datasets keep them."""
    if START_KEYS.isdisjoint(value) or not all(map(is_list, value.values())):
        return False
    return len(set(map(len, value.values()))) == 1
