"""What each path of an input is read as."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from nereval.formats.shared.vocabulary import TOKEN_NAMES, normal
from nereval.formats.stated.levels import Steps
from nereval.layouts.model import Layout, way_to_records
from nereval.layouts.paths import Each, Path, spelt
from nereval.model.annotations import Provenance
from nereval.tasks.inspect.outline import Node, covers

UNREAD = "unread"
HARMLESS = "harmless"
_WAYS = {"records": "records", "spans.each": "spans"}
"""The keys whose paths lead on to other paths, each with its role."""
_ON_SPANS = ("start", "end", "span", "type", "entity_id", "score", "votes", "candidates")
_FOR_DETECTED = {"documents": "records", "response": "reply"}


@dataclass(frozen=True, slots=True)
class Use:
    """One of a layout's paths, with its steps from where reading starts."""

    key: str
    written: Path
    steps: Steps

    @property
    def role(self) -> str:
        return _WAYS.get(self.key) or self.key.partition(".")[2]

    def ends_at(self, node: Node) -> bool:
        return len(self.steps) == len(node.steps) and self._passes(node)

    def leads_through(self, node: Node) -> bool:
        return len(self.steps) > len(node.steps) and self._passes(node)

    def _passes(self, node: Node) -> bool:
        return all(map(covers, self.steps, node.steps))


def uses_in(layout: Layout) -> Iterator[Use]:
    """Every path of a layout that leads to a value in the file."""
    to_records = way_to_records(layout)
    if layout.records:
        yield Use("records", to_records, to_records.steps)
    levels = _levels_below([()], to_records)
    document = [
        use for name, path in layout.document.paths() for use in _use(f"document.{name}", path, levels)
    ]
    yield from document
    replies = [[*levels, use.steps] for use in document if use.key == "document.reply"]
    for above in replies or [levels]:
        for table in layout.spans:
            if table.pattern:
                continue
            if table.each:
                yield from _use("spans.each", table.way(), above)
            for name, path in table.paths():
                yield from _use(f"spans.{name}", path, _levels_below(above, table.way()))


def _use(key: str, path: Path, levels: list[Steps]) -> Iterator[Use]:
    if path.place is None:
        yield Use(key, path, levels[-1 - path.ups] + path.steps)


def _levels_below(levels: list[Steps], way: Path) -> list[Steps]:
    """Some levels, and those that `records` or `each` adds: one for each `*`, and one for where it ends."""
    start = levels[-1 - way.ups]
    ends = [at for at, step in enumerate(way.steps, 1) if isinstance(step, Each) or at == len(way.steps)]
    return [*levels, *(start + way.steps[:end] for end in ends)]


def roles_under(uses: list[Use], root: Node, provenance: Provenance) -> dict[Node, str | None]:
    """The roles where a layout says how the input was read. A path that only leads to others has none."""
    roles: dict[Node, str | None] = {}
    is_on_the_way: dict[Node | None, bool] = {None: True}
    for node in root.walk():
        is_on_the_way[node] = any(use.leads_through(node) for use in uses)
        own = [use.role for use in uses if use.ends_at(node)]
        if own and all(role.startswith("meta.") for role in own) and _is_suspect(node, provenance):
            roles[node] = UNREAD  # It is kept as a string, and what it says is not scored.
        elif own:
            roles[node] = ", ".join(dict.fromkeys(own))
            is_on_the_way[node] |= set(own) <= set(_WAYS.values())
        elif is_on_the_way[node] or node.parent is None:
            roles[node] = None
        elif _is_suspect(node, provenance):
            roles[node] = UNREAD
        else:
            roles[node] = HARMLESS if is_on_the_way[node.parent] else _inherited(roles[node.parent], node)
    return roles


def _inherited(role: str | None, node: Node) -> str | None:
    """The role of a part of a value that is read, or left, as a whole. Of a token, only its text is read."""
    if role == "tokens" and isinstance(node.step, str) and normal(node.step) not in TOKEN_NAMES:
        return HARMLESS
    return role


def roles_by_name(root: Node, provenance: Provenance) -> dict[Node, str | None]:
    """The roles for a format that no layout can say, from the keys that its reader names.

    A path of which the reader says nothing has no role, since the format's own rules may or may not read it.
    """
    fields = _nodes_of_fields(root, provenance.fields)
    names = Counter(node.step for node in root.walk())
    roles: dict[Node, str | None] = {}
    for node in root.walk():
        above = roles[node.parent] if node.parent else None
        if above in (UNREAD, HARMLESS):
            roles[node] = above
        elif node in fields:
            roles[node] = fields[node]
        elif _is_suspect(node, provenance):
            roles[node] = UNREAD
        elif node.step in provenance.unread and names[node.step] == 1:
            roles[node] = HARMLESS
        else:
            roles[node] = None
    return roles


def _nodes_of_fields(root: Node, fields: Mapping[str, str]) -> dict[Node, str]:
    """A reader names keys without their paths. A span's is within its list, and a document's is outermost."""
    lists = _outermost(root, fields.get("spans"))
    found = {}
    for name, key in fields.items():
        nodes = _outermost(lists[0] if lists and name in _ON_SPANS else root, key)
        if len(nodes) == 1:
            found[nodes[0]] = _FOR_DETECTED.get(name, name)
    return found


def _outermost(top: Node, key: str | None) -> list[Node]:
    named = [node for node in top.walk() if node.steps and node.step == key]
    depth = min((len(node.steps) for node in named), default=0)
    return [node for node in named if len(node.steps) == depth]


def _is_suspect(node: Node, provenance: Provenance) -> bool:
    """Under a layout, a suspect is named by its whole path. Otherwise it is named by its last keys."""
    if provenance.layout:
        return any(suspect.key == spelt(node.steps) for suspect in provenance.suspects)
    if node.keys:
        return any(suspect.key in node.keys for suspect in provenance.suspects)
    dotted = "".join(f".{step}" for step in node.steps if isinstance(step, str))
    names = (suspect.key.removeprefix("column ") for suspect in provenance.suspects)
    return isinstance(node.step, str) and any(dotted.endswith(f".{name}") for name in names)
