"""Several inputs brought to the same documents, unit, types and ids."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nereval.model.columns import column, has_field
from nereval.model.corpus import Corpus, Document, Unit
from nereval.model.notice import Notices
from nereval.model.problems import InputError, brief
from nereval.model.span import Span, is_located, moved
from nereval.options.settings import Reading
from nereval.prepare import filters
from nereval.prepare.annotators import single_view
from nereval.prepare.context import Context
from nereval.prepare.decoding import decode_corpus
from nereval.prepare.offsets import Move, ruler, text_of
from nereval.prepare.pairing import paired
from nereval.prepare.placing import Origin, Placer, resolve_units
from nereval.prepare.selection import restricted, select, skipped_ids
from nereval.prepare.texts import compare_documents, shared_documents

NO_TEXT = "Pass --texts FILE, with a docid and a text on each line."


@dataclass(frozen=True, slots=True)
class Side:
    """One input, ready to be compared."""

    corpus: Corpus
    """The input as it was read, paired and cut to the scored documents."""
    spans: Sequence[Span]
    """Distinct spans in the frame's unit, with None for every NIL."""
    fields: frozenset[str] | None
    """Which of `type` and `entity_id` the input has at all; None if it has no spans."""
    origin: Origin
    follows: bool
    """The input took its unit from the other side."""


@dataclass(slots=True)
class Frame:
    """Sides that can be compared span by span. Gold, where there is one, comes first."""

    sides: list[Side]
    documents: dict[str, Document]
    unit: Unit
    notices: Notices
    whole_run: Corpus | None = None
    """The run before `--documents` cut it."""
    _rulers: dict[str, tuple[str, Move] | None] = field(default_factory=dict)

    @property
    def gold(self) -> Side:
        return self.sides[0]

    @property
    def pred(self) -> Side:
        return self.sides[-1]

    def docids(self) -> dict[str, None]:
        """Every document of any side, as an ordered set."""
        return {docid: None for side in self.sides for docid in side.corpus.docids()}

    def strangers(self) -> bool:
        """Whether the run has documents, and none of them is gold's."""
        theirs = (self.pred.corpus if self.whole_run is None else self.whole_run).docids()
        return bool(theirs) and theirs.keys().isdisjoint(self.gold.corpus.docids())

    def text(self, docid: str) -> str | None:
        """A document's text, or its joined tokens."""
        found = self._ruler(docid)
        return found and found[0]

    def _ruler(self, docid: str) -> tuple[str, Move] | None:
        if docid not in self._rulers:
            text = text_of(document := self.documents.get(docid))
            self._rulers[docid] = (
                (text, ruler(text, self.unit, document.tokens)) if document and text else None
            )
        return self._rulers[docid]

    def in_chars(self, span: Span) -> Span | None:
        """The span in code points of `text`, or None without a text."""
        found = self._ruler(span.docid)
        return moved(span, found[1]) if found and is_located(span) else None

    def surface(self, span: Span) -> str | None:
        """The text at a span's offsets, or else the text that it states."""
        if (placed := self.in_chars(span)) is None:
            return span.text
        text = self.text(span.docid) or ""
        return " ".join(text[start:end] for start, end in placed.pieces)

    def as_given(self, side: Side, span: Span) -> tuple[Any, ...]:
        """A span's document and offsets as its input gave them, which are the same in every frame."""
        return span.docid, *side.origin.get((span.docid, span.start, span.end), (span.start, span.end))


def settle(corpus: Corpus, reading: Reading, context: Context, anchor: Corpus | None = None) -> Corpus:
    """An input with one annotator a document, paired with the anchor, and with its tags decoded."""
    corpus = single_view(corpus, context.options.annotator)
    return decode_corpus(corpus if anchor is None else paired(anchor, corpus), reading)


def align(gold: Corpus, run: Corpus, context: Context, only: Collection[str] | None = None) -> Frame:
    """Gold and one run, both settled. `only` narrows them to some documents."""
    notices = Notices([*context.notices, *gold.notices, *run.notices])
    fields = [_fields(gold), _fields(run)]
    texts = None if context.texts is None else paired(gold, context.texts)
    sides = list(select(gold, run, texts, context, notices))
    if only is not None:
        sides = [restricted(side, only) for side in sides]
    readings = [context.options.reading("gold"), context.options.reading("pred")]
    frame = _frame(sides, fields, readings, texts, context, notices)
    frame.whole_run = run
    run_types = Counter(column(frame.pred.spans, "type"))
    filters.report_types(
        filters.types_in(frame.gold.spans), run_types, run.name, context.options, frame.notices
    )
    return frame


