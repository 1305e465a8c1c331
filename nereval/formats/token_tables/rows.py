"""Which lines of a tag file are tokens, and their cells."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import compress, repeat
from operator import ne

from nereval.formats.records.layout import normal
from nereval.model.columns import rows_where
from nereval.model.problems import InputError, brief
from nereval.tags import OUTSIDE, is_tag

DOCSTART = "-DOCSTART-"
NOTE = "# nereval = "
"""A comment that carries what tag columns cannot: a sentence's id, text and metadata."""
BLANK = " \t"

_HEADERS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "gold", "pred", "prediction"}


@dataclass(frozen=True, slots=True)
class TokenRows:
    """The token lines' numbers and columns, and the comments and `-DOCSTART-` lines by number."""

    numbers: list[int]
    columns: list[list[str]]
    notes: dict[int, str]
    errors: list[InputError]
    header_line: int | None


def _tab_separated(lines: list[str], *, tabbed: bool) -> list[str]:
    """Each line as its cells joined by one tab."""
    if tabbed:
        return list(map(str.rstrip, lines, repeat(BLANK)))
    text = "\n".join(map(str.strip, lines, repeat(BLANK))).replace("\t", " ")
    return re.sub("  +", " ", text).replace(" ", "\t").split("\n")


def _widths(rows: Iterable[str]) -> list[int]:
    return [row.count("\t") + 1 for row in rows]


def split_rows(numbers: list[int], lines: list[str], most_errors: int) -> TokenRows:
    """Split lines that are not blank. All are split in one call, after the odd ones were looked at singly."""
    marked = rows_where(map(str.startswith, lines, repeat(("#", DOCSTART))))
    plain = [True] * len(lines)
    for index in marked if len(marked) < len(lines) else ():
        plain[index] = False
    for tabbed in (True, False):
        rows = _tab_separated(lines, tabbed=tabbed)
        widths = _widths(rows)
        usual = Counter(compress(widths, plain))
        if not tabbed or 2 * usual[1] <= usual.total():
            break
    # Lines with as many tabs as each other differ only in how many of their last cells are empty.
    padded = tabbed and len(usual) > 1 and 1 not in usual and len(set(_widths(compress(lines, plain)))) == 1
    width = max(usual) if padded else usual.most_common(1)[0][0]
    kept, notes, errors = [True] * len(lines), {}, list[InputError]()

    @cache
    def last_cells() -> set[str]:
        return (
            {row.rpartition("\t")[2] for row in compress(rows, plain)} if len(marked) < len(lines) else set()
        )

    @cache
    def has_bare_labels() -> bool:
        return OUTSIDE in last_cells() and not any("-" in label and is_tag(label) for label in last_cells())

    def is_hashtag(index: int, cells: list[str]) -> bool:
        """Within a sentence the columns suffice, so that a broken tag is an error and not a comment."""
        if len(cells) != width or width == 1:
            return False
        if any(is_tag(cell.strip()) for cell in cells[1:]) or cells[-1] in last_cells():
            return True
        follows = index > 0 and kept[index - 1] and numbers[index - 1] == numbers[index] - 1
        if cells[0] == "#" or " " in cells[0]:
            return follows and tabbed
        return follows or (width == 2 and has_bare_labels())

    for index in sorted({*marked, *rows_where(map(ne, widths, repeat(width)))}):
        line, cells = lines[index], rows[index].split("\t")
        if padded and line.count("\t") >= width - 1:
            cells += [""] * (width - len(cells))
        elif not tabbed and line[0] == " " and len(cells) == width - 1:
            cells.insert(0, " ")
        rows[index] = "\t".join(cells)
        if line.startswith((DOCSTART, NOTE)) or (line[0] == "#" and not is_hashtag(index, cells)):
            kept[index], notes[numbers[index]] = False, line
        elif len(cells) != width:
            kept[index] = False
            if len(errors) < most_errors:
                remedy = "Give every token the same columns, and check that the file is not cut off."
                cause = f"{brief(line)} has {len(cells)} column(s), and the file's other lines have {width}."
                errors.append(InputError(cause, remedy, line=numbers[index]))
    header_line = None
    if any(kept) and _is_header(rows[first := kept.index(True)]):
        kept[first], header_line = False, numbers[first]
    cells = "\t".join(compress(rows, kept)).split("\t") if any(kept) else []
    columns = [cells[index::width] for index in range(width)]
    return TokenRows(list(compress(numbers, kept)), columns, notes, errors, header_line)


def _is_header(row: str) -> bool:
    names = row.split("\t")[1:]
    return not _HEADERS.isdisjoint(map(normal, names)) and not any(map(is_tag, names))
