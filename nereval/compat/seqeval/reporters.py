"""The two forms of a classification report, filled row by row."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

__all__ = ["DictReporter", "Reporter", "StringReporter"]

_HEADINGS = ("precision", "recall", "f1-score", "support")


class Reporter(ABC):
    """Collects rows, and returns them in some form."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Every reporter accepts the arguments of every other, so that one can stand for another."""
        super().__init__()

    @abstractmethod
    def write(self, row_name: str, precision: float, recall: float, f1: float, support: int) -> None:
        """Add a row."""

    @abstractmethod
    def report(self) -> Any:
        """The rows so far."""


class DictReporter(Reporter):
    """A dict from each row's name to its cells."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.report_dict: dict[str, dict[str, float]] = {}

    def write(self, row_name: str, precision: float, recall: float, f1: float, support: int) -> None:
        self.report_dict[row_name] = dict(zip(_HEADINGS, (precision, recall, f1, support), strict=True))

    def write_blank(self) -> None:
        """A dict has no blank rows, so this adds nothing."""

    def report(self) -> dict[str, dict[str, float]]:
        return self.report_dict


class StringReporter(Reporter):
    """A text table. `width` is that of the names' column."""

    def __init__(self, *args: Any, width: int = 10, digits: int = 4, **kwargs: Any) -> None:
        self.width, self.digits = width, digits
        self.buffer: list[str] = []

    def _line(self, name: str, cells: Iterable[object]) -> str:
        return f"{name:>{self.width}} " + "".join(f" {cell:>9}" for cell in cells)

    def write(self, row_name: str, precision: float, recall: float, f1: float, support: int) -> None:
        rates = (f"{rate:.{self.digits}f}" for rate in (precision, recall, f1))
        self.buffer.append(self._line(row_name, [*rates, support]))

    def write_blank(self) -> None:
        """Add an empty line."""
        self.buffer.append("")

    def write_header(self) -> str:
        """The headings and the empty line under them."""
        return self._line("", _HEADINGS) + "\n\n"

    def report(self) -> str:
        return self.write_header() + "\n".join(self.buffer)
