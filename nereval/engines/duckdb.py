"""Span lines and Parquet loaded into an embedded DuckDB.

DuckDB is lenient where the Python reader is strict, so it loads only the rows that are proved plain.
Every other row goes through the Python reader, which converts it or raises its usual error.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from nereval.engines import plain_rows
from nereval.engines.flat_layouts import Names, names_for, shown_fields
from nereval.engines.sql import COLUMNS, GOLD, UnsupportedError
from nereval.files import json_stream
from nereval.files.archive import is_archive
from nereval.files.source import BATCH, Parsed, Source
from nereval.formats.collecting.collector import Collector
from nereval.formats.detect import format_of
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.load import read_paths
from nereval.formats.readers import jsonl, parquet
from nereval.formats.records.reader import read_records
from nereval.formats.shared.format import BASE, Batch
from nereval.formats.stated.reader import Starts, read_stated
from nereval.model.annotations import Annotations, Provenance
from nereval.model.arguments import Argument
from nereval.model.problems import InputError, require
from nereval.model.span_table import SpanTable
from nereval.model.values import is_path
from nereval.options.settings import Reading

MEMORY_LIMIT = "1200MB"
_FORMAT_NAMES = (jsonl.FORMAT.name, parquet.FORMAT.name)
"""The formats that DuckDB has a reader for."""
_TYPES = {
    "docid": "VARCHAR",
    "start": "BIGINT",
    "end": "BIGINT",
    "type": "VARCHAR",
    "entity_id": "VARCHAR",
    "score": "DOUBLE",
    "votes": "BIGINT",
}


def _purpose() -> str:
    """What needs DuckDB, for the message if it is not installed."""
    return str(Argument("engine", "duckdb"))


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark


class Database:
    """An embedded DuckDB that holds both sides' spans and spills to a folder."""

    table = "raw"
    marker = "$"
    matches = "regexp_matches"
    first_group = r"\1"

    def __init__(self, connection: Any, folder: Path) -> None:
        self._db, self._folder = connection, folder
        columns = ", ".join(f"{COLUMNS[name]} {kind}" for name, kind in _TYPES.items())
        self._db.execute(f"CREATE TABLE raw (side TINYINT, {columns}, doubtful VARCHAR)")

    def rows(self, sql: str, parameters: dict[str, Any]) -> list[tuple[Any, ...]]:
        return list(self._db.execute(sql, parameters).fetchall())

    def pairs(self, pairs: dict[str, str]) -> str:
        file = self._folder / "pairs.jsonl"
        file.write_bytes(
            b"".join(orjson.dumps({"old_id": old, "new_id": new}) + b"\n" for old, new in pairs.items())
        )
        source = (
            "read_json($path, format = 'newline_delimited', columns = {old_id: 'VARCHAR', new_id: 'VARCHAR'})"
        )
        self._db.execute(f"CREATE TABLE pairs AS FROM {source}", {"path": parquet.literal_path(file)})
        return "pairs"

    def load(self, path: Any, reading: Reading, side: int, *, only_fast: bool) -> Annotations:
        """Load one side. What comes back describes the file, and holds none of its spans."""
        if not is_path(path):
            raise UnsupportedError("data in memory")
        name = os.fspath(path)
        if os.path.isfile(path) and not reading.encoding and not is_archive(name):
            try:
                if loaded := self._load_plain(Path(path), name, reading, side):
                    return loaded
            except UnsupportedError:
                raise
            except (InputError, require("duckdb", _purpose()).Error):
                pass  # the Python reader, below, finds the line and says what is wrong with it
            self._db.execute(f"DELETE FROM raw WHERE side = {side}")
        if only_fast:
            raise UnsupportedError("this file quickly", name)
        with self._spooled(reading, side) as collector:
            return read_paths([path], name, reading, collector)

    def _load_plain(self, path: Path, name: str, reading: Reading, side: int) -> Annotations | None:
        with Source(name, reading.progress) as source, path.open("rb") as file:
            found = format_of(source, reading)
            if found.name not in _FORMAT_NAMES:
                raise UnsupportedError(f"the format {found.name}", name)
            opening = file.read(4)
            described = None
            if found.name == parquet.FORMAT.name and opening == parquet.MAGIC:
                described = self._load_parquet(path, reading, side)
            elif opening.startswith(b"{") and json_stream.is_line_based(source):
                described = self._load_lines(path, source, reading, side)
            if described is None or source.notices or not reading.own_fields <= described.fields_found:
                return None
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest() if side == GOLD else None
        provenance = replace(
            described,
            format=found.name,
            inclusive=reading.is_inclusive(False),
            digest=digest,
            layout=reading.layout.name if reading.layout else None,
        )
        return Annotations(name, provenance=provenance)

    def _insert(self, side: int, reading: Reading, path: Path, query: str, proof: plain_rows.Proof) -> None:
        """Insert from a relation with the table's column names. A row without proof keeps its line."""
        start = f"start_at + {reading.shift}"
        end = f"end_at + {reading.shift + int(reading.is_inclusive(False))}"
        self._db.execute(
            f"INSERT INTO raw SELECT {side}, nfc_normalize(docid), {start}, {end}, type, entity_id, "
            "score, votes, "
            f"CASE WHEN {proof.condition}"
            f" AND NOT suffix(docid, '.0') AND NOT coalesce(suffix(entity_id, '.0'), FALSE)"
            f" AND {start} >= 0 AND {start} < {end} THEN NULL ELSE line END FROM ({query})",
            {"path": parquet.literal_path(path), **proof.parameters},
        )

    def _load_lines(self, path: Path, source: Source, reading: Reading, side: int) -> Provenance | None:
        """Returns which keys the file has, or None if Python has to read all of it."""
        first = json_stream.first_records(source)
        names = names_for(reading, first)
        proof = plain_rows.for_lines(first, source.opening[:200], names) if names else None
        if names is None or proof is None:
            return None
        keys = proof.keys
        structure = orjson.dumps({key: _TYPES[name] for name, key in keys.items() if name in _TYPES}).decode()
        structure = _quoted(structure, "'")
        parsed = (
            f"SELECT json::VARCHAR AS line, json_transform(json, {structure}) AS record"
            " FROM read_ndjson_objects($path, hive_partitioning = false, compression = 'uncompressed')"
        )
        self._insert(side, reading, path, f"SELECT line, {_selected(keys, 'record.')} FROM ({parsed})", proof)
        marked = "SELECT 1 FROM raw WHERE regexp_matches(doubtful, $pattern) LIMIT 1"
        if self.rows(marked, {"pattern": plain_rows.HAS_TRUTH_VALUE}):
            return None
        doubtful = self._db.cursor().execute("SELECT doubtful FROM raw WHERE doubtful IS NOT NULL")
        batches = (
            json_stream.parse(range(len(rows)), [line for [line] in rows])
            for rows in iter(lambda: doubtful.fetchmany(BATCH), [])
        )
        with self._spooled(reading, side) as collector:
            collector.add(_read_in_python(batches, reading, names), source.name)
        self._db.execute("DELETE FROM raw WHERE doubtful IS NOT NULL")
        others = collector.finish(source.name)
        found = others.provenance.fields_found | names.found_in(dict.fromkeys(keys.values(), ()))
        # A notice needs line numbers, which only a pass over the whole file has.
        if others.notices:
            return None
        return Provenance(fields_found=found, fields=shown_fields(names, others.provenance.fields | keys))

    def _load_parquet(self, path: Path, reading: Reading, side: int) -> Provenance | None:
        table = self._db.read_parquet(parquet.literal_path(path), hive_partitioning=False)
        kinds = dict(zip(table.columns, map(str, table.types), strict=True))
        names = names_for(reading, [kinds])
        proof = plain_rows.for_parquet(kinds, names) if names else None
        if names is None or proof is None:
            return None
        query = (
            f"SELECT '' AS line, {_selected(proof.keys)} FROM read_parquet($path, hive_partitioning = false)"
        )
        self._insert(side, reading, path, query, proof)
        doubtful = self.rows("SELECT 1 FROM raw WHERE doubtful IS NOT NULL LIMIT 1", {})
        found = frozenset(names.found_in(dict.fromkeys(kinds, ())))
        return None if doubtful else Provenance(fields_found=found, fields=shown_fields(names, proof.keys))

    @contextmanager
    def _spooled(self, reading: Reading, side: int) -> Iterator[Collector]:
        """A collector that moves what the Python reader finds into the table, a batch at a time."""
        spool = self._folder / "spool.jsonl"

        def sink(spans: SpanTable, found: str | None, lists_documents: bool) -> None:
            if found not in (None, *_FORMAT_NAMES):
                raise UnsupportedError(f"the format {found}")
            if lists_documents or spans.unlocated or spans.has("fragments") or spans.has("annotator"):
                raise UnsupportedError("document lines, fragments or annotators")
            if spans.has(BASE):
                raise UnsupportedError("a layout with a base")
            if reading.role == "gold" and spans.has("optional"):
                raise UnsupportedError("optional gold")
            rows = zip(*(spans[name] for name in COLUMNS), strict=True)
            file.writelines(
                orjson.dumps(dict(zip(COLUMNS.values(), row, strict=True))) + b"\n" for row in rows
            )

        with spool.open("wb") as file:
            yield Collector(reading, sink)
        if spool.stat().st_size:
            columns = ", ".join(f"{COLUMNS[name]}: '{kind}'" for name, kind in _TYPES.items())
            source = f"read_json($path, format = 'newline_delimited', columns = {{{columns}}})"
            self._db.execute(
                f"INSERT INTO raw SELECT {side}, *, NULL FROM {source}", {"path": parquet.literal_path(spool)}
            )


