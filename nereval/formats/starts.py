"""Where a layout's reading starts: a file's JSON values, rows or XML elements, or objects in memory."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from nereval.files import delimited, json_stream, xml_stream
from nereval.files.json_places import lines_at
from nereval.files.output import plain_name
from nereval.files.source import BATCH, Parsed, Replay, Source
from nereval.files.xml_objects import TEXT, XmlObject, as_object, local_name
from nereval.formats.objects import plain, rows_of
from nereval.formats.registry import FORMATS
from nereval.formats.rows import numbered
from nereval.formats.shared.format import Batch, Format
from nereval.formats.stated.reader import Starts, read_stated
from nereval.layouts.loading import StatedLayout
from nereval.layouts.model import Layout, has_a_span_a_record, paths_from_the_start, way_to_records
from nereval.layouts.paths import Each, Path
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading

_TABLES = (".csv", ".tsv")
_DECIMAL_COMMA = re.compile(r" *-?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)? *")
_MOST_SIBLINGS = 50
"""Of the elements beside an XML file's records, how many of each name are kept for the audit."""


def format_under(stated: StatedLayout, container: str) -> Format:
    """The format that reads one kind of file under a layout."""

    def read(source: Source, reading: Reading) -> Iterator[Batch]:
        findings = Batch()
        starts = starts_in(source, container, reading, stated.layout, findings)
        yield from read_stated(starts, stated, reading, plain_name(source.name).stem)
        yield findings

    return Format(container, None, read, takes_blank_files=container == "jsonl")


def read_objects(data: Any, stated: StatedLayout, reading: Reading) -> Iterator[Batch]:
    """Data in memory, under a layout."""
    return read_stated(starts_of(data), stated, reading, "")


def container_of(source: Source, reading: Reading) -> str:
    """What kind of file holds the records: `jsonl` (any JSON), `csv`, `xlsx`, `parquet` or `xml`."""
    if reading.format:
        return reading.format.lower()
    for name in ("parquet", "xlsx"):
        if FORMATS[name].recognises(source, reading):
            return name
    suffix = plain_name(source.name).suffix.lower()
    if suffix in _TABLES:
        return "csv"
    if source.opening.startswith("<"):
        return "xml"
    is_json = suffix == ".json" or source.opening.startswith(("{", "[")) or not source.opening
    return "jsonl" if is_json or json_stream.is_named_as_lines(source) else "csv"


def starts_in(
    source: Source, container: str, reading: Reading, layout: Layout | None, findings: Batch
) -> Iterator[Starts]:
    """The values at which reading starts. `findings` takes the notices about the file as a whole."""
    if container == "jsonl":
        return _in_json(source, layout)
    if container == "xml":
        return _in_xml(source, layout)
    if container == "parquet":
        from nereval.formats.readers import parquet

        return _counted(parquet.rows(source))
    if container == "xlsx":
        return _in_workbook(source, reading, layout, findings)
    return _counted(_rows(source, layout))


def starts_of(data: Any) -> Iterator[Starts]:
    """Each object in memory, each row of a data frame, or a mapping as the one value."""
    if isinstance(data, Mapping):
        return iter([Starts(Parsed([1], [plain(data)]), None)])
    return _counted(numbered(map(_with_string_keys, map(plain, rows_of(data)))))


def _with_string_keys(record: Any) -> Any:
    """A data frame's columns may be named by numbers."""
    if isinstance(record, dict) and not all(type(key) is str for key in record):
        return {str(key): value for key, value in record.items()}
    return record


def _counted(batches: Iterable[Parsed]) -> Iterator[Starts]:
    count = 0
    for parsed in batches:
        yield Starts(parsed, count)
        count += len(parsed.records)


# JSON


def _in_json(source: Source, layout: Layout | None) -> Iterator[Starts]:
    are_lines = json_stream.is_named_as_lines(source) or json_stream.has_a_value_a_line(source)
    is_one_value = not are_lines and not source.opening.startswith("[")
    steps = way_to_records(layout).steps if layout else ()
    count = 0
    for lines, texts in source.filled_batches() if are_lines else json_stream.values_or_items(source):
        parsed = json_stream.parse(lines, texts)
        is_alone = is_one_value and count == 0 and len(texts) == 1
        record_lines = () if parsed.errors else _record_lines(lines, texts, steps, are_lines=are_lines)
        yield Starts(parsed, None if is_alone else count, record_lines=record_lines)
        count += len(texts)


