"""Which lines of a tag file are tokens, and their cells.

Regular lines are split many at a time. Only comments and odd lines are looked at singly.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

from nereval.formats.shared.vocabulary import (
    TAG_COLUMN_PREFIXES,
    TOKEN_NAMES,
    USUAL_TAG_COLUMNS,
    names_tags,
    normal,
)
from nereval.formats.token_tables.tag_columns import is_typed_tag
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag, looks_like_tag

DOCSTART = "-DOCSTART-"
NOTE = "# nereval = "
"""A comment that carries what tag columns cannot: a sentence's id, text and metadata."""

_BLANK_OR_MARKED = re.compile(rf"\n(?=[\n#-])((?:#|{DOCSTART})[^\n]*|\n*)(?=\n)")
_NOTES = (DOCSTART, NOTE, NOTE.replace(" ", "\t"))
_NOT_SEPARATORS = bytes(set(range(256)) - set(b"\t\n"))
_SPLIT_TOGETHER = 256


@dataclass(slots=True)
class Stretch:
    """Token lines that follow each other. In `text` each follows a line end, and tabs separate its cells."""

    lines: range
    text: str
    ends_sentence: bool = False

    @classmethod
    def of_line(cls, number: int, cells: list[str]) -> "Stretch":
        return cls(range(number, number + 1), "\n" + "\t".join(cells))

    def first_row(self) -> list[str]:
        return self.text[1:].partition("\n")[0].split("\t")

    def without_first_line(self) -> "Stretch":
        _, line_end, rest = self.text[1:].partition("\n")
        return Stretch(self.lines[1:], line_end + rest, self.ends_sentence)


def columns_in(texts: list[str], width: int) -> list[list[str]]:
    """The columns of some stretches' texts. Cells repeat, and one object for each saves time and memory."""
    columns: list[list[str]] = [[] for _ in range(width)]
    distinct: dict[str, str] = {}
    for start in range(0, len(texts), _SPLIT_TOGETHER):
        cells = "".join(texts[start : start + _SPLIT_TOGETHER]).replace("\n", "\t").split("\t")
        # The text opens with a line end, so the first cell is empty and belongs to no column.
        for first, column in enumerate(columns, 1):
            own = cells[first::width]
            column += map(distinct.setdefault, own, own)
    return columns


class Remark(NamedTuple):
    """A blank line, a comment or a `-DOCSTART-` line."""

    line: int
    text: str

    @property
    def ends_sentence(self) -> bool:
        """A comment sits between lines without ending one."""
        return not self.text.startswith("#")


BLANK = Remark(0, "")
"""Any run of blank lines."""


def _widths(stretches: Iterable[str]) -> Counter[int]:
    """How many lines have each number of cells. Each line follows a line end."""
    separators = b"".join(text.encode().translate(None, _NOT_SEPARATORS) for text in stretches)
    line_count = separators.count(b"\n")
    if not line_count:
        return Counter()
    # Most files have as many tabs on every line, which one comparison shows.
    first_tabs = separators[1:].partition(b"\n")[0]
    if separators == (b"\n" + first_tabs) * line_count:
        return Counter({len(first_tabs) + 1: line_count})
    lines_by_tabs = Counter(separators.split(b"\n")[1:])
    return Counter({len(tabs) + 1: count for tabs, count in lines_by_tabs.items()})


def _rows_in(stretch: str) -> list[str]:
    return stretch.split("\n")[1:]


def _stripped(text: str) -> str:
    """The text without spaces and tabs at the ends of its lines."""
    # One character is found much faster than two, and most files have only one kind of separator.
    is_padded = any(space in text and f"{space}\n" in text for space in " \t")
    return re.sub(r"(?<![ \t])[ \t]++\n", "\n", text) if is_padded else text


def _parts_of(lines: str, *, tabbed: bool) -> list[str]:
    """Some whole lines as stretches, which alternate with the blank or marked lines between them."""
    rows = _stripped(f"\n{lines}")
    if not tabbed:
        rows = re.sub("  +", " ", rows.replace("\t", " ")).replace("\n ", "\n").replace(" ", "\t")
    parts = _BLANK_OR_MARKED.split(rows)
    parts[-1] = parts[-1].removesuffix("\n")
    return parts


