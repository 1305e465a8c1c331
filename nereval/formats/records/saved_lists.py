"""Records whose lists were saved as strings, as a table's cells hold them."""

from typing import Any

from nereval.formats.detection.record_kinds import RecordKinds
from nereval.formats.shared.cells import opens_a_list, parse_cell, split_tags
from nereval.formats.shared.contents import types_in
from nereval.formats.shared.shapes import Shape
from nereval.formats.shared.vocabulary import ONLY_ANNOTATIONS, TAG_LISTS, USUAL_LISTS
from nereval.model.problems import InputError, brief


def with_lists(shape: Shape, kinds: RecordKinds) -> Shape:
    """The records with lists in place of the strings under their keys of tokens, spans and tags."""
    named = _named_lists(shape, kinds)
    parsed = {}
    for key, name in _list_keys(shape, kinds, named).items():
        cells = shape.columns[key]
        if str in types_in(cells):
            parsed[key] = [_as_list(key, cell, name, is_named=key in named) for cell in cells]
    return Shape(shape.positions, shape.columns | parsed) if parsed else shape


def _named_lists(shape: Shape, kinds: RecordKinds) -> dict[Any, str]:
    """The keys that the user names for spans or tags."""
    paths = {name: kinds.names.own_path(name, shape.columns) for name in ("spans", "tags")}
    return {path[0]: name for name, path in paths.items() if path}


def _list_keys(shape: Shape, kinds: RecordKinds, named: dict[Any, str]) -> dict[Any, str]:
    """The keys that should hold lists, each with its field or its normal form."""
    document = kinds.as_document(shape.columns)
    if not named and kinds.has_start(shape.columns):
        return {key: name for key, name in document.rest if name in ONLY_ANNOTATIONS}
    keys = dict(named) or {key: name for key, name in document.rest if name in USUAL_LISTS}
    if tokens_key := document.column("tokens"):
        keys[tokens_key] = "tokens"
    return keys


def _as_list(key: Any, cell: Any, name: str, *, is_named: bool) -> Any:
    if type(cell) is not str:
        return cell
    if not cell.strip():
        return None
    if (found := parse_cell(cell)) is not None:
        return found
    # A sentence's first token may be a bracket, but no quote follows that at once.
    could_be_tokens = name == "tokens" and cell.lstrip()[1:2] not in "'\""
    if opens_a_list(cell) and not could_be_tokens:
        raise InputError(
            f"{brief(key)} is {brief(cell)}, which is no whole list in JSON or as Python prints it.",
            "Check that it is not cut off, or shortened with three dots.",
        )
    if name == "tokens":
        return cell.split()
    if is_named and name == "tags":
        return split_tags(cell) or cell.split()
    if name == "label" or name in TAG_LISTS:
        return split_tags(cell) or cell
    return cell
