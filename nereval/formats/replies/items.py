"""The entities that a parsed reply names. One part that is not understood fails the whole reply."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from nereval.formats.replies.values import Pairs, UnparsedError
from nereval.formats.shared.contents import is_container
from nereval.formats.shared.vocabulary import (
    FIELDS_OR_TYPES,
    IN_REPLY,
    ON_SPAN,
    REASONING_KEYS,
    RELATION_KEYS,
    REMARK_KEYS,
    REPLY_LISTS,
    REPLY_WRAPPERS,
    normal,
    snake_case,
)
from nereval.model.values import MAX_OFFSET
from nereval.tags import is_tag

Item = dict[str, Any]
"""A span record: a text or offsets, and perhaps a type, an id and a score."""

ANSWER_KEYS = REPLY_LISTS | REPLY_WRAPPERS | {"json"}
"""Words that label a whole answer, and are no types."""
_FIELD_OF = {key: field for field, keys in IN_REPLY.items() for key in keys}
_AN_ANSWER = re.compile(r"""^\s*(?:```|\[\s*[\[\]{]|\{\s*["'}])|<(\w+)>[^<]++</\1>""")
"""The start of a code fence or of JSON, or a pair of marks."""
_SURROGATE = re.compile("[\ud800-\udfff]")
_DEEPEST = 8
_NO_ENTITIES = "JSON that names no entities"


def pairs_of(value: Any) -> list[tuple[str, Any]] | None:
    """An object's keys and values, or None for anything else."""
    if isinstance(value, Pairs):
        return value
    return [(str(key), item) for key, item in value.items()] if isinstance(value, Mapping) else None


def items_in(value: Any, kind: str | None = None, depth: int = 0) -> Iterator[Item]:
    """The items of a list, an object or a string, which are of type `kind` unless they name their own."""
    if depth > _DEEPEST:
        raise UnparsedError("nested too deeply")
    if (pairs := pairs_of(value)) is not None:
        yield from _in_object(pairs, kind, depth)
    elif isinstance(value, list | tuple):
        if item := _as_tuple(value, kind, depth):
            yield item
        else:
            for inner in value:
                yield from items_in(inner, kind, depth + 1)
    elif _is_simple(value) and (kind or isinstance(value, str)):
        _require_no_answer(value)
        if str(value).strip():
            yield _item(text=value, type=kind)
    elif value is not None:
        raise UnparsedError(_NO_ENTITIES)


def _as_tuple(row: Any, kind: str | None, depth: int) -> Item | None:
    """`[text, type]`, perhaps with offsets or a score; or `[start, end, type]`."""
    if depth == 0 or not all(map(_is_simple, row)):
        return None
    strings = [part for part in row if isinstance(part, str)]
    offsets = [part for part in row if type(part) is int]
    if len(offsets) == 2 and len(strings) == 2:
        return _item(text=strings[0], type=strings[1], start=offsets[0], end=offsets[1])
    # In a list by type, any other row is a list of strings.
    if kind is not None:
        return None
    if len(offsets) == 2 and len(strings) == 1:
        return _item(type=strings[0], start=offsets[0], end=offsets[1])
    if len(strings) == 2 and len(row) < 4:
        return _item(text=strings[0], type=strings[1])
    return None


def _is_simple(value: Any) -> bool:
    return type(value) in (str, int, float)


def _in_object(pairs: list[tuple[str, Any]], kind: str | None, depth: int) -> Iterator[Item]:
    """An object has a list for each field, or wraps entities, or is one, or lists them by its keys."""
    named = {snake_case(key): value for key, value in pairs}
    fields = _fields_of(named)
    wrapped = _wrapped_lists(pairs)
    is_inner_entity = depth > 0 and fields["type"] and fields["text"]
    has_lists = any(is_container(value) for _, value in pairs)
    if rows := _rows_of_columns(named):
        for row in rows:
            yield from _in_object(row, kind, depth + 1)
    elif wrapped and not is_inner_entity:
        yield from _in_wrapped(wrapped, fields["type"] or kind, depth)
    elif _is_one_entity(fields, named, has_lists, depth):
        yield _one_entity(fields, named.get("entity"), kind)
    elif _states_a_type(pairs):
        raise UnparsedError("an entity without a text")
    else:
        yield from _by_key(pairs, depth)


def _fields_of(named: Mapping[str, Any]) -> Item:
    """For each field, the first simple value under one of its names, or None."""
    return {
        field: next((named[key] for key in keys if _is_simple(named.get(key))), None)
        for field, keys in IN_REPLY.items()
    }


def _wrapped_lists(pairs: list[tuple[str, Any]]) -> list[Any]:
    """The values under keys such as `entities` or `result`."""
    containers = [(key, value) for key, value in pairs if is_container(value)]
    if len(containers) == 1:
        [(key, value)] = containers
        # Types are mostly in capitals, so DATA is one and data is a wrapper.
        if key in REPLY_WRAPPERS:
            return [value]
    return [value for key, value in pairs if key.lower() in REPLY_LISTS or key.lower().endswith("entities")]


def _in_wrapped(wrapped: list[Any], kind: Any, depth: int) -> Iterator[Item]:
    for value in wrapped:
        # A list's items are entities, even where it has two strings.
        items = value if type(value) in (list, tuple) else [value]
        for item in items:
            yield from items_in(item, str(kind) if kind else kind, depth + 1)


def _one_entity(fields: Item, entity: Any, kind: str | None) -> Item:
    """`entity` is the value of that key, which is the type where it is not the text."""
    own_type = fields["type"]
    if own_type is None and isinstance(entity, str) and entity != fields["text"]:
        own_type = entity
    # An entity with a type may be a piece of code, but hardly a JSON object.
    if own_type is None or str(fields["text"]).lstrip("[ \n").startswith('{"'):
        _require_no_answer(fields["text"])
    return _item(**fields | {"type": own_type or kind})


def _rows_of_columns(named: Mapping[str, Any]) -> list[list[tuple[str, Any]]]:
    """The entities of an object that has a list for each field, as in `{"text": [...], "type": [...]}`."""
    lists = {_singular(key): value for key, value in named.items() if type(value) is list and value}
    columns = {key: value for key, value in lists.items() if key in _FIELD_OF}
    fields = {_FIELD_OF[key] for key in columns}
    # With two signs that the keys are types, as in {"name": [...], "category": [...]}, they are read so.
    signs_of_types = len(columns.keys() & FIELDS_OR_TYPES) + (len(columns) < len(lists))
    has_objects = any(isinstance(cell, list | Mapping) for column in columns.values() for cell in column)
    if "type" not in fields or fields.isdisjoint(("text", "start")) or signs_of_types > 1 or has_objects:
        return []
    if len(set(map(len, columns.values()))) > 1:
        raise UnparsedError("lists of texts and types that differ in length")
    return [list(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _singular(key: str) -> str:
    """The name of the field that a plural stands for. Any other key is its own."""
    forms = (key, key.removesuffix("s"), key.removesuffix("es"), key.removesuffix("ies") + "y")
    return next((form for form in forms if form in _FIELD_OF), key)


def _is_one_entity(fields: Item, named: Mapping[str, Any], has_lists: bool, depth: int) -> bool:
    is_placed = fields["text"] is not None or fields["start"] is not None
    return is_placed and (fields["type"] is not None or "entity" in named or (depth > 0 and not has_lists))


def maps_strings(value: Any) -> bool:
    """Whether a value is an object of strings alone, as `{"Ada": "PER"}` is."""
    pairs = pairs_of(value) or []
    is_entity = any(normal(key) in (*IN_REPLY["type"], "entity", *REMARK_KEYS) for key, _ in pairs)
    return bool(pairs) and all(isinstance(item, str) for _, item in pairs) and not is_entity


def _by_key(pairs: list[tuple[str, Any]], depth: int) -> Iterator[Item]:
    """Lists by type, or types by string."""
    kept = [(key, value) for key, value in pairs if not _is_passed_over(key, value)]
    if pairs and not kept:
        raise UnparsedError(_NO_ENTITIES)
    are_types = all(key.isupper() for key, _ in kept) and not all(str(value).isupper() for _, value in kept)
    if not are_types and all(isinstance(value, str) for _, value in kept):
        for key, value in kept:
            _require_no_answer(value)
            yield _item(text=key, type=value)
        return
    for key, value in kept:
        inner = pairs_of(value) or []
        # As in {"Ada": {"type": "PER"}}, the key may be the text.
        if _states_a_type(inner) and not any(_is_content(*pair) for pair in inner):
            yield from _in_object([("text", key), *inner], None, depth + 1)
        else:
            yield from items_in(value, key, depth + 1)


def _is_passed_over(key: str, value: Any) -> bool:
    """Whether a key beside lists by type holds reasoning, a remark or relations."""
    if key in RELATION_KEYS:
        return type(value) is list and str not in map(type, value)
    return key in REASONING_KEYS or (key in REMARK_KEYS and type(value) is not list)


def _states_a_type(pairs: list[tuple[str, Any]]) -> bool:
    return any(key in ON_SPAN["type"] and isinstance(value, str) for key, value in pairs)


def _is_content(key: str, value: Any) -> bool:
    """Whether a pair gives an entity's text or place, or holds more than a remark about it."""
    is_placed = _FIELD_OF.get(snake_case(key)) in ("text", "start")
    return is_placed or isinstance(value, list | Mapping) or _AN_ANSWER.search(str(value)) is not None


def _require_no_answer(value: Any) -> None:
    """JSON or marks in place of a name show that the object around them is an API's, and no entity."""
    if _AN_ANSWER.search(str(value)):
        raise UnparsedError(
            "an answer inside an unknown object; log the answer alone or, "
            "if the object is not logged as text, name its path, as in response=reply.output"
        )


def _item(**fields: Any) -> Item:
    """A record that validation accepts. Offsets that no span can have leave only the string."""
    item: Item = {name: _as_string(fields.get(name)) for name in ("text", "type", "entity_id")}
    start, end, score = fields.get("start"), fields.get("end"), fields.get("score")
    if type(start) is int and type(end) is int and 0 <= start < end < MAX_OFFSET:
        item |= {"start": start, "end": end}
    elif not (item["text"] or "").strip():
        raise UnparsedError("an entity without a text")
    kind = item["type"] or ""
    if kind.startswith(("B-", "I-")) and is_tag(kind):
        raise UnparsedError("tags in place of types")
    if any(_SURROGATE.search(value) for value in item.values() if type(value) is str):
        raise UnparsedError("half of a surrogate pair")
    is_score = isinstance(score, int | float) and abs(score) < MAX_OFFSET
    return item | {"score": score if is_score else None}


def _as_string(value: Any) -> str | None:
    return None if value is None else str(value)
