"""Spans that several overlapping windows of one document have found."""

import math

from nereval.formats.shared.format import BASE
from nereval.model.span import IDENTITY
from nereval.model.span_table import SpanTable


def once_across_windows(spans: SpanTable) -> SpanTable:
    """Equal spans under different bases count once, as the window that gave the highest score has them.

    Copies within that one window stay, so that they are named as any other repeated span is.
    """
    if not spans.has(BASE):
        return spans
    bases, scores = spans[BASE], spans.score
    kept = [True] * len(spans)
    for rows in spans.repeats((*IDENTITY, "annotator")):
        # A span without a score passes every threshold.
        best = max(sorted(rows), key=lambda row: math.inf if scores[row] is None else scores[row] or 0)
        for row in rows:
            kept[row] = bases[row] == bases[best]
    return spans.replace(**{BASE: None}).where(kept)
