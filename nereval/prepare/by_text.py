"""Pairing documents by their texts, whatever their ids and order."""

import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Mapping

from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.prepare.offsets import without_whitespace

Spelling = Callable[[str], str]
"""Gives the texts that count as equal one form."""


def normalised(text: str) -> str:
    """The one form that all of Unicode's normal forms of a text share."""
    return unicodedata.normalize("NFKD", text)


def unspaced(text: str) -> str:
    """The form in which a text equals its own tokens."""
    return without_whitespace(normalised(text))


def known_texts(given: Annotations, supplied: Mapping[str, Document] | None = None) -> dict[str, str]:
    """The text or joined tokens of each document that has any, or for which one is supplied."""
    texts = {}
    for docid in given.docids:
        document = given.by_docid.get(docid)
        text = text_of(document)
        if text is None and supplied:
            text = text_of(supplied.get(docid))
        if text is None and document and document.length == 0:
            text = ""
        if text is not None:
            texts[docid] = text
    return texts


def has_all_texts(given: Annotations) -> bool:
    return len(known_texts(given)) == len(given.docids)


def all_texts(given: Annotations, supplied: Mapping[str, Document] | None = None) -> dict[str, str]:
    """As `known_texts`, but a document without a text is an error."""
    texts = known_texts(given, supplied)
    for docid in given.docids:
        if docid not in texts:
            document = given.by_docid.get(docid)
            raise InputError(
                f"document {brief(docid)} has no text and no tokens to pair it by.",
                f"Give each document its text, or leave {Argument('pair_by', 'text')} out.",
                given.file_of(docid),
                document.line if document else None,
            )
    return texts


def pairs_in_order(anchor: Mapping[str, Hashable], other: Mapping[str, Hashable]) -> dict[str, str]:
    """For each document of `other`, the first free one of `anchor` that has the same key."""
    waiting: defaultdict[Hashable, deque[str]] = defaultdict(deque)
    for docid, key in anchor.items():
        waiting[key].append(docid)
    return {docid: waiting[key].popleft() for docid, key in other.items() if waiting.get(key)}


def unpaired(texts: Mapping[str, str], taken: Container[str], spelling: Spelling = str) -> dict[str, str]:
    """The texts that have no partner yet, in a spelling."""
    return {docid: spelling(text) for docid, text in texts.items() if docid not in taken}


def text_pairs(anchor: Mapping[str, str], other: Mapping[str, str], spelling: Spelling) -> dict[str, str]:
    """Equal texts pair in order, and then those that are equal in another spelling."""
    pairs = pairs_in_order(anchor, other)
    rest = unpaired(anchor, set(pairs.values()), spelling), unpaired(other, pairs, spelling)
    return pairs | pairs_in_order(*rest)


def unequal_copies(
    given: Annotations,
    own: Mapping[str, str],
    anchor: Mapping[str, str],
    pairs: Mapping[str, str],
    spelling: Spelling,
) -> list[Notice]:
    """The notice for the paired documents of `given` whose text has a copy left over on either side."""
    left_over = {
        *unpaired(own, pairs, spelling).values(),
        *unpaired(anchor, set(pairs.values()), spelling).values(),
    }
    doubtful = [docid for docid in pairs if spelling(own[docid]) in left_over] if left_over else []
    message = (
        "The two sides have different numbers of copies of a text, so its copies may be mispaired. "
        "Give each document a docid and pair by id, or give both sides the same copies."
    )
    places = (f"{given.place(d, given.by_docid[d].line)}: {brief(own[d], 40)}" for d in doubtful)
    return notice("assumed-pairing", given.name, message, places, len(doubtful))


def spelling_for(anchor: Annotations, other: Annotations) -> Spelling:
    """Where both sides count tokens, a sentence that is cut into other tokens is another sentence."""
    return normalised if anchor.unit == other.unit == "token" else unspaced


def new_ids(anchor: Annotations, other: Annotations, pairs: Mapping[str, str]) -> dict[str, str]:
    """The documents of `other` that need another id: their partner's, or one that the anchor lacks."""
    names = {own: partner for own, partner in pairs.items() if own != partner}
    taken = {*anchor.docids, *other.docids}
    for docid in other.docids:
        if docid not in pairs and docid in anchor.docids:
            name = docid
            while name in taken:
                name += " (unpaired)"
            names[docid] = name
            taken.add(name)
    return names


def would_pair_better(anchor: Annotations, other: Annotations) -> bool:
    """Whether the texts pair most documents, where the positions cannot or pair fewer."""
    if not (has_all_texts(anchor) and has_all_texts(other)):
        return False
    texts, own = known_texts(anchor), known_texts(other)
    found = len(text_pairs(texts, own, spelling_for(anchor, other)))
    in_place = sum(unspaced(a) == unspaced(b) for a, b in zip(texts.values(), own.values(), strict=False))
    return 2 * found > min(len(texts), len(own)) and (len(texts) != len(own) or found > in_place)
