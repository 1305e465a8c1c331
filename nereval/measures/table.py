"""The measures by name, and which of them a call is scored with."""

from collections.abc import Collection, Iterable, Sequence
from itertools import filterfalse
from operator import not_
from typing import Any

from nereval.measures.alignment import Alignment, Conditions, Measure
from nereval.measures.characters import CHARACTERS
from nereval.measures.coverage import COVERAGE
from nereval.measures.exact import EXACT
from nereval.measures.overlap import OVERLAP, PARTIAL
from nereval.measures.strings import STRING, STRINGS
from nereval.measures.surface import SURFACE
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief, choice
from nereval.model.span import EXTENT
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
    "strong_linked_mention_match": Measure(EXTENT, EXACT, "linked"),
    "strong_nil_match": Measure(EXTENT, EXACT, "nil"),
    "strong_typed_link_match": Measure((*EXTENT, "type", "entity_id"), EXACT, "linked"),
    "strong_typed_nil_match": Measure((*EXTENT, "type"), EXACT, "nil"),
}
MEASURES |= {
    "strong_typed_mention_match": MEASURES["ner"],
    "strong_mention_match": MEASURES["mention"],
    "strong_typed_all_match": MEASURES["nerd"],
    "strong_link_match": MEASURES["link"],
    "strong_all_match": MEASURES["link-all"],
    "entity_match": MEASURES["entity"],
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
    return {name: choice("measure", name, MEASURES) for name in many(names)}


def is_measure(name: str) -> bool:
    """Whether a name is that of one measure."""
    return name in MEASURES


def default_names(fields: frozenset[str] | None) -> tuple[str, ...]:
    """The measures that gold's fields call for, the primary one first."""
    if fields and STRINGS_ONLY in fields:
        return ("strings",) if "type" in fields else ("strings-mention",)
    return _DEFAULTS[fields or frozenset()]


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
    needs = MEASURES[name].matching.needs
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
    return MEASURES[name].align(run.gold.spans, run.pred.spans, Conditions.of(run, settings))
