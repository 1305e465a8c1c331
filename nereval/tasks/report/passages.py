"""A document as the page shows it: whole, or a long one in parts."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from nereval.prepare.offsets import Extent, OffsetMap, respelling
from nereval.tasks.report.changes import Changes
from nereval.tasks.report.run_items import Record, RunItems

PASSAGE = 3000
"""A longer text is shown in parts of about this many characters."""
_LOOK_BACK = 200
"""How far before an item a space is looked for, to start a part there."""


class Passage(TypedDict):
    id: str
    part: int
    """From 1, or 0 for a whole document."""
    text: str | None
    runs: list[list[Record]]
    """Each run's items, in the comparison's order."""
    failed: NotRequired[list[list[str] | None]]
    """Each run's reason and reply, if any run's reply failed."""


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
        """The parts that have an item."""
        reaches = [
            [run.reach(item, move, has_text=self._text is not None) for item in items]
            for run, move, items in zip(self._runs, self._moves, self._items, strict=True)
        ]
        starts = _part_starts([reach for own in reaches for reach in own], self._text)
        if len(starts) == 1:
            return [self._passage(0, self._text, 0, self._items)]
        parts: dict[int, list[list[int]]] = {}
        for run, items in enumerate(self._items):
            for item, (start, _) in zip(items, reaches[run], strict=True):
                part = bisect_right(starts, start)
                if part not in parts:
                    parts[part] = [[] for _ in self._runs]
                parts[part][run].append(item)
        passages = []
        for part in sorted(parts):
            start = starts[part - 1]
            end = starts[part] if part < len(starts) else None
            text = None if self._text is None else self._text[start:end]
            passages.append(self._passage(part, text, start, parts[part]))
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
