"""Agreement on the label of each token, corrected for chance."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import combinations, count

from nereval.measures.alignment import Measure
from nereval.model.span import EXTENT
from nereval.model.span_table import Key, SpanTable
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.projection import Tokens
from nereval.stats.agreement import cohen_kappa, krippendorff_alpha
from nereval.tasks.agree.overlap import Names, Overlap

_OUTSIDE = 0
_Combinations = Counter[tuple[Hashable, ...]]


class TokenLabels:
    """How often each combination of the annotators' labels occurs, over the documents that several had."""

    def __init__(self, aligned: AlignedCorpora, overlap: Overlap, measure: Measure) -> None:
        self._measure = measure
        # Each label is a number, which hashes faster than its fields.
        self._numbers: defaultdict[Key, int] = defaultdict(count(_OUTSIDE + 1).__next__)
        self._of_all: _Combinations = Counter()
        self._of_pair: defaultdict[Names, _Combinations] = defaultdict(Counter)
        for team, docids in overlap.by_team.items():
            tokens = Tokens(aligned, docids)
            columns = [self._labels(tokens, overlap.spans_of(name, docids)) for name in team]
            self._add(team, Counter(zip(*columns, strict=True)))

    def _labels(self, tokens: Tokens, spans: SpanTable) -> list[int]:
        spans = self._measure.select(spans)
        fields = [name for name in self._measure.fields if name not in EXTENT]
        keys = spans.keys(fields) if fields else [()] * len(spans)
        return tokens.project(spans, list(map(self._numbers.__getitem__, keys)), _OUTSIDE)

    def _add(self, team: Names, found: _Combinations) -> None:
        self._of_all.update(found)
        for first, second in combinations(range(len(team)), 2):
            of_pair = self._of_pair[team[first], team[second]]
            for labels, times in found.items():
                of_pair[labels[first], labels[second]] += times

    def alpha(self) -> float | None:
        return krippendorff_alpha(self._of_all)

    def kappa(self, pair: Names) -> float | None:
        return cohen_kappa(self._of_pair[pair])
