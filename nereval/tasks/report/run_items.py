"""One run's items, in the form that the page's script reads."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import TypedDict

from nereval.diagnosis.breakdown import confusion_cells
from nereval.measures.alignment import Alignment
from nereval.measures.error_classes import Items
from nereval.model.columns import group_rows, take
from nereval.model.span_table import SpanTable
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.offsets import Extent, OffsetMap
from nereval.prepare.replies import failed_replies
from nereval.tasks.report.slices import RunSlices

_LONGEST_REPLY = 3000
"""How many characters of a failed reply are shown. Of a longer one, half are its start and half its end."""

Record = list[object]


class FailedReply(TypedDict):
    reason: str
    start: str
    """The whole reply, if nothing is left out."""
    left_out: int
    end: str


def _shortened(reply: str, reason: str) -> FailedReply:
    left_out = len(reply) - _LONGEST_REPLY
    if left_out <= 0:
        return {"reason": reason, "start": reply, "left_out": 0, "end": ""}
    half = _LONGEST_REPLY // 2
    return {"reason": reason, "start": reply[:half], "left_out": left_out, "end": reply[half + left_out :]}


def _with_unscored(items: Items, optional: SpanTable, excused: SpanTable) -> Items:
    """The items, followed by the optional gold spans and the predictions that were left out."""
    if not (optional or excused):
        return items
    optional_rows = range(len(items.spans), len(items.spans) + len(optional))
    excused_rows = range(optional_rows.stop, optional_rows.stop + len(excused))
    return Items(
        SpanTable.concat([items.spans, optional, excused]),
        [*items.kinds, *["optional"] * len(optional), *["excused"] * len(excused)],
        [*items.gold_rows, *optional_rows, *[None] * len(excused)],
        [*items.pred_rows, *[None] * len(optional), *excused_rows],
    )


class RunItems:
    """One run's items, by document.

    Where a method takes `move`, that leads from the run's text to the page's. It is None without a text.
    """

    def __init__(
        self,
        aligned: AlignedCorpora,
        items: Items,
        alignment: Alignment,
        strings: Collection[str],
        slices: RunSlices,
    ) -> None:
        """`items` are in order. `strings` are those that the page lists as often wrong, for any run."""
        optional = aligned.gold.spans.where(aligned.gold.spans.optional)
        self.items = _with_unscored(items, optional, alignment.left_out)
        self.texts = aligned.texts
        self.of_document = group_rows(take(self.items.spans.docid, self.items.lead_rows))
        self.cells = confusion_cells(alignment.measure, self.items)
        self.failed = {
            document.docid: _shortened(reply.written, reason)
            for document, reply, reason in failed_replies(aligned.pred.source, aligned.documents)
        }
        self.stages = self.items.stages()
        self.slices = slices
        self._alignment = alignment
        self._paired = set(alignment.gold_rows) if slices.scores else set()
        self._details = self.items.details()
        self._in_chars = aligned.in_chars(self.items.spans)
        surfaces = take(aligned.surfaces_in_chars(self._in_chars), self.items.lead_rows)
        self.strings = [surface if surface in strings else None for surface in surfaces]
        """Each item's string, if the page lists it."""

    def extras(self) -> dict[str, int]:
        """How many items are optional gold, excused predictions, and leaks."""
        kinds = self.items.kinds
        leaks = 0
        if self._alignment.uncovered:
            leaks = sum(bool(self._leak(item)) for item in range(len(kinds)))
        return {"optional": kinds.count("optional"), "excused": kinds.count("excused"), "leaks": leaks}

    def slices_of(self, item: int) -> tuple[list[int], list[int]]:
        """The slices in which an item's gold counts, and those in which its prediction does."""
        gold_row, pred_row = self.items.gold_rows[item], self.items.pred_rows[item]
        return self.slices.of_item(gold_row, pred_row, is_pair=gold_row in self._paired)

    def _leak(self, item: int) -> Sequence[Extent]:
        """What the run leaves readable of an item's gold, under a measure of coverage."""
        row = self.items.gold_rows[item]
        if self._alignment.uncovered is None or row is None or row >= len(self._alignment.gold):
            return ()
        return self._alignment.uncovered(row)

    def reach(self, item: int, move: OffsetMap | None, *, has_text: bool) -> Extent:
        """From the first start of an item's spans to the last end. Without a text, in the scored offsets."""
        edges: list[int] = []
        for row in (self.items.gold_rows[item], self.items.pred_rows[item]):
            if row is not None:
                pieces = self._drawn(row, move) if has_text else self.items.spans.pieces(row)
                edges += chain.from_iterable(pieces)
        return min(edges, default=0), max(edges, default=0)

    def _drawn(self, row: int, move: OffsetMap | None) -> Sequence[Extent]:
        """A span's pieces in the page's text."""
        return [move(*piece) for piece in self._in_chars.pieces(row)] if move else ()

    def record(self, item: int, offset: int, move: OffsetMap | None, changes: dict[str, str]) -> Record:
        """The class, the detail, both spans, the confusion cell, and what only some items have.

        `offset` is where the passage starts in the page's text.
        """
        kind = self.items.kinds[item]
        more: dict[str, object] = {}
        if string := self.strings[item]:
            more["string"] = string
        if leak := self._leak(item):
            more["leak"] = _in_passage(leak, offset, move)
        if stage := self.stages[item]:
            more["stage"] = stage
        if self.slices.scores:
            more["slices"] = self.slices_of(item)
        more.update(changes)
        gold = self._span(self.items.gold_rows[item], offset, move)
        pred = self._span(self.items.pred_rows[item], offset, move)
        return [kind, self._details[item], gold, pred, *self.cells[item], more]

    def _span(self, row: int | None, offset: int, move: OffsetMap | None) -> Record | None:
        """Pieces in the passage (or none), offsets as scored, type, id and, if it is not drawn, text."""
        if row is None:
            return None
        spans = self.items.spans
        extent = f"{spans.start[row]}-{spans.end[row]}" if spans.end[row] else None
        if pieces := _in_passage(self._in_chars.pieces(row), offset, move):
            return [pieces, extent, spans.type[row], spans.entity_id[row], None]
        return [None, extent, spans.type[row], spans.entity_id[row], spans.text[row]]


def _in_passage(pieces: Sequence[Extent], offset: int, move: OffsetMap | None) -> list[Extent]:
    if move is None:
        return []
    moved = []
    for piece in pieces:
        start, end = move(*piece)
        moved.append((start - offset, end - offset))
    return moved
