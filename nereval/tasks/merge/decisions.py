"""The review file, back from a spreadsheet.

A row is found by its `key`, since a spreadsheet alters other cells. Those are read only to notice edits.
"""

import math
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import blake2b
from typing import NamedTuple

import orjson

from nereval.formats.reviews import review_rows
from nereval.model.problems import InputError, brief, raise_all
from nereval.options.settings import Reading

_Path = str | os.PathLike[str]
_Review = _Path | Mapping[str, str | None]
Decisions = _Review | Iterable[_Path]
"""A review file, several of them, or a dict from a review's key to `keep` or `drop`."""

_WORDS = {"keep": True, "drop": False, "": None}
MOST_ERRORS = 20
_ALTERED = re.compile(
    r"[^a-z]|(?:true|false)$|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w*\W?\d", re.IGNORECASE
)
"""The start of a cell that a spreadsheet may read as a number, a formula, a truth value or a date."""
_EXACT_DIGITS = 15
"""A spreadsheet rounds a longer number."""


class Decision(NamedTuple):
    key: str
    keep: bool | None
    cells: Mapping[str, str]
    file: str
    line: int | None

    def error(self, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, self.file, self.line)


def key_of(*identity: object) -> str:
    """It starts with a letter, so no spreadsheet takes it for a number or a date."""
    return "k" + blake2b(orjson.dumps(identity), digest_size=8).hexdigest()


def read_decisions(given: Decisions, reading: Reading) -> list[Decision]:
    """The rows of review files, or of a dict from key to decision. A later file overrules an earlier one."""
    reviews = [given] if isinstance(given, str | os.PathLike | Mapping) else given
    found = []
    errors = []
    for review in reviews:
        name = "<decisions>" if isinstance(review, Mapping) else os.fspath(review)
        earlier: dict[str, Decision] = {}
        for line, cells in _rows(review, reading):
            row = Decision(_cell(cells, "key"), _WORDS.get(_cell(cells, "decision")), cells, name, line)
            if error := _fault(row, earlier):
                errors.append(error)
            elif row.key:
                found.append(row)
                if row.keep is not None:
                    earlier.setdefault(row.key, row)
    raise_all(errors[:MOST_ERRORS])
    return found


def _cell(cells: Mapping[str, str], column: str) -> str:
    return cells.get(column, "").strip().lower()


def _fault(row: Decision, earlier: Mapping[str, Decision]) -> InputError | None:
    """What is wrong with a row, given the file's earlier decisions by key."""
    if _cell(row.cells, "decision") not in _WORDS:
        cause = f"the decision is {brief(row.cells['decision'])}."
        return row.error(cause, "Write keep or drop, or leave it blank.")
    if row.keep is None:
        return None
    if not row.key:
        return row.error("the decision has no key.", "Add a new span in the annotation tool, not here.")
    if row.key in earlier and earlier[row.key].keep != row.keep:
        return row.error(f"line {earlier[row.key].line} decides the same key otherwise.", "Remove one.")
    return None


def edited_cell(decision: Decision, span: Mapping[str, object]) -> str | None:
    """The name of a cell that a person changed."""
    for name, value in span.items():
        written = "" if value is None else str(value).strip()
        if name in decision.cells and not _may_be(decision.cells[name].strip(), written):
            return name
    return None


def _may_be(cell: str, written: str) -> bool:
    """Whether a spreadsheet could have made the cell of what was written: it rounds, and reads dates."""
    if re.fullmatch(r"\d+", written):
        with suppress(ValueError):
            is_rounded = "e" in cell.lower() or len(written) > _EXACT_DIGITS
            shown = float(cell.replace(",", "."))
            return math.isclose(shown, float(written), rel_tol=0.05 if is_rounded else 0)
        return re.sub(r"[,. ]", "", cell) == written
    if cell == written:
        return True
    can_be_altered = not written.isascii() or _ALTERED.match(written) is not None
    return can_be_altered and cell != ""


def _rows(given: _Review, reading: Reading) -> Iterable[tuple[int | None, dict[str, str]]]:
    if isinstance(given, Mapping):
        return [(None, {"key": str(key), "decision": str(word or "")}) for key, word in given.items()]
    return review_rows(given, reading)
