"""Bytes to text by 1.0's guess: a byte-order mark, else UTF-8, else Windows-1252. It does not grow."""

import codecs
from collections.abc import Callable, Iterable, Iterator

from nereval.model.arguments import Argument
from nereval.model.problems import InputError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def remedy() -> str:
    """What to do about a file that is not UTF-8."""
    return f"Save the file as UTF-8 text, or name its encoding with {Argument('encoding', 'NAME')}."


def marked_encoding(opening: bytes) -> str | None:
    """The encoding that a byte-order mark names."""
    return next((name for mark, name in _MARKS.items() if opening.startswith(mark)), None)


def decode(blocks: Iterable[bytes], known: str | None, on_guess: Callable[[int], None]) -> Iterator[str]:
    """The text of each block. Without a `known` encoding, `on_guess` gets the line where UTF-8 failed."""
    encoding = known or "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    may_guess = not known  # only while all text so far is ASCII, which both encodings read alike
    for block in blocks:
        try:
            text = decoder.decode(block)
        except UnicodeDecodeError as error:
            if not known:
                _refuse_binary(block.decode("latin-1"), line)
            at = line + error.object[: error.start].count(b"\n")
            if not (may_guess and _could_be_cp1252(error.object)):
                raise InputError(f"the text is not valid {encoding}.", remedy(), line=at) from None
            on_guess(at)
            encoding = "Windows-1252"
            decoder = codecs.getincrementaldecoder("cp1252")()
            text = decoder.decode(error.object)
        except UnicodeError as error:
            raise InputError(f"the text is not valid {encoding} ({error}).", remedy(), line=line) from None
        _refuse_binary(text, line)
        line += text.count("\n")
        may_guess = may_guess and text.isascii()
        yield text
    undecoded, _ = decoder.getstate()
    if undecoded:
        raise InputError("the file is cut off inside a character.", "Copy it again.", line=line)


def _could_be_cp1252(data: bytes) -> bool:
    """Damaged UTF-8 still has more valid sequences than stray bytes; Windows-1252 has few."""
    try:
        data.decode("cp1252")
    except UnicodeDecodeError:
        return False
    text = data.decode("utf-8", "replace")
    stray = text.count("\ufffd")
    not_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return not_ascii - stray < stray


def _refuse_binary(text: str, line: int) -> None:
    if "\0" in text:
        raise InputError(
            "unknown format: this is not a text file. It holds zero bytes, as images, old .xls workbooks, "
            "UTF-16 without a byte-order mark, and a tar archive in a folder or a pipe do.",
            remedy(),
            line=line + text.count("\n", 0, text.index("\0")),
        )
