"""The stage of a linker at which each of gold's links was lost."""

from typing import Literal, get_args

from nereval.measures.alignment import Alignment, Measure
from nereval.measures.intervals import Line, Union
from nereval.model.columns import group_rows, take
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable

StageName = Literal[
    "correct", "not_found", "other_bounds", "wrongly_nil", "wrong_entity", "not_retrieved", "outranked"
]
STAGES: tuple[str, ...] = get_args(StageName)
STAGE_MEANINGS = {
    "correct": "has gold's id",
    "not_found": "no prediction overlaps it",
    "other_bounds": "overlapped, but not at its offsets",
    "wrongly_nil": "found, and left without an id",
    "wrong_entity": "another id, and no candidates",
    "not_retrieved": "gold's id is not a candidate",
    "outranked": "gold's id is a candidate, but lost",
}


def has_stages(measure: Measure) -> bool:
    """Whether a measure compares the ids of single spans."""
    return "entity_id" in measure.fields and measure.has_offsets


def stages_of(alignment: Alignment, pred: SpanTable) -> dict[int, StageName]:
    """The stage of each linked gold item, by its row of `alignment.gold`.

    `pred` also has the predictions that the measure is not over, such as NIL ones.
    """
    gold = alignment.gold
    stages: dict[int, StageName] = {row: "correct" for row in alignment.gold_rows if gold.entity_id[row]}
    lost_rows = [row for row in alignment.missed if gold.entity_id[row]]
    lost = gold.take(lost_rows)
    pred = pred.in_documents(set(lost.docid))
    rows_at = group_rows(pred.keys(EXTENT))
    overlapped = _overlapped(lost, pred)
    for index, (row, extent) in enumerate(zip(lost_rows, lost.keys(EXTENT), strict=True)):
        if extent in rows_at:
            stages[row] = _stage_of_found(gold.entity_id[row], pred, rows_at[extent])
        else:
            stages[row] = "other_bounds" if index in overlapped else "not_found"
    return stages


def _overlapped(gold: SpanTable, pred: SpanTable) -> set[int]:
    """The rows of gold that share something with a prediction."""
    line = Line([gold, pred])
    predicted = Union.of(line.pieces(pred, line.origins(pred.docid)))
    pieces = line.pieces(gold, line.origins(gold.docid))
    return {row for start, end, row in pieces if predicted.touching(start, end)}


def _stage_of_found(entity_id: str | None, pred: SpanTable, rows: list[int]) -> StageName:
    """The stage of a gold span, given the predictions at its offsets."""
    ids = take(pred.entity_id, rows)
    if entity_id in ids:
        # The measure missed it for its type, and the link is right.
        return "correct"
    if not any(ids):
        return "wrongly_nil"
    rankings = [ranking for ranking in take(pred.candidates, rows) if ranking]
    if not rankings:
        return "wrong_entity"
    return "outranked" if any(entity_id in ranking for ranking in rankings) else "not_retrieved"
