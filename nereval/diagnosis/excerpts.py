"""Spans as results show them: with their text, in their context."""

from collections.abc import Iterable
from dataclasses import dataclass

from nereval.model.span import Span, is_located
from nereval.model.values import Fragments
from nereval.prepare.aligned import Frame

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


def excerpt(frame: Frame, spans: Iterable[Span | None]) -> tuple[str | None, list[Shown | None]]:
    """The text around some spans of one document, and each span as it is shown."""
    spans = list(spans)
    placed = [span and frame.in_chars(span) for span in spans]
    context, offset = None, 0
    if found := [span for span in placed if span]:
        text = frame.text(found[0].docid) or ""
        first, last = min(span.start for span in found), max(span.end for span in found)
        start, end = max(0, first - MARGIN), last + MARGIN
        start = text.find(" ", start, first) + 1 or start if start else 0
        end = max(text.rfind(" ", last, end), 0) or end if end < len(text) else end
        lead = "…" if start else ""
        context, offset = lead + text[start:end] + ("…" if end < len(text) else ""), start - len(lead)

    def show(span: Span, in_chars: Span | None) -> Shown:
        start, end = (span.start, span.end) if is_located(span) else (None, None)
        pieces = tuple((a - offset, b - offset) for a, b in in_chars.pieces) if in_chars else None
        return Shown(start, end, span.type, span.entity_id, span.fragments, frame.surface(span), pieces)

    return context, [
        show(span, in_chars) if span else None for span, in_chars in zip(spans, placed, strict=True)
    ]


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
