"""Linking apart from finding: the right ids among the mentions found, and among ranked candidates."""

import math
from operator import not_

from nereval.measures import ranking
from nereval.measures.alignment import Alignment
from nereval.measures.table import MEASURES, align
from nereval.model.arguments import Argument, where_to_name
from nereval.model.counts import Counts, ratio
from nereval.model.notice import Notice, unused_option
from nereval.model.problems import InputError
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora
from nereval.tasks.score.building import LinkCounts
from nereval.tasks.score.result import Candidates, FoundCandidates


class LinkCounter:
    """Counts under `mention` and `link-all`. Where the call aligns under those anyway, it reuses that."""

    def __init__(self, run: AlignedCorpora, settings: Settings) -> None:
        self._run = run
        self._settings = settings
        self._mentions: Counts | None = None
        self._linked: SpanTable | None = None
        self._right_rows: list[int] = []

    def reuse(self, alignment: Alignment) -> None:
        """Keep what is needed of an alignment, if it is under one of the two measures."""
        if alignment.measure == MEASURES["mention"]:
            self._mentions = alignment.counts
        elif alignment.measure == MEASURES["link-all"]:
            self._linked, self._right_rows = alignment.gold, alignment.gold_rows

    def counts(self) -> LinkCounts:
        if self._linked is None:
            links = align(self._run, "link-all", self._settings)
            self._linked, self._right_rows = links.gold, links.gold_rows
            del links
        if self._mentions is None:
            self._mentions = align(self._run, "mention", self._settings).counts
        return LinkCounts(self._mentions, _distinct_places(self._linked, self._right_rows))


def _distinct_places(spans: SpanTable, rows: list[int]) -> int:
    """At how many distinct offsets some rows are."""
    at_same_offsets = spans.repeats(EXTENT)
    if not at_same_offsets:
        return len(rows)
    chosen = set(rows)
    return len(rows) - sum(max(0, len(chosen.intersection(group)) - 1) for group in at_same_offsets)


def candidate_recall(run: AlignedCorpora, depths: list[int], zero_division: float) -> Candidates:
    """How often gold's id is among the run's first candidates, for each depth."""
    run.require_offsets()
    for side in run.sides:
        has_ids = "entity_id" in (side.fields or ()) or side.spans.has("candidates")
        if side.spans and not has_ids:
            raise InputError(
                f"{Argument('at')} needs ids, and no span has one.",
                f"Name their key {where_to_name('entity_id', side.source.provenance.layout)}.",
                side.source.name,
            )
    required = run.gold.spans.where(map(not_, run.gold.spans.optional))
    ranks = list(ranking.gold_ranks(required, run.pred.spans))
    found = [rank for rank in ranks if rank is not None]
    within = {depth: sum(rank <= depth for rank in found) for depth in sorted(depths)}
    reciprocals = math.fsum(1 / rank for rank in found)
    return Candidates(
        recall_at={depth: ratio(count, len(ranks), zero_division) for depth, count in within.items()},
        support=len(ranks),
        mrr=ratio(reciprocals, len(ranks), zero_division),
        found=FoundCandidates(
            recall_at={depth: ratio(count, len(found), zero_division) for depth, count in within.items()},
            support=len(found),
            mrr=ratio(reciprocals, len(found), zero_division),
        ),
    )


def unused_depths(run: AlignedCorpora, depths: list[int]) -> list[Notice]:
    """The notice for depths beyond the first, where the run ranks no ids."""
    spans = run.pred.spans
    deeper = [depth for depth in depths if depth > 1]
    if not deeper or not spans or spans.has("candidates") or spans.repeats(EXTENT):
        return []
    where = where_to_name("candidates", run.pred.source.provenance.layout)
    why = f"The run has no candidates, so its recall is the same at every depth. Name their key {where}."
    return [unused_option(Argument("at", deeper), why)]
