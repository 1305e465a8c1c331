"""Where strings occur in a text."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from itertools import product
from typing import Any

from nereval.prepare.offsets import Extent, without_whitespace

_FEW_STRINGS = 500
"""Up to this many, a search of the whole text for each string is the faster way."""
# Scripts that are written without spaces, or that attach particles, have a word boundary anywhere.
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
_EMOJI_MARKS = "\ufe0e\ufe0f\u20e3"
"""Combining marks that make an emoji of the character before them, and are no part of the next word."""


@cache
def _is_letter(char: str) -> bool:
    if char in _EMOJI_MARKS:
        return False
    return (char.isalnum() or unicodedata.category(char)[0] == "M") and not re.match(_UNSPACED, char)


def cuts_word(text: str, offset: int) -> bool:
    """Whether an offset falls between two letters or digits of one word."""
    return 0 < offset < len(text) and _is_letter(text[offset - 1]) and _is_letter(text[offset])


def _find_all(text: str, strings: Collection[str]) -> dict[str, list[int]]:
    """Where each string starts in the text."""
    if len(strings) > _FEW_STRINGS:
        return _find_by_trie(text, strings)
    found: dict[str, list[int]] = {string: [] for string in strings}
    for string, starts in found.items():
        start = text.find(string)
        while start >= 0:
            starts.append(start)
            start = text.find(string, start + 1)
    return found


def _find_by_trie(text: str, strings: Collection[str]) -> dict[str, list[int]]:
    """One walk of a trie from each position costs the same however many strings there are."""
    found: dict[str, list[int]] = {string: [] for string in strings}
    # A node maps each next character to a node, and None to the starts of the string that ends there.
    trie: dict[str | None, Any] = {}
    for string, starts in found.items():
        node = trie
        for char in string:
            node = node.setdefault(char, {})
        node[None] = starts
    for start in range(len(text)):
        node, end = trie, start
        while node := node.get(text[end : end + 1], {}):
            end += 1
            if None in node:
                node[None].append(start)
    return found


def _fold(text: str) -> str:
    return unicodedata.normalize("NFD", text.casefold())


class SearchedText:
    """One document's text, with the places that its spans have taken so far."""

    def __init__(self, text: str, strings: set[str]) -> None:
        self._text = text
        self._exact = _find_all(text, strings)
        self._covered = bytearray(len(text))
        self._taken: set[tuple[int, int, str | None]] = set()
        self._best: dict[str, list[Extent]] = {}
        self._free: dict[tuple[str, str | None], Iterator[Extent]] = {}

    def take(self, start: int, end: int, kind: str | None) -> None:
        """Note that a span of that type is there."""
        self._taken.add((start, end, kind))
        self._covered[start:end] = b"\1" * len(self._covered[start:end])

    def find(self, string: str, kind: str | None) -> Extent | None:
        """The string's best free occurrence.

        One that was passed over never becomes free, so the search resumes.
        """
        if not string:
            return None
        remaining = self._free.setdefault((string, kind), self._occurrences(string, kind))
        return next(remaining, None)

    def whole_words(self, string: str) -> list[Extent]:
        """Where the string stands as written, without cutting a word."""
        extents = ((start, start + len(string)) for start in self._exact.get(string, ()))
        return [extent for extent in extents if not any(cuts_word(self._text, edge) for edge in extent)]

    def is_free(self, start: int, end: int) -> bool:
        """Whether no span touches a stretch."""
        return self._covered.find(1, start, end) < 0

    def nearest(self, string: str, offset: int) -> Extent | None:
        """Of the string's best occurrences, the one that starts closest to an offset."""
        if string not in self._best:
            anywhere = self._as_written(string) or self._loosely(string)
            self._best[string] = self.whole_words(string) or anywhere
        extents = self._best[string]
        after = bisect_left(extents, (offset, 0))
        neighbours = extents[max(0, after - 1) : after + 1]
        return min(neighbours, key=lambda extent: abs(extent[0] - offset), default=None)

    @cached_property
    def _loose(self) -> tuple[list[int], dict[str, list[int]]]:
        """Each folded character's index in the text, and where each folded string starts among those."""
        folded = ["" if char.isspace() else _fold(char) for char in self._text]
        indexes = [index for index, letters in enumerate(folded) for _ in letters]
        strings = {_fold(without_whitespace(string)) for string in self._exact}
        return indexes, _find_all("".join(folded), strings)

    def _as_written(self, string: str) -> list[Extent]:
        return [(start, start + len(string)) for start in self._exact[string]]

    def _loosely(self, string: str) -> list[Extent]:
        indexes, starts = self._loose
        folded = _fold(without_whitespace(string))
        return [(indexes[at], indexes[at + len(folded) - 1] + 1) for at in starts[folded]]

    def _occurrences(self, string: str, kind: str | None) -> Iterator[Extent]:
        yield from self._best_first(self._as_written(string), kind)
        yield from self._best_first(self._loosely(string), kind)

    def _best_first(self, extents: list[Extent], kind: str | None) -> Iterator[Extent]:
        for may_cut, may_nest in product((False, True), repeat=2):
            for start, end in extents:
                if (start, end, kind) in self._taken or not (may_nest or self.is_free(start, end)):
                    continue
                if may_cut or not (cuts_word(self._text, start) or cuts_word(self._text, end)):
                    yield start, end
