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

from nereval.formats.shared.vocabulary import TOKEN_NAMES, names_tags, normal
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag, looks_like_tag

DOCSTART = "-DOCSTART-"
NOTE = "# nereval = "
"""A comment that carries what tag columns cannot: a sentence's id, text and metadata."""

_HEADERS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "gold", "pred", "prediction"}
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

    def without_first_line(self) -> "Stretch":
        return Stretch(self.lines[1:], "".join(self.text[1:].partition("\n")[1:]), self.ends_sentence)


def columns_in(texts: list[str], width: int) -> list[list[str]]:
    """The columns of some stretches' texts. Cells repeat, and one object for each saves time and memory."""
    columns: list[list[str]] = [[] for _ in range(width)]
    distinct: dict[str, str] = {}
    for start in range(0, len(texts), _SPLIT_TOGETHER):
        cells = "".join(texts[start : start + _SPLIT_TOGETHER]).replace("\n", "\t").split("\t")
        for index, column in enumerate(columns, 1):
            column += map(distinct.setdefault, own := cells[index::width], own)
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
    first, size = separators[1:].partition(b"\n")[0], separators.count(b"\n")
    tabs = (
        {first: size}
        if size and separators == (b"\n" + first) * size
        else Counter(separators.split(b"\n")[1:])
    )
    return Counter({len(found) + 1: size for found, size in tabs.items()})


