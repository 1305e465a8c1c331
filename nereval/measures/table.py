"""The measures by name, and which of them a call is scored with."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse
from operator import not_

from nereval.measures import neleval
from nereval.measures.alignment import Alignment, Conditions, Measure
from nereval.measures.characters import CHARACTERS
from nereval.measures.coverage import COVERAGE
from nereval.measures.elevant import ELEVANT, ELEVANT_REQUIRED
from nereval.measures.exact import EXACT
from nereval.measures.optional import align_with_optional
from nereval.measures.overlap import OVERLAP, PARTIAL
from nereval.measures.strings import STRING, STRINGS
from nereval.measures.surface import SURFACE
from nereval.model.arguments import Argument, where_to_name
from nereval.model.notice import Notice, notice, unused_option
from nereval.model.problems import InputError, brief, suggest
from nereval.model.span import EXTENT
from nereval.model.span_table import ATTRIBUTES
from nereval.model.values import many
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.texts import no_text_remedy

MEASURES = {
    "ner": Measure((*EXTENT, "type"), EXACT),
    "mention": Measure(EXTENT, EXACT),
    "nerd": Measure((*EXTENT, "type", "entity_id"), EXACT),
    "link": Measure((*EXTENT, "entity_id"), EXACT, "linked"),
    "link-all": Measure((*EXTENT, "entity_id"), EXACT),
    "entity": Measure(("docid", "entity_id"), EXACT, "linked"),
    "overlap": Measure((*EXTENT, "type"), OVERLAP),
    "overlap-mention": Measure(EXTENT, OVERLAP),
    "partial": Measure(EXTENT, PARTIAL),
    "surface": Measure(("text", "type"), SURFACE),
    "strings": Measure(("docid", STRING, "type"), STRINGS),
    "strings-mention": Measure(("docid", STRING), STRINGS),
    "char": Measure((*EXTENT, "type"), CHARACTERS),
    "char-mention": Measure(EXTENT, CHARACTERS),
    "covered": Measure(EXTENT, COVERAGE, rows_by_own_type=True),
    "overlap-link": Measure((*EXTENT, "entity_id"), OVERLAP, "linked"),
    "hipe-link": Measure((*EXTENT, "entity_id"), EXACT, "stated"),
    "elevant": Measure((*EXTENT, "entity_id"), ELEVANT),
    "elevant-required": Measure((*EXTENT, "entity_id"), ELEVANT_REQUIRED),
    **{name: neleval.parse(written) for name, written in neleval.NAMES.items()},
}

Names = str | Iterable[str] | None

_DEFAULTS = {
    frozenset({"type"}): ("ner",),
    frozenset({"type", "entity_id"}): ("ner", "nerd", "link", "link-all", "entity"),
    frozenset({"entity_id"}): ("link", "link-all", "entity", "mention"),
    frozenset(): ("mention",),
}


@dataclass(frozen=True, slots=True)
class Contents:
    """What an input has, which decides the measures that it can be scored with."""

    name: str
    fields: frozenset[str] | None
    """Which of `type` and `entity_id` it has; None if it has no spans."""
    strings_only: bool = False
    own_measure: str | None = None
    """The measure that its format is usually scored with."""
    layout: str | None = None
    """The name of the layout that it was read under."""

    @classmethod
    def of(cls, side: Side) -> "Contents":
        own_measure = None if side.fields is None else side.whole.provenance.own_measure
        return cls(
            side.source.name, side.fields, side.strings_only, own_measure, side.source.provenance.layout
        )

    @classmethod
    def in_any(cls, inputs: Sequence["Contents"]) -> "Contents":
        """What at least one of the inputs has."""
        return cls(
            "",
            frozenset().union(*(given.fields or () for given in inputs)),
            any(given.strings_only for given in inputs),
            next((given.own_measure for given in inputs if given.own_measure), None),
        )

    @classmethod
    def in_all(cls, inputs: Sequence["Contents"]) -> "Contents":
        """What every input with spans has."""
        with_spans = [given for given in inputs if given.fields is not None]
        own_measures = {given.own_measure for given in with_spans}
        return cls(
            "",
            frozenset.intersection(*(given.fields or frozenset() for given in with_spans)),
            all(given.strings_only for given in with_spans),
            own_measures.pop() if len(own_measures) == 1 else None,
        )

    def lacks(self, measure: Measure) -> frozenset[str]:
        """The fields that a measure needs and no span has. An input without spans lacks none."""
        return frozenset() if self.fields is None else measure.needs - self.fields

    def default_names(self) -> tuple[str, ...]:
        """The measures that suit this as gold, the primary one first."""
        fields = self.fields or frozenset()
        if self.strings_only:
            return ("strings",) if "type" in fields else ("strings-mention",)
        if self.own_measure and not self.lacks(MEASURES[self.own_measure]):
            return ("ner", self.own_measure) if "type" in fields else (self.own_measure,)
        return _DEFAULTS[fields]


def named(names: Names) -> dict[str, Measure]:
    """The measures of those names, keyed as they were typed."""
    return {name: measure_of(name) for given in many(names) for name in neleval.GROUPS.get(given, [given])}


def measure_of(name: str) -> Measure:
    """The measure of a name, or of neleval's `aggregator:filter:key`."""
    if name not in MEASURES and ":" not in str(name):
        raise InputError(
            f"there is no measure {brief(name)}.", suggest(str(name), [*MEASURES, *neleval.GROUPS])
        )
    return MEASURES.get(name) or neleval.parse(name)


