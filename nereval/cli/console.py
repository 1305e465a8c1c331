"""Standard output and standard error: colour only on a terminal, and users' text never as markup."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TextIO

from nereval.files.output import write_error
from nereval.files.source import Progress
from nereval.model.display import printable, printable_data, wrapped
from nereval.model.notice import Notice, counts_by_file, with_one_message
from nereval.model.problems import InputError

_STYLES = {
    "title": "bold cyan",
    "head": "bold",
    "rule": "dim",
    "total": "bold",
    "note": "dim",
    "notice": "yellow",
    "error": "bold red",
}
_PATIENCE = 0.5
"""Seconds of reading before a progress bar appears."""


def width() -> int:
    """The terminal's width, `COLUMNS`, or 80."""
    return max(40, shutil.get_terminal_size().columns)


def write(text: str) -> None:
    """Data to standard output, as UTF-8 whatever the locale. A terminal gets no control characters."""
    if sys.stdout.isatty():
        text = printable_data(text)
    _write_whole(sys.stdout, text.encode(errors="backslashreplace"))


def _write_whole(stream: TextIO, data: bytes) -> None:
    """An unbuffered stream may take only a part of what it is given, and says so only by its count."""
    try:
        stream.flush()
        rest = memoryview(data)
        while rest:
            rest = rest[stream.buffer.write(rest) or 0 :]
        stream.flush()
    except OSError as error:
        give_up_on(stream)
        # A reader that stops early, as `head` does, has had what it wanted.
        if not isinstance(error, BrokenPipeError):
            name = "standard output" if stream is sys.stdout else "standard error"
            raise write_error(error, name) from None


def give_up_on(stream: TextIO) -> None:
    """Send the rest of a stream nowhere. What is buffered would fail again at exit, with a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show(lines: Iterable[tuple[str, str]], stream: TextIO) -> None:
    """Lines for people, each with its kind."""
    encoding = stream.encoding or "utf-8"
    safe = [(kind, line.encode(encoding, "backslashreplace").decode(encoding)) for kind, line in lines]
    if not stream.isatty() or os.environ.get("NO_COLOR"):
        _write_whole(stream, "".join(line + os.linesep for _, line in safe).encode(encoding))
        return
    from rich.console import Console
    from rich.text import Text

    rule = "─" if encoding.lower().startswith("utf") else "-"
    styled = (
        Text.assemble((line.replace("-", rule) if kind == "rule" else line, _STYLES.get(kind, "")), "\n")
        for kind, line in safe
    )
    Console(file=stream, soft_wrap=True).print(Text().join(styled), end="")


def say(kind: str, text: str) -> None:
    """One labelled message to standard error."""
    show([(kind, wrapped(text, width(), f"{kind}: ", " " * (len(kind) + 2)))], sys.stderr)


def show_notices(notices: Iterable[Notice], most_places: int) -> None:
    """Notices to standard error, each with its first places. What several files share is said once."""
    for group in with_one_message(notices):
        heading = f"{group[0].code} {counts_by_file(group)}"
        lines = [("notice", wrapped(heading, width(), "notice: ", "  "))]
        lines.append(("row", wrapped(group[0].message, width(), "  ")))
        for notice in group:
            file = f"{notice.file}, " if len(group) > 1 and notice.file else ""
            places = notice.places[: max(1, most_places // len(group))]
            lines += [("note", wrapped(file + place, width(), "  - ", "    ")) for place in places]
        show(lines, sys.stderr)


def show_error(error: InputError) -> None:
    """Where, what and what to do. A remedy that several lines share is given once."""
    errors = [error, *error.others]
    for one, following in zip(errors, [*errors[1:], None], strict=True):
        lines = [("error", wrapped(one.headline, width(), "error: ", " " * 7))]
        if one.remedy and (following is None or following.remedy != one.remedy):
            lines.append(("row", wrapped(one.remedy, width(), " " * 7)))
        show(lines, sys.stderr)
    if error.advice:
        show([("row", wrapped(error.advice, width(), " " * 7))], sys.stderr)


class _Reads:
    """The files that are read, and on a terminal a progress bar once reading takes long."""

    def __init__(self, stack: ExitStack) -> None:
        self.names: set[str] = set()
        self._stack = stack
        self._on_terminal = sys.stderr.isatty()
        self._started = time.monotonic()
        self._update_bar: Callable[..., None] | None = None

    def update(self, name: str, done: int, size: int | None) -> None:
        self.names.add(name)
        if self._on_terminal and not self._update_bar and time.monotonic() - self._started > _PATIENCE:
            self._update_bar = self._open_bar()
        if self._update_bar:
            self._update_bar(description=printable(os.path.basename(name)), completed=done, total=size)

    def _open_bar(self) -> Callable[..., None]:
        from rich.console import Console
        from rich.progress import BarColumn, DownloadColumn, TextColumn
        from rich.progress import Progress as Bar

        columns = TextColumn("Reading {task.description}", markup=False), BarColumn(), DownloadColumn()
        bar = Bar(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._stack.enter_context(bar)
        return partial(bar.update, bar.add_task(""))


@contextmanager
def reading() -> Iterator[tuple[Progress, set[str]]]:
    """A `progress` function that shows a bar for long reads on a terminal, and the files it is told of."""
    with ExitStack() as stack:
        reads = _Reads(stack)
        yield reads.update, reads.names
