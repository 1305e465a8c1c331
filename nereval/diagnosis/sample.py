"""The part of a run that causes are tried on, and what a cause is."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

from nereval.model.columns import rows_where
from nereval.model.span_table import SpanTable
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.target import Target

SAMPLE = 2000
"""The most predicted spans that are looked at."""
LEAST_GAIN = 4
"""Fewer spans than this can agree by chance."""

Place = tuple[str, int, int]


def places(spans: SpanTable) -> list[Place]:
    """Each span's document, start and end."""
    return list(zip(spans.docid, spans.start, spans.end, strict=True))


def is_count(docid: str) -> bool:
    """Whether an id could be a document's number."""
    return docid.isascii() and docid.isdecimal() and len(docid) < 10


def _picked_documents(pred: SpanTable) -> set[str]:
    """Documents from across the run, and those next to them in number, in case gold counts otherwise."""
    picked = set(pred.docid[:: max(1, 8 * len(pred) // SAMPLE)])
    neighbours = {str(int(docid) + step) for docid in picked if is_count(docid) for step in (-1, 1)}
    return picked | neighbours


def _last_start(spans: SpanTable, most: int) -> float:
    """Up to which offset about `most` spans start."""
    if len(spans) <= most:
        return math.inf
    starts: list[int] = sorted(start or 0 for start in spans.start)
    return starts[most]


@dataclass
class Sample:
    """Some documents of gold and a run."""

    aligned: AlignedCorpora
    settings: Settings
    gold: SpanTable
    pred: SpanTable

    @classmethod
    def of(cls, aligned: AlignedCorpora, settings: Settings) -> "Sample":
        """Whole documents from across the run; of very long ones, the beginning."""
        gold, pred = aligned.gold.spans, aligned.pred.spans
        if len(pred) > SAMPLE or len(gold) > 2 * SAMPLE:
            docids = _picked_documents(pred)
            gold, pred = (
                side.take(rows_where(map(docids.__contains__, side.docid))) for side in (gold, pred)
            )
            last_start = min(_last_start(gold, 2 * SAMPLE), _last_start(pred, SAMPLE))
            gold, pred = (
                side.where((start or 0) <= last_start for start in side.start) for side in (gold, pred)
            )
        return cls(aligned, settings, gold, pred)

    @property
    def is_whole(self) -> bool:
        """Whether no span was left out."""
        return len(self.gold) == len(self.aligned.gold.spans) and len(self.pred) == len(
            self.aligned.pred.spans
        )

    def target(self, side: Side, **options: Any) -> Target:
        """What a step of preparing needs, to be tried on one side with further options."""
        aligned, settings = self.aligned, replace(self.settings, **options)
        reading = settings.reading("gold" if side is aligned.gold else "pred")
        return Target(
            side.source,
            reading,
            settings,
            side.ids,
            aligned.documents,
            to_char=aligned.unit != "token",
            trust_tokens=True,
            gold=aligned.gold.source,
        )

    def at_gold_places(self, spans: SpanTable) -> int:
        """How many of some spans are where gold has one."""
        return sum(place in self.gold_at for place in places(spans))

    @cached_property
    def gold_at(self) -> dict[Place, int]:
        """Gold's rows by place."""
        return dict(zip(places(self.gold), count()))

    def pairs(self, field: str) -> list[tuple[str, str]]:
        """Gold's and the run's value of a field, where both have one at the same place."""
        rows = zip(map(self.gold_at.get, places(self.pred)), self.pred[field], strict=True)
        return [
            (self.gold[field][row], value)
            for row, value in rows
            if row is not None and value and self.gold[field][row]
        ]


@dataclass(frozen=True, slots=True)
class Cause:
    """A convention that explains errors, with the sample as it would be after the fix."""

    code: str
    finding: str
    fix: str
    field: str
    """The first measure with this field is the one whose F1 is quoted."""
    count: int
    pred: SpanTable | None
    gold: SpanTable | None = None
    bound: str = ""
    """What stands before the F1 after the fix, such as "up to "."""
