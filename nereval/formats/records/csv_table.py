"""A span a row, under a header, with any delimiter."""

from collections.abc import Iterator
from typing import Any

import orjson

from nereval.files import delimited, json_stream
from nereval.files.source import Source
from nereval.formats.builder import Builder
from nereval.formats.format import Format, Writer
from nereval.formats.records.layout import Fields, normal
from nereval.formats.records.reader import RecordReader
from nereval.model.corpus import Corpus
from nereval.model.problems import InputError, brief
from nereval.model.span import FIELDS

_LISTS = ("span", "fragments", "candidates")
_NUMBERS = ("start", "end", "score", "votes")


def _header(source: Source, builder: Builder) -> delimited.Header | None:
    fields = Fields(builder.reading)

    def accept(names: tuple[str, ...]) -> bool:
        if builder.reading.role == "texts":
            return fields.layout(names, on_span=False).paths.keys() >= {"docid", "text"}
        found = fields.layout(names, on_span=True).paths.keys()
        placed = len(found & {"docid", "start", "end"}) >= 2 or found >= {"docid", "span"}
        return placed or (found >= {"docid", "text"} and bool(found & {"type", "entity_id"}))

    return delimited.find_header(source, accept)


def sniff(source: Source, builder: Builder) -> bool:
    return not json_stream.is_json(source) and _header(source, builder) is not None


def read(source: Source, builder: Builder) -> None:
    header = _header(source, builder)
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
    builder.fields.prime([dict.fromkeys(header.names)])
    layout = builder.fields.layout(header.names, on_span=True)
    role = {path[0]: field for field, paths in layout.paths.items() for path in paths}
    content = [name for name, field in role.items() if field not in ("docid", "text", "annotator")]
    reader = RecordReader(builder)
    for batch in delimited.batched(delimited.rows(source, header, builder, quoted=True)):
        numbers, records = [], []
        for number, cells in batch:
            record = {
                n: _value(c, role.get(n), header) for n, c in zip(header.names, cells, strict=False) if n
            }
            if builder.reading.role != "texts" and not any(record[name] for name in content):
                builder.skip("Rows that hold no span were left out.", number)
                continue
            numbers.append(number)
            records.append(record)
        reader.feed(numbers, records)
    reader.finish()


def _value(cell: str, field: str | None, header: delimited.Header) -> Any:
    cell = delimited.from_text(cell if field == "text" else cell.strip())
    if field in _NUMBERS and header.delimiter != ",":
        return cell.replace(",", ".") or None
    if field in _LISTS and cell.startswith("["):
        try:
            return json_stream.parse([0], [cell], lambda error: None)[1][0]
        except IndexError:
            return cell
    return cell or None


def lines(corpus: Corpus) -> Iterator[str]:
    used = [n for n in FIELDS[:-1] if n in FIELDS[:3] or any(getattr(s, n) is not None for s in corpus.spans)]
    yield ",".join(used)
    for span in corpus.spans:
        values = (getattr(span, name) for name in used)
        yield delimited.csv_line(orjson.dumps(v).decode() if isinstance(v, tuple) else v for v in values)


FORMAT = Format("csv", sniff, read, writer=Writer(lines, frozenset(FIELDS)))
