"""A span a row, under a header, with any delimiter."""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import not_
from typing import Any

import orjson

from nereval.files import delimited, json_stream
from nereval.files.source import Parsed, Source
from nereval.formats.format import Batch, Format, Writer
from nereval.formats.records.layout import FieldNames, normal
from nereval.formats.records.reader import read_records
from nereval.model.annotations import Annotations
from nereval.model.problems import InputError, brief
from nereval.model.span import EXTENT, FIELDS
from nereval.options.settings import Reading

_LISTS = ("span", "fragments", "candidates")
_NUMBERS = ("start", "end", "score", "votes")


def _header(source: Source, reading: Reading) -> delimited.Header | None:
    fields = FieldNames.of(reading)

    def accept(names: tuple[str, ...]) -> bool:
        if reading.role == "texts":
            return fields.layout(names, on_span=False).paths.keys() >= {"docid", "text"}
        found = fields.layout(names, on_span=True).paths.keys()
        placed = len(found & {"docid", "start", "end"}) >= 2 or found >= {"docid", "span"}
        return placed or (found >= {"docid", "text"} and bool(found & {"type", "entity_id"}))

    return delimited.find_header(source, accept)


def sniff(source: Source, reading: Reading) -> bool:
    return not json_stream.is_json(source) and _header(source, reading) is not None


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    header = _header(source, reading)
    if header is None:
        if not source.opening:
            return
        raise InputError(
            "no header row names a docid, a start and an end.",
            "Add one, or name your columns with --field docid=NAME --field start=NAME --field end=NAME.",
        )
    names = [name for name in map(normal, header.names) if name]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {brief(twice[0])}.", "Rename one.", line=header.line)
    yield from read_records(_records(source, header, reading), reading)


def _records(source: Source, header: delimited.Header, reading: Reading) -> Iterator[Parsed]:
    layout = FieldNames.of(reading, [dict.fromkeys(header.names)]).layout(header.names, on_span=True)
    field_of = {path[0]: field for field, paths in layout.paths.items() for path in paths}
    content = [name for name, field in field_of.items() if field not in ("docid", "text", "annotator")]
    for batch in delimited.rows(source, header, quoted=True, texts=reading.role == "texts"):
        cells = zip(header.names, zip(*batch.records, strict=True), strict=False)
        columns = {name: _values(column, field_of.get(name), header) for name, column in cells if name}
        records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        filled = [reading.role == "texts" or any(map(record.get, content)) for record in records]
        empty = [
            ("Rows that hold no span were left out.", n) for n in compress(batch.lines, map(not_, filled))
        ]
        kept = list(compress(batch.lines, filled)), list(compress(records, filled))
        yield Parsed(*kept, batch.errors, [*batch.skipped, *empty])


def _values(cells: Sequence[str], field: str | None, header: delimited.Header) -> list[Any]:
    def value(cell: str) -> Any:
        cell = delimited.from_text(cell if field == "text" else cell.strip())
        if field in _NUMBERS and header.delimiter != ",":
            return cell.replace(",", ".") or None
        if field in _LISTS and cell.startswith("["):
            return next(iter(json_stream.parse([0], [cell]).records), cell)
        return cell or None

    return list(map({cell: value(cell) for cell in set(cells)}.get, cells))


def lines(given: Annotations) -> Iterator[str]:
    used = [name for name in FIELDS if name in EXTENT or (name != "line" and given.spans.has(name))]
    yield ",".join(used)
    for values in zip(*(given.spans[name] for name in used), strict=True):
        yield delimited.csv_line(orjson.dumps(v).decode() if isinstance(v, tuple) else v for v in values)


FORMAT = Format("csv", sniff, read, writer=Writer(lines, frozenset(FIELDS)))
