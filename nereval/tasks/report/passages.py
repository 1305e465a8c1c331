"""The documents that the page shows: a bounded sample, with long ones in parts."""

import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import orjson

from nereval.diagnosis.breakdown import confusion_cells
from nereval.measures.alignment import Alignment
from nereval.measures.error_classes import Items
from nereval.model.columns import group_rows, take
from nereval.model.span_table import SpanTable
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.offsets import Extent, OffsetMap, respelling
from nereval.prepare.replies import failed_replies
from nereval.tasks.report.changes import Changes

BUDGET = 10 * 2**20
"""Bytes of documents in the page."""
MOST_PASSAGES = 20_000
PASSAGE = 3000
"""A longer text is shown in parts of about this many characters."""
_PER_CELL = 5


def _with_unscored(items: Items, optional: SpanTable, alignment: Alignment) -> Items:
    """The items, followed by the optional gold spans and the predictions that were left out."""
    excused, first = alignment.left_out, len(items.spans)
    if not (optional or excused):
        return items
    middle = first + len(optional)
    return Items(
        SpanTable.concat([items.spans, optional, excused]),
        [*items.kinds, *["optional"] * len(optional), *["excused"] * len(excused)],
        [*items.gold_rows, *range(first, middle), *[None] * len(excused)],
        [*items.pred_rows, *[None] * len(optional), *range(middle, middle + len(excused))],
    )


class RunItems:
    """One run's items, by document, in the form that the page's script reads."""

    def __init__(
        self, aligned: AlignedCorpora, items: Items, alignment: Alignment, strings: Collection[str]
    ) -> None:
        """`items` are in order. `strings` are those that the page lists as often wrong."""
        self.texts, self._alignment, self._strings = aligned.texts, alignment, strings
        self.items = items = _with_unscored(
            items, aligned.gold.spans.where(aligned.gold.spans.optional), alignment
        )
        self.of_document = group_rows(take(items.spans.docid, items.lead_rows))
        self.cells = confusion_cells(alignment.measure, items)
        self.failed = {
            d.docid: [reason, reply.written[:PASSAGE]]
            for d, reply, reason in failed_replies(aligned.pred.source, aligned.documents)
        }
        self._details = self.items.details()
        self._in_chars = aligned.in_chars(items.spans)
        self._surfaces = aligned.surfaces_in_chars(self._in_chars)

    def extras(self) -> dict[str, int]:
        """How many items are optional gold, excused predictions, and leaks."""
        leaks = (
            sum(bool(self._leak(item)) for item in range(len(self.items.kinds)))
            if self._alignment.uncovered
            else 0
        )
        return {kind: self.items.kinds.count(kind) for kind in ("optional", "excused")} | {"leaks": leaks}

    def _leak(self, item: int) -> Sequence[Extent]:
        row, uncovered = self.items.gold_rows[item], self._alignment.uncovered
        return uncovered(row) if uncovered and row is not None and row < len(self._alignment.gold) else ()

    def rows(self, item: int) -> tuple[int | None, int | None]:
        return self.items.gold_rows[item], self.items.pred_rows[item]

    def drawn(self, row: int | None, move: OffsetMap | None) -> Sequence[Extent]:
        """A span's pieces in the page's text."""
        return [move(*piece) for piece in self._in_chars.pieces(row)] if row is not None and move else ()

    def record(
        self, item: int, drawn: list[Sequence[Extent]], offset: int, move: OffsetMap | None
    ) -> list[Any]:
        """The class, the detail, both spans, the confusion cell, and what only some items have."""
        (gold, pred), kind, more = self.rows(item), self.items.kinds[item], dict[str, Any]()
        if kind != "correct" and (string := self._surfaces[self.items.lead_rows[item]]) in self._strings:
            more["string"] = string
        if leak := self._leak(item):
            more["leak"] = [[edge - offset for edge in move(*piece)] for piece in leak] if move else []
        spans = self._span(gold, drawn[0], offset), self._span(pred, drawn[1], offset)
        return [kind, self._details[item], *spans, *self.cells[item], more]

    def _span(self, row: int | None, drawn: Sequence[Extent], offset: int) -> list[Any] | None:
        """Pieces in the passage (or none), offsets as scored, type, id and, if it is not drawn, text."""
        if row is None:
            return None
        spans, pieces = self.items.spans, [[start - offset, end - offset] for start, end in drawn] or None
        extent = spans.end[row] and f"{spans.start[row]}-{spans.end[row]}"
        return [pieces, extent, spans.type[row], spans.entity_id[row], None if drawn else spans.text[row]]


def sample(
    runs: list[RunItems], changes: Changes, docids: list[str], seed: int
) -> tuple[list[dict[str, Any]], bool]:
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
        passages = list(_passages(docid, runs, changes))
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


def _passages(docid: str, runs: list[RunItems], changes: Changes) -> Iterator[dict[str, Any]]:
    text = next(filter(None, (run.texts.get(docid) for run in runs)), None)
    placed, reaches, moves = [], [], []
    for index, run in enumerate(runs):
        move = respelling(run.texts[docid], text) if text and docid in run.texts else None
        moves.append(move)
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
        record = runs[index].record(item, drawn, cuts[part], moves[index])
        record[-1] |= changes.of_item(index, item)
        parts[part][index].append(record)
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
