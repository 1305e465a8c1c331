"""What was merged, repaired, skipped or assumed, or looks wrong."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from nereval.model.arguments import Argument
from nereval.model.problems import brief

MAX_PLACES = 5
"""How many places a result lists for a notice, unless it is `check`."""
KEPT_PLACES = 20
_places_asked_for = ContextVar("places_asked_for", default=0)

CODES = (
    "ambiguous-string",
    "assumed-encoding",
    "assumed-pairing",
    "assumed-unit",
    "candidate-order",
    "conflicting-spans",
    "document-mismatch",
    "duplicate-document",
    "duplicate-span",
    "edge-whitespace",
    "failed-request",
    "few-trials",
    "identical-seeds",
    "inconsistent-label",
    "likely-adjacent-spans",
    "likely-id-mismatch",
    "likely-inclusive-end",
    "likely-offset-unit",
    "likely-shift",
    "likely-swapped-fields",
    "likely-type-names",
    "likely-word-pieces",
    "missing-document",
    "missing-field",
    "missing-score",
    "no-label",
    "no-majority",
    "no-shared-documents",
    "no-spans",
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
    "unknown-entity",
    "unknown-type",
    "unlocated-span",
    "unparsed-response",
    "unread-field",
    "unscored-span",
    "unused-option",
)


class _Origin:
    """What a notice's message was made from. These are not fields, so JSON and `==` leave them out."""

    __slots__ = ("_merged_messages", "_option")
    _merged_messages: tuple[str, ...]
    _option: Argument | None

    def _set_origin(self, merged_messages: Iterable[str] = (), option: Argument | None = None) -> None:
        self._merged_messages = tuple(merged_messages)
        self._option = option


@dataclass(slots=True)
class Notice(_Origin):
    """One kind of finding in one file: how often it occurs, its first places, and what to do.

    Attributes:
        code: Its kind, such as `duplicate-span`. `nereval explain notices` lists them.
        message: What was found, and what to do.
        count: How often it was found.
        file: The input that it is about, if it is about one.
        places: The first places where it was found.
    """

    code: str
    message: str
    count: int = 1
    file: str | None = None
    places: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._set_origin()

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """A pickle from 1.0 or 1.1 has only the fields."""
        self._set_origin()
        for name, value in state[1].items():
            setattr(self, name, value)

    def __str__(self) -> str:
        return f"{self.code} {counts_by_file([self])}: {self.message}"


@contextmanager
def keeping_places(most: int | None) -> Iterator[None]:
    """Within this, a notice keeps up to that many places, where it would keep fewer."""
    token = _places_asked_for.set(most or 0)
    try:
        yield
    finally:
        _places_asked_for.reset(token)


def places_to_keep(usual: int = KEPT_PLACES) -> int:
    """How many places to collect for a notice."""
    return max(usual, _places_asked_for.get())


def notice(
    code: str, file: str | None, message: str, places: Iterable[str] = (), count: int = 1
) -> list[Notice]:
    """A notice of `count` findings, or none of none. Only the first places are drawn from `places`."""
    return [Notice(code, message, count, file, list(islice(places, places_to_keep())))] if count else []


def failed_requests(errors: Sequence[object], lines: Sequence[int]) -> list[Notice]:
    """The notice for records that have an error in place of annotations. The others' error is None."""
    rows = [row for row, error in enumerate(errors) if error is not None]
    places = (f"line {lines[row]}: {brief(errors[row])}" for row in rows)
    message = (
        "Records have an error in place of annotations. They predict nothing, so their documents' spans "
        "are missed. Send those requests again."
    )
    return notice("failed-request", None, message, places, len(rows))


def unused_option(option: Argument, why: str) -> Notice:
    """The notice for an option that changed nothing."""
    found = Notice("unused-option", f"{option} changed nothing. {why}")
    found._set_origin(option=option)
    return found


def option_of(found: Notice) -> Argument | None:
    """The option that `unused_option` made a notice for."""
    return found._option


def with_one_message(notices: Iterable[Notice]) -> list[list[Notice]]:
    """Notices in groups that differ only in their files, counts and places."""
    groups: dict[tuple[str, str], list[Notice]] = {}
    for found in notices:
        groups.setdefault((found.code, found.message), []).append(found)
    return list(groups.values())


def counts_by_file(group: Iterable[Notice]) -> str:
    """`(2) in a.jsonl, (1) in b.jsonl`."""
    return ", ".join(f"({one.count:,}) in {one.file}" if one.file else f"({one.count:,})" for one in group)


def said_once(notices: Iterable[Notice]) -> list[str]:
    """A line for each notice, or for each that several files share."""
    return [
        f"{group[0].code} {counts_by_file(group)}: {group[0].message}" for group in with_one_message(notices)
    ]


def summed(notices: Iterable[Notice]) -> list[Notice]:
    """One notice for each code and file, with the counts added up."""
    return _merged(notices, places_to_keep(), count_repeats=True)


def reported(notices: Iterable[Notice], most_places: int | None = None) -> list[Notice]:
    """Notices as a result lists them. One that comes again, as gold's does for a second run, counts once."""
    most = places_to_keep(MAX_PLACES) if most_places is None else most_places
    return _merged(notices, most, count_repeats=False)


def _merged(notices: Iterable[Notice], most_places: int, *, count_repeats: bool) -> list[Notice]:
    groups: dict[tuple[str, str | None], list[Notice]] = {}
    for found in notices:
        groups.setdefault((found.code, found.file), []).append(found)
    return [_as_one(group, most_places, count_repeats=count_repeats) for group in groups.values()]


def _as_one(group: list[Notice], most_places: int, *, count_repeats: bool) -> Notice:
    """Notices of one code and file as one, which has each distinct message once."""
    merged = Notice(group[0].code, "", 0, group[0].file)
    messages: dict[str, None] = {}
    for found in group:
        own = _messages_of(found)
        is_repeat = all(message in messages for message in own)
        if is_repeat and not count_repeats:
            continue
        messages.update(dict.fromkeys(own))
        merged.count += found.count
        merged.places += found.places[: most_places - len(merged.places)]
    merged.message = " ".join(messages)
    merged._set_origin(merged_messages=messages)
    return merged


def _messages_of(found: Notice) -> tuple[str, ...]:
    """The messages that a notice was merged from. One that is new, or was edited since, has only its own."""
    if found.message == " ".join(found._merged_messages):
        return found._merged_messages
    return (found.message,)
