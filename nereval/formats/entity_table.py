"""The table of `--entities`: an entity a row. It may be a whole knowledge base, so it comes in batches."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from nereval.files import delimited, json_stream
from nereval.files.source import Parsed, Source
from nereval.formats.collecting.validation import Errors, valid_column
from nereval.formats.objects import plain, rows_of
from nereval.formats.readers import parquet
from nereval.formats.rows import numbered
from nereval.formats.shared.vocabulary import normal
from nereval.model.problems import InputError, brief, raise_all

Row = Mapping[Any, Any]
_QUOTED_BY_A_WRITER = re.compile(r'"((?:[^"]*"")+[^"]*)"').fullmatch
_is_unnamed = re.compile(r"|Unnamed: \d+|index").fullmatch
"""What pandas calls a column of row numbers."""


class EntityRows(NamedTuple):
    """A batch of rows. Few of them are needed, so a row is made only when it is asked for."""

    lines: Sequence[int]
    ids: Sequence[str | None]
    columns: Iterable[Any]
    """The names that the batch has, which may repeat."""
    row: Callable[[int], Row]
    """The row at a place in the batch."""
    id_key: Any
    skipped: Sequence[tuple[str, int]]


def rows_in_file(source: Source) -> Iterator[EntityRows]:
    """The rows of Parquet, of JSON, or of a table whose first line is its header."""
    if parquet.is_parquet(source):
        return _of_records(parquet.rows(source))
    if json_stream.is_json(source):
        return _of_records(json_stream.records(source))
    return _of_table(source)


def rows_in_memory(data: Any) -> Iterator[EntityRows]:
    """The rows of a data frame, of a list of dicts, or of a mapping from ids to dicts."""
    if not isinstance(data, Mapping):
        return _of_records(numbered(map(plain, rows_of(data))))
    records = ({**_as_row(plain(row), None), "id": plain(entity_id)} for entity_id, row in data.items())
    return _of_records(numbered(records))


def _id_key(names: Sequence[Any]) -> Any:
    """`id`, or else the first column. One without a name may have row numbers, which can pass for ids."""
    by_name = {normal(name): name for name in reversed(names)}
    if "id" in by_name:
        return by_name["id"]
    if not _is_unnamed(str(names[0])):
        return names[0]
    if normal("entity_id") in by_name:
        return by_name[normal("entity_id")]
    cause = "the first column has no name of its own, so it may have row numbers and not ids."
    raise InputError(cause, "Name the column of the entities' ids id.")


def _valid_ids(written: Sequence[Any], lines: Sequence[int]) -> list[str | None]:
    errors: Errors = {}
    ids = valid_column("entity_id", written, errors)
    if errors:
        remedy = "Put the entities' ids, as text, in the first column or in one named id."
        raise InputError(errors[min(errors)].cause, remedy, line=lines[min(errors)])
    return ids


def _of_table(source: Source) -> Iterator[EntityRows]:
    header = delimited.header_naming(source, ())
    if header is None or not any(header.names):
        return
    names = [normal(name) for name in header.names if name]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {brief(twice[0])}.", "Rename one.", line=header.line)
    id_index = header.names.index(_id_key(header.names))
    # Dumps of knowledge bases have names such as `"Heroes" (album)` between their tabs.
    quoted = header.quoted or header.delimiter != "\t"

    def row_at(table: Sequence[list[str]], place: int) -> Row:
        cells = table[place] if quoted else map(_unquoted, table[place])
        row = dict(zip(header.names, map(str.strip, cells), strict=True))
        # pandas writes its row numbers under an empty name.
        row.pop("", None)
        return row

    for batch in delimited.rows(source, header, quoted=quoted, of="entities"):
        raise_all(batch.errors)
        written = [cells[id_index] for cells in batch.records]
        if not quoted and '"' in "".join(written):
            written = list(map(_unquoted, written))
        ids = _valid_ids(written, batch.lines)
        row = partial(row_at, batch.records)
        yield EntityRows(batch.lines, ids, header.names, row, header.names[id_index], batch.skipped)


def _unquoted(cell: str) -> str:
    """pandas and spreadsheets quote a cell that has a quote, even between tabs."""
    found = _QUOTED_BY_A_WRITER(cell)
    return found[1].replace('""', '"') if found else cell


def _of_records(batches: Iterable[Parsed]) -> Iterator[EntityRows]:
    """The first record shows which key is the id."""
    id_key = None
    for batch in batches:
        raise_all(batch.errors)
        records = list(map(_as_row, batch.records, batch.lines))
        if records and id_key is None:
            id_key = _id_key(list(records[0]) or ["id"])
        ids = _valid_ids([record.get(id_key) for record in records], batch.lines)
        columns = chain.from_iterable(records)
        yield EntityRows(batch.lines, ids, columns, records.__getitem__, id_key, batch.skipped)


def _as_row(record: Any, line: int | None) -> Row:
    if not isinstance(record, dict):
        remedy = 'Write an object, such as {"id": "Q90", "views": 5}.'
        raise InputError(f"{brief(record)} is not an entity's row.", remedy, line=line)
    return record
