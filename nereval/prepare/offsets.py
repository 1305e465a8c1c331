"""Offsets from one unit, or one spelling of a text, to code points in another."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import accumulate
from operator import add

from nereval.model.annotations import CODECS, Unit
from nereval.model.problems import InputError

Extent = tuple[int, int]
OffsetMap = Callable[[int, int], Extent]

MASK = "*"
"""What a corpus has in place of the characters that it may not publish."""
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


def _decomposed(text: str) -> str:
    """The text without white space, in the one form that all of Unicode's normal forms of it share."""
    return without_whitespace(unicodedata.normalize("NFKD", text))


def differ_only_in_masks(one: str, other: str) -> bool:
    """Whether two texts are equally long, and one has `*` wherever they differ."""
    if len(one) != len(other) or (MASK not in one and MASK not in other):
        return False
    return all(a == b or MASK in (a, b) for a, b in zip(one, other, strict=True))


def are_same_text(one: str, other: str) -> bool:
    """Whether two texts differ at most in white space and Unicode normalisation, or in masks."""
    return one == other or _decomposed(one) == _decomposed(other) or differ_only_in_masks(one, other)


def loosely(text: str) -> str:
    """The text with case, white space and sub-word marks aside."""
    return _SUBWORD_MARKS.sub("", without_whitespace(text)).casefold()


def counts_code_points(text: str, unit: Unit) -> bool:
    """Whether offsets in a unit are, in this text, its code points."""
    if unit == "token":
        return False
    return unit == "char" or text.isascii() or not _WIDE[unit].search(text)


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
    joined = " ".join(words)
    starts, ends = [], []
    position = 0
    for word in words:
        starts.append(position)
        position += len(word)
        ends.append(position)
        position += 1
    if joined == text:
        return starts, ends
    if tokens is None:
        found = list(WORD.finditer(text))
        return [word.start() for word in found], [word.end() for word in found]
    move = respelling(joined, text)
    for index, token in enumerate(tokens):
        if token.strip():
            starts[index], ends[index] = move(starts[index], ends[index])
        else:  # a blank token takes no room, and stands where the one before it ends
            starts[index] = ends[index] = ends[index - 1] if index else 0
    return starts, ends


def respelling(source: str, target: str) -> OffsetMap:
    """From code points in one text to those in another spelling of it.

    Exact where the two are the same text; elsewhere a difference maps to what stands in its place.
    """
    if source == target:
        return identity
    if without_whitespace(source) == without_whitespace(target):
        starts = _visible_indexes(target)
        ends = [start + 1 for start in starts]
        return _Respelling(source, target, _visible_indexes(source), starts, ends).move
    if _decomposed(source) == _decomposed(target):
        return _renormalised(source, target).move
    return identity if differ_only_in_masks(source, target) else _diff(source, target).move


def _visible_indexes(text: str) -> list[int]:
    return [index for index, char in enumerate(text) if not char.isspace()]


@dataclass(frozen=True, slots=True)
class _Respelling:
    """For each visible character of the source: its index, and where its counterpart starts and ends."""

    source: str
    target: str
    indexes: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)

    def add(self, old: list[int], new: list[int], following: int) -> None:
        """Note that the characters at `old` became those at `new`, or were deleted before `following`."""
        if len(old) == len(new):
            starts, ends = new, [index + 1 for index in new]
        elif new:
            starts, ends = [new[0]] * len(old), [new[-1] + 1] * len(old)
        else:
            end_before = self.ends[-1] if self.ends else 0
            starts, ends = [following] * len(old), [end_before] * len(old)
        self.indexes.extend(old)
        self.starts.extend(starts)
        self.ends.extend(ends)

    def move(self, start: int, end: int) -> Extent:
        first = bisect_left(self.indexes, start)
        last = bisect_left(self.indexes, end) - 1
        if end > len(self.source) or first > last:
            return self._move_blank_or_past(start, end, first)
        new_start, new_end = self.starts[first], self.ends[last]
        # A stray space at an edge is part of what was annotated, and stays.
        if self.indexes[first] != start and self.target[new_start - 1 : new_start].isspace():
            new_start -= 1
        if self.indexes[last] != end - 1 and self.target[new_end : new_end + 1].isspace():
            new_end += 1
        return new_start, max(new_start, new_end)

    def _move_blank_or_past(self, start: int, end: int, first: int) -> Extent:
        """A span of white space gets one character. One that ends past the text stays as far past it."""
        source_length, target_length = len(self.source), len(self.target)
        if first < len(self.indexes):
            new_start = self.starts[first]
        else:
            new_start = target_length + max(0, start - source_length)
        if end <= source_length:
            return new_start, new_start + 1
        return new_start, max(new_start + 1, target_length + end - source_length)


def _renormalised(source: str, target: str) -> _Respelling:
    """Match two texts through the code points that their characters decompose into."""
    origins = [index for index, char in enumerate(target) for _ in _decomposed(char)]
    found = _Respelling(source, target)
    position = 0
    for index, char in enumerate(source):
        if size := len(_decomposed(char)):
            found.indexes.append(index)
            found.starts.append(origins[position])
            position += size
            found.ends.append(origins[position - 1] + 1)
    return found


def _diff(source: str, target: str) -> _Respelling:
    """Match two texts word by word, and then letter by letter where a short run of words differs."""
    marks = set(_indexes_in(_SUBWORD_MARKS.finditer(source)))
    found = _Respelling(source, target)
    for old, new, after, is_replaced in _matched_words(source, target):
        if not is_replaced or len(old) + len(new) >= _LONGEST_DIFF:
            found.add(old, new, after)
            continue
        old_letters = ["" if index in marks else source[index].lower() for index in old]
        new_letters = [target[index].lower() for index in new]
        letters = SequenceMatcher(None, old_letters, new_letters, autojunk=False)
        for _, old_start, old_end, new_start, new_end in letters.get_opcodes():
            following = new[new_end] if new_end < len(new) else after
            found.add(old[old_start:old_end], new[new_start:new_end], following)
    return found


def _matched_words(source: str, target: str) -> Iterator[tuple[list[int], list[int], int, bool]]:
    """Runs of words that stand for each other.

    Each is its characters' indexes in both texts, where the target's next word starts, and whether other
    words replace the source's.
    """
    old, new = list(_PIECE.finditer(source)), list(_PIECE.finditer(target))
    old_words = [word[0].lower() for word in old]
    new_words = [word[0].lower() for word in new]
    words = SequenceMatcher(None, old_words, new_words, autojunk=len(new) > _LONGEST_DIFF)
    for kind, old_start, old_end, new_start, new_end in words.get_opcodes():
        after = new[new_end].start() if new_end < len(new) else len(target)
        yield (
            _indexes_in(old[old_start:old_end]),
            _indexes_in(new[new_start:new_end]),
            after,
            kind == "replace",
        )


def _indexes_in(matches: Iterable[re.Match[str]]) -> list[int]:
    return [index for match in matches for index in range(*match.span())]
