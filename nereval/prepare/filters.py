"""Types, ids, thresholds and duplicates: what is done to each span on its own."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import nsmallest
from itertools import chain, compress

from nereval.model.columns import column, distinct, rewritten, rows, where
from nereval.model.notice import MAX_PLACES, Notices
from nereval.model.problems import InputError, brief, listed
from nereval.model.span import EXTENT, IDENTITY, Span
from nereval.options.settings import Settings
from nereval.prepare.ids import IdRules


def scored_type(kind: str | None, options: Settings) -> tuple[bool, str | None]:
    """Whether spans of a type are scored, and under which name."""
    kind = options.map_type.get(kind, kind) if kind else None
    return (not options.only_type or kind in options.only_type) and kind not in options.ignore_type, kind


def with_types(spans: Sequence[Span], options: Settings) -> Sequence[Span]:
    """The spans after `--map-type`, `--only-type` and `--ignore-type`."""
    if options.only_type or options.ignore_type:
        kept = {kind for kind in types_in(spans) if scored_type(kind, options)[0]}
        spans = where(spans, map(kept.__contains__, column(spans, "type")))
    return rewritten(spans, "type", lambda _: options.map_type) if options.map_type else spans


def with_ids(spans: Sequence[Span], rules: IdRules) -> Sequence[Span]:
    """The spans with the ids that are compared. Every NIL becomes None."""

    def ranked(given: Iterable[tuple[str, ...] | None]) -> dict[tuple[str, ...], tuple[str, ...]]:
        lists = set(filter(None, given))
        changes = rules.changes(chain.from_iterable(lists))
        return {
            old: tuple(changes.get(entity, entity) or "NIL" for entity in old) for old in lists if changes
        }

    return rewritten(rewritten(spans, "entity_id", rules.changes), "candidates", ranked)


def at_least(spans: Sequence[Span], name: str, least: float | None) -> Sequence[Span]:
    """The spans whose score or votes reach a threshold. One without the value is kept."""
    if least is None:
        return spans
    return where(spans, (value is None or value >= least for value in column(spans, name)))


def no_threshold(name: str, file: str) -> InputError:
    """The error for a threshold that nothing can be held to."""
    return InputError(
        f"--min-{name} was given, but no span has {'a score' if name == 'score' else name}.",
        f"Name the key with --field {name}=KEY, or leave the threshold out.",
        file,
    )


def without_duplicates(spans: Sequence[Span], file: str, notices: Notices) -> Sequence[Span]:
    """Each distinct span once, as its copy with the highest score."""
    if len(distinct(spans, (*EXTENT, "type"))) == len(spans):
        return spans
    hashes = list(map(hash, rows(spans, IDENTITY)))
    doubtful = {value for value, count in Counter(hashes).items() if count > 1}
    mask = list(map(doubtful.__contains__, hashes))
    copies = defaultdict(list)
    for index, span in zip(compress(range(len(spans)), mask), where(spans, mask), strict=True):
        # A span without a score passes every threshold, so it outranks any with one.
        copies[span].append((-math.inf if span.score is None else -span.score, index))
    extra = {index for found in copies.values() for _, index in sorted(found)[1:]}
    places = {(span.docid, span.start, span.end) for span, found in copies.items() if len(found) > 1}
    report_duplicates(file, len(extra), places, notices)
    return where(spans, (index not in extra for index in range(len(spans))))


def report_duplicates(
    file: str, count: int, places: Iterable[tuple[str, int, int]], notices: Notices
) -> None:
    """The notice for repeated spans, with the same places whatever the order of the input."""
    first = (f"document {brief(docid)}, {start}-{end}" for docid, start, end in nsmallest(MAX_PLACES, places))
    message = "Spans are repeated, and each was counted once. Remove the copies at their source."
    notices.add("duplicate-span", file, message, first, count)


def report_types(
    gold: Collection[str | None],
    run: Mapping[str | None, int],
    file: str,
    options: Settings,
    notices: Notices,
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


def types_in(spans: Iterable[Span]) -> set[str | None]:
    """The types that occur."""
    return set(column(spans, "type"))
