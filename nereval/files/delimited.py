"""Tables with a header row: finding the header, and the rows under it."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, compress, islice, repeat
from operator import add
from typing import Literal

from nereval.files.source import MAX_LINE, Parsed, Source
from nereval.model.columns import rows_where
from nereval.model.problems import InputError, brief
from nereval.model.runtime import TemporarySetting
from nereval.tags import is_tag

_ROWS_TOGETHER = 1024
"""Few enough that their cells stay in the processor's cache while they are sorted into columns."""
RowKind = Literal["spans", "texts", "documents", "tokens", "entities"]
_long_cells = TemporarySetting(csv.field_size_limit, MAX_LINE)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def delimiter_of(line: str) -> str:
    """What separates the cells of a short list with no header: tabs, or else semicolons, commas or spaces."""
    return next((mark for mark in "\t;," if mark in line), " ")


def as_text(cell: str) -> str:
    """A cell that a spreadsheet will show, and not run."""
    return "'" + cell if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_line(cells: Iterable[object]) -> str:
    """One row, with strings kept as text.

    Unlike `csv`, it quotes `;` and tabs, where spreadsheets split too.
    """
    return ",".join(map(_csv_cell, cells))


def _csv_cell(cell: object) -> str:
    if cell is None:
        return ""
    text = as_text(cell) if isinstance(cell, str) else str(cell)
    if re.search('[",;\r\n\t]', text):
        return '"' + text.replace('"', '""') + '"'
    return text


@dataclass(frozen=True, slots=True)
class Header:
    """A header row."""

    line: int
    delimiter: str
    names: tuple[str, ...]
    quoted: bool
    padded: bool = False
    """A space follows each delimiter."""


def find_header(
    source: Source, accept: Callable[[tuple[str, ...]], bool], *, spaces: bool = True
) -> Header | None:
    """The first of the opening lines whose cells, under some delimiter, are accepted as names."""
    for number, line in source.sample:
        if len(line) > 10_000 or line.startswith("# ") or is_tag(line.split()[-1]):
            continue
        delimiters = [*re.findall(r"[^\w\"' ]", line), " "] if spaces else list("\t,;|")
        for delimiter in dict.fromkeys(delimiters):
            names = _names_in(line, delimiter)
            if len(names) > 1 and accept(names):
                return _header_of(number, line, delimiter)
    return None


def header_naming(source: Source, keys: Collection[str]) -> Header | None:
    """The first of the opening lines that has the most of some keys as cells, or else the very first."""
    headers = [
        _header_of(number, line, delimiter)
        for number, line in source.sample
        if len(line) <= 10_000
        for delimiter in "\t,;|"
    ]
    return max(
        headers, key=lambda one: (len(set(one.names) & set(keys)), -one.line, len(one.names)), default=None
    )


def _header_of(number: int, line: str, delimiter: str) -> Header:
    names = _names_in(line, delimiter) or (line,)
    padded = len(names) > 1 and line.count(f"{delimiter} ") >= len(names) - 1
    return Header(number, delimiter, names, quoted='"' in line, padded=padded)


def has_bare_quotes(source: Source, header: Header) -> bool:
    """Between tabs, JSON with bare quotes shows that a quote at the start of a text is a part of it."""
    return header.delimiter == "\t" and any(re.search(r'\t\[[\[{]?"[^"]', line) for _, line in source.sample)


def _names_in(line: str, delimiter: str) -> tuple[str, ...]:
    """A line's cells, or none if it cannot be cut at that delimiter."""
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except (csv.Error, ValueError):
        return ()
    return tuple(map(str.strip, cells))


