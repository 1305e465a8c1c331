"""Finding, in the text, the strings that a system named without offsets."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cache, cached_property, partial, reduce
from itertools import filterfalse, product
from typing import Any

from nereval.model.columns import group_rows, take
from nereval.model.document import text_of
from nereval.model.problems import InputError, brief
from nereval.model.span_table import SpanTable
from nereval.prepare.offsets import Extent, without_whitespace
from nereval.prepare.target import Prepared, Target

_FEW_STRINGS = 500
"""Up to this many, a search of the whole text for each string is the faster way."""
# Scripts that are written without spaces, or that attach particles, have a word boundary anywhere.
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"


@cache
def _is_letter(char: str) -> bool:
    return (char.isalnum() or unicodedata.category(char)[0] == "M") and not re.match(_UNSPACED, char)


def cuts_word(text: str, offset: int) -> bool:
    """Whether an offset falls between two letters or digits of one word."""
    return 0 < offset < len(text) and _is_letter(text[offset - 1]) and _is_letter(text[offset])


def _find_all(text: str, strings: Collection[str]) -> dict[str, list[int]]:
    """Where each string starts in the text."""
    found: dict[str, list[int]] = {string: [] for string in strings}
    if len(strings) <= _FEW_STRINGS:
        for string, starts in found.items():
            while (start := text.find(string, starts[-1] + 1 if starts else 0)) >= 0:
                starts.append(start)
        return found
    # One walk of a trie from each position costs the same however many strings there are.
    trie: dict[Any, Any] = {}
    for string, starts in found.items():
        reduce(lambda node, char: node.setdefault(char, {}), string, trie)[None] = starts
    for start in range(len(text)):
        node, end = trie, start
        while node := node.get(text[end : end + 1], {}):
            end += 1
            if None in node:
                node[None].append(start)
    return found


def _fold(text: str) -> str:
    return unicodedata.normalize("NFD", text.casefold())


class _Text:
    """One document's text, with the places that its spans have taken so far."""

    def __init__(self, text: str, strings: set[str]) -> None:
        self._text, self._exact = text, _find_all(text, strings)
        self._covered = bytearray(len(text))
        self._taken: set[tuple[int, int, str | None]] = set()
        self._free: dict[tuple[str, str | None], Iterator[Extent]] = {}

    def take(self, start: int, end: int, kind: str | None) -> None:
        self._taken.add((start, end, kind))
        self._covered[start:end] = b"\1" * len(self._covered[start:end])

    def find(self, string: str, kind: str | None) -> Extent | None:
        """The string's best free occurrence.

        One that was passed over never becomes free, so the search resumes.
        """
        return (
            next(self._free.setdefault((string, kind), self._occurrences(string, kind)), None)
            if string
            else None
        )

    @cached_property
    def _loose(self) -> tuple[list[int], dict[str, list[int]]]:
        """Each folded character's index in the text, and where each folded string starts among those."""
        folded = ["" if char.isspace() else _fold(char) for char in self._text]
        indexes = [index for index, letters in enumerate(folded) for _ in letters]
        return indexes, _find_all(
            "".join(folded), {_fold(without_whitespace(string)) for string in self._exact}
        )

    def _occurrences(self, string: str, kind: str | None) -> Iterator[Extent]:
        yield from self._best_first([(start, start + len(string)) for start in self._exact[string]], kind)
        (indexes, starts), folded = self._loose, _fold(without_whitespace(string))
        yield from self._best_first(
            [(indexes[at], indexes[at + len(folded) - 1] + 1) for at in starts[folded]], kind
        )

    def _best_first(self, extents: list[Extent], kind: str | None) -> Iterator[Extent]:
        for may_cut, may_nest in product((False, True), repeat=2):
            for start, end in extents:
                if (start, end, kind) in self._taken or not (
                    may_nest or self._covered.find(1, start, end) < 0
                ):
                    continue
                if may_cut or not (cuts_word(self._text, start) or cuts_word(self._text, end)):
                    yield start, end


def locate_strings(spans: SpanTable, target: Target) -> Prepared:
    """Offsets for the strings that have none. One that is not found keeps none, and so matches nothing.

    Each takes its first free occurrence: as written before ignoring case and white space, whole words
    before parts of words, and outside the spans so far before inside them.
    """
    if not (spans.unlocated and target.to_char):
        return spans, []
    _require_locatable(spans, target)
    starts, ends = list(spans.start), list(spans.end)
    for docid, rows in group_rows(spans.docid).items():
        if not (strings := {row: (spans.text[row] or "").strip() for row in rows if ends[row] is None}):
            continue
        for annotator in dict.fromkeys(take(spans.annotator, strings)):
            text = _Text(text_of(target.documents.get(docid)) or "", set(filter(None, strings.values())))
            for row in filterfalse(strings.__contains__, rows):
                text.take(starts[row], ends[row], spans.type[row])
            for row, string in strings.items():
                if spans.annotator[row] == annotator and (extent := text.find(string, spans.type[row])):
                    starts[row], ends[row] = extent
                    text.take(*extent, spans.type[row])
    spans = spans.replace(start=starts, end=ends)
    message = "Strings are not in the text, or not so often, and count as false positives."
    place = partial(target.source.place_of, spans)
    return spans, target.source.notices_at("unlocated-span", message, spans, spans.unlocated, place)


def _require_locatable(spans: SpanTable, target: Target) -> None:
    row = spans.unlocated[0]
    where = target.source.file_of(spans.docid[row]), spans.line[row]
    if target.reading.role == "gold":
        raise InputError(
            f"gold's span {brief(spans.text[row] or '')} has no start and end.",
            "Name their keys with --field start=KEY, or locate the strings first with nereval convert.",
            *where,
        )
    if all(text_of(document) is None for document in target.documents.values()):
        cause = "the spans have no start and end, and there is no text to find their strings in."
        raise InputError(cause, "Pass --texts FILE, or name the offsets with --field start=KEY.", *where)
