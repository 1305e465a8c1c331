"""Entities that are marked in a text: `<PER>Ada</PER>`, `<ENAMEX TYPE="PER">Ada</ENAMEX>` or `[Ada](PER)`."""

import re
from collections import defaultdict
from typing import NamedTuple

from nereval.formats.shared.vocabulary import TYPE_ATTRIBUTES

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
    """Take the marks out of a text. They may nest. The time is in step with the length.

    >>> unmark("<ORG>Bank of [Oslo](LOC)</ORG> fell")[:2]
    ('Bank of Oslo fell', [(0, 12, 'ORG'), (8, 12, 'LOC')])
    """
    marks = list(_MARK.finditer(marked))
    partners, unpaired = _paired(marks)
    closings = set(partners.values())
    parts, places, taken, size = [], {}, 0, 0
    for index, mark in enumerate(marks):
        if index in partners or index in closings:
            parts.append(marked[taken : mark.start()])
            places[index] = size = size + len(parts[-1])
            taken = mark.end()
    text = "".join([*parts, marked[taken:]])
    spans, attributes = [], []
    for opening, closing in sorted(partners.items()):
        start, end = places[opening], places[closing]
        while start < end and text[start].isspace():
            start += 1
        while start < end and text[end - 1].isspace():
            end -= 1
        attributes.append(own := _attributes(marks[opening]))
        names = marks[closing]["label"], marks[closing]["entity"], *map(own.get, TYPE_ATTRIBUTES)
        spans.append((start, end, next(filter(None, names), marks[opening]["name"])))
    return Marked(text, spans, attributes, unpaired)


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
        if mark["bracket"] or (mark["name"] and not mark["slash"]):
            if not mark[0].endswith("/>") and (not _is_html(name) or "type" in _attributes(mark)):
                unclosed[name].append(index)
        elif unclosed[name]:
            opening = unclosed[name].pop()
            if mark["name"] or mark["label"] or mark["entity"]:
                partners[opening] = index
        elif (mark["name"] and not _is_html(name)) or mark["label"]:
            unpaired.append(mark[0])
    unclosed.pop("[", None)
    return partners, unpaired + [marks[index][0] for indexes in unclosed.values() for index in indexes]
