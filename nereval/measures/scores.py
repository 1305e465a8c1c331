"""One measure's scores, as the results of several commands hold them."""

from collections.abc import Mapping
from typing import Any

from nereval.model.counts import Counts, Rates, Score, average
from nereval.model.result import Model
from nereval.model.values import UNTYPED, natural


def scores_of(groups: Mapping[Any, Counts], zero_division: float = 0.0) -> dict[str, Score]:
    """Named counts as scores, in natural order."""
    named: dict[str, Counts] = {}
    for key, counts in groups.items():
        name = UNTYPED if key is None else str(key)
        named[name] = named[name] + counts if name in named else counts
    return {name: named[name].score(zero_division) for name in sorted(named, key=natural)}


class Point(Model):
    """The score when only predictions with at least `threshold` are kept."""

    threshold: float
    tp: int
    fp: int
    fn: int
    precision: float
    recall: float
    f1: float


class Sweep(Model):
    """The precision-recall curve, from the highest threshold down."""

    best: Point
    points: list[Point]


class Recall(Model):
    """How many of some gold items were found."""

    found: int | float
    support: int
    recall: float


class MeasureReport(Model):
    """The scores under one measure. Without types there are no rows, and the averages equal `micro`."""

    micro: Score
    macro: Rates
    weighted: Rates
    per_type: dict[str, Score]
    by: dict[str, dict[str, Score]] = {}
    sweep: Sweep | None = None
    seen: Recall | None = None
    unseen: Recall | None = None

    @classmethod
    def of(
        cls, micro: Counts, per_type: Mapping[Any, Counts], zero_division: float, **more: Any
    ) -> "MeasureReport":
        rows = scores_of(per_type, zero_division)
        scores = list(rows.values()) or [micro.score(zero_division)]
        return cls(
            micro=micro.score(zero_division),
            macro=average(scores, zero_division=zero_division),
            weighted=average(scores, weighted=bool(rows), zero_division=zero_division),
            per_type=rows,
            **more,
        )

    def averages(self) -> dict[str, Score | Rates]:
        """The three averages, by name."""
        return {"micro": self.micro, "macro": self.macro, "weighted": self.weighted}
