"""What was merged, repaired, skipped or assumed, or looks wrong."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice

MAX_PLACES = 5
_most_places = ContextVar("most_places", default=MAX_PLACES)

CODES = (
    "assumed-encoding",
    "assumed-unit",
    "conflicting-spans",
    "document-mismatch",
    "duplicate-document",
    "duplicate-span",
    "edge-whitespace",
    "few-trials",
    "inconsistent-label",
    "likely-id-mismatch",
    "likely-inclusive-end",
    "likely-offset-unit",
    "likely-shift",
    "likely-type-names",
    "missing-document",
    "missing-field",
    "no-majority",
    "no-shared-documents",
    "out-of-range",
    "overlapping-spans",
    "realigned",
    "repaired-tag",
    "skipped-record",
    "split-word",
    "text-mismatch",
    "token-mismatch",
    "unknown-document",
    "unknown-type",
    "unlocated-span",
)


@dataclass(slots=True)
class Notice:
    """One kind of finding in one file: how often it occurs, its first places, and what to do."""

    code: str
    message: str
    count: int = 1
    file: str | None = None
    places: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        where = f" in {self.file}" if self.file else ""
        return f"{self.code} ({self.count:,}){where}: {self.message}"


@contextmanager
def most_places(limit: int) -> Iterator[None]:
    """Let notices list more places for a while."""
    token = _most_places.set(limit)
    try:
        yield
    finally:
        _most_places.reset(token)


class Notices:
    """Collects findings into one notice per code and file."""

    def __init__(self, notices: Iterable[Notice] = ()) -> None:
        self._found: dict[tuple[str, str | None], Notice] = {}
        self.extend(notices)

    def add(
        self, code: str, file: str | None, message: str, places: Iterable[str] = (), count: int = 1
    ) -> None:
        """Record `count` findings. Only the places that will be shown are drawn from `places`."""
        if not count:
            return
        notice = self._found.get((code, file))
        if notice is None:
            notice = self._found[code, file] = Notice(code, message, 0, file)
        elif message not in notice.message:
            notice.message += " " + message
        notice.count += count
        notice.places.extend(islice(places, max(0, _most_places.get() - len(notice.places))))

    def extend(self, notices: Iterable[Notice]) -> None:
        """Take over finished notices. One that is here already, as gold's is for a second run, is skipped."""
        for notice in notices:
            known = self._found.get((notice.code, notice.file))
            if known is None or notice.message not in known.message:
                self.add(notice.code, notice.file, notice.message, notice.places, notice.count)

    def __iter__(self) -> Iterator[Notice]:
        return iter(self._found.values())
