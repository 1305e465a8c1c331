"""Agreement on labels, corrected for chance. Each takes how often each combination of labels occurs."""

from collections import Counter
from collections.abc import Hashable, Mapping

Combinations = Mapping[tuple[Hashable, ...], int]
"""A label for each annotator, or None for one who did not have the item."""


def krippendorff_alpha(combinations: Combinations) -> float | None:
    """Nominal alpha. None where only one label occurs.

    >>> round(krippendorff_alpha({("A", "A"): 1, ("O", "O"): 1, ("O", "B"): 1, ("B", "B"): 1}), 4)
    0.6667
    """
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for labels, times in combinations.items():
        votes = Counter(label for label in labels if label is not None)
        if (size := votes.total()) > 1:
            observed += times * (size**2 - sum(n * n for n in votes.values())) / (size - 1)
            totals.update({label: n * times for label, n in votes.items()})
    expected = totals.total() ** 2 - sum(n * n for n in totals.values())
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def cohen_kappa(combinations: Combinations, a: int, b: int) -> float | None:
    """Kappa for the annotators at two positions. None where only one label occurs."""
    first, second, agreed = Counter[Hashable](), Counter[Hashable](), 0
    for labels, times in combinations.items():
        if labels[a] is not None and labels[b] is not None:
            first[labels[a]] += times
            second[labels[b]] += times
            agreed += times * (labels[a] == labels[b])
    size, by_chance = first.total(), sum(n * second[label] for label, n in first.items())
    return (size * agreed - by_chance) / (size**2 - by_chance) if size**2 != by_chance else None
