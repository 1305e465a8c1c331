"""Finding many phrases in one pass, at a cost that does not depend on how many there are."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, pairwise, repeat
from typing import Any, NamedTuple

from nereval.model.columns import rows_where
from nereval.prepare.search import cuts_word

BREAK = "\0"
"""It stands between two stretches that are searched together, and is in no phrase."""
Phrase = tuple[str, ...]

_MAY_STAND_ALONE = re.compile("[^a-zA-Z0-9 ]")


def words_of(text: str) -> list[str]:
    """A text cut wherever a word can end. Empty strings keep its spacing, so that `a-b` is not `a - b`.

    Each mark of punctuation is a word, and so is each character of a script that has no spaces.

    >>> words_of("Oslo's mayor"), words_of("A - B"), words_of("北京")
    (['Oslo', "'", 's', 'mayor'], ['A', '', '-', '', 'B'], ['', '北', '', '京', ''])
    """
    alone = [char for char in set(_MAY_STAND_ALONE.findall(text)) if not cuts_word(2 * char, 1)]
    if alone:
        text = " ".join(re.split(f"([{re.escape(''.join(sorted(alone)))}])", text))
    return text.split(" ")


def on_one_line(text: str) -> str:
    """A text with one space for each line break."""
    return text.replace("\r\n", " ").replace("\r", " ").replace("\n", " ")


def phrases_of(strings: Sequence[str]) -> list[Phrase]:
    """The words of each string. Cutting them all in one call is several times faster."""
    spaced = " ".join(words_of(BREAK.join(strings))).split(BREAK) if strings else []
    return [tuple(string.strip(" ").split(" ")) for string in spaced]


class Matches(NamedTuple):
    """The occurrences of the phrases that have `length` words: the first word's index, and the string."""

    length: int
    starts: list[int]
    strings: list[str]


class PhraseFinder:
    """A trie of words, which all positions walk together, a column at a time."""

    def __init__(self, strings: Mapping[Phrase, str]) -> None:
        self._one_word: dict[str, str] = {}
        # A node maps each next word to a node, and None to the string that ends there. The trie starts
        # at the second word, since far fewer positions begin a phrase's first two words than its first.
        self._by_first_two: dict[Phrase, dict[str | None, Any]] = {}
        for phrase, string in strings.items():
            if len(phrase) == 1:
                self._one_word[phrase[0]] = string
                continue
            node = self._by_first_two.setdefault(phrase[:2], {})
            for word in phrase[2:]:
                node = node.setdefault(word, {})
            node[None] = string

    def find(self, words: Sequence[str]) -> Iterator[Matches]:
        """Every occurrence, also one inside another. The last word must be `BREAK`."""
        found = list(map(self._one_word.get, words))
        yield Matches(1, rows_where(found), list(filter(None, found)))

        reached = list(map(self._by_first_two.get, pairwise(words)))
        starts, length = rows_where(reached), 2
        while starts:
            nodes = list(filter(None, reached))
            found = list(map(dict.get, nodes, repeat(None)))
            yield Matches(length, list(compress(starts, found)), list(filter(None, found)))
            reached = [node.get(words[start + length]) for node, start in zip(nodes, starts, strict=True)]
            starts, length = list(compress(starts, reached)), length + 1
