"""One annotator's spans in one input, with what several checks need to know of them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from nereval.measures.crossing import overlapping_runs
from nereval.model.annotations import Annotations
from nereval.model.columns import rows_where
from nereval.model.document import Document
from nereval.model.span_table import Key, SpanTable
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.offsets import locate_tokens
from nereval.prepare.search import cuts_word

LONGEST_STRING = 1000
"""A longer span is a passage and not a name, so its labels are not held against others'."""


class Marks:
    """The spans that have offsets, in order. Every list of rows, strings or labels refers to those."""

    def __init__(self, whole: Annotations, annotator: str | None, aligned: AlignedCorpora) -> None:
        self.whole = whole
        self.annotator = annotator
        self.aligned = aligned
        located = aligned.gold.spans.located()
        self.spans = spans = located.take(located.in_order(range(len(located))))
        self.shared = [rows for rows in overlapping_runs(spans) if len(rows) > 1]
        """The runs of rows that overlap."""
        self.cutting_words = (
            [] if aligned.unit == "token" else _cutting_words(aligned.in_chars(spans), aligned.documents)
        )
        self.strings = _names(aligned, spans)
        self.labels = _labels(spans, with_ids="entity_id" in (aligned.gold.fields or ()))
        _join_stacked_labels(spans, self.shared, self.strings, self.labels)

    @cached_property
    def contents(self) -> dict[str, Any]:
        """What the offsets of each annotated document count: its tokens, or the characters of its text."""
        texts, documents = self.aligned.texts, self.aligned.documents
        source = self.aligned.gold.source
        if source.skipped or not texts.keys() <= source.docids.keys():
            annotated = source.docids.keys() - {document.docid for document in source.skipped}
            texts = {docid: text for docid, text in texts.items() if docid in annotated}
        if self.aligned.unit == "token":
            return {docid: documents[docid].tokens or text.split() for docid, text in texts.items()}
        return texts

    def covered(self) -> tuple[list[str], list[int], list[int]]:
        """The docids, starts and ends of the spans, and of the parts of documents that nobody annotated."""
        docids, starts, ends = list(self.spans.docid), list(self.spans.start), list(self.spans.end)
        for docid, start, end in self._not_annotated():
            docids.append(docid)
            starts.append(start)
            ends.append(end)
        return docids, starts, ends

    def _not_annotated(self) -> Iterator[tuple[str, int, int]]:
        aligned = self.aligned
        for docid, (start, end) in aligned.gold.regions.items():
            if docid in self.contents:
                yield from ((docid, 0, start), (docid, end, len(self.contents[docid])))
        for docid, stretches in aligned.gold.source.provenance.unannotated.items():
            if aligned.unit == "token" and docid in self.contents:
                starts, ends = locate_tokens(aligned.texts[docid], aligned.documents[docid].tokens)
                stretches = [(bisect_right(ends, a), bisect_left(starts, b)) for a, b in stretches]
            yield from ((docid, start, end) for start, end in stretches)


Place = tuple[Marks, str, int, int]
"""An annotator's work, a docid, a start and an end."""


def _cutting_words(spans: SpanTable, documents: Mapping[str, Document]) -> list[int]:
    """The rows with an edge inside a word."""
    known = {docid: document.text for docid, document in documents.items() if document.text}
    texts = [known.get(docid, "") for docid in spans.docid]
    rows = {*rows_where(map(cuts_word, texts, spans.start)), *rows_where(map(cuts_word, texts, spans.end))}
    for row in rows_where(spans.fragments):
        if any(cuts_word(texts[row], edge) for edge in chain(*spans.pieces(row))):
            rows.add(row)
    return sorted(rows)


def _names(aligned: AlignedCorpora, spans: SpanTable) -> list[str]:
    """Each span's text with single spaces. It is empty for a passage, and where there is no text."""
    is_short = [end - start <= LONGEST_STRING for start, end in zip(spans.start, spans.end, strict=True)]
    surfaces = _surfaces(aligned, spans.where(is_short))
    strings = [""] * len(spans)
    for row, text in zip(rows_where(is_short), surfaces, strict=True):
        if text:
            strings[row] = " ".join(text.split())
    return strings


def _surfaces(aligned: AlignedCorpora, spans: SpanTable) -> Sequence[str | None]:
    """Where documents are only tokens, joining a span's own spares the search for all of their offsets."""
    if aligned.unit == "token" and not spans.has("fragments"):
        tokens = {
            docid: one.tokens for docid, one in aligned.documents.items() if one.tokens and not one.text
        }
        if tokens.keys() >= set(spans.docid):
            extents = zip(spans.docid, spans.start, spans.end, strict=True)
            return [" ".join(tokens[docid][start:end]) for docid, start, end in extents]
    return aligned.surfaces(spans)


def _labels(spans: SpanTable, *, with_ids: bool) -> list[str]:
    types = [kind or "" for kind in spans.type]
    if not with_ids:
        return types
    return [f"{kind} {found or 'NIL'}".lstrip() for kind, found in zip(types, spans.entity_id, strict=True)]


def _join_stacked_labels(
    spans: SpanTable, shared: Sequence[range], strings: list[str], labels: list[str]
) -> None:
    """Give the first of the rows at one place all their labels, and blank the others' strings."""
    first_rows: dict[Key, int] = {}
    for row in chain.from_iterable(shared):
        first = first_rows.setdefault((strings[row], spans.docid[row], spans.start[row], spans.end[row]), row)
        if first != row:
            labels[first] += f"+{labels[row]}"
            strings[row] = ""
