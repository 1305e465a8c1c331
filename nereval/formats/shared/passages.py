"""A document's text, put together from the parts that a file gives with their offsets."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nereval.model.annotations import CODECS, Unit
from nereval.model.problems import InputError

_FREE_GAP = 2**20
_GAP_PER_CHARACTER = 100
"""A file's gaps may add up to the free gap, and this much more for each character of its passages."""


class Passage(NamedTuple):
    offset: int
    text: str
    line: int | None


class Quote(NamedTuple):
    """What an annotation says is at some offsets."""

    start: int
    end: int
    text: str


class Fitted(NamedTuple):
    text: str
    quoted: int
    """How many quotes are at their offsets."""
    moved: bool
    """The passages are one space apart, and not at their offsets."""


def size_in(text: str, unit: Unit) -> int:
    """A text's length in code points, UTF-16 units or bytes."""
    if unit == "char" or text.isascii():
        return len(text)
    codec, size = CODECS[unit]
    return len(text.encode(codec)) // size


class TextBuilder:
    """Fills the gaps between passages with spaces, as many as the size of one file justifies."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._gap_left = _FREE_GAP

    def text(self, passages: Iterable[Passage]) -> str:
        """The text with each passage at its offset."""
        parts = []
        reached = 0
        for offset, text, line in sorted(passages, key=lambda passage: passage.offset):
            gap = offset - reached
            self._gap_left += _GAP_PER_CHARACTER * len(text) - gap
            if gap < 0:
                cause = f"the passage starts at offset {offset}, and the one before it ends at {reached}."
                raise InputError(cause, "Count every offset from the start of the document.", line=line)
            if self._gap_left < 0:
                cause = f"the passage starts at offset {offset}, far past the text before it."
                raise InputError(cause, "Correct the offset.", line=line)
            parts.append(" " * gap + text)
            reached = offset + size_in(text, self._unit)
        return "".join(parts)

    def fitted(self, passages: Sequence[Passage], quotes: Sequence[Quote]) -> Fitted:
        """The text with the passages at their offsets, or one space apart if more quotes are found so.

        Some of BC5CDR's offsets count the characters of `&apos;` in the title, and its annotations do not.
        """
        joined_text = " ".join(passage.text for passage in passages)
        joined = Fitted(joined_text, self._quoted(joined_text, quotes), moved=True)
        try:
            text = self.text(passages)
        except InputError:
            if joined.quoted < len(quotes):
                raise
            return joined
        quoted = joined.quoted if text == joined.text else self._quoted(text, quotes)
        return Fitted(text, quoted, moved=False) if quoted >= joined.quoted else joined

    def _quoted(self, text: str, quotes: Sequence[Quote]) -> int:
        codec, size = CODECS[self._unit]
        data = text.encode(codec)
        return sum(data[size * start : size * end] == quoted.encode(codec) for start, end, quoted in quotes)
