"""A file as text: decompression, line ends and the line limit, once for every format."""

import hashlib
import io
import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import compress, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from nereval.files import archive, encoding
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError

Progress = Callable[[str, int, int | None], object]
"""Called with a file's name, the bytes read so far and its size."""

STDIN = "-"
STDIN_NAME = "<stdin>"
MAX_LINE = 64 * 2**20
CHUNK = 2**16
BATCH = 4096
"""The records in a batch, where they do not come as text."""
SAMPLE_LINES = 60
_LONGEST_OPENING = 2**22


class Parsed(NamedTuple):
    """A batch of records with their line numbers, and the lines that gave none."""

    lines: Sequence[int]
    records: Sequence[Any]
    errors: Sequence[InputError] = ()
    skipped: Sequence[tuple[str, int]] = ()
    """What was left out, and where."""


def name_of(path: str | os.PathLike[str]) -> str:
    """A path as text. Bytes of a file's name that are not UTF-8 show as escapes."""
    return os.fspath(path).encode(errors="backslashreplace").decode()


def too_long(line: int | None = None) -> InputError:
    """The error for a line or record past the limit."""
    return InputError(
        f"a line or record is longer than the limit of {MAX_LINE // 2**20} MB.",
        "Write one span or one document a line.",
        line=line,
    )


class Replay(os.PathLike[str]):
    """Content that is held under a file's name: a pipe's, so that it can be read twice, or a sheet's."""

    def __init__(self, path: str, data: bytes | None = None) -> None:
        self._path = path
        if data is None:
            data = sys.stdin.buffer.read() if path == STDIN else Path(path).read_bytes()
        self.data = data

    def __fspath__(self) -> str:
        return self._path


class _Watched(io.RawIOBase):
    """Hashes the stored bytes, and reports progress, as they are read."""

    def __init__(self, stream: IO[bytes], on_read: Callable[[bytes], None]) -> None:
        self._stream = stream
        self._on_read = on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._on_read(data)
        return len(data)


