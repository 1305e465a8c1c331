"""The counts of every unit as one array, which is sparse where there are many types.

SciPy is imported only for a sparse array, which keeps start-up short.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Units: TypeAlias = "Floats | csr_array"
"""A row a unit: precision's numerator, recall's numerator, predicted and gold; for macro F1, of each type."""

COUNTS_PER_TYPE = 4
PRECISION_COLUMNS = [0, 2]
MOST_CELLS = 2_000_000
"""The size of an array that is held at once."""
_FEW_TYPES = 16


class Addends(NamedTuple):
    """What adds up to one of the four counts."""

    cells: Integers
    """For each value, its unit's number times the number of types, plus its type's number."""
    values: Sequence[float] | Floats | None = None
    """None stands for 1 throughout."""


def summed(counts: Sequence[Addends], units: int, types: int) -> Units:
    """The array of the four counts."""
    shape = units, COUNTS_PER_TYPE * types
    if types > _FEW_TYPES and shape[0] * shape[1] > MOST_CELLS:
        return _sparse_sums(counts, shape)
    columns = [np.bincount(count.cells, count.values, units * types) for count in counts]
    return np.column_stack(columns).astype(np.float64).reshape(shape)


def _sparse_sums(counts: Sequence[Addends], shape: tuple[int, int]) -> Units:
    from scipy.sparse import csr_array

    places, sums = [], []
    for offset, count in enumerate(counts):
        cells, positions = np.unique(count.cells, return_inverse=True)
        places.append(COUNTS_PER_TYPE * cells + offset)
        sums.append(np.bincount(positions, count.values, len(cells)))
    rows, columns = np.divmod(np.concatenate(places), shape[1])
    values: Floats = np.concatenate(sums, dtype=np.float64)
    return csr_array((values, (rows, columns)), shape=shape)


def side_by_side(a: Units, b: Units) -> Units:
    """Each unit's counts of `a`, followed by those of `b`."""
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return np.hstack([a, b])
    from scipy.sparse import csr_array, hstack

    return csr_array(hstack([csr_array(a), csr_array(b)]))


def differences(a: Units, b: Units) -> Units:
    """`b - a`, for the units in which they differ."""
    gaps: Units = b - a
    return gaps[np.flatnonzero((gaps * gaps).sum(axis=1))]


def dense_blocks(units: Units) -> Iterator[Floats]:
    """The rows, in parts that bound the memory."""
    size = max(1, MOST_CELLS // units.shape[1])
    for first in range(0, units.shape[0], size):
        block = units[first : first + size]
        yield block if isinstance(block, np.ndarray) else block.toarray()


def distinct_rows(units: Units) -> tuple[Units, Integers]:
    """The distinct rows, and how often each occurs.

    They are sorted by their last column first. What a seed draws depends on that order.
    """
    if not isinstance(units, np.ndarray):
        return _distinct_sparse_rows(units)
    if (codes := _row_codes(units)) is not None:
        copies = np.bincount(codes)
        rows = np.empty(len(copies), np.int64)
        rows[codes] = np.arange(len(codes))
        return units[rows[copies > 0]], copies[copies > 0]
    # `np.unique` on rows is far slower.
    ordered = units[np.lexsort(units.T)]
    is_first = np.ones(len(ordered), dtype=bool)
    is_first[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    firsts = np.flatnonzero(is_first)
    return ordered[firsts], np.diff(np.append(firsts, len(units)))


def _row_codes(units: Floats) -> Integers | None:
    """Where the counts are small whole numbers, each row as one number, which spares sorting the rows.

    The last column is the most significant digit, so the numbers are in the rows' order.
    """
    if not units.size or units.shape[1] > 2 * COUNTS_PER_TYPE:
        return None
    least = units.min()
    base = units.max() - least + 1
    if base ** units.shape[1] > MOST_CELLS or (units != units.round()).any():
        return None
    codes: Integers = ((units - least) @ base ** np.arange(units.shape[1])).astype(np.int64)
    return codes


_SortKey = tuple[tuple[int, float], ...]


def _distinct_sparse_rows(units: "csr_array") -> tuple[Units, Integers]:
    columns, values, bounds = units.indices.tolist(), units.data.tolist(), units.indptr.tolist()
    rows: defaultdict[_SortKey, list[int]] = defaultdict(list)
    for row in range(units.shape[0]):
        own = slice(bounds[row], bounds[row + 1])
        rows[_sort_key(columns[own], values[own])].append(row)
    groups = [rows[key] for key in sorted(rows)]
    firsts = np.array([group[0] for group in groups], dtype=np.int64)
    return units[firsts], np.array([len(group) for group in groups], dtype=np.int64)


def _sort_key(columns: Sequence[int], values: Sequence[float]) -> _SortKey:
    """A key that sorts a sparse row where its dense form would stand.

    Against a row with a zero in its column, a positive value sorts later and a negative one earlier.
    So each column's number takes its value's sign, and a last entry stands for the remaining zeros.
    """
    key = []
    for column, value in sorted(zip(columns, values, strict=True), reverse=True):
        if value > 0:
            key.append((column + 1, value))
        elif value < 0:
            key.append((-column - 1, value))
    return (*key, (0, 0.0))
