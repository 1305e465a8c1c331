"""A document that is a list of tokens, each an object or a tuple with its tag."""

from collections.abc import Mapping, Sequence
from typing import Any

from nereval.formats.shared.contents import are_chunks, is_list, is_number
from nereval.formats.shared.vocabulary import TAG_LISTS, TOKEN_NAMES, names_an_answer, names_tags, normal
from nereval.model.problems import InputError, brief
from nereval.tags import OUTSIDE, is_tag, looks_like_tag, with_type


def token_key(item: Mapping[Any, Any]) -> Any:
    """The key of a token object's own text."""
    return next((key for name in TOKEN_NAMES for key in item if normal(key) == name), None)


def is_word_piece(item: Mapping[Any, Any]) -> bool:
    """Whether an object is what a Hugging Face pipeline gives without an aggregation strategy."""
    return "index" in item and isinstance(item.get("entity"), str) and "entity_group" not in item


def _is_tag(value: Any) -> bool:
    return isinstance(value, str) and (value == OUTSIDE or (len(value) > 1 and looks_like_tag(value)))


def is_token_list(items: Sequence[Any]) -> bool:
    """Whether a list's items are tokens with a tag each."""
    if all(map(is_list, items)):
        return _of_lists(items) is not None
    if not all(isinstance(item, Mapping) for item in items) or is_word_piece(items[0]):
        return False
    return token_key(items[0]) is not None and bool(_tag_keys(items))


def _of_lists(items: Sequence[Sequence[Any]]) -> dict[str, list[str]] | None:
    """The tokens and tags of `(token, ..., tag)` or `(token, prefix, type)` tuples, or of the two lists."""
    if not all(item and set(map(type, item)) == {str} for item in items):
        return None
    tokens, labels = [item[0] for item in items], [item[-1] for item in items]
    if (
        len(items) == 2
        and len(items[0]) == len(items[1])
        and all(map(_is_tag, items[1]))
        and not _is_tag(labels[0])
    ):
        return {"tokens": list(items[0]), "tags": list(items[1])}
    if any(len(item) < 2 or (len(item) > 2 and is_number(item[1])) for item in items):
        return None
    if all(len(item) == 3 and item[1] in ("B", "I", OUTSIDE) for item in items):
        return {"tokens": tokens, "tags": [with_type(prefix, kind) for _, prefix, kind in items]}
    has_outside = not {OUTSIDE, ""}.isdisjoint(labels)
    return (
        {"tokens": tokens, "tags": [tag or OUTSIDE for tag in labels]}
        if has_outside or all(map(is_tag, labels))
        else None
    )


def _tag_keys(items: Sequence[Mapping[Any, Any]]) -> list[Any]:
    """The keys of prefixed tags, and those with a fitting name that have an `O`."""
    word, found = token_key(items[0]), []
    for key in items[0]:
        values = [item[key] for item in items if item.get(key) is not None]
        are_tags = all(map(_is_tag, values)) or (names_tags(str(key)) and (OUTSIDE in values or "" in values))
        if (
            key != word
            and values
            and are_tags
            and not (set(map(type, values)) == {str} and are_chunks(values))
        ):
            found.append(key)
    return found


def as_document(items: Sequence[Any], named: str | None) -> dict[Any, Any]:
    """The document object that has a list for the tokens, and one for each key that could hold tags.

    `named` is the user's key for the tags.
    """
    if is_list(items[0]):
        return _of_lists(items) or {}
    keys, word = _tag_keys(items), token_key(items[0])
    # Stanza lists the words of a multi-word token after it, without tags.
    if any(is_list(item.get("id")) for item in items):
        items = [item for item in items if is_list(item.get("id")) or keys[0] in item]
    for item in items:
        if lacking := [key for key in (word, *keys) if item.get(key) is None]:
            raise InputError(f"the token {brief(item)} has no {brief(lacking[0])}.", "Give each token a tag.")
    others = [key for key in items[0] if key not in keys and names_an_answer(key)]
    columns = {key: [item.get(key) for item in items] for key in (*keys, *others)}
    kinds = next(
        (key for key in items[0] if normal(key).rstrip("_") in ("type", "ent_type", "entity_type")), None
    )
    for key in keys:
        columns[key] = [with_type(str(item[key] or OUTSIDE), str(item.get(kinds) or "")) for item in items]
    if len(columns) == 1 and normal(keys[0]) not in (*TAG_LISTS, normal(named or "")):
        columns = {"tags": columns[keys[0]]}
    return {"tokens": [item[word] for item in items], **columns}
