"""`--merge-adjacent`: spans of one type and id that only white space separates become one."""

import re

from nereval.model.arguments import Argument
from nereval.model.document import text_of
from nereval.model.problems import InputError, brief
from nereval.model.span import IDENTITY
from nereval.model.span_table import NAMED, Key, SpanTable
from nereval.prepare.target import Prepared, Target
from nereval.prepare.texts import no_text_remedy

_SPACE = re.compile(r"\s*")


def merge_adjacent(spans: SpanTable, target: Target) -> Prepared:
    """A joined span has the least score of its parts.

    Spans that overlap or have fragments stay as they are.
    """
    if not target.settings.merge_adjacent:
        return spans, []
    if not target.for_writing and (spans.has("optional") or target.source.regions):
        cause = (
            f"{Argument('merge_adjacent')} could join predictions that count with those that optional gold "
            "or a region excuses."
        )
        raise InputError(cause, "Leave it out for this gold.", target.source.name)
    joined = _joined(spans, _first_parts(spans, target))
    if target.for_writing:
        return joined, []
    # A joined span may be one that the input had whole as well.
    return joined.take(sorted(joined.index(IDENTITY).values())), []


def _first_parts(spans: SpanTable, target: Target) -> dict[int, int]:
    """For each span that continues another, in the order of the text, the row of the first of the run."""
    labels = list(spans.keys(("docid", "type", "entity_id", "annotator", "optional")))
    unbroken = [row for row, end in enumerate(spans.end) if end and not spans.fragments[row]]
    first_parts = {}
    run_ends = list(spans.end)
    waiting: dict[tuple[Key, int], int] = {}  # each run's first row, by where its next part has to start
    for row in spans.in_order(unbroken):
        text = _text_between(spans.docid[row], target)
        first = waiting.get((labels[row], _after_space(text, spans.start[row])))
        if first is not None and run_ends[first] <= spans.start[row]:
            first_parts[row] = first
            run_ends[first] = spans.end[row]
        else:
            first = row
        waiting[labels[row], _after_space(text, spans.end[row])] = first
    return first_parts


def _text_between(docid: str, target: Target) -> str:
    """The text that may lie between two spans of a document. Between tokens there is none."""
    if target.unit == "token" and not target.to_char:
        return ""
    text = text_of(target.documents.get(docid))
    if text is None:
        cause = f"{Argument('merge_adjacent')} needs the text, and document {brief(docid)} has none."
        raise InputError(cause, no_text_remedy(), target.source.name)
    return text


def _joined(spans: SpanTable, first_parts: dict[int, int]) -> SpanTable:
    """The table with each first part grown over the parts that follow it. It no longer states a text."""
    ends, scores, texts = list(spans.end), list(spans.score), list(spans.text)
    for row, first in first_parts.items():
        ends[first] = ends[row]
        texts[first] = None
        scores[first] = min((s for s in (scores[first], scores[row]) if s is not None), default=None)
    named = [string if text else None for text, string in zip(texts, spans[NAMED], strict=True)]
    grown = spans.replace(end=ends, score=scores, text=texts, **{NAMED: named})
    return grown.where(row not in first_parts for row in range(len(spans)))


def _after_space(text: str, offset: int) -> int:
    return max(offset, _SPACE.match(text, offset).end())  # type: ignore[union-attr]
