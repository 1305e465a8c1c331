"""Causes of a low score that lie in offsets: ends, shifts, units and line ends."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import Any

from nereval.diagnosis.sample import LEAST_GAIN, Cause, Place, Sample, places
from nereval.model.annotations import UNITS, Unit
from nereval.model.arguments import Argument, together
from nereval.model.columns import group_rows
from nereval.model.document import text_of
from nereval.model.problems import InputError
from nereval.prepare.offsets import OffsetMap, identity, respelling
from nereval.prepare.placing import own_map, own_text, shared_map
from nereval.prepare.units import UNIT_NAMES

GOLD, PRED = 0, 1
_OWNERS = {GOLD: "Gold's", PRED: "The run's"}
_ROLES = {GOLD: "gold", PRED: "pred"}
_OTHER = {GOLD: PRED, PRED: GOLD}


@dataclass(frozen=True, slots=True)
class Guess:
    """Another way to read one side's offsets."""

    code: str = ""
    finding: str = ""
    fix: str = ""
    side: int = PRED
    start: int = 0
    """What is added to each start."""
    end: int = 0
    unit: Unit | None = None
    newline: str | None = None


class _Trials:
    """Places the sample's spans as a guess would have them."""

    def __init__(self, sample: Sample) -> None:
        self._aligned = sample.aligned
        self._given = [places(spans.as_given()) for spans in (sample.gold, sample.pred)]
        sides = sample.aligned.sides
        units = {side.source.unit for side in sides}
        self._converted = len(units) > 1 or any(side.spans.was_moved for side in sides)
        self._map = cache(self._make_map)
        self._plain = cache(lambda side, in_chars: self._places(side, Guess(), in_chars))

    def _make_map(self, side: int, docid: str, unit: Unit, newline: str | None) -> OffsetMap:
        shared = self._aligned.documents.get(docid)
        own = self._aligned.sides[side].source.by_docid.get(docid) if self._converted else None
        text = None if shared is None else own_text(unit, own, shared)
        if shared is None or text is None:
            return identity
        if newline:
            return respelling(text.replace("\r\n", "\n").replace("\n", newline), text)
        to_char, onward = own_map(text, unit, own, shared), shared_map(text, shared)
        return to_char if onward is identity else lambda start, end: onward(*to_char(start, end))

    def _places(self, side: int, guess: Guess, in_chars: bool) -> list[Any]:
        found: list[Any] = [
            (docid, start + guess.start, end + guess.end) for docid, start, end in self._given[side]
        ]
        if not in_chars:
            return found
        unit = guess.unit or self._aligned.sides[side].source.unit or "char"
        for index, (docid, start, end) in enumerate(found):
            try:
                if 0 <= start < end:
                    found[index] = docid, *self._map(side, docid, unit, guess.newline)(start, end)
            except InputError:
                found[index] = docid, None, None
        return found

    def run(self, guess: Guess) -> tuple[int, list[list[Place]]]:
        """How many spans the guess gains, or 0 if that could be chance; and both sides' places."""
        in_chars = self._converted or bool(guess.unit or guess.newline)
        both = [self._plain(side, in_chars) for side in (GOLD, PRED)]
        other = set(both[_OTHER[guess.side]])
        before = both[guess.side]
        both[guess.side] = self._places(guess.side, guess, in_chars)
        moved = [(old, new) for old, new in zip(before, both[guess.side], strict=True) if old != new]
        won = sum(new in other for _, new in moved)
        lost = sum(old in other for old, _ in moved)
        # The right convention wins a good share of the spans that it moves, and loses next to none.
        convincing = won - lost >= LEAST_GAIN and won >= 4 * lost and won >= min(len(moved), len(other)) / 5
        return (won - lost if convincing else 0), both


