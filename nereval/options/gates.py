"""The values of the gates, checked in the same way for flags, keywords and a project's settings."""

from collections.abc import Iterable, Iterator, Mapping

from nereval.model.arguments import Argument
from nereval.model.notice import CODES
from nereval.model.problems import InputError, brief, choice
from nereval.model.values import to_type

EVERY_TYPE = "*"
MaxDrop = float | str | Mapping[str, float] | Iterable[float | str]
Limits = dict[str | None, float]
"""The most that F1 may drop, by type. Micro F1 is under None."""


def notice_codes(given: Iterable[str]) -> list[str]:
    """The codes that `fail_on` names. One value may hold several, with commas between them."""
    codes = [code for written in given for code in written.split(",")]
    for code in codes:
        choice("notice", code, dict.fromkeys(("any", *CODES)))
    return codes


def least_f1(given: object) -> float:
    """The value of `fail_under`."""
    if isinstance(given, bool) or not isinstance(given, int | float):
        raise InputError(f"{Argument('fail_under')} is {brief(given)}.", "Give a number, such as 0.85.")
    if not 0 <= given <= 1:
        raise InputError(f"{Argument('fail_under')} is {given:g}.", "Give a fraction of 1, such as 0.85.")
    return given


def drop_limits(given: object) -> Limits:
    """The value of `max_drop`.

    >>> drop_limits([0.01, "*=0.05"]), drop_limits({"PER": 0})
    ({None: 0.01, '*': 0.05}, {'PER': 0.0})
    """
    limits: Limits = {}
    for kind, written in _types_and_limits(given):
        if kind in limits:
            what = "micro F1" if kind is None else brief(kind)
            raise InputError(f"{Argument('max_drop')} has two limits for {what}.", "Keep one.")
        limits[kind] = _limit(written)
    return limits


def _types_and_limits(given: object) -> Iterator[tuple[str | None, object]]:
    if isinstance(given, Mapping):
        yield from ((to_type(kind) or "", limit) for kind, limit in given.items())
    elif isinstance(given, str) and "=" in given:
        kind, _, limit = given.rpartition("=")
        yield to_type(kind) or "", limit
    elif isinstance(given, Iterable) and not isinstance(given, str):
        for one in given:
            yield from _types_and_limits(one)
    else:
        yield None, given


def _limit(written: object) -> float:
    refusal = InputError(
        f"{Argument('max_drop')} has the limit {brief(written)}.",
        "Give a fraction of 1: 0.01 for micro F1, PER=0.01 for one type, or *=0.01 for every type.",
    )
    try:
        limit = float(str(written))
    except ValueError:
        raise refusal from None
    if not 0 <= limit <= 1:
        raise refusal
    return limit
