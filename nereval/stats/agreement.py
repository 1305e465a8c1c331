"""Agreement on labels, corrected for chance. Each takes how often each combination of labels occurs."""

from collections import Counter
from collections.abc import Hashable, Mapping

Combinations = Mapping[tuple[Hashable, ...], int]
"""How many items have each combination of labels, with a label for each annotator who had the item."""


def krippendorff_alpha(combinations: Combinations) -> float | None:
    """Nominal alpha. None where only one label occurs.

    >>> round(krippendorff_alpha({("A", "A"): 1, ("O", "O"): 1, ("O", "B"): 1, ("B", "B"): 1}), 4)
    0.6667
    """
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for labels, times in combinations.items():
        if len(labels) > 1:
            votes = Counter(labels)
            observed += times * _unequal_pairs(votes) / (len(labels) - 1)
            totals.update({label: count * times for label, count in votes.items()})
    expected = _unequal_pairs(totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def _unequal_pairs(votes: Counter[Hashable]) -> int:
    """In how many ways two of the votes, in order, have different labels."""
    return votes.total() ** 2 - sum(count * count for count in votes.values())


def cohen_kappa(combinations: Combinations) -> float | None:
    """Kappa for two annotators. None where only one label occurs."""
    first: Counter[Hashable] = Counter()
    second: Counter[Hashable] = Counter()
    agreed = 0
    for (a, b), times in combinations.items():
        first[a] += times
        second[b] += times
        if a == b:
            agreed += times
    size = first.total()
    by_chance = sum(count * second[label] for label, count in first.items())
    if size**2 == by_chance:
        return None
    return (size * agreed - by_chance) / (size**2 - by_chance)
