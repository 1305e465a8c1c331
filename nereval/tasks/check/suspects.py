"""Likely gold errors: where most runs agree with each other, and not with gold."""

from collections import defaultdict
from functools import cache

from nereval.diagnosis.excerpts import Excerpts
from nereval.measures.alignment import Measure
from nereval.measures.error_classes import classify, span_by_span
from nereval.model.span_table import Key
from nereval.model.values import natural
from nereval.prepare.aligned import AlignedCorpora
from nereval.tasks.check.result import Suspect


def find_suspects(runs: dict[str, AlignedCorpora], measure: Measure) -> list[Suspect]:
    """Wrong predictions that more than half of the runs share, the most widely shared first."""
    exact = span_by_span(measure)
    votes: defaultdict[Key, dict[str, int]] = defaultdict(dict)
    wrong = {}
    for name, run in runs.items():
        gold, pred, listed = run.gold.spans, run.pred.spans, run.gold.source
        items = classify(exact.align(gold, pred), gold, pred)
        spans, scored = items.spans, list(measure.is_over(items.spans))
        items = wrong[name] = items.where(
            row is not None
            and kind != "correct"
            and spans.end[row]
            and scored[row]
            and (not listed.documents or spans.docid[row] in listed.docids)
            for kind, row in zip(items.kinds, items.pred_rows, strict=True)
        ).in_order()
        predicted = run.in_chars(spans.take([row for row in items.pred_rows if row is not None]))
        for item, key in enumerate(predicted.keys(measure.fields if measure.additive else exact.fields)):
            votes[key][name] = item
    excerpts = cache(lambda name: Excerpts(runs[name], wrong[name].spans))
    suspects = []
    for voters in votes.values():
        if 2 * len(voters) > len(runs):
            name, item = next(iter(voters.items()))
            items = wrong[name]
            context, shown = excerpts(name).around((items.gold_rows[item], items.pred_rows[item]))
            docid = items.spans.docid[items.lead_rows[item]]
            suspects.append(
                Suspect(items.kinds[item], docid, len(voters), list(voters), shown[0], shown[1], context)
            )
    return sorted(suspects, key=lambda s: (-s.votes, natural(s.docid), s.pred and s.pred.start))
