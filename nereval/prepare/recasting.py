"""A corpus recast for writing: in another unit, or as tags. Unlike scoring, this merges nothing."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from nereval.model.columns import has_field
from nereval.model.corpus import Corpus, Document, Mention, Unit, group_by_document
from nereval.model.notice import Notices
from nereval.model.problems import InputError, brief
from nereval.model.span import Span, changed, in_order, is_located, moved
from nereval.options.settings import Reading
from nereval.prepare import filters
from nereval.prepare.aligned import NO_TEXT
from nereval.prepare.context import Context
from nereval.prepare.ids import IdRules
from nereval.prepare.offsets import WORD, locate_tokens, text_of, unit_offsets
from nereval.prepare.pairing import paired
from nereval.prepare.placing import Placer
from nereval.prepare.texts import shared_documents
from nereval.tags import decode, encode, is_tag

_INSTEAD = "Convert to jsonl instead."


def prepared(
    corpus: Corpus, reading: Reading, context: Context, unit: Unit | None, notices: Notices
) -> Corpus:
    """The corpus after the options, with its strings located, and in `unit` where a format demands one."""
    options = context.options
    if context.texts is not None:
        corpus = _with_texts(corpus, paired(corpus, context.texts))
    shared = {document.docid: document for document in corpus.documents}
    has_text = any(document.text is not None for document in corpus.documents)
    strings = any(document.unlocated for document in corpus.documents) and any(map(text_of, corpus.documents))
    if corpus.unit is None and not has_text and unit and corpus.spans:
        notices.add(
            "assumed-unit",
            corpus.name,
            f"The offsets were taken to count in {unit} already. --gold-offsets sets their unit.",
        )
    source = corpus.unit or ("char" if has_text or strings else unit)
    to_char = strings or unit not in (None, source) or (options.trim and source != "token")
    if to_char or unit == "token":
        for span in corpus.spans:
            document = shared.get(span.docid)
            if text_of(document) is None and (to_char or document is None or document.length is None):
                raise InputError(
                    f"this conversion needs the text of document {brief(span.docid)}.",
                    NO_TEXT,
                    corpus.file_of(span.docid),
                    span.line,
                )
    to_place = (
        corpus if strings else replace(corpus, documents=[replace(d, unlocated=()) for d in corpus.documents])
    )
    spans = Placer(
        replace(to_place, unit=source), reading, shared, notices, to_char, options.trim, source is not None
    ).spans()
    for name, least in (("score", options.min_score), ("votes", options.min_votes)):
        if least is not None and spans and not has_field(spans, name):
            raise filters.no_threshold(name, corpus.name)
        spans = filters.at_least(spans, name, least)
    spans = _with_portable_ids(filters.with_types(spans, options), corpus, context)
    documents = corpus.documents
    if strings:
        lost = group_by_document(span for span in spans if not is_located(span))
        documents = [
            replace(
                d,
                unlocated=[
                    Mention(s.text or "", s.type, s.entity_id, s.score, s.candidates)
                    for s in lost[d.docid]
                    if s.annotator == d.annotator
                ],
            )
            for d in documents
        ]
    spans = list(filter(is_located, spans))
    if to_char and unit == "utf16":
        offsets = {
            docid: unit_offsets(text_of(shared[docid]) or "", unit) for docid in {s.docid for s in spans}
        }
        spans = [moved(s, lambda a, b, at=offsets[s.docid]: (_along(at, a), _along(at, b))) for s in spans]  # type: ignore[misc]
    final = "utf16" if unit == "utf16" else "char" if to_char else corpus.unit or (source if unit else None)
    return replace(corpus, spans=spans, documents=documents, unit=final)


def _along(offsets: Sequence[int], index: int) -> int:
    return offsets[min(index, len(offsets) - 1)] + max(0, index + 1 - len(offsets))


def _with_texts(corpus: Corpus, texts: Corpus) -> Corpus:
    shared = shared_documents([corpus], texts)
    documents = [
        replace(d, text=shared[d.docid].text, tokens=shared[d.docid].tokens, meta=shared[d.docid].meta)
        for d in corpus.documents
    ]
    if not corpus.lists_documents:
        own = {document.docid: document for document in documents}
        documents = list(({d.docid: d for d in texts.documents} | own).values())
    return replace(corpus, documents=documents, spans_only=False)


def _with_portable_ids(spans: Sequence[Span], corpus: Corpus, context: Context) -> Sequence[Span]:
    """Ids stay as written, unless an option or a convention of the source format changes their meaning."""
    options, usual = context.options, IdRules()
    rules = context.ids.for_format(corpus.nil_pattern, composite=corpus.composite_ids)
    if not (options.strip_id_prefix or options.nil or rules.redirects or corpus.nil_pattern):
        return spans
    written = {entity for span in spans for entity in (span.entity_id, *(span.candidates or ()))}
    new = {old: now or "NIL" for old, now in rules.changes(written).items() if now != usual.resolve(old)}
    return [
        changed(
            s,
            entity_id=new.get(s.entity_id or "", s.entity_id),
            candidates=s.candidates and tuple(new.get(c, c) for c in s.candidates),
        )
        for s in spans
    ]


def tagged(corpus: Corpus, scheme: str) -> Corpus:
    """The corpus with every document's spans as tags. Offsets are in tokens or code points."""
    spans = group_by_document(corpus.spans)
    people = {(document.docid, document.annotator) for document in corpus.documents}
    for span in corpus.spans:
        if (span.docid, span.annotator) not in people:
            raise InputError(
                "a tag file cannot hold an annotator for each span.",
                "Choose one with --annotator NAME, or pass --drop annotator.",
                line=span.line,
            )
    documents = []
    for document in corpus.documents:
        own = sorted(
            (span for span in spans[document.docid] if span.annotator == document.annotator), key=in_order
        )
        try:
            documents.append(_tagged(document, list(dict.fromkeys(own)), corpus.unit == "token", scheme))
        except InputError as error:
            error.cause = f"document {brief(document.docid)}: {error.cause}"
            raise error.at(corpus.file_of(document.docid), document.line) from None
    return replace(corpus, documents=documents)


