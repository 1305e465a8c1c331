"""Lists that were saved as strings, as a table's cells hold them."""

import re
from typing import Any

from nereval.files import json_stream, literals
from nereval.formats.records import lists
from nereval.formats.records.layout import TAG_LISTS, FieldNames
from nereval.formats.records.shapes import Shape
from nereval.model.problems import InputError, brief
from nereval.tags import OUTSIDE, looks_like_tag

_OPENS_A_LIST = re.compile(r"""\s*(?:\[\s*(?:[\[\]{('"0-9-]|array\(|list\(|np\.)|\{\s*['"}])""").match


def parse_cell(cell: str) -> Any:
    """The list or mapping in a cell, as JSON or as Python or NumPy prints it. None if it has none."""
    if not _OPENS_A_LIST(cell):
        return None
    if found := json_stream.parse([0], [cell]).records:
        return found[0]
    text = literals.as_json(cell, commas_optional=True)
    return next(iter(json_stream.parse([0], [text]).records), None) if text else None


def split_tags(cell: str) -> list[str] | None:
    """The tags in a cell that holds nothing else."""
    labels = re.split(r"[\s,]+", cell.strip())
    is_one_word = len(labels) == 1 and labels[0] != OUTSIDE and not labels[0].startswith("B-")
    return labels if all(map(looks_like_tag, set(labels))) and not is_one_word else None


def holds_a_list(cell: str) -> bool:
    """Whether a cell looks like a list, or like several tags."""
    if cell.startswith(("['", '["', "[{", "[[", "[(")):
        return cell.endswith("]")
    return len(split_tags(cell) or ()) > 1


def with_lists(shape: Shape, names: FieldNames) -> Shape:
    """Documents in which the strings under the keys of tokens, spans and tags are lists."""
    keys = tuple(shape.columns)
    layout = names.layout(keys, on_span=False)
    own = {path[0]: kind for kind in ("spans", "tags") if (path := names.own_path(kind, keys))}
    kinds = {key: name for key, name in layout.rest if name in lists.USUAL and not own} | own
    is_span = not own and "start" in names.layout(keys, on_span=True).paths
    if is_span:
        kinds = {key: name for key, name in kinds.items() if name in lists.ONLY_ANNOTATIONS}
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
    if _OPENS_A_LIST(cell) and (name != "tokens" or cell.lstrip()[1:2] in "'\""):
        raise InputError(
            f"{brief(key)} is {brief(cell)}, which is no whole list in JSON or as Python prints it.",
            "Check that it is not cut off, or shortened with three dots.",
        )
    if name == "tokens" or (is_named and name == "tags"):
        return cell.split() if name == "tokens" else split_tags(cell) or cell.split()
    return (name in ("label", *TAG_LISTS) and split_tags(cell)) or cell
