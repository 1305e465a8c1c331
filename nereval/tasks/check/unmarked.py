"""Strings that are a whole span in some places, and whole words outside any span in others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import chain, compress
from typing import Protocol

from nereval.diagnosis.excerpts import MARGIN, words_around
from nereval.model.columns import rows_where
from nereval.tasks.check.gap_search import GapSearch
from nereval.tasks.check.lists import Unmarked, UnmarkedPlace
from nereval.tasks.check.marks import Marks, Place
from nereval.tasks.check.phrases import BREAK, Phrase, phrases_of

_SMALL_CORPUS = 400_000
"""Up to this many characters, importing NumPy takes longer than it saves."""


class _Search(Protocol):
    def counts(self) -> Mapping[str, int]: ...

    def places(self, strings: Collection[str], *, only_first: bool) -> dict[str, list[Place]]: ...


def find_unmarked(parts: Sequence[Marks], most: int | None) -> tuple[list[Unmarked], int]:
    """The strings, those most nearly always marked first, and how many there are.

    With `most`, only so many are listed, each with its first place.
    """
    token_phrases: dict[Phrase, str] = {}
    strings = list(chain.from_iterable(_marked_strings(part, token_phrases) for part in parts))
    times_marked = Counter(filter(None, strings))
    searched = [string for string in times_marked if BREAK not in string]
    searches = list(_searches(parts, searched, token_phrases)) if searched else []
    times_unmarked: Counter[str] = Counter()
    for search in searches:
        times_unmarked.update(search.counts())

    def rank(string: str) -> tuple[float, int, str]:
        return times_unmarked[string] / times_marked[string], -times_marked[string], string

    listed = nsmallest(len(times_unmarked) if most is None else most, times_unmarked, key=rank)
    types = _usual_types(parts, strings, set(listed))
    places = _places(searches, listed, only_first=most is not None)
    found = [
        Unmarked(
            text=string,
            type=types[string],
            marked=times_marked[string],
            unmarked=times_unmarked[string],
            context=_in_context(*places[string][0]),
            places=[_described(*place) for place in places[string]],
        )
        for string in listed
    ]
    return found, len(times_unmarked)


def _marked_strings(part: Marks, token_phrases: dict[Phrase, str]) -> list[str]:
    """Each span's string, or an empty one. The tokens of each are added to `token_phrases`."""
    spans = part.spans
    strings = list(part.strings)
    for row in rows_where(spans.fragments):
        strings[row] = ""
    if part.aligned.unit == "token":
        contents = part.contents
        for row, (docid, start, end) in enumerate(zip(spans.docid, spans.start, spans.end, strict=True)):
            phrase = tuple(contents.get(docid, ())[start:end])
            if strings[row] and phrase and BREAK not in phrase:
                strings[row] = token_phrases[phrase] = " ".join(phrase)
    return strings


def _searches(
    parts: Sequence[Marks], strings: list[str], token_phrases: dict[Phrase, str]
) -> Iterator[_Search]:
    """A search of the inputs that count characters, and one of those that count tokens."""
    of_texts = [part for part in parts if part.aligned.unit != "token"]
    of_tokens = [part for part in parts if part.aligned.unit == "token"]
    if sum(sum(map(len, part.contents.values())) for part in of_texts) > _SMALL_CORPUS:
        from nereval.tasks.check.array_search import ArraySearch

        yield ArraySearch(of_texts, strings)
    elif of_texts:
        yield GapSearch(of_texts, dict(zip(phrases_of(strings), strings, strict=True)), in_tokens=False)
    if of_tokens:
        from_texts = {tuple(string.split(" ")): string for string in strings} if of_texts else {}
        yield GapSearch(of_tokens, from_texts | token_phrases, in_tokens=True)


def _usual_types(parts: Sequence[Marks], strings: list[str], wanted: set[str]) -> dict[str, str | None]:
    """The type that each wanted string has most often."""
    pairs = zip(strings, chain.from_iterable(part.spans.type for part in parts), strict=True)
    types: dict[str, str | None] = {}
    for (string, kind), _ in Counter(compress(pairs, map(wanted.__contains__, strings))).most_common():
        types.setdefault(string, kind)
    return types


def _places(searches: list[_Search], strings: list[str], *, only_first: bool) -> dict[str, list[Place]]:
    places: dict[str, list[Place]] = defaultdict(list)
    for search in searches:
        for string, found in search.places(strings, only_first=only_first).items():
            if not (only_first and string in places):
                places[string] += found
    return places


def _described(part: Marks, docid: str, start: int, end: int) -> UnmarkedPlace:
    document = part.aligned.documents[docid]
    line = document.line_of(start) if part.aligned.unit == "token" else document.line
    return UnmarkedPlace(part.whole.file_of(docid), docid, part.annotator, line, start, end)


def _in_context(part: Marks, docid: str, start: int, end: int) -> str:
    """`We met [Ada King] today`."""
    content = part.contents[docid]
    if isinstance(content, str):
        text, first, last = content, start, end
    else:
        before = " ".join([*content[max(0, start - MARGIN) : start], ""])
        text = before + " ".join(content[start : end + MARGIN])
        first, last = len(before), len(before) + len(" ".join(content[start:end]))
    context, offset = words_around(text, first, last)
    first, last = first - offset, last - offset
    return " ".join(f"{context[:first]}[{context[first:last]}]{context[last:]}".split())
