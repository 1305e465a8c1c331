"""Which of a document's unread keys could hold annotations."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from types import NoneType
from typing import Any

from nereval.formats.detection.lists import OtherKey
from nereval.formats.replies.reader import named_strings, read_reply
from nereval.formats.shared.cells import parse_cell
from nereval.formats.shared.contents import (
    are_chunks,
    are_prodigy_answers,
    holds_records,
    holds_spans,
    is_list,
    types_in,
)
from nereval.formats.shared.vocabulary import CLASS_LISTS, is_harmless_on_document, names_an_answer, normal
from nereval.model.columns import present, rows_where
from nereval.model.unread import Unread
from nereval.tags import is_tag

_DEEPEST = 5
_BRACKET_OR_TAG = re.compile(r"[\[{<]|\b[BI]-|\bO O\b")


@dataclass(frozen=True, slots=True)
class DocumentKeys:
    """The unread keys of some documents, with the documents' texts and tokens."""

    others: Sequence[OtherKey]
    texts: Sequence[str | None]
    tokens: Sequence[Sequence[str] | None]
    positions: Sequence[int]
    """What stands for each document in `Unread.said`."""

    def suspects(self) -> Iterator[Unread]:
        """The keys that could hold annotations."""
        for other in self.others:
            if other.name in ("meta", "data"):
                for found in replace(self, others=_keys_inside(other)).suspects():
                    yield replace(found, key=f"{other.key}.{found.key}")
            elif suspect := self._suspect(other.key, other.values):
                yield suspect

    def _suspect(self, key: Any, values: Sequence[Any]) -> Unread | None:
        is_answer = names_an_answer(key) and not are_prodigy_answers(values)
        if not is_answer and (is_harmless_on_document(key) or _are_plain(values)):
            return None
        rows = rows_where(present(values))
        fields = (self._document(row).could_be(key, values[row]) for row in rows)
        field = next(filter(None, fields), None)
        if field and str(key).isupper() and not is_answer:
            field = "types"
        if not field and is_answer and rows:
            field = "spans" if all(values[row] in ([], {}) for row in rows) else "response"
        if not field:
            return None
        return Unread(str(key), field, len(rows), said={self.positions[row]: values[row] for row in rows})

    def _document(self, row: int) -> "_Document":
        text, tokens = self.texts[row], self.tokens[row]
        if text is None and tokens:
            text = " ".join(tokens)
        return _Document(text, None if tokens is None else len(tokens))


def _keys_inside(other: OtherKey) -> list[OtherKey]:
    objects = [value if isinstance(value, Mapping) else {} for value in other.values]
    keys = [key for key in dict.fromkeys(chain(*objects)) if normal(key) != "text"]
    return [OtherKey(key, "", [inner.get(key) for inner in objects]) for key in keys]


def _are_plain(values: Sequence[Any]) -> bool:
    """Whether a column has only numbers, and texts without brackets or tags. This spares a look at each."""
    if not types_in(values) <= {str, int, float, bool, NoneType}:
        return False
    return not _BRACKET_OR_TAG.search("\n".join(value for value in values if type(value) is str))


def _are_entity_tags(items: Any) -> bool:
    if not is_list(items) or not all(isinstance(item, str) and is_tag(item) for item in items):
        return False
    is_more_than_letters = len(items) > 2 or any("-" in item for item in items)
    return is_more_than_letters and not are_chunks(items)


@dataclass(frozen=True, slots=True)
class _Document:
    """What a value is held against."""

    text: str | None
    token_count: int | None

    def could_be(self, key: Any, value: Any, depth: int = 0) -> str | None:
        """The field that a value could be: `spans`, `tags`, or `response` for one that has to be parsed."""
        if isinstance(value, str):
            return self._string_could_be(key, value, depth)
        if isinstance(value, Mapping):
            return self._object_could_be(value, depth)
        if is_list(value) and value:
            return self._list_could_be(key, value, depth)
        return None

    def _could_have(self, string: str) -> bool:
        return self.text is None or string in self.text

    def _string_could_be(self, key: Any, value: str, depth: int) -> str | None:
        if _are_entity_tags(value.split()) or _are_entity_tags(parse_cell(value)):
            return "response" if depth else "tags"
        if value == self.text:
            return None
        items, _ = read_reply(value)
        for item in items:
            has_place = item.get("start") is not None or self._could_have(item["text"])
            if has_place or (item["type"] and names_an_answer(key)):
                return "response"
        return None

    def _object_could_be(self, value: Mapping[Any, Any], depth: int) -> str | None:
        keys = [key for key in value if not is_harmless_on_document(key)]
        if depth < _DEEPEST and any(self.could_be(key, value[key], depth + 1) for key in keys):
            return "spans" if all(map(is_list, value.values())) else "response"
        is_inner_entity = depth > 0 and "type" in value
        if self.text is None and not is_inner_entity:
            return None
        for string, kind in named_strings(value):
            if string and kind and kind.isupper() and (not self.text or string in self.text):
                return "response"
        return None

    def _list_could_be(self, key: Any, items: Sequence[Any], depth: int) -> str | None:
        is_one_per_token = len(items) > 1 and len(items) == self.token_count
        if _are_entity_tags(items) or (is_one_per_token and types_in(items) == {int}):
            return "tags"
        if holds_records(items):
            return self._records_could_be(key, items, depth)
        if is_one_per_token or types_in(items) != {str} or normal(key) in CLASS_LISTS:
            return None
        if self.text is None or str(key).isupper() or any(item and item in self.text for item in items):
            return "spans"
        return None

    def _records_could_be(self, key: Any, records: Sequence[Any], depth: int) -> str | None:
        if holds_spans(records):
            return "spans"
        without_tokens = _Document(self.text, None)
        if depth >= _DEEPEST or not any(without_tokens.could_be(key, one, depth + 1) for one in records):
            return None
        are_pairs = is_list(records[0]) and len(records[0]) == 2
        return "spans" if are_pairs else "response"
