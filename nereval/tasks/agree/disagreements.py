"""The places where annotators differ, each with its error class."""

from itertools import chain, filterfalse

from nereval.diagnosis.excerpts import Excerpts
from nereval.inputs.annotators import Annotators
from nereval.measures.alignment import Measure
from nereval.measures.crossing import overlapping_runs
from nereval.measures.error_classes import CLASSES, classify, span_by_span
from nereval.model.columns import take
from nereval.model.span_table import Key, SpanTable
from nereval.tasks.agree.result import Disagreement


def find_disagreements(
    people: Annotators, measure: Measure, most: int | None
) -> tuple[list[str], list[Disagreement]]:
    """Overlapping spans that not everyone marked: the document of every group, and the first groups."""
    spans = people.together(_disputed(people, measure))
    keys, scored = list(spans.keys(measure.fields)), list(measure.is_over(spans))
    groups = [rows for rows in overlapping_runs(spans) if any(scored[rows.start : rows.stop])]

    def views(rows: range) -> dict[str, list[int]]:
        said: dict[str, list[int]] = {name: [] for name in people.by_document[spans.docid[rows[0]]]}
        for row in rows:
            said[spans.annotator[row] or ""].append(row)
        return said

    docids, groups = [spans.docid[rows[0]] for rows in groups], groups[:most]
    ranked = [_commonest_first(list(views(rows).values()), keys) for rows in groups]
    kinds = _classes(spans, ranked, measure, people.context.settings.min_iou)
    excerpts, found = Excerpts(people.aligned, spans), []
    for rows, kind in zip(groups, kinds, strict=True):
        context, shown = excerpts.around(rows)
        said = {
            name: [span for row in own if (span := shown[row - rows[0]])] for name, own in views(rows).items()
        }
        found.append(Disagreement(kind, spans.docid[rows[0]], said, context))
    return docids, found


def _disputed(people: Annotators, measure: Measure) -> dict[str, SpanTable]:
    keys = {name: spans.index(measure.fields) for name, spans in people.spans.items()}
    disputed = {}
    for name, spans in people.spans.items():
        first_rows: set[int] = set()
        for other in people.had.keys() - {name}:
            lacking = map(keys[name].__getitem__, filterfalse(keys[other].__contains__, keys[name]))
            first_rows.update(row for row in lacking if spans.docid[row] in people.had[other])
        copies = (
            row for rows in spans.repeats(measure.fields) if not first_rows.isdisjoint(rows) for row in rows
        )
        disputed[name] = spans.take(sorted(first_rows.union(copies)))
    return disputed


def _commonest_first(views: list[list[int]], keys: list[Key]) -> list[list[int]]:
    """Each annotator's rows: the view that most share first, and of equals the fuller one."""
    contents = [frozenset(take(keys, rows)) for rows in views]
    order = sorted(
        range(len(views)), key=lambda index: (-contents.count(contents[index]), -len(views[index]))
    )
    return take(views, order)


def _classes(spans: SpanTable, ranked: list[list[list[int]]], measure: Measure, min_iou: float) -> list[str]:
    """Each group's class: that of the first view that differs from the commonest, with that one as gold.

    All are classed in one alignment, in which each such comparison is a document of its own.
    """
    comparisons = [(group, first, other) for group, (first, *others) in enumerate(ranked) for other in others]

    def side(views: list[list[int]]) -> SpanTable:
        docids = [index for index, rows in enumerate(views) for _ in rows]
        return spans.take(list(chain.from_iterable(views))).replace(docid=docids)

    gold, pred = side([first for _, first, _ in comparisons]), side([other for _, _, other in comparisons])
    items = classify(span_by_span(measure).align(gold, pred), gold, pred, min_iou, scored_only=False)
    found = zip(take(items.spans["docid"], items.lead_rows), map(CLASSES.index, items.kinds), strict=True)
    kinds = ["correct"] * len(ranked)
    for comparison, index in sorted(found, reverse=True):
        if CLASSES[index] != "correct":
            kinds[comparisons[comparison][0]] = CLASSES[index]
    return kinds
