"""Parquet: a span, or a document, a row. DuckDB reads the file."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nereval.files.source import BATCH, Parsed, Source
from nereval.formats.rows import read_rows
from nereval.formats.shared.format import Batch, Format
from nereval.model.problems import InputError, require
from nereval.options.settings import Reading

MAGIC = b"PAR1"


def connect(purpose: str, **config: str) -> Any:
    """An embedded DuckDB that installs and downloads nothing."""
    closed = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
    connection = require("duckdb", purpose).connect(config=closed | config)
    connection.execute("SET enable_progress_bar = false")
    return connection


def literal_path(path: Path) -> str:
    """A path that DuckDB reads as one local file, and not as a pattern or a URL."""
    return re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute()))


def is_parquet(source: Source) -> bool:
    return source.magic.startswith(MAGIC) and b"\0" in source.magic


def sniff(source: Source, reading: Reading) -> bool:
    return is_parquet(source)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    return read_rows(rows(source), reading)


def rows(source: Source) -> Iterator[Parsed]:
    """Each row as an object of its columns."""
    duckdb = require("duckdb", "Reading Parquet")
    # A copy serves pipes and compressed files too, and reading it through yields the signature's hash.
    with tempfile.TemporaryDirectory() as folder, connect("Reading Parquet") as connection:
        copy = Path(folder, "input.parquet")
        with copy.open("wb") as file:
            file.writelines(source.blocks())
        try:
            table = connection.read_parquet(literal_path(copy), hive_partitioning=False)
            columns = table.columns
            selected = ", ".join(map(_selected, columns, table.types))
            query = f"SELECT {selected} FROM read_parquet($path, hive_partitioning = false)"
            cursor = connection.execute(query, {"path": literal_path(copy)})
            row = 1
            while fetched := cursor.fetchmany(BATCH):
                records = [dict(zip(columns, values, strict=True)) for values in fetched]
                yield Parsed(range(row, row + len(fetched)), records)
                row += len(fetched)
        except (duckdb.Error, UnicodeError) as error:
            cause = str(error).replace(str(copy), source.name).partition("\n")[0]
            raise InputError(
                f"this Parquet file is cut off or damaged ({cause}).", "Write it again."
            ) from None


def _selected(column: str, column_type: object) -> str:
    """A column in SQL. Times become text, since those with a zone would need a library of their own."""
    name = '"' + column.replace('"', '""') + '"'
    return f"{name}::VARCHAR AS {name}" if "TIME" in str(column_type) else name


FORMAT = Format("parquet", sniff, read)
