"""The measures by name, and which of them a call is scored with."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import filterfalse
from operator import not_
from typing import Any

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
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief, suggest
from nereval.model.span import EXTENT
from nereval.model.span_table import ATTRIBUTES
from nereval.model.values import many
from nereval.options.settings import Settings
from nereval.prepare.aligned import NO_TEXT, STRINGS_ONLY, AlignedCorpora, Side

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

_DEFAULTS = {
    frozenset({"type"}): ("ner",),
    frozenset({"type", "entity_id"}): ("ner", "nerd", "link", "link-all", "entity"),
    frozenset({"entity_id"}): ("link", "link-all", "entity", "mention"),
    frozenset(): ("mention",),
}

Inputs = Sequence[tuple[str, frozenset[str] | None]]
"""Each input's name and optional fields, gold first. None stands for an input without spans."""


def named(names: Any) -> dict[str, Measure]:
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


def default_names(fields: frozenset[str] | None) -> tuple[str, ...]:
    """The measures that gold's fields call for, the primary one first."""
    if fields and STRINGS_ONLY in fields:
        return ("strings",) if "type" in fields else ("strings-mention",)
    labels = (fields or frozenset()) & {"type", "entity_id"}
    own = [name for name in MEASURES if name in (fields or ()) and MEASURES[name].needs <= labels]
    return (*(_DEFAULTS[labels][:1] if "type" in labels else ()), *own) if own else _DEFAULTS[labels]


def choose(names: Any, inputs: Inputs) -> tuple[dict[str, Measure], list[Notice]]:
    """The requested measures, or gold's defaults. An input's missing field never changes the primary one."""
    requested = named(names)
    measures = requested or named(default_names(inputs[0][1]))
    primary, notices = next(iter(measures)), []
    for file, fields in inputs:
        lacking = {
            n: min(m.needs - fields) for n, m in measures.items() if fields is not None and m.needs - fields
        }
        for name, field in lacking.items():
            if requested or name == primary:
                common = frozenset.intersection(*(has for _, has in inputs if has is not None))
                raise InputError(
                    f"no span has {'a type' if field == 'type' else 'an entity_id'}, "
                    f"which the measure {name} needs.",
                    f"Name its key with --field {field}=KEY, or choose a measure without it: "
                    f"-m {default_names(common)[0]}.",
                    file,
                )
        if lacking:
            message = (
                f"No span has an entity_id, so {', '.join(lacking)} were left out. "
                "--field entity_id=KEY names its key."
            )
            notices += notice("missing-field", file, message, count=len(lacking))
            measures = {name: measure for name, measure in measures.items() if name not in lacking}
    return measures, notices


def fields_of(sides: Iterable[Side]) -> Inputs:
    return [(side.source.name, side.fields) for side in sides]


def common_measures(runs: Collection[AlignedCorpora], names: Sequence[str]) -> dict[str, Measure]:
    """The requested measures, or else the primary one alone, if every run can be scored with them."""
    inputs = fields_of([next(iter(runs)).gold, *(run.pred for run in runs)])
    return choose(names or next(iter(choose(None, inputs)[0])), inputs)[0]


def one_name(names: Any, what: str) -> list[str]:
    """The measure that was asked for, if any, where only one can be."""
    if len(found := list(named(names))) > 1:
        raise InputError(f"{what} under one measure at a time.", "Pass one -m.")
    return found


def require_needs(corpora: AlignedCorpora, name: str) -> None:
    """Refuse sides that lack the offsets or the texts that a measure needs."""
    measure = measure_of(name)
    needs = measure.matching.needs
    if corpora.type_weights and measure.typed and not measure.matching.takes_weights:
        raise InputError(
            f"--type-weights does not apply to the measure {name}.", "Use -m ner, or leave the weights out."
        )
    for key in measure.attributes:
        if not any(key in own for own in corpora.gold.spans[ATTRIBUTES] if own):
            raise InputError(
                f"the measure {brief(name)}: no span of gold has the key {key}.", suggest(key, neleval.KEYS)
            )
    if needs != "strings":
        corpora.require_offsets()
    if needs == "offsets" or (needs == "code points" and corpora.unit == "char"):
        return
    for side in corpora.sides:
        spans = side.spans.located()
        spans = spans.where(map(not_, spans.text)) if needs == "strings" else spans
        for docid in filterfalse(corpora.texts.__contains__, spans.docid):
            cause = f"the measure {name} needs the text, and document {brief(docid)} has none."
            raise InputError(cause, NO_TEXT, corpora.gold.source.name)


def align(run: AlignedCorpora, name: str, settings: Settings) -> Alignment:
    """A run matched with gold under a measure."""
    require_needs(run, name)
    return align_with_optional(measure_of(name), run.gold.spans, run.pred.spans, Conditions.of(run, settings))


def notices_under(run: AlignedCorpora, names: Iterable[str], primary: Alignment) -> list[Notice]:
    """A run's notices that are true under some measures, with one for what the first of those left out."""
    measures = list(map(measure_of, names))
    untrue = (
        set() if any(measure.matching.needs != "strings" for measure in measures) else {"ambiguous-string"}
    )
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
