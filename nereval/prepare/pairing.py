"""Which document of one input is which of another's."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

from nereval.model.corpus import Corpus, Document
from nereval.model.notice import Notices
from nereval.model.problems import InputError, brief, name_place
from nereval.model.span import changed
from nereval.prepare.offsets import text_of


def paired(anchor: Corpus, other: Corpus) -> Corpus:
    """`other`, with the ids, sentence breaks and masked positions of `anchor`."""
    if (other.documents or other.spans) and _by_position(anchor, other):
        other = _by_order(anchor, _rebroken(anchor, other))
    return _masked(anchor, other)


def _by_position(anchor: Corpus, other: Corpus) -> bool:
    if anchor.numbered == other.numbered:
        return anchor.numbered
    numbered, named = (anchor, other) if anchor.numbered else (other, anchor)
    return named.lists_documents and not named.docids().keys() <= numbered.docids().keys()


def _flat(corpus: Corpus, name: str) -> list[Any] | None:
    rows = [getattr(document, name) for document in corpus.documents if document.length != 0]
    return None if None in rows else list(chain.from_iterable(rows))


def _rebroken(anchor: Corpus, other: Corpus) -> Corpus:
    """A tag file with as many tokens as the anchor, cut into the anchor's sentences."""
    lengths = [document.length or 0 for document in anchor.documents]
    if anchor.unit != "token" or lengths == [document.length for document in other.documents]:
        return other
    tags, tokens = _flat(other, "tags"), _flat(other, "tokens")
    if tags is None or len(tags) != sum(lengths) or any(document.skipped for document in other.documents):
        return other
    # With as many sentences and no tokens to compare, a lost token and an extra one would look the same.
    if len(lengths) == len(other.documents) and (tokens is None or tokens != _flat(anchor, "tokens")):
        return other
    lines = [d.line_of(index) or 0 for d in other.documents for index in range(len(d.tags or ()))]
    documents, start = [], 0
    for model, length in zip(anchor.documents, lengths, strict=True):
        cut = slice(start, start := start + length)
        at = lines[cut]
        documents.append(
            Document(
                model.docid,
                tokens=tokens and tokens[cut],
                tags=tags[cut],
                line=min(at, default=None),
                token_lines=at,
            )
        )
    notices = Notices(other.notices)
    message = (
        f"The sentence breaks differ from those of {anchor.name}, whose breaks were used. "
        "Check that the tokens line up."
    )
    differing = [
        d for d, own in zip_longest(documents, other.documents) if d and (not own or d.length != own.length)
    ]
    notices.add(
        "realigned",
        other.name,
        message,
        (other.place(d.docid, d.line) for d in differing),
        max(1, len(differing)),
    )
    return replace(other, documents=documents, spans=[], decoded=False, notices=list(notices), files={})


def _by_order(anchor: Corpus, other: Corpus) -> Corpus:
    ours, theirs = list(anchor.docids()), list(other.docids())
    by_token = anchor.unit == other.unit == "token"
    for mine, own in zip(anchor.documents, other.documents, strict=False):
        unequal = mine.length != own.length and None not in (mine.length, own.length)
        if by_token and unequal and (text_of(mine) != text_of(own) or text_of(mine) is None):
            raise _parting(anchor, mine, other, own, f"has {own.length} tokens, and {mine.length} in")
    if len(ours) != len(theirs):
        raise _unequal(anchor, other, len(ours), len(theirs))
    names = {old: new for old, new in zip(theirs, ours, strict=True) if old != new}
    if not names:
        return other
    return replace(
        other,
        documents=[replace(d, docid=names.get(d.docid, d.docid)) for d in other.documents],
        spans=[changed(span, docid=names.get(span.docid, span.docid)) for span in other.spans],
        files={names.get(docid, docid): file for docid, file in other.files.items()},
    )


def first_difference(ours: Sequence[Any], theirs: Sequence[Any]) -> int:
    """The first index at which two sequences part."""
    return next((i for i, (a, b) in enumerate(zip_longest(ours, theirs)) if a != b), len(ours))


def _parting(anchor: Corpus, mine: Document, other: Corpus, own: Document, cause: str) -> InputError:
    at = min(mine.length or 0, own.length or 0)
    shown = ""
    if mine.tokens and own.tokens:
        at = first_difference(mine.tokens, own.tokens)
        here, there = (
            brief(d.tokens[at]) if d.tokens and at < len(d.tokens) else "its end" for d in (own, mine)
        )
        shown = f" They part at token {at + 1}: {here} against {there}."
    return InputError(
        f"the sentence {cause} {name_place(anchor.file_of(mine.docid), mine.line_of(at))}.{shown}",
        "Tag every token of gold, without truncating or tokenising again.",
        other.file_of(own.docid),
        own.line_of(at),
    )


def _unequal(anchor: Corpus, other: Corpus, ours: int, theirs: int) -> InputError:
    pairs = list(zip_longest(anchor.documents, other.documents))

    def differ(a: Document | None, b: Document | None) -> bool:
        texts = [text_of(a), text_of(b)]
        return not (a and b) or (
            None not in texts and len({"".join(str(text).split()) for text in texts}) > 1
        )

    at = next((index for index, pair in enumerate(pairs) if differ(*pair)), len(pairs) - 1)
    mine, own = pairs[at]
    here, there = ("nothing" if d is None else brief(text_of(d) or d.docid, 40) for d in (own, mine))
    return InputError(
        f"there are {theirs} documents, and {ours} in {anchor.name}. Without ids they pair by position, "
        f"and they part at document {at + 1}: {here} against {there}.",
        "Give both the same documents in the same order, or give each document a docid.",
        other.name,
        (own or other.documents[-1]).line,
    )


def _masked(anchor: Corpus, other: Corpus) -> Corpus:
    """Positions that gold masks leave the other side too. No other position may be masked."""
    masks = {d.docid: d.tags for d in anchor.documents if d.tags and None in d.tags}
    documents = []
    for document in other.documents:
        tags, mask = document.tags, masks.get(document.docid, ())
        if tags and (mask or None in tags):
            hidden = {index for index, tag in enumerate(mask) if tag is None}
            if stray := [index for index, tag in enumerate(tags) if tag is None and index not in hidden]:
                cause = f"token {stray[0] + 1} is -100 here, but not in {anchor.name}."
                remedy = "Only gold may mask a position. Check the order of the two inputs."
                raise InputError(cause, remedy, other.file_of(document.docid), document.line_of(stray[0]))
            document = replace(document, tags=[None if i in hidden else tag for i, tag in enumerate(tags)])
        documents.append(document)
    return replace(other, documents=documents, decoded=other.decoded and not masks)