def align_peers(corpora: Sequence[Corpus], context: Context) -> Frame:
    """Settled inputs of which none is gold. Each keeps the documents that it had."""
    notices = Notices([*context.notices, *(notice for corpus in corpora for notice in corpus.notices)])
    sides = []
    for corpus in corpora:
        skipped = skipped_ids(corpus, own := Notices(), "were left out")
        notices.extend(own)
        sides.append(
            replace(corpus, spans=restricted(corpus, skipped, keep=False).spans) if skipped else corpus
        )
    texts = None if context.texts is None else paired(corpora[0], context.texts)
    readings = [context.options.reading("only")] * len(sides)
    return _frame(sides, list(map(_fields, corpora)), readings, texts, context, notices)


def _fields(corpus: Corpus) -> frozenset[str] | None:
    strings: list[Any] = [mention for document in corpus.documents for mention in document.unlocated]
    if not corpus.spans and not strings:
        return None
    names = ("type", "entity_id")
    return frozenset(name for name in names if has_field(corpus.spans, name) or has_field(strings, name))


def _frame(
    given: list[Corpus],
    fields: list[frozenset[str] | None],
    readings: list[Reading],
    texts: Corpus | None,
    context: Context,
    notices: Notices,
) -> Frame:
    options = context.options
    # Each side reports on its own, so that a file given as both sides is reported once.
    own = [Notices() for _ in given]
    sides = resolve_units(given, notices)
    shared = shared_documents(sides, texts)
    units = {side.unit or "char" for side in sides if side.spans} or {sides[0].unit or "char"}
    by_token = all(side.unit == "token" for side in sides)
    realigned = [
        compare_documents(side, shared, by_token, found) for side, found in zip(sides, own, strict=True)
    ]
    strings = any(document.unlocated for side in sides for document in side.documents)
    has_text = any(text_of(document) is not None for document in shared.values())
    if options.trim and not has_text and not by_token:
        raise InputError("--trim needs the documents' text, and no input has it.", NO_TEXT)
    to_char = len(units) > 1 or strings or any(realigned) or (options.trim and units != {"token"})
    if len(units) > 1:
        _require_text(sides, shared, has_text)
    trust_tokens = to_char or any(side.unit for side in given)
    placers = [
        Placer(side, reading, shared, found, to_char, options.trim, trust_tokens)
        for side, reading, found in zip(sides, readings, own, strict=True)
    ]
    placed = [placer.spans() for placer in placers]
    _require_thresholds(sides, placed, readings, context)
    composite = any(side.composite_ids for side in sides)
    ready = []
    for index, (side, spans) in enumerate(zip(sides, placed, strict=True)):
        spans = filters.with_types(spans, options)
        spans = filters.at_least(spans, "votes", options.min_votes)
        spans = filters.at_least(
            spans, "score", None if readings[index].role == "gold" else options.min_score
        )
        spans = filters.with_ids(spans, context.ids.for_format(side.nil_pattern, composite=composite))
        spans = filters.without_duplicates(spans, side.name, own[index])
        notices.extend(own[index])
        follows = given[index].unit is None and all(document.text is None for document in side.documents)
        ready.append(Side(side, spans, fields[index], placers[index].origin, follows))
    return Frame(ready, shared, "char" if to_char else units.pop(), notices)


def _require_text(sides: list[Corpus], shared: dict[str, Document], has_text: bool) -> None:
    """Offsets in different units can only be compared through the text."""
    seen: dict[str, Corpus] = {}
    for side in sides:
        for docid in dict.fromkeys(column(side.spans, "docid")):
            other = seen.setdefault(docid, side) if has_text else next(s for s in sides if s.spans)
            if other.unit != side.unit and text_of(shared.get(docid)) is None:
                raise InputError(
                    f"its offsets count in {side.unit} and those of {other.name} in {other.unit}, "
                    f"and there is no text for document {brief(docid)} to convert them through.",
                    NO_TEXT,
                    side.name,
                )


def _require_thresholds(
    sides: list[Corpus], placed: list[Sequence[Span]], readings: list[Reading], context: Context
) -> None:
    runs = [spans for spans, reading in zip(placed, readings, strict=True) if reading.role != "gold"]
    for name, least, held, file in (
        ("score", context.options.min_score, runs, sides[-1].name),
        ("votes", context.options.min_votes, placed, sides[0].name),
    ):
        if least is not None and any(held) and not any(has_field(spans, name) for spans in held):
            raise filters.no_threshold(name, file)
