"""Span lines and Parquet loaded into an embedded DuckDB.

DuckDB is lenient where the Python reader is strict, so it loads only the rows that a pattern proves plain.
Every other row goes through the Python reader, which converts it or raises its usual error.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from nereval.engines.sql import COLUMNS, UnsupportedError
from nereval.formats import json_stream, parquet
from nereval.formats.builder import Builder
from nereval.formats.delimited import BATCH
from nereval.formats.fields import Layout
from nereval.formats.load import read_paths
from nereval.formats.records import RecordReader
from nereval.formats.registry import format_of
from nereval.formats.source import Source
from nereval.formats.span_records import TELLING
from nereval.model.columns import SpanColumns, has_field, rows
from nereval.model.corpus import Corpus
from nereval.model.options import Reading, is_path
from nereval.model.problems import InputError, require
from nereval.model.values import MAX_OFFSET

MEMORY_LIMIT = "1200MB"
_MOST_LAYOUTS = 8
_TYPES = dict(
    zip(COLUMNS, ("VARCHAR", "BIGINT", "BIGINT", "VARCHAR", "VARCHAR", "DOUBLE", "BIGINT"), strict=True)
)

_EDGE = r'[^\x00-\x20"\\+\x{85}\x{a0}\x{1680}\x{2000}-\x{205f}\x{3000}]'
_PLAIN_ID = rf'{_EDGE}(?:[^\x00-\x1f"\\+]*{_EDGE})?'
# Half of a surrogate pair is no character, and orjson refuses it.
_ESCAPE = r"\\u(?i:[0-9a-cef][0-9a-f]{3}|d[0-7][0-9a-f]{2}|d[89ab][0-9a-f]{2}(?-i:\\u)d[c-f][0-9a-f]{2})"
_STRING = rf'"(?:[^\x00-\x1f"\\]|\\["\\/bfnrt]|{_ESCAPE})*"'
_WHOLE = r"(?:0|[1-9][0-9]{0,14})"
_ID = rf'"{_PLAIN_ID}"|0|[1-9][0-9]{{0,18}}'
_NUMBER = rf"-?{_WHOLE}(?:\.[0-9]{{1,20}})?(?:[eE][-+]?[0-9]{{1,2}})?"
_VALUES = {
    "docid": _ID,
    "start": _WHOLE,
    "end": _WHOLE,
    "type": f"{_STRING}|null",
    "entity_id": f"{_ID}|null",
    "score": f"{_NUMBER}|null",
    "votes": f"{_WHOLE}|null",
    "text": f"{_STRING}|null",
}
_OTHER = f"{_STRING}|{_NUMBER}|{_ID}|true|false|null"
_INTEGER = r"U?(?:TINY|SMALL|BIG)INT|U?INTEGER"
_PARQUET = dict.fromkeys(("start", "end", "votes"), _INTEGER) | {
    "docid": f"VARCHAR|{_INTEGER}",
    "entity_id": f"VARCHAR|{_INTEGER}",
    "type": "VARCHAR",
    "text": "VARCHAR",
    "score": f"FLOAT|DOUBLE|{_INTEGER}",
}


def _keys(layout: Layout) -> dict[str, str] | None:
    """The key of each field, if the layout is that of a plain span."""
    keys = {name: layout.column(name) for name in layout.paths}
    plain = {"docid", "start", "end"} <= keys.keys() <= _VALUES.keys() and None not in keys.values()
    return keys if plain and not any(name in TELLING for _, name in layout.rest) else None


def _line_pattern(records: list[Any], builder: Builder) -> tuple[str, dict[str, str]] | None:
    """A pattern for whole lines that are laid out like the first ones, and their keys."""
    shapes, known = [], dict[str, str]()
    for order in list(dict.fromkeys(tuple(r) for r in records if isinstance(r, dict)))[:_MOST_LAYOUTS]:
        keys = _keys(builder.fields.layout(order, on_span=True))
        if (
            keys
            and all(re.fullmatch(r"[\w .-]+", key, re.ASCII) for key in order)
            and (keys | known) == (known | keys)
        ):
            known |= keys
            values = {key: _VALUES[name] for name, key in keys.items()}
            shapes.append(
                " ?, ?".join(
                    f'"{key.replace(".", "[.]")}" ?: ?(?:{values.get(key, _OTHER)})' for key in order
                )
            )
    return (rf"^\{{ ?(?:{'|'.join(shapes)}) ?\}}$", known) if shapes else None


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
                loaded = plain and self._load_lines(path, json_stream.first_records(source), builder, side)
            if not loaded:
                return False
            file.seek(0)
            builder.corpus.digest = hashlib.file_digest(file, "sha256").hexdigest() if side == 0 else None
        return builder.reading.own_fields <= builder.fields.found

    def _insert(
        self, side: int, builder: Builder, source: str, parameters: dict[str, Any], clean: str, row: str
    ) -> None:
        """Insert from a relation with the table's column names. A row that is not clean keeps its text."""
        first, last = builder.reading.shift, builder.reading.shift + builder.corpus.inclusive
        self._db.execute(
            f"INSERT INTO raw SELECT {side}, d, s + {first}, e + {last}, t, i, c, v, CASE WHEN {clean}"
            f" AND NOT suffix(d, '.0') AND NOT coalesce(suffix(i, '.0'), FALSE)"
            f" AND s + {first} >= 0 AND s + {first} < e + {last} THEN NULL ELSE {row} END FROM ({source})",
            parameters,
        )

    def _load_lines(self, path: Path, first: list[Any], builder: Builder, side: int) -> bool:
        builder.fields.prime(first)
        if (found := _line_pattern(first, builder)) is None:
            return False
        pattern, keys = found
        structure = orjson.dumps({key: _TYPES[name] for name, key in keys.items() if name in _TYPES}).decode()
        parsed = (
            f"SELECT json::VARCHAR AS line, json_transform(json, {_quoted(structure, chr(39))}) AS r"
            " FROM read_ndjson_objects($path, hive_partitioning = false, compression = 'uncompressed')"
        )
        source = f"SELECT line, {_selected(keys, 'r.')} FROM ({parsed})"
        parameters = {"path": parquet.literal_path(path), "pattern": pattern}
        self._insert(side, builder, source, parameters, "regexp_matches(line, $pattern)", "line")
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
        keys = _keys(builder.fields.layout(tuple(kinds), on_span=True))
        if not keys or not all(re.fullmatch(_PARQUET[name], kinds[key]) for name, key in keys.items()):
            return False
        clean = (
            "regexp_full_match(d, $id) AND coalesce(regexp_full_match(i, $id), TRUE)"
            f" AND coalesce(isfinite(c), TRUE) AND greatest(abs(s), abs(e), abs(v)) < {MAX_OFFSET}"
        )
        source = f"SELECT {_selected(keys)} FROM read_parquet($path, hive_partitioning = false)"
        self._insert(
            side, builder, source, {"path": parquet.literal_path(path), "id": _PLAIN_ID}, clean, "''"
        )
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
