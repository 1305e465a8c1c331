"""A confusion matrix as a table for people."""

from collections.abc import Mapping

from nereval.model.display import Cell, Table

MOST_COLUMNS = 20
"""A larger confusion matrix shows as a list of its fullest cells."""


Confusion = Mapping[str, Mapping[str, int]]


def confusion_table(title: str, confusion: Confusion, columns: list[str]) -> Table:
    """A confusion matrix with gold in the rows."""
    if len(columns) > MOST_COLUMNS:
        return _most_frequent(title, confusion)
    rows: list[list[Cell]] = [
        [gold, *(counts.get(column, 0) for column in columns)] for gold, counts in confusion.items()
    ]
    table = Table(f"{title}: gold in rows, predicted in columns", ("Gold", *columns), rows)
    fits = len(list(table.fitted(80))) == 1
    return table if fits else _with_numbered_columns(table, list(confusion), columns)


def _most_frequent(title: str, confusion: Confusion) -> Table:
    """The fullest cells off the diagonal, as a list."""
    cells = [
        (gold, predicted, count)
        for gold, counts in sorted(confusion.items())
        for predicted, count in sorted(counts.items())
        if count and gold != predicted
    ]
    cells.sort(key=lambda cell: cell[-1], reverse=True)
    rows: list[list[Cell]] = [list(cell) for cell in cells[:MOST_COLUMNS]]
    return Table(f"{title}: the most frequent", ("Gold", "Predicted", "Count"), rows)


def _with_numbered_columns(table: Table, row_names: list[str], columns: list[str]) -> Table:
    """A narrower matrix, in which a column is headed by the number of the row of the same name."""
    numbers = {name: str(number) for number, name in enumerate(row_names, 1) if name in columns}
    rows: list[list[Cell]] = [
        [f"{numbers.get(name, ''):>2} {name}", *counts]
        for name, (_, *counts) in zip(row_names, table.rows, strict=True)
    ]
    return Table(table.title, ("Gold", *(numbers.get(name, name) for name in columns)), rows)
