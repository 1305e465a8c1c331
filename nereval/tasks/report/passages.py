"""The documents that the page shows: a bounded sample, with long ones in parts."""

import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from nereval.diagnosis.breakdown import confusion_cells
from nereval.measures.alignment import Measure
from nereval.measures.error_classes import Items
from nereval.model.columns import group_rows, take
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.offsets import Extent, OffsetMap, respelling
from nereval.prepare.replies import failed_replies

BUDGET = 10 * 2**20
"""Bytes of documents in the page."""
MOST_PASSAGES = 20_000
PASSAGE = 3000
"""A longer text is shown in parts of about this many characters."""
_PER_CELL = 5


class RunItems:
    """One run's items, by document, in the form that the page's script reads."""

    def __init__(self, aligned: AlignedCorpora, items: Items, measure: Measure) -> None:
        self.texts, self.items = aligned.texts, items.in_order()
        self.of_document = group_rows(take(items.spans.docid, self.items.lead_rows))
        self.cells = confusion_cells(measure, self.items)
        self.failed = {
            d.docid: [reason, reply.written[:PASSAGE]]
            for d, reply, reason in failed_replies(aligned.pred.source, aligned.documents)
        }
        self._details = self.items.details()
        self._in_chars, self._given = aligned.in_chars(items.spans), items.spans.as_given()

    def rows(self, item: int) -> tuple[int | None, int | None]:
        return self.items.gold_rows[item], self.items.pred_rows[item]

    def drawn(self, row: int | None, move: OffsetMap | None) -> Sequence[Extent]:
        """A span's pieces in the page's text."""
        return [move(*piece) for piece in self._in_chars.pieces(row)] if row is not None and move else ()

    def record(self, item: int, drawn: list[Sequence[Extent]], offset: int) -> list[Any]:
        """The class, the detail, both spans, the confusion cell, and gold's key in every run."""
        (gold, pred), given = self.rows(item), self._given
        same = (
            None
            if gold is None
            else str((given.start[gold], given.end[gold], given.type[gold], given.entity_id[gold]))
        )
        spans = self._span(gold, drawn[0], offset), self._span(pred, drawn[1], offset)
        return [self.items.kinds[item], self._details[item], *spans, *self.cells[item], same]

    def _span(self, row: int | None, drawn: Sequence[Extent], offset: int) -> list[Any] | None:
        """Pieces in the passage (or none), offsets as scored, type, id and, if it is not drawn, text."""
        if row is None:
            return None
        spans, pieces = self.items.spans, [[start - offset, end - offset] for start, end in drawn] or None
        extent = spans.end[row] and f"{spans.start[row]}-{spans.end[row]}"
        return [pieces, extent, spans.type[row], spans.entity_id[row], None if drawn else spans.text[row]]


def sample(runs: list[RunItems], docids: list[str], seed: int) -> tuple[list[dict[str, Any]], bool]:
    """Passages up to the budget, and whether any were left out. Each class and cell gets some first."""
    rng = random.Random(seed)
    shuffled = sorted(docids)
    rng.shuffle(shuffled)
    needed: dict[str, None] = {}
    for run in runs:
        needed |= dict.fromkeys(list(run.failed)[:_PER_CELL])
        groups, seen = list(zip(run.items.kinds, run.cells, strict=True)), Counter[Any]()
        wanted = set(groups)
        for docid in shuffled:
            if found := wanted.intersection(take(groups, run.of_document.get(docid, ()))):
                needed[docid] = None
                seen.update(found)
                wanted -= {group for group in found if seen[group] == _PER_CELL}
    chosen: list[dict[str, Any]] = []
    size, sampled = 0, False
    for docid in needed | dict.fromkeys(shuffled):
        if size > 0.98 * BUDGET or len(chosen) >= MOST_PASSAGES:
            sampled = True
            break
        passages = list(_passages(docid, runs))
        rng.shuffle(passages)
        for passage in passages:
            data = orjson.dumps(passage)
            cost = len(data) + 5 * sum(map(data.count, (b"<", b">", b"&")))
            if size + cost > BUDGET:
                sampled = True
            else:
                size += cost
                chosen.append(passage)
    position = {docid: index for index, docid in enumerate(docids)}
    return sorted(chosen, key=lambda passage: (position[passage["id"]], passage["part"])), sampled


def _passages(docid: str, runs: list[RunItems]) -> Iterator[dict[str, Any]]:
    text = next(filter(None, (run.texts.get(docid) for run in runs)), None)
    placed, reaches = [], []
    for index, run in enumerate(runs):
        move = respelling(run.texts[docid], text) if text and docid in run.texts else None
        for item in run.of_document.get(docid, ()):
            drawn = [run.drawn(row, move) for row in run.rows(item)]
            shown = (
                drawn if text else (run.items.spans.pieces(row) for row in run.rows(item) if row is not None)
            )
            edges = [edge for pieces in shown for piece in pieces for edge in piece] or [0]
            placed.append((index, item, drawn))
            reaches.append((min(edges), max(edges)))
    cuts = _cuts(reaches, text)
    parts: defaultdict[int, list[list[Any]]] = defaultdict(lambda: [[] for _ in runs])
    for (index, item, drawn), (start, _) in zip(placed, reaches, strict=True):
        part = bisect_right(cuts, start) - 1
        parts[part][index].append(runs[index].record(item, drawn, cuts[part]))
    failed = [run.failed.get(docid) for run in runs]
    first = min(parts, default=0)
    for part in sorted(parts) or [first]:
        piece = text and text[cuts[part] : cuts[part + 1] if part + 1 < len(cuts) else None]
        passage = {"id": docid, "part": part + 1 if len(cuts) > 1 else 0, "text": piece, "runs": parts[part]}
        yield passage | {"failed": failed} if part == first and any(failed) else passage


def _cuts(extents: list[tuple[int, int]], text: str | None) -> list[int]:
    """Where a long document's parts start: in gaps between items, at a space where there is one."""
    cuts, reached = [0], 0
    for start, end in sorted(extents):
        if start >= reached and end - cuts[-1] > PASSAGE and cuts[-1] < start < (len(text) if text else end):
            cuts.append((text or "").find(" ", max(reached, start - 200), start) + 1 or start)
        reached = max(reached, end)
    return cuts
