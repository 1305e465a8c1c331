"""A token table, however it was written: its columns, cut into sentences."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from nereval.files.source import Parsed
from nereval.model.columns import Columns
from nereval.model.problems import InputError, brief

Column = list[list[str]]
"""A column's cells, by sentence."""
SentenceKey = tuple[str, ...]
"""A sentence's values in the columns that tell sentences apart."""


class TokenTable(NamedTuple):
    header: Sequence[str]
    """The columns' names, or nothing."""
    columns: list[Column]
    sentences: Columns
    """Each sentence's `line`, `token_lines` and `meta`, and what else is known of it."""

    def column_name(self, index: int) -> str:
        """A column's name, or its number where there is no header."""
        return self.header[index] if self.header else str(index + 1)

    def without_breaks(self) -> "TokenTable":
        """The table as one sentence."""
        lines = list(chain(*self.sentences["token_lines"]))
        columns = [[list(chain(*column))] for column in self.columns]
        return TokenTable(self.header, columns, sentences_at([lines]))


def of_rows(header: Sequence[str], batches: Iterable[Parsed], errors: list[InputError]) -> TokenTable:
    """The table of rows of cells. What is wrong with them is added to `errors`."""
    lines: list[int] = []
    rows: list[Sequence[str]] = []
    for parsed in batches:
        errors += parsed.errors
        lines += parsed.lines
        rows += parsed.records
    cuts = [slice(start, end) for start, end in pairwise([0, *_sentence_ends(lines, rows, errors)])]
    columns = [[list(cells[cut]) for cut in cuts] for cells in zip(*rows, strict=True)]
    return TokenTable(header, columns, sentences_at([lines[cut] for cut in cuts]))


def _sentence_ends(lines: list[int], rows: list[Sequence[str]], errors: list[InputError]) -> list[int]:
    """The row after each sentence. A gap in the line numbers is a blank row, unless a cell fills it."""
    ends = []
    for row, (line, following) in enumerate(pairwise([*lines, sys.maxsize])):
        if following <= line + 1:
            continue
        multiline_cells = [cell for cell in rows[row] if "\n" in cell]
        last_line = line + "".join(multiline_cells).count("\n")
        if following > last_line + 1:
            ends.append(row + 1)
        with_text = [cell for cell in multiline_cells if not cell.isspace()]
        if with_text:
            cause = f"the quoted cell {brief(with_text[0])} runs over several rows."
            errors.append(InputError(cause, 'Write the token " as """".', line=line))
    return ends


def sentences_at(token_lines: Sequence[Sequence[int]]) -> Columns:
    """Sentences of which only the lines are known."""
    metas: list[dict[str, str]] = [{} for _ in token_lines]
    return {"token_lines": token_lines, "line": [lines[0] for lines in token_lines], "meta": metas}


def _filled_down(column: Column) -> Iterator[list[str]]:
    """Each sentence's cells, where a blank one repeats the one above."""
    above = ""
    for cells in column:
        filled = []
        for cell in cells:
            above = cell.strip() or above
            filled.append(above)
        yield filled


def split_by(table: TokenTable, indexes: Sequence[int]) -> tuple[TokenTable, list[SentenceKey]]:
    """The table cut wherever one of some columns changes, and each sentence's values of those."""
    cuts: list[tuple[int, slice]] = []
    keys: list[SentenceKey] = []
    key_columns = [_filled_down(table.columns[index]) for index in indexes]
    for row, key_cells in enumerate(zip(*key_columns, strict=True)):
        start = 0
        for key, run in groupby(zip(*key_cells, strict=True)):
            end = start + len(list(run))
            cuts.append((row, slice(start, end)))
            keys.append(key)
            start = end
    sentences = sentences_at([table.sentences["token_lines"][row][cut] for row, cut in cuts])
    sentences["meta"] = [dict(table.sentences["meta"][row]) for row, _ in cuts]
    columns = [[column[row][cut] for row, cut in cuts] for column in table.columns]
    return TokenTable(table.header, columns, sentences), keys
