"""Any input to `Annotations`: a file, a folder, a pattern, standard input or data in memory."""

import hashlib
import os
from dataclasses import replace
from typing import Any

from nereval.files import folders
from nereval.files.source import name_of
from nereval.formats import memory
from nereval.formats.collecting.collector import Collector
from nereval.formats.detect import format_of
from nereval.formats.readers import brat
from nereval.formats.shared.format import open_source
from nereval.model.annotations import Annotations
from nereval.model.corpus import Corpus, from_corpus
from nereval.model.problems import InputError
from nereval.model.values import check_extent, is_path
from nereval.options.settings import Reading


def load(data: Any, reading: Reading, name: str) -> Annotations:
    """Read an input, leaving its tags undecoded. `name` stands in messages where there is no file."""
    if isinstance(corpus := getattr(data, "corpus", data), Corpus):
        return _overridden(from_corpus(corpus), reading)
    several = isinstance(data, list | tuple) and bool(data) and all(map(names_a_file, data))
    name, collector = name_of(data) if is_path(data) else f"<{name}>", Collector(reading)
    try:
        if several or is_path(data):
            return read_paths(list(data) if several else [data], name, reading, collector)
        collector.add(memory.read(data, reading), name)
        return collector.finish(name)
    except InputError as error:
        raise error.at(name) from None


def names_a_file(item: object) -> bool:
    """Whether a list's item is a path, and not a tag or a label."""
    return isinstance(item, os.PathLike) or (isinstance(item, str) and "." in item and os.path.isfile(item))


def _overridden(given: Annotations, reading: Reading) -> Annotations:
    """An input that was read before, under this call's offset options."""
    if given.from_tags:
        return given
    inclusive = reading.is_inclusive(given.provenance.inclusive)
    first, last = reading.shift, reading.shift + inclusive - given.provenance.inclusive

    def move(start: int, end: int) -> tuple[int, int]:
        check_extent(start + first, end + last, None)
        return start + first, end + last

    spans = (
        given.spans.moved((row, move) for row in range(len(given.spans))) if first or last else given.spans
    )
    provenance = replace(given.provenance, inclusive=inclusive)
    return replace(given, spans=spans, unit=reading.unit or given.unit, provenance=provenance)


def read_paths(paths: list[Any], name: str, reading: Reading, collector: Collector) -> Annotations:
    """Read files, folders, archives and patterns as one input."""
    digests, files = [], []
    in_folder = len(paths) > 1 or folders.is_pattern(paths[0])
    for path in paths:
        if (folder := folders.folder_at(path)) is None:
            files += folders.matching_files(path)
        elif len(paths) == 1 and brat.is_brat_folder(folder, reading):
            collector.adopt(brat.FORMAT)
            for file, batch, digest in brat.read_folder(folder, name, reading):
                collector.add([batch], file, one_of_several=True)
                digests.append(digest)
        else:
            found, notices = folders.top_files(folder, os.fspath(path))
            files, in_folder = files + found, True
            collector.notices += notices
    for file in files:
        with open_source(file, reading, in_folder=in_folder) as source:
            found_format = format_of(source, reading)
            if found_format.name != "jsonl" or source.opening:
                collector.adopt(found_format)
            try:
                collector.add(found_format.read(source, reading), source.name, one_of_several=len(files) > 1)
            except InputError:
                # Another run's tags for the same documents are an error, and this names its cause.
                collector.parts.require_one_run(name)
                raise
        collector.notices[:0] = source.notices
        digests.append(source.digest)
        # A key that one part of an input has replaces the synonyms in the other parts too.
        reading = replace(reading, own_fields=reading.own_fields | collector.fields_found)
    if len(files) == 1:
        return collector.finish(source.name, source.digest)
    collector.parts.require_one_run(name)
    return collector.finish(name, hashlib.sha256("".join(digests).encode(errors="replace")).hexdigest())
