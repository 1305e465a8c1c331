"""Telling a token a row from a span or a document a row, in CSV files and in records."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from nereval.files import delimited
from nereval.files.source import Parsed, Source
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.detection.token_lists import is_word_piece
from nereval.formats.shared.cells import holds_a_list
from nereval.formats.shared.format import Batch
from nereval.formats.shared.vocabulary import TOKEN_NAMES, names_tags, normal
from nereval.formats.token_tables.documents import read_table
from nereval.formats.token_tables.rows import is_header
from nereval.formats.token_tables.table import of_rows, sentences_at
from nereval.formats.token_tables.tag_columns import counted, is_prefixed
from nereval.model.columns import take
from nereval.model.problems import InputError, brief, listed
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag

_FIRST_ROWS = 200


def are_token_rows(names: Sequence[str], rows: Sequence[Sequence[str]], reading: Reading) -> bool:
    """Whether some first rows, under those names or under none, have one tag each."""
    if reading.role == "texts" or not rows:
        return False
    fields = FieldNames.of(reading).key_map(tuple(names), on_span=True).paths.keys()
    has_offsets = fields >= {"start", "end"}
    could_be_spans = has_offsets or fields >= {"docid", "text", "type"}
    has_tokens = "tokens" in reading.fields or any(
        normal(n) in TOKEN_NAMES and normal(n) != "text" for n in names
    )
    if any(map(holds_a_list, chain(*rows))):
        return False
    for index, cells in enumerate(islice(zip(*rows, strict=False), len(names) or None)):
        labels, name = counted(cells, reading), names[index] if names else ""
        is_named = normal(reading.fields.get("tags", "\0")) in (normal(name), str(index + 1))
        if labels.keys() == {OUTSIDE} or (is_prefixed(labels) and not could_be_spans):
            return True
        if OUTSIDE in labels and any("-" in label and is_tag(label) for label in labels):
            return True
        if has_offsets or any(" " in label for label in labels):
            continue
        are_numbers = all(map(str.isdecimal, labels))
        if is_named or (OUTSIDE in labels and (not names or names_tags(name))):
            return True
        if are_numbers and has_tokens and names_tags(name) and (reading.tag_names or not could_be_spans):
            return True
    return False


def find_table(source: Source, reading: Reading) -> delimited.Header | None:
    """The header of a token table with commas, semicolons or quoted cells. Without one, it is on line 0."""
    lines = [(number, line) for number, line in source.sample if len(line) < 10_000]
    tabbed = [line for _, line in lines if "\t" in line]
    if 2 * len(tabbed) > len(lines):
        # In most tab-separated files a quote is a token, and quotes nothing.
        delimiters = (
            "\t" if any('"O"' in line or '""""' in line or '\t"B-' in line for line in tabbed) else ""
        )
    else:
        delimiters = ",;|"
    for delimiter in delimiters:
        try:
            rows = [
                (n, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))) for n, line in lines
            ]
        except csv.Error:
            continue
        widths = [len(cells) for _, cells in rows]
        width = max(widths, key=widths.count, default=0)
        if width < 2 or 2 * widths.count(width) <= len(rows):
            continue
        full = [(number, cells) for number, cells in rows if len(cells) == width and "".join(cells).strip()]
        headed = next((i for i, (_, cells) in enumerate(full[:5]) if is_header(cells, reading)), None)
        names = () if headed is None else tuple(map(str.strip, full[headed][1]))
        if are_token_rows(
            names, [cells for _, cells in full[0 if headed is None else headed + 1 :]], reading
        ):
            numbers = tuple(f"column {n}" for n in range(1, width + 1))
            return delimited.Header(
                0 if headed is None else full[headed][0], delimiter, names or numbers, True
            )
    return None


def read_delimited(source: Source, header: delimited.Header, reading: Reading) -> Iterator[Batch]:
    """The table that `find_table` found."""
    batches = list(delimited.rows(source, header, quoted=True, of="tokens"))
    problems = Batch(skipped=[one for parsed in batches for one in parsed.skipped])
    table = of_rows(header.names if header.line else (), batches, problems.errors)
    del batches
    yield problems
    yield read_table(table, reading)


def are_token_records(records: Sequence[Any], reading: Reading) -> bool:
    """Whether records are a data frame's rows of one token each."""
    first = records[:_FIRST_ROWS]
    if not first or not all(
        isinstance(record, Mapping) and record.keys() == first[0].keys() for record in first
    ):
        return False
    if is_word_piece(first[0]) or any(
        isinstance(value, list | tuple | Mapping) for r in first for value in r.values()
    ):
        return False
    rows = [[_cell(record[key]) for key in first[0]] for record in first]
    return are_token_rows(list(map(str, first[0])), rows, reading)


def _cell(value: Any) -> str:
    """A column of whole numbers with a gap in it has become one of floats."""
    return (
        "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
    )


def read_token_records(batches: Iterable[Parsed], keys: Sequence[Any], reading: Reading) -> Iterator[Batch]:
    """Records that all have those keys, as a table. One of nothing but blanks ends a sentence."""
    problems, places, rows = Batch(), list[int](), []
    for parsed in batches:
        problems.errors += parsed.errors
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            if not isinstance(record, Mapping) or record.keys() != set(keys):
                cause = f"{brief(record)} does not have the keys of the tokens before it ({listed(keys)})."
                problems.errors.append(InputError(cause, "Give every token the same keys.", line=line))
            else:
                places.append(line)
                rows.append([_cell(record[key]) for key in keys])
    # Records may share a line or take several, so they are counted here, and get their lines afterwards.
    filled = [position for position, cells in enumerate(rows) if any(cells)]
    table = of_rows(list(map(str, keys)), [Parsed(filled, take(rows, filled))], problems.errors)
    lines = [take(places, positions) for positions in table.sentences["token_lines"]]
    yield problems
    yield read_table(table._replace(sentences=sentences_at(lines)), reading)
