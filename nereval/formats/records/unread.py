"""Which of a record's leftover keys could hold annotations. Ordinary metadata must stay quiet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise, repeat
from types import NoneType
from typing import Any

from nereval.formats.records import lists
from nereval.formats.records.cells import parse_cell
from nereval.formats.records.layout import normal
from nereval.formats.records.lists import Other
from nereval.formats.replies.reader import named_strings, read_reply
from nereval.model.columns import Columns, present, rows_where
from nereval.model.span import IDENTITY
from nereval.model.unread import SYSTEM_KEYS, Unread
from nereval.tags import is_tag


def _words_in(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ANSWER_WORDS = _words_in(
    "pred preds predict predicted prediction predictions output outputs response responses completion "
    "completions reply replies generated generation generations extracted extraction extractions "
    "hypothesis hyp guess "
    "answer resp resps"
)
_MEASUREMENT_WORDS = _words_in(
    "time ms seconds latency at date id count tokens len length size score scores prob probs confidence "
    "status code format path file dir cost model version schema"
)
"""A key that ends in one of these, as `response_time` does, is about an answer and is none."""
_HARMLESS_WORDS = _words_in(
    "prompt instruction instructions question title headline url urls source author authors keywords "
    "topic topics category categories hashtags comments tokens words lemma lemmas pos upos xpos chunk "
    "chunks dep deps deprel head heads feats morph ids mask spaces whitespace ws sents sentences "
    "relations config params options offsets mapping"
)
_CLASS_KEYS = frozenset(("label", "labels", "tags", "accept"))
_LINK = re.compile(
    r"(?:wd:)?Q[0-9]+|\S*(?:wikipedia|wikidata|dbpedia)\.org/\S+|(?:MESH:)?[CD][0-9]{6,9}", re.I
).fullmatch
_LINK_KEYS = frozenset(
    ("link", "links", "wiki", "wikipedia", "wikidata", "kbid", "cui", "identifier", "linking")
)


def _words(key: object) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(key)).lower()) or [""]


def names_an_answer(key: object) -> bool:
    """Whether a key is one under which a system's answer is usually kept."""
    words = _words(key)
    if words[-1] == "id":
        return words[0] in ("pred", "predicted")
    is_other_list = (
        len(words) > 1 and words[-1] in ("entities", "ents", "spans", "mentions") and not _names_gold(key)
    )
    return is_other_list or (not _ANSWER_WORDS.isdisjoint(words) and words[-1] not in _MEASUREMENT_WORDS)


def _names_gold(key: object) -> bool:
    return not {"gold", "true", "truth", "reference", "expected", "num", "n"}.isdisjoint(_words(key))


def is_harmless(key: object) -> bool:
    """Whether a key is known to hold something other than entities."""
    words = _words(key)
    describes = words[-1] in _HARMLESS_WORDS or (words[-1] == "tags" and words[0] in _HARMLESS_WORDS)
    return describes and not names_an_answer(key) and not str(key).isupper()


def holds_links(key: object, values: Sequence[Any]) -> bool:
    """Whether a column is one of entity ids, by its name or by most of its distinct values."""
    given = {value for value in values if isinstance(value, str)} - {"", "_", "-", "O", "NIL", "--NME--"}
    return bool(given) and (
        _words(key)[-1] in _LINK_KEYS or 2 * sum(map(bool, map(_LINK, given))) > len(given)
    )


def _are_entity_tags(items: Sequence[Any]) -> bool:
    are_tags = bool(items) and all(isinstance(item, str) and is_tag(item) for item in items)
    return are_tags and (len(items) > 2 or any("-" in item for item in items)) and not lists.are_chunks(items)


def _could_hold(key: Any, value: Any, text: str | None, length: int | None, depth: int = 0) -> str | None:
    """The field that a value could be: `spans`, `tags`, or `response` for a text that has to be parsed."""
    if isinstance(value, str):
        if _are_entity_tags(value.split()) or (
            lists.is_list(items := parse_cell(value)) and _are_entity_tags(items)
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
        inner = (_could_hold(k, v, text, length, depth + 1) for k, v in value.items() if not is_harmless(k))
        typed = (s for s, kind in named_strings(value) if s and kind and kind.isupper() and s in (text or s))
        if depth < 5 and any(inner):
            return "spans" if all(map(lists.is_list, value.values())) else "response"
        return "response" if (text is not None or (depth and "type" in value)) and any(typed) else None
    if not lists.is_list(value) or not value:
        return None
    if _are_entity_tags(value) or (len(value) == length and length > 1 and set(map(type, value)) == {int}):
        return "tags"
    if lists.holds_records(value):
        nested = depth < 5 and any(_could_hold(key, item, text, None, depth + 1) for item in value)
        is_readable = lists.holds_spans(value) or (nested and lists.is_list(value[0]) and len(value[0]) == 2)
        return "spans" if is_readable else "response" if nested else None
    if set(map(type, value)) != {str} or normal(key) in _CLASS_KEYS or len(value) == length != 1:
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
        if not is_answer and (is_harmless(key) or _are_plain(values)):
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
    words, is_answer = _words(key), names_an_answer(key) and not _are_prodigy_answers(values)
    if not size or _names_gold(key) or (is_harmless(key) and not is_answer and not _names_types(key)):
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
    elif strings and not types and _names_types(key):
        yield Unread(str(key), "type", size)
    elif differs and strings and 2 * len(strings & types) >= len(strings):
        yield Unread(str(key), "type", size, differs)
    elif normal(key) in SYSTEM_KEYS and len(set(map(str, values))) > 1:
        yield Unread(str(key), "annotator", size)
    elif words[0] in ("sent", "sentence") and _restart_offsets(values, spans):
        yield Unread(str(key), "sentences", size)


def _names_types(key: object) -> bool:
    return _words(key)[-1] in ("category", "class", "type", "label", "kind")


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
