"""Lists that were saved as strings, as a table's cells hold them."""

import re
from typing import Any

from nereval.files import json_stream, literals
from nereval.tags import OUTSIDE, looks_like_tag

opens_a_list = re.compile(r"""\s*(?:\[\s*(?:[\[\]{('"0-9-]|array\(|list\(|np\.)|\{\s*['"}])""").match


def parse_cell(cell: str) -> Any:
    """The list or mapping in a cell, as JSON or as Python or NumPy prints it. None if it has none."""
    if not opens_a_list(cell):
        return None
    found = _parsed(cell)
    if found is None and (text := literals.as_json(cell, commas_optional=True)):
        return _parsed(text)
    return found


def _parsed(text: str) -> Any:
    records = json_stream.parse([0], [text]).records
    return records[0] if records else None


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
