"""The places where annotators differ, each with its error class."""

from collections import Counter
from itertools import chain

from nereval.diagnosis.excerpts import Excerpts
from nereval.inputs.annotators import Annotators
from nereval.measures.alignment import Measure
from nereval.measures.crossing import overlapping_runs
from nereval.measures.error_classes import CLASSES, classify, span_by_span
from nereval.model.columns import take
from nereval.model.span_table import Key, SpanTable
from nereval.tasks.agree.result import Disagreement

_View = list[int]
"""The rows of one annotator's spans in a group."""


def find_disagreements(
    people: Annotators, measure: Measure, most: int | None
) -> tuple[list[str], list[Disagreement]]:
    """Overlapping spans that not everyone marked: the document of every group, and the first groups."""
    spans = people.together(_disputed(people, measure))
    scored = list(measure.is_over(spans))
    groups = [rows for rows in overlapping_runs(spans) if any(scored[rows.start : rows.stop])]
    docids = [spans.docid[rows.start] for rows in groups]
    listed = groups[:most]
    if not listed:
        return docids, []
    return docids, _described(people, measure, spans.take(range(listed[-1].stop)), listed)


def _disputed(people: Annotators, measure: Measure) -> dict[str, SpanTable]:
    """Each annotator's spans that someone else who had the document lacks."""
    indexes = {name: spans.index(measure.fields) for name, spans in people.spans.items()}
    holders = Counter(chain.from_iterable(indexes.values()))
    annotators = {docid: len(names) for docid, names in people.by_document.items()}
    disputed = {}
    for name, spans in people.spans.items():
        docids = spans.docid
        rows = {row for key, row in indexes[name].items() if holders[key] < annotators[docids[row]]}
        for copies in spans.repeats(measure.fields):
            if not rows.isdisjoint(copies):
                rows.update(copies)
        disputed[name] = spans.take(sorted(rows))
    return disputed


def _described(
    people: Annotators, measure: Measure, spans: SpanTable, groups: list[range]
) -> list[Disagreement]:
    """Each group of rows with its class, and with what each annotator marked there."""
    keys = list(spans.keys(measure.fields))
    views = [_views(people, spans, rows) for rows in groups]
    ranked = [_commonest_first(list(own.values()), keys) for own in views]
    kinds = _classes(spans, ranked, measure, people.context.settings.min_iou)
    excerpts = Excerpts(people.aligned, spans)
    found = []
    for rows, own, kind in zip(groups, views, kinds, strict=True):
        context, shown = excerpts.around(rows)
        by_row = {row: span for row, span in zip(rows, shown, strict=True) if span}
        said = {name: [by_row[row] for row in view] for name, view in own.items()}
        found.append(Disagreement(kind, spans.docid[rows.start], said, context))
    return found


def _views(people: Annotators, spans: SpanTable, rows: range) -> dict[str, _View]:
    """A group's rows for each annotator of its document, also for one who has none."""
    views: dict[str, _View] = {name: [] for name in people.by_document[spans.docid[rows.start]]}
    for row in rows:
        views[spans.annotator[row] or ""].append(row)
    return views


def _commonest_first(views: list[_View], keys: list[Key]) -> list[_View]:
    """The view that most share first, and of equals the fuller one."""
    contents = [frozenset(take(keys, view)) for view in views]
    order = sorted(
        range(len(views)), key=lambda index: (-contents.count(contents[index]), -len(views[index]))
    )
    return take(views, order)


def _classes(spans: SpanTable, ranked: list[list[_View]], measure: Measure, min_iou: float) -> list[str]:
    """Each group's class: that of the first view that differs from the commonest, with that one as gold.

    All are classed in one alignment, in which each such comparison is a document of its own.
    """
    groups, gold_views, pred_views = [], [], []
    for group, (commonest, *others) in enumerate(ranked):
        for other in others:
            groups.append(group)
            gold_views.append(commonest)
            pred_views.append(other)
    gold = _as_documents(spans, gold_views)
    pred = _as_documents(spans, pred_views)
    items = classify(span_by_span(measure).align(gold, pred), gold, pred, min_iou, scored_only=False)
    comparisons = take(items.spans["docid"], items.lead_rows)
    kinds = ["correct"] * len(ranked)
    for comparison, rank in sorted(zip(comparisons, map(CLASSES.index, items.kinds), strict=True)):
        if kinds[groups[comparison]] == "correct":
            kinds[groups[comparison]] = CLASSES[rank]
    return kinds


def _as_documents(spans: SpanTable, views: list[_View]) -> SpanTable:
    """The views' spans, with each view's number in place of a document id."""
    numbers = [number for number, view in enumerate(views) for _ in view]
    return spans.take(list(chain.from_iterable(views))).replace(docid=numbers)
