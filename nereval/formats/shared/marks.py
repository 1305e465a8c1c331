"""Entities that are marked in a text: `<PER>Ada</PER>`, `<ENAMEX TYPE="PER">Ada</ENAMEX>` or `[Ada](PER)`."""

import re
from collections import defaultdict
from typing import NamedTuple

from nereval.formats.shared.vocabulary import TYPE_ATTRIBUTES

# A mark is an opening or closing tag, `[`, or `]`. After `]` may come `(PER)`, or Rasa's `{"entity": "PER"}`.
_MARK = re.compile(
    r"<(?P<slash>/)?(?P<name>[^\W\d][\w.:-]{0,60}+)(?P<attributes>\s[^<>]{0,500}+)?>"
    r"|(?P<bracket>\[)|\](?:\((?P<label>[^\W\d][\w -]{0,60}+)(?::(?!//)[^()\n]{0,200}+)?\)"
    r"""|\{[^{}\n]{0,200}?"entity":\s*"(?P<entity>[^"\n]{1,60}+)"[^{}\n]{0,200}+\})?"""
)
_ATTRIBUTE = re.compile(r"""(?<![\w:-])(?P<name>[\w:-]++)\s*=\s*(?P<value>"[^"]*"|'[^']*'|[^\s"']+)""")
_is_html = re.compile(
    r"[abiups]|br|em|li|[uo]l|t[dhr]|h[1-6]|div|img|pre|su[bp]|code|span|body|html|strong"
).fullmatch


class Marked(NamedTuple):
    """A text without its marks."""

    text: str
    spans: list[tuple[int, int, str]]
    attributes: list[dict[str, str]]
    """Each span's, by their names in lower case."""
    unpaired: list[str]
    """Tags that never close or never opened. They stay in the text, since `<URL>` may be a word of it."""


def unmark(marked: str) -> Marked:
    """Take the marks out of a text. They may nest. The time is linear in the length.

    >>> unmark("<ORG>Bank of [Oslo](LOC)</ORG> fell")[:2]
    ('Bank of Oslo fell', [(0, 12, 'ORG'), (8, 12, 'LOC')])
    """
    marks = list(_MARK.finditer(marked))
    partners, unpaired = _paired(marks)
    text, offsets = _without(marked, marks, {*partners, *partners.values()})
    spans, attributes = [], []
    for opening, closing in sorted(partners.items()):
        start, end = _trimmed(text, offsets[opening], offsets[closing])
        attributes.append(_attributes(marks[opening]))
        spans.append((start, end, _type(marks[opening], marks[closing], attributes[-1])))
    return Marked(text, spans, attributes, unpaired)


def _without(marked: str, marks: list[re.Match[str]], removed: set[int]) -> tuple[str, dict[int, int]]:
    """The text without the marks at some indexes, and where in that text each of them was."""
    parts = []
    offsets = {}
    taken = 0
    length = 0
    for index in sorted(removed):
        part = marked[taken : marks[index].start()]
        parts.append(part)
        length += len(part)
        offsets[index] = length
        taken = marks[index].end()
    parts.append(marked[taken:])
    return "".join(parts), offsets


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def _type(opening: re.Match[str], closing: re.Match[str], attributes: dict[str, str]) -> str:
    """What follows the brackets, else an attribute such as `type`, else a span's class or the tag's name."""
    stated = (closing["label"], closing["entity"], *map(attributes.get, TYPE_ATTRIBUTES))
    return next(filter(None, stated), _class_of_span(opening) or opening["name"])


def _class_of_span(tag: re.Match[str]) -> str:
    """The `PER` of `<span class="PER">`. Any other element's class is a matter of style."""
    is_span = tag["name"] in ("span", "SPAN")
    return _attributes(tag).get("class", "").strip() if is_span else ""


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    return {
        one["name"].lower(): one["value"].strip("\"'") for one in _ATTRIBUTE.finditer(tag["attributes"] or "")
    }


def _paired(marks: list[re.Match[str]]) -> tuple[dict[int, int], list[str]]:
    """The closing mark of each opening one, and the tags that have no partner."""
    partners: dict[int, int] = {}
    unclosed: defaultdict[str, list[int]] = defaultdict(list)
    unpaired = []
    for index, mark in enumerate(marks):
        name = mark["name"] or "["
        is_opening = mark["bracket"] or (mark["name"] and not mark["slash"])
        if is_opening:
            # An empty element has no closing tag.
            if not mark.group().endswith("/>"):
                unclosed[name].append(index)
        elif unclosed[name]:
            opening = unclosed[name].pop()
            # Brackets that no type follows are part of the text.
            has_type = mark["name"] or mark["label"] or mark["entity"]
            if has_type and _could_open_an_entity(marks[opening]):
                partners[opening] = index
        elif _could_close_an_entity(mark):
            unpaired.append(mark.group())
    unclosed.pop("[", None)
    for indexes in unclosed.values():
        unpaired += [marks[index].group() for index in indexes if _could_open_an_entity(marks[index])]
    return partners, unpaired


def _could_open_an_entity(mark: re.Match[str]) -> bool:
    """An HTML tag without a type marks nothing."""
    return not _is_html(mark["name"] or "[") or "type" in _attributes(mark) or bool(_class_of_span(mark))


def _could_close_an_entity(mark: re.Match[str]) -> bool:
    if mark["name"]:
        return not _is_html(mark["name"])
    return bool(mark["label"])
