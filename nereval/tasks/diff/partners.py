"""Which document of the new version is which of the old one."""

from collections import Counter
from collections.abc import Mapping

from nereval.prepare.by_text import pairs_in_order, unpaired, unspaced


def partners_by_text(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """For each new document, the old one with its text, or else with another spelling of it.

    Equal texts pair in order. Where a text has lost or gained copies, a copy first takes the one that follows
    the same document, so that the copies after a removed one keep their partners.

    >>> partners_by_text({"0": "Yes", "1": "Why?", "2": "Yes"}, {"0": "Why?", "1": "Yes"})
    {'0': '1', '1': '2'}
    """
    pairs: dict[str, str] = {}
    for spelling in (str, unspaced):
        old_left = unpaired(old, set(pairs.values()), spelling)
        new_left = unpaired(new, pairs, spelling)
        old_copies, new_copies = Counter(old_left.values()), Counter(new_left.values())
        pairs |= pairs_in_order(
            old_left,
            {docid: text for docid, text in new_left.items() if new_copies[text] == old_copies[text]},
        )
        pairs |= pairs_in_order(
            _with_predecessors(old, old_left, {docid: docid for docid in pairs.values()}),
            _with_predecessors(new, new_left, pairs),
        )
        pairs |= pairs_in_order(unpaired(old_left, set(pairs.values())), unpaired(new_left, pairs))
    return pairs


def _with_predecessors(
    version: Mapping[str, str], texts: Mapping[str, str], old_ids: Mapping[str, str]
) -> dict[str, tuple[str, str | None]]:
    """For each unpaired document: its text, and the old id of the last paired one before it."""
    keys = {}
    predecessor = None
    for docid in version:
        if docid in old_ids:
            predecessor = old_ids[docid]
        else:
            keys[docid] = texts[docid], predecessor
    return keys
