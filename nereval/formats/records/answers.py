"""Where document records keep their annotations: a list of spans, a list of tags, or a model's reply."""

from collections.abc import Sequence
from itertools import chain
from types import NoneType
from typing import Any, NamedTuple

from nereval.formats.detection.field_names import FieldNames, Paths
from nereval.formats.detection.lists import Candidate, OtherKey, candidates_in, choose
from nereval.formats.replies.reader import read_reply
from nereval.formats.shared.contents import SCALARS, is_container, types_in
from nereval.formats.shared.dotted_paths import WHOLE_RECORD, follow_column
from nereval.formats.shared.shapes import Shape
from nereval.formats.shared.vocabulary import ONLY_ANNOTATIONS, is_harmless_on_document
from nereval.model.columns import Columns, coalesce, present
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading


class Answers(NamedTuple):
    """The annotations of the records of one shape."""

    columns: Columns
    """Any of `spans`, `tags` and `reply`."""
    paths: Paths
    """Where the `spans`, the `tags` or the `response` came from."""
    others: list[OtherKey]
    """What is left of the other keys."""


def find_answers(
    shape: Shape, names: FieldNames, others: list[OtherKey], tokens: Sequence[Any], reading: Reading
) -> Answers:
    """The annotations under the key that the user names, or else under the one usual key that has any."""
    if names.is_reply:
        return _whole_records_as_replies(others, len(shape.positions))
    if path := names.own_path("response", shape.columns):
        replies = of_replies(follow_column(shape.columns, path))
        return Answers(replies, {"response": [path]}, _without(others, path[0]))
    if names.replaces("response"):
        # A record without a reply has failed.
        return Answers(of_replies([None] * len(shape.positions)), {}, others)
    for kind in ("spans", "tags"):
        if path := names.own_path(kind, shape.columns):
            values = follow_column(shape.columns, path)
            if any(present(values)):
                return Answers({kind: values}, {kind: [path]}, _without(others, path[0]))
    if names.names_the_answer:
        return Answers({}, {}, others)
    _refuse_unparsed_lists(others)
    return _chosen_lists(_choices(others, tokens, reading), others)


def of_replies(values: Sequence[Any]) -> Columns:
    """The columns `spans` and `reply`."""
    spans, replies = zip(*map(read_reply, values), strict=True)
    return {"spans": list(spans), "reply": replies}


def _without(others: list[OtherKey], key: Any) -> list[OtherKey]:
    return [other for other in others if other.key != key]


def _whole_records_as_replies(others: list[OtherKey], size: int) -> Answers:
    """A record's lists and objects are its reply, and its simple values are metadata."""
    parts = [other for other in others if not is_harmless_on_document(other.key) and other.name != "meta"]
    replies = [
        {part.key: part.values[row] for part in parts if is_container(part.values[row])}
        for row in range(size)
    ]
    left = [other for other in others if not any(map(is_container, other.values))]
    return Answers(of_replies(replies), {"response": [(WHOLE_RECORD,)]}, left)


def _refuse_unparsed_lists(others: list[OtherKey]) -> None:
    for other in others:
        if other.name in ONLY_ANNOTATIONS and str in types_in(other.values):
            text = next(value for value in other.values if type(value) is str)
            raise InputError(
                f"{brief(other.key)} is the string {brief(text)}.", "Parse it into a list first."
            )


def _choices(others: list[OtherKey], tokens: Sequence[Any], reading: Reading) -> list[Candidate | None]:
    """The list that each record's annotations are in."""
    nested = [other for other in others if not types_in(other.values) <= {*SCALARS, NoneType}]
    token_counts = [None if words is None else len(words) for words in tokens]
    candidates = list(zip(*(candidates_in(other, token_counts) for other in nested), strict=True))
    # Most records have the same candidates, so each distinct set is decided once.
    chosen = {found: choose(list(chain(*found)), reading) for found in dict.fromkeys(candidates)}
    return list(map(chosen.__getitem__, candidates))


def _chosen_lists(choices: list[Candidate | None], others: list[OtherKey]) -> Answers:
    """Each record's chosen list moves from its key's column to that of `spans` or `tags`."""
    columns: Columns = {}
    paths: Paths = {}
    left = {other.key: other.values for other in others}
    distinct = dict.fromkeys(choices)
    places = dict.fromkeys((choice.kind, choice.key) for choice in distinct if choice)
    for kind, key in places:
        paths.setdefault(kind, []).insert(0, (key,))
        if len(places) == 1 and None not in distinct:
            columns[kind], left[key] = left[key], ()
        else:
            is_chosen = [
                choice is not None and (choice.kind, choice.key) == (kind, key) for choice in choices
            ]
            taken, left[key] = _divided(left[key], is_chosen)
            columns[kind] = coalesce(columns.get(kind), taken)
    return Answers(columns, paths, [other._replace(values=left[other.key]) for other in others])


def _divided(values: Sequence[Any], mask: Sequence[bool]) -> tuple[list[Any], list[Any]]:
    """A column with only the values in the mask, and one with only the others."""
    inside = [value if is_in else None for value, is_in in zip(values, mask, strict=True)]
    outside = [None if is_in else value for value, is_in in zip(values, mask, strict=True)]
    return inside, outside
