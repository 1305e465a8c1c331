"""One measure's scores, as the results of several commands hold them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from nereval.measures.alignment import Measure
from nereval.model.counts import BetaRates, BetaScore, Counts, Rates, RecallScore, Score, average, counts_of
from nereval.model.result import Model
from nereval.model.values import UNTYPED, natural
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.replies import failed_replies


def scores_of(
    groups: Mapping[Any, Counts], zero_division: float = 0.0, beta: float | None = None
) -> dict[str, Score]:
    """Named counts as scores, in natural order."""
    named: dict[str, Counts] = {}
    for key, counts in groups.items():
        name = UNTYPED if key is None else str(key)
        named[name] = named[name] + counts if name in named else counts
    return {name: named[name].score(zero_division, beta) for name in sorted(named, key=natural)}


class Point(Model):
    """The score when only predictions with at least `threshold` are kept.

    Attributes:
        threshold: The least score that is kept.
        tp: How many predictions are right.
        fp: How many predictions are wrong.
        fn: How many gold items were missed.
        precision: The share of predictions that are right.
        recall: The share of gold that was found.
        f1: The harmonic mean of precision and recall.
        fbeta: The F-score under `beta`, if that was given.
    """

    threshold: float
    tp: int
    fp: int
    fn: int
    precision: float
    recall: float
    f1: float
    fbeta: float | None = None


class Sweep(Model):
    """The precision-recall curve, from the highest threshold down.

    Attributes:
        best: The point with the best F-score.
        points: A point for each threshold.
    """

    best: Point
    points: list[Point]


class ConfidenceBin(Model):
    """The predictions with a score over `low`, and up to `high`. The first bin also has those at 0.

    Attributes:
        low: The bin's lower edge.
        high: Its upper edge.
        count: How many predictions it has.
        confidence: Their mean score, which an empty bin does not have.
        precision: The share of them that are right.
    """

    low: float
    high: float
    count: int
    confidence: float | None
    precision: float | None

    @property
    def gap(self) -> float | None:
        """By how much the confidence is above the precision."""
        if self.confidence is None or self.precision is None:
            return None
        return self.confidence - self.precision


class Calibration(Model):
    """How well the run's scores tell how likely its predictions are to be right.

    Attributes:
        ece: The expected calibration error: the mean size of the bins' gaps, weighted by their counts.
        brier: The mean squared difference between a prediction's score and 1 if it is right, or 0 if it is
            wrong.
        average_precision: The sum of each threshold's precision times its gain in recall, over all of gold.
        bins: Ten of equal width, the empty ones included.
    """

    ece: float
    brier: float
    average_precision: float
    bins: list[ConfidenceBin]


class Recall(Model):
    """How many of some gold items were found.

    Attributes:
        found: How many were found.
        support: How many gold items there are.
        recall: The share of gold that was found.
    """

    found: int | float
    support: int
    recall: float


class PerDocument(Model):
    """Plain means over the documents that have an item on either side, with 0/0 as 0.

    Attributes:
        documents: How many documents the means are over.
        perfect: How many have no error.
        with_miss: How many have a missed gold item.
        precision: The documents' mean precision.
        recall: Their mean recall.
        f1: Their mean F1.
    """

    documents: int
    perfect: int
    with_miss: int
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, by_document: Iterable[Counts]) -> "PerDocument":
        scores = [counts.score() for counts in by_document if counts.predicted or counts.gold]
        return cls(
            documents=len(scores),
            perfect=sum(not (score.fp or score.fn) for score in scores),
            with_miss=sum(score.fn > 0 for score in scores),
            **asdict(average(scores)),
        )


class Replies(Model):
    """How a run of a model's replies fared before any was scored.

    Attributes:
        total: How many replies there are.
        failed: How many of them could not be read.
        strings: How many strings and spans the other replies gave, after any filter.
        unlocated: How many of the strings are not in the text.
    """

    total: int
    failed: int
    strings: int
    unlocated: int

    @classmethod
    def of(cls, run: AlignedCorpora) -> "Replies | None":
        source, spans = run.pred.source, run.pred.spans
        if not source.with_replies:
            return None
        failed = len(failed_replies(source, run.documents))
        unlocated = 0 if run.pred.unplaced else len(spans.unlocated)
        return cls(total=len(source.with_replies), failed=failed, strings=len(spans), unlocated=unlocated)

    def notes(self) -> list[str]:
        return [
            f"Replies that failed: {self.failed:,} of {self.total:,}. "
            f"Strings that are not in the text: {self.unlocated:,} of {self.strings:,}."
        ]


class MeasureReport(Model):
    """The scores under one measure. Without types there are no rows, and the averages equal `micro`.

    Attributes:
        micro: The score over all items.
        macro: The plain mean of the types' rates.
        weighted: The mean of the types' rates, weighted by their support.
        per_type: The score of each type.
        by: For each field that was sliced by, the score of each value.
        per_document: The means over documents, if they were asked for.
        sweep: The score at each threshold, if that was asked for.
        seen: With `train`, recall over the gold spans whose string it has.
        unseen: With `train`, recall over the others.
        calibration: With `calibration`, if a prediction that the measure is over has a score.
        interval: With `interval`, the 95% bootstrap interval of micro F1.
    """

    micro: BetaScore | Score
    macro: BetaRates | Rates
    weighted: BetaRates | Rates
    per_type: dict[str, BetaScore | Score]
    by: dict[str, dict[str, BetaScore | Score | RecallScore]] = {}
    per_document: PerDocument | None = None
    sweep: Sweep | None = None
    seen: Recall | None = None
    unseen: Recall | None = None
    calibration: Calibration | None = None
    interval: tuple[float, float] | None = None

    @classmethod
    def of(
        cls,
        measure: Measure,
        micro: Counts,
        per_type: Mapping[Any, Counts],
        zero_division: float,
        beta: float | None = None,
        **more: Any,
    ) -> "MeasureReport":
        rows = scores_of(per_type if measure.has_rows else {}, zero_division, beta)
        scores = list(rows.values()) or [micro.score(zero_division, beta)]
        macro = average(scores, zero_division=zero_division)
        weighted = average(scores, weighted=bool(rows), zero_division=zero_division)
        if measure.rows_by_own_type:
            # Each side's rate is averaged over its own types, and the F-scores follow from the two.
            precisions = [score.precision for score in scores if score.tp + score.fp]
            recalls = [score.recall for score in scores if score.support]
            means = counts_of(math.fsum(precisions), len(precisions), len(recalls), math.fsum(recalls))
            macro = average([means.score(zero_division, beta)])
            weighted = average([micro.score(zero_division, beta)])
        return cls(
            micro=micro.score(zero_division, beta), macro=macro, weighted=weighted, per_type=rows, **more
        )

    def averages(self) -> dict[str, Score | Rates]:
        """The three averages, by name."""
        return {"micro": self.micro, "macro": self.macro, "weighted": self.weighted}
