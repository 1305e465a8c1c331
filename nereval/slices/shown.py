"""Which of a field's slices a table, a plot or the page has room for."""

from collections.abc import Mapping
from heapq import nlargest

from nereval.model.arguments import Argument
from nereval.model.values import UNTYPED
from nereval.slices.bins import bins_argument, number_in

MOST_SHOWN = 50


def largest(supports: Mapping[str, float], most: int | None = None) -> list[str]:
    """The slices with the most gold, in the order that they had."""
    kept = set(nlargest(most or MOST_SHOWN, supports, key=supports.__getitem__))
    return [name for name in supports if name in kept]


def notes_if_cut(field: str, supports: Mapping[str, float]) -> list[str]:
    """What to say under a table that does not have all the slices."""
    if len(supports) <= MOST_SHOWN:
        return []
    cut = f"These are the {MOST_SHOWN} largest of {len(supports):,} slices. JSON and CSV have them all."
    values = [number_in(name) for name in supports if name != UNTYPED]
    numbers = sorted(number for number in values if number is not None)
    if len(numbers) < len(values):
        return [f"{cut} {Argument('bins')} groups the values of a field that has only numbers."]
    thirds = numbers[len(numbers) // 3], numbers[2 * len(numbers) // 3]
    edges = sorted({float(f"{number:.2g}") for number in thirds})
    return [f"{cut} To group them, pass {bins_argument(field, edges)}."]
