"""Any input to `Annotations`: a file, a folder, a pattern, standard input or data in memory."""

import hashlib
import os
from dataclasses import replace
from typing import Any

from nereval.files import folders
from nereval.files.source import Source, name_of
from nereval.formats import trial
from nereval.formats.collecting.collector import Collector
from nereval.formats.collecting.suspects import FieldTrial
from nereval.formats.detect import format_of
from nereval.formats.shared.format import open_source
from nereval.model.annotations import Annotations
from nereval.model.arguments import inspect_advice
from nereval.model.corpus import Corpus, from_corpus
from nereval.model.problems import InputError, UnknownShapeError
from nereval.model.values import check_extent, is_path
from nereval.options.settings import Reading


def load(data: Any, reading: Reading, name: str, collector: Collector | None = None) -> Annotations:
    """Read an input, leaving its tags undecoded. `name` stands in messages where there is no file."""
    corpus = getattr(data, "corpus", data)
    if isinstance(corpus, Corpus):
        return _overridden(from_corpus(corpus), replace(reading, layout=None))
    name = name_of(data) if is_path(data) else f"<{name}>"
    collector = collector or Collector(reading)
    try:
        if paths := paths_of(data):
            given = read_paths(paths, name, reading, collector)
        else:
            given = _read_objects(data, name, reading, collector)
    except InputError as error:
        raise error.at(name) from None
    if _lacks_spans(given, reading):
        # Imported here, since an input that is read well needs no advice.
        from nereval.formats import advice

        return given.noting(advice.no_spans(given, reading))
    return given


def _lacks_spans(given: Annotations, reading: Reading) -> bool:
    """Whether an input that should have spans has documents, and neither a span nor a tag of one."""
    if given.has_annotations or not given.documents or reading.role == "texts" or reading.plain_labels:
        return False
    # A model's reply either says that it found nothing, or has a notice that it failed.
    return len(given.with_replies) < len(given.documents)


def _read_objects(data: Any, name: str, reading: Reading, collector: Collector) -> Annotations:
    """Read data in memory. A refusal gets its advice here, as one of files does in `read_paths`."""
    try:
        return _read_memory(data, name, reading, collector)
    except UnknownShapeError as error:
        if reading.gives_advice:
            error.advice = inspect_advice(name)
        raise


def _read_memory(data: Any, name: str, reading: Reading, collector: Collector) -> Annotations:
    # Imported here, since a run on files has no use for them.
    from nereval.formats import memory, starts

    if reading.layout:
        collector.add(starts.read_objects(data, reading.layout, reading), name)
        return collector.finish(name)
    field_trial = trial.in_memory(data, reading)
    with trial.of_remedies(field_trial):
        collector.add(memory.read(data, reading), name)
        return collector.finish(name, trial=field_trial)


def paths_of(data: Any) -> list[Any]:
    """The paths that an input consists of, or none for data in memory."""
    if is_path(data):
        return [data]
    if isinstance(data, list | tuple) and all(map(names_a_file, data)):
        return list(data)
    return []


def names_a_file(item: object) -> bool:
    """Whether a list's item is a path, and not a tag or a label."""
    return isinstance(item, os.PathLike) or (isinstance(item, str) and "." in item and os.path.isfile(item))


def _overridden(given: Annotations, reading: Reading) -> Annotations:
    """An input that was read before, under this call's offset options."""
    if given.from_tags:
        return given
    inclusive = reading.is_inclusive(given.provenance.inclusive)
    start_shift = reading.shift
    # The table's ends are exclusive: 1 was added to them if they were read as inclusive.
    end_shift = reading.shift + int(inclusive) - int(given.provenance.inclusive)

    def move(start: int, end: int) -> tuple[int, int]:
        check_extent(start + start_shift, end + end_shift, None)
        return start + start_shift, end + end_shift

    spans = given.spans
    if start_shift or end_shift:
        spans = spans.moved((row, move) for row in range(len(spans)))
    provenance = replace(given.provenance, inclusive=inclusive)
    return replace(given, spans=spans, unit=reading.unit or given.unit, provenance=provenance)


def read_paths(paths: list[Any], name: str, reading: Reading, collector: Collector) -> Annotations:
    """Read files, folders, archives and patterns as one input."""
    try:
        return _read_paths(paths, name, reading, collector)
    except InputError as error:
        if reading.gives_advice and not reading.layout:
            from nereval.formats import advice

            advice.add_advice(error.at(name), reading)
        raise


def _read_paths(paths: list[Any], name: str, reading: Reading, collector: Collector) -> Annotations:
    folder = folders.folder_at(paths[0]) if len(paths) == 1 and not reading.layout else None
    if folder is not None:
        # Imported here, since a run on files has no use for it.
        from nereval.formats.readers import brat

        if brat.is_brat_folder(folder, reading):
            collector.adopt(brat.FORMAT)
            digests = []
            for file, batch, digest in brat.read_folder(folder, name, reading):
                collector.add([batch], file, one_of_several=True)
                digests.append(digest)
            return _finish_parts(collector, name, digests)
    return _read_files(paths, name, reading, collector)


def _read_files(paths: list[Any], name: str, reading: Reading, collector: Collector) -> Annotations:
    files, in_folder = files_at(paths, collector)
    digests = []
    for file in files:
        field_trial = trial.on_file(file, reading)
        with trial.of_remedies(field_trial), open_source(file, reading, in_folder=in_folder) as source:
            _read_file(source, name, reading, collector, one_of_several=len(files) > 1)
        collector.notices[:0] = source.notices
        digests.append(source.digest)
        # A key that one part of an input has replaces the synonyms in the other parts too.
        found = collector.fields_found.intersection(reading.fields)
        reading = replace(reading, own_fields=reading.own_fields | found)
    with trial.of_remedies(field_trial):
        if len(files) == 1:
            return collector.finish(source.name, source.digest, field_trial)
        return _finish_parts(collector, name, digests, field_trial)


def files_at(paths: list[Any], collector: Collector) -> tuple[list[Any], bool]:
    """The files to read, and whether they are those of a folder, a pattern or a list."""
    files = []
    in_folder = len(paths) > 1 or folders.is_pattern(paths[0])
    for path in paths:
        folder = folders.folder_at(path)
        if folder is None:
            files += folders.matching_files(path)
        else:
            found, notices = folders.top_files(folder, os.fspath(path))
            files += found
            collector.notices += notices
            in_folder = True
    return files, in_folder


def _read_file(
    source: Source, name: str, reading: Reading, collector: Collector, *, one_of_several: bool
) -> None:
    found = format_of(source, reading)
    # A blank file passes for JSON lines, and may be a part of an input in any format.
    if not found.takes_blank_files or source.opening:
        collector.adopt(found)
    try:
        collector.add(found.read(source, reading), source.name, one_of_several=one_of_several)
    except InputError:
        # Another run's tags for the same documents are an error, and this names its cause.
        collector.parts.require_one_run(name)
        raise


def _finish_parts(
    collector: Collector, name: str, digests: list[str], field_trial: FieldTrial | None = None
) -> Annotations:
    collector.parts.require_one_run(name)
    digest = hashlib.sha256("".join(digests).encode(errors="replace")).hexdigest()
    return collector.finish(name, digest, field_trial)
