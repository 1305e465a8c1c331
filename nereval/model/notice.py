"""What was merged, repaired, skipped or assumed, or looks wrong."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

MAX_PLACES = 5
"""How many places a result lists for a notice, unless it is `check`."""
KEPT_PLACES = 20

CODES = (
    "ambiguous-string",
    "assumed-encoding",
    "assumed-unit",
    "conflicting-spans",
    "document-mismatch",
    "duplicate-document",
    "duplicate-span",
    "edge-whitespace",
    "few-trials",
    "identical-seeds",
    "inconsistent-label",
    "likely-id-mismatch",
    "likely-inclusive-end",
    "likely-offset-unit",
    "likely-shift",
    "likely-type-names",
    "missing-document",
    "missing-field",
    "no-label",
    "no-majority",
    "no-shared-documents",
    "out-of-range",
    "overlapping-spans",
    "realigned",
    "repaired-tag",
    "single-annotator",
    "single-seed",
    "skipped-record",
    "split-word",
    "text-mismatch",
    "token-mismatch",
    "unknown-document",
    "unknown-type",
    "unlocated-span",
    "unparsed-response",
    "unread-field",
    "unscored-span",
    "unused-option",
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


def notice(
    code: str, file: str | None, message: str, places: Iterable[str] = (), count: int = 1
) -> list[Notice]:
    """A notice of `count` findings, or none of none. Only the first places are drawn from `places`."""
    return [Notice(code, message, count, file, list(islice(places, KEPT_PLACES)))] if count else []


def summed(notices: Iterable[Notice]) -> list[Notice]:
    """One notice for each code and file, with the counts added up."""
    return _merged(notices, KEPT_PLACES, count_repeats=True)


def reported(notices: Iterable[Notice], most_places: int = MAX_PLACES) -> list[Notice]:
    """Notices as a result lists them. One that comes again, as gold's does for a second run, counts once."""
    return _merged(notices, most_places, count_repeats=False)


def _merged(notices: Iterable[Notice], most_places: int, *, count_repeats: bool) -> list[Notice]:
    merged: dict[tuple[str, str | None], Notice] = {}
    for new in notices:
        known = merged.setdefault((new.code, new.file), Notice(new.code, "", 0, new.file))
        if new.message not in known.message:
            known.message = f"{known.message} {new.message}".lstrip()
        elif not count_repeats:
            continue
        known.count += new.count
        known.places += new.places[: most_places - len(known.places)]
    return list(merged.values())
