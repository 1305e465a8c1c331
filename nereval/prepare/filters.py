"""Types, ids, thresholds and duplicates: what is done to each span on its own."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from heapq import nsmallest
from operator import attrgetter
from typing import Any

from nereval.model.notice import MAX_PLACES, Notices
from nereval.model.options import Options
from nereval.model.problems import InputError, brief, listed
from nereval.model.span import Span, changed, identity
from nereval.prepare.ids import IdRules

type_of = attrgetter("type")


def has_field(spans: Iterable[Span], name: str) -> bool:
    """Whether any span has a value for the field."""
    found = map(attrgetter(name), spans)
    return any(value is not None for value in found) if name in ("score", "votes") else any(found)


def scored_type(kind: str | None, options: Options) -> tuple[bool, str | None]:
    """Whether spans of a type are scored, and under which name."""
    kind = options.map_type.get(kind, kind) if kind else None
    return (not options.only_type or kind in options.only_type) and kind not in options.ignore_type, kind


def with_types(spans: list[Span], options: Options) -> list[Span]:
    """The spans after `--map-type`, `--only-type` and `--ignore-type`."""
    if not (options.map_type or options.only_type or options.ignore_type):
        return spans
    fates = {kind: scored_type(kind, options) for kind in set(map(type_of, spans))}
    names = {kind: name for kind, (kept, name) in fates.items() if kept}
    return [
        s if names[s.type] == s.type else changed(s, type=names[s.type]) for s in spans if s.type in names
    ]


def with_ids(spans: list[Span], rules: IdRules) -> list[Span]:
    """The spans with the ids that are compared. Every NIL becomes None."""
    if changes := rules.changes(map(attrgetter("entity_id"), spans)):
        spans = [changed(s, entity_id=changes[s.entity_id]) if s.entity_id in changes else s for s in spans]
    if has_field(spans, "candidates"):
        changes = rules.changes(entity for span in spans for entity in span.candidates or ())
        spans = [
            changed(s, candidates=tuple(changes.get(c, c) or "NIL" for c in s.candidates))
            if s.candidates
            else s
            for s in spans
        ]
    return spans


def at_least(spans: list[Span], name: str, least: float | None) -> list[Span]:
    """The spans whose score or votes reach a threshold. One without the value is kept."""
    if least is None:
        return spans
    value = attrgetter(name)
    return [span for span in spans if value(span) is None or value(span) >= least]


def no_threshold(name: str, file: str) -> InputError:
    """The error for a threshold that nothing can be held to."""
    return InputError(
        f"--min-{name} was given, but no span has {'a score' if name == 'score' else name}.",
        f"Name the key with --field {name}=KEY, or leave the threshold out.",
        file,
    )


def without_duplicates(spans: list[Span], file: str, notices: Notices) -> list[Span]:
    """Each distinct span once, as its copy with the highest score."""
    if len(set(map(hash, map(identity, spans)))) == len(spans):
        return spans
    best: dict[tuple[Any, ...], Span] = {}
    repeated = set()
    for span in spans:
        known = best.get(key := identity(span))
        if known is not None:
            repeated.add((span.docid, span.start, span.end))
        # A span without a score passes every threshold, so it outranks any with one.
        if known is None or (known.score is not None and (span.score is None or span.score > known.score)):
            best[key] = span
    report_duplicates(file, len(spans) - len(best), repeated, notices)
    return list(best.values())


def report_duplicates(
    file: str, count: int, places: Iterable[tuple[str, int, int]], notices: Notices
) -> None:
    """The notice for repeated spans, with the same places whatever the order of the input."""
    first = (f"document {brief(docid)}, {start}-{end}" for docid, start, end in nsmallest(MAX_PLACES, places))
    message = "Spans are repeated, and each was counted once. Remove the copies at their source."
    notices.add("duplicate-span", file, message, first, count)


def report_types(
    gold: Collection[str | None], run: Mapping[str | None, int], file: str, options: Options, notices: Notices
) -> None:
    """The notice for types that only the run has, or that only `--only-type` has."""
    if any(gold) and (extra := sorted(kind for kind in run if kind and kind not in gold)):
        message = (
            f"Gold has no span of type {listed(extra)}, so those are false positives. "
            "--map-type renames a type, and --ignore-type leaves it out."
        )
        notices.add(
            "unknown-type", file, message, (f"type {brief(k)}" for k in extra), sum(run[k] for k in extra)
        )
    if absent := [kind for kind in options.only_type if kind not in gold and kind not in run]:
        message = f"--only-type names {listed(absent)}, which no span has. Check the spelling and the case."
        notices.add("unknown-type", None, message, count=len(absent))


def count_types(spans: Iterable[Span]) -> Counter[str | None]:
    """How many spans have each type."""
    return Counter(map(type_of, spans))