def _end_guesses(sample: Sample) -> Iterator[Guess]:
    with_ends = [side for side in (GOLD, PRED) if not sample.aligned.sides[side].source.from_tags]
    inclusive = [side for side in with_ends if sample.aligned.sides[side].source.provenance.inclusive]
    exclusive = [side for side in reversed(with_ends) if side not in inclusive]
    for sides, kind, end in ((inclusive, "exclusive", -1), (exclusive, "inclusive", 1)):
        for side in sides:
            finding = f"{_OWNERS[side]} ends seem to be {kind}."
            fix = f"with {Argument(f'{_ROLES[side]}_end', kind)}"
            yield Guess("likely-inclusive-end", finding, fix, side, end=end)
    if PRED in exclusive:
        shift = Argument("pred_shift", sample.settings.pred_shift - 1)
        fix = f"with {together(shift, Argument('pred_end', 'inclusive'))}"
        yield Guess("likely-shift", "The run seems to count from 1, with inclusive ends.", fix, start=-1)
        yield Guess(
            "likely-inclusive-end", "The run's ends seem to be one too far.", "with 1 taken from them", end=-1
        )


def _shift_guesses(sample: Sample, misplaced: list[Place]) -> Iterator[Guess]:
    """The commonest distances from a misplaced span to a gold span of its length."""
    gold, rows = sample.gold, group_rows(sample.gold.docid)
    gaps = Counter(
        gold.start[row] - start
        for docid, start, end in misplaced[:: len(misplaced) // 200 + 1]
        for row in rows.get(docid, [])[:500]
        if gold.end[row] - gold.start[row] == end - start
    )
    likely = [gap for gap, count in gaps.most_common(2) if count >= LEAST_GAIN]
    if sample.pred.was_moved:
        likely += [-1, 1]
    for shift in dict.fromkeys(likely):
        finding = f"The run's offsets seem to be {abs(shift)} too {'low' if shift > 0 else 'high'}."
        fix = f"with {Argument('pred_shift', sample.settings.pred_shift + shift)}"
        yield Guess("likely-shift", finding, fix, start=shift, end=shift)


def _unit_guesses(sample: Sample, side: int, is_ascii: bool) -> Iterator[Guess]:
    own, other = sample.aligned.sides[side].source, sample.aligned.sides[_OTHER[side]]
    if own.from_tags:
        return
    for unit in UNITS:
        # In ASCII, every unit but the token counts alike.
        if unit == own.unit or (is_ascii and "token" not in (unit, own.unit)):
            continue
        arguments = [Argument(f"{_ROLES[side]}_offsets", unit)]
        if other.follows:
            # A side that took its unit from the other would change along with it.
            arguments.append(Argument(f"{_ROLES[_OTHER[side]]}_offsets", other.source.unit))
        finding = f"{_OWNERS[side]} offsets seem to count {UNIT_NAMES[unit]}."
        yield Guess("likely-offset-unit", finding, f"with {together(*arguments)}", side, unit=unit)


def _text_guesses(sample: Sample) -> Iterator[Guess]:
    aligned = sample.aligned
    if all(side.source.from_tags for side in aligned.sides):
        return
    texts = list(filter(None, (text_of(aligned.documents.get(docid)) for docid in set(sample.pred.docid))))
    if texts:
        is_ascii = all(map(str.isascii, texts))
        yield from _unit_guesses(sample, PRED, is_ascii)
        yield from _unit_guesses(sample, GOLD, is_ascii)
    if aligned.pred.source.unit == "char" and any("\n" in text for text in texts):
        for newline, name in (("\n", "LF"), ("\r\n", "CRLF")):
            finding = f"The run's offsets drift at line ends, as if its copy of the text had {name}."
            yield Guess(
                "likely-shift", finding, "with that text on the run's document lines", newline=newline
            )


def offset_causes(sample: Sample) -> Cause | None:
    """The reading of the offsets that gains most, if any is convincing."""
    misplaced = [place for place in places(sample.pred) if place not in sample.gold_at]
    if len(misplaced) < LEAST_GAIN or sample.aligned.pred.source.spans.unlocated:
        return None
    trials = _Trials(sample)
    # The first wins a tie: an explanation from the text is better than a constant that happens to fit.
    guesses = [*_text_guesses(sample), *_end_guesses(sample), *_shift_guesses(sample, misplaced)]
    tried = ((*trials.run(guess), guess) for guess in guesses)
    gain, both, guess = max(tried, key=itemgetter(0), default=(0, [], Guess()))
    if not gain:
        return None
    gold, pred = (
        spans.replace(start=[start for _, start, _ in found], end=[end for _, _, end in found])
        for spans, found in zip((sample.gold, sample.pred), both, strict=True)
    )
    return Cause(guess.code, guess.finding, guess.fix, "start", gain, pred, gold)
