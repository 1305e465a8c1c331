"""Causes of a low score that lie in names: of types, and of entities."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from nereval.model.problems import brief
from nereval.model.span import Span, changed
from nereval.options.settings import Settings
from nereval.prepare.aligned import Frame
from nereval.prepare.filters import types_in

LEAST_GAIN = 4
"""Fewer spans than this can agree by chance."""


@dataclass
class Sample:
    """Some documents of a frame."""

    frame: Frame
    options: Settings
    gold: list[Span]
    pred: list[Span]

    @cached_property
    def extents(self) -> dict[tuple[str, int, int], Span]:
        """Gold's spans by place."""
        return {(span.docid, span.start, span.end): span for span in self.gold}

    def pairs(self) -> Iterator[tuple[Span, Span]]:
        """The gold and predicted spans that are at the same place."""
        return ((ours, s) for s in self.pred if (ours := self.extents.get((s.docid, s.start, s.end))))


@dataclass(frozen=True, slots=True)
class Cause:
    """A convention that explains errors, with the sample as it would be after the fix."""

    code: str
    finding: str
    fix: str
    field: str
    """The first measure with this field is the one whose F1 is quoted."""
    count: int
    pred: list[Span] | None
    gold: list[Span] | None = None
    bound: str = ""


def _alike(a: str, b: str) -> bool:
    a, b = (re.sub(r"[\W_]", "", name).casefold() for name in (a, b))
    return bool(a and b) and (a.startswith(b) or b.startswith(a))


def type_causes(sample: Sample) -> Cause | None:
    """Types of the run that gold knows under another name."""
    known, used = types_in(sample.gold), types_in(sample.pred)
    if used <= known:
        return None
    known = types_in(sample.frame.gold.spans)
    pairs = Counter((s.type, ours.type) for ours, s in sample.pairs() if s.type and ours.type)
    placed: Counter[str] = Counter()
    for (theirs, _), count in pairs.items():
        placed[theirs] += count
    names: dict[str, str] = {}
    # A likeness of names comes first: a type that the run is bad at leaves little other evidence.
    for theirs in sorted(filter(None, used - known)):
        if alike := [ours for ours in filter(None, known) if _alike(theirs, ours)]:
            names[theirs] = min(alike, key=lambda ours: (abs(len(ours) - len(theirs)), ours))
    for (theirs, ours), count in sorted(pairs.items(), key=lambda item: (-item[1], item[0])):
        renamed = ours not in used and ours not in names.values()
        merged = ours in used and count >= LEAST_GAIN and count > 0.7 * placed[theirs]
        if theirs not in known and theirs not in names and (renamed or merged):
            names[theirs] = ours
    gain = sum(pairs[pair] for pair in names.items())
    wrong = len(sample.pred) - sum(count for (theirs, ours), count in pairs.items() if theirs == ours)
    only_case = bool(names) and all(theirs.casefold() == ours.casefold() for theirs, ours in names.items())
    all_alike = bool(names) and all(_alike(*pair) for pair in names.items())
    if not (only_case or (gain >= LEAST_GAIN and (all_alike or gain >= wrong / 10))):
        return None
    flags = " ".join(
        f"--map-type {shlex.quote(f'{theirs}={ours}')}" for theirs, ours in sorted(names.items())
    )
    fixed = [changed(span, type=names[span.type]) if span.type in names else span for span in sample.pred]
    finding = "The run seems to have other names for gold's types."
    if not all_alike:
        finding += " The pairs are guessed from where spans coincide, so check each."
    return Cause("likely-type-names", finding, f"with {flags}", "type", gain, fixed)


def _prefixes(ours: str, theirs: str) -> tuple[str, str] | None:
    """What stands before the part that two ids share."""
    if theirs.endswith(ours) or ours.endswith(theirs):
        tail = min(ours, theirs, key=len)
    elif (tail := re.split("[:/#]", ours)[-1]) != re.split("[:/#]", theirs)[-1] or not tail:
        return None
    return ours.removesuffix(tail), theirs.removesuffix(tail)


def _shape(entity_id: str) -> str:
    return re.sub(r"[0-9]+", "0", entity_id) if re.search("[0-9]{2}|[0-9]$", entity_id) else "a name"


def id_causes(sample: Sample) -> Cause | None:
    """Entity ids with a prefix on one side, or from another knowledge base."""
    links = [(ours.entity_id, s.entity_id) for ours, s in sample.pairs() if ours.entity_id and s.entity_id]
    wrong = [(ours, theirs) for ours, theirs in links if ours != theirs]
    if len(wrong) < LEAST_GAIN:
        return None
    found = Counter(filter(None, (_prefixes(*pair) for pair in wrong)))
    prefixes = [
        p for pair, n in found.most_common(3) if n >= max(LEAST_GAIN, len(wrong) / 10) for p in pair if p
    ]
    example = f"gold has {brief(wrong[0][0])} where the run has {brief(wrong[0][1])}"
    if prefixes:

        def bare(entity_id: str) -> str:
            return next((entity_id.removeprefix(p) for p in prefixes if entity_id.startswith(p)), entity_id)

        gold, pred = (
            [
                changed(s, entity_id="|".join(sorted(map(bare, s.entity_id.split("|")))))
                if s.entity_id
                else s
                for s in side
            ]
            for side in (sample.gold, sample.pred)
        )
        flags = " ".join(f"--strip-id-prefix {shlex.quote(prefix)}" for prefix in dict.fromkeys(prefixes))
        finding = "Entity ids seem to differ only by a prefix."
        return Cause("likely-id-mismatch", finding, f"with {flags}", "entity_id", found.total(), pred, gold)
    if (
        len(wrong) < len(links)
        or sum(_shape(ours) == _shape(theirs) for ours, theirs in wrong) > len(wrong) / 5
    ):
        return None
    guess = {theirs: ours for (ours, theirs), _ in reversed(Counter(wrong).most_common())}
    pred = [changed(s, entity_id=guess[s.entity_id]) if s.entity_id in guess else s for s in sample.pred]
    finding = f"Entity ids seem to come from another namespace: {example}."
    return Cause(
        "likely-id-mismatch", finding, "with --map-ids FILE", "entity_id", len(wrong), pred, bound="up to "
    )
