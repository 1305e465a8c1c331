"""neleval's `aggregator:filter:key`, its names for some of those, and its groups."""

import re

from nereval.measures.alignment import CLUSTER, Measure, Over
from nereval.measures.clustering import CLUSTERING
from nereval.measures.exact import EXACT
from nereval.measures.shared_length import SHARED_LENGTH
from nereval.model.problems import InputError, brief, choice
from nereval.model.span import EXTENT, IDENTITY
from nereval.model.span_table import ATTRIBUTES

_AGGREGATORS = {"sets": EXACT, **CLUSTERING, **SHARED_LENGTH}
_FILTERS: dict[str, Over] = {"None": "all", "is_linked": "linked", "is_nil": "nil", "is_first": "first"}
KEYS = {"span": EXTENT, "kbid": ("entity_id",), "eid": (CLUSTER,)} | {
    name: (name,) for name in (*EXTENT, "type")
}


def parse(name: str) -> Measure:
    """A key that is none of `KEYS` is one of a JSON type cell's."""
    parts = re.fullmatch(r"(?P<aggregator>[^:]+):(?P<filter>[^:]*):(?P<key>\w+(?:\+\w+)*)", name)
    if not parts:
        cause = f"the measure {brief(name)} is not an aggregator, a filter and a key."
        raise InputError(cause, "Write them as in b_cubed:is_nil:span+type.")
    try:
        matching = choice("aggregator", parts["aggregator"], _AGGREGATORS)
        over = choice("filter", parts["filter"] or "None", _FILTERS)
    except InputError as error:
        raise InputError(f"the measure {brief(name)}: {error.cause}", error.remedy) from None
    fields = {field for key in parts["key"].split("+") for field in KEYS.get(key, [f"{ATTRIBUTES}.{key}"])}
    if matching in SHARED_LENGTH.values() and not fields.issuperset(EXTENT):
        raise InputError(
            f"the measure {brief(name)} compares overlaps without offsets.", "Add span to its key."
        )
    return Measure(
        (*(field for field in IDENTITY if field in fields), *sorted(fields.difference(IDENTITY))),
        matching,
        over,
    )


NAMES = {
    "strong_mention_match": "sets:None:span",
    "strong_typed_mention_match": "sets:None:span+type",
    "strong_linked_mention_match": "sets:is_linked:span",
    "strong_link_match": "sets:is_linked:span+kbid",
    "strong_nil_match": "sets:is_nil:span",
    "strong_all_match": "sets:None:span+kbid",
    "strong_typed_link_match": "sets:is_linked:span+type+kbid",
    "strong_typed_nil_match": "sets:is_nil:span+type",
    "strong_typed_all_match": "sets:None:span+type+kbid",
    "entity_match": "sets:is_linked:docid+kbid",
    **{name: f"{name}:None:span" for name in ("muc", "b_cubed", "pairwise", "entity_ceaf", "mention_ceaf")},
    "b_cubed_plus": "b_cubed:None:span+kbid",
    "mention_ceaf_plus": "mention_ceaf:None:span+kbid",
    "typed_mention_ceaf": "mention_ceaf:None:span+type",
    "typed_mention_ceaf_plus": "mention_ceaf:None:span+type+kbid",
}
_TAC09 = ("strong_link_match", "strong_nil_match", "strong_all_match")
_TAC11 = (*_TAC09, "b_cubed", "b_cubed_plus")
_CORNOLTI = ("strong_linked_mention_match", "strong_link_match", "entity_match")
GROUPS = {
    "tac09": _TAC09,
    "tac11": _TAC11,
    "tac14": (
        *_TAC11,
        *("strong_mention_match", "strong_typed_mention_match", "strong_typed_all_match"),
        *("mention_ceaf", "typed_mention_ceaf"),
    ),
    "cornolti": _CORNOLTI,
    "hachey": (*_CORNOLTI, "strong_mention_match"),
    "luo": ("muc", "b_cubed", "mention_ceaf", "entity_ceaf"),
    "tmp": ("mention_ceaf", "entity_ceaf", "pairwise"),
    "all-tagging": tuple(name for name, written in NAMES.items() if written.startswith("sets")),
    "all-coref": tuple(name for name, written in NAMES.items() if not written.startswith("sets")),
    "all": tuple(NAMES),
}
