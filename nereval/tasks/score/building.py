"""From counts to a `Report`. Every engine and the accumulator end here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from nereval.measures.scores import Calibration, MeasureReport, PerDocument, Recall, Replies, Sweep
from nereval.measures.table import measure_of
from nereval.model.counts import Counts, RecallScore, Score, total
from nereval.model.notice import Notice
from nereval.model.result import Heading
from nereval.tasks.score.request import Request
from nereval.tasks.score.result import Candidates, Linking, Report, Resampling


class Details(TypedDict, total=False):
    """The parts of a `MeasureReport` that are there only when asked for."""

    by: dict[str, dict[str, Score | RecallScore]]
    per_document: PerDocument
    sweep: Sweep | None
    seen: Recall
    unseen: Recall
    calibration: Calibration | None
    interval: tuple[float, float]


@dataclass(frozen=True, slots=True)
class MeasureCounts:
    """What an engine found under one measure."""

    micro: Counts
    by_type: Mapping[str | None, Counts]
    details: Details = field(default_factory=Details)

    @classmethod
    def summing(cls, by_type: Mapping[str | None, Counts]) -> "MeasureCounts":
        """From the counts of each type. A measure without types has all of its counts under None."""
        return cls(total(by_type.values()), by_type)


class LinkCounts(NamedTuple):
    """The counts of mentions, and how many of those that were found have the right id."""

    mentions: Counts
    correct: int


def micro_counts(counts: Mapping[str, MeasureCounts]) -> dict[str, Counts]:
    """Each measure's totals, as diagnosis takes them."""
    return {name: found.micro for name, found in counts.items()}


def build_report(
    request: Request,
    heading: Heading,
    counts: Mapping[str, MeasureCounts],
    notices: Iterable[Notice],
    *,
    links: LinkCounts | None = None,
    replies: Replies | None = None,
    candidates: Candidates | None = None,
    resampling: Resampling | None = None,
) -> Report:
    """The report of each measure's counts. The first measure is the primary one."""
    zero_division, beta = request.zero_division, request.beta
    measures = {
        name: MeasureReport.of(
            measure_of(name), found.micro, found.by_type, zero_division, beta, **found.details
        )
        for name, found in counts.items()
    }
    return Report(
        **heading,
        notices=list(notices),
        measures=measures,
        linking=Linking.of(links.mentions, links.correct, zero_division) if links else None,
        candidates=candidates,
        resampling=resampling,
        beta=beta,
        replies=replies,
        gates=[condition.judge(measures) for condition in request.require],
    )
