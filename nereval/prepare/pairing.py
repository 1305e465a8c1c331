"""Which document of one input is which of another's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, product, zip_longest
from typing import Any

from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, where_to_name
from nereval.model.document import Document, text_of
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief, name_place
from nereval.prepare import by_text
from nereval.prepare.breaks import with_breaks_of
from nereval.prepare.float_ids import KnownIds, float_spellings
from nereval.prepare.offsets import are_same_text
from nereval.prepare.target import Context

_DOCID = ""
"""Stands for the documents' own ids among the keys of their metadata."""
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
        other = _by_order(anchor, with_breaks_of(anchor, other))
    return masked(anchor, other)


def paired_by_text(anchor: Annotations, other: Annotations, texts: Annotations | None = None) -> Annotations:
    """As `paired`, by the documents' texts. `texts` has those that the anchor lacks, under its ids."""
    other = _without_float_ids(KnownIds(), KnownIds(anchor.spans.entity_id), other)
    known, own = by_text.all_texts(anchor, texts.by_docid if texts else None), by_text.all_texts(other)
    spelling = by_text.spelling_for(anchor, other)
    pairs = by_text.text_pairs(known, own, spelling)
    other = other.noting(by_text.unequal_copies(other, own, known, pairs, spelling))
    return masked(anchor, renamed(other, by_text.new_ids(anchor, other, pairs)))


def paired_texts(anchor: Annotations, context: Context) -> Annotations | None:
    """The documents of `--texts` under the anchor's ids. Only an anchor that has texts can pair by them."""
    texts = context.texts
    if texts is None:
        return None
    if context.settings.pair_by == "text" and by_text.has_all_texts(anchor) and by_text.has_all_texts(texts):
        return paired_by_text(anchor, texts)
    return paired(anchor, texts)


def with_ids_spelt_alike(peers: Iterable[Annotations]) -> Iterator[Annotations]:
    """Inputs of which none is gold, each with `.0` after an id only if those before it wrote it so."""
    docids = KnownIds()
    entity_ids = KnownIds()
    for given in peers:
        respelt = _without_float_ids(docids, entity_ids, given)
        yield respelt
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
    changed, unclear = docids | ids, unclear_docids + unclear_ids
    renamed_places = (f"{brief(old)} is {brief(new)}" for old, new in changed.items())
    unclear_places = (f"{brief(number)} and {brief(f'{number}.0')}" for number in unclear)
    notices = [
        *other.notices,
        *notice("realigned", other.name, _READ_WITHOUT_POINT, renamed_places, len(changed)),
        *notice("likely-id-mismatch", other.name, _BOTH_SPELLINGS, unclear_places, len(unclear)),
    ]
    other = renamed(other, docids)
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
    for (key, expected), (own_key, found) in product(_names(anchor).items(), _names(other).items()):
        may_correspond = key == own_key or _DOCID in (key, own_key)
        if not (may_correspond and _is_shuffled(expected, found)):
            continue
        row = first_difference(expected, found)
        text = text_of(anchor.documents[row])
        if text is None or text != text_of(other.documents[row]):
            named = key if own_key == _DOCID else own_key
            layout = (anchor if own_key == _DOCID else other).provenance.layout
            raise InputError(
                "the documents would pair by position, "
                f"but {brief(named)} shows them in another order than in {anchor.name}.",
                f"If that is their id, name it {where_to_name('docid', layout, named)}.",
                other.name,
                other.documents[row].line,
            )


def _names(given: Annotations) -> dict[str, list[str]]:
    """Each way to name the documents: by a metadata key, or by their ids if they have any."""
    names = {key: [str(d.meta.get(key)) for d in given.documents] for key in given.documents[0].meta}
    if not given.provenance.numbered:
        names[_DOCID] = list(given.by_docid)
    return names


def _is_shuffled(expected: list[str], found: list[str]) -> bool:
    """Whether distinct names are the expected ones in another order."""
    return found != expected and len(set(found)) == len(found) and set(found) == set(expected)


def _by_order(anchor: Annotations, other: Annotations) -> Annotations:
    """`other`, with each document under the id of the anchor's document in the same position."""
    new_ids, old_ids = list(anchor.docids), list(other.docids)
    if anchor.unit == "token" and other.unit == "token":
        for model, own in zip(anchor.documents, other.documents, strict=False):
            if model.length != own.length and _cannot_be_realigned(model, own):
                raise _unequal_tokens(anchor, model, other, own)
    if len(new_ids) != len(old_ids):
        raise _unequal_documents(anchor, other, len(new_ids), len(old_ids))
    names = {old: new for old, new in zip(old_ids, new_ids, strict=True) if old != new}
    return renamed(other, names)


