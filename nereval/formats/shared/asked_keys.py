"""The keys of gold's spans that scores are sliced by. Each goes along with its spans, as a further column."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nereval.formats.shared.dotted_paths import follow, follow_column
from nereval.formats.shared.vocabulary import normal
from nereval.model.columns import Columns

KEY_PREFIX = "key:"
"""How the names of those columns start."""


def column_for(key: str) -> str:
    """The name of the column that has a key's values."""
    return KEY_PREFIX + normal(key)


def is_asked(path: object, keys: Iterable[str]) -> bool:
    """Whether a key, or the path to it as a notice spells that, is one of those asked for."""
    return any(f".{normal(path)}".endswith(f".{normal(key)}") for key in keys)


def asked_columns(columns: Columns, keys: Iterable[str]) -> Columns:
    """Of a column for each key of some spans, those that were asked for. A key may be a dotted path."""
    found = {}
    for key in keys:
        by_name = {normal(name): name for name in columns}
        first, *deeper = key.split(".")
        if column_for(key) in columns:  # the reader of a format has looked it up already
            found[column_for(key)] = columns[column_for(key)]
        elif normal(key) in by_name:
            found[column_for(key)] = columns[by_name[normal(key)]]
        elif normal(first) in by_name:
            found[column_for(key)] = follow_column(columns, (by_name[normal(first)], *deeper))
    return found


def asked_values(span: Mapping[Any, Any], keys: Iterable[str]) -> dict[str, Any]:
    """The same for one span's object."""
    return {column_for(key): _value_at(span, key) for key in keys}


def asked_in_each(spans: Sequence[Any], keys: Iterable[str]) -> Columns:
    """The same for several. In a span that is a list, a key is an index."""
    return {column_for(key): [_value_at(span, key) for span in spans] for key in keys}


def _value_at(span: Any, key: str) -> Any:
    value = follow(span, [key])
    return follow(span, key.split(".")) if value is None and "." in key else value
