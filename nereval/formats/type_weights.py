"""The file of `--type-weights`: a gold type, a predicted type and a weight on each line."""

import csv
from collections.abc import Iterable, Iterator, Sequence

from nereval.files.delimited import delimiter_of
from nereval.files.source import Source
from nereval.model.problems import InputError, brief
from nereval.model.values import to_type

_REMEDY = "Write gold's type, the predicted type and a weight from 0 to 1, with tabs between them."


def rows_of(source: Source) -> Iterator[tuple[int | None, Sequence[object]]]:
    """Each line's cells."""
    for number, line in source.lines():
        cells = next(csv.reader([line[:10_000]], delimiter=delimiter_of(line), skipinitialspace=True))
        if filled := [cell.strip() for cell in cells if cell.strip()]:
            yield number, filled


def weights_of(rows: Iterable[tuple[int | None, Sequence[object]]]) -> dict[tuple[str, str], float]:
    """The weight of each pair of types. A pair that comes twice takes its larger weight."""
    weights: dict[tuple[str, str], float] = {}
    for line, cells in rows:
        try:
            gold, pred, written = cells
            pair = (to_type(gold) or "", to_type(pred) or "")
            weight = float(str(written).replace(",", "."))
        except ValueError:
            raise InputError(f"{brief(cells)} is not two types and a weight.", _REMEDY, line=line) from None
        if not 0 <= weight <= 1:
            raise InputError(f"the weight is {brief(written)}.", _REMEDY, line=line)
        weights[pair] = max(weight, weights.get(pair, 0))
    if not weights:
        raise InputError("there are no type weights here.", _REMEDY)
    return weights
