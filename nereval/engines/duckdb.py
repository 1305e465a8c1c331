"""Span lines and Parquet loaded into an embedded DuckDB.

DuckDB is lenient where the Python reader is strict, so it loads only the rows that are proved plain.
Every other row goes through the Python reader, which converts it or raises its usual error.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from nereval.engines import plain_rows
from nereval.engines.sql import COLUMNS, UnsupportedError
from nereval.files import json_stream
from nereval.files.delimited import BATCH
from nereval.files.source import Source
from nereval.formats.builder import Builder
from nereval.formats.load import read_paths
from nereval.formats.records import parquet
from nereval.formats.records.reader import RecordReader
from nereval.formats.registry import format_of
from nereval.model.columns import SpanColumns, has_field, rows
from nereval.model.corpus import Corpus
from nereval.model.problems import InputError, require
from nereval.model.values import is_path
from nereval.options.settings import Reading

MEMORY_LIMIT = "1200MB"
_TYPES = dict(
    zip(COLUMNS, ("VARCHAR", "BIGINT", "BIGINT", "VARCHAR", "VARCHAR", "DOUBLE", "BIGINT"), strict=True)
)


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark


class Database:
    """An embedded DuckDB that holds both sides' spans and spills to a folder."""

    table, marker, matches, first_group = "raw", "$", "regexp_matches", r"\1"

    def __init__(self, connection: Any, folder: Path) -> None:
        self._db, self._folder = connection, folder
        columns = ", ".join(f"{COLUMNS[name]} {kind}" for name, kind in _TYPES.items())
        self._db.execute(f"CREATE TABLE raw (side TINYINT, {columns}, doubtful VARCHAR)")

    def rows(self, sql: str, parameters: dict[str, Any]) -> list[tuple[Any, ...]]:
        return list(self._db.execute(sql, parameters).fetchall())

    def pairs(self, pairs: dict[str, str]) -> str:
        file = self._folder / "pairs.jsonl"
        file.write_bytes(b"".join(orjson.dumps({"k": k, "w": w}) + b"\n" for k, w in pairs.items()))
        source = "read_json($path, format = 'newline_delimited', columns = {k: 'VARCHAR', w: 'VARCHAR'})"
        self._db.execute(f"CREATE TABLE pairs AS FROM {source}", {"path": parquet.literal_path(file)})
        return "pairs"

    def load(self, path: Any, reading: Reading, side: int, *, only_fast: bool) -> Corpus:
        """Load one side. The corpus that comes back describes the file, and holds none of its spans."""
        if not is_path(path):
            raise UnsupportedError("data in memory")
        duckdb = require("duckdb", "--engine duckdb")
        if os.path.isfile(path):
            try:
                builder = Builder(os.fspath(path), reading)
                if self._load_plain(Path(path), builder, side):
                    return builder.finish()
            except UnsupportedError:
                raise
            except (InputError, duckdb.Error):
                pass  # the Python reader, below, finds the line and says what is wrong with it
            self._db.execute(f"DELETE FROM raw WHERE side = {side}")
        if only_fast:
            raise UnsupportedError("this file quickly", os.fspath(path))
        builder = Builder(os.fspath(path), reading)
        try:
            with self._spooled(builder, side):
                read_paths([path], builder)
            return builder.finish(streamed=True)
        except InputError as error:
            raise error.at(builder.file) from None

    def _load_plain(self, path: Path, builder: Builder, side: int) -> bool:
        with Source(path, builder.notices) as source, path.open("rb") as file:
            found = format_of(source, builder).name
            if found not in ("jsonl", "parquet"):
                raise UnsupportedError(f"the format {found}", builder.file)
            stored = file.read(4)
            if found == "parquet":
                loaded = stored == parquet.MAGIC and self._load_parquet(path, builder, side)
            else:
                plain = stored.startswith(b"{") and json_stream.is_line_based(source)
                loaded = plain and self._load_lines(path, source, builder, side)
            if not loaded:
                return False
            file.seek(0)
            builder.corpus.digest = hashlib.file_digest(file, "sha256").hexdigest() if side == 0 else None
        return builder.reading.own_fields <= builder.fields.found

    def _insert(self, side: int, builder: Builder, path: Path, query: str, proof: plain_rows.Proof) -> None:
        """Insert from a relation with the table's column names. A row without proof keeps its line."""
        first, last = builder.reading.shift, builder.reading.shift + builder.corpus.inclusive
        self._db.execute(
            f"INSERT INTO raw SELECT {side}, d, s + {first}, e + {last}, t, i, c, v, "
            f"CASE WHEN {proof.condition}"
            f" AND NOT suffix(d, '.0') AND NOT coalesce(suffix(i, '.0'), FALSE)"
            f" AND s + {first} >= 0 AND s + {first} < e + {last} THEN NULL ELSE line END FROM ({query})",
            {"path": parquet.literal_path(path), **proof.parameters},
        )

    def _load_lines(self, path: Path, source: Source, builder: Builder, side: int) -> bool:
        builder.fields.prime(first := json_stream.first_records(source))
        if (proof := plain_rows.for_lines(first, source.opening[:200], builder.fields)) is None:
            return False
        keys = proof.keys
        structure = orjson.dumps({key: _TYPES[name] for name, key in keys.items() if name in _TYPES}).decode()
        parsed = (
            f"SELECT json::VARCHAR AS line, json_transform(json, {_quoted(structure, chr(39))}) AS r"
            " FROM read_ndjson_objects($path, hive_partitioning = false, compression = 'uncompressed')"
        )
        self._insert(side, builder, path, f"SELECT line, {_selected(keys, 'r.')} FROM ({parsed})", proof)
        doubtful = self._db.cursor().execute("SELECT doubtful FROM raw WHERE doubtful IS NOT NULL")
        reader = RecordReader(builder)
        with self._spooled(builder, side):
            while batch := doubtful.fetchmany(BATCH):
                reader.feed(*json_stream.parse(range(len(batch)), [row[0] for row in batch], builder.fail))
        self._db.execute("DELETE FROM raw WHERE doubtful IS NOT NULL")
        # A notice needs line numbers, which only a pass over the whole file has.
        return not list(builder.notices)

    def _load_parquet(self, path: Path, builder: Builder, side: int) -> bool:
        table = self._db.read_parquet(parquet.literal_path(path), hive_partitioning=False)
        kinds = dict(zip(table.columns, map(str, table.types), strict=True))
        builder.fields.prime([kinds])
        if (proof := plain_rows.for_parquet(kinds, builder.fields)) is None:
            return False
        query = (
            f"SELECT '' AS line, {_selected(proof.keys)} FROM read_parquet($path, hive_partitioning = false)"
        )
        self._insert(side, builder, path, query, proof)
        return not self.rows("SELECT 1 FROM raw WHERE doubtful IS NOT NULL LIMIT 1", {})

    @contextmanager
    def _spooled(self, builder: Builder, side: int) -> Iterator[None]:
        """Move what the Python reader finds into the table, a batch at a time."""
        spool = self._folder / "spool.jsonl"

        def flush() -> None:
            spans, builder.spans = builder.spans, SpanColumns()
            if builder.corpus.format not in (None, "jsonl", "parquet"):
                raise UnsupportedError(f"the format {builder.corpus.format}", builder.file)
            if builder.size[1] or has_field(spans, "fragments") or has_field(spans, "annotator"):
                raise UnsupportedError("document lines, fragments or annotators", builder.file)
            file.writelines(
                orjson.dumps(dict(zip(COLUMNS.values(), row, strict=True))) + b"\n"
                for row in rows(spans, list(COLUMNS))
            )

        builder.on_batch = flush
        with spool.open("wb") as file:
            yield
            flush()
        if spool.stat().st_size:
            columns = ", ".join(f"{COLUMNS[name]}: '{kind}'" for name, kind in _TYPES.items())
            source = f"read_json($path, format = 'newline_delimited', columns = {{{columns}}})"
            self._db.execute(
                f"INSERT INTO raw SELECT {side}, *, NULL FROM {source}", {"path": parquet.literal_path(spool)}
            )


def _selected(keys: dict[str, str], prefix: str = "") -> str:
    sources = {name: prefix + _quoted(keys[name], '"') if name in keys else "NULL" for name in _TYPES}
    return ", ".join(f"{source}::{_TYPES[name]} AS {COLUMNS[name]}" for name, source in sources.items())


@contextmanager
def database() -> Iterator[Database]:
    """A database that is gone, with what it spilled, afterwards."""
    duckdb = require("duckdb", "--engine duckdb")
    with tempfile.TemporaryDirectory(prefix="nereval-") as folder:
        config = {"memory_limit": MEMORY_LIMIT, "temp_directory": folder, "preserve_insertion_order": "false"}
        # Each thread needs its own share of the memory limit.
        with parquet.connect(
            "--engine duckdb", threads=str(min(os.cpu_count() or 1, 8)), **config
        ) as connection:
            try:
                yield Database(connection, Path(folder))
            except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
                cause = f"DuckDB ran out of room: {str(error).partition(chr(10))[0]}"
                raise InputError(cause, "Point TMPDIR at a disk with more free space.") from None
