"""The search for unmarked strings, word by word through the gaps between spans."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, islice
from typing import Any, NamedTuple

from nereval.model.columns import take
from nereval.prepare.offsets import Extent
from nereval.prepare.search import cuts_word
from nereval.tasks.check.marks import Marks, Place
from nereval.tasks.check.phrases import BREAK, Matches, Phrase, PhraseFinder, on_one_line, words_of

_GAPS_A_BATCH = 2000
Gap = tuple[Marks, str, int, Any]
"""An annotator's work, a docid, an offset, and the text or tokens from there. A class would be slower."""


def _gaps_in(marks: Marks) -> Iterator[Gap]:
    """Each stretch between spans, less the rest of any word that a span cuts."""
    covered = _covered(marks)
    with_cut_words = set(take(marks.spans.docid, marks.cutting_words))
    for docid, content in marks.contents.items():
        done, size = 0, len(content)
        for start, end in (*sorted(covered.get(docid, ())), (size, size)):
            if docid in with_cut_words:
                done, start = _whole_words(content, done, start)
            if done < start:
                yield marks, docid, done, content[done:start]
            if done < end:
                done = end


def _whole_words(text: str, start: int, end: int) -> Extent:
    while start < end and cuts_word(text, start):
        start += 1
    while start < end and cuts_word(text, end):
        end -= 1
    return start, end


def _covered(marks: Marks) -> dict[str, list[Extent]]:
    covered = defaultdict(list)
    for docid, start, end in zip(*marks.covered(), strict=True):
        covered[docid].append((start, end))
    return covered


class _JoinedGaps:
    """Gaps of one unit as one list of words, with `BREAK` after each gap."""

    def __init__(self, gaps: Sequence[Gap], in_tokens: bool) -> None:
        self._gaps = gaps
        self._in_tokens = in_tokens
        self.words: list[str] = []
        if in_tokens:
            for _, _, _, tokens in gaps:
                self.words += tokens
                self.words.append(BREAK)
        else:
            self._text = "".join([text + BREAK for _, _, _, text in gaps])
            self.words = words_of(on_one_line(self._text))[:-1]

    def place(self, first: int, length: int) -> Place:
        """Whose and which document some words are in, and their offsets there."""
        start, end = first, first + length
        if not self._in_tokens:
            start, end = self._word_ends[first] - len(self.words[first]), self._word_ends[end - 1]
        index = bisect_right(self._gap_starts, start) - 1
        marks, docid, offset, _ = self._gaps[index]
        shift = offset - self._gap_starts[index]
        return marks, docid, start + shift, end + shift

    @cached_property
    def _gap_starts(self) -> list[int]:
        return list(accumulate([len(content) + 1 for _, _, _, content in self._gaps], initial=0))

    @cached_property
    def _word_ends(self) -> list[int]:
        end, find = 0, self._text.find
        return [end := find(word, end) + len(word) for word in self.words]


class _Batch(NamedTuple):
    """Some gaps, and what was found in them. Their words would fill the memory, so they are not kept."""

    gaps: list[Gap]
    matches: list[Matches]


class GapSearch:
    """The occurrences of some phrases outside the spans, in inputs that all have one unit."""

    def __init__(self, parts: Sequence[Marks], phrases: Mapping[Phrase, str], *, in_tokens: bool) -> None:
        self._in_tokens = in_tokens
        self._batches = []
        finder = PhraseFinder(phrases)
        remaining = chain.from_iterable(map(_gaps_in, parts))
        while gaps := list(islice(remaining, _GAPS_A_BATCH)):
            self._batches.append(_Batch(gaps, list(finder.find(_JoinedGaps(gaps, in_tokens).words))))

    def counts(self) -> dict[str, int]:
        """How often each string was found, if it was."""
        return Counter(chain.from_iterable(one.strings for batch in self._batches for one in batch.matches))

    def places(self, strings: Collection[str], *, only_first: bool) -> dict[str, list[Place]]:
        """Where those strings were found, in the order of the input."""
        places = defaultdict(list)
        wanted = set(strings)
        for batch in self._batches:
            if all(wanted.isdisjoint(matches.strings) for matches in batch.matches):
                continue
            joined = _JoinedGaps(batch.gaps, self._in_tokens)
            for matches in batch.matches:
                for start, string in zip(matches.starts, matches.strings, strict=True):
                    if string in wanted:
                        places[string].append(joined.place(start, matches.length))
                        if only_first:
                            wanted.remove(string)
        return places
