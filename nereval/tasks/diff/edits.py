"""Where the characters of a text are after an edit."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from nereval.prepare.offsets import Extent
from nereval.prepare.search import cuts_word

_WORD = re.compile(r"\w+|\S")
_SENTENCE_ENDS = frozenset(".!?。！？")
_MOST_CELLS = 10**8
"""The longest common subsequence takes a bit of memory for each pair of items."""
_LONG_RUN = 8


class _Run(NamedTuple):
    """Items that are equal in two sequences: where they start in each, and how many they are."""

    old: int
    new: int
    size: int


def _equal_runs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[_Run]:
    """What two sequences share, in order. The last run is empty, and at the end of both."""
    if len(old) * len(new) <= _MOST_CELLS:
        return [_Run(*block) for block in Indel.opcodes(old, new).as_matching_blocks()]
    # Levenshtein's alignment needs little memory, and is fast where the edits are few. It replaces
    # items that could have matched, so only its long runs are kept, and the gaps are aligned again.
    runs = [_Run(*block) for block in Levenshtein.opcodes(old, new, score_hint=64).as_matching_blocks()]
    if len(runs) == 1:
        return runs
    least = min(_LONG_RUN, median(run.size for run in runs[:-1]))
    long_runs = [run for run in runs[:-1] if run.size >= least]
    found = []
    old_at = new_at = 0
    for run in [*long_runs, runs[-1]]:
        in_gap = _equal_runs(old[old_at : run.old], new[new_at : run.new])[:-1]
        found += [_Run(old_at + inner.old, new_at + inner.new, inner.size) for inner in in_gap]
        found.append(run)
        old_at, new_at = run.old + run.size, run.new + run.size
    return found


class _Words:
    """A text's words and punctuation marks."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.words: list[str] = _WORD.findall(text)
        self.starts = [word.start() for word in _WORD.finditer(text)]
        self.starts.append(len(text))

    def at(self, position: int) -> int:
        """The index of the word at a position."""
        return bisect_right(self.starts, position) - 1

    def is_sentence_edge(self, word: int) -> bool:
        """Whether the text, a line or a sentence starts or ends just before a word."""
        if word in (0, len(self.words)) or self.words[word - 1] in _SENTENCE_ENDS:
            return True
        return "\n" in self._text[self.starts[word - 1] : self.starts[word]]


def _kept_words(old: _Words, new: _Words) -> list[_Run]:
    """The runs of kept words, between two empty runs.

    Many alignments keep as many words. This one has few separate edits, at the edges of sentences if it can.
    """
    first, last = _Run(0, 0, 0), _Run(len(old.words), len(new.words), 0)
    runs = _with_fewer_gaps([first, *_equal_runs(old.words, new.words)], old.words, new.words)
    for index in range(len(runs) - 1):
        before, after = runs[index : index + 2]
        shift = _shift_to_edges(before, after, old, new)
        runs[index] = before._replace(size=before.size + shift)
        runs[index + 1] = _Run(after.old + shift, after.new + shift, after.size - shift)
    return [first, *(run for run in runs if run.size), last]


def _with_fewer_gaps(runs: Sequence[_Run], old: Sequence[str], new: Sequence[str]) -> list[_Run]:
    """Join a run to its neighbour, where the words beside that neighbour are equal too."""

    def are_equal(old_at: int, new_at: int, size: int) -> bool:
        return all(old[old_at + step] == new[new_at + step] for step in range(size))

    joined = [runs[0]]
    for run in runs[1:]:
        while len(joined) > 1 and are_equal(run.old - (size := joined[-1].size), run.new - size, size):
            joined.pop()
            run = _Run(run.old - size, run.new - size, run.size + size)
        last = joined[-1]
        is_at_end = (run.old + run.size, run.new + run.size) == (len(old), len(new))
        if not is_at_end and are_equal(last.old + last.size, last.new + last.size, run.size):
            joined[-1] = last._replace(size=last.size + run.size)
        else:
            joined.append(run)
    return joined


def _shift_to_edges(before: _Run, after: _Run, old: _Words, new: _Words) -> int:
    """By how many words to move what was only deleted, or only inserted, so that it is whole sentences."""
    deleted, inserted = (before.old + before.size, after.old), (before.new + before.size, after.new)
    if (deleted[0] == deleted[1]) == (inserted[0] == inserted[1]):
        return 0
    text, (start, end) = (new, inserted) if deleted[0] == deleted[1] else (old, deleted)
    least = most = 0
    while -least < before.size and text.words[start + least - 1] == text.words[end + least - 1]:
        least -= 1
    while most < after.size and text.words[start + most] == text.words[end + most]:
        most += 1
    nearest_first = sorted(range(least, most + 1), key=abs)
    return max(
        nearest_first, key=lambda by: text.is_sentence_edge(start + by) + text.is_sentence_edge(end + by)
    )


