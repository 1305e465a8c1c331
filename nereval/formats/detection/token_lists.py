"""A document that is a list of tokens, each an object or a tuple with its tag."""

from collections.abc import Mapping, Sequence
from typing import Any

from nereval.formats.shared.contents import are_chunks, is_list, is_number, token_key, types_in
from nereval.formats.shared.vocabulary import (
    TAG_LISTS,
    TOKEN_TYPE_KEYS,
    names_an_answer,
    names_tags,
    normal,
)
from nereval.layouts.paths import Each, Path
from nereval.model.problems import InputError, brief
from nereval.tags import OUTSIDE, is_tag, looks_like_tag, with_type

Token = Mapping[Any, Any]
_OF_TWO_LISTS = {"tokens": Path((0,)), "tags": Path((1,))}
_OF_TUPLES = dict.fromkeys(("tokens", "tags"), Path((Each.ITEM,)))


def is_word_piece(item: Token) -> bool:
    """Whether an object is what a Hugging Face pipeline gives without an aggregation strategy."""
    return "index" in item and isinstance(item.get("entity"), str) and "entity_group" not in item


def is_token_list(items: Sequence[Any]) -> bool:
    """Whether a list's items are tokens with a tag each."""
    if all(map(is_list, items)):
        return _of_lists(items) is not None
    if not all(isinstance(item, Mapping) for item in items) or is_word_piece(items[0]):
        return False
    return token_key(items[0]) is not None and bool(_tag_keys(items))


def as_document(items: Sequence[Any], tags_key: str | None, origins: dict[Any, Path]) -> dict[Any, Any]:
    """The document object that has a list for the tokens, and one for each key that could hold tags.

    `tags_key` is the user's own key for the tags. `origins` takes the way to each of the document's lists.
    """
    if not is_list(items[0]):
        return _of_objects(items, tags_key, origins)
    origins |= _OF_TWO_LISTS if _are_tokens_then_tags(items) else _OF_TUPLES
    return _of_lists(items) or {}


def _is_tag(value: Any) -> bool:
    return isinstance(value, str) and (value == OUTSIDE or (len(value) > 1 and looks_like_tag(value)))


def _of_lists(items: Sequence[Sequence[Any]]) -> dict[str, list[str]] | None:
    """The tokens and tags of a list of lists of strings, if it has them."""
    if any(types_in(item) != {str} for item in items):
        return None
    if _are_tokens_then_tags(items):
        return {"tokens": list(items[0]), "tags": list(items[1])}
    tags = _tags_of_tuples(items)
    return None if tags is None else {"tokens": [item[0] for item in items], "tags": tags}


def _are_tokens_then_tags(items: Sequence[Sequence[str]]) -> bool:
    if len(items) != 2:
        return False
    tokens, tags = items
    return len(tokens) == len(tags) and all(map(_is_tag, tags)) and not _is_tag(tokens[-1])


def _tags_of_tuples(items: Sequence[Sequence[str]]) -> list[str] | None:
    """The tags of `(token, ..., tag)` or `(token, prefix, type)` tuples."""
    if any(len(item) < 2 or (len(item) > 2 and is_number(item[1])) for item in items):
        return None
    if all(len(item) == 3 and item[1] in ("B", "I", OUTSIDE) for item in items):
        return [with_type(prefix, kind) for _, prefix, kind in items]
    labels = [item[-1] for item in items]
    if _has_outside(labels) or all(map(is_tag, labels)):
        return [label or OUTSIDE for label in labels]
    return None


def _has_outside(labels: Sequence[Any]) -> bool:
    return OUTSIDE in labels or "" in labels


def _tag_keys(tokens: Sequence[Token]) -> list[Any]:
    """The keys of the token objects that hold entity tags."""
    word_key = token_key(tokens[0])
    return [key for key in tokens[0] if key != word_key and _holds_entity_tags(key, tokens)]


def _holds_entity_tags(key: Any, tokens: Sequence[Token]) -> bool:
    """Prefixed tags do, and so does a key with a fitting name that has an `O`."""
    values = [token[key] for token in tokens if token.get(key) is not None]
    if not values or (types_in(values) == {str} and are_chunks(values)):
        return False
    return all(map(_is_tag, values)) or (names_tags(str(key)) and _has_outside(values))


def _of_objects(tokens: Sequence[Token], tags_key: str | None, origins: dict[Any, Path]) -> dict[Any, Any]:
    word_key, tag_keys = token_key(tokens[0]), _tag_keys(tokens)
    tokens = _without_inner_words(tokens, tag_keys[0])
    _require_keys(tokens, [word_key, *tag_keys])
    type_key = next((key for key in tokens[0] if normal(key).rstrip("_") in TOKEN_TYPE_KEYS), None)
    columns: dict[Any, list[Any]] = {
        key: [_tag(token, key, type_key) for token in tokens] for key in tag_keys
    }
    for key in tokens[0]:
        if key not in columns and names_an_answer(key):
            columns[key] = [token.get(key) for token in tokens]
    sources = {"tokens": word_key} | {key: key for key in columns}
    if len(columns) == 1 and normal(tag_keys[0]) not in (*TAG_LISTS, normal(tags_key or "")):
        columns = {"tags": columns[tag_keys[0]]}
        sources["tags"] = tag_keys[0]
    if not sources.keys() <= origins.keys():
        origins |= {name: Path((Each.ITEM, str(key))) for name, key in sources.items()}
    return {"tokens": [token[word_key] for token in tokens], **columns}


def _without_inner_words(tokens: Sequence[Token], tag_key: Any) -> Sequence[Token]:
    """Stanza lists the words of a multi-word token after it, without tags."""
    if not any(is_list(token.get("id")) for token in tokens):
        return tokens
    return [token for token in tokens if is_list(token.get("id")) or tag_key in token]


def _require_keys(tokens: Sequence[Token], keys: Sequence[Any]) -> None:
    for token in tokens:
        for key in keys:
            if token.get(key) is None:
                raise InputError(f"the token {brief(token)} has no {brief(key)}.", "Give each token a tag.")


def _tag(token: Token, tag_key: Any, type_key: Any) -> str:
    return with_type(str(token[tag_key] or OUTSIDE), str(token.get(type_key) or ""))
