"""Why a run is wrong: each error's class, and what each class costs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

from nereval.config import ONE_MEASURE, configured
from nereval.diagnosis.breakdown import MEANINGS, break_down
from nereval.diagnosis.candidates import ids_not_first
from nereval.diagnosis.diagnose import diagnose
from nereval.diagnosis.excerpts import Excerpts
from nereval.inputs.context import open_context
from nereval.inputs.gold import read_pair
from nereval.measures.alignment import Alignment
from nereval.measures.error_classes import ClassName, Items
from nereval.measures.scores import Replies
from nereval.measures.stages import STAGE_MEANINGS, StageName, has_stages
from nereval.measures.table import align, common_measures, notices_under, one_name
from nereval.model.arguments import Argument
from nereval.model.columns import group_rows, rows_where, take
from nereval.model.data import Data
from nereval.model.problems import InputError, choice
from nereval.model.runtime import entry_point
from nereval.model.values import many, to_docid, to_type
from nereval.options.described import lists_options
from nereval.options.schema import Options
from nereval.prepare.aligned import AlignedCorpora
from nereval.tasks.errors.result import ErrorItem, Errors


@lists_options(Options)
@entry_point
@configured(ONE_MEASURE)
def errors(
    gold: Data,
    pred: Data | None = None,
    *,
    measures: str | Iterable[str] | None = None,
    classes: ClassName | Iterable[ClassName] | None = None,
    stages: StageName | Iterable[StageName] | None = None,
    types: str | Iterable[str] | None = None,
    docids: Any = None,
    examples: int = 10,
    summary_only: bool = False,
    **options: Unpack[Options],
) -> Errors:
    """Put every span in one error class, and say what each class costs.

    Under a measure that compares ids, each linked gold span also gets the stage at which its link was lost.

    Args:
        gold: The right annotations: a path, or data in memory.
        pred: The system's output. Leave it out if `gold` is a file that has both tag columns.
        measures: The one measure to class the errors under. Default: by what gold has.
        classes: List only the items of these classes, such as `"boundary"`.
        stages: List only the items at these stages, such as `"outranked"`.
        types: List only the items of these types.
        docids: List only the items in these documents.
        examples: How many examples the printed result shows.
        summary_only: Keep only the first items of each class, which is far faster on a large corpus.
        **options: How the inputs are read and prepared. `Options` has them all.

    Returns:
        An `Errors`, with the sums in `classes` and each error in `items`.

    Raises:
        InputError: An input cannot be read, or an option has a value that it does not take.

    Examples:
        >>> found = errors([("d", 0, 8, "PER")], [("d", 0, 3, "PER")])
        >>> found.items[0].kind, found.items[0].detail, found.classes["boundary"].f1_if_fixed
        ('boundary', 'too short', 1.0)
        >>> found = errors([("d", 0, 8, "PER", "Q7259")], [("d", 0, 8, "PER", "NIL")], measures="link")
        >>> found.stages["wrongly_nil"], found.items[0].stage
        (1, 'wrongly_nil')
    """
    names = one_name(measures, "errors are classed")
    wanted = _Filter.of(classes, stages, types, docids)
    context = open_context(options, gold, pred)
    reference, run = read_pair(gold, pred, context)
    [name] = common_measures([run], names)
    alignment = align(run, name, context.settings)
    if wanted.stages and not has_stages(alignment.measure):
        raise InputError(
            f"{Argument('stages')} needs a measure that compares the ids of spans, and {name} is not one.",
            f"Use {Argument('measures', 'link')}, on spans that have ids.",
        )
    breakdown, items = break_down(run, name, alignment, context.settings)
    items = wanted.narrow(items)
    omitted = 0
    if summary_only:
        items, omitted = _first_of_each_class(items, examples)
    else:
        items = items.in_order()
    return Errors(
        **reference.heading([run], measures=name),
        notices=[
            *notices_under(run, [name], alignment),
            *(ids_not_first(run) if has_stages(alignment.measure) else []),
            *diagnose(run, {name: breakdown.micro.counts}, context.settings),
        ],
        items=_listed(run, items, alignment),
        replies=Replies.of(run),
        omitted=omitted,
        examples=examples,
        **dict(breakdown),
    )


@dataclass(frozen=True, slots=True)
class _Filter:
    """Which items to list. An empty set allows any."""

    kinds: set[str]
    stages: set[str]
    types: set[str | None]
    docids: set[str]

    @classmethod
    def of(cls, classes: object, stages: object, types: object, docids: object) -> _Filter:
        kinds = many(classes)
        for kind in kinds:
            choice("class", kind, MEANINGS)
        stage_names = many(stages)
        for stage in stage_names:
            choice("stage", stage, STAGE_MEANINGS)
        return cls(
            set(kinds), set(stage_names), set(map(to_type, many(types))), set(map(to_docid, many(docids)))
        )

    def narrow(self, items: Items) -> Items:
        spans = items.spans
        if self.kinds:
            items = items.where(kind in self.kinds for kind in items.kinds)
        if self.stages:
            items = items.where(stage in self.stages for stage in items.stages())
        if self.docids:
            items = items.where(spans.docid[row] in self.docids for row in items.lead_rows)
        if self.types:
            rows = set(rows_where(kind in self.types for kind in spans.type))
            pairs = zip(items.gold_rows, items.pred_rows, strict=True)
            items = items.where(gold in rows or pred in rows for gold, pred in pairs)
        return items


def _first_of_each_class(items: Items, most: int) -> tuple[Items, int]:
    """Examples of the errors, or of the correct items if there are none; and how many more there are."""
    pool = items.errors_in_order if items.errors_in_order.kinds else items.in_order()
    first = sorted(item for of_class in group_rows(pool.kinds).values() for item in of_class[:most])
    return pool.take(first), len(pool.kinds) - len(first)


def _listed(run: AlignedCorpora, items: Items, alignment: Alignment) -> list[ErrorItem]:
    if 10 * len(items.kinds) < len(items.spans) and not alignment.uncovered:
        # A summary lists few spans, and the rest need no excerpt. `uncovered` takes the old rows.
        items = items.without_other_spans()
    excerpts = Excerpts(run, items.spans)
    docids = take(items.spans.docid, items.lead_rows)
    columns = zip(
        items.kinds, items.details(), items.stages(), docids, items.gold_rows, items.pred_rows, strict=True
    )
    found = []
    for kind, detail, stage, docid, row, pred_row in columns:
        around, (gold, pred) = excerpts.around((row, pred_row))
        leaks = None
        if alignment.uncovered and row is not None and gold and gold.in_context:
            leaks = excerpts.within(gold, row, alignment.uncovered(row))
        found.append(ErrorItem(kind, detail, docid, gold, pred, around, leaks, stage))
    return found
