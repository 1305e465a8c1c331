"""`--require`: conditions on a report's rates."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from nereval.measures.scores import MeasureReport
from nereval.measures.table import is_measure
from nereval.model.problems import InputError, brief, suggest
from nereval.model.result import Model
from nereval.model.values import to_type

_RATES = ("precision", "recall", "f1", "fbeta")
_FORM = re.compile(r"\s*(?:(?P<subject>.*)[.:])?(?P<rate>\w+)\s*>=\s*(?P<least>[0-9]*\.?[0-9]+)\s*").fullmatch
_EXAMPLE = "Write [MEASURE:][TYPE.]RATE>=X in quotes, as in 'covered:SSN.recall>=0.99'."
_ROUNDING = 1e-12


class Gate(Model):
    """One condition of `--require`, and how it came out."""

    condition: str
    value: float
    least: float
    passed: bool

    def __str__(self) -> str:
        return (
            f"{self.condition} does not hold: it is {self.value:.6g}, "
            f"which is {self.least - self.value:.3g} short."
        )


class Condition(NamedTuple):
    written: str
    measure: str | None
    type: str | None
    rate: str
    least: float

    @classmethod
    def parse(cls, written: str, beta: float | None) -> "Condition":
        """A type that holds a colon needs its measure before it."""
        if not (parts := _FORM(str(written))):
            raise InputError(f"--require {brief(written)} is not a condition.", _EXAMPLE)
        rate, least, subject = parts["rate"].lower(), float(parts["least"]), parts["subject"] or ""
        if rate not in _RATES:
            raise InputError(f"--require {brief(written)}: there is no rate {rate!r}.", suggest(rate, _RATES))
        if least > 1 or (rate == "fbeta" and beta is None):
            remedy = "Give a fraction of 1, such as 0.85." if least > 1 else "Pass --beta too."
            raise InputError(f"--require {brief(written)} can never hold.", remedy)
        prefix = written[: parts.start("rate")].strip()
        names = [prefix[: colon.start()] for colon in re.finditer(":", prefix)]
        measure = next((name for name in reversed(names) if is_measure(name)), None)
        if names and measure is None:
            raise InputError(f"--require {brief(written)}: there is no measure {brief(names[0])}.", _EXAMPLE)
        return cls(
            written.strip(), measure, to_type(subject[len(measure) + 1 if measure else 0 :]), rate, least
        )

    def judge(self, results: Mapping[str, MeasureReport]) -> Gate:
        """Without a measure of its own, the condition is on the primary one."""
        name = self.measure or next(iter(results))
        rows = {**results[name].averages(), **results[name].per_type}
        if (row := self.type or "micro") not in rows:
            cause = f"--require {brief(self.written)}: neither side has the type {brief(row)} under {name}."
            raise InputError(cause, suggest(row, rows))
        value = getattr(rows[row], self.rate)
        return Gate(
            condition=self.written, value=value, least=self.least, passed=value >= self.least - _ROUNDING
        )
