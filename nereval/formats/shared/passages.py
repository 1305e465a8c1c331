"""A document's text, put together from the parts that a file gives with their offsets."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nereval.model.annotations import CODECS, Unit
from nereval.model.problems import InputError

_FREE_GAP = 2**20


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


def size_in(text: str, unit: Unit) -> int:
    """A text's length in code points, UTF-16 units or bytes."""
    if unit == "char" or text.isascii():
        return len(text)
    codec, size = CODECS[unit]
    return len(text.encode(codec)) // size


class TextBuilder:
    """Fills the gaps between passages with spaces, as many as the size of one file justifies."""

    def __init__(self, unit: Unit) -> None:
        self._unit, self._gap_left = unit, _FREE_GAP

    def text(self, passages: Iterable[Passage]) -> str:
        parts, reached = list[str](), 0
        for offset, text, line in sorted(passages, key=lambda passage: passage.offset):
            self._gap_left += 100 * len(text) - (offset - reached)
            if offset < reached:
                cause = f"the passage starts at offset {offset}, and the one before it ends at {reached}."
                raise InputError(cause, "Count every offset from the start of the document.", line=line)
            if self._gap_left < 0:
                cause = f"the passage starts at offset {offset}, far past the text before it."
                raise InputError(cause, "Correct the offset.", line=line)
            parts += " " * (offset - reached), text
            reached = offset + size_in(text, self._unit)
        return "".join(parts)

    def fitted(self, passages: Sequence[Passage], quotes: Sequence[Quote]) -> Fitted:
        """The text with the passages at their offsets, or one space apart if more quotes are found so.

        Some of BC5CDR's offsets count the characters of `&apos;` in the title, and its annotations do not.
        """
        joined = " ".join(passage.text for passage in passages)
        if_joined = self._quoted(joined, quotes)
        try:
            text = self.text(passages)
        except InputError:
            if if_joined < len(quotes):
                raise
            return Fitted(joined, if_joined, True)
        as_stated = if_joined if text == joined else self._quoted(text, quotes)
        return Fitted(text, as_stated, False) if as_stated >= if_joined else Fitted(joined, if_joined, True)

    def _quoted(self, text: str, quotes: Sequence[Quote]) -> int:
        codec, size = CODECS[self._unit]
        data = text.encode(codec)
        return sum(data[size * start : size * end] == quoted.encode(codec) for start, end, quoted in quotes)
