"""Zip and tar archives, and the limits on all that is compressed. No member's name is ever used as a path."""

import os
import weakref
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from typing import IO, TYPE_CHECKING

from nereval.model.problems import InputError, brief

if TYPE_CHECKING:
    from io import BufferedReader
    from tarfile import TarFile, TarInfo
    from zipfile import ZipFile, ZipInfo

MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
MAX_RATIO = 250
"""Annotated text compresses about tenfold, and very repetitive text a hundredfold."""
_ALWAYS_ALLOWED = 8 * 2**20
_OFFICE_MARKS = ("[Content_Types].xml", "mimetype")
_COMPRESSED = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\x00": "lzma"} | {b"BZh%d1AY" % n: "bz2" for n in range(1, 10)}
_COMPRESSED[b"BZh9\x17r"] = "bz2"  # an empty stream
_TAR_MARKS = (b"ustar\0", b"ustar  \0")
_TAR_MARK_AT = 257
_BLOCK = 2**20


def decompressed(stream: "BufferedReader", files: ExitStack) -> IO[bytes]:
    """A stream's content, whether or not it is compressed. `files` closes the decompressor."""
    head = stream.peek(8)
    for mark, module in _COMPRESSED.items():
        if head.startswith(mark):
            content: IO[bytes] = files.enter_context(import_module(module).open(stream))
            return content
    return stream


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

    container: str
    name: str
    size: int
    packed_size: int
    open: Callable[[], IO[bytes]]
    all_members: dict[str, "Member"] = field(default_factory=dict, compare=False, repr=False)
    """The archive's files by name, this one among them."""

    def __fspath__(self) -> str:
        return f"{self.container}/{self.name}"


def is_archive(path: str) -> bool:
    """Whether a path is a regular file that starts as a zip or a tar archive does."""
    return _is_zip(path) or _is_tar(path)


def _is_zip(path: str) -> bool:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(4) in MAGIC
    return False


def _is_tar(path: str) -> bool:
    try:
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file, ExitStack() as files:
            return decompressed(file, files).read(512).startswith(_TAR_MARKS, _TAR_MARK_AT)
    except read_errors():
        return False


def members(path: str) -> dict[str, Member] | None:
    """An archive's files by name. None for any other file, and for an office document, which is one file."""
    try:
        if _is_zip(path):
            return _zip_members(path)
        return _tar_members(path) if _is_tar(path) else None
    except InputError as error:
        raise error.at(path) from None


def _by_name(found: Iterable[Member]) -> dict[str, Member]:
    """The members under plain names, of which none leads outside or comes twice."""
    named: dict[str, Member] = {}
    for member in found:
        name = member.name.replace("\\", "/").removeprefix("./")
        if name.startswith("/") or ".." in name.split("/") or name in named:
            what = "comes twice" if name in named else "leads outside the archive"
            raise InputError(f"the name {brief(name)} {what}.", "Make the archive again.")
        if name and not name.endswith("/"):
            named[name] = replace(member, name=name, all_members=named)
    return named


def _zip_members(path: str) -> dict[str, Member] | None:
    archive = open_zip(path, os.path.getsize(path))
    if any(name in archive.namelist() for name in _OFFICE_MARKS):
        archive.close()
        return None
    return _by_name(
        Member(path, info.filename, info.file_size, info.compress_size, partial(archive.open, info))
        for info in archive.infolist()
    )


def _tar_members(path: str) -> dict[str, Member]:
    import tarfile

    packed = os.path.getsize(path)
    try:
        archive = _open_tar(path, unpacked_limit(packed))
    except InputError:
        raise
    except (tarfile.TarError, RecursionError) as error:
        raise damaged(error) from None
    except read_errors() as error:
        raise damaged(error) from None
    infos = [info for info in archive.getmembers() if not info.isdir()]
    # A sparse member is larger than the bytes that hold it.
    total = sum(info.size for info in infos)
    if total > unpacked_limit(packed):
        raise too_compressed()
    share = packed / max(total, packed)
    return _by_name(
        Member(path, info.name, info.size, int(share * info.size), partial(_open_in_tar, archive, info))
        for info in infos
    )


def _open_tar(path: str, limit: int) -> "TarFile":
    """A tar archive with all of its headers read.

    A compressed stream can only be read from its start, so the content goes to a nameless temporary file.
    """
    import tarfile
    import tempfile

    with open(path, "rb") as file, ExitStack() as files, ExitStack() as on_error:
        copy = on_error.enter_context(tempfile.SpooledTemporaryFile(_ALWAYS_ALLOWED))
        content = decompressed(file, files)
        while block := content.read(_BLOCK):
            copy.write(block)
            if copy.tell() > limit:
                raise too_compressed()
        copy.seek(0)
        archive = tarfile.TarFile(fileobj=copy)
        archive.getmembers()
        copy.seek(archive.offset)
        _require_end_of_tar(copy)
        weakref.finalize(archive, on_error.pop_all().close)
    return archive


def _require_end_of_tar(rest: IO[bytes]) -> None:
    """Zeros end an archive. `tarfile` also stops, and says nothing, at a header that is broken or missing."""
    are_zeros = [not block.strip(b"\0") for block in iter(partial(rest.read, _BLOCK), b"")]
    if not are_zeros or not all(are_zeros):
        raise ValueError("no end mark follows the last readable member")


def _open_in_tar(archive: "TarFile", info: "TarInfo") -> IO[bytes]:
    stream = archive.extractfile(info) if info.isfile() else None
    if stream is None:
        cause = "this is a link or a device, and an archive's links are never followed."
        raise InputError(cause, "Make the archive again with the file itself.")
    return stream
