"""JSON records from lines, from one array or from indented objects, in batches with their line numbers."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, starmap
from typing import Any, NoReturn

import orjson

from nereval.files.output import plain_name
from nereval.files.source import CHUNK, MAX_LINE, Parsed, Source, too_long
from nereval.model.problems import InputError
from nereval.tags import is_tag

MAX_DEPTH = 100
_LONGEST_FOR_ORJSON = 2**21
"""orjson crashes the process where memory runs out, so longer records go to the standard decoder."""

_DIGITS = bytes.maketrans(b"-123456789", b"0000000000")
_BRACKETS = bytes.maketrans(b"{", b"[")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{\0"))
_STRING_OR_LONG_INTEGER = re.compile(r'"(?:[^"\\]++|\\.)*+"|(?<![\w.+-])(-?[1-9][0-9]{18,}+)(?![.eE])')
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]|(ud[89a-f]))", re.IGNORECASE)
_OPENS_WITH_A_MARK = re.compile(r'\[[A-Z]+\]|\[+[^\[\]{"\n]+\][({]').match
"""`[CLS]` in a tag file, or `[Ada](PER)` in a text."""
_SPACE = re.compile(r"[ \t\r\n]*")
_TOO_DEEP = re.compile(rf'\s*(?:\[\s*|\{{\s*"[^"]*"\s*:\s*){{{MAX_DEPTH + 1}}}').match
_SCANNER = json.JSONDecoder(parse_int=len, parse_float=len, object_pairs_hook=len)
"""Finds where a value ends. `len` is a cheap stand-in for building the numbers and objects in it."""


def is_json(source: Source) -> bool:
    """Whether the text opens with a bracket that is not a tag file's first token."""
    if not source.opening.startswith(("{", "[")) or _OPENS_WITH_A_MARK(source.opening):
        return False
    first = re.split(r"[\r\n]", source.opening[:1000], maxsplit=1)[0]
    cells = first.split()
    # A record's text may hold the words I or O, and only the opening of a long record is checked.
    has_json_string = re.search(r'"[^"\t]*"\s*[:,]', first)
    ends_as_json = any(mark in cells[-1] for mark in '"{}[],')
    if len(first) == 1000 or has_json_string or ends_as_json:
        return True
    return not any(map(is_tag, cells[1:]))


def first_records(source: Source) -> Sequence[Any]:
    """The first records that parse, for telling the JSON formats apart."""
    if source.first_records is None:
        batches = records(source, peek=True) if is_json(source) else iter(())
        source.first_records = next(batches, Parsed((), [])).records
    return source.first_records


def records(source: Source, *, peek: bool = False) -> Iterator[Parsed]:
    """The records of a JSON file in any of its layouts."""
    return starmap(parse, texts_of_records(source, peek=peek))


def texts_of_records(source: Source, *, peek: bool = False) -> Iterator[tuple[Sequence[int], list[str]]]:
    """Batches of the records as they are written, with the lines on which they start."""
    if is_line_based(source):
        return source.filled_batches(peek=peek)
    return values_or_items(source, peek=peek)


def values_or_items(source: Source, *, peek: bool = False) -> Iterator[tuple[Sequence[int], list[str]]]:
    """Batches of the texts of a file's values, however they are indented, or of its one array's items."""
    return _Splitter(source.chunks(peek=peek)).batches()


def has_a_value_a_line(source: Source) -> bool:
    """Whether the first line is a whole JSON value, and another line follows."""
    first, *rest = re.split(r"[\r\n]", source.opening, maxsplit=1)
    return bool(rest and rest[0].strip()) and _is_whole(first)


def is_named_as_lines(source: Source) -> bool:
    """Whether the file's extension says that it has a record on each line."""
    return plain_name(source.name).suffix.lower() in (".jsonl", ".ndjson")


def is_line_based(source: Source) -> bool:
    """Whether each line is a record, rather than the file being one array or indented objects."""
    first, *others = re.split(r"[\r\n]", source.opening, maxsplit=1)
    rest = "".join(others)
    ending = first.rstrip()[-1:]
    opens_an_array = re.match(r"\[\s*(?:[\[\]{]|$)", source.opening)
    if opens_an_array:
        return bool(rest.strip()) and ending == "]" and _is_whole(first)
    if ending == "[":
        return not rest.strip()
    # A first line that stops at a comma may also be a record that was cut off, with others to follow.
    continues_a_record = re.match(r'\s*["\d]|\s+[{\[]', rest)
    return not (ending in ("{", ",") and continues_a_record)


def _is_whole(text: str) -> bool:
    try:
        _SCANNER.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def parse(numbers: Sequence[int], texts: list[str]) -> Parsed:
    """Parse one JSON value a text."""
    data = "\0".join(texts).encode()
    longest = max(map(len, texts))
    if _has_long_integer(data):
        texts = [_STRING_OR_LONG_INTEGER.sub(_quote_integer, text) for text in texts]
    if longest <= 2 * MAX_DEPTH or (longest <= _LONGEST_FOR_ORJSON and not _may_be_too_deep(data)):
        with suppress(orjson.JSONDecodeError):
            return Parsed(numbers, list(map(orjson.loads, texts)))
    # Where one call for the batch fails or is not safe, each text is parsed alone, to find the bad lines.
    good, values, errors = [], [], []
    for number, text in zip(numbers, texts, strict=True):
        try:
            values.append(_parse_one(text, number))
            good.append(number)
        except InputError as error:
            errors.append(error)
    return Parsed(good, values, errors)


def _may_be_too_deep(data: bytes) -> bool:
    """Whether any of some texts, which zero bytes separate, opens more brackets than the limit."""
    return b"[" * (MAX_DEPTH + 1) in data.translate(_BRACKETS, _NOT_BRACKETS)