class TokenRows:
    """A tag file's text, with its separator and its number of columns decided."""

    def __init__(self, pieces: list[str]) -> None:
        """Each piece of the text ends with a line end."""
        # Files that were joined with cat keep their byte-order marks.
        self._pieces = [piece.replace(f"\ufeff{DOCSTART}", DOCSTART) for piece in pieces]
        widths = self._split(tabbed=True)
        if 2 * widths[1] > widths.total():
            widths = self._split(tabbed=False)
        self._regular = len(widths) == 1
        last_cells_may_lack = self._tabbed and len(widths) > 1 and 1 not in widths
        # Lines with as many tabs as each other differ only in how many of their last cells are empty.
        self._padded = last_cells_may_lack and self._have_equal_tabs()
        self._short_rows = last_cells_may_lack and not self._padded and self._lack_only_links(min(widths))
        if self._padded or self._short_rows:
            self.width = max(widths)
        else:
            self.width = max(widths, key=lambda width: widths[width], default=0)

    def _split(self, *, tabbed: bool) -> Counter[int]:
        """Cut the lines at tabs, or at spaces too. Returns how many lines have each number of cells."""
        self._tabbed = tabbed
        self._parts = [_parts_of(piece, tabbed=tabbed) for piece in self._pieces]
        return _widths(self._unmarked()) or _widths(self._marked())

    def _unmarked(self) -> Iterator[str]:
        """The lines that are neither blank nor marked, many to a text."""
        return ("".join(parts[::2]) for parts in self._parts)

    def _marked(self) -> Iterator[str]:
        """The lines that start with `#` or `-DOCSTART-`, each after a line end."""
        return (f"\n{line}" for parts in self._parts for line in parts[1::2] if line.strip("\n"))

    def _unmarked_rows(self) -> Iterator[str]:
        return chain.from_iterable(map(_rows_in, self._unmarked()))

    def _have_equal_tabs(self) -> bool:
        plain = (line for line in self._lines if line.strip(" \t") and not line.startswith(("#", DOCSTART)))
        return len({line.count("\t") for line in plain}) == 1

    def _lack_only_links(self, least_width: int) -> bool:
        """Whether all rows have their last tag in one column, after which only entities have more cells."""
        for row in self._unmarked_rows():
            tag, *more = row.split("\t")[least_width - 1 :]
            if not is_tag(tag):
                return False
            if more and (tag == OUTSIDE or any(map(is_tag, more))):
                return False
        return True

    @cached_property
    def _lines(self) -> list[str]:
        """The lines as they were written, by number."""
        return "".join(["\n", *self._pieces]).split("\n")

    @cached_property
    def _last_cells(self) -> set[str]:
        return {row.rpartition("\t")[2] for row in self._unmarked_rows()}

    @cached_property
    def _has_bare_labels(self) -> bool:
        return OUTSIDE in self._last_cells and not any(map(is_typed_tag, self._last_cells))

    def __iter__(self) -> Iterator[Stretch | Remark | InputError]:
        number = 1
        follows_token = False
        pairs = chain.from_iterable(zip_longest(parts[::2], parts[1::2]) for parts in self._parts)
        # After each stretch come blank lines, a marked line, or None at the end of a piece.
        for stretch, after in pairs:
            lines = range(number, number + stretch.count("\n"))
            number = lines.stop
            before_blank = after is not None and not after.strip("\n")
            if lines and self._regular:
                yield Stretch(lines, stretch, before_blank)
                follows_token = True
            else:
                for line, row in zip(lines, _rows_in(stretch), strict=True):
                    found = self._one_line(line, row, follows_token)
                    yield found
                    follows_token = isinstance(found, Stretch)
                if before_blank:
                    yield BLANK
            if before_blank:
                follows_token = False
                number += len(after) + 1
            elif after:
                found = self._one_line(number, after, follows_token)
                yield found
                follows_token = isinstance(found, Stretch)
                number += 1

    def _one_line(self, number: int, row: str, follows_token: bool) -> Stretch | Remark | InputError:
        """What a marked line, or a line of an irregular file, is."""
        cells = row.split("\t")
        if len(cells) == 1:
            cells = self._cells_without_tabs(row)
        is_plain_token = row[0] != "#" or any(map(is_tag, cells[1:]))
        if len(cells) == self.width and is_plain_token and not row.startswith(_NOTES):
            return Stretch.of_line(number, cells)
        line = self._lines[number]
        cells = self._completed(cells, line)
        is_comment = line[0] == "#" and not self._is_hashtag(cells, follows_token)
        if is_comment or line.startswith((DOCSTART, NOTE)):
            return Remark(number, line)
        if len(cells) == self.width:
            return Stretch.of_line(number, cells)
        cause = f"{brief(line)} has {len(cells)} column(s), and the file's other lines have {self.width}."
        remedy = "Give every token the same columns, and check that the file is not cut off."
        return InputError(cause, remedy, line=number)

    def _cells_without_tabs(self, row: str) -> list[str]:
        """Among lines with tabs, one may have spaces instead."""
        cells = row.split()
        if len(cells) == self.width and not row.startswith("# ") and any(map(is_tag, cells)):
            return cells
        return [row]

    def _completed(self, cells: list[str], line: str) -> list[str]:
        """A line's cells, with the blank ones that splitting it lost."""
        ends_in_tabs = self._padded and line.count("\t") >= self.width - 1
        lacks_link = self._short_rows and is_tag(cells[-1])
        if ends_in_tabs or lacks_link:
            return cells + [""] * (self.width - len(cells))
        token_is_a_space = not self._tabbed and line[0] == " " and len(cells) == self.width - 1
        if token_is_a_space:
            return [" ", *cells]
        return cells

    def _is_hashtag(self, cells: list[str], follows_token: bool) -> bool:
        """Whether a line that starts with `#` is a token's, and no comment."""
        if len(cells) != self.width or self.width == 1:
            return self._is_broken_hashtag(cells)
        if any(is_tag(cell.strip()) for cell in cells[1:]) or cells[-1] in self._last_cells:
            return True
        # Within a sentence the columns suffice, so that a broken tag is an error and not a comment.
        token = cells[0]
        if token == "#" or " " in token:
            return follows_token and self._tabbed
        return follows_token or (self.width == 2 and self._has_bare_labels)

    def _is_broken_hashtag(self, cells: list[str]) -> bool:
        """Whether a line with `#` and the wrong number of cells has a tag. Then it is an error."""
        token, *others = cells
        if self._tabbed:
            return " " not in token and any(cell == OUTSIDE or is_typed_tag(cell) for cell in others)
        if len(cells) != self.width + 1 or not cells[-1].startswith(("B-", "I-")):
            return False
        has_a_key = any(cell.endswith(("=", ":")) for cell in cells)
        return not has_a_key


