"""The heaviest one-to-one pairing in a sparse table of weights, as CEAF needs it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment, linprog
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

_MOST_DENSE = 1500
"""A component with more clusters than this is solved as a sparse linear programme."""


class _Cells(NamedTuple):
    """Cells of the table by column. Rows and columns are numbered together, as the nodes of one graph."""

    number: Any
    row: Any
    column: Any
    weight: Any

    def where(self, mask: Any) -> "_Cells":
        return _Cells(*(values[mask] for values in self))


def best_assignment(weights: Mapping[tuple[Hashable, Hashable], float]) -> list[int]:
    """The places, among the cells, of those in a best pairing. Each connected component is solved alone."""
    numbers = count().__next__
    rows, columns = defaultdict[Hashable, int](numbers), defaultdict[Hashable, int](numbers)
    cells = _Cells(
        np.arange(len(weights)),
        np.array([rows[row] for row, _ in weights], int),
        np.array([columns[column] for _, column in weights], int),
        np.fromiter(weights.values(), float, len(weights)),
    )
    nodes = len(rows) + len(columns)
    chosen = []
    while len(cells.number):
        dominant = _dominant(cells, nodes)
        if not dominant.any():
            break
        chosen += cells.number[dominant].tolist()
        is_taken = np.zeros(nodes, bool)
        is_taken[cells.row[dominant]] = is_taken[cells.column[dominant]] = True
        before = len(cells.number)
        cells = cells.where(~is_taken[cells.row] & ~is_taken[cells.column])
        if len(cells.number) > 0.99 * before:
            break  # further rounds would cost more than they save
    for component in _components(cells, nodes):
        chosen += component.number[_solve(component)].tolist()
    return chosen


def _dominant(cells: _Cells, nodes: int) -> Any:
    """Cells that weigh as much as the next best of their row and of their column together.

    Swapping such a cell in never makes a pairing lighter, and most cells of a good run are such.
    """
    order = np.argsort(-cells.weight, kind="stable")
    is_best, others = np.ones(len(order), bool), np.zeros(len(order))
    for ends in (cells.row, cells.column):
        leads = np.zeros(len(order), bool)
        _, heaviest = np.unique(ends[order], return_index=True)
        leads[order[heaviest]] = True
        second = np.zeros(nodes)
        np.maximum.at(second, ends[~leads], cells.weight[~leads])
        is_best &= leads
        others += second[ends]
    return is_best & (cells.weight >= others)


def _components(cells: _Cells, nodes: int) -> Iterator[_Cells]:
    if len(cells.number):
        graph = coo_matrix((cells.weight, (cells.row, cells.column)), shape=(nodes, nodes))
        _, node_labels = connected_components(graph, directed=False)
        labels = node_labels[cells.row]
        order = np.argsort(labels, kind="stable")
        yield from map(cells.where, np.split(order, np.flatnonzero(np.diff(labels[order])) + 1))


def _solve(cells: _Cells) -> Any:
    """Which of one component's cells are paired."""
    rows, columns = (np.unique(ends, return_inverse=True)[1] for ends in (cells.row, cells.column))
    height, width = rows.max() + 1, columns.max() + 1
    if height + width <= _MOST_DENSE:
        table, is_paired = np.zeros((height, width)), np.zeros((height, width), bool)
        table[rows, columns] = cells.weight
        is_paired[linear_sum_assignment(table, maximize=True)] = True
        return is_paired[rows, columns]
    # Every corner of this polytope is a pairing, and the simplex method ends in a corner.
    places = np.concatenate([rows, height + columns]), np.tile(np.arange(len(rows)), 2)
    once: Any = coo_matrix((np.ones(2 * len(rows)), places))
    corner = linprog(-cells.weight, A_ub=once, b_ub=np.ones(height + width), method="highs-ds")
    return np.asarray(corner.x) > 0.5
