"""What the document's text decides about a model's reply: whether it failed, and where its marks are."""

from collections.abc import Mapping, Sequence

from nereval.model.annotations import Annotations
from nereval.model.columns import group_rows, take
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import brief
from nereval.model.reply import Reply
from nereval.model.span_table import SpanTable
from nereval.model.values import to_type
from nereval.prepare.offsets import Extent, respelling, without_whitespace
from nereval.prepare.target import Prepared, Target


def failed_replies(source: Annotations, shared: Mapping[str, Document]) -> list[tuple[Document, Reply, str]]:
    """The documents whose replies predict nothing, each with its reply and the reason."""
    failed = []
    for document in source.with_replies:
        if document.reply:
            reason = document.reply.failure(text_of(shared.get(document.docid)))
            if reason:
                failed.append((document, document.reply, reason))
    return failed


def settle_replies(spans: SpanTable, target: Target) -> Prepared:
    """Failed replies lose their strings, and marks on the document's own text get their offsets."""
    source = target.source
    if not source.with_replies:
        return spans, []
    rows_of = group_rows(spans.keys(("docid", "annotator")))
    kept = [True] * len(spans)
    starts, ends, strings, types = list(spans.start), list(spans.end), list(spans.text), list(spans.type)
    for document in source.with_replies:
        reply, rows = document.reply, rows_of.get((document.docid, document.annotator), [])
        text = text_of(target.documents.get(document.docid))
        if reply is None or reply.is_settled or not rows:
            continue
        if reply.failure(text) or reply.repeats(text):
            for row in rows:
                kept[row] = False
        elif text and len(reply.marks) == len(rows) and target.to_char:
            for row, extent in zip(rows, _marks_in(text, reply), strict=False):
                starts[row], ends[row] = extent
        elif reply.may_be_reversed and _is_reversed(spans, rows, text or ""):
            for row in rows:
                strings[row], types[row] = types[row], to_type(strings[row])
    settled = spans.replace(start=starts, end=ends, text=strings, type=types).where(kept)
    return settled, _failure_notices(source, target.documents)


def _failure_notices(source: Annotations, shared: Mapping[str, Document]) -> list[Notice]:
    failed = failed_replies(source, shared)
    places = (
        f"{source.place(d.docid, d.line)}: {reason}: {brief(reply.written)}" for d, reply, reason in failed
    )
    message = (
        "Replies are cut off or cannot be parsed. They predict nothing, so their documents' spans are missed."
    )
    return notice("unparsed-response", source.name, message, places, len(failed))


def _is_reversed(spans: SpanTable, rows: Sequence[int], text: str) -> bool:
    """Whether more of some rows' types than of their strings are in the text."""

    def found(strings: Sequence[str | None]) -> int:
        return sum(string in text for string in strings if string)

    return found(take(spans.type, rows)) > found(take(spans.text, rows))


def _marks_in(text: str, reply: Reply) -> list[Extent]:
    """The marks' places in the text, if that is what is under them, white space and other prose aside."""
    unmarked = reply.unmarked or ""
    if without_whitespace(unmarked) == without_whitespace(text):
        move = respelling(unmarked, text)
        return [move(*mark) for mark in reply.marks]
    at = unmarked.rfind(text)
    is_within = at >= 0 and all(at <= start and end <= at + len(text) for start, end in reply.marks)
    return [(start - at, end - at) for start, end in reply.marks] if is_within else []
