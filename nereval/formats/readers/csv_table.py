"""A span or a document a row, under a header, with any delimiter."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any

import orjson

from nereval.files import delimited, json_stream
from nereval.files.source import Parsed, Source
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.records.reader import read_records
from nereval.formats.shared.cells import parse_cell
from nereval.formats.shared.format import Batch, Format, Writer, by_lines
from nereval.formats.shared.vocabulary import (
    ENTITY_LISTS,
    REPLY_COLUMNS,
    USUAL_LISTS,
    names_an_answer,
    normal,
)
from nereval.formats.token_tables.headed import are_token_rows, find_table
from nereval.model.annotations import Annotations
from nereval.model.columns import rows_where
from nereval.model.problems import InputError, brief
from nereval.model.span import EXTENT, FIELDS
from nereval.model.values import many
from nereval.options.settings import Reading

_LISTS = ("span", "fragments", "candidates")
_NUMBERS = ("start", "end", "length", "score", "votes")


def _has_spans(names: tuple[str, ...], fields: FieldNames) -> bool:
    """Whether a header is that of a span a row."""
    found = fields.key_map(names, on_span=True).paths.keys()
    placed = len(found & {"docid", "start", "end"}) >= 2 or found >= {"docid", "span"}
    return placed or (found >= {"docid", "text"} and bool(found & {"type", "entity_id"}))


def _has_documents(names: tuple[str, ...], fields: FieldNames) -> bool:
    """Whether a header could be that of a document a row."""
    layout = fields.key_map(names, on_span=False)
    has_lists = any(name in USUAL_LISTS or names_an_answer(key) for key, name in layout.rest)
    return fields.has_answer(names) or (has_lists and bool(layout.paths))


def _header(source: Source, reading: Reading) -> tuple[delimited.Header, delimited.RowKind] | None:
    """The header, and what each row under it is."""
    fields = FieldNames.of(reading)
    if reading.role == "texts":
        needed = {"docid", "text"}
        header = delimited.find_header(
            source, lambda n: fields.key_map(n, on_span=False).paths.keys() >= needed
        )
        return (header, "texts") if header else None
    if all(reading.fields.get(name, "").isdecimal() for name in EXTENT) and source.sample:
        first = source.sample[0][1]
        delimiter = next((mark for mark in "\t,;" if mark in first), " ")
        numbers = tuple(
            str(n + 1) for n in range(len(next(csv.reader([first[:10_000]], delimiter=delimiter))))
        )
        return delimited.Header(0, delimiter, numbers, quoted=delimiter != "\t"), "spans"
    of_spans = delimited.find_header(source, lambda names: _has_spans(names, fields))
    if of_spans and "start" in fields.key_map(of_spans.names, on_span=True).paths:
        return of_spans, "spans"
    header = delimited.find_header(source, lambda names: _has_documents(names, fields), spaces=False)
    if header and _has_lists(source, header, reading):
        return header, "documents"
    return (of_spans, "spans") if of_spans else None


def _has_lists(source: Source, header: delimited.Header, reading: Reading) -> bool:
    """Whether the first rows have a list or several tags in a cell, or the header surely names a list."""
    fields = FieldNames.of(reading)
    rest = fields.key_map(header.names, on_span=False).rest
    if any(fields.own_path(kind, header.names) for kind in ("spans", "response")):
        return True
    if any(name in ENTITY_LISTS or name in REPLY_COLUMNS for _, name in rest):
        return True
    opening = rf"""(?:^|{re.escape(header.delimiter)})"?\s*"""
    a_list = re.compile(
        opening + r"""(?:\[(?:[\[\]{(]|['"].*['"]|[0-9]+[, \]])|(?:O|[BI]-\w+)[ ,] ?(?:O\b|[BI]-))"""
    )
    rows = [line for number, line in source.sample if number > header.line]
    is_token_table = find_table(source, reading) is not None
    return not is_token_table and any(map(a_list.search, rows))


