"""Offsets from one unit, or one spelling of a text, to code points in another."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from nereval.model.corpus import Document, Unit
from nereval.model.problems import InputError

Extent = tuple[int, int]
Move = Callable[[int, int], Extent]

WORD = re.compile(r"\S+")
_PIECE = re.compile(r"\w+|\S")
_SUBWORD_MARKS = re.compile(r"##|@@|[▁Ġ]")
_CODECS = {"utf16": ("utf-16-le", 2), "byte": ("utf-8", 1)}
_LONGEST_DIFF = 2000


def stay(start: int, end: int) -> Extent:
    """The move that changes nothing."""
    return start, end


def squeeze(text: str) -> str:
    """The text without any white space."""
    return "".join(text.split())


def loosely(text: str) -> str:
    """The text with case, white space and sub-word marks aside."""
    return _SUBWORD_MARKS.sub("", squeeze(text)).casefold()


def text_of(document: Document | None) -> str | None:
    """A document's text, or else its tokens joined by one space."""
    if document is None:
        return None
    return " ".join(document.tokens) if document.text is None and document.tokens else document.text


def unit_offsets(text: str, unit: Unit) -> Sequence[int]:
    """Where each code point starts, and the text ends, in UTF-16 units or bytes."""
    if unit == "char" or text.isascii():
        return range(len(text) + 1)
    codec, size = _CODECS[unit]
    widths = {char: len(char.encode(codec, "surrogatepass")) // size for char in set(text)}
    return list(accumulate(map(widths.__getitem__, text), initial=0))


def ruler(text: str, unit: Unit, tokens: Sequence[str] | None = None) -> Move:
    """From offsets in `unit` to code points. Those past the end stay past it, and stay apart."""
    if unit == "token":
        return _token_ruler(locate_tokens(text, tokens)[0], len(text))
    if unit == "char" or text.isascii():
        return stay
    offsets = unit_offsets(text, unit)

    def convert(offset: int) -> int:
        if offset >= offsets[-1]:
            return len(text) + offset - offsets[-1]
        index = bisect_left(offsets, offset)
        if offsets[index] != offset:
            raise InputError(f"{unit} offset {offset} is inside the character {text[index - 1]!r}.")
        return index

    return lambda start, end: (convert(start), convert(end))


def _token_ruler(extents: list[Extent], length: int) -> Move:
    def move(start: int, end: int) -> Extent:
        first = extents[start][0] if start < len(extents) else length + start - len(extents)
        last = extents[end - 1][1] if end <= len(extents) else length + end - len(extents)
        return first, max(last, first + 1)

    return move


def locate_tokens(text: str, tokens: Sequence[str] | None) -> tuple[list[Extent], list[int]]:
    """Each token's extent in the text, and which tokens are not in it. Without tokens, the words."""
    if tokens is None:
        return [word.span() for word in WORD.finditer(text)], []
    joined = " ".join(tokens)
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    extents = [(start, start + len(token)) for start, token in zip(starts, tokens, strict=False)]
    if joined == text:
        return extents, []
    move = respelling(joined, text)
    located = [
        move(*extent) if token.strip() else None for extent, token in zip(extents, tokens, strict=True)
    ]
    extents, position = [], 0
    for found in located:
        extents.append(found or (position, position))
        position = extents[-1][1]
    pairs = enumerate(zip(tokens, extents, strict=True))
    return extents, [
        i for i, (token, (a, b)) in pairs if token != text[a:b] and loosely(token) != loosely(text[a:b])
    ]


def respelling(source: str, target: str) -> Move:
    """From code points in one text to those in another spelling of it.

    Exact where the two differ only in white space; elsewhere a difference takes the place of its like.
    """
    if source == target:
        return stay
    if squeeze(source) == squeeze(target):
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
    """For each visible character of the source: its index, and where its like starts and ends."""
    marks = {index for found in _SUBWORD_MARKS.finditer(source) for index in range(*found.span())}
    ours, theirs = (list(_PIECE.finditer(text)) for text in (source, target))
    here: list[int] = []
    starts: list[int] = []
    ends: list[int] = []
    spelt = [[piece[0].lower() for piece in side] for side in (ours, theirs)]
    words = SequenceMatcher(None, spelt[0], spelt[1], autojunk=len(theirs) > _LONGEST_DIFF)
    for kind, i, j, k, m in words.get_opcodes():
        a = [index for piece in ours[i:j] for index in range(*piece.span())]
        b = [index for piece in theirs[k:m] for index in range(*piece.span())]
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
                following = b[b0] if b0 < len(b) else theirs[m].start() if m < len(theirs) else len(target)
                starts += [following] * (a1 - a0)
                ends += [ends[-1] if ends else 0] * (a1 - a0)
    return here, starts, ends
