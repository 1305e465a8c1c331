"""A layout to fill in, with the paths that could be each field, and comments that teach the syntax.

Every field is commented out, so a draft reads nothing until a person has chosen.
"""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from nereval.layouts.paths import Each, Path, Place, Step
from nereval.model.display import printable, width_of
from nereval.tasks.inspect.candidates import ON_DOCUMENT, ON_SPAN, Candidate, choices, reachable
from nereval.tasks.inspect.looks import are_sentences, is_id
from nereval.tasks.inspect.outline import Node
from nereval.tasks.inspect.plan import Plan, plan_for
from nereval.tasks.inspect.result import example_text

_WIDTH = 78
_LEAST_EXAMPLE = 8
_FROM_ABOVE = ("type", "entity_id", "score")
"""The fields that a span may share with the others in its list."""
_NOTES = {
    "docid": "The id that gold has too. Without one, documents pair by their order.",
    "tags": "A tag for each token. A layout with tags has no [spans].",
    "error": "A record with an error is a failed request, and predicts nothing.",
    "start": "Where a span is: start, with end, length or text.",
    "indices": "Or the list of all the positions that it covers.",
    "fragments": "Or a list of [start, end] pairs.",
    "base": "Added to the offsets. Take it only if they count from a section's start.",
    "type": 'Its type. One for all spans is written { value = "PER" }.',
}


def draft_for(root: Node, *, is_one_value: bool) -> str:
    """The TOML. `is_one_value` says that reading starts from a whole file, and not from each line or row."""
    plan = plan_for(root, is_one_value=is_one_value)
    parts = [_top(plan), _document(plan, is_one_value)]
    if not plan.has_tags:
        parts.append(_spans(plan))
    return "\n".join("".join(f"{line}\n" for line in part) for part in parts)


def _note(text: str) -> list[str]:
    return textwrap.wrap(printable(text), _WIDTH, initial_indent="# ", subsequent_indent="# ")


def _quoted(path: Path | str) -> str:
    """A TOML string. One with a control character needs escapes, which single quotes do not have."""
    text = str(path)
    if '"' in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in escaped) + '"'


def _with_example(line: str, example: Any) -> str:
    """An example for which there is no room is left to the table of paths."""
    start = f"{line:<34}  # "
    room = _WIDTH - width_of(start)
    return start + example_text(example, room) if room >= _LEAST_EXAMPLE else line


def _field(name: str, candidates: Sequence[Candidate], *, always: bool = False) -> Iterator[str]:
    """A field's note and choices. One that is `always` shown has dots for its path where none was found."""
    if name in _NOTES and (candidates or always):
        yield from _note(_NOTES[name])
    for candidate in candidates:
        yield _with_example(f"#{name} = {_quoted(candidate.path)}", candidate.values[0])
    if always and not candidates:
        yield f'#{name} = "..."'


def _way(start: Node, end: Node, *, first_items: bool = False) -> Path:
    """The path between two nodes, with `?` if a step may be absent."""
    nodes = end.lineage()[len(start.steps) + 1 :]
    steps: list[Step] = [
        0 if first_items and step is Each.ITEM else step for step in end.steps[len(start.steps) :]
    ]
    return Path(tuple(steps), optional=any(node.may_be_absent for node in nodes))


def _top(plan: Plan) -> Iterator[str]:
    yield from _note(
        "A draft. For each field that you need, remove the # from one of its lines. "
        "A path ends in ? if it may be absent, and each ^ goes up one level."
    )
    yield "version = 1"
    if plan.record.steps:
        yield from _note("The path to each record, which is a document or a part of one.")
        yield f"records = {_quoted(_way(plan.record.lineage()[0], plan.record))}"
    if plan.has_tags:
        return
    yield from _note("What offsets count: char, utf16 (as Java and JavaScript do), byte or token.")
    yield '#unit = "char"'
    yield from _note("Take this if an end is the last position in a span, not the one after it.")
    yield '#ends = "inclusive"'


