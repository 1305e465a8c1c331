"""A result's numbers under flat keys, as experiment trackers take them."""

import hashlib
import math
import posixpath
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import asdict, is_dataclass

from pydantic import BaseModel

Number = tuple[tuple[str, ...], float]
"""The parts of a key, and its value."""

# MLflow takes only these characters, and reads a key as a path.
_UNSAFE = re.compile(r"[^\w\-. ]|^\.+$|^$")
_ACCEPTED = re.compile(r"[\w\-. :/]+")
"""Outside Windows, MLflow also takes a colon."""
_LONGEST_KEY = 250


def numbers_in(value: object, *path: str) -> Iterator[Number]:
    """The finite numbers in a value and under its keys. Lists are left out."""
    if isinstance(value, BaseModel):
        value = {name: own for name, own in value if not type(value).model_fields[name].exclude}
    elif is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, Mapping):
        for key, own in value.items():
            yield from numbers_in(own, *path, str(key))
    elif isinstance(value, int | float) and math.isfinite(value):
        yield path, float(value)


def flat(numbers: Iterable[Number], prefix: str) -> dict[str, float]:
    """Keys that would be the same get a number, so that no value is lost.

    >>> flat([(("a&b", "f1"), 1.0), (("a/b", "f1"), 0.5)], "eval/")
    {'eval/a_b/f1': 1.0, 'eval/a_b/f1_2': 0.5}
    """
    found: dict[str, float] = {}
    for path, value in numbers:
        key = prefix + "/".join(_UNSAFE.sub("_", part) for part in path)
        found[_free(key, found)] = value
    return _renamed(found, _fitted)


def with_accepted_keys(values: Mapping[str, float]) -> dict[str, float]:
    """The values with another key in place of each that MLflow refuses. The others stay as they are.

    >>> with_accepted_keys({"f1_R&D": 1.0, "f1_R_D": 0.5, "f1_person/actor": 0.0})
    {'f1_R_D_2': 1.0, 'f1_R_D': 0.5, 'f1_person/actor': 0.0}
    """
    return _renamed(values, _accepted)


def _accepted(key: str) -> str:
    is_plain_path = _ACCEPTED.fullmatch(key) and posixpath.normpath(key) == key
    return _fitted(key if is_plain_path else _UNSAFE.sub("_", key))


def _fitted(key: str) -> str:
    """A key that does not start with `..`, and is not too long. One that is cut leaves room for a prefix."""
    if key.startswith(".."):
        key = "__" + key[2:]
    if len(key) <= _LONGEST_KEY:
        return key
    digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()
    return f"{key[:150]}_{digest[:8]}_{key[-40:]}"


def _renamed(values: Mapping[str, float], rename: Callable[[str], str]) -> dict[str, float]:
    """The values under their new keys. A key that stays is never given to another value."""
    taken = {key for key in values if rename(key) == key}
    found = {}
    for key, value in values.items():
        if rename(key) != key:
            key = _fitted(_free(rename(key), taken))
            taken.add(key)
        found[key] = value
    return found


def _free(key: str, taken: Container[str]) -> str:
    numbered, copies = key, 1
    while numbered in taken:
        copies += 1
        numbered = f"{key}_{copies}"
    return numbered
