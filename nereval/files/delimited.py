"""Tables with a header row: finding the header, and the rows under it."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from nereval.files.source import MAX_LINE, Source
from nereval.formats.builder import Builder
from nereval.model.problems import InputError
from nereval.tags import is_tag

BATCH = 4096
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_text(cell: str) -> str:
    """A cell that a spreadsheet will show, and not run."""
    return "'" + cell if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_line(cells: Iterable[object]) -> str:
    """One row, with strings kept as text."""
    texts = ("" if cell is None else as_text(cell) if isinstance(cell, str) else str(cell) for cell in cells)
    return ",".join('"' + t.replace('"', '""') + '"' if re.search('[",;\r\n\t]', t) else t for t in texts)


@dataclass(frozen=True, slots=True)
class Header:
    """A header row."""

    line: int
    delimiter: str
    names: tuple[str, ...]
    quoted: bool


def find_header(source: Source, accept: Callable[[tuple[str, ...]], bool]) -> Header | None:
    """The first of the opening lines whose cells, under some delimiter, are accepted as names."""
    for number, line in source.sample:
        if len(line) > 10_000 or line.startswith("# ") or is_tag(line.split()[-1]):
            continue
        for delimiter in dict.fromkeys([*re.findall(r"[^\w\"' ]", line), " "]):
            try:
                names = tuple(
                    map(str.strip, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
                )
            except (csv.Error, ValueError):
                continue
            if len(names) > 1 and accept(names):
                return Header(number, delimiter, names, '"' in line)
    return None


def _split(source: Source, header: Header, quoted: bool, texts: bool) -> Iterator[tuple[int, list[str]]]:
    numbered = ((n, line) for first, lines in source.batches() for n, line in enumerate(lines, first))
    lines = (line + "\n" for number, line in numbered if number > header.line)
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    # A space at the start of a document is part of its text, and offsets count it.
    reader = csv.reader(
        lines, delimiter=header.delimiter, quoting=quoting, skipinitialspace=not texts, strict=True
    )
    number = header.line + 1
    limit = csv.field_size_limit(MAX_LINE)
    try:
        for cells in reader:
            following = header.line + reader.line_num + 1
            if following > number + 1 and any(
                part.count(header.delimiter) >= len(header.names) - 1 > (header.delimiter != "\t")
                for cell in cells
                for part in cell.split("\n")[1:-1] or [cell]
                if "\n" in cell
            ):
                raise csv.Error("a quoted cell holds what look like other rows")
            yield number, cells
            number = following
    except csv.Error as error:
        remedy = 'Close the quote, write a quote inside a cell as "", and check that the file is not cut off.'
        raise InputError(f"the row's quoting is broken ({error}).", remedy, line=number) from None
    finally:
        csv.field_size_limit(limit)


def rows(
    source: Source, header: Header, builder: Builder, *, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each as wide as the header."""
    for number, line in source.sample:
        if number < header.line and line.strip(header.delimiter + " "):
            builder.skip("Rows above the header were left out.", number)
    width = len(header.names)
    needed = max(index for index, name in enumerate(header.names, 1) if name)
    last, last_number = "", 0
    for number, cells in _split(source, header, quoted, texts=builder.reading.role == "texts"):
        if not "".join(cells).strip():
            continue
        if len(cells) < needed or "".join(cells[width:]).strip():
            cause = f"the row has {len(cells)} cells, and the header has {needed}."
            remedy = "Give every row all its cells, and check that the file is not cut off."
            builder.fail(InputError(cause, remedy), number)
        elif cells[0] == header.names[0] and tuple(map(str.strip, cells)) == header.names:
            builder.skip("Repeated header rows were left out.", number)
        else:
            last, last_number = cells[0], number
            yield number, cells
    if last.strip(" :").lower() in ("total", "totals", "grand total", "sum"):
        builder.fail(InputError("the last row is a total, not a span.", "Remove it."), last_number)


def batched(numbered: Iterator[tuple[int, list[str]]]) -> Iterator[list[tuple[int, list[str]]]]:
    """Rows in batches."""
    while batch := list(islice(numbered, BATCH)):
        yield batch
