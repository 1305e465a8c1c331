"""Which document of the new version is which of the old one."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping

from nereval.prepare.by_text import pairs_in_order, unpaired, unspaced

Keys = Mapping[str, Hashable]
"""For some documents, what a partner must share with each."""
Labels = Callable[[Collection[str], Collection[str]], tuple[Keys, Keys]]
"""Gives the spans of some old documents and of some new ones, in a form that can be compared."""
_JoinedKeys = Mapping[str, tuple[Hashable, ...]]


def partners_by_text(
    old: Mapping[str, str], new: Mapping[str, str], labels: Labels | None = None
) -> dict[str, str]:
    """For each new document, the old one with its text, or else with another spelling of it.

    The copies of a text pair by their places among the other documents, by their `labels`, and last in order.

    >>> partners_by_text({"0": "Yes", "1": "Why?", "2": "Yes"}, {"0": "Why?", "1": "Yes"})
    {'0': '1', '1': '2'}
    """
    pairs: dict[str, str] = {}
    for spelling in (str, unspaced):
        old_left = unpaired(old, set(pairs.values()), spelling)
        new_left = unpaired(new, pairs, spelling)
        old_copies, new_copies = Counter(old_left.values()), Counter(new_left.values())
        single = {d: text for d, text in new_left.items() if new_copies[text] == old_copies[text] == 1}
        pairs |= pairs_in_order(old_left, single)
        repeated = (old_copies.keys() & new_copies.keys()).difference(single.values())
        if repeated:
            old_left = {docid: text for docid, text in old_left.items() if text in repeated}
            new_left = {docid: text for docid, text in new_left.items() if text in repeated}
            pairs |= _paired_copies(list(old), list(new), old_left, new_left, pairs, labels)
    return pairs


def _paired_copies(
    old: list[str],
    new: list[str],
    old_texts: Keys,
    new_texts: Keys,
    pairs: Mapping[str, str],
    labels: Labels | None,
) -> dict[str, str]:
    """The partners of the documents whose texts repeat, given the `pairs` of the others."""
    own_ids = {docid: docid for docid in pairs.values()}
    text = old_texts, new_texts
    before = _predecessors(old, own_ids), _predecessors(new, pairs)
    found = {}
    is_in_order = [d for d in old if d in own_ids] == [pairs[d] for d in new if d in pairs]
    if is_in_order:
        found = _in_place(*_joined(text, before))
    steps: list[tuple[tuple[Keys, Keys], ...]] = [(text, before), (text,)]
    if labels and len(found) < min(len(old_texts), len(new_texts)):
        spans = labels(old_texts, new_texts)
        steps = [(text, spans, before), (text, spans), *steps]
    for parts in steps:
        old_keys, new_keys = _joined(*parts)
        found |= pairs_in_order(_without(old_keys, set(found.values())), _without(new_keys, found))
    return found


def _in_place(old: _JoinedKeys, new: _JoinedKeys) -> dict[str, str]:
    """By text and predecessor: the copies that are as many after one document, unless a copy has moved."""
    old_count, new_count = Counter(old.values()), Counter(new.values())
    moved = {text for text, _ in old_count - new_count} & {text for text, _ in new_count - old_count}
    kept = {d: key for d, key in new.items() if new_count[key] == old_count[key] and key[0] not in moved}
    return pairs_in_order(old, kept)


def _joined(first: tuple[Keys, Keys], *further: tuple[Keys, Keys]) -> tuple[_JoinedKeys, _JoinedKeys]:
    """Several keys as one, for each version's documents in `first`."""
    old, new = (
        {docid: tuple(part[side].get(docid) for part in (first, *further)) for docid in first[side]}
        for side in (0, 1)
    )
    return old, new


def _without(keys: Keys, taken: Collection[str]) -> Keys:
    return {docid: key for docid, key in keys.items() if docid not in taken}


def _predecessors(docids: Iterable[str], old_ids: Mapping[str, str]) -> Keys:
    """For each unpaired document, the old id of the last paired one before it."""
    found = {}
    predecessor = None
    for docid in docids:
        if docid in old_ids:
            predecessor = old_ids[docid]
        else:
            found[docid] = predecessor
    return found
