"""Lists that were saved as strings, as a table's cells hold them."""

import re
from typing import Any

from nereval.files import json_stream, literals
from nereval.formats.shared.vocabulary import TAG_LISTS
from nereval.model.problems import InputError, brief
from nereval.tags import OUTSIDE, looks_like_tag

opens_a_list = re.compile(r"""\s*(?:\[\s*(?:[\[\]{('"0-9-]|array\(|list\(|np\.)|\{\s*['"}])""").match


def parse_cell(cell: str) -> Any:
    """The list or mapping in a cell, as JSON or as Python or NumPy prints it. None if it has none."""
    return parse_literal(cell) if opens_a_list(cell) else None


def parse_literal(text: str) -> Any:
    """The value that a text spells in JSON or as Python or NumPy prints it. None if it spells none."""
    found = _parsed(text)
    if found is None and (as_json := literals.as_json(text, commas_optional=True)):
        return _parsed(as_json)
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


def list_in_cell(key: Any, cell: Any, name: str, *, is_named: bool) -> Any:
    """The list that a string stands for, under a key with that field or normal form. Others stay."""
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
