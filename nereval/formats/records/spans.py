"""Span records, in any of their forms, as columns."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

from nereval.formats import audit
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.shared.contents import holds_links, is_list, is_number
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import POSITION, Shape, by_field, by_form, by_shape, in_record_order
from nereval.formats.shared.vocabulary import ON_DOCUMENT, ON_SPAN, SPARE_ON_SPAN, normal
from nereval.model.columns import Columns, coalesce, size_of, take, take_rows
from nereval.model.problems import InputError, brief
from nereval.model.span import FIELDS, Span
from nereval.model.values import to_text, to_whole
from nereval.tags import is_tag

TUPLE = FIELDS[:5]
IS_STRING, IS_EMPTY, REJECTED = "is_string", "is_empty", "rejected"
"""The columns that mark spans without offsets, rows with only an id, and spans that were turned down."""
NOT_DONE = ("reject", "ignore")
"""Prodigy's answers that leave a span or a document out."""


def of_spans(positions: Sequence[int], spans: Sequence[Span]) -> Columns:
    """The columns of `Span` objects."""
    return {POSITION: positions} | {
        name: list(map(attrgetter(name), spans)) for name in FIELDS if name != "line"
    }


def of_objects(shape: Shape, names: FieldNames, batch: Batch, *, nested: bool = False) -> Columns:
    """The columns of span objects that have one set of keys."""
    layout = names.key_map(tuple(shape.columns), on_span=True)
    if normal(key := layout.column("type")) == "entity" and not names.replaces("type"):
        if "index" in shape.columns and any(is_tag(str(label)) for label in shape.columns[key]):
            raise InputError(
                "these are a pipeline's word pieces, and they are not in a list for each document.",
                'Keep each text\'s output as one list, or run it with aggregation_strategy="simple".',
            )
        if holds_links(key, shape.columns[key]):
            layout = layout.without("type")
    spans = {POSITION: shape.positions, **layout.values(shape.columns)}
    # Inside a document, `text` and `docid` name the document's keys.
    keys = {name: key for name, key in layout.names().items() if not (nested and name in ON_DOCUMENT)}
    batch.fields |= keys
    nothing = [None] * len(shape.positions)
    for key, name in layout.rest:
        batch.unread.add(name)
        if name == "answer":
            spans[REJECTED] = [answer in NOT_DONE for answer in shape.columns[key]]
    if "length" in spans:
        pairs = zip(spans["start"], spans.pop("length"), strict=True)
        spans["end"] = [
            None if at is None else to_whole(at, "start") + to_whole(size, "length") for at, size in pairs
        ]
    if "span" in spans:
        starts, ends, texts = (list(spans.get(name, nothing)) for name in ("start", "end", "text"))
        for row, extent in enumerate(spans.pop("span")):
            if starts[row] is None and is_list(extent) and len(extent) == 2:
                starts[row], ends[row] = extent
            elif starts[row] is None and texts[row] is None:
                texts[row] = extent
        spans |= {"start": starts, "end": ends, "text": texts}
    for key, _ in layout.rest:
        batch.suspects += (
            one for one in audit.in_spans(key, shape.columns[key], spans) if not names.replaces(one.field)
        )
    if not all(spans.get("end", nothing)):
        offsets = zip(*(spans.get(name, nothing) for name in ("start", "end", "fragments")), strict=True)
        unplaced = [given == (None, None, None) for given in offsets]
        texts, kinds, ids = (spans.get(name, nothing) for name in ("text", "type", "entity_id"))
        spans[IS_STRING] = [
            lacks and bool(to_text(text)) for lacks, text in zip(unplaced, texts, strict=True)
        ]
        if not nested:
            rest = zip(unplaced, spans[IS_STRING], kinds, ids, strict=True)
            spans[IS_EMPTY] = [lacks and not any(values) for lacks, *values in rest]
    if not {list, tuple}.isdisjoint(map(type, spans.get("type", ()))):
        types = [(kinds or [None]) if is_list(kinds) else [kinds] for kinds in spans["type"]]
        spans = take_rows(spans, _owners(types)) | {"type": list(chain.from_iterable(types))}
    return spans


def _owners(lists: Sequence[Sequence[Any]]) -> list[int]:
    """For each item of the lists, which list it is in."""
    return [index for index, items in enumerate(lists) for _ in items]


def _form_of(item: Any) -> str | int:
    """What an item of a document's list is. The form of a tuple of offsets is its length."""
    if is_list(item) and len(item) == 4 and list(map(type, item)) == [str, int, int, str]:
        return "quoted"
    if is_list(item) and 2 <= len(item) <= 4:
        return "pair" if len(item) == 2 and isinstance(item[1], str) and not is_number(item[1]) else len(item)
    for kind, form in ((Mapping, "object"), (Span, "span"), (str, "string")):
        if isinstance(item, kind):
            return form
    raise InputError(f"{brief(item)} is not a span.", "Write [start, end, type], or an object.")


def _are_columns(value: Mapping[Any, Any]) -> bool:
    """Whether spans are kept as a list for each field, as Hugging Face datasets keep them."""
    has_start = not {*ON_SPAN["start"], *SPARE_ON_SPAN["start"]}.isdisjoint(value)
    return has_start and all(map(is_list, value.values())) and len(set(map(len, value.values()))) == 1


def _typed_items(value: Any) -> Iterator[tuple[Any, Any]]:
    """The items of a list, or of lists by type, each with the type that it is listed under."""
    if is_list(value):
        yield from zip(repeat(None), value)
    elif isinstance(value, Mapping) and _are_columns(value):
        yield from ((None, dict(zip(value, row, strict=True))) for row in zip(*value.values(), strict=True))
    elif isinstance(value, Mapping):
        for kind, items in value.items():
            yield from zip(repeat(kind), [] if items is None else items if is_list(items) else [items])
    elif value is not None:
        raise InputError(
            f"the spans are {brief(value)}, not a list.", "Name the list with --field spans=KEY."
        )


def of_documents(lists: Sequence[Any], names: FieldNames, batch: Batch, *, own_ids: bool) -> Columns:
    """The spans in documents' lists.

    `owner` says which list each is from, and `own_ids` keeps their docids.
    """
    types = None
    if not set(map(type, lists)) <= {list, tuple}:
        typed = [list(_typed_items(value)) for value in lists]
        types = [kind for items in typed for kind, _ in items]
        lists = [[item for _, item in items] for items in typed]
    parts = []
    for form, positions, items in by_form(list(chain.from_iterable(lists)), _form_of):
        if form == "object":
            for shape in by_shape(positions, items):
                batch.fields_found |= names.found_in(shape.columns)
                parts.append(of_objects(shape, names, batch, nested=True))
        elif form == "span":
            parts.append(of_spans(positions, items))
        elif form == "quoted":
            parts.append(by_field(positions, ("text", "start", "end", "type"), items))
        elif form in ("string", "pair"):
            pairs = items if form == "pair" else list(zip(items))
            parts.append(by_field(positions, ("text", "type"), pairs) | {IS_STRING: [True] * len(items)})
        else:
            parts.append(by_field(positions, TUPLE[1:], items))
    spans = in_record_order(parts)
    if not size_of(spans):
        return {}
    if not own_ids:
        spans.pop("docid", None)
    positions = spans.pop(POSITION)
    if types:
        spans["type"] = coalesce(spans.get("type"), take(types, positions))
    return spans | {"owner": take(_owners(lists), positions)}
