"""Two things that surround a long computation: the garbage collector and progress."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

on_progress: ContextVar[Callable[[str, int, int | None], None] | None] = ContextVar("progress", default=None)
"""Called with a file's name, the bytes read and its size. The library itself never prints."""


@contextmanager
def paused_gc() -> Iterator[None]:
    """Spans hold no cycles, yet the collector would walk millions of them again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
