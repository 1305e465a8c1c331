"""Zip archives, read in place. Nothing is unpacked to disk, so no member's name is ever used as a path."""

import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from nereval.model.problems import InputError, brief

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
MAX_RATIO = 250
"""Annotated text compresses about tenfold, and very repetitive text a hundredfold."""
_ALWAYS_ALLOWED = 8 * 2**20
_OFFICE_MARKS = ("[Content_Types].xml", "mimetype")


def unpacked_limit(packed: int) -> int:
    """How many bytes that many compressed ones may become."""
    return max(_ALWAYS_ALLOWED, MAX_RATIO * packed)


def too_compressed() -> InputError:
    """The error for content past `unpacked_limit`."""
    return InputError(
        f"the file unpacks to more than {MAX_RATIO} times its size, which is the limit.",
        "If you trust it, unpack it yourself, or save it as text.",
    )


def damaged(error: Exception) -> InputError:
    """The error for what a decompressor refused."""
    return InputError(f"the file is cut off or damaged ({error}).", "Copy it again.")


def open_zip(file: str | IO[bytes], size: int) -> "ZipFile":
    """An archive of `size` bytes, if all of it can be read within the limits."""
    import zipfile

    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise damaged(error) from None
    try:
        _require_within_limits(archive.infolist(), size)
    except InputError:
        archive.close()
        raise
    return archive


def _require_within_limits(members: list["ZipInfo"], size: int) -> None:
    from zipfile import ZIP_DEFLATED, ZIP_STORED

    if sum(member.file_size for member in members) > unpacked_limit(size):
        raise too_compressed()
    for member in members:
        is_encrypted = member.flag_bits & 1
        # `zipfile` stops a deflated member at its stated size. It does not stop one of the other methods.
        if is_encrypted or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            cause = f"{brief(member.filename)} is encrypted, or compressed by another method than deflate."
            raise InputError(cause, "Unpack the archive, and name its folder.")


def read_errors() -> tuple[type[Exception], ...]:
    """What reading damaged compressed data raises."""
    from lzma import LZMAError
    from zipfile import BadZipFile

    return OSError, EOFError, ValueError, NotImplementedError, zlib.error, LZMAError, BadZipFile


@dataclass(frozen=True, slots=True)
class Member(os.PathLike[str]):
    """A file in an archive. Messages name it as if the archive were a folder."""

    archive: "ZipFile"
    info: "ZipInfo"

    @property
    def container(self) -> str:
        return self.archive.filename or ""

    def __fspath__(self) -> str:
        return f"{self.container}/{self.info.filename}"


def is_zip(path: str) -> bool:
    """Whether a path is a regular file that starts as an archive does."""
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(4) in MAGIC
    return False


def members(path: str) -> dict[str, Member] | None:
    """An archive's files by name, or None if it is an office document, which is one file."""
    try:
        archive = open_zip(path, os.path.getsize(path))
    except InputError as error:
        raise error.at(path) from None
    if any(name in archive.namelist() for name in _OFFICE_MARKS):
        archive.close()
        return None
    found: dict[str, Member] = {}
    for info in archive.infolist():
        name = info.filename.replace("\\", "/").removeprefix("./")
        if name.startswith("/") or ".." in name.split("/") or name in found:
            what = "comes twice" if name in found else "leads outside the archive"
            raise InputError(f"the name {brief(name)} {what}.", "Make the archive again.", path)
        if name and not name.endswith("/"):
            found[name] = Member(archive, info)
    return found
