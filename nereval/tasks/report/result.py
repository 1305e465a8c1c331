"""The content of the page."""

from dataclasses import dataclass

from nereval.diagnosis.breakdown import Breakdown
from nereval.measures.scores import MeasureReport, Replies
from nereval.model.counts import RecallScore, Score
from nereval.stats.leaderboard import Comparison
from nereval.stats.slice_results import Slice
from nereval.tasks.report.passages import Passage


@dataclass(frozen=True, slots=True)
class Exploration:
    """Complete numbers, and a sample of the documents."""

    gold: str
    comparison: Comparison
    scores: dict[str, dict[str, MeasureReport]]
    breakdowns: dict[str, Breakdown]
    passages: list[Passage]
    documents: int
    """How many documents have a span; `shown` of them are among the passages."""
    shown: int
    sampled: bool
    files: dict[str, str]
    """The file that the scores, errors and documents are of. With seeds, it is the median one."""
    replies: dict[str, Replies | None]
    only: list[list[tuple[int, int]]]
    """For each run and each other, the numbers of finds and of false positives that only it has."""
    extras: dict[str, dict[str, int]]
    """Each run's numbers of optional gold spans, excused predictions and leaks."""
    slices: list[Slice]
    """Those of the comparison's slices that there is room for. An item names them by their place here."""
    slice_scores: dict[str, list[Score | RecallScore]]
    """Each run's score in each of them. With seeds, it is that of the median one."""
    by_whole_spans: bool
    """The measure credits parts of spans, and the items are exact spans all the same."""
