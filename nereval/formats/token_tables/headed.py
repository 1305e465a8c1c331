"""Telling a token a row from a span or a document a row, in CSV files and in records."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from nereval.files import delimited
from nereval.files.source import Parsed, Source
from nereval.formats.detection.record_kinds import RecordKinds
from nereval.formats.detection.token_lists import is_word_piece
from nereval.formats.shared.cells import holds_a_list
from nereval.formats.shared.contents import is_container
from nereval.formats.shared.format import Batch
from nereval.formats.shared.vocabulary import TOKEN_NAMES, names_tags, normal
from nereval.formats.token_tables.documents import read_table
from nereval.formats.token_tables.rows import is_header
from nereval.formats.token_tables.table import of_rows, sentences_at
from nereval.formats.token_tables.tag_columns import counted, is_prefixed, is_typed_tag
from nereval.model.columns import take
from nereval.model.problems import InputError, brief, listed
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE

_FIRST_ROWS = 200
_LONGEST_LINE = 10_000
_HEADER_WITHIN_ROWS = 5
_QUOTED_CELLS = ('"O"', '""""', '\t"B-')
"""What shows that a tab-separated file quotes its cells. In most, a quote is a token and quotes nothing."""


class _SpanSigns(NamedTuple):
    """What a header says in favour of a span a row."""

    has_offsets: bool
    could_be_spans: bool


class _Row(NamedTuple):
    line: int
    cells: list[str]


def _span_signs(names: Sequence[str], reading: Reading) -> _SpanSigns:
    kinds = RecordKinds.of(reading)
    return _SpanSigns(
        kinds.as_span(names).has("start", "end"), kinds.could_be_spans_rather_than_tokens(names)
    )


def are_token_rows(names: Sequence[str], rows: Sequence[Sequence[str]], reading: Reading) -> bool:
    """Whether some first rows, under those names or under none, have one tag each."""
    if reading.role == "texts" or not rows:
        return False
    signs = _span_signs(names, reading)
    if any(map(holds_a_list, chain(*rows))):
        return False
    columns = islice(zip(*rows, strict=False), len(names) or None)
    for index, cells in enumerate(columns):
        labels = counted(cells, reading)
        if _are_plainly_tags(labels, signs) or _stand_for_tags(labels, index, names, signs, reading):
            return True
    return False


def _are_plainly_tags(labels: Counter[str], signs: _SpanSigns) -> bool:
    """Whether a column is one of tags, whatever its name. Types of spans may look so, but have no `O`."""
    if is_prefixed(labels) and not signs.could_be_spans:
        return True
    return OUTSIDE in labels and (len(labels) == 1 or any(map(is_typed_tag, labels)))


def _stand_for_tags(
    labels: Counter[str], index: int, names: Sequence[str], signs: _SpanSigns, reading: Reading
) -> bool:
    """Whether a column of other labels, such as types or numbers, is the tags by an option or by its name."""
    if signs.has_offsets or any(" " in label for label in labels):
        return False
    name = names[index] if names else ""
    if "tags" in reading.fields and normal(reading.fields["tags"]) in (normal(name), str(index + 1)):
        return True
    if OUTSIDE in labels:
        return not names or names_tags(name)
    if all(map(str.isdecimal, labels)) and names_tags(name) and _has_token_column(names, reading):
        return bool(reading.tag_names) or not signs.could_be_spans
    return False


def _has_token_column(names: Sequence[str], reading: Reading) -> bool:
    """`text` does not count, since spans and documents have one too."""
    return "tokens" in reading.fields or any(
        name in TOKEN_NAMES and name != "text" for name in map(normal, names)
    )


