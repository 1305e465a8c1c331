"""`--merge-adjacent`: spans of one type and id that only white space separates become one."""

import re
from typing import Any

from nereval.model.document import text_of
from nereval.model.problems import InputError, brief
from nereval.model.span import IDENTITY
from nereval.model.span_table import NAMED, SpanTable
from nereval.prepare.aligned import NO_TEXT
from nereval.prepare.target import Prepared, Target

_SPACE = re.compile(r"\s*")


def merge_adjacent(spans: SpanTable, target: Target) -> Prepared:
    """A joined span has the least score of its parts.

    Spans that overlap or have fragments stay as they are.
    """
    if not target.settings.merge_adjacent:
        return spans, []
    if not target.for_writing and (spans.has("optional") or target.source.regions):
        cause = (
            "--merge-adjacent could join predictions that count with those that optional gold or a "
            "region excuses."
        )
        raise InputError(cause, "Leave it out for this gold.", target.source.name)
    by_token = target.unit == "token" and not target.to_char
    ends, scores, texts = list(spans.end), list(spans.score), list(spans.text)
    kept = [True] * len(spans)
    waiting: dict[tuple[Any, ...], int] = {}  # the span so far, by where the next one would have to start
    labels = list(spans.keys(("docid", "type", "entity_id", "annotator", "optional")))
    for row in spans.in_order([row for row, end in enumerate(ends) if end and not spans.fragments[row]]):
        text = "" if by_token else text_of(target.documents.get(spans.docid[row]))
        if text is None:
            cause = f"--merge-adjacent needs the text, and document {brief(spans.docid[row])} has none."
            raise InputError(cause, NO_TEXT, target.source.name)
        first = waiting.get((labels[row], _after_space(text, spans.start[row])), row)
        if first != row and ends[first] <= spans.start[row]:
            kept[row], ends[first], texts[first] = False, ends[row], None
            scores[first] = min((s for s in (scores[first], scores[row]) if s is not None), default=None)
        else:
            first = row
        waiting[labels[row], _after_space(text, ends[first])] = first
    named = [text and string for text, string in zip(texts, spans[NAMED], strict=True)]
    joined = spans.replace(end=ends, score=scores, text=texts, **{NAMED: named}).where(kept)
    # A joined span may be one that the input had whole as well.
    return joined if target.for_writing else joined.take(sorted(joined.index(IDENTITY).values())), []


def _after_space(text: str, offset: int) -> int:
    return max(offset, _SPACE.match(text, offset).end())  # type: ignore[union-attr]
