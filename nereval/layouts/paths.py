"""The paths of a layout, such as `sections[*].entities[*]` or `^offset?`, parsed into steps."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache


class Each(Enum):
    """A step that leads to many values."""

    ITEM = "[*]"
    VALUE = ".*"


class Place(Enum):
    """What a path gives in place of a value in the file."""

    KEY = "@key"
    FILE = "@file"


Step = str | int | Each
"""A key, an index, or each item or value."""

_PLAIN_KEY = r"[\w-]+"
_STEP = re.compile(
    rf"""(?P<each>\[\*\]|\.\*)
       | \[(?P<index>[0-9]{{1,9}})\]
       | (?P<dot>\.)?(?:(?P<key>{_PLAIN_KEY})|"(?P<quoted>(?:[^"\\]|\\["\\])*)")""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Path:
    """A way from one value to others."""

    steps: tuple[Step, ...] = ()
    ups: int = 0
    """How many levels up it starts."""
    place: Place | None = None
    optional: bool = False
    """Any of its steps may be absent."""

    @property
    def has_each(self) -> bool:
        return any(isinstance(step, Each) for step in self.steps)

    @property
    def ends_at_each(self) -> bool:
        return bool(self.steps) and isinstance(self.steps[-1], Each)

    @property
    def new_levels(self) -> int:
        """How many levels it adds, as `records` or `each`: one for each `*`, and one for where it ends."""
        stars = sum(isinstance(step, Each) for step in self.steps)
        return stars if self.ends_at_each or not self.steps else stars + 1

    @property
    def key(self) -> str | None:
        """The key, for a path that is nothing but one key of the value itself."""
        if self.ups == 0 and len(self.steps) == 1 and isinstance(self.steps[0], str):
            return self.steps[0]
        return None

    def __str__(self) -> str:
        way = self.place.value if self.place else spelt(self.steps)
        return "^" * self.ups + way + ("?" if self.optional else "")


def spelt(steps: tuple[Step, ...]) -> str:
    """Steps as a layout writes them.

    >>> spelt(("Entities", Each.ITEM, "Begin Offset")), spelt(())
    ('Entities[*]."Begin Offset"', '.')
    """
    text = ""
    for step in steps:
        if isinstance(step, Each):
            text += step.value
        elif isinstance(step, int):
            text += f"[{step}]"
        else:
            text += f".{_spelt_key(step)}" if text else _spelt_key(step)
    return text or "."


def _spelt_key(key: str) -> str:
    if re.fullmatch(_PLAIN_KEY, key):
        return key
    return '"' + re.sub(r'(["\\])', r"\\\1", key) + '"'


@lru_cache(maxsize=1024)
def parse_path(text: str) -> Path:
    """The path that a text spells. One that spells none raises `ValueError`, which says why.

    >>> parse_path("^text.offsets[0]?")
    Path(steps=('text', 'offsets', 0), ups=1, place=None, optional=True)
    """
    optional = text.endswith("?")
    rest = text.removesuffix("?")
    way = rest.lstrip("^")
    ups = len(rest) - len(way)
    if way in ("@key", "@file"):
        return Path((), ups, Place(way), optional)
    if way == "." or (ups and not way):
        return Path((), ups, None, optional)
    if not way:
        raise ValueError("it is empty. Write . for the value itself")
    return Path(_steps(way), ups, None, optional)


def _steps(way: str) -> tuple[Step, ...]:
    steps: list[Step] = []
    at = 0
    while at < len(way):
        found = _STEP.match(way, at)
        if found is None or not _has_its_dot(found, is_first=not steps):
            raise ValueError(_why_no_step(way, at))
        steps.append(_step(found))
        at = found.end()
    return tuple(steps)


def _has_its_dot(found: re.Match[str], *, is_first: bool) -> bool:
    """A dot stands before every key but the first."""
    if found["key"] is None and found["quoted"] is None:
        return True
    return not found["dot"] if is_first else bool(found["dot"])


def _step(found: re.Match[str]) -> Step:
    if found["each"]:
        return Each(found["each"])
    if found["index"]:
        return int(found["index"])
    return found["key"] or re.sub(r"\\(.)", r"\1", found["quoted"])


def _why_no_step(way: str, at: int) -> str:
    rest = way[at:]
    if rest.startswith("*"):
        return "write [*] for each item of a list, or .* for each value of an object"
    if rest.startswith("["):
        return "an item of a list is written as [0], and each item as [*]"
    if at == 0 and rest.startswith("."):
        return "no dot stands before the first key"
    if rest.lstrip(".").startswith("?"):
        return "a ? stands only at the very end, and holds for all the steps"
    return (
        f"it cannot be read from {rest[:20]!r} on. A key with anything but letters, digits, _ and - "
        "goes in double quotes, as in '\"Begin Offset\"'"
    )
