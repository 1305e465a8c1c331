"""Writing files so that a failure leaves whatever was there before."""

import os
import secrets
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from nereval.model.problems import InputError
from nereval.model.values import is_path

COMPRESSION = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


def plain_name(path: Any) -> Path:
    """A path without its compression suffix."""
    name = Path(path)
    return name.with_suffix("") if name.suffix.lower() in COMPRESSION else name


def refuse_overwrite(outputs: Iterable[Any], inputs: Iterable[Any]) -> None:
    """Refuse an output that is also an input, or is named twice, or whose folder is missing."""
    taken = {os.path.realpath(path) for path in inputs if is_path(path) and os.path.isfile(path)}
    for output in filter(None, outputs):
        real = os.path.realpath(output)
        if real in taken:
            raise InputError(
                "this run also reads or writes that file.", "Choose another name.", os.fspath(output)
            )
        if os.path.isdir(real) or not os.path.isdir(os.path.dirname(real)):
            raise InputError("cannot be written.", "Name a file in a folder that exists.", os.fspath(output))
        taken.add(real)


def write_files(contents: Mapping[Any, str | bytes]) -> None:
    """Write each file beside its place, and move them there only when all are complete."""
    drafts: dict[Path, Path] = {}
    path = None
    try:
        for path, content in contents.items():
            data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
            if module := COMPRESSION.get(Path(path).suffix.lower()):
                data = import_module(module).compress(data)
            if os.path.exists(path) and not os.path.isfile(path):
                Path(path).write_bytes(data)  # a pipe or a device cannot be replaced
                continue
            target = Path(os.path.realpath(path))
            draft = drafts[target] = target.with_name(f".nereval-{secrets.token_hex(6)}")
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        cause = f"cannot be written: {(error.strerror or str(error)).lower()}."
        raise InputError(
            cause, "Check the folder, its permissions and the free space.", os.fspath(path or "")
        ) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