def _stripped(text: str) -> str:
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
        self._pieces = pieces = [piece.replace(f"\ufeff{DOCSTART}", DOCSTART) for piece in pieces]
        for self._tabbed in (True, False):
            self._parts = [_parts_of(piece, tabbed=self._tabbed) for piece in pieces]
            marked = (f"\n{line}" for parts in self._parts for line in parts[1::2] if line.strip("\n"))
            widths = _widths(self._unmarked()) or _widths(marked)
            if 2 * widths[1] <= widths.total():
                break
        self._regular = len(widths) == 1
        # Lines with as many tabs as each other differ only in how many of their last cells are empty.
        self._padded = self._tabbed and len(widths) > 1 and 1 not in widths and self._have_equal_tabs()
        self._short_rows = self._tabbed and not self._padded and self._lack_only_links(widths)
        self.width = (
            max(widths)
            if self._padded or self._short_rows
            else max(widths, key=widths.__getitem__, default=0)
        )

    def _unmarked(self) -> Iterator[str]:
        """The lines that are neither blank nor marked, many to a text."""
        return ("".join(parts[::2]) for parts in self._parts)

    def _have_equal_tabs(self) -> bool:
        plain = (line for line in self._lines if line.strip(" \t") and not line.startswith(("#", DOCSTART)))
        return len({line.count("\t") for line in plain}) == 1

    def _lack_only_links(self, widths: Counter[int]) -> bool:
        """Whether all rows have their last tag in one column, after which only entities have more cells."""
        if len(widths) < 2 or min(widths) < 2:
            return False
        rows = (
            row.split("\t")[min(widths) - 1 :] for part in self._unmarked() for row in part.split("\n")[1:]
        )
        return all(
            is_tag(tag) and not (more and (tag == OUTSIDE or any(map(is_tag, more)))) for tag, *more in rows
        )

    @cached_property
    def _lines(self) -> list[str]:
        """The lines as they were written, by number."""
        return "".join(["\n", *self._pieces]).split("\n")

    @cached_property
    def _last_cells(self) -> set[str]:
        return {row.rpartition("\t")[2] for part in self._unmarked() for row in part.split("\n")[1:]}

    def __iter__(self) -> Iterator[Stretch | Remark | InputError]:
        number, follows_token = 1, False
        pairs = chain.from_iterable(zip_longest(parts[::2], parts[1::2]) for parts in self._parts)
        for stretch, after in pairs:
            lines = range(number, number := number + stretch.count("\n"))
            is_blank = after is not None and not after.strip("\n")
            if lines and self._regular:
                yield Stretch(lines, stretch, is_blank)
                follows_token = True
            else:
                for line, row in zip(lines, stretch.split("\n")[1:], strict=True):
                    yield (found := self._one_line(line, row, follows_token))
                    follows_token = isinstance(found, Stretch)
                yield from [BLANK] if is_blank else ()
            if is_blank:
                follows_token, number = False, number + len(after) + 1
            elif after:
                yield (found := self._one_line(number, after, follows_token))
                follows_token, number = isinstance(found, Stretch), number + 1

    def _one_line(self, number: int, row: str, follows_token: bool) -> Stretch | Remark | InputError:
        cells = row.split("\t")
        if len(cells) == 1 and not row.startswith("# ") and any(map(is_tag, spaced := row.split())):
            cells = spaced if len(spaced) == self.width else cells
        is_token = row[0] != "#" or any(map(is_tag, cells[1:]))
        if len(cells) == self.width and is_token and not row.startswith(_NOTES):
            return Stretch.of_line(number, cells)
        line = self._lines[number]
        if (self._padded and line.count("\t") >= self.width - 1) or (self._short_rows and is_tag(cells[-1])):
            cells += [""] * (self.width - len(cells))
        elif not self._tabbed and line[0] == " " and len(cells) == self.width - 1:
            cells.insert(0, " ")
        if line.startswith((DOCSTART, NOTE)) or (
            line[0] == "#" and not self._is_hashtag(cells, follows_token)
        ):
            return Remark(number, line)
        if len(cells) == self.width:
            return Stretch.of_line(number, cells)
        cause = f"{brief(line)} has {len(cells)} column(s), and the file's other lines have {self.width}."
        return InputError(
            cause, "Give every token the same columns, and check that the file is not cut off.", line=number
        )

    def _is_hashtag(self, cells: list[str], follows_token: bool) -> bool:
        """Within a sentence the columns suffice, so that a broken tag is an error and not a comment."""
        if not self._tabbed and len(cells) == self.width + 1 and cells[-1].startswith(("B-", "I-")):
            return not any(cell.endswith(("=", ":")) for cell in cells)
        if len(cells) != self.width or self.width == 1:
            is_tagged = any(cell == OUTSIDE or ("-" in cell and is_tag(cell)) for cell in cells[1:])
            return self._tabbed and is_tagged and " " not in cells[0]
        if any(is_tag(cell.strip()) for cell in cells[1:]) or cells[-1] in self._last_cells:
            return True
        if cells[0] == "#" or " " in cells[0]:
            return follows_token and self._tabbed
        return follows_token or (self.width == 2 and self._has_bare_labels)

    @cached_property
    def _has_bare_labels(self) -> bool:
        return OUTSIDE in self._last_cells and not any(
            "-" in cell and is_tag(cell) for cell in self._last_cells
        )


def is_header(cells: Sequence[str], reading: Reading) -> bool:
    """Whether a file's first row names its columns."""
    names = list(map(normal, cells))
    if any(looks_like_tag(cell.strip()) for cell in cells[1:]) or is_tag(cells[0].strip()):
        return False
    own = {
        normal(part) for name in reading.fields.values() for part in name.split(",") if not part.isdecimal()
    }
    # The word "token" with a bare label is a row like any other, so the other names must not be types.
    tagged = [name for name in names if names_tags(name) or re.match(r"ner|bio|iob|entity", name)]
    others = [cell for cell, name in zip(cells, names, strict=True) if name not in TOKEN_NAMES]
    are_names = all(cell[:1].isalpha() and not cell.isupper() for cell in others)
    has_tokens = 0 < len(others) < len(names) and (bool(tagged) or (are_names and len(others) > 1))
    is_usual = not _HEADERS.isdisjoint(names[1:]) or len(tagged) > 1
    return is_usual or not own.isdisjoint(names) or has_tokens
