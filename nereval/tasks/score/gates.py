"""`--require`: conditions on a report's rates."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from nereval.measures.scores import MeasureReport
from nereval.measures.table import is_measure
from nereval.model.arguments import Argument
from nereval.model.problems import InputError, brief, suggest
from nereval.model.result import Model
from nereval.model.values import to_type

_RATES = ("precision", "recall", "f1", "fbeta")
_FORM = re.compile(r"\s*(?:(?P<subject>.*)[.:])?(?P<rate>\w+)\s*>=\s*(?P<least>[0-9]*\.?[0-9]+)\s*").fullmatch
_EXAMPLE = "Write [MEASURE:][TYPE.]RATE>=X in quotes, as in 'covered:SSN.recall>=0.99'."
ROUNDING = 1e-12
"""A rate that is this near its limit is on it: 0.8 - 0.1 is more than 0.7 in floating point."""


class Gate(Model):
    """One condition of `--require` or `--max-drop`, and how it came out.

    Attributes:
        condition: The condition, as it was written.
        value: The number that it is about.
        least: The least value that passes.
        passed: Whether it holds.
        baseline: For `--max-drop`, the F1 of the stored result.
    """

    condition: str
    value: float
    least: float
    passed: bool
    baseline: float | None = None

    def __str__(self) -> str:
        if self.baseline is not None:
            return f"{self.condition} does not hold: F1 fell from {self.baseline:.6g} to {self.value:.6g}."
        return (
            f"{self.condition} does not hold: it is {self.value:.6g}, "
            f"which is {self.least - self.value:.3g} short."
        )


class Condition(NamedTuple):
    """One condition of `--require`, taken apart."""

    written: str
    measure: str | None
    type: str | None
    rate: str
    least: float

    @classmethod
    def parse(cls, written: str, beta: float | None) -> "Condition":
        """A type that holds a colon needs its measure before it."""
        shown = _shown(written)
        parts = _FORM(str(written))
        if not parts:
            raise InputError(f"{shown} is not a condition.", _EXAMPLE)
        rate, least = parts["rate"].lower(), float(parts["least"])
        if rate not in _RATES:
            raise InputError(f"{shown}: there is no rate {rate!r}.", suggest(rate, _RATES))
        if least > 1:
            raise InputError(f"{shown} can never hold.", "Give a fraction of 1, such as 0.85.")
        if rate == "fbeta" and beta is None:
            raise InputError(f"{shown} can never hold.", f"Pass {Argument('beta')} too.")
        measure = _measure_in(written[: parts.start("rate")].strip(), shown)
        subject = parts["subject"] or ""
        kind = subject[len(measure) + 1 :] if measure else subject
        return cls(written.strip(), measure, to_type(kind), rate, least)

    def judge(self, results: Mapping[str, MeasureReport]) -> Gate:
        """Without a measure of its own, the condition is on the primary one."""
        name = self.measure or next(iter(results))
        rows = {**results[name].averages(), **results[name].per_type}
        row = self.type or "micro"
        if row not in rows:
            cause = f"{_shown(self.written)}: neither side has the type {brief(row)} under {name}."
            raise InputError(cause, suggest(row, rows))
        value = getattr(rows[row], self.rate)
        return Gate(
            condition=self.written, value=value, least=self.least, passed=value >= self.least - ROUNDING
        )


def _shown(written: str) -> str:
    return f"{Argument('require')} {brief(written)}"


def _measure_in(prefix: str, shown: str) -> str | None:
    """The longest measure's name that ends at a colon. neleval's names have colons of their own."""
    names = [prefix[: colon.start()] for colon in re.finditer(":", prefix)]
    for name in reversed(names):
        if is_measure(name):
            return name
    if names:
        raise InputError(f"{shown}: there is no measure {brief(names[0])}.", _EXAMPLE)
    return None
