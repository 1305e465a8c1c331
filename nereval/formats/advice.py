"""What to tell the user of an input that was refused, or from which no span was read."""

import os
from contextlib import suppress
from dataclasses import replace

from nereval.files import folders
from nereval.files.source import Parsed, Source
from nereval.formats import starts
from nereval.formats.collecting.collector import Collector
from nereval.formats.shared.format import Batch
from nereval.formats.stated.reader import Starts, read_stated
from nereval.layouts.bundled import bundled_names
from nereval.layouts.loading import load_layout
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, command_on, inspect_advice
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, UnknownShapeError
from nereval.options.settings import Reading

_MOST_RECORDS = 200
"""On how many of a file's first records the bundled layouts are tried."""
_LARGEST_XML = 2**23
"""XML has to be parsed whole to be tried, so a larger file is not."""


def add_advice(error: InputError, reading: Reading) -> None:
    """End detection's refusal with a bundled layout that reads the file, or else with `inspect`."""
    if error.file is None:
        return
    error.advice = _bundled_advice(error.file, reading, error.line)
    if not error.advice and isinstance(error, UnknownShapeError):
        error.advice = inspect_advice(error.file)


def no_spans(given: Annotations, reading: Reading) -> list[Notice]:
    """The notice for an input that has documents and no span."""
    if any(document.tags for document in given.documents):
        message = "No span was read: no token is tagged as part of one."
    elif not reading.gives_advice:
        message = "No span was read from any of its records."
    else:
        file = next(iter(given.provenance.files.values()), given.name)
        advice = "" if reading.layout else _bundled_advice(file, reading)
        if not advice and os.path.isfile(file):
            advice = f"If it has some, {command_on('inspect', file)} shows what is in it."
        message = f"No span was read from any of its records. {advice}".rstrip()
    return notice("no-spans", given.name, message, count=len(given.documents))


def _bundled_advice(file: str, reading: Reading, bad_line: int | None = None) -> str:
    names = bundled_layouts_for(file, reading, bad_line)
    if not names:
        return ""
    without = f", and no {Argument('field')}" if reading.fields else ""
    return f"A bundled layout reads this file: pass {reading.argument('layout', names[0])}{without}."


def bundled_layouts_for(file: str, reading: Reading, bad_line: int | None = None) -> list[str]:
    """The bundled layouts that read spans from a sample of a file. `bad_line` is where detection failed."""
    if reading.format or reading.role == "texts":
        return []
    sample = _sample_of(file, reading)
    if sample is None:
        return []
    is_whole_file = sample.first_index is None
    # Of a fault beyond the sample, nothing shows that a layout gets past it.
    if bad_line and not is_whole_file and bad_line > sample.parsed.lines[-1]:
        return []
    return bundled_layouts_reading(sample, reading)


def bundled_layouts_reading(sample: Starts, reading: Reading) -> list[str]:
    """The bundled layouts that read spans from the first records of a sample."""
    first = _first_of(sample)
    return [name for name in bundled_names() if _reads_spans(name, first, reading)]


def _sample_of(file: str, reading: Reading) -> Starts | None:
    """A file's first records. A pipe cannot be read again, and no bundled layout reads a table."""
    path = folders.file_named(file)
    if path is None:
        return None
    with suppress(InputError), Source(path, hashed=False, named_encoding=reading.encoding) as source:
        container = starts.container_of(source, reading)
        is_small_xml = container == "xml" and os.path.isfile(file) and os.path.getsize(file) <= _LARGEST_XML
        if container in ("jsonl", "parquet") or is_small_xml:
            first = next(starts.starts_in(source, container, reading, None, Batch()), None)
            if first and first.parsed.records and not first.parsed.errors:
                return _first_of(first)
    return None


def _first_of(sample: Starts) -> Starts:
    lines, records = sample.parsed.lines, sample.parsed.records
    return replace(sample, parsed=Parsed(lines[:_MOST_RECORDS], records[:_MOST_RECORDS]))


def _reads_spans(name: str, sample: Starts, reading: Reading) -> bool:
    stated = load_layout(name)
    reading = replace(reading, layout=stated, fields={}, own_fields=frozenset(), most_errors=1)
    collector = Collector(reading)
    try:
        collector.add(read_stated([sample], stated, reading, "sample"), name)
        return bool(collector.finish(name).spans)
    except InputError:
        return False
