"""`--bins`: the values of a numeric slice, grouped into ranges."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from nereval.model.arguments import Argument, by_interface
from nereval.model.problems import InputError, brief
from nereval.model.values import many

BinsGiven = str | Iterable[str] | Mapping[str, float | str | Iterable[float]] | None
"""`{"length": [5, 10]}`, or as in the shell, `"length=5,10"`."""


def number_in(value: object) -> float | None:
    """The finite number that a value spells, if any."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@dataclass(frozen=True)
class Bins:
    """Ranges that each include their lower edge.

    >>> Bins("length", (10.0, 100.0)).names
    ['<10', '10 to <100', '>=100']
    """

    field: str
    edges: Sequence[float]

    @property
    def spelt(self) -> list[str]:
        """The edges as they are written."""
        return [str(int(edge)) if edge.is_integer() else repr(edge) for edge in self.edges]

    @cached_property
    def names(self) -> list[str]:
        edges = self.spelt
        return [f"<{edges[0]}", *(f"{low} to <{high}" for low, high in pairwise(edges)), f">={edges[-1]}"]

    def names_of(
        self, values: Sequence[object], place_of: Callable[[int], tuple[str, int | None]]
    ) -> list[str | None]:
        """Each value's range. None stays None. `place_of` gives the file and line of a value's index."""
        names = {}
        for value in dict.fromkeys(values):
            if (number := number_in(value)) is not None:
                names[value] = self.names[bisect_right(self.edges, number)]
            elif value is not None:
                cause = f"{self.field} is {brief(value)}, and {Argument('bins')} needs a number."
                remedy = "Correct it, or leave it empty where there is no value."
                raise InputError(cause, remedy, *place_of(values.index(value)))
        return list(map(names.get, values))


def bins_argument(field: str, edges: Sequence[float]) -> Argument:
    """The argument that asks for those bins."""
    return Argument("bins", {field: ",".join(Bins(field, edges).spelt)})


def parse_bins(given: BinsGiven) -> dict[str, Bins]:
    """The bins of each field."""
    found: dict[str, Bins] = {}
    for field, written in given.items() if isinstance(given, Mapping) else map(_split, many(given)):
        if field in found:
            raise InputError(f"{Argument('bins')} names {brief(field)} twice.", "Keep one.")
        found[field] = Bins(field, _edges(field, written))
    return found


def _split(written: object) -> tuple[str, str]:
    field, _, edges = str(written).rpartition("=")
    if not field:
        example = by_interface(shell="length=5,10", python='{"length": [5, 10]}')
        raise InputError(
            f"{Argument('bins')} is {brief(written)}.", f"Name a slice and its edges: {example}."
        )
    return field, edges


def _edges(field: str, written: object) -> list[float]:
    parts = written.split(",") if isinstance(written, str) else many(written)
    edges = [number for number in map(number_in, parts) if number is not None]
    if not edges or len(edges) < len(parts) or any(low >= high for low, high in pairwise(edges)):
        raise InputError(
            f"{Argument('bins')} gives {field} the edges {brief(written)}.",
            f"Give numbers that rise, as in {bins_argument(field, [10.0, 1000.0])}.",
        )
    return edges
