"""The places where annotators differ, each with its error class."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from operator import lt

from nereval.diagnosis.excerpts import Excerpts
from nereval.inputs.annotators import Annotators
from nereval.measures.alignment import Measure
from nereval.measures.crossing import overlapping_runs
from nereval.measures.error_classes import CLASSES, classify, span_by_span
from nereval.model.columns import take
from nereval.model.span_table import Key, SpanTable
from nereval.tasks.agree.result import Disagreement


def find_disagreements(people: Annotators, measure: Measure) -> Iterator[Disagreement]:
    """The spans that not everyone marked, in groups that overlap."""
    spans = people.together(_disputed(people, measure))
    keys, scored = list(spans.keys(measure.fields)), list(measure.is_over(spans))
    groups = [rows for rows in overlapping_runs(spans) if any(scored[rows.start : rows.stop])]
    views = []
    for rows in groups:
        said: dict[str, list[int]] = {name: [] for name in people.by_document[spans.docid[rows[0]]]}
        for row in rows:
            said[spans.annotator[row] or ""].append(row)
        views.append(said)
    ranked = [_commonest_first(list(said.values()), keys) for said in views]
    excerpts = Excerpts(people.aligned, spans)
    kinds = _classes(spans, ranked, measure, people.context.settings.min_iou)
    for rows, said, kind in zip(groups, views, kinds, strict=True):
        if kind:
            context, shown = excerpts.around(rows)
            by_name = {
                name: [span for row in own if (span := shown[row - rows[0]])] for name, own in said.items()
            }
            yield Disagreement(kind, spans.docid[rows[0]], by_name, context)


def _disputed(people: Annotators, measure: Measure) -> dict[str, SpanTable]:
    keys = {name: list(spans.keys(measure.fields)) for name, spans in people.spans.items()}
    votes = Counter(chain.from_iterable(map(set, keys.values())))
    voters = {docid: len(names) for docid, names in people.by_document.items()}
    return {
        name: spans.where(map(lt, map(votes.__getitem__, keys[name]), map(voters.__getitem__, spans.docid)))
        for name, spans in people.spans.items()
    }


def _commonest_first(views: list[list[int]], keys: list[Key]) -> list[list[int]]:
    """Each annotator's rows: the view that most share first, and of equals the fuller one."""
    contents = [frozenset(take(keys, rows)) for rows in views]
    order = sorted(
        range(len(views)), key=lambda index: (-contents.count(contents[index]), -len(views[index]))
    )
    return take(views, order)


def _classes(
    spans: SpanTable, ranked: list[list[list[int]]], measure: Measure, min_iou: float
) -> list[str | None]:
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
    kinds: list[str | None] = [None] * len(ranked)
    for comparison, index in sorted(found, reverse=True):
        if CLASSES[index] != "correct":
            kinds[comparisons[comparison][0]] = CLASSES[index]
    return kinds
