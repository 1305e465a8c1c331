"""A span or a document a row, under a header, with any delimiter."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import orjson

from nereval.files import delimited, json_stream
from nereval.files.source import Parsed, Source
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.detection.record_kinds import RecordKinds
from nereval.formats.records.reader import read_records
from nereval.formats.records.rewritten import with_origins
from nereval.formats.shared.cells import parse_cell
from nereval.formats.shared.decisions import ITSELF
from nereval.formats.shared.format import Batch, Format, Writer, by_lines
from nereval.formats.shared.vocabulary import (
    ENTITY_LISTS,
    REPLY_COLUMNS,
    normal,
)
from nereval.formats.token_tables.headed import are_token_rows, find_table
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.problems import InputError, UnknownShapeError, brief
from nereval.model.span import EXTENT, FIELDS
from nereval.options.settings import Reading

_LISTS = ("span", "fragments", "candidates")
_NUMBERS = ("start", "end", "length", "score", "votes")
_A_LIST = r"""\[(?:[\[\]{(]|['"].*['"]|[0-9]+[, \]])"""
_TWO_TAGS = r"(?:O|[BI]-\w+)[ ,] ?(?:O\b|[BI]-)"


class _Table(NamedTuple):
    """A file's header, and what each row under it is."""

    header: delimited.Header
    kind: delimited.RowKind


def _find_header(source: Source, reading: Reading) -> _Table | None:
    kinds = RecordKinds.of(reading)
    if reading.role == "texts":
        header = delimited.find_header(source, lambda names: kinds.as_document(names).has("docid", "text"))
        return _Table(header, "texts") if header else None
    if all(reading.fields.get(name, "").isdecimal() for name in EXTENT) and source.sample:
        return _Table(_numbered_columns(source.sample[0][1]), "spans")
    of_spans = delimited.find_header(source, kinds.is_header_of_spans)
    if of_spans and kinds.has_start(of_spans.names):
        return _Table(of_spans, "spans")
    of_documents = delimited.find_header(source, kinds.could_be_header_of_documents, spaces=False)
    if of_documents and _has_lists(source, of_documents, kinds):
        return _Table(of_documents, "documents")
    return _Table(of_spans, "spans") if of_spans else None


def _numbered_columns(first_row: str) -> delimited.Header:
    """The header of a table that has none, whose columns are named 1, 2 and so on."""
    delimiter = next((mark for mark in "\t,;" if mark in first_row), " ")
    cells = next(csv.reader([first_row[:10_000]], delimiter=delimiter))
    numbers = tuple(str(number) for number in range(1, len(cells) + 1))
    return delimited.Header(0, delimiter, numbers, quoted=delimiter != "\t")


def _has_lists(source: Source, header: delimited.Header, kinds: RecordKinds) -> bool:
    """Whether the first rows have a list or several tags in a cell, or the header surely names a list."""
    if any(kinds.names.own_path(field, header.names) for field in ("spans", "response")):
        return True
    if any(name in ENTITY_LISTS or name in REPLY_COLUMNS for _, name in kinds.as_document(header.names).rest):
        return True
    if find_table(source, kinds.reading):
        return False
    cell_with_a_list = re.compile(rf"""(?:^|{re.escape(header.delimiter)})"?\s*(?:{_A_LIST}|{_TWO_TAGS})""")
    return any(cell_with_a_list.search(line) for number, line in source.sample if number > header.line)


def sniff(source: Source, reading: Reading) -> bool:
    if json_stream.is_json(source) or (found := _find_header(source, reading)) is None:
        return False
    header, kind = found
    rows = [line.split("\t") for number, line in source.sample if number > header.line]
    if header.delimiter == "\t" and are_token_rows(header.names, [r for r in rows if len(r) > 1], reading):
        return False
    return kind == "documents" or find_table(source, reading) is None


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    if (found := _find_header(source, reading)) is None:
        if not source.opening:
            return
        named = Argument("field", dict.fromkeys(EXTENT, "NAME"))
        raise UnknownShapeError(
            "no header row names a docid, a start and an end, or a list of spans or tags.",
            f"Add one, or name your columns with {named}.",
        )
    header, kind = found
    names = [name for name in map(normal, header.names) if name]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {brief(twice[0])}.", "Rename one.", line=header.line)
    batches = delimited.rows(source, header, quoted=_is_quoted(source, header, kind), of=kind)
    if kind == "spans" and _is_tweetnerd_without_phrase(names):
        batches = _refusing_empty_tweets(batches, reading)
    records = _documents(batches, header) if kind == "documents" else _spans(batches, header, reading)
    # A row without a span is given a start.
    made_up = {} if "start" in header.names else {"start": ITSELF}
    yield from with_origins(read_records(records, reading), made_up)


def _is_tweetnerd_without_phrase(names: list[str]) -> bool:
    plain = {name.replace("_", "") for name in names}
    return plain >= {"tweetid", "start", "end", "entityid"} and "phrase" not in plain


def _refusing_empty_tweets(batches: Iterable[Parsed], reading: Reading) -> Iterator[Parsed]:
    """TweetNERD's row for a tweet without entities shows that its other conventions hold too."""
    for batch in batches:
        for line, cells in zip(batch.lines, batch.records, strict=True):
            if {"NO_ENTITY", "-1"} <= set(map(str.strip, cells)):
                cause = "this is TweetNERD's row for a tweet without entities, but the header has no phrase."
                remedy = f"To read the file as TweetNERD's, pass {reading.argument('format', 'tweetnerd')}."
                raise InputError(cause, remedy, line=line)
        yield batch


def _is_quoted(source: Source, header: delimited.Header, kind: delimited.RowKind) -> bool:
    if kind == "documents":
        return not delimited.has_bare_quotes(source, header)
    return bool(header.line) or header.quoted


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
    key_map = FieldNames.of(reading, [dict.fromkeys(header.names)]).key_map(header.names, on_span=True)
    field_of = {path[0]: field for field, paths in key_map.paths.items() for path in paths}
    for batch in batches:
        cells = zip(header.names, zip(*batch.records, strict=True), strict=False)
        columns = {name: _values(column, field_of.get(name), header) for name, column in cells if name}
        records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        parsed = batch._replace(records=records)
        if reading.role == "texts":
            yield parsed
        else:
            yield _with_empty_rows_settled(parsed, field_of, key_map.column("start") or "start")


def _with_empty_rows_settled(parsed: Parsed, field_of: dict[str, str], start_key: str) -> Parsed:
    """A row without a span is left out, unless it has an id: then it says that there is such a document."""
    span_keys = [key for key, field in field_of.items() if field not in ("docid", "text", "annotator")]
    kept, skipped = [True] * len(parsed.records), list(parsed.skipped)
    for row, record in enumerate(parsed.records):
        if any(map(record.get, span_keys)):
            continue
        filled = {field_of.get(key): key for key, value in record.items() if value}
        kept[row] = "docid" in filled
        if "text" in filled or "docid" not in filled:
            skipped.append(("Rows that hold no span were left out.", parsed.lines[row]))
        if "text" in filled:
            record[filled["text"]] = None
        # The key of the start marks the record as a span's row, even without a value.
        record[start_key] = None
    lines, records = list(compress(parsed.lines, kept)), list(compress(parsed.records, kept))
    return Parsed(lines, records, parsed.errors, skipped)


def _values(cells: Sequence[str], field: str | None, header: delimited.Header) -> list[Any]:
    """A column's values. Cells repeat, so each distinct one is converted once."""
    values = {cell: _value(cell, field, header.delimiter) for cell in set(cells)}
    return list(map(values.get, cells))


def _value(cell: str, field: str | None, delimiter: str) -> Any:
    cell = delimited.from_text(cell if field == "text" else cell.strip())
    if field in _NUMBERS and delimiter != ",":
        return cell.replace(",", ".") or None
    if field in _LISTS and cell.startswith(("[", "(")):
        # Inside a list, a tuple is parsed too.
        found = parse_cell(f"[{cell}]")
        return found[0] if found and len(found) == 1 else cell
    return cell or None


def lines(given: Annotations) -> Iterator[str]:
    used = [name for name in FIELDS if name in EXTENT or (name != "line" and given.spans.has(name))]
    yield ",".join(used)
    for values in zip(*(given.spans[name] for name in used), strict=True):
        yield delimited.csv_line(orjson.dumps(v).decode() if isinstance(v, tuple) else v for v in values)


FORMAT = Format("csv", sniff, read, writer=Writer(by_lines(lines), frozenset(FIELDS)))
