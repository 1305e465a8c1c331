"""The opening of an input, as the values at which a layout's reading would start."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from nereval.files import delimited, json_stream, xml_stream
from nereval.files.output import plain_name
from nereval.files.source import Source
from nereval.files.xml_objects import XmlObject, as_object, local_name
from nereval.formats.collecting.collector import Collector
from nereval.formats.detect import format_of
from nereval.formats.load import files_at, paths_of
from nereval.formats.shared.format import Batch, open_source
from nereval.formats.starts import container_of, starts_in, starts_of
from nereval.formats.stated.reader import Starts
from nereval.model.corpus import Corpus
from nereval.model.problems import InputError
from nereval.options.settings import CONTAINERS, Reading

MOST_STARTS = 10_000
MOST_BYTES = 2**22
MOST_FILES = 50
_FIRST_LINES = 6
_TABLE_FORMATS = (None, "csv", "tweetnerd")
"""A file that no format recognises may be a table too."""


@dataclass(slots=True)
class Sample:
    """The first values of an input. One that is not made of records has only its first lines."""

    format: str | None = None
    """The format that its first file seems to have."""
    container: str | None = None
    values: list[Any] = field(default_factory=list)
    is_one_value: bool = False
    """Each file is a single value, and not lines, rows or an array."""
    is_partial: bool = False
    first_lines: list[str] = field(default_factory=list)

    @property
    def is_table(self) -> bool:
        return self.container in ("csv", "xlsx", "parquet")

    def starts_from(self) -> str:
        """Where reading starts, in words."""
        if self.container == "xml":
            return "the root element"
        if self.is_one_value:
            return "the whole value"
        return "each row" if self.is_table else "each line or item"


def sample_of(data: Any, reading: Reading) -> Sample:
    """An input that cannot even be opened raises. Any other fault is left for reading to report."""
    sampler = _Sampler(reading)
    if paths := paths_of(data):
        sampler.add_files(paths)
    elif not isinstance(getattr(data, "corpus", data), Corpus):
        sampler.add(starts_of(data))
    return sampler.sample


class _Sampler:
    """Fills a sample until it is large enough."""

    def __init__(self, reading: Reading) -> None:
        self.sample = Sample()
        self._reading = replace(reading, progress=self._note_progress)
        self._bytes_read: dict[str, int] = {}

    def _note_progress(self, name: str, done: int, size: int | None) -> None:
        self._bytes_read[name] = done

    def _is_full(self) -> bool:
        return len(self.sample.values) >= MOST_STARTS or sum(self._bytes_read.values()) > MOST_BYTES

    def add(self, batches: Iterable[Starts]) -> None:
        sample = self.sample
        for starts in batches:
            if sample.values and self._is_full():
                sample.is_partial = True
                return
            sample.is_one_value = starts.first_index is None
            sample.values += starts.parsed.records

    def add_files(self, paths: list[Any]) -> None:
        try:
            files, _ = files_at(paths, Collector(self._reading))
        except InputError:
            return  # A folder of brat's may have subfolders alone.
        with open_source(files[0], self._reading) as source:
            self._recognise(source)
        if self.sample.container is None:
            return
        for number, file in enumerate(files):
            if number and (number == MOST_FILES or self._is_full()):
                self.sample.is_partial = True
                return
            with suppress(InputError), open_source(file, self._reading) as source:
                self._add_file(source, self.sample.container)

    def _recognise(self, source: Source) -> None:
        sample, reading = self.sample, self._reading
        if not source.magic:
            return
        with suppress(InputError):
            sample.format = format_of(source, reading).name
        with suppress(InputError):
            sample.container = _container_of_records(source, sample.format, reading)
            if sample.container is None:
                sample.first_lines = [line for _, line in source.sample[:_FIRST_LINES]]

    def _add_file(self, source: Source, container: str) -> None:
        if container == "xml" and source.path and _size_of(source.path) > MOST_BYTES:
            self._add_opening_of_xml(source)
            return
        # A layout finds a table's header. In JSON and XML it would only narrow down what is seen.
        stated = self._reading.layout if self.sample.is_table else None
        self.add(starts_in(source, container, self._reading, stated.layout if stated else None, Batch()))

    def _add_opening_of_xml(self, source: Source) -> None:
        root = XmlObject()
        self.sample.values.append(root)
        self.sample.is_one_value = self.sample.is_partial = True
        for element in xml_stream.children_of_root(source):
            root.setdefault(local_name(element.name), []).append(as_object(element))
            if self._is_full():
                return


def _size_of(path: os.PathLike[str]) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _container_of_records(source: Source, format_name: str | None, reading: Reading) -> str | None:
    """What kind of file holds the records, or None for a format that has rules of its own, as CoNLL does."""
    if reading.layout:
        return container_of(source, reading)
    container = container_of(
        source, replace(reading, format=format_name if format_name in CONTAINERS else None)
    )
    if container == "jsonl":
        return container if format_name == "jsonl" or json_stream.is_json(source) else None
    if container == "xml":
        return container if format_name in (None, "bioc") or _suffix(source) in (".xml", ".xmi") else None
    if container == "csv" and _suffix(source) != ".csv":
        header = delimited.header_naming(source, ()) if format_name in _TABLE_FORMATS else None
        return container if header and _has_columns_throughout(source, header) else None
    return container


def _suffix(source: Source) -> str:
    return plain_name(source.name).suffix.lower()


def _has_columns_throughout(source: Source, header: delimited.Header) -> bool:
    """Prose has commas too, but not as many on most of its lines."""
    counts = [line.count(header.delimiter) for _, line in source.sample]
    return len(header.names) > 1 and 2 * counts.count(len(header.names) - 1) > len(counts)