class Source:
    """One input, read once from front to back. What a sniffer looked at is replayed to the reader."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        progress: Progress | None = None,
        *,
        hashed: bool = True,
        named_encoding: str | None = None,
        in_folder: bool = False,
    ) -> None:
        self.in_folder = in_folder
        """The file is one of a folder's or a pattern's, so its name may say which document it is."""
        self._member = path if isinstance(path, archive.Member) else None
        self._named_encoding = named_encoding
        self.path = None if os.fspath(path) == STDIN else Path(path)
        self.name = STDIN_NAME if self.path is None else name_of(path)
        self._held = io.BytesIO(path.data) if isinstance(path, Replay) else None
        self.first_records: Sequence[Any] | None = None
        self.notices: list[Notice] = []
        self._progress = progress
        self._hash = hashlib.sha256()
        self._hashed = hashed
        self._read = 0
        self._kept: list[str] = []
        self._files = ExitStack()

    def __enter__(self) -> "Source":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._files.close()
        if isinstance(error, MemoryError):
            raise InputError("the file does not fit in memory.", "Split it into parts.", self.name) from None
        if isinstance(error, InputError):
            error.at(self.name)

    def sibling(self, suffix: str) -> os.PathLike[str] | None:
        """The file of the same name with another suffix, if there is one."""
        if self._member:
            return self._member.all_members.get(os.path.splitext(self._member.name)[0] + suffix)
        if self.path is None:
            return None
        path = self.path.with_suffix(suffix)
        return path if path.is_file() else None

    @property
    def digest(self) -> str:
        """The hash of the stored bytes, once they have all been read."""
        return self._hash.hexdigest()

    @cached_property
    def _blocks(self) -> Iterator[bytes]:
        return self._read_blocks()

    @cached_property
    def magic(self) -> bytes:
        """The first block of the content, after decompression."""
        return next(self._blocks, b"")

    def blocks(self) -> Iterator[bytes]:
        """The content's bytes."""
        if self.magic:
            yield self.magic
        yield from self._blocks

    def _open(self) -> tuple[IO[bytes], int]:
        """The stored bytes, and their number where that is known."""
        if self._held:
            return self._held, 0
        if self._member:
            return self._files.enter_context(self._member.open()), self._member.size
        if self.path:
            return self._files.enter_context(self.path.open("rb")), self.path.stat().st_size
        return sys.stdin.buffer, 0

    def _watched(self, raw: IO[bytes], size: int) -> io.BufferedReader:
        """The stored bytes, hashed and reported as they are read."""
        stored_in = self._member.container if self._member else os.fspath(self.path or self.name)

        def on_read(data: bytes) -> None:
            if self._hashed:
                self._hash.update(data)
            self._read += len(data)
            if self._progress:
                self._progress(stored_in, self._read, size or None)

        return io.BufferedReader(_Watched(raw, on_read), CHUNK)

    def _read_blocks(self) -> Iterator[bytes]:
        try:
            raw, size = self._open()
            stream = archive.decompressed(self._watched(raw, size), self._files)
        except InputError:
            raise
        except archive.read_errors() as error:
            if self._member:
                raise archive.damaged(error) from None
            cause = getattr(error, "strerror", None) or str(error)
            raise InputError(f"cannot be read: {cause.lower()}.", "Check the path.") from None
        room = math.inf
        if self._member:
            # A compressed file in an archive would otherwise multiply the archive's own ratio.
            room = max(size, archive.unpacked_limit(self._member.packed_size))
        try:
            while block := stream.read(CHUNK):
                room -= len(block)
                if room < 0:
                    raise archive.too_compressed()
                yield block
        except InputError:
            raise
        except archive.read_errors() as error:
            raise archive.damaged(error) from None

    def _note_guess(self, line: int) -> None:
        message = f"The file is not UTF-8 and was read as Windows-1252. {encoding.remedy()}"
        self.notices += notice("assumed-encoding", self.name, message, [f"line {line}"])

    @cached_property
    def _texts(self) -> Iterator[str]:
        known = self._named_encoding or encoding.marked_encoding(self.magic)
        return encoding.decode(self.blocks(), known, self._note_guess)

    def chunks(self, *, peek: bool = False) -> Iterator[str]:
        """The text in pieces, with its line ends as they are. With `peek`, it can be read again."""
        yield from list(self._kept)
        if not peek:
            self._kept.clear()
        while (text := next(self._texts, None)) is not None:
            if peek:
                self._kept.append(text)
                if len(self._kept) * CHUNK > 2 * MAX_LINE:
                    raise too_long()
            yield text

    def text(self) -> str:
        """The whole text, untouched."""
        pieces = list(islice(self.chunks(), MAX_LINE // CHUNK + 1))
        if len(pieces) * CHUNK > MAX_LINE:
            raise too_long()
        return "".join(pieces)

    def whole_lines(self, *, peek: bool = False) -> Iterator[str]:
        """The text in pieces that end with a line. Only \\n, \\r\\n and \\r end one, and each becomes \\n."""
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        number = 1
        pending: list[str] = []  # the pieces of the line that has not ended yet
        pending_bytes = 0
        for chunk in map(newlines.decode, self.chunks(peek=peek)):
            pending_bytes += len(chunk.partition("\n")[0].encode())
            if pending_bytes > MAX_LINE:
                raise too_long(number)
            end = chunk.rfind("\n") + 1
            if end:
                yield "".join([*pending, chunk[:end]])
                number += chunk.count("\n")
                pending = []
                pending_bytes = len(chunk[end:].encode())
            pending.append(chunk[end:])
        if last := "".join(pending):
            yield last + "\n"

    def batches(self, *, peek: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Lists of lines, each with its first line's number."""
        number = 1
        for text in self.whole_lines(peek=peek):
            lines = text.split("\n")[:-1]
            yield number, lines
            number += len(lines)

    def filled_batches(self, *, peek: bool = False) -> Iterator[tuple[Sequence[int], list[str]]]:
        """Lists of the lines that are not blank, with their numbers."""
        for first, lines in self.batches(peek=peek):
            numbers = range(first, first + len(lines))
            if all(lines) and not any(map(str.isspace, lines)):
                yield numbers, lines
                continue
            filled = list(map(str.strip, lines))
            if any(filled):
                yield list(compress(numbers, filled)), list(compress(lines, filled))

    def lines(self, *, peek: bool = False) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, with its number."""
        for numbers, lines in self.filled_batches(peek=peek):
            yield from zip(numbers, lines, strict=True)

    @cached_property
    def opening(self) -> str:
        """The start of the text, from its first visible character into its second line, if that is near."""
        text = ""
        for chunk in self.chunks(peek=True):
            text += chunk if text else chunk.lstrip()
            if len(text) > _LONGEST_OPENING or re.search(r"[\r\n][ \t]*\S", text[-2 * CHUNK :]):
                break
        return text

    @cached_property
    def sample(self) -> list[tuple[int, str]]:
        """The first lines that are not blank, for sniffing."""
        lines, size = [], 0
        for number, line in islice(self.lines(peek=True), SAMPLE_LINES):
            lines.append((number, line))
            size += len(line)
            if size > CHUNK:
                break
        return lines
