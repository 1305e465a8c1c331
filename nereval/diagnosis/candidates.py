"""Whether a run's candidates are what ranks and stages take them for: its ids, with the best first."""

from functools import partial

from nereval.model.notice import Notice, notice
from nereval.prepare.aligned import AlignedCorpora


def ids_not_first(run: AlignedCorpora) -> list[Notice]:
    """The notice for linked predictions whose first candidate is another id."""
    source, spans = run.pred.source, run.pred.spans
    if not spans.has("candidates"):
        return []
    offered = enumerate(zip(spans.entity_id, spans.candidates, strict=True))
    rows = [row for row, (own, ranking) in offered if own and ranking and ranking[0] != own]
    if any(spans.entity_id[row] not in (spans.candidates[row] or ()) for row in rows):
        message = (
            "Predictions' own ids are not their first candidates, and some are not candidates at all. "
            "If the candidates are titles or row numbers, gold's ids are never found among them. "
            "List them as ids of the same kind as entity_id, with the best first."
        )
    else:
        message = (
            "Predictions' own ids are not their first candidates, which is right only if a later step chose "
            "among them. Candidates that have scores are ranked with the highest first. "
            "If those are distances or ranks, list the ids alone, with the best first."
        )
    return source.notices_at("candidate-order", message, spans, rows, partial(source.place_of, spans))


def unranked(run: AlignedCorpora) -> list[Notice]:
    """The notice for ranks in ELEVANT's files, whose candidates are a set."""
    source, spans = run.pred.source, run.pred.spans
    if source.provenance.format != "elevant":
        return []
    message = (
        "ELEVANT does not rank candidates. A mention's own id was put first, and the others follow as they "
        "are listed. Unless you listed them best first, report only recall at 1 and at a K that takes in all."
    )
    count = sum(len(ranking) > 2 for ranking in filter(None, spans.candidates))
    return notice("candidate-order", source.name, message, count=count)
