"""Which of a span's unread keys could be another answer or a link, or tell sentences or systems apart."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any

from nereval.formats.audit.qualifiers import qualifier
from nereval.formats.shared.contents import are_prodigy_answers, holds_links
from nereval.formats.shared.vocabulary import (
    SYSTEM_KEYS,
    is_harmless_on_span,
    names_an_answer,
    names_gold,
    names_types,
    normal,
    words_of,
)
from nereval.model.columns import Columns
from nereval.model.span import IDENTITY
from nereval.model.unread import Unread


@dataclass(frozen=True, slots=True)
class SpanKeys:
    """The columns of some spans' unread keys, beside those of the fields that were read."""

    others: Columns
    spans: Columns
    named: Collection[str] = ()
    """The fields whose keys the user has named. No other key is a suspect for them."""

    def suspects(self) -> Iterator[Unread]:
        """The keys that could hold annotations."""
        for key, values in self.others.items():
            suspect = self._annotations_in(str(key), values) or qualifier(str(key), values, self.spans)
            if suspect and suspect.field not in self.named:
                yield suspect

    def _annotations_in(self, key: str, values: Sequence[Any]) -> Unread | None:
        if names_gold(key) or is_harmless_on_span(key):
            return None
        column = _Column(key, values, self.spans)
        return column.suspect() if column.size else None


def _strings_in(values: Sequence[Any]) -> set[str]:
    return {value for value in values if isinstance(value, str)}


def _forms_of(ids: set[str]) -> set[str]:
    """`Q0` for `Q42`: what the ids of one knowledge base have in common."""
    return {re.sub(r"[0-9]+", "0", entity_id) for entity_id in ids}


class _Column:
    """One unread key."""

    def __init__(self, key: str, values: Sequence[Any], spans: Columns) -> None:
        self._key, self._values, self._spans = key, values, spans
        self._words = words_of(key)
        self._strings = _strings_in(values) - {""}
        self._is_answer = names_an_answer(key) and not are_prodigy_answers(values)
        self.size = sum(value is not None and value != "" for value in values)

    def suspect(self) -> Unread | None:
        if holds_links(self._key, self._values) or (self._is_answer and self._words[-1] == "id"):
            return self._as_links()
        if self._is_answer:
            return self._as(self._field_of_answer(), differs=self._differs())
        if types := self._as_types():
            return types
        if normal(self._key) in SYSTEM_KEYS and len(set(map(str, self._values))) > 1:
            return self._as("annotator")
        if self._words[0] in ("sent", "sentence") and self._offsets_restart():
            return self._as("sentences")
        return None

    def _as(self, field: str, *, differs: bool = False) -> Unread:
        return Unread(self._key, field, self.size, differs)

    def _differs(self) -> bool:
        """Whether the column is no copy of one that was read."""
        return not any(list(self._values) == list(self._spans.get(name, ())) for name in IDENTITY)

    def _as_links(self) -> Unread | None:
        """An id from another knowledge base, beside the one that was read, contradicts nothing."""
        ids = _strings_in(self._spans.get("entity_id", ()))
        if self._is_answer or not _forms_of(ids).isdisjoint(_forms_of(self._strings)):
            return self._as("entity_id", differs=self._differs())
        return None if ids else self._as("entity_id")

    def _field_of_answer(self) -> str:
        for offset in ("start", "end"):
            if offset in self._words:
                return offset
        return "type" if self._strings else "response"

    def _as_types(self) -> Unread | None:
        """By its name where no type was read, and otherwise by having mostly the same values as the types."""
        if not self._strings:
            return None
        types = _strings_in(self._spans.get("type", ()))
        if not types and names_types(self._key):
            return self._as("type")
        if 2 * len(self._strings & types) >= len(self._strings) and self._differs():
            return self._as("type", differs=True)
        return None

    def _offsets_restart(self) -> bool:
        """Whether a span of a later sentence starts before one of an earlier sentence of its document."""
        docids = self._spans.get("docid") or repeat("")
        ordered = sorted(
            (str(docid), int(sentence), int(start))
            for docid, sentence, start in zip(
                docids, self._values, self._spans.get("start", ()), strict=False
            )
            if re.fullmatch(r"[0-9]{1,9} [0-9]{1,15}", f"{sentence} {start}")
        )
        return any(
            docid == next_docid and sentence < next_sentence and next_start <= start
            for (docid, sentence, start), (next_docid, next_sentence, next_start) in pairwise(ordered)
        )
