"""Why a run is wrong: each error's class, and what each class costs."""

from collections.abc import Iterable
from typing import Any, Unpack

from nereval.diagnosis.breakdown import MEANINGS, break_down
from nereval.diagnosis.diagnose import diagnose
from nereval.diagnosis.excerpts import Excerpts
from nereval.inputs.context import open_context
from nereval.inputs.gold import read_pair
from nereval.measures.alignment import Alignment
from nereval.measures.error_classes import Items
from nereval.measures.scores import Replies
from nereval.measures.table import align, common_measures, notices_under, one_name
from nereval.model.columns import group_rows, rows_where, take
from nereval.model.problems import choice
from nereval.model.runtime import entry_point
from nereval.model.values import many, to_docid, to_type
from nereval.options.schema import Options
from nereval.prepare.aligned import AlignedCorpora
from nereval.tasks.errors.result import ErrorItem, Errors


@entry_point
def errors(
    gold: Any,
    pred: Any = None,
    *,
    measures: str | Iterable[str] | None = None,
    classes: str | Iterable[str] | None = None,
    types: str | Iterable[str] | None = None,
    docids: Any = None,
    examples: int = 10,
    summary_only: bool = False,
    **options: Unpack[Options],
) -> Errors:
    """Put every span in one error class, under one measure. `classes`, `types` and `docids` narrow the items.

    With `summary_only`, `items` holds just the first of each class, which is far faster on a large corpus.

    >>> found = errors([("d", 0, 8, "PER")], [("d", 0, 3, "PER")])
    >>> found.items[0].kind, found.items[0].detail, found.classes["boundary"].f1_if_fixed
    ('boundary', 'too short', 1.0)
    """
    names = one_name(measures, "errors are classed")
    kinds = {kind for kind in many(classes) if choice("class", kind, MEANINGS)}
    wanted_types, wanted_ids = set(map(to_type, many(types))), set(map(to_docid, many(docids)))
    context = open_context(options, gold, pred)
    reference, run = read_pair(gold, pred, context)
    [name], settings = common_measures([run], names), context.settings
    breakdown, items = break_down(run, name, alignment := align(run, name, settings), settings)
    spans = items.spans
    if kinds:
        items = items.where(kind in kinds for kind in items.kinds)
    if wanted_ids:
        items = items.where(spans.docid[row] in wanted_ids for row in items.lead_rows)
    if wanted_types:
        rows = set(rows_where(kind in wanted_types for kind in spans.type))
        items = items.where(
            not rows.isdisjoint(pair) for pair in zip(items.gold_rows, items.pred_rows, strict=True)
        )
    wrong = len(items.kinds) - items.kinds.count("correct")
    if summary_only and wrong:
        items = items.where(kind != "correct" for kind in items.kinds)
    items = items.in_order()
    listed = len(items.kinds)
    if summary_only:
        items = items.take(
            sorted(item for found in group_rows(items.kinds).values() for item in found[:examples])
        )
    return Errors(
        **reference.heading([run], measures=name),
        notices=[
            *notices_under(run, [name], alignment),
            *diagnose(run, {name: breakdown.micro.counts}, context.settings),
        ],
        items=_listed(run, items, alignment),
        replies=Replies.of(run),
        omitted=listed - len(items.kinds),
        examples=examples,
        **dict(breakdown),
    )


def _listed(run: AlignedCorpora, items: Items, alignment: Alignment) -> list[ErrorItem]:
    excerpts, docids = Excerpts(run, items.spans), take(items.spans.docid, items.lead_rows)
    shown = map(excerpts.around, zip(items.gold_rows, items.pred_rows, strict=True))
    columns = zip(items.kinds, items.details(), docids, shown, items.gold_rows, strict=True)
    found = []
    for kind, detail, docid, (around, (gold, pred)), row in columns:
        leaks = None
        if alignment.uncovered and row is not None and gold and gold.in_context:
            leaks = excerpts.within(gold, row, alignment.uncovered(row))
        found.append(ErrorItem(kind, detail, docid, gold, pred, around, leaks))
    return found