def _tagged(document: Document, spans: list[Span], by_token: bool, scheme: str) -> Document:
    for a, b in pairwise(spans):
        if b.start < a.end:
            raise InputError(
                f"the spans {a.start}-{a.end} and {b.start}-{b.end} overlap, "
                "and one tag column cannot hold both.",
                f"Choose among them with --only-type. Or: {_INSTEAD}",
            )
    for span in spans:
        if span.type and not (is_tag(f"B-{span.type}") and span.type.isprintable()):
            raise InputError(f"a tag cannot hold the type {brief(span.type)}.", "Rename it with --map-type.")
    entities = [(span.start, span.end, span.type) for span in spans]
    if not by_token or document.length is None:
        document, entities = _tokenised(document, [] if by_token else spans, entities if by_token else None)
    if entities and entities[-1][1] > (document.length or 0):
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
    if [entity[:3] for entity in decode(labels, scheme)] != compact:
        raise InputError(
            f"{scheme} cannot keep neighbouring spans of one type apart.", "Choose another --to-scheme."
        )
    tags: list[str | None] = [None] * (document.length or 0)
    for index, label in zip(visible, labels, strict=True):
        tags[index] = label
    return replace(document, tags=tags)


def _tokenised(
    document: Document, spans: list[Span], given: list[tuple[int, int, str | None]] | None
) -> tuple[Document, list[tuple[int, int, str | None]]]:
    """The document's own tokens if the spans keep to them; else its words, cut at the spans' edges."""
    text = text_of(document) or ""
    starts, ends = {span.start for span in spans}, {span.end for span in spans}
    extents = locate_tokens(text, document.tokens)[0]
    tokens = document.tokens
    if (
        not tokens
        or not (starts <= {a for a, _ in extents} and ends <= {b for _, b in extents})
        or any(re.search("[\t\r\n]", t) for t in tokens)
    ):
        cuts = sorted(starts | ends)
        extents = [
            piece
            for word in WORD.finditer(text)
            for piece in pairwise(
                [
                    word.start(),
                    *cuts[bisect_left(cuts, word.start() + 1) : bisect_left(cuts, word.end())],
                    word.end(),
                ]
            )
        ]
        tokens = [text[start:end] for start, end in extents]
    first, last = (
        {a: i for i, (a, _) in enumerate(extents)},
        {b: i for i, (_, b) in reversed(list(enumerate(extents)))},
    )
    for span in spans:
        if span.start not in first or span.end not in last:
            raise InputError(
                f"the span {span.start}-{span.end} has white space at an edge or ends past the text, "
                "so no tokens match it.",
                "Pass --trim, or correct its offsets.",
            )
    entities = [(first[span.start], last[span.end] + 1, span.type) for span in spans]
    return replace(document, text=text, tokens=tokens, tags=None), entities if given is None else given
