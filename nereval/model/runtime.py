"""Settings of the whole process that a computation changes for a while."""

import dataclasses
import gc
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from itertools import zip_longest
from threading import Lock
from typing import Any, Generic, ParamSpec, TypeVar

from nereval.model.problems import InputError

P = ParamSpec("P")
T = TypeVar("T")


class TemporarySetting(Generic[T]):
    """Set by the first thread that needs it, and put back as it was by the last."""

    def __init__(self, swap: Callable[[T], T], value: T) -> None:
        """`swap` sets a value, and returns the one before."""
        self._swap = swap
        self._value = value
        self._lock = Lock()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before = self._swap(self._value)
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._swap(self._before)


def _set_gc(enabled: bool) -> bool:
    before = gc.isenabled()
    if enabled:
        gc.enable()
    else:
        gc.disable()
    return before


paused_gc = TemporarySetting(_set_gc, False)
"""Spans hold no cycles, yet the collector would walk millions of values again and again."""


def entry_point(function: Callable[P, T]) -> Callable[P, T]:
    """What every public function runs under: a paused collector, and a refusal where memory runs out."""

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        with paused_gc, suppress(MemoryError):
            return function(*arguments, **keywords)
        # Raised out here, so that the data that filled the memory is freed first.
        raise InputError("the data does not fit in memory.", "Split it into parts.")

    return call


def default_missing_fields(kind: type[Any]) -> None:
    """Let a frozen dataclass with slots load older pickles, with None for the fields added since."""

    def set_state(self: Any, state: list[Any]) -> None:
        for field, value in zip_longest(dataclasses.fields(self), state):
            object.__setattr__(self, field.name, value)

    kind.__setstate__ = set_state
