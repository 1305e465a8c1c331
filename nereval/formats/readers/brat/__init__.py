"""brat's standoff files: an `.ann` beside each `.txt`."""

from collections.abc import Iterator
from pathlib import Path

from nereval.files import json_stream
from nereval.files.folders import Folder
from nereval.files.source import Source, name_of
from nereval.formats.readers.brat.standoff import ENTITY, read_annotated, with_text
from nereval.formats.shared.format import Batch, Format, Writer, open_source
from nereval.model.annotations import Annotations
from nereval.model.notice import notice
from nereval.options.settings import Reading

_COPIES = (
    "Subfolders have the same documents, and each copy was read as a document of its own. "
    "If they are annotators', name one subfolder, or pass the folder to agree or merge."
)


def sniff(source: Source, reading: Reading) -> bool:
    if not source.opening:
        return source.path is not None and source.path.suffix == ".ann"
    return not json_stream.is_json(source) and any(ENTITY(line) for _, line in source.sample[:5])


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    """One `.ann` file."""
    path = source.path or Path("stdin.ann")
    yield read_annotated(path.stem, source, source.sibling(".txt"), source.name, reading)


def is_brat_folder(folder: Folder, reading: Reading) -> bool:
    """Whether a folder is one of annotation files, or of the texts for `--texts`."""
    if reading.format:
        return reading.format.lower() == "brat"
    has_texts = reading.role == "texts" and any(name.endswith(".txt") and "/" not in name for name in folder)
    return has_texts or any(name.endswith(".ann") for name in folder)


def read_folder(folder: Folder, name: str, reading: Reading) -> Iterator[tuple[str, Batch, str]]:
    """Every document of a folder and its subfolders: its file, its batch, and what it adds to the hash."""
    first_copies: dict[tuple[str, str], str] = {}
    stems = {path.rpartition(".")[0] for path in folder if path.endswith((".ann", ".txt"))}
    for stem in sorted(stems):
        annotation_file = folder.get(f"{stem}.ann")
        text_file = folder.get(f"{stem}.txt")
        if not annotation_file:
            batch = with_text(stem, text_file, [], reading)
            batch.documents["skipped"] = [reading.role != "texts"]
            yield name_of(folder[f"{stem}.txt"]), batch, ""
            continue
        with open_source(annotation_file, reading) as source:
            batch = read_annotated(stem, source, text_file, name, reading)
        batch.notices += source.notices
        if "/" in stem and "text" in batch.documents and reading.role != "texts":
            _, _, within_subfolder = stem.partition("/")
            [text] = batch.documents["text"]
            first = first_copies.setdefault((within_subfolder, text), stem)
            if first != stem:
                batch.notices += notice("duplicate-document", name, _COPIES, [f"{first} and {stem}"])
        yield source.name, batch, f"{stem}\0{source.digest}"


def _files(given: Annotations) -> dict[str, str]:
    from nereval.formats.readers.brat import writing  # Reading starts faster without it.

    return writing.files(given)


def _remarks(given: Annotations) -> Iterator[str]:
    from nereval.formats.readers.brat import writing

    return writing.remarks(given)


_HOLDS = ("type", "entity_id", "fragments", "annotator", "text", "document_text", "empty", "skipped")
_WRITER = Writer(_files, frozenset(_HOLDS), "char", is_folder=True, remarks=_remarks)
FORMAT = Format("brat", sniff, read, unit="char", texts_beside=True, writer=_WRITER)
