"""Options and commands as a message names them: as flags in the shell, and as keywords in Python."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_in_shell = ContextVar("in_shell", default=False)

_OTHER_FLAGS = {
    "measures": "-m",
    "classes": "--class",
    "stages": "--stage",
    "types": "--type",
    "docids": "--docid",
    "runs": "--run",
}
"""The flags that are not their keyword with dashes."""


@contextmanager
def in_shell() -> Iterator[None]:
    """Within this, messages are for someone who typed a command."""
    token = _in_shell.set(True)
    try:
        yield
    finally:
        _in_shell.reset(token)


def flag_of(keyword: str) -> str:
    """`--map-type` for `map_type`."""
    return _OTHER_FLAGS.get(keyword, "--" + keyword.replace("_", "-"))


@dataclass(frozen=True, slots=True)
class Argument:
    """An option, by its Python keyword, and a value for it. Without a value it only names the option.

    Its spelling depends on the caller, so a message that holds one cannot be a module's constant.

    >>> remedy = Argument("pred_field", {"type": "entity group"})
    >>> print(remedy)
    pred_field={"type": "entity group"}
    >>> with in_shell():
    ...     print(remedy)
    --pred-field 'type=entity group'
    """

    option: str
    value: object = None

    def as_flags(self) -> str:
        """As it is typed in a shell. A list or a mapping repeats the flag."""
        flag = flag_of(self.option)
        if self.value is None or self.value is True:
            return flag
        if isinstance(self.value, Mapping):
            words = [f"{key}={value}" for key, value in self.value.items()]
        elif isinstance(self.value, list | tuple):
            words = [str(value) for value in self.value]
        else:
            words = [str(self.value)]
        return " ".join(f"{flag} {shlex.quote(word)}" for word in words)

    def as_keyword(self) -> str:
        """As it is written in a call."""
        if self.value is None:
            return f"`{self.option}`"
        if isinstance(self.value, bool):
            return f"{self.option}={self.value}"
        return f"{self.option}={json.dumps(self.value, ensure_ascii=False)}"

    def __str__(self) -> str:
        return self.as_flags() if _in_shell.get() else self.as_keyword()


def together(*arguments: Argument) -> str:
    """Several arguments of one call.

    >>> together(Argument("trim", True), Argument("pred_shift", -1))
    'trim=True, pred_shift=-1'
    """
    return (" " if _in_shell.get() else ", ").join(map(str, arguments))


def by_interface(*, shell: str, python: str) -> str:
    """One of two wordings, for what only one of the interfaces has."""
    return shell if _in_shell.get() else python


def command_name(name: str) -> str:
    """A command as its user calls it: `nereval merge` in the shell, and `nereval.merge` in Python."""
    if _in_shell.get():
        return f"nereval {name}"
    return "nereval.score_tokens" if name == "tokens" else f"nereval.{name}"


def command_on(name: str, file: str) -> str:
    """A command with a file as its argument.

    >>> command_on("inspect", "run.json")
    'nereval.inspect("run.json")'
    """
    if _in_shell.get():
        return f"{command_name(name)} {shlex.quote(file)}"
    return f"{command_name(name)}({json.dumps(file, ensure_ascii=False)})"


def inspect_advice(file: str) -> str:
    """The remedy where no flag is known to work."""
    if os.path.isfile(file):
        return f"{command_on('inspect', file)} shows what is in it."
    if file.startswith("<") and file != "<stdin>":
        return f"{command_name('inspect')} shows what is in it."
    return f"Save it as a file of its own, and {command_name('inspect')} shows what is in it."


def where_to_name(field: str, layout: str | None, key: str = "KEY") -> str:
    """The end of "Name its key ...". Beside a layout, `field` is an error, so it is not suggested there.

    >>> where_to_name("score", None), where_to_name("score", "run.toml")
    ('with field={"score": "KEY"}', 'as score in the layout run.toml')
    """
    return f"as {field} in the layout {layout}" if layout else f"with {Argument('field', {field: key})}"


def where_options_are_listed() -> str:
    """The remedy for a value that an option does not take."""
    return "See --help." if _in_shell.get() else "The options and their values are in docs/reference.md."
