"""An input with as many tokens as another and other sentence breaks, cut at the other's."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, zip_longest
from typing import Any

from nereval.model.annotations import Annotations
from nereval.model.document import Document
from nereval.model.notice import Notice, notice
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable


def _flat(given: Annotations, name: str) -> list[Any] | None:
    """All documents' tags, tokens or links as one list, or None if a document lacks them."""
    rows = [getattr(document, name) for document in given.documents if document.length != 0]
    return None if None in rows else list(chain.from_iterable(rows))


def with_breaks_of(anchor: Annotations, other: Annotations) -> Annotations:
    """Tags or spans over as many tokens as the anchor, cut into the anchor's sentences."""
    if anchor.unit != "token" or not _differs_only_in_breaks(anchor, other):
        return other
    documents = _cut_like(anchor, other)
    notices = [*other.notices, *_breaks_notice(anchor, other, documents)]
    provenance = replace(other.provenance, files={})
    tagging = replace(other.tagging, decoded=False)
    spans = _cut_spans(other, documents) if _has_spans_over_tokens(other) else SpanTable()
    return Annotations(other.name, spans, documents, other.unit, notices, provenance, tagging)


def _has_spans_over_tokens(given: Annotations) -> bool:
    """Whether an input has no tags, and each of its spans is one stretch of its document's tokens."""
    if given.unit != "token" or given.spans.has("fragments") or given.regions:
        return False
    if any(document.tags is not None for document in given.documents):
        return False
    lengths = {document.docid: len(document.tokens or ()) for document in given.documents}
    ends = zip(given.spans.docid, given.spans.end, strict=True)
    return all(end and end <= lengths.get(docid, 0) for docid, end in ends)


def _differs_only_in_breaks(anchor: Annotations, other: Annotations) -> bool:
    lengths = [document.length or 0 for document in anchor.documents]
    if lengths == [document.length for document in other.documents] or other.skipped:
        return False
    positions = _flat(other, "tokens" if _has_spans_over_tokens(other) else "tags")
    if positions is None or len(positions) != sum(lengths):
        return False
    if len(lengths) != len(other.documents):
        return True
    # With as many sentences and no tokens to compare, a lost token and an extra one would look the same.
    tokens = _flat(other, "tokens")
    return tokens is not None and tokens == _flat(anchor, "tokens")


def _cut_like(anchor: Annotations, other: Annotations) -> list[Document]:
    """`other`'s tags, tokens and links, in documents with the ids and lengths of the anchor's."""
    tags, tokens, links = _flat(other, "tags"), _flat(other, "tokens"), _flat(other, "links")
    lines = [d.line_of(index) or 0 for d in other.documents for index in range(d.length or 0)]
    documents = []
    start = 0
    for model in anchor.documents:
        end = start + (model.length or 0)
        documents.append(
            Document(
                model.docid,
                tokens=None if tokens is None else tokens[start:end],
                tags=None if tags is None else tags[start:end],
                line=min(lines[start:end], default=None),
                token_lines=lines[start:end],
                links=None if links is None else links[start:end],
            )
        )
        start = end
    return documents


def _first_tokens(documents: Sequence[Document]) -> list[int]:
    """Where each document starts among the tokens of all, and then where the last ends."""
    return list(accumulate((document.length or 0 for document in documents), initial=0))


def _cut_spans(given: Annotations, recut: list[Document]) -> SpanTable:
    """The spans in their new documents. A break within a span divides it, as it would divide its tags."""
    old_firsts = dict(zip((d.docid for d in given.documents), _first_tokens(given.documents), strict=False))
    firsts = _first_tokens(recut)
    rows, docids, starts, ends = [], [], [], []
    for row, (docid, own_start, own_end) in enumerate(given.spans.keys(EXTENT)):
        start, end = old_firsts[docid] + own_start, old_firsts[docid] + own_end
        for index in range(bisect_right(firsts, start) - 1, bisect_left(firsts, end)):
            first, following = firsts[index], firsts[index + 1]
            if first < following:
                rows.append(row)
                docids.append(recut[index].docid)
                starts.append(max(start, first) - first)
                ends.append(min(end, following) - first)
    return given.spans.take(rows).replace(docid=docids, start=starts, end=ends)


def _breaks_notice(anchor: Annotations, other: Annotations, recut: list[Document]) -> list[Notice]:
    message = (
        f"The sentence breaks differ from those of {anchor.name}, whose breaks were used. "
        "Check that the tokens line up."
    )
    differing = [
        new
        for new, old in zip_longest(recut, other.documents)
        if new and (not old or new.length != old.length)
    ]
    places = (other.place(document.docid, document.line) for document in differing)
    return notice("realigned", other.name, message, places, max(1, len(differing)))