class Edit:
    """Two texts, aligned word by word, and letter by letter where words differ.

    >>> edit = Edit("Jon left Oslo", "In May, John left")
    >>> edit.carried(0, 3)[0], edit.carried(9, 13)
    ((8, 12), [])
    """

    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.new = new
        self._old_words = _Words(old)
        self._new_words = _Words(new)
        self._runs = _kept_words(self._old_words, self._new_words)
        self._old_firsts = [run.old for run in self._runs]
        self._new_firsts = [run.new for run in self._runs]
        self._letters: dict[int, dict[int, int]] = {}

    def unchanged(self, start: int, end: int) -> Extent | None:
        """Where a stretch is now, if its first and last words were kept."""
        first, last = self._in_kept_word(start), self._in_kept_word(end - 1)
        return None if first is None or last is None else (first, last + 1)

    def carried(self, start: int, end: int) -> list[Extent]:
        """Where a stretch may be now: as whole words if it was so, and as just the characters that remain.

        It is nowhere if over half of its characters were deleted or replaced, or if it lost some and is
        no more than half like the words in its place.
        """
        if extent := self.unchanged(start, end):
            return [extent]
        visible = [at for at, char in enumerate(self.old[start:end], start) if not char.isspace()]
        kept = [position for position in map(self._position, visible) if position is not None]
        if not kept or 2 * len(kept) < len(visible):
            return []
        first, last = kept[0], kept[-1] + 1
        while cuts_word(self.new, first) and not cuts_word(self.old, start):
            first -= 1
        while cuts_word(self.new, last) and not cuts_word(self.old, end):
            last += 1
        now = sum(not char.isspace() for char in self.new[first:last])
        if len(kept) < len(visible) and 4 * len(kept) <= len(visible) + now:
            return []
        with_spaces = max(0, first - (visible[0] - start)), last + (end - 1 - visible[-1])
        return [with_spaces, (first, last), (kept[0], kept[-1] + 1)]

    def beside_neighbours(self, start: int, end: int) -> Iterator[Extent]:
        """Where a stretch's string still stands beside the word that came before it, or after it.

        Of a word that was doubled, the alignment may have kept the other copy.
        """
        for word in (self._old_words.at(start) - 1, self._old_words.at(end - 1) + 1):
            shift = self._shift_of(word)
            if (
                shift is not None
                and start + shift >= 0
                and self.new.startswith(self.old[start:end], start + shift)
            ):
                yield start + shift, end + shift

    def _shift_of(self, word: int) -> int | None:
        """How far a word moved, if it was kept. The text's start and end count as words."""
        if word < 0:
            return 0
        if word >= len(self._old_words.words):
            return len(self.new) - len(self.old)
        start = self._old_words.starts[word]
        position = self._in_kept_word(start)
        return None if position is None else position - start

    def is_inserted(self, position: int) -> bool:
        """Whether a position of the new text is in a word that stands for none of the old."""
        word = self._new_words.at(position)
        run = self._runs[bisect_right(self._new_firsts, word) - 1]
        return word >= run.new + run.size

    def _in_kept_word(self, position: int) -> int | None:
        if position >= len(self.old) or self.old[position].isspace():
            return None
        word = self._old_words.at(position)
        run = self._runs[bisect_right(self._old_firsts, word) - 1]
        if word >= run.old + run.size:
            return None
        return self._new_words.starts[run.new + word - run.old] + position - self._old_words.starts[word]

    def _position(self, position: int) -> int | None:
        """Where a character is now."""
        found = self._in_kept_word(position)
        if found is not None:
            return found
        gap = bisect_right(self._old_firsts, self._old_words.at(position)) - 1
        if gap not in self._letters:
            self._letters[gap] = self._letters_between(self._runs[gap], self._runs[gap + 1])
        return self._letters[gap].get(position)

    def _letters_between(self, before: _Run, after: _Run) -> dict[int, int]:
        """The new positions of the characters that remain, case aside, between two runs of kept words."""
        old_starts, new_starts = self._old_words.starts, self._new_words.starts
        old_first, new_first = old_starts[before.old + before.size], new_starts[before.new + before.size]
        old = [char.lower() for char in self.old[old_first : old_starts[after.old]]]
        new = [char.lower() for char in self.new[new_first : new_starts[after.new]]]
        return {
            old_first + run.old + step: new_first + run.new + step
            for run in _equal_runs(old, new)
            for step in range(run.size)
        }
