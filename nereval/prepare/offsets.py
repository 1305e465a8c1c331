"""Offsets from one unit, or one spelling of a text, to code points in another."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from operator import add

from nereval.model.annotations import CODECS, Unit
from nereval.model.problems import InputError

Extent = tuple[int, int]
OffsetMap = Callable[[int, int], Extent]

WORD = re.compile(r"\S+")
_PIECE = re.compile(r"\w+|\S")
_SUBWORD_MARKS = re.compile(r"##|@@|[▁Ġ]")
_WIDE = {"utf16": re.compile("[\U00010000-\U0010ffff]"), "byte": re.compile("[^\0-\x7f]")}
_LONGEST_DIFF = 2000


def identity(start: int, end: int) -> Extent:
    """The map that changes nothing."""
    return start, end


def without_whitespace(text: str) -> str:
    """The text without any white space."""
    return "".join(text.split())


def loosely(text: str) -> str:
    """The text with case, white space and sub-word marks aside."""
    return _SUBWORD_MARKS.sub("", without_whitespace(text)).casefold()


def counts_code_points(text: str, unit: Unit) -> bool:
    """Whether offsets in a unit are, in this text, its code points."""
    return unit == "char" or (unit != "token" and (text.isascii() or not _WIDE[unit].search(text)))


def _wide_characters(text: str, unit: Unit) -> tuple[list[int], list[int]]:
    """The indexes of the characters that take several units, and the running sum of their extra units."""
    codec, size = CODECS[unit]
    found = list(_WIDE[unit].finditer(text))
    extra = (len(char[0].encode(codec, "surrogatepass")) // size - 1 for char in found)
    return [char.start() for char in found], list(accumulate(extra, initial=0))


def from_code_points(text: str, unit: Unit) -> OffsetMap:
    """From code points to UTF-16 units or bytes."""
    indexes, added = _wide_characters(text, unit)
    return lambda start, end: (
        start + added[bisect_left(indexes, start)],
        end + added[bisect_left(indexes, end)],
    )


def to_code_points(text: str, unit: Unit, tokens: Sequence[str] | None = None) -> OffsetMap:
    """From offsets in `unit` to code points. Those past the end stay past it, and stay apart."""
    if unit == "token":
        return _token_map(*locate_tokens(text, tokens), len(text))
    if counts_code_points(text, unit):
        return identity
    indexes, added = _wide_characters(text, unit)
    starts = list(map(add, indexes, added))

    def convert(offset: int) -> int:
        before = bisect_left(starts, offset)
        if before and offset - added[before] <= indexes[before - 1]:
            raise InputError(f"{unit} offset {offset} is inside the character {text[indexes[before - 1]]!r}.")
        return offset - added[before]

    return lambda start, end: (convert(start), convert(end))


def _token_map(starts: list[int], ends: list[int], length: int) -> OffsetMap:
    def move(start: int, end: int) -> Extent:
        first = starts[start] if start < len(starts) else length + start - len(starts)
        last = ends[end - 1] if end <= len(ends) else length + end - len(ends)
        return first, max(last, first + 1)

    return move


def locate_tokens(text: str, tokens: Sequence[str] | None) -> tuple[list[int], list[int]]:
    """Where each token starts and ends in the text. Without tokens, the words."""
    words = text.split() if tokens is None else tokens
    joined, starts, ends, position = " ".join(words), [], [], 0
    for word in words:
        starts.append(position)
        ends.append(position := position + len(word))
        position += 1
    if joined == text:
        return starts, ends
    if tokens is None:
        found = list(WORD.finditer(text))
        return [word.start() for word in found], [word.end() for word in found]
    move, position = respelling(joined, text), 0
    for index, token in enumerate(tokens):
        starts[index], position = move(starts[index], ends[index]) if token.strip() else (position, position)
        ends[index] = position
    return starts, ends


def respelling(source: str, target: str) -> OffsetMap:
    """From code points in one text to those in another spelling of it.

    Exact where the two differ only in white space; elsewhere a difference maps to what stands in its place.
    """
    if source == target:
        return identity
    if without_whitespace(source) == without_whitespace(target):
        marks = [[i for i, char in enumerate(text) if not char.isspace()] for text in (source, target)]
        here, starts = marks
        ends = [index + 1 for index in starts]
    else:
        here, starts, ends = _diff(source, target)

    def move(start: int, end: int) -> Extent:
        first, last = bisect_left(here, start), bisect_left(here, end) - 1
        if end > len(source) or first > last:
            new_start = starts[first] if first < len(here) else len(target) + max(0, start - len(source))
            return new_start, max(new_start + 1, len(target) + end - len(source) if end > len(source) else 0)
        new_start, new_end = starts[first], ends[last]
        # A stray space at an edge is part of what was annotated, and stays.
        new_start -= here[first] != start and target[new_start - 1 : new_start].isspace()
        new_end += here[last] != end - 1 and target[new_end : new_end + 1].isspace()
        return new_start, max(new_start, new_end)

    return move


def _diff(source: str, target: str) -> tuple[list[int], list[int], list[int]]:
    """For each visible character of the source: its index, and where its counterpart starts and ends."""
    marks = {index for found in _SUBWORD_MARKS.finditer(source) for index in range(*found.span())}
    old, new = (list(_PIECE.finditer(text)) for text in (source, target))
    here: list[int] = []
    starts: list[int] = []
    ends: list[int] = []
    spelt = [[piece[0].lower() for piece in side] for side in (old, new)]
    words = SequenceMatcher(None, spelt[0], spelt[1], autojunk=len(new) > _LONGEST_DIFF)
    for kind, i, j, k, m in words.get_opcodes():
        a = [index for piece in old[i:j] for index in range(*piece.span())]
        b = [index for piece in new[k:m] for index in range(*piece.span())]
        blocks = [(kind, 0, len(a), 0, len(b))]
        if kind == "replace" and len(a) + len(b) < _LONGEST_DIFF:
            letters = [source[x].lower() if x not in marks else "" for x in a], [target[x].lower() for x in b]
            blocks = list(SequenceMatcher(None, *letters, autojunk=False).get_opcodes())
        for _, a0, a1, b0, b1 in blocks:
            here += a[a0:a1]
            if a1 - a0 == b1 - b0:
                starts += b[b0:b1]
                ends += [index + 1 for index in b[b0:b1]]
            elif b1 > b0:
                starts += [b[b0]] * (a1 - a0)
                ends += [b[b1 - 1] + 1] * (a1 - a0)
            else:
                following = b[b0] if b0 < len(b) else new[m].start() if m < len(new) else len(target)
                starts += [following] * (a1 - a0)
                ends += [ends[-1] if ends else 0] * (a1 - a0)
    return here, starts, ends
