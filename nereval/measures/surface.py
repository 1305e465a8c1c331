"""Surface forms, as in WNUT-17: spans match as under `ner`, and then each string of each type counts once."""

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure
from nereval.measures.exact import EXACT
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable


def _align(measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions) -> Alignment:
    gold, pred = (side.replace(text=conditions.corpora.surfaces(side)) for side in (gold, pred))
    spans = Measure((*EXTENT, "type"), EXACT).align(gold, pred)
    partner = dict(zip(spans.gold_rows, spans.pred_rows, strict=True))
    found = gold.take(spans.gold_rows).index(measure.fields)
    gold_rows = [spans.gold_rows[row] for row in found.values()]
    missed, spurious = (
        [row for form, row in side.index(measure.fields).items() if form not in found]
        for side in (gold, pred)
    )
    pred_rows = [partner[row] for row in gold_rows]
    return Alignment.of_pairs(measure, gold, pred, gold_rows, pred_rows, missed=missed, spurious=spurious)


SURFACE = Matching(_align, needs="text", not_additive="counts each string once in the whole corpus")
