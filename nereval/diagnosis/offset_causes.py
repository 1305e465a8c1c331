"""Causes of a low score that lie in offsets: ends, shifts, units and line ends."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from nereval.diagnosis.name_causes import LEAST_GAIN, Cause, Sample
from nereval.model.corpus import UNITS, Unit, group_by_document
from nereval.model.problems import InputError
from nereval.model.span import changed
from nereval.prepare.offsets import Move, respelling, stay, text_of
from nereval.prepare.placing import to_shared_text

GOLD, PRED = 0, 1
Place = tuple[str, int, int]
_UNIT_NAMES = {"char": "code points", "utf16": "UTF-16 units", "byte": "UTF-8 bytes", "token": "tokens"}


@dataclass(frozen=True, slots=True)
class Guess:
    """Another way to read one side's offsets."""

    code: str = ""
    finding: str = ""
    fix: str = ""
    side: int = PRED
    start: int = 0
    end: int = 0
    unit: Unit | None = None
    newline: str | None = None


class _Trials:
    """Places the sample's spans as a guess would have them."""

    def __init__(self, sample: Sample) -> None:
        self._frame = frame = sample.frame
        self.spans = sample.gold, sample.pred
        self._given: list[list[Place]] = [
            [frame.as_given(side, span) for span in spans]
            for side, spans in zip(frame.sides, self.spans, strict=True)
        ]
        self._converted = (
            any(side.origin for side in frame.sides) or len({s.corpus.unit for s in frame.sides}) > 1
        )
        self._own = [{d.docid: d for d in s.corpus.documents} if self._converted else {} for s in frame.sides]
        self._moves: dict[tuple[int, str, Unit, str | None], Move] = {}
        self._plain: dict[tuple[int, bool], list[Place]] = {}

    def _move(self, side: int, docid: str, unit: Unit, newline: str | None) -> Move:
        if (move := self._moves.get((side, docid, unit, newline))) is None:
            common = self._frame.documents.get(docid)
            found = common and to_shared_text(unit, self._own[side].get(docid), common)
            move = stay
            if found and newline:
                move = respelling(found[0].replace("\r\n", "\n").replace("\n", newline), found[0])
            elif found:
                to_char, onward = found[1:]
                move = to_char if onward is stay else lambda start, end: onward(*to_char(start, end))
            self._moves[side, docid, unit, newline] = move
        return move

    def _places(self, side: int, guess: Guess, in_chars: bool) -> list[Place]:
        places = [(docid, start + guess.start, end + guess.end) for docid, start, end in self._given[side]]
        if not in_chars:
            return places
        unit = guess.unit or self._frame.sides[side].corpus.unit or "char"
        for index, (docid, start, end) in enumerate(places):
            try:
                if 0 <= start < end:
                    places[index] = docid, *self._move(side, docid, unit, guess.newline)(start, end)
            except InputError:
                places[index] = docid, -1, -1
        return places

    def run(self, guess: Guess) -> tuple[int, list[list[Place]]]:
        """How many spans the guess gains, or 0 if that could be chance; and both sides' places."""
        in_chars = self._converted or bool(guess.unit or guess.newline)
        for side in (GOLD, PRED):
            if (side, in_chars) not in self._plain:
                self._plain[side, in_chars] = self._places(side, Guess(), in_chars)
        places = [self._plain[side, in_chars] for side in (GOLD, PRED)]
        other, before = set(places[1 - guess.side]), places[guess.side]
        places[guess.side] = self._places(guess.side, guess, in_chars)
        moved = [(old, new) for old, new in zip(before, places[guess.side], strict=True) if old != new]
        won, lost = sum(new in other for _, new in moved), sum(old in other for old, _ in moved)
        # The right convention wins a good share of the spans that it moves, and loses next to none.
        convincing = won - lost >= LEAST_GAIN and won >= 4 * lost and won >= min(len(moved), len(other)) / 5
        return won - lost if convincing else 0, places


