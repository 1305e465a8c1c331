"""Spans to tags, for the formats that hold tags."""

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter

from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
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
    if unlisted := [rows[0] for owner, rows in owned.items() if owner not in listed]:
        raise InputError(
            "a tag file cannot hold an annotator for each span.",
            f"Choose one with {Argument('annotator', 'NAME')}, or pass {Argument('drop', ['annotator'])}.",
            line=spans.line[unlisted[0]],
        )
    documents = []
    for document in given.documents:
        rows = owned.get((document.docid, document.annotator), [])
        distinct = {(spans.start[row], spans.end[row], spans.type[row]) for row in rows}
        entities = sorted(distinct, key=itemgetter(0, 1))
        try:
            documents.append(_tagged(document, entities, scheme, by_token=given.unit == "token"))
        except InputError as error:
            error.cause = f"document {brief(document.docid)}: {error.cause}"
            raise error.at(given.file_of(document.docid), document.line) from None
    return replace(given, documents=documents)


def _tagged(document: Document, entities: Entities, scheme: str, *, by_token: bool) -> Document:
    _require_taggable(entities)
    if not by_token:
        document, entities = _tokenised(document, entities)
    elif document.length is None:
        document, _ = _tokenised(document, [])
    length = document.length or 0
    if any(end > length for _, end, _ in entities):
        raise InputError("a span ends past the last token.", "Correct its offsets.")
    masked = {index for index, tag in enumerate(document.tags or ()) if tag is None}
    visible = [index for index in range(length) if index not in masked]
    tags: list[str | None] = [None] * length
    for index, label in zip(visible, _labels(entities, visible, scheme), strict=True):
        tags[index] = label
    return replace(document, tags=tags)


def _require_taggable(entities: Entities) -> None:
    """Refuse sorted entities that overlap, or have a type that cannot stand in a tag."""
    for (start, end, _), (next_start, next_end, _) in pairwise(entities):
        if next_start < end:
            raise InputError(
                f"the spans {start}-{end} and {next_start}-{next_end} overlap, "
                "and one tag column cannot hold both.",
                f"Choose among them with {Argument('only_type')}. Or: Convert to jsonl instead.",
            )
    for _, _, kind in entities:
        if kind and not (is_tag(f"B-{kind}") and kind.isprintable()):
            raise InputError(
                f"a tag cannot hold the type {brief(kind)}.", f"Rename it with {Argument('map_type')}."
            )


def _labels(entities: Entities, visible: list[int], scheme: str) -> list[str]:
    """A tag for each token that is not masked. The tags must read back as the same entities."""
    among_visible = [
        (bisect_left(visible, start), bisect_left(visible, end), kind) for start, end, kind in entities
    ]
    labels = encode(among_visible, len(visible), scheme)
    found = decode(labels, scheme)
    if list(zip(found.starts, found.ends, found.types, strict=True)) != among_visible:
        raise InputError(
            f"{scheme} cannot keep neighbouring spans of one type apart.",
            f"Choose another {Argument('to_scheme')}.",
        )
    return labels


def _tokenised(document: Document, entities: Entities) -> tuple[Document, Entities]:
    """The document's own tokens if the spans keep to them; else its words, cut at the spans' edges."""
    text, tokens = text_of(document) or "", document.tokens
    starts, ends = locate_tokens(text, tokens)
    can_be_written = tokens and not re.search("[\t\r\n]", "".join(tokens))
    if not (can_be_written and _keep_to(entities, set(starts), set(ends))):
        starts, ends = _words_cut_at(entities, text)
        tokens = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    return replace(document, text=text, tokens=tokens, tags=None), _in_tokens(entities, starts, ends)


def _keep_to(entities: Entities, starts: set[int], ends: set[int]) -> bool:
    return all(start in starts and end in ends for start, end, _ in entities)


def _words_cut_at(entities: Entities, text: str) -> tuple[list[int], list[int]]:
    """The starts and ends of the text's words, each cut where an entity starts or ends within it."""
    cuts = sorted({edge for start, end, _ in entities for edge in (start, end)})
    starts, ends = [], []
    for start, end in zip(*locate_tokens(text, None), strict=True):
        inner = cuts[bisect_left(cuts, start + 1) : bisect_left(cuts, end)]
        starts += [start, *inner]
        ends += [*inner, end]
    return starts, ends


def _in_tokens(entities: Entities, starts: list[int], ends: list[int]) -> Entities:
    """Entities in code points, as entities in the tokens that have those starts and ends."""
    # An empty token shares an edge with its neighbour, and stays outside the entity.
    starting_at = {start: index for index, start in enumerate(starts)}
    ending_at = {end: index for index, end in reversed(list(enumerate(ends)))}
    for start, end, _ in entities:
        if start not in starting_at or end not in ending_at:
            raise InputError(
                f"the span {start}-{end} has white space at an edge or ends past the text, "
                "so no tokens match it.",
                f"Pass {Argument('trim', True)}, or correct its offsets.",
            )
    return [(starting_at[start], ending_at[end] + 1, kind) for start, end, kind in entities]
