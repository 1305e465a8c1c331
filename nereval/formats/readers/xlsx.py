"""Excel workbooks. A sheet is read as the CSV file that saving it would give."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

from nereval.files import archive
from nereval.files.source import CHUNK, Replay, Source
from nereval.formats.shared.format import Batch, Format
from nereval.formats.shared.unknown import unknown_format
from nereval.model.columns import coalesce
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief, listed, require
from nereval.options.settings import Reading

_MOST_ROWS = 2**20
"""A sheet has no more. openpyxl makes up the rows before any number that a file states."""


def sniff(source: Source, reading: Reading) -> bool:
    return source.magic.startswith(archive.MAGIC)


def as_csv(source: Source, reading: Reading, batch: Batch | None = None) -> str:
    """The sheet's cells. `batch` takes the notices."""
    data = b"".join(source.blocks())
    has_formulas = _inspect(data)
    table = _table(data, reading, batch or Batch(), has_formulas=has_formulas)
    width = max((number for row in table for number, cell in enumerate(row, 1) if cell), default=0)
    if width * len(table) > archive.unpacked_limit(len(data)):
        raise archive.too_compressed()
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in table:
        padded = row + [""] * (width - len(row))
        writer.writerow(padded[:width] if any(row) else ())
    return text.getvalue()


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    from nereval.formats.readers import conll, csv_table, tweetnerd

    batch = Batch()
    text = as_csv(source, reading, batch)
    inner = replace(reading, encoding=None)
    with Source(Replay(source.name, text.encode(errors="replace"))) as sheet:
        formats = (tweetnerd.FORMAT, csv_table.FORMAT, conll.FORMAT)
        found = next((one for one in formats if one.sniff and one.sniff(sheet, inner)), None)
        try:
            if found is None:
                raise unknown_format(sheet, reading)
            if found.unit:
                batch.units.append((found.unit, 1))
            yield batch
            yield from found.read(sheet, inner)
        except InputError as error:
            # The annotations may be on another sheet.
            error.remedy = " ".join([error.remedy, *(one.message for one in batch.notices)])
            raise


def _inspect(data: bytes) -> bool:
    """Refuse what is no workbook, or is past the limits. Returns whether any cell has a formula."""
    has_formulas = False
    with archive.open_zip(io.BytesIO(data), len(data)) as parts:
        if "xl/workbook.xml" not in parts.namelist():
            raise InputError(
                "unknown format: this is an office document that is no .xlsx workbook, "
                "or a zip archive inside a folder, an archive or a pipe.",
                "Save a sheet as .xlsx or .csv, or name the archive itself.",
            )
        try:
            for info in parts.infolist():
                with parts.open(info) as part:
                    if info.filename.endswith((".xml", ".rels")):
                        has_formulas |= _inspect_xml(part, info.filename)
        except InputError:
            raise
        except archive.read_errors() as error:
            raise archive.damaged(error) from None
    return has_formulas


def _inspect_xml(part: IO[bytes], name: str) -> bool:
    """Refuse a part that could declare entities. Returns whether it has a formula."""
    has_formulas = False
    window = b""
    while block := part.read(CHUNK):
        # The window overlaps the block before. Zero bytes are taken out so that UTF-16 hides nothing.
        window = window[-16:] + block.replace(b"\0", b"")
        if b"<!DOCTYPE" in window:
            cause = f"{brief(name)} could declare XML entities."
            raise InputError(cause, "Open the workbook and save it again.")
        if not has_formulas and re.search(rb"<(?:\w+:)?f[ >]", window):
            has_formulas = True
    return has_formulas


def _table(data: bytes, reading: Reading, batch: Batch, *, has_formulas: bool) -> list[list[str]]:
    """The chosen sheet's rows, as text."""
    openpyxl = require("openpyxl", "Reading a workbook")
    limit = archive.unpacked_limit(len(data))
    table = []
    size = 0
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            name = _sheet_name(book, reading, batch)
            rows = _rows(book[name])
            if has_formulas:
                # A program that writes the token `=)` makes a formula that has no value yet.
                written = _rows(openpyxl.load_workbook(io.BytesIO(data), read_only=True)[name])
                rows = (coalesce(*pair) for pair in zip(rows, written, strict=True))
            for row in rows:
                cells = [_cell(value, openpyxl) for value in row]
                table.append(cells)
                size += len(cells) + sum(map(len, cells))
                if size > limit or len(table) > _MOST_ROWS:
                    raise archive.too_compressed()
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise archive.damaged(error) from None
    return table


def _sheet_name(book: Any, reading: Reading, batch: Batch) -> str:
    names: list[str] = [sheet.title for sheet in book.worksheets]
    chosen = reading.fields.get("documents")
    if chosen in names:
        batch.fields_found.add("documents")
    else:
        chosen = names[0]
        remedy = f"{reading.field_argument('documents', 'SHEET')} reads another."
        if reading.layout:
            remedy = "A layout reads the first, so move another to the front to read it."
        message = f"The first sheet was read, and not {listed(names[1:])}. {remedy}"
        batch.notices += notice("skipped-record", None, message, count=len(names) - 1)
    batch.fields["documents"] = chosen
    return chosen


def _rows(sheet: Any) -> Iterator[Sequence[object]]:
    """The size that a sheet states may be wrong, so its rows are taken as they come."""
    sheet.reset_dimensions()
    yield from sheet.iter_rows(values_only=True)


def _cell(value: object, openpyxl: Any) -> str:
    if isinstance(value, str):
        return str(openpyxl.utils.escape.unescape(value))
    if isinstance(value, bool):
        return str(value).upper()
    # A spreadsheet keeps fifteen digits of a number. Written as a float, a longer id is refused as rounded.
    if isinstance(value, int | float) and abs(value) >= 1e15:
        return f"{value:.14E}"
    return "" if value is None else str(value)


FORMAT = Format("xlsx", sniff, read)