def _cannot_be_realigned(model: Document, own: Document) -> bool:
    """Of two documents of different lengths: whether both have tokens or tags, and no common text."""
    if model.length is None or own.length is None:
        return False
    return text_of(model) is None or text_of(model) != text_of(own)


def renamed(other: Annotations, names: Mapping[str, str]) -> Annotations:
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


def _unequal_tokens(anchor: Annotations, model: Document, other: Annotations, own: Document) -> InputError:
    at = min(model.length or 0, own.length or 0)
    shown = ""
    if model.tokens and own.tokens:
        at = first_difference(model.tokens, own.tokens)
        here, there = _token_at(own.tokens, at), _token_at(model.tokens, at)
        shown = f" They part at token {at + 1}: {here} against {there}."
    remedy = "Tag every token of gold, without truncating or tokenising again."
    if own.tags is None and _token_count(anchor) == _token_count(other):
        remedy = (
            "Both have as many tokens, with other breaks. Only tags, and unbroken spans within their tokens, "
            "are cut again at gold's breaks, so give the run gold's sentences."
        )
    remedy = _by_text_remedy(anchor, other) or remedy
    where = name_place(anchor.file_of(model.docid), model.line_of(at))
    return InputError(
        f"the sentence has {own.length} tokens, and {model.length} in {where}.{shown}",
        remedy,
        other.file_of(own.docid),
        own.line_of(at),
    )


def _by_text_remedy(anchor: Annotations, other: Annotations) -> str | None:
    if not by_text.would_pair_better(anchor, other):
        return None
    return f"If documents were added, removed or reordered, pass {Argument('pair_by', 'text')}."


def _token_at(tokens: Sequence[str], index: int) -> str:
    return brief(tokens[index]) if index < len(tokens) else "its end"


def _token_count(given: Annotations) -> int:
    return sum(document.length or 0 for document in given.documents)


def _are_different(one: Document | None, other: Document | None) -> bool:
    """Whether one of two documents is missing, or their texts are not the same."""
    if one is None or other is None:
        return True
    text, other_text = text_of(one), text_of(other)
    if text is None or other_text is None:
        return False
    return not are_same_text(text, other_text)


def _unequal_documents(anchor: Annotations, other: Annotations, expected: int, found: int) -> InputError:
    pairs = list(zip_longest(anchor.documents, other.documents))
    at = next((index for index, pair in enumerate(pairs) if _are_different(*pair)), len(pairs) - 1)
    model, own = pairs[at]
    here, there = ("nothing" if d is None else brief(text_of(d) or d.docid, 40) for d in (own, model))
    return InputError(
        f"there are {found} documents, and {expected} in {anchor.name}. Without ids they pair by position, "
        f"and they part at document {at + 1}: {here} against {there}.",
        _by_text_remedy(anchor, other)
        or "Give both the same documents in the same order, or give each document a docid.",
        other.name,
        (own or other.documents[-1]).line,
    )


def masked(anchor: Annotations, other: Annotations) -> Annotations:
    """Positions that gold masks leave the other side too. No other position may be masked."""
    masks = {d.docid: _masked_positions(d) for d in anchor.documents if _has_mask(d)}
    if not masks and not any(map(_has_mask, other.documents)):
        return other
    documents = []
    for document in other.documents:
        mask = masks.get(document.docid, set())
        if stray := _masked_positions(document) - mask:
            cause = f"token {min(stray) + 1} is -100 here, but not in {anchor.name}."
            remedy = "Only gold may mask a position. Check the order of the two inputs."
            raise InputError(cause, remedy, other.file_of(document.docid), document.line_of(min(stray)))
        if mask and document.tags:
            document = replace(
                document, tags=[None if i in mask else tag for i, tag in enumerate(document.tags)]
            )
        documents.append(document)
    return replace(other, documents=documents, tagging=replace(other.tagging, decoded=False))


def _has_mask(document: Document) -> bool:
    # `all` is much faster than `in`, and settles it for tags without a mask.
    return document.tags is not None and not all(document.tags) and None in document.tags


def _masked_positions(document: Document) -> set[int]:
    return {index for index, tag in enumerate(document.tags or ()) if tag is None}
