"""The search for unmarked strings in a large corpus of texts, on NumPy's arrays.

It finds what `gap_search.py` finds, several times faster. Strings are compared by a 64-bit hash, so a
false match has a chance of about one in ten million in a corpus of 100,000 documents.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nereval.prepare.search import cuts_word
from nereval.tasks.check.marks import Marks, Place
from nereval.tasks.check.phrases import BREAK

Array = NDArray[Any]

_CHARACTERS_A_BATCH = 100_000
_BASE = 0x9E3779B97F4A7C15
_UNKNOWN, _LETTER, _OTHER = range(3)
_BUCKET_SHIFT = np.uint64(44)


class _Alphabet:
    """What all texts share: which characters are letters, and the powers of the hash's base."""

    def __init__(self) -> None:
        self._kinds = np.zeros(0x110000, np.uint8)
        self._powers = self._inverses = np.zeros(0, np.uint64)

    def are_letters(self, codes: Array) -> Array:
        kinds = self._kinds.take(codes)
        if not kinds.all():
            for code in np.unique(codes[kinds == _UNKNOWN]).tolist():
                self._kinds[code] = _LETTER if cuts_word(2 * chr(code), 1) else _OTHER
            kinds = self._kinds.take(codes)
        return np.equal(kinds, _LETTER)

    def powers(self, size: int) -> tuple[Array, Array]:
        """The base's powers from its square, and its inverse's from the first."""
        if size > len(self._powers):
            self._powers = np.full(size, _BASE, np.uint64).cumprod() * np.uint64(_BASE)
            self._inverses = np.full(size, pow(_BASE, -1, 2**64), np.uint64).cumprod()
        return self._powers[:size], self._inverses[:size]


def _codes(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _end_of(string: str, text: str, start: int) -> int:
    """Where an occurrence of a string ends. A CRLF in it stands for one of the string's spaces."""
    end = start + len(string)
    while (at := text.find("\r\n", start, end + 1)) >= 0:
        start, end = at + 2, end + 1
    return end


class _Words:
    """Where a text's words start and end, as `words_of` cuts them, and the hash of any stretch."""

    def __init__(self, texts: Sequence[str], alphabet: _Alphabet) -> None:
        text = BREAK.join([*texts, ""])
        codes = _codes(text.replace("\r", " ").replace("\n", " "))
        letters = alphabet.are_letters(codes)
        edges = np.concatenate(([True], ~(letters[:-1] & letters[1:]), [True]))
        visible = codes != ord(" ")
        self.starts = np.flatnonzero(visible & edges[:-1])
        self.ends = np.flatnonzero(visible & edges[1:]) + 1
        self.are_breaks = codes[self.starts] == ord(BREAK)
        powers, self._inverses = alphabet.powers(len(codes))
        if "\r\n" in text:
            # CRLF is one space, so its first half adds nothing to a hash and takes no power.
            given = _codes(text)
            counts = np.append((given[:-1] != ord("\r")) | (given[1:] != ord("\n")), True)
            ranks = np.cumsum(counts) - counts
            powers, self._inverses = powers[ranks] * counts, self._inverses[ranks]
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum(codes * powers, out=self._sums[1:])

    def hashes(self, starts: Array, ends: Array) -> Array:
        hashes: Array = (self._sums[ends] - self._sums[starts]) * self._inverses[starts]
        return hashes

    def are_outside(self, starts: Array, ends: Array) -> Array:
        """For each word, whether it is no break and none of those stretches touches it."""
        size = len(self.starts) + 1
        opened = np.bincount(np.searchsorted(self.ends, starts, "right"), minlength=size)
        closed = np.bincount(np.searchsorted(self.starts, ends), minlength=size)
        are_outside: Array = (np.cumsum(opened - closed)[:-1] == 0) & ~self.are_breaks
        return are_outside


class _Prefixes:
    """The hashes of each string's first word, its first two words, and so on."""

    def __init__(self, strings: Sequence[str], alphabet: _Alphabet) -> None:
        words = _Words(strings, alphabet)
        offsets = _offsets(strings)
        owners = np.cumsum(words.are_breaks)[~words.are_breaks]
        ends = words.ends[~words.are_breaks]
        self._hashes, rows = np.unique(words.hashes(offsets[owners], ends), return_inverse=True)
        is_whole = ends == offsets[owners + 1] - 1
        self.string = np.full(len(self._hashes), -1)
        """The index of the string that each prefix is the whole of, or -1."""
        self.string[rows[is_whole]] = owners[is_whole]
        self.goes_on = np.zeros(len(self._hashes), bool)
        self.goes_on[rows[~is_whole]] = True
        buckets = np.bincount((self._hashes >> _BUCKET_SHIFT).astype(np.intp), minlength=2**20)
        self._first_in_bucket = np.minimum(buckets.cumsum() - buckets, len(self._hashes) - 1).astype(np.int32)

    def look_up(self, hashes: Array) -> tuple[Array, Array]:
        """Which hashes are a prefix's, and the rows of those. Most need no binary search, which is slow."""
        rows = self._first_in_bucket[(hashes >> _BUCKET_SHIFT).astype(np.intp)]
        later = np.flatnonzero(self._hashes[rows] < hashes)
        rows[later] = np.minimum(np.searchsorted(self._hashes, hashes[later]), len(self._hashes) - 1)
        is_known = self._hashes[rows] == hashes
        return is_known, rows[is_known]

    def find(self, words: _Words, is_free: Array) -> Iterator[tuple[Array, Array]]:
        """The indexes of the strings that free words make up, and their offsets: one word, two, and so on."""
        last = np.flatnonzero(is_free)
        starts = words.starts[last]
        while len(last):
            is_known, rows = self.look_up(words.hashes(starts, words.ends[last]))
            starts, last, strings = starts[is_known], last[is_known], self.string[rows]
            yield strings[strings >= 0], starts[strings >= 0]
            goes_on = self.goes_on[rows] & is_free[last + 1]
            starts, last = starts[goes_on], last[goes_on] + 1


def _offsets(texts: Sequence[str]) -> Array:
    """Where each text starts when a break follows each, and where the last break ends."""
    return np.concatenate(([0], np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)))


