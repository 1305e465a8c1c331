"""Tag files: a token a line, with a blank line after each sentence."""

from collections.abc import Iterator

from nereval.files.source import Source
from nereval.formats.readers.conll.columns import read_columns
from nereval.formats.shared.format import Batch, Format, Writer, by_lines
from nereval.formats.token_tables.headed import find_table, read_delimited
from nereval.formats.token_tables.rows import DOCSTART
from nereval.formats.token_tables.sentence_lines import find_splitter, read_sentence_lines
from nereval.model.annotations import Annotations
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, looks_like_tag

_MOST_UNTAGGED_COLUMNS = 4


def sniff(source: Source, reading: Reading) -> bool:
    """Most lines have a tag; or all have as many cells, so that an option may make tags of some."""
    if reading.plain_labels or "tags" in reading.fields or reading.tag_map:
        return True
    rows = [line.split() for _, line in source.sample if not line.startswith(("#", DOCSTART))]
    if 2 * sum(map(_has_a_tag, rows)) >= len(rows):
        return True
    if find_splitter(source, reading) or find_table(source, reading):
        return True
    return _are_a_few_columns(rows) and not _is_markup(source)


def _has_a_tag(cells: list[str]) -> bool:
    """A prefix alone, such as `I`, counts only as the last cell, since it is also a word."""
    if OUTSIDE in cells:
        return True
    return any(looks_like_tag(cell) for cell in cells if len(cell) > 1 or cell == cells[-1])


def _are_a_few_columns(rows: list[list[str]]) -> bool:
    widths = {len(cells) for cells in rows}
    return len(widths) == 1 and 1 <= widths.pop() <= _MOST_UNTAGGED_COLUMNS


def _is_markup(source: Source) -> bool:
    _, first_line = source.sample[0]
    return source.opening.startswith("<") and first_line.rstrip().endswith(">")


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    if split := find_splitter(source, reading):
        return read_sentence_lines(source, split, reading)
    if header := find_table(source, reading):
        return read_delimited(source, header, reading)
    return read_columns(source, reading)


def _lines(given: Annotations) -> Iterator[str]:
    from nereval.formats.readers.conll import writing  # Reading starts faster without it.

    return writing.lines(given)


_HOLDS = frozenset(("type", "annotator", "text", "document_text", "tokens", "meta", "empty", "unit"))
FORMAT = Format("conll", sniff, read, unit="token", writer=Writer(by_lines(_lines), _HOLDS, "token"))
