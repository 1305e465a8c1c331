"""JSON records from lines, from one array or from indented objects, in batches with their line numbers."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, starmap
from typing import Any, NoReturn

import orjson

from nereval.files.source import CHUNK, MAX_LINE, Parsed, Source, too_long
from nereval.model.problems import InputError
from nereval.tags import is_tag

MAX_DEPTH = 100
_LONGEST_FOR_ORJSON = 2**21
"""orjson crashes the process where memory runs out, so longer records go to the standard decoder."""

_DIGITS = bytes.maketrans(b"-123456789", b"0000000000")
_BRACKETS, _NOT_BRACKETS = bytes.maketrans(b"{", b"["), bytes(set(range(256)) - set(b"[{\0"))
_STRING_OR_LONG_INTEGER = re.compile(r'"(?:[^"\\]++|\\.)*+"|(?<![\w.+-])(-?[1-9][0-9]{18,}+)(?![.eE])')
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]|(ud[89a-f]))", re.IGNORECASE)
_OPENS_WITH_A_MARK = re.compile(r'\[[A-Z]+\]|\[+[^\[\]{"\n]+\][({]').match
"""`[CLS]` in a tag file, or `[Ada](PER)` in a text."""
_SPACE = re.compile(r"[ \t\r\n]*")
_TOO_DEEP = re.compile(rf'\s*(?:\[\s*|\{{\s*"[^"]*"\s*:\s*){{{MAX_DEPTH + 1}}}').match
_SCANNER = json.JSONDecoder(parse_int=len, parse_float=len, object_pairs_hook=len)


def is_json(source: Source) -> bool:
    """Whether the text opens with a bracket that is not a tag file's first token."""
    if not source.opening.startswith(("{", "[")) or _OPENS_WITH_A_MARK(source.opening):
        return False
    first = re.split(r"[\r\n]", source.opening[:1000], maxsplit=1)[0]
    cells = first.split()
    # A record's text may hold the words I or O, and only the opening of a long record is checked.
    if len(first) == 1000 or re.search(r'"[^"\t]*"\s*[:,]', first) or set(cells[-1]) & set('"{}[],'):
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
    return _Splitter(source.chunks(peek=peek)).batches()


def is_line_based(source: Source) -> bool:
    """Whether each line is a record, rather than the file being one array or indented objects."""
    first, *rest = re.split(r"[\r\n]", source.opening, maxsplit=1)
    if re.match(r"\[\s*(?:[\[\]{]|$)", source.opening):
        return bool(rest and rest[0].strip()) and first.rstrip().endswith("]") and _is_whole(first)
    # A first line that stops at a comma may also be a record that was cut off, with others to follow.
    follows = r"\s*\S" if first.rstrip().endswith("[") else r'\s*["\d]|\s+[{\[]'
    return not (rest and first.rstrip().endswith(("{", "[", ",")) and re.match(follows, rest[0]))


def _is_whole(text: str) -> bool:
    try:
        _SCANNER.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def parse(numbers: Sequence[int], texts: list[str]) -> Parsed:
    """Parse one JSON value a text."""
    data, longest = "\0".join(texts).encode(), max(map(len, texts))
    if _has_long_integer(data):
        texts = [_STRING_OR_LONG_INTEGER.sub(_quote_integer, text) for text in texts]
    if longest <= 2 * MAX_DEPTH or (longest <= _LONGEST_FOR_ORJSON and not _may_be_too_deep(data)):
        with suppress(orjson.JSONDecodeError):
            return Parsed(numbers, list(map(orjson.loads, texts)))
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

    value = json.loads(
        text, parse_constant=refuse, parse_float=lambda n: float(n) if math.isfinite(float(n)) else refuse(n)
    )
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
    if many_brackets:
        level = [value]
        for _ in range(MAX_DEPTH):
            inner = chain.from_iterable(v.values() if type(v) is dict else v for v in level)
            level = [item for item in inner if type(item) in (dict, list)] if type(value) is not str else []
            if not level:
                return value
        raise _too_deep(line)
    return value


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
        pieces, added = [self._text[self._at :]], 0
        while added < wanted and (chunk := next(self._chunks, None)) is not None:
            pieces.append(chunk)
            added += len(chunk)
        self._text, self._at = "".join(pieces), 0
        return added > 0

    def _advance(self, end: int) -> str:
        taken = self._text[self._at : end]
        self._line += taken.count("\n") or taken.count("\r") - taken.endswith("\r")
        self._at = end
        return taken

    def _next_mark(self) -> str:
        while True:
            self._advance(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._more(1):
                return self._text[self._at : self._at + 1]

    def _value(self) -> str:
        while True:
            held = len(self._text) - self._at
            try:
                end = _SCANNER.raw_decode(self._text, self._at)[1]
            except RecursionError:
                raise _too_deep(self._line) from None
            except json.JSONDecodeError as error:
                if _TOO_DEEP(self._text, self._at):
                    raise _too_deep(self._line) from None
                may_be_partial = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                line = self._line + self._text.count("\n", self._at, error.pos)
                if may_be_partial and held > MAX_LINE:
                    raise too_long(self._line) from None
                if not (may_be_partial and self._more(min(3 * held, MAX_LINE + 1 - held) + 1)):
                    raise _invalid(error.msg.lower(), line) from None
            else:
                return self._advance(end)

    def _values(self) -> Iterator[tuple[int, str]]:
        while mark := self._next_mark():
            if mark != "[":
                yield self._line, self._value()
                continue
            self._at += 1
            mark = "]" if self._next_mark() == "]" else ","
            while mark == ",":
                self._next_mark()
                yield self._line, self._value()
                mark = self._next_mark()
                self._at += mark == ","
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