def _end_guesses(sample: Sample) -> Iterator[Guess]:
    gold, pred = (side.corpus for side in sample.frame.sides)
    for side, corpus, name, flag in (
        (GOLD, gold, "Gold's", "--gold-end"),
        (PRED, pred, "The run's", "--pred-end"),
    ):
        if corpus.scheme is None and corpus.inclusive:
            yield Guess(
                "likely-inclusive-end",
                f"{name} ends seem to be exclusive.",
                f"with {flag} exclusive",
                side,
                end=-1,
            )
    for side, corpus, name, flag in (
        (PRED, pred, "The run's", "--pred-end"),
        (GOLD, gold, "Gold's", "--gold-end"),
    ):
        if corpus.scheme is None and not corpus.inclusive:
            yield Guess(
                "likely-inclusive-end",
                f"{name} ends seem to be inclusive.",
                f"with {flag} inclusive",
                side,
                end=1,
            )
    if pred.scheme is None and not pred.inclusive:
        fix = f"with --pred-shift {sample.options.pred_shift - 1} --pred-end inclusive"
        yield Guess("likely-shift", "The run seems to count from 1, with inclusive ends.", fix, start=-1)
        yield Guess(
            "likely-inclusive-end", "The run's ends seem to be one too far.", "with 1 taken from them", end=-1
        )


def _shift_guesses(sample: Sample) -> Iterator[Guess]:
    gold = group_by_document(sample.gold)
    wrong = [span for span in sample.pred if (span.docid, span.start, span.end) not in sample.extents]
    gaps = Counter(
        ours.start - span.start
        for span in wrong[:: len(wrong) // 200 + 1]
        for ours in gold[span.docid][:500]
        if ours.end - ours.start == span.end - span.start
    )
    likely = [gap for gap, count in gaps.most_common(2) if count >= LEAST_GAIN]
    for shift in dict.fromkeys([*likely, *((-1, 1) if sample.frame.pred.origin else ())]):
        finding = f"The run's offsets seem to be {abs(shift)} too {'low' if shift > 0 else 'high'}."
        yield Guess(
            "likely-shift",
            finding,
            f"with --pred-shift {sample.options.pred_shift + shift}",
            start=shift,
            end=shift,
        )


def _text_guesses(sample: Sample) -> Iterator[Guess]:
    frame = sample.frame
    if all(side.corpus.scheme for side in frame.sides):
        return
    texts = [
        text
        for docid in {span.docid for span in sample.pred}
        if (text := text_of(frame.documents.get(docid)))
    ]
    wide = not all(map(str.isascii, texts))
    for index, name, flag, other_flag in (
        (PRED, "The run's", "pred", "gold"),
        (GOLD, "Gold's", "gold", "pred"),
    ):
        side, other = frame.sides[index], frame.sides[1 - index]
        # A side that took its unit from the other would change along with it.
        pinned = f" --{other_flag}-offsets {other.corpus.unit}" if other.follows else ""
        for unit in UNITS if texts and side.corpus.scheme is None else ():
            if unit != side.corpus.unit and (wide or (unit, side.corpus.unit).count("token") == 1):
                finding = f"{name} offsets seem to count {_UNIT_NAMES[unit]}."
                yield Guess(
                    "likely-offset-unit", finding, f"with --{flag}-offsets {unit}{pinned}", index, unit=unit
                )
    if frame.pred.corpus.unit == "char" and any("\n" in text for text in texts):
        for newline, name in (("\n", "LF"), ("\r\n", "CRLF")):
            finding = f"The run's offsets drift at line ends, as if its copy of the text had {name}."
            yield Guess(
                "likely-shift", finding, "with that text on the run's document lines", newline=newline
            )


def offset_causes(sample: Sample) -> Cause | None:
    """The reading of the offsets that gains most, if any is convincing."""
    misplaced = sum((span.docid, span.start, span.end) not in sample.extents for span in sample.pred)
    if misplaced < LEAST_GAIN or any(document.unlocated for document in sample.frame.pred.corpus.documents):
        return None
    trials = _Trials(sample)
    # The first wins a tie: an explanation from the text is better than a constant that happens to fit.
    guesses = [*_text_guesses(sample), *_end_guesses(sample), *_shift_guesses(sample)]
    (gain, places), guess = max(
        ((trials.run(g), g) for g in guesses), key=lambda t: t[0][0], default=((0, []), Guess())
    )
    if not gain:
        return None
    gold, pred = (
        [changed(span, start=start, end=end) for span, (_, start, end) in zip(spans, placed, strict=True)]
        for spans, placed in zip(trials.spans, places, strict=True)
    )
    return Cause(guess.code, guess.finding, guess.fix, "start", gain, pred, gold)
