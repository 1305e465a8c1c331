"""One system's scores, over its training seeds. Without seeds, a system is one run."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, compress
from operator import not_
from statistics import fmean, stdev

from nereval.measures.alignment import Alignment
from nereval.measures.scores import MeasureReport, Replies, scores_of
from nereval.model.counts import Counts, Rates, Score, total
from nereval.model.notice import Notice, notice
from nereval.prepare.aligned import AlignedCorpora
from nereval.stats.count_arrays import differences
from nereval.stats.leaderboard import Seeds
from nereval.stats.seeds import SeedCounts


@dataclass(frozen=True)
class System:
    """Each seed beside gold, and its alignment under the primary measure."""

    runs: Sequence[AlignedCorpora]
    alignments: Sequence[Alignment]
    counts: Mapping[str, Counts]
    """Under each measure, the primary one first, added up over the seeds."""

    @cached_property
    def _by_type(self) -> list[dict[str | None, Counts]]:
        return [alignment.by_type() for alignment in self.alignments]

    @property
    def types(self) -> set[str | None]:
        return set().union(*self._by_type)

    def per_type(self) -> dict[str, Score]:
        """The seeds' counts, added up."""
        return scores_of(
            {kind: total(own[kind] for own in self._by_type if kind in own) for kind in self.types}
        )

    @cached_property
    def _macros(self) -> list[Rates]:
        seeds = zip(self.alignments, self._by_type, strict=True)
        return [MeasureReport.of(own.measure, own.counts, rows, 0.0).macro for own, rows in seeds]

    def macro(self) -> Rates:
        """The mean of the seeds' macro averages."""
        return Rates(
            fmean(rates.precision for rates in self._macros),
            fmean(rates.recall for rates in self._macros),
            fmean(rates.f1 for rates in self._macros),
        )

    def seeds(self, *, macro: bool = False) -> Seeds:
        """Each seed's micro or macro F1, with their mean and deviation."""
        if macro:
            f1 = [rates.f1 for rates in self._macros]
        else:
            f1 = [alignment.counts.f1 for alignment in self.alignments]
        files = [run.pred.source.name for run in self.runs]
        return Seeds(n=len(f1), mean=fmean(f1), sd=stdev(f1) if len(f1) > 1 else None, f1=f1, files=files)

    def replies(self) -> Replies | None:
        """The seeds' replies, added up."""
        found = [dict(own) for own in map(Replies.of, self.runs) if own]
        if not found:
            return None
        return Replies(**{key: sum(own[key] for own in found) for key in found[0]})

    def found(self, one_gold: bool) -> set[Hashable]:
        """The gold items that most seeds found, in terms that are the same for every system.

        With `one_gold`, all runs were aligned with the same table, so that its rows can stand for its items.
        """
        each = [_items(one, compress(one.gold_rows, one.gold_credit), one_gold) for one in self.alignments]
        if len(each) == 1:
            return each[0]
        times = Counter(item for items in each for item in items)
        return {item for item, count in times.items() if 2 * count > len(each)}

    def not_found(self, one_gold: bool) -> set[Hashable]:
        """The gold items that any seed failed to find, in the same terms."""
        items: set[Hashable] = set()
        for one in self.alignments:
            without_credit = compress(one.gold_rows, map(not_, one.gold_credit))
            items |= _items(one, chain(one.missed, without_credit), one_gold)
        return items


def _items(alignment: Alignment, rows: Iterable[int], one_gold: bool) -> set[Hashable]:
    if one_gold:
        return set(rows)
    spans = alignment.gold.take(list(rows)).as_given().replace(fragments=None)
    return set(spans.keys(alignment.measure.fields))


def identical_seeds(systems: Mapping[str, System], per_unit: Mapping[str, SeedCounts]) -> list[Notice]:
    """A copy of a seed passes for a second one that agrees with it."""
    places = []
    for name, system in systems.items():
        files = [run.pred.source.name for run in system.runs]
        counts = per_unit[name].seeds
        for first, second in combinations(range(len(files)), 2):
            if not differences(counts[first], counts[second]).shape[0]:
                places.append(f"{files[first]} and {files[second]}")
    message = (
        "Seeds have the same counts in every document. If one is a copy, or training ignored the seed, "
        "the spread is too small and the tests are too sure."
    )
    return notice("identical-seeds", None, message, places, len(places))
