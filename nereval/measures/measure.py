"""A measure is data: the fields that must agree, the spans it is over, and how they are matched."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter, not_
from typing import Any, Literal

from nereval.model.columns import column, distinct, where
from nereval.model.notice import Notices
from nereval.model.problems import InputError, choice
from nereval.model.span import EXTENT, Span
from nereval.model.values import many

Key = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Measure:
    """What has to agree for a prediction to be right."""

    fields: tuple[str, ...]
    over: Literal["all", "linked", "nil"] = "all"
    match: Literal["exact", "overlap", "partial", "surface"] = "exact"

    @property
    def key(self) -> Callable[[Span], Key]:
        """A span's item under this measure."""
        return attrgetter(*self.fields)

    @property
    def typed(self) -> bool:
        """Whether the measure has per-type rows."""
        return "type" in self.fields

    @property
    def needs(self) -> frozenset[str]:
        """The optional fields without which the measure means nothing."""
        return frozenset({*self.fields, "entity_id" if self.over != "all" else "docid"} - {*EXTENT})

    def select(self, spans: Iterable[Span]) -> Iterable[Span]:
        """The spans that the measure is over."""
        if self.over == "all":
            return spans
        spans = spans if isinstance(spans, Sequence) else list(spans)
        linked = column(spans, "entity_id")
        return where(spans, linked if self.over == "linked" else map(not_, linked))

    def items(self, spans: Iterable[Span]) -> dict[Key, None]:
        """A side reduced to an ordered set."""
        return distinct(self.select(spans), self.fields)


MEASURES = {
    "ner": Measure((*EXTENT, "type")),
    "mention": Measure(EXTENT),
    "nerd": Measure((*EXTENT, "type", "entity_id")),
    "link": Measure((*EXTENT, "entity_id"), "linked"),
    "link-all": Measure((*EXTENT, "entity_id")),
    "entity": Measure(("docid", "entity_id"), "linked"),
    "overlap": Measure((*EXTENT, "type"), match="overlap"),
    "overlap-mention": Measure(EXTENT, match="overlap"),
    "partial": Measure(EXTENT, match="partial"),
    "surface": Measure((*EXTENT, "type"), match="surface"),
    "strong_linked_mention_match": Measure(EXTENT, "linked"),
    "strong_nil_match": Measure(EXTENT, "nil"),
    "strong_typed_link_match": Measure((*EXTENT, "type", "entity_id"), "linked"),
    "strong_typed_nil_match": Measure((*EXTENT, "type"), "nil"),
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


def default_names(fields: frozenset[str] | None) -> tuple[str, ...]:
    """The measures that gold's fields call for, the primary one first."""
    return _DEFAULTS[fields or frozenset()]


def choose(names: Any, inputs: Inputs, notices: Notices) -> dict[str, Measure]:
    """The requested measures, or gold's defaults. An input's missing field never changes the primary one."""
    requested = named(names)
    measures = requested or named(default_names(inputs[0][1]))
    primary = next(iter(measures))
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
            notices.add("missing-field", file, message, count=len(lacking))
            measures = {name: measure for name, measure in measures.items() if name not in lacking}
    return measures
