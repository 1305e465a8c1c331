"""F1 between two annotators at a time, and its means."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from nereval.inputs.annotators import Annotators
from nereval.measures.alignment import Alignment, Conditions, Measure
from nereval.model.counts import Counts
from nereval.model.values import UNTYPED, natural
from nereval.stats.pairwise import PairCounts, mean_f1_interval
from nereval.stats.resampling import Resampler
from nereval.stats.units import UnitList
from nereval.tasks.agree.overlap import Overlap
from nereval.tasks.agree.result import AnnotatorPair
from nereval.tasks.agree.token_labels import TokenLabels


class _Scores:
    """The values of F1 of some pairs, in all and by type."""

    def __init__(self) -> None:
        self._overall: list[float] = []
        self._by_type: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, f1: float | None, by_type: Mapping[str | None, float]) -> None:
        if f1 is not None:
            self._overall.append(f1)
        for kind, own in by_type.items():
            self._by_type[kind or UNTYPED].append(own)

    def mean(self) -> float | None:
        return fmean(self._overall) if self._overall else None

    def means_by_type(self) -> dict[str, float]:
        return {kind: fmean(self._by_type[kind]) for kind in sorted(self._by_type, key=natural)}


class PairScores:
    """Each pair that shares a document, scored over the documents that it shares."""

    def __init__(self, people: Annotators, overlap: Overlap, measure: Measure, labels: TokenLabels) -> None:
        self.pairs: list[AnnotatorPair] = []
        self.of_all = _Scores()
        self.of_annotator = {name: _Scores() for name in people.spans}
        self._pooled = Counts()
        self._documents = UnitList.of_documents(overlap.docids)
        self._per_document: list[PairCounts] = []
        conditions = Conditions.of(people.aligned, people.context.settings)
        for (a, b), docids in overlap.by_pair().items():
            alignment = measure.align(overlap.spans_of(a, docids), overlap.spans_of(b, docids), conditions)
            counts = alignment.counts
            f1 = counts.f1 if alignment.gold or alignment.pred else None
            by_type = {kind: own.f1 for kind, own in alignment.by_type().items()}
            for scores in (self.of_all, self.of_annotator[a], self.of_annotator[b]):
                scores.add(f1, by_type)
            self._pooled += counts
            self._per_document.append(self._counts_by_document(alignment, docids))
            kappa = labels.kappa((a, b))
            self.pairs.append(AnnotatorPair(a=a, b=b, f1=f1, documents=len(docids), token_kappa=kappa))

    def _counts_by_document(self, alignment: Alignment, docids: Sequence[str]) -> PairCounts:
        counts = np.asarray(UnitList.of_documents(docids).counts(alignment))
        numbers = np.array([self._documents.index[docid] for docid in docids])
        has_spans = counts.any(axis=1)
        return PairCounts(numbers[has_spans], counts[has_spans])

    def every_pair(self) -> list[AnnotatorPair]:
        """Also the pairs that share no document, of which there are about half the annotators squared."""
        scored = {(pair.a, pair.b): pair for pair in self.pairs}
        return [
            scored.get((a, b)) or AnnotatorPair(a=a, b=b, f1=None, documents=0, token_kappa=None)
            for a, b in combinations(self.of_annotator, 2)
        ]

    def pooled_f1(self) -> float | None:
        return self._pooled.f1 if self._pooled.gold or self._pooled.predicted else None

    def interval(self, draw: Resampler) -> tuple[float, float] | None:
        """The 95% interval of the mean F1, if there is more than one document to resample."""
        if self._documents.size < 2:
            return None
        return mean_f1_interval(self._per_document, self._documents.size, draw)
