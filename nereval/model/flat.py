"""A result's numbers under flat keys, as experiment trackers take them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, is_dataclass

from pydantic import BaseModel

Number = tuple[tuple[str, ...], float]
"""The parts of a key, and its value."""

# MLflow takes only these characters, and reads a key as a path.
_UNSAFE = re.compile(r"[^\w\-. ]|^\.+$|^$")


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
        key = plain = prefix + "/".join(_UNSAFE.sub("_", part) for part in path)
        copies = 1
        while key in found:
            copies += 1
            key = f"{plain}_{copies}"
        found[key] = value
    return found
