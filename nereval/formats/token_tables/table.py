"""A token table, however it was written: its columns, cut into sentences."""

import sys
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, groupby, pairwise
from typing import NamedTuple

from nereval.files.source import Parsed
from nereval.model.columns import Columns
from nereval.model.problems import InputError, brief

Column = list[list[str]]
"""A column's cells, by sentence."""


class TokenTable(NamedTuple):
    header: Sequence[str]
    """The columns' names, or nothing."""
    columns: list[Column]
    sentences: Columns
    """Each sentence's `line`, `token_lines` and `meta`, and what else is known of it."""

    def without_breaks(self) -> "TokenTable":
        """The table as one sentence."""
        lines = list(chain(*self.sentences["token_lines"]))
        return TokenTable(self.header, [[list(chain(*own))] for own in self.columns], sentences_at([lines]))


def of_rows(header: Sequence[str], batches: Iterable[Parsed], errors: list[InputError]) -> TokenTable:
    """The table of rows of cells. A gap in their line numbers is a blank row, which ends a sentence."""
    lines: list[int] = []
    rows: list[Sequence[str]] = []
    for parsed in batches:
        errors += parsed.errors
        lines += parsed.lines
        rows += parsed.records
    starts = [0] if rows else []
    for row, (line, following) in enumerate(pairwise([*lines, sys.maxsize])):
        if following > line + 1:
            broken = [cell for cell in rows[row] if "\n" in cell]
            if following > line + 1 + "".join(broken).count("\n"):
                starts.append(row + 1)
            if swallowed := [cell for cell in broken if not cell.isspace()]:
                cause = f"the quoted cell {brief(swallowed[0])} runs over several rows."
                errors.append(InputError(cause, 'Write the token " as """".', line=line))
    cuts = [slice(start, end) for start, end in pairwise(starts)]
    columns = [[list(cells[cut]) for cut in cuts] for cells in zip(*rows, strict=True)]
    return TokenTable(header, columns, sentences_at([lines[cut] for cut in cuts]))


def sentences_at(token_lines: Sequence[Sequence[int]]) -> Columns:
    """Sentences of which only the lines are known."""
    metas: list[dict[str, str]] = [{} for _ in token_lines]
    return {"token_lines": token_lines, "line": [lines[0] for lines in token_lines], "meta": metas}


def filled_down(column: Column) -> Column:
    """The column in which a blank cell repeats the one above."""
    last = ""
    return [[last := cell.strip() or last for cell in cells] for cells in column]


def split_by(table: TokenTable, indexes: Sequence[int]) -> tuple[TokenTable, list[tuple[str, ...]]]:
    """The table cut wherever one of some columns changes, and each sentence's values of those."""
    cuts, values = [], []
    for row, own in enumerate(zip(*(filled_down(table.columns[index]) for index in indexes), strict=True)):
        runs = [(value, len(list(run))) for value, run in groupby(zip(*own, strict=True))]
        edges = accumulate((size for _, size in runs), initial=0)
        cuts += [(row, slice(start, end)) for start, end in pairwise(edges)]
        values += [value for value, _ in runs]
    sentences = sentences_at([table.sentences["token_lines"][row][cut] for row, cut in cuts])
    sentences["meta"] = [dict(table.sentences["meta"][row]) for row, _ in cuts]
    columns = [[column[row][cut] for row, cut in cuts] for column in table.columns]
    return TokenTable(table.header, columns, sentences), values