def _record_lines(
    lines: Sequence[int], texts: list[str], steps: Sequence[Any], *, are_lines: bool
) -> list[int]:
    """The line of each record within some values. This also refuses a key of `.*` that comes twice."""
    if not steps or (are_lines and Each.VALUE not in steps):
        return []
    way = [None if isinstance(step, Each) else step for step in steps]
    return [at for line, text in zip(lines, texts, strict=True) for at in lines_at(text.strip(), way, line)]


# XML


def _in_xml(source: Source, layout: Layout | None) -> Iterator[Starts]:
    """A file whose records are the root's children of one name streams. Any other is read whole."""
    records = way_to_records(layout) if layout else Path()
    streams = records.steps[1:2] == (Each.ITEM,) and isinstance(records.steps[0], str)
    if layout and streams and paths_from_the_start(layout).keys() == {"records"}:
        yield from _children_named(
            source, str(records.steps[0]), Path(records.steps[2:], optional=records.optional)
        )
    else:
        root = as_object(xml_stream.root_of(source))
        yield Starts(Parsed([root.line], [root]), None)


def _children_named(source: Source, name: str, rest: Path) -> Iterator[Starts]:
    root = XmlObject({TEXT: ""})
    root.line = 1

    def records() -> Iterator[XmlObject]:
        for element in xml_stream.children_of_root(source):
            siblings = root.setdefault(local_name(element.name), [])
            if local_name(element.name) == name:
                yield as_object(element)
            elif len(siblings) < _MOST_SIBLINGS:
                siblings.append(as_object(element))

    count, children = 0, records()
    while batch := list(islice(children, BATCH)):
        yield Starts(Parsed([child.line for child in batch], batch), count, rest, (name, Each.ITEM))
        count += len(batch)
    # What is left of the root is audited, and is an error if it never had such a child.
    yield Starts(Parsed([root.line], [root]), None)


# Tables


def _in_workbook(
    source: Source, reading: Reading, layout: Layout | None, findings: Batch
) -> Iterator[Starts]:
    from nereval.formats.readers import xlsx

    text = xlsx.as_csv(source, reading, findings)
    findings.fields.clear()
    with Source(Replay(source.name, text.encode(errors="replace"))) as sheet:
        yield from _counted(_rows(sheet, layout))


def _rows(source: Source, layout: Layout | None) -> Iterator[Parsed]:
    """Each row as an object of its cells. An empty cell is null."""
    paths = paths_from_the_start(layout) if layout else {}
    header = delimited.header_naming(source, _keys_of(chain(*paths.values())))
    if header is None:
        return
    names = [name for name in header.names if name]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {brief(twice[0])}.", "Rename one.", line=header.line)
    are_spans = layout is not None and has_a_span_a_record(layout)
    quoted = not delimited.has_bare_quotes(source, header)
    convert = delimited.from_text if are_spans else str
    # A spreadsheet that separates cells by something else may write its decimals with commas.
    score_keys = _keys_of(paths.get("spans.score", ())) if header.delimiter != "," else set()
    # Like texts, a span's cells keep their leading spaces, and a stray quote among them is refused.
    for batch in delimited.rows(source, header, quoted=quoted, of="texts" if are_spans else "documents"):
        records = [
            {
                name: convert(cell) if cell else None
                for name, cell in zip(header.names, cells, strict=True)
                if name
            }
            for cells in batch.records
        ]
        for key in score_keys:
            _use_decimal_points(records, key)
        yield batch._replace(records=records)


def _keys_of(paths: Iterable[Path]) -> set[str]:
    """The columns at which some paths start."""
    return {str(path.steps[0]) for path in paths if path.steps}


def _use_decimal_points(records: list[dict[str, Any]], key: str) -> None:
    for record in records:
        if _DECIMAL_COMMA.fullmatch(record.get(key) or ""):
            record[key] = record[key].replace(",", ".")