def _has_long_integer(data: bytes) -> bool:
    """orjson turns an integer past 64 bits into a float, and two ids would become one."""
    # Among ids of 19 digits, a search from the end takes a third of the time.
    return data.translate(_DIGITS).rfind(b"0" * 20) >= 0


def _quote_integer(found: re.Match[str]) -> str:
    return f'"{found[1]}"' if found[1] else found[0]


def _too_deep(line: int) -> InputError:
    return InputError(f"the JSON is nested more than {MAX_DEPTH} deep.", "Flatten the records.", line=line)


def _invalid(cause: str, line: int) -> InputError:
    return InputError(
        f"this is not valid JSON ({cause}).",
        "Write one whole JSON value a line, with null for missing values, "
        "and check that the file is not cut off.",
        line=line,
    )


def _parse_long(text: str) -> Any:
    """As strict as orjson: no NaN, no infinity, and no half of a surrogate pair."""

    def refuse(what: str) -> NoReturn:
        raise json.JSONDecodeError(f"{what} is not allowed", text, 0)

    def finite(number: str) -> float:
        if not math.isfinite(float(number)):
            refuse(number)
        return float(number)

    value = json.loads(text, parse_constant=refuse, parse_float=finite)
    if any(found[1] for found in _ESCAPE.finditer(text)):
        refuse("half of a surrogate pair")
    return value


def _parse_one(text: str, line: int) -> Any:
    many_brackets = _may_be_too_deep(text.encode())
    if many_brackets and _TOO_DEEP(text):
        raise _too_deep(line)
    try:
        value = orjson.loads(text) if len(text) <= _LONGEST_FOR_ORJSON else _parse_long(text)
    except RecursionError:
        raise _too_deep(line) from None
    except json.JSONDecodeError as error:
        if "depth" in error.msg or "recursion" in error.msg:
            raise _too_deep(line) from None
        raise _invalid(f"{error.msg} at column {error.colno}", line + error.lineno - 1) from None
    if many_brackets and _is_too_deep(value):
        raise _too_deep(line)
    return value


def _is_too_deep(value: object) -> bool:
    """Whether lists and objects are nested past the limit. They are walked level by level."""
    level: list[Any] = [value] if type(value) in (dict, list) else []
    for _ in range(MAX_DEPTH):
        inner = chain.from_iterable(outer.values() if type(outer) is dict else outer for outer in level)
        level = [item for item in inner if type(item) in (dict, list)]
        if not level:
            return False
    return True


class _Splitter:
    """Cuts an array, or a run of indented values, into the texts of its records as it streams by.

    The standard decoder finds where each record ends. Streaming parsers do not tell a record's line.
    """

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._text = ""
        self._at = 0
        self._line = 1

    def _more(self, wanted: int) -> bool:
        """Read at least that many more characters, if there are so many. False at the end of the file."""
        pieces = [self._text[self._at :]]
        added = 0
        while added < wanted and (chunk := next(self._chunks, None)) is not None:
            pieces.append(chunk)
            added += len(chunk)
        self._text = "".join(pieces)
        self._at = 0
        return added > 0

    def _advance(self, end: int) -> str:
        taken = self._text[self._at : end]
        # Lines may end in \r alone. A last \r is not counted, since it may be half of a \r\n.
        self._line += taken.count("\n") or taken.count("\r", 0, -1)
        self._at = end
        return taken

    def _next_mark(self) -> str:
        """Move to the next visible character, and return it. At the end of the file there is none."""
        while True:
            self._advance(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._more(1):
                return self._text[self._at : self._at + 1]

    def _value(self) -> str:
        """The text of the value that starts here."""
        while True:
            try:
                _, end = _SCANNER.raw_decode(self._text, self._at)
            except RecursionError:
                raise _too_deep(self._line) from None
            except json.JSONDecodeError as error:
                self._read_on_or_refuse(error)
            else:
                return self._advance(end)

    def _read_on_or_refuse(self, error: json.JSONDecodeError) -> None:
        """Read more of a value that may only be incomplete so far. Any other that failed is refused."""
        if _TOO_DEEP(self._text, self._at):
            raise _too_deep(self._line) from None
        held = len(self._text) - self._at
        line = self._line + self._text.count("\n", self._at, error.pos)
        # For a string that is never closed, the decoder gives its start, and says so only in its message.
        may_be_partial = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
        if may_be_partial and held > MAX_LINE:
            raise too_long(self._line) from None
        # Holding four times as much each time keeps the cost of all tries in proportion to the value's size.
        wanted = min(3 * held, MAX_LINE + 1 - held) + 1
        if not (may_be_partial and self._more(wanted)):
            raise _invalid(error.msg.lower(), line) from None

    def _values(self) -> Iterator[tuple[int, str]]:
        while mark := self._next_mark():
            if mark == "[":
                yield from self._array_items()
            else:
                yield self._line, self._value()

    def _array_items(self) -> Iterator[tuple[int, str]]:
        """The values of the array that opens here, which has to be the last thing in the file."""
        self._at += 1
        mark = self._next_mark()
        if mark != "]":
            yield self._line, self._value()
            while (mark := self._next_mark()) == ",":
                self._at += 1
                self._next_mark()
                yield self._line, self._value()
        if mark != "]":
            raise _invalid("expected , or ]" if mark else "the array is never closed", self._line)
        self._at += 1
        if self._next_mark():
            raise _invalid("more follows the array", self._line)

    def batches(self) -> Iterator[tuple[list[int], list[str]]]:
        numbers, texts, size = [], [], 0
        for number, text in self._values():
            numbers.append(number)
            texts.append(text)
            size += len(text)
            if size > CHUNK:
                yield numbers, texts
                numbers, texts, size = [], [], 0
        if texts:
            yield numbers, texts
