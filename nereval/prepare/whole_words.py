"""`--whole-words`: a word belongs to the prediction that covers its first character."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial

from nereval.model.arguments import Argument
from nereval.model.columns import group_rows
from nereval.model.document import text_of
from nereval.model.problems import InputError, brief
from nereval.model.span_table import NAMED, SpanTable
from nereval.prepare.offsets import Extent, locate_tokens
from nereval.prepare.search import cuts_word
from nereval.prepare.target import Prepared, Target
from nereval.prepare.texts import no_text_remedy


class Words:
    """A text's words: its tokens, or else each run of letters and digits and each other visible character."""

    def __init__(self, text: str, tokens: Sequence[str] | None) -> None:
        self.text = text
        self._starts, self._ends = locate_tokens(text, tokens) if tokens else ([], [])

    @classmethod
    def of(cls, docid: str, target: Target) -> "Words":
        """The words of one of the target's documents."""
        text = text_of(target.documents.get(docid))
        if text is None:
            cause = f"{Argument('whole_words')} needs the text, and document {brief(docid)} has none."
            raise InputError(cause, no_text_remedy(), target.source.name)
        # A run's own tokens may be word pieces.
        document = (target.documents if target.gold is None else target.gold.by_docid).get(docid)
        return cls(text, document.tokens if document else None)

    def is_inside(self, offset: int) -> bool:
        """Whether an offset falls between two characters of one word."""
        if not self._starts:
            return cuts_word(self.text, offset)
        token = bisect_left(self._starts, offset) - 1
        return token >= 0 and offset < self._ends[token]

    def touched(self, start: int, end: int) -> Extent:
        """The words of which a stretch covers any part. For white space alone, it is empty."""
        while start < end and self.text[start].isspace():
            start += 1
        while start < end and self.text[end - 1].isspace():
            end -= 1
        while self.is_inside(start):
            start -= 1
        while self.is_inside(end):
            end += 1
        return start, end

    def owned(self, start: int, end: int) -> Extent | None:
        """The words whose first character a stretch covers, if there are any."""
        while start < end and (self.is_inside(start) or self.text[start].isspace()):
            start += 1
        return self.touched(start, end) if start < end else None


def whole_words(spans: SpanTable, target: Target) -> Prepared:
    """Predictions over the words that they own. Those of one type that touch the same word are joined.

    A joined prediction has the id and score of its first part. Spans that have fragments, or that are not
    within the text, stay as they are.
    """
    counts_tokens = target.unit == "token" and not target.to_char
    if not target.settings.whole_words or target.reading.role == "gold" or counts_tokens:
        return spans, []
    extents: dict[int, Extent | None] = {}
    for docid, rows in group_rows(spans.docid).items():
        extents |= _new_extents(spans, rows, Words.of(docid, target))
    changed = sorted(row for row, new in extents.items() if new != (spans.start[row], spans.end[row]))
    message = "Predictions were moved to whole words, joined, or dropped because no word starts in them."
    source = target.source
    notices = source.notices_at("realigned", message, spans, changed, partial(source.place_of, spans))
    return _moved(spans, {row: extents[row] for row in changed}), notices


def _new_extents(spans: SpanTable, rows: Sequence[int], words: Words) -> dict[int, Extent | None]:
    """For one document's rows, where each goes. One that is dropped, or joined to another, gets None."""
    within = [row for row in rows if 0 < (spans.end[row] or 0) <= len(words.text)]
    unbroken = [row for row in within if not spans.fragments[row]]
    extents: dict[int, Extent | None] = dict.fromkeys(unbroken)
    for parts in _sharing_words(spans, unbroken, words):
        owned = {row: extent for row in parts if (extent := words.owned(spans.start[row], spans.end[row]))}
        if owned:
            starts, ends = zip(*owned.values(), strict=True)
            extents[next(iter(owned))] = min(starts), max(ends)
    return extents


def _sharing_words(spans: SpanTable, rows: Sequence[int], words: Words) -> Iterator[list[int]]:
    """Groups of rows of one type, in the order of the text. Each row touches a word of an earlier one."""
    in_order = sorted(rows, key=partial(_order, spans))
    for members in group_rows((spans.type[row], spans.annotator[row]) for row in in_order).values():
        group: list[int] = []
        reach = 0
        for member in members:
            row = in_order[member]
            start, end = words.touched(spans.start[row], spans.end[row])
            if group and start >= reach:
                yield group
                group = []
            group.append(row)
            reach = max(reach, end)
        yield group


def _order(spans: SpanTable, row: int) -> tuple[int, float, str]:
    """By start. Of two that start together, the one that passes more thresholds is first."""
    score = spans.score[row]
    return spans.start[row], -math.inf if score is None else -score, spans.entity_id[row] or ""


def _moved(spans: SpanTable, extents: dict[int, Extent | None]) -> SpanTable:
    """The table with some rows moved or dropped. A moved span no longer states a text."""
    if not extents:
        return spans
    starts, ends, texts, named = list(spans.start), list(spans.end), list(spans.text), list(spans[NAMED])
    for row, extent in extents.items():
        if extent:
            starts[row], ends[row] = extent
            texts[row] = named[row] = None
    dropped = {row for row, extent in extents.items() if extent is None}
    moved = spans.replace(start=starts, end=ends, text=texts, **{NAMED: named})
    return moved.where(row not in dropped for row in range(len(spans)))
