"""Likely gold errors: where most runs agree with each other, and not with gold."""

from collections import defaultdict
from functools import cached_property

from nereval.diagnosis.excerpts import Excerpts
from nereval.measures.alignment import Measure
from nereval.measures.error_classes import Items, classify, span_by_span
from nereval.model.span_table import Key
from nereval.model.values import natural
from nereval.prepare.aligned import AlignedCorpora
from nereval.tasks.check.result import Suspect


class _WrongPredictions:
    """One run's predictions that gold lacks or labels otherwise."""

    def __init__(self, run: AlignedCorpora, measure: Measure) -> None:
        self._run = run
        exact = span_by_span(measure)
        items = classify(exact.align(run.gold.spans, run.pred.spans), run.gold.spans, run.pred.spans)
        self._items = items.where(self._are_wrong(items, measure)).in_order()
        predicted = items.spans.take([row for row in self._items.pred_rows if row is not None])
        self.keys = run.in_chars(predicted).keys(measure.fields if measure.additive else exact.fields)
        """Each prediction, in terms that are the same for every run."""

    def _are_wrong(self, items: Items, measure: Measure) -> list[bool]:
        """Only a prediction with offsets counts, and only in a document that gold has annotated."""
        spans, gold = items.spans, self._run.gold.source
        scored = list(measure.is_over(spans))

        def can_be_judged(row: int) -> bool:
            is_annotated = not gold.documents or spans.docid[row] in gold.docids
            return is_annotated and bool(spans.end[row]) and bool(scored[row])

        return [
            kind != "correct" and row is not None and can_be_judged(row)
            for kind, row in zip(items.kinds, items.pred_rows, strict=True)
        ]

    @cached_property
    def _excerpts(self) -> Excerpts:
        return Excerpts(self._run, self._items.spans)

    def suspect(self, item: int, runs: list[str]) -> Suspect:
        items = self._items
        context, (gold, pred) = self._excerpts.around((items.gold_rows[item], items.pred_rows[item]))
        docid = items.spans.docid[items.lead_rows[item]]
        return Suspect(items.kinds[item], docid, len(runs), runs, gold, pred, context)


def find_suspects(runs: dict[str, AlignedCorpora], measure: Measure) -> list[Suspect]:
    """Wrong predictions that more than half of the runs share, the most widely shared first."""
    wrong = {name: _WrongPredictions(run, measure) for name, run in runs.items()}
    items_by_run: defaultdict[Key, dict[str, int]] = defaultdict(dict)
    for name, predictions in wrong.items():
        for item, key in enumerate(predictions.keys):
            items_by_run[key][name] = item
    suspects = []
    for voters in items_by_run.values():
        if 2 * len(voters) > len(runs):
            name, item = next(iter(voters.items()))
            suspects.append(wrong[name].suspect(item, list(voters)))
    return sorted(suspects, key=_most_votes_first)


def _most_votes_first(suspect: Suspect) -> Key:
    return -suspect.votes, natural(suspect.docid), suspect.pred.start if suspect.pred else None