def _document(plan: Plan, is_one_value: bool) -> Iterator[str]:
    record = plan.record
    levels = plan.levels()
    own = reachable(record, without=levels[-2] if len(levels) > 1 else None)
    found = choices(ON_DOCUMENT, lambda name: own)
    found["text"] = [one for one in found["text"] if not one.only_items or are_sentences(one.values)]
    if plan.span is record:
        # The record's other strings are most likely the span's own.
        found["text"] = ON_DOCUMENT["text"].shown(own)[:1]
        # The spans of one document have the same id, so no values give it away.
        found["docid"] = ON_DOCUMENT["docid"].named(own) or [one for one in own if is_id(one.values[0])][:2]
    if plan.span:
        found["tags"] = ON_DOCUMENT["tags"].shown(found["tags"])
    if record.keys:
        key = Candidate(Path(place=Place.KEY), record.keys)
        found["docid"] = [key, *(one for one in found["docid"] if one.path != key.path)]
    yield "[document]"
    has_file_as_id = is_one_value and not record.steps
    yield from _field("docid", found["docid"], always=not has_file_as_id)
    if has_file_as_id:
        yield '#docid = "@file"'.ljust(34) + "  # the file's name, less its extension"
    for name in ("text", "tokens", "tags", "error"):
        yield from _field(name, found[name])
    yield from _reply(plan, found["reply"])


def _reply(plan: Plan, candidates: Sequence[Candidate]) -> Iterator[str]:
    if plan.reply:
        yield from _note("A model's reply. The spans are in its JSON, and one that does not fit has failed.")
        yield f"reply = {_quoted(_way(plan.record, plan.reply, first_items=True))}"
    elif candidates and plan.span is None:
        yield from _note("A model's reply. The spans are then taken from its JSON, or by a pattern.")
        yield from _field("reply", candidates)


def _spans(plan: Plan) -> Iterator[str]:
    yield "[spans]"
    yield from _each(plan)
    found = _span_choices(plan)
    has_positions = bool(found["indices"] or found["fragments"])
    yield from _field("start", found["start"], always=not has_positions)
    yield from _field(
        "end", found["end"], always=not has_positions and not found["length"] and not found["text"]
    )
    for name in ("length", "indices", "fragments", "base"):
        yield from _field(name, found[name])
    if found["text"]:
        yield from _note("Its own text. Offsets are checked by it; without any, it is searched for.")
    yield from _field("text", found["text"])
    yield from _field("type", found["type"], always=True)
    yield from _field("entity_id", found["entity_id"])
    yield from _field("score", found["score"])
    yield from _note('To leave spans out, or to keep only some with where = { status = "ok" }:')
    for switch in [one.path for one in found["unless"] if not one.path.ups] or [Path(("rejected",))]:
        yield f"#unless = {{ {_quoted(switch)} = true }}"


def _each(plan: Plan) -> Iterator[str]:
    if plan.span is None:
        yield from _note("The path from a record to each span. No list here looks like one of spans.")
        yield '#each = "...[*]"'
        yield from _note("Or, for a reply in plain lines, a regular expression with named groups:")
        yield "#pattern = '^(?P<type>\\w+): (?P<text>.+)$'"
        return
    if plan.span is plan.record:
        yield from _note('Each record is one span. If it has a list of them, write each = "list[*]".')
        return
    start = plan.reply or plan.record
    rivals = [node for node in plan.rivals if start in node.lineage()]
    origin = "the reply's JSON" if plan.reply else "a record"
    if not rivals:
        yield from _note(f"The path from {origin} to each span. The paths below start from there.")
        yield f"each = {_quoted(_way(start, plan.span))}"
        return
    yield from _note(
        f"The path from {origin} to each span. The paths below start from the first of these. "
        "To read several lists, write a [[spans]] table for each."
    )
    for node in (plan.span, *rivals):
        yield f"#each = {_quoted(_way(start, node))}".ljust(34) + f"  # {node.count:,} found"


def _span_choices(plan: Plan) -> dict[str, list[Candidate]]:
    levels = plan.levels()
    own = reachable(levels[0]) if levels else []
    above = [reachable(level, ups, levels[ups - 1]) for ups, level in enumerate(levels) if ups]
    # The last level is the record, whose keys are about the document.
    groups = list(chain.from_iterable(above[:-1]))
    keys = [one for one in groups if one.path.place]
    reach = dict.fromkeys(_FROM_ABOVE, own + groups) | {"text": own + keys, "base": list(chain(*above))}
    found = choices(ON_SPAN, lambda name: reach.get(name, own))
    found["type"] += [key for key in keys if key not in found["type"]]
    return found | _settled_places(found, own)


def _settled_places(found: dict[str, list[Candidate]], own: list[Candidate]) -> dict[str, list[Candidate]]:
    """Where keys name one way to say where a span is, any other numbers are not proposed for another."""
    named = {name for name, clues in ON_SPAN.items() if clues.named(own)}
    if "start" in named and named & {"end", "length", "text"}:
        unwanted = {"end", "indices", "fragments"} - named
    elif named & {"indices", "fragments"}:
        unwanted = {"start", "end"} - named
    else:
        return {"end": [one for one in found["end"] if one not in found["start"][:1]]}
    return {name: [] for name in unwanted}