def sniff(source: Source, reading: Reading) -> bool:
    if json_stream.is_json(source) or (found := _header(source, reading)) is None:
        return False
    header, kind = found
    rows = [line.split("\t") for number, line in source.sample if number > header.line]
    if header.delimiter == "\t" and are_token_rows(header.names, [r for r in rows if len(r) > 1], reading):
        return False
    return kind == "documents" or find_table(source, reading) is None


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    if (found := _header(source, reading)) is None:
        if not source.opening:
            return
        raise InputError(
            "no header row names a docid, a start and an end, or a list of spans or tags.",
            "Add one, or name your columns with --field docid=NAME --field start=NAME --field end=NAME.",
        )
    header, kind = found
    names = [name for name in map(normal, header.names) if name]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {brief(twice[0])}.", "Rename one.", line=header.line)
    batches = delimited.rows(source, header, quoted=_is_quoted(source, header, kind), of=kind)
    records = _documents(batches, header) if kind == "documents" else _spans(batches, header, reading)
    yield from read_records(records, reading)


def _is_quoted(source: Source, header: delimited.Header, kind: delimited.RowKind) -> bool:
    """Between tabs, JSON with bare quotes shows that a quote at the start of a text is a part of it."""
    if kind != "documents":
        return bool(header.line) or header.quoted
    return header.delimiter != "\t" or not any(
        re.search(r'\t\[[\[{]?"[^"]', line) for _, line in source.sample
    )


def _documents(batches: Iterable[Parsed], header: delimited.Header) -> Iterator[Parsed]:
    """The lists stay strings here, since those of any other record are parsed in the same way."""
    for batch in batches:
        records = [
            {name: cell or None for name, cell in zip(header.names, cells, strict=True) if name}
            for cells in batch.records
        ]
        for record in records:
            # Label Studio exports the tasks that nobody did too.
            if "lead_time" in record and record.get("annotation_id", "") is None:
                record["answer"] = "ignore"
        yield batch._replace(records=records)


def _spans(batches: Iterable[Parsed], header: delimited.Header, reading: Reading) -> Iterator[Parsed]:
    layout = FieldNames.of(reading, [dict.fromkeys(header.names)]).key_map(header.names, on_span=True)
    field_of = {path[0]: field for field, paths in layout.paths.items() for path in paths}
    content = [name for name, field in field_of.items() if field not in ("docid", "text", "annotator")]
    for batch in batches:
        cells = zip(header.names, zip(*batch.records, strict=True), strict=False)
        columns = {name: _values(column, field_of.get(name), header) for name, column in cells if name}
        records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        kept, skipped = [True] * len(records), list(batch.skipped)
        for row in (
            () if reading.role == "texts" else rows_where(not any(map(r.get, content)) for r in records)
        ):
            given = {field_of.get(name): name for name, value in records[row].items() if value}
            if "text" in given or "docid" not in given:
                skipped.append(("Rows that hold no span were left out.", batch.lines[row]))
            # With an id, the row still says that there is such a document. `start` marks it as a span's row.
            kept[row] = "docid" in given
            records[row] |= dict.fromkeys([layout.column("start") or "start", *many(given.get("text"))])
        yield Parsed(list(compress(batch.lines, kept)), list(compress(records, kept)), batch.errors, skipped)


def _values(cells: Sequence[str], field: str | None, header: delimited.Header) -> list[Any]:
    def value(cell: str) -> Any:
        cell = delimited.from_text(cell if field == "text" else cell.strip())
        if field in _NUMBERS and header.delimiter != ",":
            return cell.replace(",", ".") or None
        if field in _LISTS and cell.startswith(("[", "(")):
            return cell if (found := parse_cell(f"[{cell}]")) is None or len(found) != 1 else found[0]
        return cell or None

    return list(map({cell: value(cell) for cell in set(cells)}.get, cells))


def lines(given: Annotations) -> Iterator[str]:
    used = [name for name in FIELDS if name in EXTENT or (name != "line" and given.spans.has(name))]
    yield ",".join(used)
    for values in zip(*(given.spans[name] for name in used), strict=True):
        yield delimited.csv_line(orjson.dumps(v).decode() if isinstance(v, tuple) else v for v in values)


FORMAT = Format("csv", sniff, read, writer=Writer(by_lines(lines), frozenset(FIELDS)))