def _read_in_python(batches: Iterable[Parsed], reading: Reading, names: Names) -> Iterator[Batch]:
    if isinstance(names, FieldNames):
        return read_records(batches, reading, names)
    assert reading.layout is not None
    return read_stated((Starts(parsed, 0) for parsed in batches), reading.layout, reading, "")


def _selected(keys: dict[str, str], prefix: str = "") -> str:
    sources = {name: prefix + _quoted(keys[name], '"') if name in keys else "NULL" for name in _TYPES}
    return ", ".join(f"{source}::{_TYPES[name]} AS {COLUMNS[name]}" for name, source in sources.items())


@contextmanager
def database() -> Iterator[Database]:
    """A database that is gone, with what it spilled, afterwards."""
    duckdb = require("duckdb", _purpose())
    with tempfile.TemporaryDirectory(prefix="nereval-") as folder:
        config = {"memory_limit": MEMORY_LIMIT, "temp_directory": folder, "preserve_insertion_order": "false"}
        # Each thread needs its own share of the memory limit.
        threads = min(os.cpu_count() or 1, 8)
        with parquet.connect(_purpose(), threads=str(threads), **config) as connection:
            try:
                yield Database(connection, Path(folder))
            except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
                first_line = str(error).partition("\n")[0]
                cause = f"DuckDB ran out of room: {first_line}"
                raise InputError(cause, "Point TMPDIR at a disk with more free space.") from None
