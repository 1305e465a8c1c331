"""Which of a document record's lists holds its spans or its tags."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from nereval.formats.shared.contents import are_chunks, holds_records, holds_spans, is_list, types_in
from nereval.formats.shared.vocabulary import (
    ONLY_ANNOTATIONS,
    OTHER_LISTS,
    SPAN_LISTS,
    TAG_LISTS,
    USUAL_LISTS,
    normal,
)
from nereval.model.arguments import Argument
from nereval.model.problems import InputError, UnnamedFieldError, brief
from nereval.options.settings import Reading
from nereval.tags import is_tag

ListKind = Literal["spans", "tags"]


class OtherKey(NamedTuple):
    """A key that is none of a document's fields, its normal form, and its column."""

    key: Any
    name: str
    values: Sequence[Any]


class Candidate(NamedTuple):
    """A list that may be a document's annotations."""

    key: Any
    kind: ListKind
    filled: bool
    known: bool
    """The key is one of the usual names."""


def candidates_in(other: OtherKey, token_counts: list[int | None]) -> Iterable[tuple[Candidate, ...]]:
    """For each record, the lists of spans or tags that it holds under one key."""
    if other.name in SPAN_LISTS and _are_lists_of_records(other.values):
        # Most files are like this. Their records differ only in being empty, so none is looked at singly.
        empty = (Candidate(other.key, "spans", filled=False, known=True),)
        filled = (Candidate(other.key, "spans", filled=True, known=True),)
        return [filled if value else empty for value in other.values]
    return map(_candidates, repeat(other.key), other.values, token_counts)


def _are_lists_of_records(values: Sequence[Any]) -> bool:
    first_items = map(itemgetter(0), filter(None, values))
    return types_in(values) == {list} and types_in(first_items) <= {dict, list, tuple}


def _candidates(key: Any, value: Any, token_count: int | None) -> tuple[Candidate, ...]:
    name = normal(key)
    if name in OTHER_LISTS or not isinstance(value, (list, tuple, dict)):
        return ()
    if name in USUAL_LISTS:
        kind = _kind_under_usual_name(name, value, token_count)
        return (Candidate(key, kind, bool(value), known=True),) if kind else ()
    kind = _kind_under_other_name(name, value, token_count)
    if kind:
        return (Candidate(str(key), kind, bool(value), known=False),)
    if not isinstance(value, dict):
        return ()
    return tuple(
        Candidate(f"{key}.{inner_key}", inner_kind, bool(inner), known=False)
        for inner_key, inner in value.items()
        if (inner_kind := _kind_under_other_name(normal(inner_key), inner, token_count))
    )


def _kind_under_usual_name(name: str, value: Any, token_count: int | None) -> ListKind | None:
    """A document's class labels, which go by the same names, are neither spans nor tags."""
    if isinstance(value, dict):
        return "spans" if name in SPAN_LISTS and value else None
    if not value:
        return _kind_of_empty_list(name, token_count)
    if holds_records(value):
        return "spans"
    if name in ONLY_ANNOTATIONS:
        return "tags" if name in TAG_LISTS else "spans"
    are_numbered_tags = types_in(value) == {int} and (name == "tags" or bool(token_count))
    return "tags" if are_numbered_tags or len(value) == token_count or _holds_tags(value) else None


def _kind_of_empty_list(name: str, token_count: int | None) -> ListKind | None:
    if name in SPAN_LISTS or (name == "ner" and token_count):
        return "spans"
    if name == "tags" and not token_count:
        return None
    return "tags"


def _kind_under_other_name(name: str, value: Any, token_count: int | None) -> ListKind | None:
    if name in OTHER_LISTS:
        return None
    if isinstance(value, dict):
        is_by_type = "pred" in name and any(map(is_list, value.values()))
        return "spans" if is_by_type else None
    if not is_list(value):
        return None
    if _holds_tags(value) and token_count in (None, len(value)) and not are_chunks(value):
        return "tags"
    if "pred" not in name and not holds_spans(value):
        return None
    is_one_per_token = bool(value) and len(value) == token_count and not holds_records(value)
    return "tags" if is_one_per_token else "spans"


def _holds_tags(value: Any) -> bool:
    return bool(value) and all(isinstance(item, str) and is_tag(item.strip()) for item in value)


def choose(found: list[Candidate], reading: Reading) -> Candidate | None:
    """The one list to read. Two are an error, since a run often carries a copy of gold."""
    if not found:
        return None
    if len(found) > 1 and any(item.filled or not item.known for item in found):
        raise _several_lists(found, reading)
    first = found[0]
    if first.known:
        return first
    if first.filled:
        raise unnamed_list(first.key, first.kind)
    return None


def _several_lists(found: list[Candidate], reading: Reading) -> InputError:
    # A run's answer is more likely under the unusual name, and gold under the usual one.
    likely = max(reversed(found), key=lambda item: item.known == (reading.role == "gold"))
    choice: Mapping[str, Any] = {likely.kind: likely.key}
    return UnnamedFieldError(
        f"the record holds several lists of annotations: {', '.join(brief(item.key) for item in found)}.",
        f"Choose one, as in {reading.argument('field', choice)}; "
        f"{Argument('field', choice)} is for every input.",
        choice,
    )


def unnamed_list(key: str, kind: str) -> InputError:
    """The error for annotations under a key that is none of the usual ones."""
    cause = "no list of spans or tags has a known name"
    fields = {kind: key}
    remedy = f'pass {Argument("field", fields)}. If there are none, add "spans": [].'
    if kind == "response":
        cause = f"{cause}, and {brief(key)} holds records that are no spans."
        return UnnamedFieldError(cause, f"If they hold a reply, {remedy}", fields)
    cause = f"{cause}, but {brief(key)} holds a list."
    return UnnamedFieldError(cause, f"If those are the annotations, {remedy}", fields)