def is_measure(name: str) -> bool:
    """Whether a name is that of one measure."""
    with suppress(InputError):
        return bool(measure_of(name))
    return False


def choose(names: Names, inputs: Sequence[Contents]) -> tuple[dict[str, Measure], list[Notice]]:
    """The requested measures, or the defaults of gold, which is the first input.

    A default measure is left out if an input lacks its field, unless it is the primary one.
    """
    requested = named(names)
    measures = requested or named(inputs[0].default_names())
    primary = next(iter(measures))
    notices = []
    for given in inputs:
        unusable = [name for name, measure in measures.items() if given.lacks(measure)]
        if not unusable:
            continue
        if requested or primary in unusable:
            raise _missing_field(unusable[0], given, inputs)
        remedy = f"Name its key {where_to_name('entity_id', given.layout)}."
        message = f"No span has an entity_id, so {', '.join(unusable)} were left out. {remedy}"
        notices += notice("missing-field", given.name, message, count=len(unusable))
        measures = {name: measure for name, measure in measures.items() if name not in unusable}
    return measures, notices


def _missing_field(name: str, given: Contents, inputs: Sequence[Contents]) -> InputError:
    field = min(given.lacks(measure_of(name)))
    usable = Contents.in_all(inputs).default_names()[0]
    return InputError(
        f"no span has {'a type' if field == 'type' else 'an entity_id'}, which the measure {name} needs.",
        f"Name its key {where_to_name(field, given.layout)}, "
        f"or choose a measure without it: {Argument('measures', usable)}.",
        given.name,
    )


def fields_of(sides: Iterable[Side]) -> list[Contents]:
    """What each side has, for `choose`."""
    return [Contents.of(side) for side in sides]


def common_measures(runs: Collection[AlignedCorpora], names: Sequence[str]) -> dict[str, Measure]:
    """The requested measures, or else the primary one alone, if every run can be scored with them."""
    gold = next(iter(runs)).gold
    inputs = fields_of([gold, *(run.pred for run in runs)])
    measures, _ = choose(names or inputs[0].default_names()[0], inputs)
    return measures


def any_needs_ids(names: Iterable[str]) -> bool:
    """Whether one of the measures is about linking."""
    return any("entity_id" in measure_of(name).needs for name in names)


def one_name(names: Names, what: str) -> list[str]:
    """The measure that was asked for, if any, where only one can be."""
    found = list(named(names))
    if len(found) > 1:
        raise InputError(f"{what} under one measure at a time.", f"Pass one {Argument('measures')}.")
    return found


def require_needs(corpora: AlignedCorpora, name: str) -> None:
    """Refuse sides that lack the offsets or the texts that a measure needs."""
    measure = measure_of(name)
    if corpora.type_weights and measure.typed and not measure.matching.takes_weights:
        raise InputError(
            f"{Argument('type_weights')} does not apply to the measure {name}.",
            f"Use {Argument('measures', 'ner')}, or leave the weights out.",
        )
    for key in measure.attributes:
        if not any(key in own for own in corpora.gold.spans[ATTRIBUTES] if own):
            raise InputError(
                f"the measure {brief(name)}: no span of gold has the key {key}.", suggest(key, neleval.KEYS)
            )
    needs = measure.matching.needs
    if needs != "strings":
        corpora.require_offsets()
    offsets_suffice = needs == "offsets" or (needs == "code points" and corpora.unit == "char")
    if not offsets_suffice:
        _require_texts(corpora, name, unless_stated=needs == "strings")


def _require_texts(corpora: AlignedCorpora, name: str, *, unless_stated: bool) -> None:
    """Refuse a span whose document has no text. With `unless_stated`, a span may state its own instead."""
    for side in corpora.sides:
        spans = side.spans.located()
        if unless_stated:
            spans = spans.where(map(not_, spans.text))
        docid = next(filterfalse(corpora.texts.__contains__, spans.docid), None)
        if docid is not None:
            cause = f"the measure {name} needs the text, and document {brief(docid)} has none."
            raise InputError(cause, no_text_remedy(), corpora.gold.source.name)


def align(run: AlignedCorpora, name: str, settings: Settings) -> Alignment:
    """A run matched with gold under a measure."""
    require_needs(run, name)
    return align_with_optional(measure_of(name), run.gold.spans, run.pred.spans, Conditions.of(run, settings))


def notices_under(run: AlignedCorpora, names: Iterable[str], primary: Alignment) -> list[Notice]:
    """A run's notices that are true under some measures, with one for what the first of those left out."""
    measures = list(map(measure_of, names))
    untrue = set()
    if all(measure.matching.needs == "strings" for measure in measures):
        untrue.add("ambiguous-string")
    if not any(measure.typed for measure in measures) and any(measure.has_rows for measure in measures):
        untrue.add("unknown-type")
    source, spans = run.pred.source, primary.left_out
    message = (
        "Predictions that match optional gold, or are outside the annotated region, "
        "are neither right nor wrong."
    )
    left_out = source.notices_at(
        "unscored-span", message, spans, range(len(spans)), partial(source.place_of, spans)
    )
    return [found for found in run.notices if found.code not in untrue or found.file is None] + left_out


def unused_min_iou(names: Iterable[str], settings: Settings) -> list[Notice]:
    """The notice for a least overlap that none of the measures looks at, where no errors are classed."""
    if not settings.min_iou or any(measure_of(name).matching.takes_min_iou for name in names):
        return []
    why = f"It applies to measures of overlap, such as {Argument('measures', 'overlap')}."
    return [unused_option(Argument("min_iou", settings.min_iou), why)]
