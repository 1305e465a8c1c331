"""The paths that could be each field of a layout, by their keys and their values.

These are proposals for a person to choose from. Nothing is read by them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nereval.files.xml_objects import TEXT
from nereval.formats.shared.contents import holds_links, is_number
from nereval.formats.shared.vocabulary import words_of
from nereval.layouts.paths import Each, Path, Place
from nereval.tasks.inspect import looks
from nereval.tasks.inspect.outline import Node

_MOST = 3
_DEEPEST = 6


@dataclass(frozen=True, slots=True)
class Candidate:
    """A path from some level, and the first values that it leads to."""

    path: Path
    values: Sequence[Any]
    words: tuple[str, ...] = ()
    """The words of its keys."""
    only_items: int = 0
    """How often it takes `[0]` of a list that has no more in the sample, and may have more elsewhere."""


def reachable(level: Node, ups: int = 0, without: Node | None = None) -> list[Candidate]:
    """What a path without a `*` leads to from a level, the nearest first. It does not enter `without`."""
    found = list(_below(level, Candidate(Path(ups=ups), ()), without))
    if level.keys:
        found.append(Candidate(Path(ups=ups, place=Place.KEY), level.keys))
    return sorted(found, key=lambda one: len(one.path.steps))


def _below(node: Node, way: Candidate, without: Node | None) -> Iterator[Candidate]:
    path = way.path
    if values := [value for value in node.values if value != ""]:
        # In XML every child is in a list, so the text of an only child is as good as an attribute.
        yield replace(way, values=values, only_items=max(way.only_items - (node.step == TEXT), 0))
    if len(path.steps) == _DEEPEST or (node.is_reply and path.steps):
        return
    for child in node.children:
        is_only_item = child.step is Each.ITEM and node.longest == 1
        step = 0 if is_only_item else child.step
        if child is without or step is None or isinstance(step, Each):
            continue
        is_optional = path.optional or child.may_be_absent or (is_only_item and not all(node.values))
        further = replace(path, steps=(*path.steps, step), optional=is_optional)
        words = _words_after(way.words, child)
        yield from _below(child, Candidate(further, (), words, way.only_items + is_only_item), without)


def _words_after(words: tuple[str, ...], node: Node) -> tuple[str, ...]:
    """A key's own words, and those above a key that says little. A tuple's numbers are a start and an end."""
    if isinstance(node.step, str) and node.step != TEXT:
        own = tuple(words_of(node.step))
        return (*words, *own) if own in (("name",), ("value",), ("id",)) else own
    if isinstance(node.step, int) and node.parent:
        numbers = [one for one in node.parent.children if one.values and all(map(looks.is_whole, one.values))]
        if node in numbers[:2] and len(numbers) > 1:
            return ("start",) if node is numbers[0] else ("end",)
    return words


@dataclass(frozen=True, slots=True)
class Clues:
    """How a field's path is known."""

    words: str
    """The words that its key often has, the most telling first."""
    fits: Callable[[Any], bool]
    """What each of its values must be."""
    shows: Callable[[Sequence[Any]], bool] | None = None
    """Whether its values suggest it under any other key."""
    never: str = ""
    """Words that its key does not have: `end_offset` is no start."""
    may_take_only_item: bool = True

    def named(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Those whose keys name the field. `start` ranks above `start_time`, and both above `offset`."""
        ranked = []
        for one in filter(self._allows, candidates):
            if places := [at for at, word in enumerate(self.words.split()) if word in one.words]:
                ranked.append(((one.path.ups, places[0], len(one.words)), one))
        return [one for _, one in sorted(ranked, key=lambda pair: pair[0])]

    def shown(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Those whose values speak for the field."""
        return [one for one in candidates if self.shows and self._allows(one) and self.shows(one.values)]

    def _allows(self, one: Candidate) -> bool:
        if one.only_items and not self.may_take_only_item:
            return False
        return set(one.words).isdisjoint(self.never.split()) and all(map(self.fits, one.values))


_STARTS = "start begin offset first from left position pos index idx"
_ENDS = "end stop last to right"
_LENGTHS = "length len size"
ON_SPAN = {
    "start": Clues(_STARTS, looks.is_whole, bool, f"{_ENDS} {_LENGTHS} id", may_take_only_item=False),
    "end": Clues(_ENDS, looks.is_whole, bool, "start begin id", may_take_only_item=False),
    "length": Clues(_LENGTHS, looks.is_whole, may_take_only_item=False),
    "indices": Clues(
        "index indices indexes positions tokens ids", looks.is_list_of_numbers, looks.have_items
    ),
    "fragments": Clues("offsets fragments spans ranges", looks.is_list_of_pairs, looks.have_items),
    "type": Clues(
        "type label labels category class tag ner kind types",
        looks.is_id,
        looks.are_types,
        "chunk time annotator user",
    ),
    "text": Clues(
        "text mention surface phrase quote chunk content word value string name match",
        looks.is_string,
        looks.are_not_numbers,
        "id type label",
    ),
    "entity_id": Clues(
        "qid wikidata cui uri kb mid wikipedia wiki link concept identifier url",
        looks.is_id,
        lambda values: holds_links("", [str(value).strip() for value in values]),
    ),
    "score": Clues("score confidence probability prob conf", is_number, looks.are_fractions),
    "base": Clues(_STARTS, looks.is_whole, None, f"{_ENDS} {_LENGTHS} id", may_take_only_item=False),
    "unless": Clues("rejected deleted", looks.is_true_or_false, bool),
}
ON_DOCUMENT = {
    "docid": Clues(
        "docid doc id pmid uid guid key file filename name title",
        looks.is_id,
        looks.are_ids,
        may_take_only_item=False,
    ),
    "text": Clues(
        "text content sentence sent body document string input passage",
        looks.is_string,
        looks.are_sentences,
        "id",
    ),
    "tokens": Clues("tokens words token sentence", looks.is_list_of_tokens, looks.are_tokens),
    "tags": Clues("ner tags labels bio iob", looks.is_list_of_tags, looks.are_tags, "pos chunk"),
    "error": Clues("error exception", lambda value: True),
    "reply": Clues("response reply completion output answer generated prediction", looks.is_string),
}


def choices(
    fields: Mapping[str, Clues], reach: Callable[[str], list[Candidate]]
) -> dict[str, list[Candidate]]:
    """For each field, its best candidates. Values alone count where no key speaks for the field."""
    named = {name: clues.named(reach(name)) for name, clues in fields.items()}
    taken = [found[0].path for found in named.values() if found]
    best = {}
    for name, clues in fields.items():
        shown = [one for one in clues.shown(reach(name)) if one not in named[name]]
        free = [one for one in shown if one.path not in taken]
        if name == "type":
            # A wrong type is the commonest misreading, so all that could be it are shown.
            best[name] = [*named[name], *free] or shown
            taken += [one.path for one in best[name][:1]]
        else:
            best[name] = named[name] or free
    return {name: found[:_MOST] for name, found in best.items()}
