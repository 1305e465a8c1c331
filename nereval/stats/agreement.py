"""Agreement on labels, corrected for chance."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence


def krippendorff_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Nominal alpha. A unit lists the labels of those who had it. None where only one label occurs.

    >>> round(krippendorff_alpha([["A", "A"], ["O", "O"], ["O", "B"], ["B", "B"]]), 4)
    0.6667
    """
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for unit, times in Counter(map(tuple, units)).items():
        if len(unit) > 1:
            votes = Counter(unit)
            observed += times * (len(unit) ** 2 - sum(n * n for n in votes.values())) / (len(unit) - 1)
            totals.update({label: n * times for label, n in votes.items()})
    expected = totals.total() ** 2 - sum(n * n for n in totals.values())
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def cohen_kappa(a: Sequence[Hashable], b: Sequence[Hashable]) -> float | None:
    """Kappa for two annotators. None where only one label occurs."""
    ours, theirs = Counter(a), Counter(b)
    by_chance = sum(n * theirs[label] for label, n in ours.items())
    agreed = sum(x == y for x, y in zip(a, b, strict=True))
    return (len(a) * agreed - by_chance) / (len(a) ** 2 - by_chance) if len(a) ** 2 != by_chance else None