class ArraySearch:
    """The occurrences of some strings outside the spans. Offsets within count through all the texts."""

    def __init__(self, parts: Sequence[Marks], strings: Sequence[str]) -> None:
        self._strings = strings
        self._parts = [part for part in parts for _ in part.contents]
        self._docids = [docid for part in parts for docid in part.contents]
        texts = [text for part in parts for text in part.contents.values()]
        self._offsets = _offsets(texts)
        found = [(np.zeros(0, np.int64), np.zeros(0, np.int64)), *self._search(texts, *self._covered(parts))]
        self._found, self._starts = map(np.concatenate, zip(*found, strict=True))

    def _covered(self, parts: Sequence[Marks]) -> tuple[Array, Array]:
        """The starts and the ends of what is not to be searched, in the order of the starts."""
        documents: list[int] = []
        starts: list[int] = []
        ends: list[int] = []
        first = 0
        for part in parts:
            numbers = dict(zip(part.contents, range(first, first + len(part.contents)), strict=True))
            first += len(numbers)
            docids, own_starts, own_ends = part.covered()
            documents += map(numbers.get, docids, repeat(-1))
            starts += own_starts
            ends += own_ends
        columns = np.array([documents, starts, ends], np.int64)
        columns = columns[:, columns[0] >= 0]
        bases, limits = self._offsets[columns[0]], self._offsets[columns[0] + 1] - 1
        extents = np.clip(columns[1:] + bases, bases, limits)
        extents = extents[:, extents[0] < extents[1]]
        order = np.argsort(extents[0], kind="stable")
        return extents[0][order], extents[1][order]

    def _search(self, texts: list[str], starts: Array, ends: Array) -> Iterator[tuple[Array, Array]]:
        alphabet = _Alphabet()
        prefixes = _Prefixes(self._strings, alphabet)
        cuts = np.searchsorted(self._offsets, np.arange(0, self._offsets[-1], _CHARACTERS_A_BATCH))
        for first, after in pairwise(sorted({*cuts.tolist(), len(texts)})):
            base = self._offsets[first]
            own = slice(*np.searchsorted(starts, [base, self._offsets[after]]))
            words = _Words(texts[first:after], alphabet)
            for strings, found in prefixes.find(
                words, words.are_outside(starts[own] - base, ends[own] - base)
            ):
                yield strings, found + base

    def counts(self) -> dict[str, int]:
        """How often each string was found, if it was."""
        sizes = np.bincount(self._found, minlength=len(self._strings)).tolist()
        return {string: size for string, size in zip(self._strings, sizes, strict=True) if size}

    def places(self, strings: Collection[str], *, only_first: bool) -> dict[str, list[Place]]:
        """Where those strings were found, in the order of the input."""
        is_wanted = np.fromiter(map(set(strings).__contains__, self._strings), bool, len(self._strings))
        rows = np.flatnonzero(is_wanted[self._found])
        if only_first:
            rows = rows[np.unique(self._found[rows], return_index=True)[1]]
        documents = np.searchsorted(self._offsets, self._starts[rows], "right") - 1
        starts = self._starts[rows] - self._offsets[documents]
        places = defaultdict(list)
        columns = self._found[rows].tolist(), documents.tolist(), starts.tolist()
        for index, document, start in zip(*columns, strict=True):
            string = self._strings[index]
            part, docid = self._parts[document], self._docids[document]
            places[string].append((part, docid, start, _end_of(string, part.contents[docid], start)))
        return places
