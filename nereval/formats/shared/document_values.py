"""A document record's text, tokens and annotated region, from the forms that they are written in."""

from collections.abc import Mapping
from types import NoneType
from typing import Any

from nereval.formats.shared.cells import parse_cell
from nereval.formats.shared.contents import is_list, is_number, token_key, types_in
from nereval.formats.shared.dotted_paths import follow
from nereval.model.arguments import where_to_name
from nereval.model.problems import InputError, UnknownShapeError, brief
from nereval.model.values import to_whole


def read_texts(values: list[Any], layout: str | None = None) -> list[str | None]:
    """Texts, each of which may be inside an object."""
    if types_in(values) <= {str, NoneType}:
        return values
    texts = [follow(value, ["text"]) if isinstance(value, Mapping) else value for value in values]
    for text in texts:
        if text is not None and not isinstance(text, str):
            remedy = f"Name its key {where_to_name('text', layout)}."
            raise UnknownShapeError(f"the text is {brief(text)}, not a string.", remedy)
    return texts


def read_tokens(value: Any, text: str | None, layout: str | None = None) -> list[str] | None:
    """One document's tokens. A whole number in their place is a count of them, and is passed over."""
    if value is None or type(value) is int:
        return None
    if not is_list(value):
        remedy = f"Name them {where_to_name('tokens', layout)}."
        raise UnknownShapeError(f"the tokens are {brief(value)}, not a list.", remedy)
    if types_in(value) <= {str}:
        return list(value)
    return [_token(item, text) for item in value]


def _token(item: Any, text: str | None) -> str:
    if isinstance(item, Mapping):
        key = token_key(item)
        if key is None and text is not None and item.keys() >= {"start", "end"}:
            return text[to_whole(item["start"], "start") : to_whole(item["end"], "end")]
        item = item.get(key, item)
    if not isinstance(item, str | int | float):
        raise InputError(f"{brief(item)} is not a token.", "Write tokens as strings.")
    return str(item)


def read_region(value: Any) -> tuple[int, int] | None:
    """A start and an end, or None for a value that is no list of numbers."""
    if isinstance(value, str):
        value = parse_cell(value)
    if not is_list(value) or not any(map(is_number, value)):
        return None
    edges = [to_whole(edge, "an edge of the region") for edge in value]
    if len(edges) != 2 or not 0 <= edges[0] <= edges[1]:
        raise InputError(f"the region is {brief(value)}.", "Write it as [start, end].")
    return edges[0], edges[1]
