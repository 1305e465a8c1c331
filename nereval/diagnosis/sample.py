"""The part of a run that causes are tried on, and what a cause is."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count

from nereval.model.columns import rows_where
from nereval.model.span_table import SpanTable
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora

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
            picked = set(pred.docid[:: max(1, 8 * len(pred) // SAMPLE)])
            near = {str(int(docid) + step) for docid in picked if is_count(docid) for step in (-1, 1)}
            is_picked = (picked | near).__contains__
            gold, pred = (side.take(rows_where(map(is_picked, side.docid))) for side in (gold, pred))
            limits = (pred, SAMPLE), (gold, 2 * SAMPLE)
            cuts = [
                sorted(start or 0 for start in side.start)[most] for side, most in limits if len(side) > most
            ]
            for cut in sorted(cuts)[:1]:
                gold, pred = (
                    side.where((start or 0) <= cut for start in side.start) for side in (gold, pred)
                )
        return cls(aligned, settings, gold, pred)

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
