"""Documents that are empty only because their annotations have a name that is not known."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nereval.formats.detection.lists import unnamed_list
from nereval.formats.shared.contents import holds_records, holds_spans, is_list, is_number
from nereval.formats.shared.vocabulary import ON_SPAN, OTHER_LISTS, TOKEN_TEXT_KEYS, normal
from nereval.model.arguments import Argument
from nereval.model.problems import InputError, UnnamedFieldError
from nereval.tags import is_tag


class _OtherList(NamedTuple):
    """A list that could be annotations: its dotted path, and the field that it could be."""

    path: str
    field: str

    def under(self, key: Any) -> "_OtherList":
        return _OtherList(f"{key}.{self.path}", self.field)


def overlooked(fields: Mapping[str, Any], others: Mapping[Any, Any]) -> InputError | None:
    """The error for a document without annotations, if one of its other keys could hold them."""
    tokens = fields["tokens"] if is_list(fields.get("tokens")) else None
    found = _list_in_object(others, None if tokens is None else len(tokens)) or _tags_on_tokens(tokens)
    if found:
        return unnamed_list(found.path, found.field)
    numbers = [key for key, value in others.items() if type(value) is int]
    if len(numbers) > 1 and "text" not in fields and "tokens" not in fields:
        offsets = {"start": numbers[0], "end": numbers[1]}
        return UnnamedFieldError(
            "the record has no start and end, no text and no list of spans.",
            f"If it is a span, name its offsets, as in {Argument('field', offsets)}.",
            offsets,
        )
    return None


def _tags_on_tokens(tokens: Sequence[Any] | None) -> _OtherList | None:
    if not tokens or not isinstance(tokens[0], Mapping):
        return None
    for key, value in tokens[0].items():
        if key not in TOKEN_TEXT_KEYS and isinstance(value, str) and is_tag(value):
            return _OtherList(f"tokens.{key}", "tags")
    return None


def _list_in_object(record: Any, token_count: int | None) -> _OtherList | None:
    """The first list, at any depth, that could be annotations."""
    if isinstance(record, Mapping):
        for key, value in record.items():
            if found := _list_under(key, value, token_count):
                return found
    return None


def _list_under(key: Any, value: Any, token_count: int | None) -> _OtherList | None:
    if normal(key) in OTHER_LISTS:
        return _list_in_sentences(key, value)
    if isinstance(value, Mapping):
        inner = _list_in_object(value, token_count)
        return inner.under(key) if inner else None
    if not is_list(value) or not value:
        return None
    if not holds_records(value):
        return _OtherList(key, "tags") if len(value) == token_count else None
    if holds_spans(value):
        return _OtherList(key, "spans")
    if inner := _list_in_object(value[0], token_count):
        return inner.under(key)
    return _OtherList(key, "spans" if _could_be_a_span(value[0]) else "response")


def _list_in_sentences(key: Any, sentences: Any) -> _OtherList | None:
    if normal(key).startswith("sent") and is_list(sentences):
        for sentence in sentences:
            if inner := _list_in_object(sentence, None):
                return inner.under(key)
    return None


def _could_be_a_span(item: Any) -> bool:
    if not isinstance(item, Mapping):
        return True
    has_two_numbers = sum(map(is_number, item.values())) > 1
    return has_two_numbers or any(normal(key) in ON_SPAN["text"] for key in item)
