"""Scores that use a system's confidence or its ranked candidates."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from nereval.measures.alignment import Matches
from nereval.measures.measure import MEASURES, Key
from nereval.model.counts import Counts
from nereval.model.span import Span


def sweep(matches: Matches, pred: Iterable[Span]) -> Iterator[tuple[float, Counts]]:
    """The counts at every threshold, highest first, in one sort. A span without a score is always kept."""
    best: dict[Key, float] = {}
    key_of = matches.measure.key
    for span in matches.measure.select(pred):
        key = key_of(span)
        best[key] = max(best.get(key, -math.inf), math.inf if span.score is None else span.score)
    correct = predicted = 0
    for threshold, items in groupby(sorted(best.items(), key=itemgetter(1), reverse=True), itemgetter(1)):
        for key, _ in items:
            correct += key in matches.gold
            predicted += 1
        if threshold < math.inf:
            yield threshold, Counts(correct, predicted, len(matches.gold))


def gold_ranks(gold: Iterable[Span], pred: Iterable[Span]) -> list[float]:
    """The rank of each linked gold span's id among the candidates at its offsets; infinite if absent."""
    extent, link = MEASURES["mention"].key, MEASURES["link"]
    offered: defaultdict[Key, list[Span]] = defaultdict(list)
    for span in pred:
        offered[extent(span)].append(span)
    ranks: list[float] = []
    for *place, entity_id in link.items(gold):
        spans = sorted(offered.get(tuple(place), ()), key=lambda s: (-(s.score or 0), s.entity_id or ""))
        ranked = list(dict.fromkeys(c for span in spans for c in span.candidates or (span.entity_id,)))
        ranks.append(ranked.index(entity_id) + 1 if entity_id in ranked else math.inf)
    return ranks
