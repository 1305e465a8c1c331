"""Any input to a `Corpus`: a file, a folder, a pattern, standard input or data in memory."""

import glob
import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from nereval.files.source import STDIN, Replay, Source
from nereval.formats import brat, memory
from nereval.formats.builder import Builder
from nereval.formats.format import Format
from nereval.formats.registry import format_of
from nereval.model.corpus import Corpus
from nereval.model.problems import InputError
from nereval.model.span import moved
from nereval.model.values import check_extent, is_path
from nereval.options.settings import Reading


def load(data: Any, reading: Reading, name: str) -> Corpus:
    """Read an input, leaving its tags undecoded. `name` stands in messages where there is no file."""
    if isinstance(corpus := getattr(data, "corpus", data), Corpus):
        return _overridden(corpus, reading)
    several = isinstance(data, list | tuple) and bool(data) and all(map(names_a_file, data))
    builder = Builder(os.fspath(data) if is_path(data) else f"<{name}>", reading)
    try:
        if several or is_path(data):
            read_paths(list(data) if several else [data], builder)
        else:
            memory.read(data, builder)
        return builder.finish()
    except InputError as error:
        raise error.at(builder.file) from None


def names_a_file(item: object) -> bool:
    """Whether a list's item is a path, and not a tag or a label."""
    return isinstance(item, os.PathLike) or (isinstance(item, str) and "." in item and os.path.isfile(item))


def _overridden(corpus: Corpus, reading: Reading) -> Corpus:
    """A corpus that was read before, under this call's offset options."""
    if corpus.scheme is not None:
        return corpus
    inclusive = corpus.inclusive if reading.end is None else reading.end == "inclusive"
    first, last = reading.shift, reading.shift + inclusive - corpus.inclusive

    def move(start: int, end: int) -> tuple[int, int]:
        check_extent(start + first, end + last, None)
        return start + first, end + last

    spans = [moved(span, move) for span in corpus.spans] if first or last else corpus.spans
    return replace(corpus, spans=spans, inclusive=inclusive, unit=reading.unit or corpus.unit)


def _files(path: str, builder: Builder) -> list[str]:
    if os.path.isdir(path):
        found = []
        for entry in sorted(Path(path).iterdir()):
            if entry.is_file() and not entry.name.lower().startswith((".", "_", "readme", "license")):
                found.append(str(entry))
            elif not entry.name.startswith((".", "_")):
                builder.notices.add(
                    "skipped-record", path, "Subfolders and READMEs were left out.", [entry.name]
                )
    elif os.path.exists(path) or path == STDIN or glob.escape(path) == path:
        return [path]
    else:
        found = sorted(filter(os.path.isfile, glob.glob(path, recursive=True)))
    if not found:
        raise InputError("there are no files here.", "Check the folder or the pattern.", path)
    return found


def _adopt(found: Format, builder: Builder) -> None:
    corpus = builder.corpus
    if corpus.format not in (None, found.name):
        raise InputError(
            f"this is {found.name}, and the files before it are {corpus.format}.", "Use one format."
        )
    corpus.format, corpus.nil_pattern, corpus.composite_ids = (
        found.name,
        found.nil_pattern,
        found.composite_ids,
    )
    builder.set_ends(inclusive=found.inclusive)
    if found.unit:
        builder.set_unit(found.unit)


def read_paths(paths: list[Any], builder: Builder) -> None:
    """Read files, folders and patterns into one corpus."""
    folder = Path(paths[0])
    if len(paths) == 1 and folder.is_dir() and _is_brat(folder, builder.reading):
        _adopt(brat.FORMAT, builder)
        builder.corpus.digest = brat.read_folder(folder, builder)
        return
    files = [
        file
        for path in paths
        for file in ([path] if isinstance(path, Replay) else _files(os.fspath(path), builder))
    ]
    digests = []
    for file in files:
        size = builder.size
        with Source(file, builder.notices) as source:
            builder.file = source.name
            found = format_of(source, builder)
            if found.name != "jsonl" or source.opening:
                _adopt(found, builder)
            found.read(source, builder)
        digests.append(source.digest)
        if len(files) > 1:
            builder.corpus.files.update(dict.fromkeys(builder.ids_since(size), source.name))
    if len(files) == 1:
        builder.corpus.name, builder.corpus.digest = builder.file, digests[0]
    else:
        builder.corpus.digest = hashlib.sha256("".join(digests).encode()).hexdigest()


def _is_brat(folder: Path, reading: Reading) -> bool:
    if reading.format:
        return reading.format.lower() == "brat"
    return brat.holds_brat(folder) or (reading.role == "texts" and any(folder.glob("*.txt")))
