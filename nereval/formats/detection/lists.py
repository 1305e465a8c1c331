"""Which of a document record's lists holds its spans or its tags."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from nereval.formats.shared.contents import are_chunks, holds_records, holds_spans, is_list, is_number
from nereval.formats.shared.vocabulary import (
    CLASSES_OR_ANNOTATIONS,
    ON_SPAN,
    ONLY_ANNOTATIONS,
    OTHER_LISTS,
    SPAN_LISTS,
    TAG_LISTS,
    USUAL_LISTS,
    normal,
)
from nereval.model.arguments import Argument
from nereval.model.columns import take
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading
from nereval.tags import is_tag


class Other(NamedTuple):
    """A key that is none of a document's fields, its normal form, and its column."""

    key: Any
    name: str
    values: Sequence[Any]


class Candidate(NamedTuple):
    """A list that may be a document's annotations."""

    key: Any
    kind: Literal["spans", "tags"]
    filled: bool
    known: bool
    """The key is one of the usual names."""


def is_annotation_list(name: str, value: Any) -> bool:
    """Whether a key and its value mark a record as a document, even one that also has a start and an end."""
    if name in CLASSES_OR_ANNOTATIONS:
        return is_list(value) and (not value or holds_records(value))
    return name in ONLY_ANNOTATIONS and isinstance(value, list | tuple | dict)


def _holds_tags(value: Any) -> bool:
    return bool(value) and all(isinstance(item, str) and is_tag(item.strip()) for item in value)


def _kind(name: str, value: Any, length: int | None) -> Literal["spans", "tags"] | None:
    """What a value under one of the usual names is. A document's class labels are neither."""
    if isinstance(value, dict):
        return "spans" if name in SPAN_LISTS and value else None
    if holds_records(value):
        return "spans"
    if not value:
        return (
            "spans"
            if name in SPAN_LISTS or (name == "ner" and length)
            else "tags"
            if name != "tags" or length
            else None
        )
    if name in ONLY_ANNOTATIONS:
        return "tags" if name in TAG_LISTS else "spans"
    numbers = all(type(item) is int for item in value) and (name == "tags" or length)
    return "tags" if numbers or len(value) == length or _holds_tags(value) else None


def candidates_in(other: Other, lengths: list[int | None]) -> Iterable[tuple[Candidate, ...]]:
    """Each record's `candidates` under one key.

    Lists of records under a usual name differ only in being empty.
    """
    key, name, values = other
    firsts = map(itemgetter(0), filter(None, values))
    if (
        name in SPAN_LISTS
        and set(map(type, values)) == {list}
        and set(map(type, firsts)) <= {dict, list, tuple}
    ):
        return take([(Candidate(key, "spans", filled, True),) for filled in (False, True)], map(bool, values))
    return map(candidates, repeat(key), repeat(name), values, lengths)


def candidates(key: Any, name: str, value: Any, length: int | None, at: str = "") -> tuple[Candidate, ...]:
    """The lists of spans or tags that a key holds, in a document of `length` tokens."""
    if name in OTHER_LISTS or not isinstance(value, (list, tuple, dict)):
        return ()
    if not at and name in USUAL_LISTS:
        usual = _kind(name, value, length)
        return (Candidate(key, usual, bool(value), True),) if usual else ()
    kind: Literal["spans", "tags"]
    if isinstance(value, dict) and "pred" in name and any(map(is_list, value.values())):
        kind = "spans"
    elif isinstance(value, dict):
        inner = () if at else value.items()
        return tuple(found for k, v in inner for found in candidates(k, normal(k), v, length, f"{key}."))
    elif _holds_tags(value) and length in (None, len(value)) and not are_chunks(value):
        kind = "tags"
    elif "pred" in name or holds_spans(value):
        kind = "tags" if value and len(value) == length and not holds_records(value) else "spans"
    else:
        return ()
    return (Candidate(f"{at}{key}", kind, bool(value), False),)


def choose(found: list[Candidate], reading: Reading) -> Candidate | None:
    """The one list to read. Two are an error, since a run often carries a copy of gold."""
    if len(found) > 1 and any(item.filled or not item.known for item in found):
        # A run's answer is more likely under the unusual name, and gold under the usual one.
        likely = max(reversed(found), key=lambda item: item.known == (reading.role == "gold"))
        choice = {likely.kind: likely.key}
        raise InputError(
            f"the record holds several lists of annotations: {', '.join(brief(i.key) for i in found)}.",
            f"Choose one, as in {reading.argument('field', choice)}; "
            f"{Argument('field', choice)} is for every input.",
        )
    if found and not found[0].known and found[0].filled:
        raise unnamed_list(found[0].key, found[0].kind)
    return found[0] if found and found[0].known else None


def unnamed_list(key: str, kind: str) -> InputError:
    """The error for annotations under a key that is none of the usual ones."""
    if kind == "response":
        cause = (
            f"no list of spans or tags has a known name, and {brief(key)} holds records that are no spans."
        )
        return InputError(
            cause, f'If they hold a reply, pass --field response={key}. If there are none, add "spans": [].'
        )
    return InputError(
        f"no list of spans or tags has a known name, but {brief(key)} holds a list.",
        f'If those are the annotations, pass --field {kind}={key}. If there are none, add "spans": [].',
    )


def overlooked(fields: Mapping[str, Any], others: Mapping[Any, Any]) -> InputError | None:
    """The error for a document that may be empty only because its annotations have other names."""
    tokens = fields.get("tokens")
    tokens = tokens if is_list(tokens) else None
    if other := _other_list(others.items(), None if tokens is None else len(tokens)):
        return unnamed_list(*other)
    for key, value in tokens[0].items() if tokens and isinstance(tokens[0], Mapping) else ():
        if key not in ("text", "token", "word", "form", "orth") and isinstance(value, str) and is_tag(value):
            return unnamed_list(f"tokens.{key}", "tags")
    numbers = [key for key, value in others.items() if type(value) is int]
    if len(numbers) > 1 and not fields.keys() & {"text", "tokens"}:
        return InputError(
            "the record has no start and end, no text and no list of spans.",
            f"If it is a span, name its offsets, as in --field start={numbers[0]} --field end={numbers[1]}.",
        )
    return None


def _other_list(items: Iterable[tuple[Any, Any]], length: int | None) -> tuple[str, str] | None:
    """The path and kind of a list, at any depth, that could be annotations under an unknown name."""
    for key, value in items:
        if normal(key) in OTHER_LISTS:
            sentences = value if normal(key).startswith("sent") and is_list(value) else ()
            for sentence in sentences:
                if isinstance(sentence, Mapping) and (inner := _other_list(sentence.items(), None)):
                    return f"{key}.{inner[0]}", inner[1]
        elif isinstance(value, Mapping):
            if inner := _other_list(value.items(), length):
                return f"{key}.{inner[0]}", inner[1]
        elif is_list(value) and holds_records(value):
            first = value[0]
            inner = _other_list(first.items(), length) if isinstance(first, Mapping) else None
            if inner and not holds_spans(value):
                return f"{key}.{inner[0]}", inner[1]
            has_offsets = not isinstance(first, Mapping) or sum(map(is_number, first.values())) > 1
            is_string = isinstance(first, Mapping) and not {*ON_SPAN["text"]}.isdisjoint(map(normal, first))
            return key, "spans" if has_offsets or is_string or holds_spans(value) else "response"
        elif is_list(value) and value and len(value) == length:
            return key, "tags"
    return None
