"""Document records of one shape as columns. Their lists of spans are left whole, in the column `spans`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from types import NoneType
from typing import Any

from nereval.formats import audit
from nereval.formats.detection import lists
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.detection.lists import Other
from nereval.formats.detection.token_lists import token_key
from nereval.formats.replies.reader import read_reply
from nereval.formats.shared.cells import parse_cell
from nereval.formats.shared.contents import is_list, is_number
from nereval.formats.shared.dotted_paths import WHOLE_RECORD, follow, follow_column
from nereval.formats.shared.format import UNANNOTATED, Batch
from nereval.formats.shared.shapes import POSITION, Shape
from nereval.formats.shared.vocabulary import ONLY_ANNOTATIONS, is_harmless_on_document
from nereval.model.columns import Columns, coalesce, present, rows_where
from nereval.model.problems import InputError, brief, listed
from nereval.model.values import to_whole
from nereval.options.settings import Reading
from nereval.tags import MASKED

SHAPES = (
    'Write a span as {"docid": "d", "start": 0, "end": 3, "type": "PER"}, or name your keys with --field.'
)
_SCALARS = (str, int, float, bool)


def of_objects(shape: Shape, names: FieldNames, reading: Reading, batch: Batch) -> Columns:
    """The columns of document objects that have one set of keys."""
    nothing = [None] * len(shape.positions)
    fields, others = _fields_and_others(shape, names)
    fields |= {other.key: other.values for other in others if other.key == UNANNOTATED}
    others = [other for other in others if other.key != UNANNOTATED]
    for other in others:
        # A region that is a name, as in "region": "Europe", is metadata.
        if other.name == "region" and any(regions := list(map(_region, other.values))):
            fields["region"], others = regions, [one for one in others if one is not other]
    texts = _texts(fields.get("text", nothing))
    tokens = list(map(_tokens, fields["tokens"], texts)) if "tokens" in fields else nothing
    found: Columns = {}
    batch.fields |= names.key_map(tuple(shape.columns), on_span=False).names()
    if reading.role != "texts":
        found, others = _annotations(shape, names, others, tokens, reading, batch.fields)
        # Naming the list settles which one holds the annotations.
        if not names.names_the_answer:
            for one in audit.in_documents(others, texts, tokens):
                batch.suspects.append(
                    replace(one, said={shape.positions[row]: v for row, v in one.said.items()})
                )
    if not any(other.name in ONLY_ANNOTATIONS for other in others):
        known = [*fields.values(), *found.values(), nothing]
        if not any(map(all, map(present, known))) and not all(
            any(present(row)) for row in zip(*known, strict=True)
        ):
            raise InputError(f"none of the keys ({listed(shape.columns)}) is a known one.", SHAPES)
    if "tags" in found:
        found["tags"] = [None if row is None else read_tags(row, reading) for row in found["tags"]]
        for words, tags in zip(tokens, found["tags"], strict=True):
            if words is not None and tags is not None and len(words) != len(tags):
                raise InputError(
                    f"there are {len(words)} tokens and {len(tags)} tags.", "Give each token a tag."
                )
    meta = _metadata(others, len(nothing), batch.unread)
    return fields | found | {POSITION: shape.positions, "text": texts, "tokens": tokens, "meta": meta}


def _fields_and_others(shape: Shape, names: FieldNames) -> tuple[Columns, list[Other]]:
    layout = names.key_map(tuple(shape.columns), on_span=False)
    fields = layout.values(shape.columns)
    others = [Other(key, name, shape.columns[key]) for key, name in layout.rest]
    # The text may be inside an object, as under Label Studio's `data`, which may hold more.
    if dict in set(map(type, fields.get("text", ()))):
        inner = [value if isinstance(value, Mapping) else None for value in fields["text"]]
        others.append(Other(layout.paths["text"][0][0], "data", inner))
    return fields, others


def overlooked(shape: Shape, names: FieldNames) -> tuple[int, InputError] | None:
    """The first of these empty documents that may have annotations under another name, with its error."""
    fields, others = _fields_and_others(shape, names)
    for row, position in enumerate(shape.positions):
        given = {name: column[row] for name, column in fields.items() if column[row] is not None}
        if error := lists.overlooked(given, {other.key: other.values[row] for other in others}):
            return position, error
    return None


def _annotations(
    shape: Shape,
    names: FieldNames,
    others: list[Other],
    tokens: Sequence[Any],
    reading: Reading,
    keys: dict[str, str],
) -> tuple[Columns, list[Other]]:
    """The columns `spans` and `tags`, where records have them; and what is left of the other keys."""
    if names.replaces("response") or names.own_path("response", shape.columns):
        return _replies(shape, names, others, keys)
    for kind in ("spans", "tags"):
        path = names.own_path(kind, shape.columns)
        if path and any(present(values := follow_column(shape.columns, path))):
            keys[kind] = ".".join(map(str, path))
            return {kind: values}, [other for other in others if other.key != path[0]]
    if names.names_the_answer:
        return {}, others
    for other in others:
        if other.name in ONLY_ANNOTATIONS and str in (kinds := list(map(type, other.values))):
            text = other.values[kinds.index(str)]
            raise InputError(
                f"{brief(other.key)} is the string {brief(text)}.", "Parse it into a list first."
            )
    nested = [other for other in others if not set(map(type, other.values)) <= {*_SCALARS, NoneType}]
    lengths = [None if words is None else len(words) for words in tokens]
    in_each = list(zip(*(lists.candidates_in(other, lengths) for other in nested), strict=True))
    chosen = {found: lists.choose(list(chain(*found)), reading) for found in dict.fromkeys(in_each)}
    columns: Columns = {}
    left = {other.key: other.values for other in others}
    for kind, key in dict.fromkeys((one.kind, one.key) for one in chosen.values() if one):
        taking = {found for found, one in chosen.items() if one and (one.kind, one.key) == (kind, key)}
        keys[kind] = str(key)
        if len(taking) == len(chosen):
            columns[kind], left[key] = left[key], ()
        else:
            pairs = [
                (v, None) if found in taking else (None, v)
                for found, v in zip(in_each, left[key], strict=True)
            ]
            values, left[key] = zip(*pairs, strict=True)
            columns[kind] = coalesce(columns.get(kind), values)
    return columns, [other._replace(values=left[other.key]) for other in others]


def _replies(
    shape: Shape, names: FieldNames, others: list[Other], keys: dict[str, str]
) -> tuple[Columns, list[Other]]:
    """The columns `spans` and `reply`, and what is left of the other keys.

    A record without a reply failed.
    """
    values: list[Any] = [None] * len(shape.positions)
    if names.is_reply:
        taken = [other for other in others if not is_harmless_on_document(other.key) and other.name != "meta"]
        for row in range(len(values)):
            values[row] = {
                key: own[row] for key, _, own in taken if isinstance(own[row], list | tuple | Mapping)
            }
        others = [o for o in others if not any(isinstance(v, list | tuple | Mapping) for v in o.values)]
        keys["response"] = WHOLE_RECORD
    elif path := names.own_path("response", shape.columns):
        values, others = follow_column(shape.columns, path), [o for o in others if o.key != path[0]]
        keys["response"] = ".".join(map(str, path))
    spans, replies = zip(*map(read_reply, values), strict=True)
    return {"spans": list(spans), "reply": replies}, others


def _metadata(others: list[Other], size: int, unread_keys: set[str]) -> list[dict[str, Any]]:
    metas: list[dict[str, Any]] = [{} for _ in range(size)]
    for key, name, values in others:
        for row in rows_where(present(values)):
            value = values[row]
            if isinstance(value, _SCALARS):
                metas[row][str(key)] = value
            elif name == "meta" and isinstance(value, Mapping):
                metas[row] |= {
                    str(inner): item for inner, item in value.items() if isinstance(item, _SCALARS)
                }
                if any(isinstance(item, list | dict) for item in value.values()):
                    unread_keys.add("lists and objects under meta")
            elif hasattr(value, "isoformat"):
                metas[row][str(key)] = value.isoformat()
            elif value:
                unread_keys.add(name)
    return metas


def read_tags(row: Any, reading: Reading) -> list[str | None]:
    """A document's tags as strings, with None where a position is masked."""
    if not is_list(row):
        raise InputError(f"the tags are {brief(row)}, not a list.", "Give one tag a token.")
    if reading.tag_map:
        labels = (item if str(item) in reading.tag_map else _tag(item, reading) for item in row)
        return [None if label is None else reading.label(str(label)) for label in labels]
    if set(map(type, row)) <= {str} and not (reading.tag_names and all(map(is_number, row))):
        return list(map(str.strip, row))
    return [_tag(item, reading) for item in row]


