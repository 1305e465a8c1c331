"""Spans to tags, for the formats that hold tags."""

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter

from nereval.model.annotations import Annotations
from nereval.model.columns import group_rows
from nereval.model.document import Document, text_of
from nereval.model.problems import InputError, brief
from nereval.prepare.offsets import locate_tokens
from nereval.tags import decode, encode, is_tag

Entities = list[tuple[int, int, str | None]]


def tagged(given: Annotations, scheme: str) -> Annotations:
    """The input with every document's spans as tags. Offsets are in tokens or code points."""
    spans = given.spans
    owned = group_rows(spans.keys(("docid", "annotator")))
    listed = {(document.docid, document.annotator) for document in given.documents}
    for rows in (rows for owner, rows in owned.items() if owner not in listed):
        raise InputError(
            "a tag file cannot hold an annotator for each span.",
            "Choose one with --annotator NAME, or pass --drop annotator.",
            line=spans.line[rows[0]],
        )
    documents = []
    for document in given.documents:
        own = {
            (spans.start[row], spans.end[row], spans.type[row])
            for row in owned.get((document.docid, document.annotator), ())
        }
        try:
            documents.append(
                _tagged(document, sorted(own, key=itemgetter(0, 1)), given.unit == "token", scheme)
            )
        except InputError as error:
            error.cause = f"document {brief(document.docid)}: {error.cause}"
            raise error.at(given.file_of(document.docid), document.line) from None
    return replace(given, documents=documents)


def _tagged(document: Document, entities: Entities, by_token: bool, scheme: str) -> Document:
    for (start, end, _), (next_start, next_end, _) in pairwise(entities):
        if next_start < end:
            raise InputError(
                f"the spans {start}-{end} and {next_start}-{next_end} overlap, "
                "and one tag column cannot hold both.",
                "Choose among them with --only-type. Or: Convert to jsonl instead.",
            )
    for _, _, kind in entities:
        if kind and not (is_tag(f"B-{kind}") and kind.isprintable()):
            raise InputError(f"a tag cannot hold the type {brief(kind)}.", "Rename it with --map-type.")
    if not by_token:
        document, entities = _tokenised(document, entities)
    elif document.length is None:
        document, _ = _tokenised(document, [])
    if any(end > (document.length or 0) for _, end, _ in entities):
        raise InputError("a span ends past the last token.", "Correct its offsets.")
    visible = [
        i
        for i in range(document.length or 0)
        if not document.tags or i >= len(document.tags) or document.tags[i] is not None
    ]
    compact = [
        (bisect_left(visible, start), bisect_left(visible, end), kind) for start, end, kind in entities
    ]
    labels = encode(compact, len(visible), scheme)
    found = decode(labels, scheme)
    if list(zip(found.starts, found.ends, found.types, strict=True)) != compact:
        raise InputError(
            f"{scheme} cannot keep neighbouring spans of one type apart.", "Choose another --to-scheme."
        )
    tags: list[str | None] = [None] * (document.length or 0)
    for index, label in zip(visible, labels, strict=True):
        tags[index] = label
    return replace(document, tags=tags)


def _tokenised(document: Document, entities: Entities) -> tuple[Document, Entities]:
    """The document's own tokens if the spans keep to them; else its words, cut at the spans' edges."""
    text, tokens = text_of(document) or "", document.tokens
    starts, ends = locate_tokens(text, tokens)
    keep_to_tokens = {start for start, _, _ in entities} <= set(starts) and {
        end for _, end, _ in entities
    } <= set(ends)
    if not tokens or not keep_to_tokens or re.search("[\t\r\n]", "".join(tokens)):
        cuts, starts, ends = sorted({edge for start, end, _ in entities for edge in (start, end)}), [], []
        for start, end in zip(*locate_tokens(text, None), strict=True):
            inner = cuts[bisect_left(cuts, start + 1) : bisect_left(cuts, end)]
            starts += [start, *inner]
            ends += [*inner, end]
        tokens = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    first, last = (
        {start: i for i, start in enumerate(starts)},
        {end: i for i, end in reversed(list(enumerate(ends)))},
    )
    for start, end, _ in entities:
        if start not in first or end not in last:
            raise InputError(
                f"the span {start}-{end} has white space at an edge or ends past the text, "
                "so no tokens match it.",
                "Pass --trim, or correct its offsets.",
            )
    return replace(document, text=text, tokens=tokens, tags=None), [
        (first[a], last[b] + 1, kind) for a, b, kind in entities
    ]
