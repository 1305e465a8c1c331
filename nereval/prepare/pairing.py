"""Which document of one input is which of another's."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, product, zip_longest
from typing import Any

from nereval.model.annotations import Annotations
from nereval.model.document import Document, text_of
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief, name_place
from nereval.model.span_table import SpanTable
from nereval.prepare.float_ids import KnownIds, float_spellings

_READ_WITHOUT_POINT = (
    "Ids meet the other side's only without a trailing .0, as a float column writes it, and were read so."
)
_BOTH_SPELLINGS = (
    "One input has ids both with and without a trailing .0, and they count as different. "
    "If a float column wrote them, export the data again with the ids stored as text."
)


def paired(anchor: Annotations, other: Annotations) -> Annotations:
    """`other`, with the ids, sentence breaks and masked positions of `anchor`."""
    other = _without_float_ids(KnownIds(anchor.docids), KnownIds(anchor.spans.entity_id), other)
    if (other.documents or other.spans) and _by_position(anchor, other):
        _require_same_order(anchor, other)
        other = _by_order(anchor, _with_breaks_of(anchor, other))
    return _masked(anchor, other)


def with_ids_spelt_alike(peers: Iterable[Annotations]) -> Iterator[Annotations]:
    """Inputs of which none is gold, each with `.0` after an id only if those before it wrote it so."""
    docids = KnownIds()
    entity_ids = KnownIds()
    for given in peers:
        yield (respelt := _without_float_ids(docids, entity_ids, given))
        docids.add(respelt.docids)
        entity_ids.add(respelt.spans.entity_id)


def _without_float_ids(known_docids: KnownIds, known_ids: KnownIds, other: Annotations) -> Annotations:
    """`other` with the known spelling of ids, where a float column has put `.0` after some."""
    own_ids = other.spans.entity_id
    if other.spans.has("candidates"):
        own_ids = [*own_ids, *chain.from_iterable(filter(None, other.spans.candidates))]
    docids, unclear_docids = float_spellings(known_docids, other.docids, other.by_docid)
    ids, unclear_ids = float_spellings(known_ids if any(own_ids) else KnownIds(), own_ids)
    if not (docids or ids or unclear_docids or unclear_ids):
        return other
    renamed, unclear = docids | ids, unclear_docids + unclear_ids
    renamed_places = (f"{brief(old)} is {brief(new)}" for old, new in renamed.items())
    unclear_places = (f"{brief(number)} and {brief(f'{number}.0')}" for number in unclear)
    notices = [
        *other.notices,
        *notice("realigned", other.name, _READ_WITHOUT_POINT, renamed_places, len(renamed)),
        *notice("likely-id-mismatch", other.name, _BOTH_SPELLINGS, unclear_places, len(unclear)),
    ]
    other = _renamed(other, docids)
    rankings = {old: tuple(ids.get(c, c) for c in old) for old in filter(None, other.spans.candidates)}
    spans = other.spans.renamed("entity_id", ids).renamed("candidates", rankings)
    return replace(other, spans=spans, notices=notices)


def _by_position(anchor: Annotations, other: Annotations) -> bool:
    if anchor.provenance.numbered == other.provenance.numbered:
        return anchor.provenance.numbered or _counts_its_own_sentences(anchor, other)
    numbered, named = (anchor, other) if anchor.provenance.numbered else (other, anchor)
    return bool(named.documents) and not named.docids.keys() <= numbered.docids.keys()


def _counts_its_own_sentences(anchor: Annotations, other: Annotations) -> bool:
    """Whether a token table's sentence column has none of the other side's ids, and both have texts."""
    if not (anchor.provenance.has_tag_columns or other.provenance.has_tag_columns):
        return False
    if len(anchor.documents) != len(other.documents) or not anchor.docids.keys().isdisjoint(other.docids):
        return False
    return all(text_of(document) is not None for document in (*anchor.documents, *other.documents))


def _require_same_order(anchor: Annotations, other: Annotations) -> None:
    """Refuse to pair by position where a metadata key names the same documents in another order."""
    for one, numbered in ((anchor, other), (other, anchor)):
        if one.provenance.unordered and len(one.documents) > 1:
            cause = f"its documents may come in any order, and {numbered.name} has no ids to pair them by."
            raise InputError(cause, f"Give each a docid, such as {brief(one.documents[0].docid)}.", one.name)
    if len(anchor.documents) != len(other.documents) or len(other.documents) < 2:
        return

    def names(given: Annotations) -> dict[str, list[str]]:
        found = {key: [str(d.meta.get(key)) for d in given.documents] for key in given.documents[0].meta}
        return found if given.provenance.numbered else found | {"": list(given.by_docid)}

    for (key, expected), (own_key, found) in product(names(anchor).items(), names(other).items()):
        is_shuffled = found != expected and len(set(found)) == len(found) and set(found) == set(expected)
        if is_shuffled and (key == own_key or "" in (key, own_key)):
            row = first_difference(expected, found)
            texts = [text_of(side.documents[row]) for side in (anchor, other)]
            if None in texts or texts[0] != texts[1]:
                raise InputError(
                    "the documents would pair by position, "
                    f"but {brief(own_key or key)} shows them in another order than in {anchor.name}.",
                    f"If that is their id, pass --field {shlex.quote(f'docid={own_key or key}')}.",
                    other.name,
                    other.documents[row].line,
                )


def _flat(given: Annotations, name: str) -> list[Any] | None:
    rows = [getattr(document, name) for document in given.documents if document.length != 0]
    return None if None in rows else list(chain.from_iterable(rows))


def _with_breaks_of(anchor: Annotations, other: Annotations) -> Annotations:
    """A tag file with as many tokens as the anchor, cut into the anchor's sentences."""
    if anchor.unit != "token":
        return other
    lengths = [document.length or 0 for document in anchor.documents]
    if lengths == [document.length for document in other.documents]:
        return other
    tags, tokens = _flat(other, "tags"), _flat(other, "tokens")
    if tags is None or len(tags) != sum(lengths) or any(document.skipped for document in other.documents):
        return other
    # With as many sentences and no tokens to compare, a lost token and an extra one would look the same.
    if len(lengths) == len(other.documents) and (tokens is None or tokens != _flat(anchor, "tokens")):
        return other
    links = _flat(other, "links")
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
                links=links and links[cut],
            )
        )
    message = (
        f"The sentence breaks differ from those of {anchor.name}, whose breaks were used. "
        "Check that the tokens line up."
    )
    differing = [
        d for d, own in zip_longest(documents, other.documents) if d and (not own or d.length != own.length)
    ]
    places = (other.place(document.docid, document.line) for document in differing)
    notices = [*other.notices, *notice("realigned", other.name, message, places, max(1, len(differing)))]
    provenance, tagging = replace(other.provenance, files={}), replace(other.tagging, decoded=False)
    return Annotations(other.name, SpanTable(), documents, other.unit, notices, provenance, tagging)


