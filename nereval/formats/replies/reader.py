"""A reply as span records: from JSON that is bare, fenced or amid prose, or from marks in the text."""

import operator
import re
from contextlib import suppress
from typing import Any

import orjson

from nereval.formats.replies.envelopes import content_of
from nereval.formats.replies.items import ANSWER_KEYS, Item, items_in, maps_strings, pairs_of
from nereval.formats.replies.values import Pairs, UnparsedError, values_in, with_dicts
from nereval.formats.shared.marks import unmark
from nereval.model.reply import Reply

_AROUND_THE_ANSWER = re.compile(
    r"</?(?:answer|tool_call|function_call|output|result|response|entities|json|s|pad)>|<\|\w{1,30}\|>"
)
_HALF_A_MARK = re.compile(r"</?\w*$|\]\(\w*$|\[[^\[\]]*$")
_REASONING = re.compile(r"<(/?)(?:think|thinking|thought|reasoning|analysis|scratchpad)>")
_LABELLED_AND_EMPTY = re.compile(r"\b(\w++)[*`]*+ ?[:=][ *`]*+(?:\[\]|\{\})")
_LABELLED_OR_BULLETED = re.compile(r"""(?:[:=]|^ *+[-*] )[ *`'"\[]*+\w""", re.MULTILINE)
_EMPTY = r"(?:\[\s*+\]|\{\s*+\})"
_EMPTY_ANSWER = re.compile(rf"^[ *`]*+(?:\[\]|\{{\}})|(?:^|[:=])[ *`]*+{_EMPTY}[ *`.\r]*+$", re.MULTILINE)
_OPENS_AS_JSON = re.compile(r"""[\[\s]*+[{'"]""")
_LANGUAGE_OF_A_BLOCK = re.compile(r"^(?:\w*\r?\n|json)")
_MOST_REPEATS = 20
"""How many times its own length the strings of a reply's nested marks may add up to."""


def read_reply(value: Any) -> tuple[list[Item], Reply]:
    """What a reply names, and the reply. One that fails names nothing."""
    try:
        value = content_of(value)
        if value is None:
            raise UnparsedError("there is none")
        return _read_text(value) if isinstance(value, str) else _read_values([value], written_reply(value))
    except UnparsedError as error:
        return [], Reply(written_reply(value), fault=str(error))


def written_reply(value: Any) -> str:
    """A reply as a text, whatever it was logged as."""
    try:
        return value if isinstance(value, str) else orjson.dumps(value, default=str).decode()
    except orjson.JSONEncodeError:
        return ascii(value)


def _read_text(written: str) -> tuple[list[Item], Reply]:
    answer = _answer_in(written)
    items, marked = _read_marks(answer, written)
    # A text with marks may have brackets of its own, and JSON may have marks in its strings.
    if items and not _OPENS_AS_JSON.match(answer):
        return items, marked
    try:
        values = list(values_in(answer))
    except UnparsedError:
        if items and answer.startswith(("'", '"')):
            return items, marked
        raise
    if not values:
        return items, marked
    if answer.endswith(","):
        raise UnparsedError("cut off")
    if (inner := _inside_envelopes(values)) is not None:
        return _read_text(inner)
    items, reply = _read_values(values, written)
    if not items and _is_more_than_empty_lists(answer):
        raise UnparsedError("a list that is not JSON")
    _refuse_brackets_amid_prose(values, answer)
    return items, reply


def _after_reasoning(written: str) -> str:
    *reasoning, answer = _REASONING.split(written)
    is_reasoning_closed = not reasoning or reasoning[-1] == "/"
    if not is_reasoning_closed:
        raise UnparsedError("cut off")
    return answer


def _answer_in(written: str) -> str:
    """What follows a reply's reasoning, and of that only the code blocks, if it has any."""
    answer = _after_reasoning(written)
    blocks = [_LANGUAGE_OF_A_BLOCK.sub("", block) for block in answer.split("```")[1::2]]
    return _AROUND_THE_ANSWER.sub("", "\n".join(blocks) or answer).strip()


def _inside_envelopes(values: list[Any]) -> str | None:
    """The answer, where the text is that of an API's whole response or of calls of tools."""
    outer = with_dicts(values)
    inner = list(map(content_of, outer))
    if all(map(operator.is_, outer, inner)):
        return None
    if None in inner:
        raise UnparsedError("there is none")
    return "\n".join(map(written_reply, inner))


