"""Conditions under which DuckDB reads a row exactly as the Python reader would."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nereval.engines.flat_layouts import Names, names_for
from nereval.engines.sql import COLUMNS
from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.audit.qualifiers import may_qualify
from nereval.formats.detect import format_of
from nereval.formats.detection.field_names import KeyMap
from nereval.formats.detection.record_kinds import may_be_more_than_a_span
from nereval.formats.readers import jsonl, parquet
from nereval.formats.shared.vocabulary import is_harmless_on_span, normal
from nereval.model.problems import InputError
from nereval.model.values import MAX_OFFSET
from nereval.options.settings import Reading

_MOST_SHAPES = 8
_EDGE = r'[^\x00-\x20"\\+\x{85}\x{a0}\x{1680}\x{2000}-\x{205f}\x{3000}]'
_PLAIN_ID = rf'{_EDGE}(?:[^\x00-\x1f"\\+]*{_EDGE})?'
# Half of a surrogate pair is no character, and orjson refuses it.
_ESCAPE = r"\\u(?i:[0-9a-cef][0-9a-f]{3}|d[0-7][0-9a-f]{2}|d[89ab][0-9a-f]{2}(?-i:\\u)d[c-f][0-9a-f]{2})"
_STRING = rf'"(?:[^\x00-\x1f"\\]|\\["\\/bfnrt]|{_ESCAPE})*"'
_WHOLE = r"(?:0|[1-9][0-9]{0,14})"
_ID = rf'"{_PLAIN_ID}"|0|[1-9][0-9]{{0,18}}'
_NUMBER = rf"-?{_WHOLE}(?:\.[0-9]{{1,20}})?(?:[eE][-+]?[0-9]{{1,2}})?"
_VALUES = {
    "docid": _ID,
    "start": _WHOLE,
    "end": _WHOLE,
    "type": f"{_STRING}|null",
    "entity_id": f"{_ID}|null",
    "score": f"{_NUMBER}|null",
    "votes": f"{_WHOLE}|null",
    "text": f"{_STRING}|null",
}
_OTHER = f"{_STRING}|{_NUMBER}|{_ID}|null"
HAS_TRUTH_VALUE = r'"\s*:\s*(?:true|false)'
"""True or false could mark a span as rejected, which only the Python reader shows, from all spans."""
_IN_RANGE = (
    "coalesce(isfinite(score), TRUE) AND least(start_at, end_at) >= 0"
    f" AND greatest(start_at, end_at, abs(votes)) < {MAX_OFFSET}"
)
_INTEGER = r"U?(?:TINY|SMALL|BIG)INT|U?INTEGER"
_PARQUET = dict.fromkeys(("start", "end", "votes"), _INTEGER) | {
    "docid": f"VARCHAR|{_INTEGER}",
    "entity_id": f"VARCHAR|{_INTEGER}",
    "type": "VARCHAR",
    "text": "VARCHAR",
    "score": f"FLOAT|DOUBLE|{_INTEGER}",
}


def _keys(key_map: KeyMap) -> dict[str, str] | None:
    """The key of each field, if the keys are those of a plain span, and no other could change its meaning."""
    # Only its values tell whether a key `entity` holds types or links.
    if (
        any(may_be_more_than_a_span(key) or may_qualify(key) for key, _ in key_map.rest)
        or normal(key_map.column("type")) == "entity"
    ):
        return None
    keys = {name: key_map.column(name) for name in key_map.paths}
    has_extent = keys.keys() >= {"docid", "start", "end"}
    only_plain_fields = keys.keys() <= _VALUES.keys() and None not in keys.values()
    return keys if has_extent and only_plain_fields else None


@dataclass(frozen=True, slots=True)
class Proof:
    """Each field's key, and an SQL condition on `line` and the table's columns, with its parameters."""

    keys: dict[str, str]
    condition: str
    parameters: dict[str, str]


def _has_unknown_strings(key_map: KeyMap, holding_strings: Collection[str]) -> bool:
    """Whether an unknown key could hold labels or links, which only the Python reader looks for."""
    return any(key in holding_strings and not is_harmless_on_span(key) for key, _ in key_map.rest)


def for_lines(records: Sequence[Any], first_line: str, names: Names) -> Proof | None:
    """The proof for JSON lines that are laid out like the first ones."""
    objects = [record for record in records if isinstance(record, dict)]
    if any(isinstance(value, bool) for record in objects for value in record.values()):
        return None
    with_strings = {key for record in objects for key, value in record.items() if isinstance(value, str)}
    orders = list(dict.fromkeys(map(tuple, objects)))
    shapes = []
    known: dict[str, str] = {}
    for order in orders[:_MOST_SHAPES]:
        keys = _plain_keys(order, with_strings, names)
        if keys and all(known.get(field, key) == key for field, key in keys.items()):
            known |= keys
            shapes.append(_line_pattern(order, keys))
    if not shapes:
        return None
    condition = "regexp_matches(line, $pattern)"
    space = " " if '": ' in first_line else ""
    if rewritten := _rewritten(records[0], known, space):
        condition = f"CASE WHEN {rewritten} THEN TRUE ELSE {condition} END"
    return Proof(known, condition, {"pattern": rf"^\{{ ?(?:{'|'.join(shapes)}) ?\}}$"})


def _plain_keys(order: tuple[str, ...], with_strings: set[str], names: Names) -> dict[str, str] | None:
    """The key of each field, if a record with these keys is a plain span and they need no escaping."""
    key_map = names.key_map(order, on_span=True)
    keys = _keys(key_map)
    if not keys or _has_unknown_strings(key_map, with_strings):
        return None
    return keys if all(re.fullmatch(r"[\w -]+", key, re.ASCII) for key in order) else None


def _line_pattern(order: tuple[str, ...], keys: dict[str, str]) -> str:
    """The pattern for what is between the braces of a record with these keys, in this order."""
    values = {key: _VALUES[field] for field, key in keys.items()}
    return " ?, ?".join(f'"{key}" ?: ?(?:{values.get(key, _OTHER)})' for key in order)


def _rewritten(record: Any, keys: dict[str, str], space: str) -> str | None:
    """A line that equals its own values written out again has nothing else in it.

    Most lines pass this, at a third of the pattern's cost. The keys are plain words, so they need no quoting.
    """
    columns = {key: COLUMNS[name] for name, key in keys.items() if name in COLUMNS}
    if not isinstance(record, dict) or not record or not record.keys() <= columns.keys():
        return None
    parts = []
    checks = [_IN_RANGE]
    for key, value in record.items():
        column = columns[key]
        is_id = column in ("docid", "entity_id")
        quote = '"' if column == "type" or (is_id and isinstance(value, str)) else ""
        parts.append(f"""'"{key}":{space}{quote}', {column}, '{quote}'""")
        checks.append(f"{column} IS NOT NULL")
        if is_id and quote:
            edges = (f"ascii({edge}) BETWEEN 33 AND 126" for edge in (column, f"{column}[-1]"))
            checks += [*edges, f"NOT contains({column}, '+')"]
        elif is_id:
            checks.append(f"TRY_CAST({column} AS UBIGINT)::VARCHAR = {column}")
    written = f", ',{space}', ".join(parts)
    return " AND ".join([f"line = concat('{{', {written}, '}}')", *checks])


def for_parquet(kinds: dict[str, str], names: Names) -> Proof | None:
    """The proof for a table whose columns have these types."""
    key_map = names.key_map(kinds, on_span=True)
    keys = _keys(key_map)
    if not keys or _has_unknown_strings(key_map, [key for key in kinds if kinds[key] == "VARCHAR"]):
        return None
    if "BOOLEAN" in kinds.values():
        return None
    if not all(re.fullmatch(_PARQUET[name], kinds[key]) for name, key in keys.items()):
        return None
    condition = (
        f"regexp_full_match(docid, $id) AND coalesce(regexp_full_match(entity_id, $id), TRUE) AND {_IN_RANGE}"
    )
    return Proof(keys, condition, {"id": _PLAIN_ID})


def may_be_plain(path: Any, reading: Reading) -> bool:
    """Whether a file opens as one that DuckDB can load itself. Asking costs less than starting DuckDB."""
    with suppress(InputError), Source(path) as source:
        found = format_of(source, reading).name
        if found == jsonl.FORMAT.name:
            first = json_stream.first_records(source)
            names = names_for(reading, first)
            return names is not None and for_lines(first, source.opening[:200], names) is not None
        return found == parquet.FORMAT.name
    return False
