"""Excel workbooks. A sheet is read as the CSV file that saving it would give."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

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
    return _as_csv(data, _inspect(data), reading, batch or Batch())


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    from nereval.formats.readers import conll, csv_table, tweetnerd

    text = as_csv(source, reading, batch := Batch())
    inner = replace(reading, encoding=None)
    with Source(Replay(source.name, text.encode(errors="replace"))) as sheet:
        found = next(
            (f for f in (tweetnerd.FORMAT, csv_table.FORMAT, conll.FORMAT) if f.sniff(sheet, inner)), None
        )
        try:
            if found is None:
                raise unknown_format(sheet, reading)
            batch.units += [(found.unit, 1)] if found.unit else []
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
                    before = b""
                    while info.filename.endswith((".xml", ".rels")) and (block := part.read(CHUNK)):
                        # Zero bytes are taken out so that UTF-16 hides nothing.
                        before = before[-16:] + block.replace(b"\0", b"")
                        if b"<!DOCTYPE" in before:
                            cause = f"{brief(info.filename)} could declare XML entities."
                            raise InputError(cause, "Open the workbook and save it again.")
                        has_formulas = has_formulas or bool(re.search(rb"<(?:\w+:)?f[ >]", before))
        except InputError:
            raise
        except archive.read_errors() as error:
            raise archive.damaged(error) from None
    return has_formulas


def _as_csv(data: bytes, has_formulas: bool, reading: Reading, batch: Batch) -> str:
    openpyxl = require("openpyxl", "Reading a workbook")
    text, limit = io.StringIO(), archive.unpacked_limit(len(data))
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            name = _sheet_name(book, reading, batch)
            rows = _rows(book[name])
            if has_formulas:
                # A program that writes the token `=)` makes a formula that has no value yet.
                written = _rows(openpyxl.load_workbook(io.BytesIO(data), read_only=True)[name])
                rows = (coalesce(*pair) for pair in zip(rows, written, strict=True))
            table, cells = [], 0
            for row in rows:
                table.append([_cell(value, openpyxl) for value in row])
                cells += len(row) + sum(map(len, table[-1]))
                if cells > limit or len(table) > _MOST_ROWS:
                    raise archive.too_compressed()
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise archive.damaged(error) from None
    width = max((index for row in table for index, cell in enumerate(row, 1) if cell), default=0)
    if width * len(table) > limit:
        raise archive.too_compressed()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows((row + [""] * width)[:width] if any(row) else () for row in table)
    return text.getvalue()


def _sheet_name(book: Any, reading: Reading, batch: Batch) -> str:
    names: list[str] = [sheet.title for sheet in book.worksheets]
    if (chosen := reading.fields.get("documents")) in names:
        batch.fields_found.add("documents")
    else:
        chosen = names[0]
        message = (
            f"The first sheet was read, and not {listed(names[1:])}. "
            f"{reading.field_argument('documents', 'SHEET')} reads another."
        )
        batch.notices += notice("skipped-record", None, message, count=len(names) - 1)
    batch.fields["documents"] = str(chosen)
    return str(chosen)


def _rows(sheet: Any) -> Iterator[Any]:
    """The size that a sheet states may be wrong, so its rows are taken as they come."""
    sheet.reset_dimensions()
    yield from sheet.iter_rows(values_only=True)


def _cell(value: Any, openpyxl: Any) -> str:
    if isinstance(value, str):
        return str(openpyxl.utils.escape.unescape(value))
    if isinstance(value, bool):
        return str(value).upper()
    # A spreadsheet keeps fifteen digits of a number. Written as a float, a longer id is refused as rounded.
    if isinstance(value, int | float) and abs(value) >= 1e15:
        return f"{value:.14E}"
    return "" if value is None else str(value)


FORMAT = Format("xlsx", sniff, read)
