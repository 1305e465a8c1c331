"""The review file, back from a spreadsheet.

A row is found by its `key`, since a spreadsheet alters other cells. Those are read only to notice edits.
"""

import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson

from nereval.files import delimited, json_stream
from nereval.files.source import Parsed, Replay, Source
from nereval.formats.readers import xlsx
from nereval.model.problems import InputError, brief, raise_all
from nereval.model.values import is_path
from nereval.options.settings import Reading

_WORDS = {"keep": True, "drop": False, "": None}
MOST_ERRORS = 20
_ALTERED = re.compile(
    r"[^a-z]|(?:true|false)$|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w*\W?\d", re.IGNORECASE
)


class Decision(NamedTuple):
    key: str
    keep: bool | None
    cells: Mapping[str, str]
    file: str
    line: int | None

    def error(self, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, self.file, self.line)


def key_of(*identity: Any) -> str:
    """It starts with a letter, so no spreadsheet takes it for a number or a date."""
    return "k" + blake2b(orjson.dumps(identity), digest_size=8).hexdigest()


def read_decisions(given: Any, reading: Reading) -> list[Decision]:
    """The rows of review files, or of a dict from key to decision. A later file overrules an earlier one."""
    found: list[Decision] = []
    errors: list[InputError] = []
    for part in [given] if is_path(given) or isinstance(given, Mapping) else given:
        name, own = "<decisions>" if isinstance(part, Mapping) else os.fspath(part), dict[str, Decision]()
        for line, cells in _rows(part, reading):
            key, word = (cells.get(column, "").strip().lower() for column in ("key", "decision"))
            row = Decision(key, _WORDS.get(word), cells, name, line)
            if word not in _WORDS:
                errors.append(
                    row.error(
                        f"the decision is {brief(cells['decision'])}.",
                        "Write keep or drop, or leave it blank.",
                    )
                )
            elif word and not key:
                errors.append(
                    row.error("the decision has no key.", "Add a new span in the annotation tool, not here.")
                )
            elif word and own.setdefault(key, row).keep != row.keep:
                errors.append(
                    row.error(f"line {own[key].line} decides the same key otherwise.", "Remove one.")
                )
            found += [row] if key else []
    raise_all(errors[:MOST_ERRORS])
    return found


def _rows(given: Any, reading: Reading) -> Iterator[tuple[int | None, dict[str, str]]]:
    if isinstance(given, Mapping):
        yield from ((None, {"key": str(key), "decision": str(word or "")}) for key, word in given.items())
        return
    with Source(given, reading.progress) as source:
        if xlsx.sniff(source, reading):
            with Source(Replay(source.name, xlsx.as_csv(source, reading).encode(errors="replace"))) as sheet:
                yield from _records(sheet)
        elif source.opening:
            yield from _records(source)


def _records(source: Source) -> Iterator[tuple[int, dict[str, str]]]:
    remedy = "Name a file that merge --review wrote, with its columns key and decision."
    batches: Iterator[Parsed]
    if json_stream.is_json(source):
        header, batches = None, json_stream.records(source)
    elif header := delimited.find_header(
        source, lambda names: {"key", "decision"} <= {n.lower() for n in names}
    ):
        batches = delimited.rows(source, header, quoted=True, of="documents")
    else:
        raise InputError("there is no header with key and decision.", remedy)
    for parsed in batches:
        raise_all([error.at(source.name) for error in parsed.errors])
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            cells = dict(zip(header.names, record, strict=True)) if header else record
            if not isinstance(cells, dict) or not {"key", "decision"} <= set(map(str.lower, cells)):
                raise InputError("the record has no key and decision.", remedy, line=line)
            yield line, {name.lower(): "" if cell is None else str(cell) for name, cell in cells.items()}


def edited_cell(decision: Decision, span: Mapping[str, Any]) -> str | None:
    """The name of a cell that a person changed."""
    cells = ((name, decision.cells[name], value) for name, value in span.items() if name in decision.cells)
    return next(
        (n for n, cell, v in cells if not _may_be(cell.strip(), "" if v is None else str(v).strip())), None
    )


def _may_be(cell: str, written: str) -> bool:
    """Whether a spreadsheet could have made the cell of what was written: it rounds, and reads dates."""
    if re.fullmatch(r"\d+", written):
        with suppress(ValueError):
            is_rounded = "e" in cell.lower() or len(written) > 15
            shown = float(cell.replace(",", "."))
            return math.isclose(shown, float(written), rel_tol=0.05 if is_rounded else 0)
        return re.sub(r"[,. ]", "", cell) == written
    is_altered = not written.isascii() or _ALTERED.match(written)
    return cell == written or bool(cell and is_altered)


def holds_decisions(path: str | os.PathLike[str], reading: Reading) -> bool:
    """Whether a file is a review that someone has begun to fill in."""
    with suppress(InputError):
        return os.path.isfile(path) and any(cells["decision"].strip() for _, cells in _rows(path, reading))
    return False
