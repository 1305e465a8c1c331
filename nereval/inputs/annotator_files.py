"""Which inputs are whose, and an annotator's batches read as one input."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from nereval.files.folders import folder_at
from nereval.formats.collecting.collector import Collector
from nereval.formats.collecting.validation import valid_column
from nereval.formats.load import load, names_a_file, read_paths
from nereval.formats.shared.format import Batch
from nereval.inputs.naming import named_entries
from nereval.model.annotations import Annotations
from nereval.model.problems import InputError, brief
from nereval.model.values import is_path, many
from nereval.options.settings import Reading

_Path = str | os.PathLike[str]


def named_annotators(inputs: Any) -> dict[str, Any]:
    """Inputs by name. A name that is given several times has several batches."""
    named: dict[str, Any] = {}
    for name, data in named_entries(inputs, "annotator"):
        named[name] = [*many(named[name]), data] if name in named else data
    if len(named) == 1:
        [data] = named.values()
        return own_folders(data, least=2) or named
    return named


def own_folders(data: Any, *, least: int) -> dict[str, str]:
    """The subfolders of a folder that has no annotations of its own, if there are at least so many."""
    files = folder_at(data) if is_path(data) else None
    if not files:
        return {}
    names = sorted({file.partition("/")[0] for file in files if "/" in file})
    has_own = any(_could_hold_annotations(file) for file in files if "/" not in file)
    if has_own or len(names) < least:
        return {}
    folders = {name: os.path.join(data, name) for name in names}
    return folders if all(map(folder_at, folders.values())) else {}


def _could_hold_annotations(file: str) -> bool:
    name = file.lower()
    return not (name.startswith(("readme", "license")) or name.endswith((".conf", ".md")))


def load_annotator(data: Any, reading: Reading, name: str) -> Annotations:
    """One annotator's input. Of several batches, no two may have the same document."""
    if not (isinstance(data, list) and len(data) > 1 and all(map(names_a_file, data))):
        return load(data, reading, name)
    collector = _BatchCollector(reading)
    try:
        given = read_paths(data, f"<{name}>", reading, collector)
    except InputError as error:
        # A repeated document may be what the batches disagree on, and that error says more.
        _refuse_repeats(name, data, reading)
        raise error.at(f"<{name}>") from None
    if collector.files_share_an_id:
        _refuse_repeats(name, data, reading)
    return given


class _BatchCollector(Collector):
    """Also notes whether two files name the same document. Only then must each be read on its own."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.files_share_an_id = False
        self._first_file: dict[str, str] = {}

    def add(self, batches: Iterable[Batch], file: str, *, one_of_several: bool = False) -> None:
        super().add(self._noting_ids(batches, file), file, one_of_several=one_of_several)

    def _noting_ids(self, batches: Iterable[Batch], file: str) -> Iterator[Batch]:
        for batch in batches:
            for rows in (batch.documents, batch.spans, batch.strings, batch.empty):
                written = [docid for docid in rows.get("docid", ()) if docid is not None]
                for docid in set(valid_column("docid", written, {})):
                    if self._first_file.setdefault(docid, file) != file:
                        self.files_share_an_id = True
            yield batch


def _refuse_repeats(name: str, batches: list[_Path], reading: Reading) -> None:
    """Two versions of a document by one person would add up to a third that nobody made."""
    first_file: dict[tuple[str, str | None], str] = {}
    for batch in batches:
        given = load(batch, reading, name)
        for docid, annotator in _versions(given):
            first = first_file.setdefault((docid, annotator), given.name)
            if first != given.name:
                cause = f"{brief(name)} has document {brief(docid)} here and in {first}."
                raise InputError(cause, "Keep the version that counts.", given.name)


def _versions(given: Annotations) -> Iterable[tuple[str, str | None]]:
    """The id and the annotator of each document that was done, where the input has ids."""
    if not given.documents:
        return zip(given.spans.docid, given.spans.annotator, strict=True)
    if given.provenance.numbered:
        return ()
    return [(document.docid, document.annotator) for document in given.documents if not document.skipped]
