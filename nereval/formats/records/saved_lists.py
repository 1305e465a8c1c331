"""Records whose lists were saved as strings, as a table's cells hold them."""

from typing import Any

from nereval.formats.detection.record_kinds import RecordKinds
from nereval.formats.shared.cells import list_in_cell
from nereval.formats.shared.contents import types_in
from nereval.formats.shared.shapes import Shape
from nereval.formats.shared.vocabulary import ONLY_ANNOTATIONS, USUAL_LISTS


def with_lists(shape: Shape, kinds: RecordKinds) -> Shape:
    """The records with lists in place of the strings under their keys of tokens, spans and tags."""
    named = _named_lists(shape, kinds)
    parsed = {}
    for key, name in _list_keys(shape, kinds, named).items():
        cells = shape.columns[key]
        if str in types_in(cells):
            parsed[key] = [list_in_cell(key, cell, name, is_named=key in named) for cell in cells]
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