def _tag(item: Any, reading: Reading) -> str | None:
    names = reading.tag_names
    if isinstance(item, str) and not is_number(item):
        return item.strip()
    if not is_number(item):
        raise InputError(f"{brief(item)} is not a tag.", "Write tags as strings, with O outside entities.")
    number = to_whole(item, "a tag")
    if number == MASKED:
        return None
    if names is None and reading.plain_labels:
        return str(number)
    if names is None:
        raise InputError("the tags are numbers.", "Name them in order, as in --tag-names O,B-PER,I-PER.")
    if not 0 <= number < len(names):
        raise InputError(f"tag {number} has no name.", f"--tag-names has only {len(names)} names.")
    return names[number]


def _region(value: Any) -> tuple[int, int] | None:
    value = parse_cell(value) if isinstance(value, str) else value
    if not is_list(value) or not any(map(is_number, value)):
        return None
    edges = [to_whole(edge, "an edge of the region") for edge in value]
    if len(edges) != 2 or not 0 <= edges[0] <= edges[1]:
        raise InputError(f"the region is {brief(value)}.", "Write it as [start, end].")
    return edges[0], edges[1]


def _texts(values: list[Any]) -> list[str | None]:
    if set(map(type, values)) <= {str, NoneType}:
        return values
    texts = [follow(value, ["text"]) if isinstance(value, Mapping) else value for value in values]
    for text in texts:
        if text is not None and not isinstance(text, str):
            raise InputError(
                f"the text is {brief(text)}, not a string.", "Name its key with --field text=KEY."
            )
    return texts


def _tokens(value: Any, text: str | None) -> list[str] | None:
    if value is None or type(value) is int:
        return None
    if not is_list(value):
        raise InputError(f"the tokens are {brief(value)}, not a list.", "Name them with --field tokens=KEY.")
    if set(map(type, value)) <= {str}:
        return list(value)
    return [_token(item, text) for item in value]


def _token(item: Any, text: str | None) -> str:
    if isinstance(item, Mapping):
        if token_key(item) is None and text is not None and item.keys() >= {"start", "end"}:
            return text[to_whole(item["start"], "start") : to_whole(item["end"], "end")]
        item = item.get(token_key(item), item)
    if not isinstance(item, str | int | float):
        raise InputError(f"{brief(item)} is not a token.", "Write tokens as strings.")
    return str(item)
