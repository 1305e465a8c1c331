"""A document as the page shows it: whole, or a long one in parts."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from nereval.prepare.offsets import Extent, OffsetMap, respelling
from nereval.tasks.report.changes import Changes
from nereval.tasks.report.run_items import FailedReply, Record, RunItems

PASSAGE = 3000
"""A longer text is shown in parts of about this many characters."""
_LOOK_BACK = 200
"""How far before an item a space is looked for, to start a part there."""


class Passage(TypedDict):
    id: str
    part: int
    """From 1, or 0 for a whole document."""
    parts: NotRequired[int]
    """How many parts the document has, if it is not whole."""
    text: str | None
    runs: list[list[Record]]
    """Each run's items, in the comparison's order."""
    failed: NotRequired[list[FailedReply | None]]
    """Each run's reply, if any run's failed."""


class _Document:
    """One document's text, and every run's items in it."""

    def __init__(self, docid: str, runs: Sequence[RunItems], changes: Changes) -> None:
        self._docid = docid
        self._runs = runs
        self._changes = changes
        self._text = next((run.texts[docid] for run in runs if docid in run.texts), None)
        self._moves = [self._move(run) for run in runs]
        self._items = [run.of_document.get(docid, []) for run in runs]

    def _move(self, run: RunItems) -> OffsetMap | None:
        if self._text is None or self._docid not in run.texts:
            return None
        return respelling(run.texts[self._docid], self._text)

    def passages(self) -> list[Passage]:
        # Most documents are short, and then it does not matter how far each item reaches.
        if self._text is not None and len(self._text) <= PASSAGE:
            return [self._passage(0, self._text, 0, self._items)]
        return self._parts()

    def _parts(self) -> list[Passage]:
        """Parts that hold the whole text between them. The first may have no item."""
        reaches = [
            [run.reach(item, move, has_text=self._text is not None) for item in items]
            for run, move, items in zip(self._runs, self._moves, self._items, strict=True)
        ]
        starts = _part_starts([reach for own in reaches for reach in own], self._text)
        if len(starts) == 1:
            return [self._passage(0, self._text, 0, self._items)]
        parts: list[list[list[int]]] = [[[] for _ in self._runs] for _ in starts]
        for run, items in enumerate(self._items):
            for item, (start, _) in zip(items, reaches[run], strict=True):
                parts[bisect_right(starts, start) - 1][run].append(item)
        passages: list[Passage] = []
        for start, end, own in zip(starts, [*starts[1:], None], parts, strict=True):
            text = None if self._text is None else self._text[start:end]
            if text or any(own):
                passages.append(self._passage(len(passages) + 1, text, start, own))
        for passage in passages:
            passage["parts"] = len(passages)
        return passages

    def _passage(self, part: int, text: str | None, offset: int, items: list[list[int]]) -> Passage:
        records = [
            [
                run.record(item, offset, self._moves[index], self._changes.of_item(index, item))
                for item in items[index]
            ]
            for index, run in enumerate(self._runs)
        ]
        return {"id": self._docid, "part": part, "text": text, "runs": records}


def passages_of(docid: str, runs: Sequence[RunItems], changes: Changes) -> list[Passage]:
    """A document's passages. The first also holds the replies that failed."""
    passages = _Document(docid, runs, changes).passages()
    failed = [run.failed.get(docid) for run in runs]
    if any(failed):
        passages[0]["failed"] = failed
    return passages


def _part_starts(reaches: list[Extent], text: str | None) -> list[int]:
    """Where a long document's parts start: in gaps between items, at a space where there is one."""
    starts = [0]
    reached = 0
    for start, end in sorted(reaches):
        is_full = end - starts[-1] > PASSAGE
        is_in_gap = start >= reached and start > starts[-1]
        is_in_text = start < (len(text) if text else end)
        if is_full and is_in_gap and is_in_text:
            space = (text or "").find(" ", max(reached, start - _LOOK_BACK), start)
            starts.append(start if space < 0 else space + 1)
        reached = max(reached, end)
    return starts
