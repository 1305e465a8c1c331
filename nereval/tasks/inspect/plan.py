"""Where an unread input seems to have its records, their replies and their spans."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from nereval.formats.shared.vocabulary import words_of
from nereval.layouts.paths import Each
from nereval.tasks.inspect.candidates import ON_DOCUMENT, ON_SPAN, Candidate, reachable
from nereval.tasks.inspect.outline import Node

_MOST_RIVALS = 3
_LIST_WORDS = ("mention", "span", "annot", "ents", "pred", "label")
"""How the words in the key of a list of spans often begin."""

# What makes a level look like spans. The points add up.
_HAS_OFFSETS = 6
_HAS_NUMBERS = 3
_HAS_STRING = 1
_HAS_TYPE = 2
_HAS_USUAL_NAME = 1
_NAMES_ENTITIES = 2
_NEAR_ENOUGH = 2
"""A list with so many points fewer than the best is still shown as a choice."""


@dataclass(frozen=True, slots=True)
class Plan:
    """The levels of a draft."""

    record: Node
    span: Node | None
    reply: Node | None = None
    rivals: Sequence[Node] = ()
    """Other lists of the record that look like spans."""
    has_tags: bool = False
    """The records have lists of tags in place of spans."""

    def levels(self) -> list[Node]:
        """The levels from the span up to the record. One `^` leads from each to the next."""
        lineage = self.span.lineage()[len(self.record.steps) :] if self.span else []
        return [node for node in reversed(lineage) if _is_level(node) or node is self.reply]


def plan_for(root: Node, *, is_one_value: bool) -> Plan:
    """`is_one_value` says that reading starts from a whole file, and not from each line or row."""
    levels = [node for node in root.walk() if _is_level(node) and not (node is root and is_one_value)]
    points = {node: _points(node) for node in levels}
    # Of two with the same points the inner comes first, since the outer would read only one of its items.
    ranked = sorted(filter(points.get, levels), key=lambda node: (-points[node], -len(node.steps)))
    ranked = [node for node in ranked if not _only_holds_spans(node, ranked)]
    with_tags = [node for node in levels if ON_DOCUMENT["tags"].shown(reachable(node))]
    if with_tags and not (ranked and points[ranked[0]] >= _HAS_OFFSETS):
        return Plan(with_tags[0], None, has_tags=True)
    if not ranked:
        return Plan(levels[0] if levels else root, None)
    span = ranked[0]
    record = _record_of(span, is_one_value)
    near = [node for node in ranked[1:] if points[node] >= points[span] - _NEAR_ENOUGH]
    between = span.lineage()[len(record.steps) + 1 : -1]
    return Plan(record, span, next(filter(_is_reply, between), None), _rivals(near, record, span))


def _rivals(levels: Sequence[Node], record: Node, span: Node) -> list[Node]:
    return [node for node in levels if _is_below(node, record) and _are_apart(node, span)][:_MOST_RIVALS]


def _is_level(node: Node) -> bool:
    return node.parent is None or isinstance(node.step, Each)


def _is_below(node: Node, other: Node) -> bool:
    return other in node.lineage()[:-1]


def _are_apart(node: Node, other: Node) -> bool:
    return not _is_below(node, other) and not _is_below(other, node)


def _key_words(node: Node) -> list[str]:
    return [word for step in node.steps if isinstance(step, str) for word in words_of(step)]


def _points(level: Node) -> int:
    """How much the values at a level look like spans. 0 is not at all."""
    own = reachable(level)
    has_keys_above = any(node.keys for node in level.lineage())
    has_type = has_keys_above or bool(ON_SPAN["type"].named(own) or ON_SPAN["type"].shown(own))
    for_name = _points_for_name(level)
    may_list_strings = bool(level.steps) and (for_name or has_keys_above or (has_type and len(own) > 2))
    points = _points_for_offsets(own)
    if not points and may_list_strings and ON_SPAN["text"].shown(own):
        points = _HAS_STRING
    if not points:
        return 0
    return points + for_name + (_HAS_TYPE if has_type else 0)


def _points_for_offsets(own: Sequence[Candidate]) -> int:
    named = {name for name, clues in ON_SPAN.items() if clues.named(own)}
    if named & {"indices", "fragments"} or ("start" in named and named & {"end", "length", "text"}):
        return _HAS_OFFSETS
    return _HAS_NUMBERS if len(ON_SPAN["start"].shown(own)) > 1 else 0


def _points_for_name(level: Node) -> int:
    words = _key_words(level)
    if any(word.startswith(("entit", "ner")) for word in words):
        return _NAMES_ENTITIES
    return _HAS_USUAL_NAME if any(word.startswith(_LIST_WORDS) for word in words) else 0


def _only_holds_spans(node: Node, ranked: Sequence[Node]) -> bool:
    """A record's numbers and text may pass for a span's, but not beside a list of spans."""
    own = reachable(node)
    has_place = any(ON_SPAN[name].named(own) for name in ("start", "indices", "fragments"))
    return not has_place and any(
        _is_below(other, node) and _points(other) >= _points(node) for other in ranked
    )


def _is_reply(node: Node) -> bool:
    """A model's JSON may be well-formed throughout the sample, and fail later."""
    has_name = not set(ON_DOCUMENT["reply"].words.split()).isdisjoint(_key_words(node))
    return node.is_reply or ("string" in node.kinds and has_name)


def _record_of(span: Node, is_one_value: bool) -> Node:
    """The outermost level with a text, or else with an id, or else the outermost of which there are many."""
    levels = list(filter(_is_level, span.lineage()))
    own = {node: reachable(node, without=inner) for node, inner in pairwise(levels)}
    # What has a type is a group of mentions, and its text and id are not a document's.
    above = [node for node in own if node.parent is None or not ON_SPAN["type"].named(own[node])]
    many = [node for node in above if node.steps or node.count > 1 or not is_one_value]
    with_text = [node for node in above if _has_text(own[node])]
    with_id = [
        node for node in many if any("id" in one.words for one in ON_DOCUMENT["docid"].named(own[node]))
    ]
    if found := with_text or with_id or many:
        return found[0]
    ids = ON_DOCUMENT["docid"].named(reachable(span))
    names_its_document = any({"doc", "docid", "document"} & set(one.words) for one in ids)
    return span if names_its_document else levels[0]


def _has_text(own: Sequence[Candidate]) -> bool:
    return bool(ON_DOCUMENT["text"].named(own) or ON_DOCUMENT["tokens"].named(own))
