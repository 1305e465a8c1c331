"""A confusion matrix as a table for people."""

from collections.abc import Mapping

from nereval.model.display import Cell, Table

MOST_COLUMNS = 20
"""A larger confusion matrix shows as a list of its fullest cells."""


def confusion_table(title: str, confusion: Mapping[str, Mapping[str, int]], columns: list[str]) -> Table:
    """A confusion matrix with gold in the rows."""
    if len(columns) > MOST_COLUMNS:
        cells = sorted(
            (-n, row, column)
            for row, inner in confusion.items()
            for column, n in inner.items()
            if n and row != column
        )
        rows: list[list[Cell]] = [[row, column, -n] for n, row, column in cells[:MOST_COLUMNS]]
        return Table(f"{title}: the most frequent", ("Gold", "Predicted", "Count"), rows)
    rows = [[row, *(inner.get(column, 0) for column in columns)] for row, inner in confusion.items()]
    table = Table(f"{title}: gold in rows, predicted in columns", ("Gold", *columns), rows)
    if len(list(table.fitted(80))) == 1:
        return table
    numbers = {name: str(number) for number, name in enumerate(confusion, 1) if name in columns}
    rows = [
        [f"{numbers.get(name, ''):>2} {name}", *row[1:]] for name, row in zip(confusion, rows, strict=True)
    ]
    return Table(table.title, ("Gold", *(numbers.get(name, name) for name in columns)), rows)
