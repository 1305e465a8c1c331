"""The files that a path stands for: itself, a folder's, an archive's, or a pattern's."""

import glob
import os
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from nereval.files import archive
from nereval.files.source import STDIN, Replay
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief

Folder = Mapping[str, Any]
"""The files of a folder and its subfolders, by their paths within it."""


def folder_at(path: Any) -> Folder | None:
    """The visible files of a directory, an archive or an archive's folder. None for anything else."""
    if isinstance(path, Replay):
        return None
    if os.path.isdir(path):
        return _directory(path)
    members, inner = _archive_around(os.fspath(path))
    if members is None:
        return None
    if not inner:
        return _without_outer_folders(members)
    return _without_outer_folders(_under(members, inner)) or None


def _directory(path: str | os.PathLike[str]) -> Folder:
    found: dict[str, str] = {}
    for parent, folders, names in os.walk(path):
        folders[:] = filter(_is_visible, folders)
        files = (Path(parent, name) for name in names if _is_visible(name))
        found |= {file.relative_to(path).as_posix(): str(file) for file in files}
    return found


def _without_outer_folders(files: Folder) -> Folder:
    """Zipping a folder puts that folder around all of its files."""
    while True:
        tops = {name.partition("/")[0] for name in files}
        is_one_folder = len(tops) == 1 and tops.isdisjoint(files)
        if not is_one_folder:
            return files
        files = _under(files, tops.pop())


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"


def _under(files: Folder, folder: str) -> Folder:
    return {n.removeprefix(f"{folder}/"): file for n, file in files.items() if n.startswith(f"{folder}/")}


def _archive_around(path: str) -> tuple[Folder | None, str]:
    """The visible files of the archive that a path is or leads into, and the rest of the path."""
    whole = Path(path)
    for start in (whole, *whole.parents):
        members = archive.members(str(start))
        if members is not None:
            visible = {name: file for name, file in members.items() if all(map(_is_visible, name.split("/")))}
            return visible, "/".join(whole.parts[len(start.parts) :])
    return None, ""


def top_files(folder: Folder, name: str) -> tuple[list[Any], list[Notice]]:
    """The files directly in a folder, and a notice for what else it has."""
    entries = sorted({path.partition("/")[0] for path in folder if not path.startswith("_")})
    left_out = [e for e in entries if e not in folder or e.lower().startswith(("readme", "license"))]
    found = [folder[entry] for entry in sorted(set(entries).difference(left_out))]
    if not found:
        raise InputError("there are no files here.", _where_files_are(folder, name), name)
    message = "Subfolders and READMEs were left out."
    return found, notice("skipped-record", name, message, left_out, len(left_out))


def _where_files_are(folder: Folder, name: str) -> str:
    """The remedy for a folder that has no files of its own."""
    deeper = [path for path in folder if "/" in path]
    if not deeper:
        return "Check the folder."
    example = PurePosixPath(min(deeper))
    pattern = f"{name}/{'*/' * (len(example.parts) - 1)}*{example.suffix}"
    return f"Name a subfolder, or a pattern such as {brief(pattern, 200)}."


def file_named(name: str) -> Any:
    """The file or the archive's member that a message names, or None for a pipe or data in memory."""
    if os.path.isfile(name):
        return name
    members, inner = _archive_around(name)
    return members.get(inner) if members else None


def can_be_read_again(file: Any) -> bool:
    """Whether a file is no pipe. A member of an archive is none."""
    return not isinstance(file, str | Path) or os.path.isfile(file)


def is_pattern(path: Any) -> bool:
    """Whether a path has wildcards, and is no file's own name."""
    name = os.fspath(path)
    return glob.escape(name) != name and not os.path.exists(name)


def matching_files(path: Any) -> list[Any]:
    """The one file that a path names, or those that its pattern matches, also within an archive."""
    name = os.fspath(path)
    if isinstance(path, Replay) or name == STDIN or os.path.exists(name):
        return [path]
    members, inner = _archive_around(name)
    if members is not None:
        found = [members[n] for n in sorted(members) if n == inner or _matches(n, inner)]
    elif is_pattern(name):
        found = sorted(filter(os.path.isfile, glob.glob(name, recursive=True)))
    else:
        return [path]
    if not found:
        raise InputError("there are no files here.", "Check the folder or the pattern.", name)
    return found


def _matches(name: str, pattern: str) -> bool:
    """As in a shell, `*` stays within a folder, and `**` does not."""
    if "**" in pattern:
        return fnmatchcase(name, pattern) or fnmatchcase(name, pattern.replace("**/", ""))
    return name.count("/") == pattern.count("/") and fnmatchcase(name, pattern)
