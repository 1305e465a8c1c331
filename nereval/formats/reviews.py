"""The review file that `merge` writes and people fill in. No output may replace one that has decisions."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from nereval.files import delimited, json_stream
from nereval.files.source import Parsed, Replay, Source
from nereval.formats.readers import xlsx
from nereval.model.arguments import Argument, by_interface, command_name
from nereval.model.problems import InputError, raise_all
from nereval.options.settings import Reading, Settings

_Path = str | os.PathLike[str]
Row = tuple[int, dict[str, str]]
"""A row's line, and its cells by their columns' names in lower case."""


def review_rows(path: _Path, reading: Reading) -> Iterator[Row]:
    """The rows of a review in JSON lines, a table or a workbook."""
    with _opened(path, reading) as source:
        if source.opening:
            yield from _rows(source)


def refuse_decided(outputs: Iterable[_Path | None]) -> None:
    """Refuse to write over a review that someone has begun to fill in."""
    for path in outputs:
        if path and os.path.isfile(path) and _may_hold_decisions(path):
            merge = f"{command_name('merge')} takes it as {Argument('decisions')}"
            remedy = f"Write to another name. {merge}."
            raise InputError("this review has decisions, which would be lost.", remedy, os.fspath(path))


def _may_hold_decisions(path: _Path) -> bool:
    """A review that cannot be read to its end may have decisions after the row that is broken."""
    is_review = False
    try:
        with _opened(path, Settings.of({}).reading("only")) as source:
            is_review = _opens_as_a_review(source)
            return is_review and any(cells["decision"].strip() for _, cells in _rows(source))
    except InputError:
        return is_review


@contextmanager
def _opened(path: _Path, reading: Reading) -> Iterator[Source]:
    """A file's text. That of a workbook is its sheet as CSV."""
    with Source(path, reading.progress) as source:
        if not xlsx.sniff(source, reading):
            yield source
            return
        with Source(Replay(source.name, xlsx.as_csv(source, reading).encode(errors="replace"))) as sheet:
            yield sheet


def _opens_as_a_review(source: Source) -> bool:
    # Most files that are replaced are earlier results, and this spares parsing those.
    if not any("decision" in line.lower() for _, line in source.sample):
        return False
    if json_stream.is_json(source):
        return any(map(_is_a_row, json_stream.first_records(source)))
    return delimited.find_header(source, _has_review_columns) is not None


def _has_review_columns(names: Iterable[str]) -> bool:
    return {"key", "decision"} <= {name.lower() for name in names}


def _is_a_row(record: object) -> bool:
    return isinstance(record, dict) and _has_review_columns(record)


def _rows(source: Source) -> Iterator[Row]:
    writer = by_interface(shell="merge --review", python="`write_review`")
    remedy = f"Name a file that {writer} wrote, with its columns key and decision."
    header = None
    batches: Iterator[Parsed]
    if json_stream.is_json(source):
        batches = json_stream.records(source)
    else:
        header = delimited.find_header(source, _has_review_columns)
        if not header:
            raise InputError("there is no header with key and decision.", remedy)
        batches = delimited.rows(source, header, quoted=True, of="documents")
    for parsed in batches:
        raise_all([error.at(source.name) for error in parsed.errors])
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            cells = dict(zip(header.names, record, strict=True)) if header else record
            if not _is_a_row(cells):
                raise InputError("the record has no key and decision.", remedy, line=line)
            yield line, {name.lower(): "" if cell is None else str(cell) for name, cell in cells.items()}
