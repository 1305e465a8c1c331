"""Records whose lists were saved as strings, as a table's cells hold them."""

from typing import Any

from nereval.formats.detection.field_names import FieldNames
from nereval.formats.shared.cells import opens_a_list, parse_cell, split_tags
from nereval.formats.shared.shapes import Shape
from nereval.formats.shared.vocabulary import ONLY_ANNOTATIONS, TAG_LISTS, USUAL_LISTS
from nereval.model.problems import InputError, brief


def with_lists(shape: Shape, names: FieldNames) -> Shape:
    """Documents in which the strings under the keys of tokens, spans and tags are lists."""
    keys = tuple(shape.columns)
    layout = names.key_map(keys, on_span=False)
    own = {path[0]: kind for kind in ("spans", "tags") if (path := names.own_path(kind, keys))}
    kinds = {key: name for key, name in layout.rest if name in USUAL_LISTS and not own} | own
    is_span = not own and "start" in names.key_map(keys, on_span=True).paths
    if is_span:
        kinds = {key: name for key, name in kinds.items() if name in ONLY_ANNOTATIONS}
    elif key := layout.column("tokens"):
        kinds[key] = "tokens"
    columns = {
        key: [_as_list(key, cell, name, key in own) if type(cell) is str else cell for cell in cells]
        for key, name in kinds.items()
        if str in set(map(type, cells := shape.columns[key]))
    }
    return shape._replace(columns=shape.columns | columns) if columns else shape


def _as_list(key: Any, cell: str, name: str, is_named: bool) -> Any:
    if not cell.strip():
        return None
    if (found := parse_cell(cell)) is not None:
        return found
    if opens_a_list(cell) and (name != "tokens" or cell.lstrip()[1:2] in "'\""):
        raise InputError(
            f"{brief(key)} is {brief(cell)}, which is no whole list in JSON or as Python prints it.",
            "Check that it is not cut off, or shortened with three dots.",
        )
    if name == "tokens" or (is_named and name == "tags"):
        return cell.split() if name == "tokens" else split_tags(cell) or cell.split()
    return (name in ("label", *TAG_LISTS) and split_tags(cell)) or cell