def _by_order(anchor: Annotations, other: Annotations) -> Annotations:
    new_ids, old_ids = list(anchor.docids), list(other.docids)
    by_token = anchor.unit == other.unit == "token"
    for model, own in zip(anchor.documents, other.documents, strict=False):
        unequal = model.length != own.length and None not in (model.length, own.length)
        if by_token and unequal and (text_of(model) != text_of(own) or text_of(model) is None):
            raise _unequal_tokens(
                anchor, model, other, own, f"has {own.length} tokens, and {model.length} in"
            )
    if len(new_ids) != len(old_ids):
        raise _unequal_documents(anchor, other, len(new_ids), len(old_ids))
    names = {old: new for old, new in zip(old_ids, new_ids, strict=True) if old != new}
    return _renamed(other, names)


def _renamed(other: Annotations, names: Mapping[str, str]) -> Annotations:
    """The input with other ids for some documents."""
    if not names:
        return other
    return replace(
        other,
        documents=[replace(d, docid=names.get(d.docid, d.docid)) for d in other.documents],
        spans=other.spans.renamed("docid", names),
        provenance=replace(
            other.provenance,
            files={names.get(docid, docid): file for docid, file in other.provenance.files.items()},
            suspects=tuple(
                replace(one, said={names.get(d, d): v for d, v in one.said.items()})
                for one in other.provenance.suspects
            ),
        ),
    )


def first_difference(one: Sequence[Any], other: Sequence[Any]) -> int:
    """The first index at which two sequences part."""
    return next((i for i, (a, b) in enumerate(zip_longest(one, other)) if a != b), len(one))


def _unequal_tokens(
    anchor: Annotations, model: Document, other: Annotations, own: Document, cause: str
) -> InputError:
    at = min(model.length or 0, own.length or 0)
    shown = ""
    if model.tokens and own.tokens:
        at = first_difference(model.tokens, own.tokens)
        here, there = (
            brief(d.tokens[at]) if d.tokens and at < len(d.tokens) else "its end" for d in (own, model)
        )
        shown = f" They part at token {at + 1}: {here} against {there}."
    remedy = "Tag every token of gold, without truncating or tokenising again."
    if (
        own.tags is None
        and len({sum(d.length or 0 for d in side.documents) for side in (anchor, other)}) == 1
    ):
        remedy = (
            "Both have as many tokens, with other breaks. Only a single layer of tags is cut again at "
            "gold's breaks, so pass the run as such tags, or give it gold's sentences."
        )
    return InputError(
        f"the sentence {cause} {name_place(anchor.file_of(model.docid), model.line_of(at))}.{shown}",
        remedy,
        other.file_of(own.docid),
        own.line_of(at),
    )


def _unequal_documents(anchor: Annotations, other: Annotations, expected: int, found: int) -> InputError:
    pairs = list(zip_longest(anchor.documents, other.documents))

    def differ(a: Document | None, b: Document | None) -> bool:
        texts = [text_of(a), text_of(b)]
        return not (a and b) or (
            None not in texts and len({"".join(str(text).split()) for text in texts}) > 1
        )

    at = next((index for index, pair in enumerate(pairs) if differ(*pair)), len(pairs) - 1)
    model, own = pairs[at]
    here, there = ("nothing" if d is None else brief(text_of(d) or d.docid, 40) for d in (own, model))
    return InputError(
        f"there are {found} documents, and {expected} in {anchor.name}. Without ids they pair by position, "
        f"and they part at document {at + 1}: {here} against {there}.",
        "Give both the same documents in the same order, or give each document a docid.",
        other.name,
        (own or other.documents[-1]).line,
    )


def _masked(anchor: Annotations, other: Annotations) -> Annotations:
    """Positions that gold masks leave the other side too. No other position may be masked."""
    masks = {d.docid: d.tags for d in anchor.documents if d.tags and not all(d.tags) and None in d.tags}
    if not masks and all(all(document.tags or ()) for document in other.documents):
        return other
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
    return replace(
        other,
        documents=documents,
        tagging=replace(other.tagging, decoded=other.tagging.decoded and not masks),
    )
