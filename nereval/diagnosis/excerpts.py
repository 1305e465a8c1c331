"""Spans as results show them: with their text, in their context."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nereval.model.columns import take
from nereval.model.span_table import SpanTable
from nereval.model.values import Fragments
from nereval.prepare.aligned import AlignedCorpora

MARGIN = 28


@dataclass(frozen=True, slots=True)
class Shown:
    """A span in a result. A string that is not in the text has no offsets.

    Attributes:
        start: The offset at which the span starts.
        end: The offset just after the span's last position.
        type: The span's type.
        entity_id: The id of the span's entity.
        fragments: The start and end of each piece of a discontinuous span.
        text: The span's string.
        in_context: Where its pieces are in the `context` beside it, in code points.
    """

    start: int | None
    end: int | None
    type: str | None
    entity_id: str | None
    fragments: Fragments | None
    text: str | None
    in_context: Fragments | None

    def __str__(self) -> str:
        extent = "not in the text" if self.start is None else f"{self.start}-{self.end}"
        return " ".join(filter(None, (extent, self.type, self.entity_id)))


class Excerpts:
    """Shows the spans of one table."""

    def __init__(self, aligned: AlignedCorpora, spans: SpanTable) -> None:
        self._texts = aligned.texts
        self._spans = spans
        self._in_chars = aligned.in_chars(spans)
        self.surfaces = aligned.surfaces_in_chars(self._in_chars)

    def around(self, rows: Sequence[int | None]) -> tuple[str | None, list[Shown | None]]:
        """The text around some spans of one document, and each span as it is shown."""
        spans, in_chars = self._spans, self._in_chars
        located = [row for row in rows if row is not None and spans.end[row]]
        context, offset = None, 0
        if located and (text := self._texts.get(spans.docid[located[0]])):
            context, offset = words_around(
                text, min(take(in_chars.start, located)), max(take(in_chars.end, located))
            )
        return context, [None if row is None else self._shown(row, context, offset) for row in rows]

    def in_whole_text(self, row: int, text: str | None) -> Shown:
        """A span as it is shown with its document's whole text as the context."""
        return self._shown(row, text, 0)

    def _shown(self, row: int, context: str | None, offset: int) -> Shown:
        spans = self._spans
        pieces = None
        if context is not None:
            pieces = tuple([(start - offset, end - offset) for start, end in self._in_chars.pieces(row)])
        return Shown(
            spans.start[row],
            spans.end[row],
            spans.type[row],
            spans.entity_id[row],
            spans.fragments[row],
            self.surfaces[row],
            pieces or None,
        )

    def within(self, shown: Shown, row: int, pieces: Fragments) -> Fragments:
        """Code points of the text as places in the context in which a row's span is shown."""
        start_in_context, _ = shown.in_context[0] if shown.in_context else (0, 0)
        offset = self._in_chars.start[row] - start_in_context
        return tuple((start - offset, end - offset) for start, end in pieces)


def words_around(text: str, first: int, last: int) -> tuple[str, int]:
    """The whole words around a stretch, and what to take from an offset in the text to get one in them."""
    start, lead = 0, ""
    if first > MARGIN:
        space = text.find(" ", first - MARGIN, first)
        start = first - MARGIN if space < 0 else space + 1
        lead = "…"
    end, trail = len(text), ""
    if last + MARGIN < len(text):
        space = text.rfind(" ", last, last + MARGIN)
        end = last + MARGIN if space < 0 else space
        trail = "…"
    return lead + text[start:end] + trail, start - len(lead)


class _Mark(NamedTuple):
    """A bracket. At one position, closing ones sort first, and they nest as their spans do."""

    position: int
    opens: bool
    nesting: int
    text: str


def marked(context: str | None, spans: Iterable[Shown | None], nil: str | None = None) -> str:
    """`We met [Ada King](PER) today`. Spans that cannot be drawn on the context follow by their offsets."""
    marks: list[_Mark] = []
    apart = []
    for span in filter(None, spans):
        if context is None or span.in_context is None:
            apart.append(_by_offsets(span, nil))
            continue
        label = " ".join(filter(None, (span.type, span.entity_id or nil)))
        for start, end in span.in_context:
            marks.append(_Mark(start, True, -end, "["))
            marks.append(_Mark(end, False, -start, f"]({label})" if label else "]"))
    if apart and not marks:
        return ", ".join(apart)
    words = _with_marks(context or "", marks).split()
    return " ".join(words + apart) or "nothing"


def _by_offsets(span: Shown, nil: str | None) -> str:
    parts = [str(span)]
    if nil and not span.entity_id:
        parts.append(nil)
    if span.text:
        parts.append(f'"{span.text}"')
    return " ".join(parts)


def _with_marks(text: str, marks: list[_Mark]) -> str:
    parts = []
    done = 0
    for mark in sorted(marks):
        parts += [text[done : mark.position], mark.text]
        done = max(done, mark.position)
    return "".join(parts) + text[done:]