def _split(source: Source, header: Header, quoted: bool, of: RowKind) -> Iterator[Parsed]:
    """Batches of the rows under the header, each a list of cells."""
    lines = islice(chain.from_iterable(lines for _, lines in source.batches()), header.line, None)
    reader = csv.reader(
        map(add, lines, repeat("\n")) if quoted else lines,
        delimiter=header.delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        # A space at the start of a document is part of its text, and offsets count it.
        skipinitialspace=header.padded or of not in ("texts", "documents"),
        strict=True,
    )
    while True:
        before = reader.line_num
        broken = None
        rows: list[list[str]] = []
        try:
            with _long_cells:
                rows.extend(islice(reader, _ROWS_TOGETHER))
        except csv.Error as error:
            broken = str(error)
        first = header.line + before + 1
        # The line on which each row starts, and then the line after the last row.
        numbers: Sequence[int] = range(first, first + len(rows) + 1)
        if reader.line_num - before != len(rows):
            heights = ["".join(cells).count("\n") + 1 for cells in rows]
            numbers = list(accumulate(heights, initial=first))
            stray = None if of == "documents" else _first_stray_quote(rows, heights, header)
            if stray is not None:
                rows = rows[:stray]
                broken = "a quoted cell holds what look like other rows"
        if rows:
            yield Parsed(numbers[: len(rows)], rows)
        if broken:
            remedy = (
                'Close the quote, write a quote inside a cell as "", and check that the file is not cut off.'
            )
            raise InputError(f"the row's quoting is broken ({broken}).", remedy, line=numbers[len(rows)])
        if len(rows) < _ROWS_TOGETHER:
            return


def _first_stray_quote(rows: list[list[str]], heights: list[int], header: Header) -> int | None:
    """The first of the rows of several lines in which a quote seems to have taken in other rows."""
    for row in rows_where(height > 1 for height in heights):
        if any(_holds_rows(cell, header) for cell in rows[row]):
            return row
    return None


def _holds_rows(cell: str, header: Header) -> bool:
    """Whether a cell of several lines has a row's delimiters, as a stray quote leaves it."""
    needed = len(header.names) - 1
    # Prose has the odd comma, so a single one tells nothing.
    if "\n" not in cell or (needed == 1 and header.delimiter != "\t"):
        return False
    return any(part.count(header.delimiter) >= needed for part in cell.split("\n")[1:-1] or [cell])


def rows(source: Source, header: Header, *, quoted: bool, of: RowKind = "spans") -> Iterator[Parsed]:
    """Batches of the rows that hold anything, each as wide as the header."""
    above = [n for n, line in source.sample if n < header.line and line.strip(header.delimiter + " ")]
    yield Parsed((), (), skipped=[("Rows above the header were left out.", number) for number in above])
    last_line, last_cell = 0, ""
    for batch in _split(source, header, quoted, of):
        regular = _regular_rows(batch.lines, batch.records, header)
        if regular.records:
            last_line, last_cell = regular.lines[-1], regular.records[-1][0]
        yield regular
    if of not in ("tokens", "entities") and last_cell.strip(" :").lower() in (
        "total",
        "totals",
        "grand total",
        "sum",
    ):
        error = InputError("the last row is a total, not a span.", "Remove it.", line=last_line)
        yield Parsed((), (), [error])


def _regular_rows(numbers: Sequence[int], table: Sequence[list[str]], header: Header) -> Parsed:
    """A batch without its blank rows, repeated headers and rows of the wrong width."""
    width = len(header.names)
    needed = max(index for index, name in enumerate(header.names, 1) if name)
    # A blank row or a header shows in its first cell, so all other rows need only this one look.
    odd_starts = ("", header.names[0])
    odd_rows = rows_where([len(cells) != width or cells[0].strip() in odd_starts for cells in table])
    errors, skipped = [], []
    kept = [True] * len(table)
    for row in odd_rows:
        cells = table[row]
        kept[row] = False
        if not "".join(cells).strip():
            continue
        if len(cells) < needed or "".join(cells[width:]).strip():
            cause = f"the row has {len(cells)} cells, and the header has {needed}."
            remedy = "Give every row all its cells, and check that the file is not cut off."
            errors.append(InputError(cause, remedy, line=numbers[row]))
        elif tuple(map(str.strip, cells)) == header.names:
            skipped.append(("Repeated header rows were left out.", numbers[row]))
        else:
            cells[:] = (cells + [""] * width)[:width]
            kept[row] = True
    if not all(kept):
        numbers, table = list(compress(numbers, kept)), list(compress(table, kept))
    return Parsed(numbers, table, errors, skipped)


def tab_line(*cells: object) -> str:
    """An unquoted row."""
    texts = ["" if cell is None else str(cell) for cell in cells]
    for text in texts:
        if re.search("[\t\r\n]", text):
            raise InputError(
                f"an unquoted table cannot hold {brief(text)}.", "Convert to jsonl or csv instead."
            )
    return "\t".join(texts)