def _is_more_than_empty_lists(answer: str) -> bool:
    """Whether its empty lists are only parts of a listing, as in `PER: Ada` and `ORG: []`."""
    labels = {label.lower() for label in _LABELLED_AND_EMPTY.findall(answer)}
    rest = _LABELLED_AND_EMPTY.sub("", answer)
    return bool(labels) and labels.isdisjoint(ANSWER_KEYS) and _LABELLED_OR_BULLETED.search(rest) is not None


def _refuse_brackets_amid_prose(values: list[Any], answer: str) -> None:
    """Empty brackets are an answer only where they open a line, or end one after a label."""
    if not any(values) and not _EMPTY_ANSWER.search(answer):
        raise UnparsedError("empty brackets amid prose")


def _read_marks(answer: str, written: str) -> tuple[list[Item], Reply]:
    found = unmark(answer)
    spans = [(start, end, kind) for start, end, kind in found.spans if start < end]
    if sum(end - start for start, end, _ in spans) > _MOST_REPEATS * len(answer):
        raise UnparsedError("nested too deeply")
    if {"entity", "type"} <= {kind for _, _, kind in spans}:
        raise UnparsedError("XML with an element for each field")
    unpaired = (*dict.fromkeys(found.unpaired), *_HALF_A_MARK.findall(answer[-80:]))
    marks = tuple((start, end) for start, end, _ in spans)
    items = [{"text": found.text[start:end], "type": kind} for start, end, kind in spans]
    return items, Reply(written, unmarked=found.text, marks=marks, unpaired=unpaired)


def _read_values(values: list[Any], written: str) -> tuple[list[Item], Reply]:
    is_one_value = len(values) == 1
    if is_one_value and (marked := _marked_text_in(values[0])):
        return _read_marks(marked, written)
    return _items_of(values), Reply(written, may_be_reversed=is_one_value and maps_strings(values[0]))


def _marked_text_in(value: Any) -> str | None:
    """The text with marks that is an object's only value, as in `{"output": "<PER>Ada</PER> left"}`."""
    pairs = pairs_of(value) or []
    if len(pairs) != 1:
        return None
    [(_, only)] = pairs
    return only if isinstance(only, str) and unmark(only).spans else None


def _items_of(values: list[Any]) -> list[Item]:
    """Objects of one entity each add up. Of whole answers that differ, none can be chosen."""
    answers = [found for value in values if (found := list(items_in(value)))]
    if all(isinstance(value, Pairs) for value in values) and all(len(answer) == 1 for answer in answers):
        items = [item for [item] in answers]
        if not _are_whole_answers(values, items):
            return items
    if any(answer != answers[0] for answer in answers):
        raise UnparsedError("several answers that differ")
    return answers[0] if answers else []


def _are_whole_answers(objects: list[Pairs], items: list[Item]) -> bool:
    """Whether objects have a list of entities each, or list the same string by type more than once."""
    keys = {key.lower() for pairs in objects for key, value in pairs if isinstance(value, list)}
    strings = [item["text"] for item in items]
    return not keys.isdisjoint(ANSWER_KEYS) or (bool(keys) and len(set(strings)) < len(strings))


def named_strings(value: Any, kind: str | None = None) -> set[tuple[str | None, str | None]]:
    """The strings that a value names if it is a reply, each with its type or else with `kind`."""
    items, _ = read_reply(value)
    return {(item["text"], item["type"] or kind) for item in items}


def reply_json(value: Any) -> list[Any]:
    """The lists and objects that a reply gives as its answer. One that gives none raises `UnparsedError`."""
    content = _content(value)
    if not isinstance(content, str):
        return [content]
    answer = _answer_in(content)
    values = list(values_in(answer))
    if not values:
        raise UnparsedError("no JSON")
    if answer.endswith(","):
        raise UnparsedError("cut off")
    if (inner := _inside_envelopes(values)) is not None:
        return reply_json(inner)
    _refuse_brackets_amid_prose(values, answer)
    return list(with_dicts([value for value in values if value] or values))


def reply_text(value: Any) -> str:
    """What the model wrote after any reasoning, with plain line ends. A failed one raises `UnparsedError`."""
    written = written_reply(_content(value))
    if _OPENS_AS_JSON.match(written):
        # An API's whole answer may have been logged as text.
        values: list[Any] = []
        with suppress(UnparsedError):
            values = list(values_in(written))
        written = _inside_envelopes(values) or written
    return _after_reasoning(written).replace("\r\n", "\n")


def _content(value: Any) -> Any:
    content = content_of(value)
    if content is None:
        raise UnparsedError("there is none")
    return content