def find_table(source: Source, reading: Reading) -> delimited.Header | None:
    """The header of a token table with commas, semicolons or quoted cells. Without one, it is on line 0."""
    lines = {number: line for number, line in source.sample if len(line) < _LONGEST_LINE}
    for delimiter in _possible_delimiters(list(lines.values())):
        rows = _full_rows(lines, delimiter)
        if not rows:
            continue
        names: tuple[str, ...] = ()
        header_line = 0
        for position, row in enumerate(rows[:_HEADER_WITHIN_ROWS]):
            if is_header(row.cells, reading):
                names = tuple(map(str.strip, row.cells))
                header_line = row.line
                rows = rows[position + 1 :]
                break
        if are_token_rows(names, [row.cells for row in rows], reading):
            numbers = tuple(f"column {index + 1}" for index in range(len(rows[0].cells)))
            return delimited.Header(header_line, delimiter, names or numbers, quoted=True)
    return None


def _possible_delimiters(lines: Sequence[str]) -> list[str]:
    tabbed = [line for line in lines if "\t" in line]
    if 2 * len(tabbed) <= len(lines):
        return [",", ";", "|"]
    if any(quoted in line for line in tabbed for quoted in _QUOTED_CELLS):
        return ["\t"]
    return []


def _full_rows(lines: Mapping[int, str], delimiter: str) -> list[_Row]:
    """The rows that are not blank and have the usual number of cells, if most lines have one such number."""
    try:
        rows = [
            _Row(number, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
            for number, line in lines.items()
        ]
    except csv.Error:
        return []
    widths = [len(row.cells) for row in rows]
    width = max(widths, key=widths.count, default=0)
    if width < 2 or 2 * widths.count(width) <= len(rows):
        return []
    return [row for row in rows if len(row.cells) == width and "".join(row.cells).strip()]


def read_delimited(source: Source, header: delimited.Header, reading: Reading) -> Iterator[Batch]:
    """The table that `find_table` found."""
    batches = list(delimited.rows(source, header, quoted=True, of="tokens"))
    problems = Batch(skipped=[one for parsed in batches for one in parsed.skipped])
    table = of_rows(header.names if header.line else (), batches, problems.errors)
    del batches  # The rows' memory is freed before the documents are made.
    yield problems
    yield read_table(table, reading)


def are_token_records(records: Sequence[Any], reading: Reading) -> bool:
    """Whether records are a data frame's rows of one token each."""
    sample = records[:_FIRST_ROWS]
    if not sample or not all(isinstance(record, Mapping) for record in sample):
        return False
    keys = sample[0].keys()
    if any(record.keys() != keys for record in sample) or is_word_piece(sample[0]):
        return False
    if any(is_container(value) for record in sample for value in record.values()):
        return False
    rows = [[_cell(record[key]) for key in keys] for record in sample]
    return are_token_rows(list(map(str, keys)), rows, reading)


def _cell(value: object) -> str:
    """A value as a CSV file would have it."""
    if value is None:
        return ""
    # In a data frame, a column of whole numbers with a gap in it has become one of floats.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def read_token_records(batches: Iterable[Parsed], keys: Sequence[Any], reading: Reading) -> Iterator[Batch]:
    """Records that all have those keys, as a table. One of nothing but blanks ends a sentence."""
    problems = Batch()
    record_lines: list[int] = []
    rows = []
    for parsed in batches:
        problems.errors += parsed.errors
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            if not isinstance(record, Mapping) or record.keys() != set(keys):
                cause = f"{brief(record)} does not have the keys of the tokens before it ({listed(keys)})."
                problems.errors.append(InputError(cause, "Give every token the same keys.", line=line))
            else:
                record_lines.append(line)
                rows.append([_cell(record[key]) for key in keys])
    # Records may share a line or take several, so they are counted here, and get their lines afterwards.
    filled = [position for position, cells in enumerate(rows) if any(cells)]
    table = of_rows(list(map(str, keys)), [Parsed(filled, take(rows, filled))], problems.errors)
    lines = [take(record_lines, positions) for positions in table.sentences["token_lines"]]
    yield problems
    yield read_table(table._replace(sentences=sentences_at(lines)), reading)
