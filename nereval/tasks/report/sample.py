"""The documents that the page shows, which are a sample where all would be too many."""

import random
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import count

import orjson

from nereval.model.columns import take
from nereval.tasks.report.changes import Changes
from nereval.tasks.report.passages import Passage, passages_of
from nereval.tasks.report.run_items import RunItems

BUDGET = 10 * 2**20
"""Bytes of documents in the page."""
MOST_PASSAGES = 20_000
_NEARLY_FULL = 0.98
"""With this share of the budget spent, no further document is tried."""
_PER_CELL = 5
"""How many documents are sure to be shown for each class, cell, stage, slice and string, and of failures."""


def sample(
    runs: Sequence[RunItems], changes: Changes, docids: list[str], seed: int
) -> tuple[list[Passage], bool]:
    """Passages up to the budget, and whether any were left out. Each class and cell gets some first."""
    rng = random.Random(seed)
    shuffled = sorted(docids)
    rng.shuffle(shuffled)
    examples = [docid for run in runs for docid in _examples(run, shuffled)]
    examples += [docid for run in runs for docid in _examples_of_strings(run, shuffled)]
    chosen: list[Passage] = []
    size = 0
    sampled = False
    for docid in dict.fromkeys(examples + shuffled):
        if size > _NEARLY_FULL * BUDGET or len(chosen) >= MOST_PASSAGES:
            sampled = True
            break
        passages = passages_of(docid, runs, changes)
        rng.shuffle(passages)
        passages.sort(key=_priority)
        for passage in passages:
            cost = _bytes_in_page(passage)
            if size + cost > BUDGET:
                sampled = True
            else:
                size += cost
                chosen.append(passage)
    position = {docid: index for index, docid in enumerate(docids)}
    return sorted(chosen, key=lambda passage: (position[passage["id"]], passage["part"])), sampled


def _priority(passage: Passage) -> tuple[bool, bool]:
    """Of a document that may not fit, the part with its replies goes first, and one without items last."""
    return "failed" not in passage, not any(passage["runs"])


def _examples(run: RunItems, docids: list[str]) -> list[str]:
    """The first documents with a failed reply, and the first with each class, cell, stage and slice."""
    examples = list(run.failed)[:_PER_CELL]
    examples += _first_of_each(list(zip(run.items.kinds, run.cells, run.stages, strict=True)), run, docids)
    if run.slices.scores:
        examples += run.slices.examples(dict(zip(docids, count())), _PER_CELL)
    return examples


def _examples_of_strings(run: RunItems, docids: list[str]) -> list[str]:
    """The first documents in which the run gets each of the listed strings wrong."""
    pairs = zip(run.items.kinds, run.strings, strict=True)
    return _first_of_each([None if kind == "correct" else string for kind, string in pairs], run, docids)


def _first_of_each(groups: Sequence[Hashable], run: RunItems, docids: list[str]) -> list[str]:
    """The first documents with an item of each group. `groups` has each item's group, or None."""
    examples = []
    wanted = set(groups) - {None}
    seen: Counter[Hashable] = Counter()
    for docid in docids:
        if not wanted:
            break
        if found := wanted.intersection(take(groups, run.of_document.get(docid, ()))):
            examples.append(docid)
            seen.update(found)
            wanted -= {group for group in found if seen[group] == _PER_CELL}
    return examples


def _bytes_in_page(passage: Passage) -> int:
    """In the page, each of `<`, `>` and `&` is an escape that is five bytes longer."""
    data = orjson.dumps(passage)
    return len(data) + 5 * (data.count(b"<") + data.count(b">") + data.count(b"&"))
