"""Which of a record's leftover keys could hold annotations. Ordinary metadata must stay quiet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise, repeat
from types import NoneType
from typing import Any

from nereval.formats.detection.lists import Other
from nereval.formats.replies.reader import named_strings, read_reply
from nereval.formats.shared.cells import parse_cell
from nereval.formats.shared.contents import are_chunks, holds_links, holds_records, holds_spans, is_list
from nereval.formats.shared.vocabulary import (
    CLASS_LISTS,
    is_harmless_on_document,
    is_harmless_on_span,
    names_an_answer,
    names_gold,
    names_types,
    normal,
    words_of,
)
from nereval.model.columns import Columns, present, rows_where
from nereval.model.span import IDENTITY
from nereval.model.unread import SYSTEM_KEYS, Unread
from nereval.tags import is_tag


def _are_entity_tags(items: Sequence[Any]) -> bool:
    are_tags = bool(items) and all(isinstance(item, str) and is_tag(item) for item in items)
    return are_tags and (len(items) > 2 or any("-" in item for item in items)) and not are_chunks(items)


def _could_hold(key: Any, value: Any, text: str | None, length: int | None, depth: int = 0) -> str | None:
    """The field that a value could be: `spans`, `tags`, or `response` for a text that has to be parsed."""
    if isinstance(value, str):
        if _are_entity_tags(value.split()) or (
            is_list(items := parse_cell(value)) and _are_entity_tags(items)
        ):
            return "response" if depth else "tags"
        items = [] if value == text else read_reply(value)[0]
        is_reply = any(
            item.get("start") is not None or text is None or item["text"] in text for item in items
        )
        return (
            "response" if is_reply or any(item["type"] and names_an_answer(key) for item in items) else None
        )
    if isinstance(value, Mapping):
        inner = (
            _could_hold(k, v, text, length, depth + 1)
            for k, v in value.items()
            if not is_harmless_on_document(k)
        )
        typed = (s for s, kind in named_strings(value) if s and kind and kind.isupper() and s in (text or s))
        if depth < 5 and any(inner):
            return "spans" if all(map(is_list, value.values())) else "response"
        return "response" if (text is not None or (depth and "type" in value)) and any(typed) else None
    if not is_list(value) or not value:
        return None
    if _are_entity_tags(value) or (len(value) == length and length > 1 and set(map(type, value)) == {int}):
        return "tags"
    if holds_records(value):
        nested = depth < 5 and any(_could_hold(key, item, text, None, depth + 1) for item in value)
        is_readable = holds_spans(value) or (nested and is_list(value[0]) and len(value[0]) == 2)
        return "spans" if is_readable else "response" if nested else None
    if set(map(type, value)) != {str} or normal(key) in CLASS_LISTS or len(value) == length != 1:
        return None
    return (
        "spans"
        if text is None or str(key).isupper() or any(item and item in text for item in value)
        else None
    )


def in_documents(others: list[Other], texts: Sequence[str | None], tokens: Sequence[Any]) -> Iterator[Unread]:
    """The documents' keys that could hold annotations. `said` is by row."""
    for key, name, values in others:
        if name in ("meta", "data"):
            inner = [value if isinstance(value, Mapping) else {} for value in values]
            keys = [k for k in dict.fromkeys(chain(*inner)) if normal(k) != "text"]
            nested = [Other(k, "", [value.get(k) for value in inner]) for k in keys]
            yield from (
                replace(found, key=f"{key}.{found.key}") for found in in_documents(nested, texts, tokens)
            )
            continue
        is_answer = names_an_answer(key) and not _are_prodigy_answers(values)
        if not is_answer and (is_harmless_on_document(key) or _are_plain(values)):
            continue
        field, said = None, {}
        for row in rows_where(present(values)):
            words = tokens[row]
            text = " ".join(words) if texts[row] is None and words else texts[row]
            found = _could_hold(key, values[row], text, None if words is None else len(words))
            field = field or found
            said[row] = values[row]
        if field or (is_answer and said):
            is_list = all(value in ([], {}) for value in said.values())
            is_type = str(key).isupper() and not is_answer
            yield Unread(
                str(key),
                "types" if is_type else field or ("spans" if is_list else "response"),
                len(said),
                said=said,
            )


def _are_prodigy_answers(values: Sequence[Any]) -> bool:
    return all(value in (None, "accept", "reject", "ignore") for value in values)


def _are_plain(values: Sequence[Any]) -> bool:
    """Whether a column has only numbers, and texts without brackets or tags.

    One scan spares a look at each.
    """
    kinds = set(map(type, values))
    if not kinds <= {str, int, float, bool, NoneType}:
        return False
    return not re.search(
        r"[\[{<]|\b[BI]-|\bO O\b", "\n".join(value for value in values if type(value) is str)
    )


def in_spans(key: Any, values: Sequence[Any], spans: Columns) -> Iterator[Unread]:
    """A span's key, if it could be another answer or a link, or tells sentences or systems apart."""
    size = sum(value is not None and value != "" for value in values)
    words, is_answer = words_of(key), names_an_answer(key) and not _are_prodigy_answers(values)
    if not size or names_gold(key) or is_harmless_on_span(key):
        return
    strings = {value for value in values if isinstance(value, str) and value}
    types, ids = ({v for v in spans.get(name, ()) if isinstance(v, str)} for name in ("type", "entity_id"))
    differs = not any(list(values) == list(spans.get(name, ())) for name in IDENTITY)
    if holds_links(key, values) or (is_answer and words[-1] == "id"):
        # An id from another knowledge base, beside the one that was read, contradicts nothing.
        is_rival = is_answer or not _kinds_of(ids).isdisjoint(_kinds_of(strings))
        if is_rival or not ids:
            yield Unread(str(key), "entity_id", size, differs=is_rival and differs)
    elif is_answer:
        field = next((name for name in ("start", "end") if name in words), "type" if strings else "response")
        yield Unread(str(key), field, size, differs)
    elif strings and not types and names_types(key):
        yield Unread(str(key), "type", size)
    elif differs and strings and 2 * len(strings & types) >= len(strings):
        yield Unread(str(key), "type", size, differs)
    elif normal(key) in SYSTEM_KEYS and len(set(map(str, values))) > 1:
        yield Unread(str(key), "annotator", size)
    elif words[0] in ("sent", "sentence") and _restart_offsets(values, spans):
        yield Unread(str(key), "sentences", size)


def _kinds_of(ids: set[str]) -> set[str]:
    return {re.sub(r"[0-9]+", "0", entity_id) for entity_id in ids}


def _restart_offsets(numbers: Sequence[Any], spans: Columns) -> bool:
    """Whether a span of a later sentence starts before one of an earlier sentence of its document."""
    rows = zip(spans.get("docid") or repeat(""), numbers, spans.get("start", ()), strict=False)
    ordered = sorted(
        (str(docid), int(n), int(start))
        for docid, n, start in rows
        if re.fullmatch(r"[0-9]{1,9} [0-9]{1,15}", f"{n} {start}")
    )
    return any(
        docid == next_docid and sentence < next_sentence and next_start <= start
        for (docid, sentence, start), (next_docid, next_sentence, next_start) in pairwise(ordered)
    )