def is_header(cells: Sequence[str], reading: Reading) -> bool:
    """Whether a file's first row names its columns."""
    if is_tag(cells[0].strip()) or any(looks_like_tag(cell.strip()) for cell in cells[1:]):
        return False
    names = list(map(normal, cells))
    if not USUAL_TAG_COLUMNS.isdisjoint(names[1:]) or not _names_in_options(reading).isdisjoint(names):
        return True
    tag_columns = [name for name in names if names_tags(name) or name.startswith(TAG_COLUMN_PREFIXES)]
    return len(tag_columns) > 1 or _names_tokens_and_more(cells, has_tag_column=bool(tag_columns))


def _names_in_options(reading: Reading) -> set[str]:
    """The columns that `--field` gives by name."""
    parts = (part for given in reading.fields.values() for part in given.split(","))
    return {normal(part) for part in parts if not part.isdecimal()}


def _names_tokens_and_more(cells: Sequence[str], *, has_tag_column: bool) -> bool:
    """Whether a row has a name for the tokens, and beside it the names of other columns."""
    others = [cell for cell in cells if normal(cell) not in TOKEN_NAMES]
    if not others or len(others) == len(cells):
        return False
    if has_tag_column:
        return True
    # The word "token" with a bare label is a row like any other, so the other names must not be types.
    return len(others) > 1 and all(cell[:1].isalpha() and not cell.isupper() for cell in others)
