"""Types, thresholds, ids and duplicates: the steps that need no text."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from heapq import nsmallest
from itertools import chain, permutations, repeat
from typing import Any

from nereval.model.arguments import Argument, command_name, where_to_name
from nereval.model.columns import group_rows, take
from nereval.model.notice import MAX_PLACES, Notice, notice, places_to_keep
from nereval.model.problems import InputError, brief, listed
from nereval.model.span import EXTENT
from nereval.model.span_table import WRITTEN_ID, SpanTable
from nereval.options.parsing import OTHER_TYPES
from nereval.options.settings import Role, Settings
from nereval.prepare.ids import MISSING_VALUES
from nereval.prepare.target import Prepared, Target


def rule_for(kind: str, renamings: Mapping[str, str]) -> str | None:
    """The OLD that renames a type: its own name, or else the longest one that ends in `*` and fits."""
    fitting = (old for old in renamings if old.endswith("*") and kind.startswith(old[:-1]))
    return kind if kind in renamings else max(fitting, key=len, default=None)


def scored_type(kind: str | None, settings: Settings, role: str) -> tuple[bool, str | None]:
    """Whether spans of a type are scored, and under which name."""
    for renamings in settings.renamings(role).values():
        old = rule_for(kind, renamings) if kind else None
        if old is not None:
            kind = renamings[old]
    is_wanted = not settings.only_type or kind in settings.only_type
    return is_wanted and kind not in settings.ignore_type, kind


def changes_types(settings: Settings) -> bool:
    """Whether any option renames a type or leaves one out."""
    return any(settings.renamings("only").values()) or bool(settings.only_type or settings.ignore_type)


def select_types(spans: SpanTable, target: Target) -> Prepared:
    """The renamings, `--only-type` and `--ignore-type`."""
    if not changes_types(target.settings):
        return spans, []
    new_names = {}
    for kind in set(spans.type):
        is_scored, name = scored_type(kind, target.settings, target.reading.role)
        if is_scored:
            new_names[kind] = name
    spans = spans.where(map(new_names.__contains__, spans.type))
    return spans.renamed("type", {old: new for old, new in new_names.items() if new != old}), []


def thresholds(settings: Settings, role: str) -> dict[str, Any]:
    """The least score and votes that an input's spans need. Gold's scores are not a system's confidence."""
    least = {"score": None if role == "gold" else settings.min_score, "votes": settings.min_votes}
    return {name: value for name, value in least.items() if value is not None}


def apply_thresholds(spans: SpanTable, target: Target) -> Prepared:
    """`--min-score` and `--min-votes`. A span without the value is kept, and one without a score is named."""
    notices = []
    for name, least in thresholds(target.settings, target.reading.role).items():
        by_type = least if isinstance(least, dict) else {OTHER_TYPES: least}
        floors = list(map(by_type.get, spans.type, repeat(by_type.get(OTHER_TYPES, -math.inf))))
        if name == "score" and target.source.spans.has("score"):
            notices += _missing_scores(spans, floors, target.source.name)
        spans = spans.where(
            value is None or value >= floor for value, floor in zip(spans[name], floors, strict=True)
        )
    return spans, notices


def _missing_scores(spans: SpanTable, floors: Sequence[Any], file: str) -> list[Notice]:
    rows = [row for row, score in enumerate(spans.score) if score is None and floors[row] > -math.inf]
    places = {(spans.docid[row], spans.start[row] or 0, spans.end[row] or 0) for row in rows}
    return missing_scores_notice(file, len(rows), places)


def missing_scores_notice(file: str, count: int, places: Iterable[tuple[str, int, int]]) -> list[Notice]:
    """The notice for predictions that a threshold cannot judge, beside others that it can."""
    message = (
        "Some predictions have a score and these have none, so they pass every threshold. "
        f"Give each a score under the same key. {command_name('inspect')} shows the keys that they have."
    )
    return notice("missing-score", file, message, _first_places(places), count)


def _first_places(places: Iterable[tuple[str, int, int]]) -> Iterator[str]:
    """The same places whatever the order of the input, and whichever engine found them."""
    first = nsmallest(places_to_keep(MAX_PLACES), places)
    return (f"document {brief(docid)}, {start}-{end}" for docid, start, end in first)


def require_thresholds(settings: Settings, inputs: Sequence[tuple[str, Role, Callable[[str], bool]]]) -> None:
    """Refuse a threshold that no span has a value for. Each input is its name, its role, and `has(field)`."""
    # The error names the run for scores, and gold for votes.
    for name, noun, (file, own_role, _) in (("score", "a score", inputs[-1]), ("votes", "votes", inputs[0])):
        filtered = [has for _, role, has in inputs if name in thresholds(settings, role) and has("docid")]
        if filtered and not any(has(name) for has in filtered):
            layout = settings.reading(own_role).layout_name
            raise InputError(
                f"{Argument(f'min_{name}')} was given, but no span has {noun}.",
                f"Name the key {where_to_name(name, layout)}, or leave the threshold out.",
                file,
            )


