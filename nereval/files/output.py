"""Writing files so that a failure leaves whatever was there before."""

import glob
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from nereval.files.source import STDIN, STDIN_NAME
from nereval.model.corpus import Corpus
from nereval.model.problems import InputError
from nereval.model.values import is_path

COMPRESSION = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
Contents = Mapping[Any, str | bytes | Mapping[str, str]]
"""What to write at each path: a file's content, or that of each file of a folder."""


def plain_name(path: Any) -> Path:
    """A path without its compression suffix."""
    name = Path(path)
    return name.with_suffix("") if name.suffix.lower() in COMPRESSION else name


def _same_file(path: Any, descriptor: int) -> bool:
    """Whether a path is the regular file that a standard stream was redirected to or from."""
    try:
        return os.path.isfile(path) and os.path.samestat(os.stat(path), os.fstat(descriptor))
    except (OSError, ValueError):
        return False


def _is_read(output: str, given: object) -> bool:
    """Whether an existing file is an input or a part of one: of a list, a folder, a pattern or a `Corpus`."""
    if isinstance(given, list | tuple):
        return all(map(is_path, given)) and any(_is_read(output, item) for item in given)
    corpus = getattr(given, "corpus", given)  # the result of `merge` holds one
    if isinstance(corpus, Corpus):
        return _is_read(output, [corpus.name, *set(corpus.provenance.files.values())])
    return is_path(given) and _is_under(output, given)


def _is_under(output: str, given: str | os.PathLike[str]) -> bool:
    """Whether an existing file is read when that path or pattern is."""
    if os.fspath(given) in (STDIN, STDIN_NAME):
        return _same_file(output, 0)
    real = Path(os.path.realpath(output))
    if os.path.isdir(given):
        folder = Path(os.path.realpath(given))
        return real.parent == folder or (real.is_relative_to(folder) and real.suffix in (".ann", ".txt"))
    if real in map(Path, map(os.path.realpath, Path(given).parents)):
        return True  # the path leads into an archive
    files = [given] if os.path.exists(given) else glob.glob(os.fspath(given), recursive=True)
    return any(os.path.samefile(real, file) for file in files if os.path.exists(file))


def refuse_overwrite(outputs: Iterable[Any], inputs: Collection[Any]) -> None:
    """Refuse an output that is also an input, or is named twice, or is read-only, or has no folder."""
    taken = set()
    for output in filter(None, outputs):
        real = os.path.realpath(output)
        if real in taken or (os.path.isfile(real) and any(_is_read(real, given) for given in inputs)):
            raise InputError(
                "this run also reads or writes that file.", "Choose another name.", os.fspath(output)
            )
        if os.path.isdir(real) or not os.path.isdir(os.path.dirname(real)):
            raise InputError("cannot be written.", "Name a file in a folder that exists.", os.fspath(output))
        if os.path.isfile(real) and _is_read_only(real):
            raise InputError(
                "this file is read-only.", "Make it writable, or choose another name.", os.fspath(output)
            )
        taken.add(real)


def _is_read_only(path: str) -> bool:
    """Moving a new file into its place would succeed all the same, and so would any write by root."""
    return not os.access(path, os.W_OK) or not os.stat(path).st_mode & 0o222


def write_error(error: OSError, name: str) -> InputError:
    """The error for output that did not arrive whole."""
    cause = f"cannot be written: {(error.strerror or str(error)).lower()}."
    return InputError(cause, "Check the folder, its permissions and the free space.", name)


def _draft_folder(path: Any, files: Mapping[str, str], draft: Path) -> None:
    """Files of an earlier corpus would be read with the new ones, so the folder has to be new or empty."""
    is_empty_folder = os.path.isdir(path) and not os.listdir(path)
    if os.path.exists(path) and not is_empty_folder:
        raise InputError("this exists already.", "Name a folder that is new or empty.", os.fspath(path))
    draft.mkdir()
    for name, text in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        with open(draft / name, "xb") as file:
            file.write(text.encode(errors="backslashreplace"))


def _stored_bytes(path: Any, content: str | bytes) -> bytes:
    """The content as UTF-8, compressed if the file's name says so."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if module := COMPRESSION.get(Path(path).suffix.lower()):
        data = import_module(module).compress(data)
    return data


def _must_be_appended_to(path: Any) -> bool:
    """A pipe or a device cannot be replaced, and a log that the shell opened must not be."""
    is_stream = os.path.exists(path) and not os.path.isfile(path)
    return is_stream or _same_file(path, 1) or _same_file(path, 2)


def write_files(contents: Contents) -> None:
    """Write each file or folder beside its place, and move them there only when all are complete."""
    with staged(contents):
        pass


@contextmanager
def staged(contents: Contents) -> Iterator[None]:
    """As `write_files`, but the files take their places only after the block, and not if that raises."""
    drafts: dict[Path, Path] = {}
    streams = {}
    try:
        for path, content in contents.items():
            if isinstance(content, Mapping) or not _must_be_appended_to(path):
                target = Path(os.path.realpath(path))
                drafts[target] = target.with_name(f".nereval-{os.urandom(6).hex()}")
                _draft(path, content, drafts[target])
            else:
                streams[path] = _stored_bytes(path, content)
        for path, data in streams.items():
            # A reader that stops early has had what it wanted.
            with _writing(path), suppress(BrokenPipeError), open(path, "ab") as stream:
                stream.write(data)
        yield
        for target, draft in drafts.items():
            with _writing(target):
                draft.replace(target)
    finally:
        for draft in drafts.values():
            if draft.is_dir():
                shutil.rmtree(draft)
            draft.unlink(missing_ok=True)


def _draft(path: Any, content: str | bytes | Mapping[str, str], draft: Path) -> None:
    with _writing(path):
        if isinstance(content, Mapping):
            _draft_folder(path, content, draft)
            return
        refuse_overwrite([path], ())
        draft.write_bytes(_stored_bytes(path, content))
        if os.path.exists(path):
            shutil.copymode(path, draft)


@contextmanager
def _writing(path: Any) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise write_error(error, os.fspath(path)) from None
