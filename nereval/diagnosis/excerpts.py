"""Spans as results show them: with their text, in their context."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nereval.model.columns import take
from nereval.model.span_table import SpanTable
from nereval.model.values import Fragments
from nereval.prepare.aligned import AlignedCorpora

MARGIN = 28


@dataclass(frozen=True, slots=True)
class Shown:
    """A span in a result. A string that is not in the text has no offsets."""

    start: int | None
    end: int | None
    type: str | None
    entity_id: str | None
    fragments: Fragments | None
    text: str | None
    in_context: Fragments | None
    """Where its pieces are in the `context` beside it, in code points."""

    def __str__(self) -> str:
        extent = "not in the text" if self.start is None else f"{self.start}-{self.end}"
        return " ".join(filter(None, (extent, self.type, self.entity_id)))


class Excerpts:
    """Shows the spans of one table."""

    def __init__(self, aligned: AlignedCorpora, spans: SpanTable) -> None:
        self._texts, self._spans, self._in_chars = aligned.texts, spans, aligned.in_chars(spans)
        self.surfaces = aligned.surfaces_in_chars(self._in_chars)

    def around(self, rows: Sequence[int | None]) -> tuple[str | None, list[Shown | None]]:
        """The text around some spans of one document, and each span as it is shown."""
        spans, in_chars = self._spans, self._in_chars
        located = [row for row in rows if row is not None and spans.end[row]]
        context, offset = None, 0
        if located and (text := self._texts.get(spans.docid[located[0]])):
            context, offset = _context(
                text, min(take(in_chars.start, located)), max(take(in_chars.end, located))
            )
        shown: list[Shown | None] = []
        for row in rows:
            if row is None:
                shown.append(None)
                continue
            pieces = (
                tuple([(a - offset, b - offset) for a, b in in_chars.pieces(row)])
                if context is not None
                else ()
            )
            labels = spans.type[row], spans.entity_id[row], spans.fragments[row]
            shown.append(Shown(spans.start[row], spans.end[row], *labels, self.surfaces[row], pieces or None))
        return context, shown

    def within(self, shown: Shown, row: int, pieces: Fragments) -> Fragments:
        """Code points of the text as places in the context in which a row's span is shown."""
        offset = self._in_chars.start[row] - (shown.in_context or ((0, 0),))[0][0]
        return tuple((start - offset, end - offset) for start, end in pieces)


def _context(text: str, first: int, last: int) -> tuple[str, int]:
    """The whole words around a stretch, and what to take from an offset in the text to get one in them."""
    start, end, lead, trail = 0, len(text), "", ""
    if first > MARGIN:
        start, lead = text.find(" ", first - MARGIN, first) + 1 or first - MARGIN, "…"
    if last + MARGIN < len(text):
        end, trail = max(text.rfind(" ", last, last + MARGIN), 0) or last + MARGIN, "…"
    return lead + text[start:end] + trail, start - len(lead)


def marked(context: str | None, spans: Iterable[Shown | None], nil: str | None = None) -> str:
    """`We met [Ada King](PER) today`. Spans that cannot be drawn on the context follow by their offsets."""
    marks: list[tuple[int, int, int, str]] = []
    apart = []
    for span in filter(None, spans):
        label = " ".join(filter(None, (span.type, span.entity_id or nil)))
        if context is None or span.in_context is None:
            apart.append(
                " ".join(
                    filter(None, (str(span), None if span.entity_id else nil, span.text and f'"{span.text}"'))
                )
            )
            continue
        for start, end in span.in_context:
            marks += [(start, 1, -end, "["), (end, 0, -start, f"]({label})" if label else "]")]
    if not marks and apart:
        return ", ".join(apart)
    text, parts, done = context or "", [], 0
    for position, _, _, mark in sorted(marks):
        parts += [text[done:position], mark]
        done = max(done, position)
    return " ".join("".join([*parts, text[done:]]).split() + apart) or "nothing"