def resolve_ids(spans: SpanTable, target: Target) -> Prepared:
    """The ids that are compared. Every NIL becomes None, or `NIL` in a ranking."""
    changes = target.ids.portable_changes if target.for_writing else target.ids.changes
    if spans.has("entity_id"):
        spans = spans.replace(**{WRITTEN_ID: spans.entity_id}).renamed("entity_id", changes(spans.entity_id))
    if spans.has("candidates"):
        rankings = set(filter(None, spans.candidates))
        new = changes(chain.from_iterable(rankings))
        spans = spans.renamed(
            "candidates", {old: tuple(new.get(c, c) or "NIL" for c in old) for old in rankings}
        )
    return spans, []


def drop_duplicates(spans: SpanTable, target: Target) -> Prepared:
    """Each distinct span once, as its copy with the highest score."""
    if target.for_writing:
        return spans, []
    extra: set[int] = set()
    # Asking for the key of the default measure spares that measure an index of its own.
    label = next(filter(spans.has, ("type", "entity_id")), None)
    for rows in spans.repeats((*EXTENT, label) if label else EXTENT):
        for copies in group_rows(take(spans.entity_id, rows)).values():
            _, *others = sorted(take(rows, copies), key=partial(_rank_among_copies, spans))
            extra.update(others)
    if not extra:
        return spans, []
    places = {(spans.docid[row], spans.start[row], spans.end[row]) for row in extra}
    distinct = spans.where(row not in extra for row in range(len(spans)))
    return distinct, duplicates_notice(target.source.name, len(extra), places)


def _rank_among_copies(spans: SpanTable, row: int) -> tuple[bool, float, bool, str, int]:
    """The copy that sorts first is kept: a required one, then the highest score, then one with an id.

    A span without a score passes every threshold, so it outranks any with one.
    """
    score = spans.score[row]
    written_id = spans[WRITTEN_ID][row] or ""
    return bool(spans.optional[row]), -math.inf if score is None else -score, not written_id, written_id, row


def duplicates_notice(file: str, count: int, places: Iterable[tuple[str, int, int]]) -> list[Notice]:
    """The notice for repeated spans."""
    message = "Spans are repeated, and each was counted once. Remove the copies at their source."
    return notice("duplicate-span", file, message, _first_places(places), count)


def type_notices(
    gold: Collection[str | None], run: Mapping[str | None, int], file: str, settings: Settings
) -> list[Notice]:
    """The notices for types that only the run has, or that only `--only-type` has."""
    return [*_types_not_in_gold(gold, run, file), *_wanted_types_not_found({*gold, *run}, settings)]


def _types_not_in_gold(
    gold: Collection[str | None], run: Mapping[str | None, int], file: str
) -> list[Notice]:
    if not any(gold):
        return []
    extra = sorted(kind for kind in run if kind and kind not in gold)
    message = (
        f"Gold has no span of type {listed(extra)}, so those are false positives. "
        f"{Argument('map_type')} renames a type, and {Argument('ignore_type')} leaves it out."
    )
    places = (f"type {brief(kind)}" for kind in extra)
    return notice("unknown-type", file, message, places, sum(run[kind] for kind in extra))


def _wanted_types_not_found(found: Collection[str | None], settings: Settings) -> list[Notice]:
    absent = [kind for kind in settings.only_type if kind not in found]
    if ignored := [kind for kind in absent if kind in settings.ignore_type]:
        names = f"{listed(ignored)}, which {Argument('ignore_type')} leaves out."
    else:
        names = f"{listed(absent)}, which no span has. Check the spelling and the case."
    return notice("unknown-type", None, f"{Argument('only_type')} names {names}", count=len(absent))


def missing_values_in(spans: SpanTable) -> Counter[str | None]:
    """How often each id such as `NA` occurs."""
    found = set(MISSING_VALUES).intersection(spans.entity_id)
    if not found:
        return Counter()
    return Counter(filter(found.__contains__, spans.entity_id))


def missing_value_notices(sides: Sequence[tuple[str, Mapping[Any, int]]]) -> list[Notice]:
    """The notices for ids such as `NA` that only one side has. Each side is its name, and its ids' counts."""
    notices = []
    for (file, own), (_, other) in permutations(sides):
        found = [entity_id for entity_id in MISSING_VALUES if own.get(entity_id) and not other.get(entity_id)]
        message = (
            f"Only this side has the id {listed(found)}, which was scored as an entity. "
            f"If it means no link, pass {Argument('nil', found)}."
        )
        notices += notice(
            "likely-id-mismatch", file, message, count=sum(own[entity_id] for entity_id in found)
        )
    return notices
