"""brat's standoff files: an `.ann` beside each `.txt`."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nereval.files import json_stream
from nereval.files.encoding import marked_encoding
from nereval.files.folders import Folder
from nereval.files.source import Source, name_of
from nereval.formats.readers.brat_files import WRITER, id_as_read
from nereval.formats.shared.format import Batch, Format, open_source
from nereval.model.columns import columns_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading

_ENTITY = re.compile(r"(T\S*)\t(\S+) (\d{1,15} \d{1,15}(?:;\d{1,15} \d{1,15})*) *\t(.*)", re.DOTALL).fullmatch
_LINK = re.compile(r"N\S*\t\S+ (\S+) ([^\t]+)(?:\t.*)?", re.DOTALL).fullmatch
_OTHER = re.compile(r"[REAM#*]\S*\t").match
_COPIES = (
    "Subfolders have the same documents, and each copy was read as a document of its own. "
    "If they are annotators', name one subfolder, or pass the folder to agree or merge."
)


def sniff(source: Source, reading: Reading) -> bool:
    if not source.opening:
        return source.path is not None and source.path.suffix == ".ann"
    return not json_stream.is_json(source) and any(_ENTITY(line) for _, line in source.sample[:5])


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    """One `.ann` file."""
    path = source.path or Path("stdin.ann")
    yield _document(path.stem, source, source.sibling(".txt"), source.name, reading)


def is_brat_folder(folder: Folder, reading: Reading) -> bool:
    """Whether a folder is one of annotation files, or of the texts for `--texts`."""
    if reading.format:
        return reading.format.lower() == "brat"
    has_texts = reading.role == "texts" and any(name.endswith(".txt") and "/" not in name for name in folder)
    return has_texts or any(name.endswith(".ann") for name in folder)


def read_folder(folder: Folder, name: str, reading: Reading) -> Iterator[tuple[str, Batch, str]]:
    """Every document of a folder and its subfolders: its file, its batch, and what it adds to the hash."""
    first_copies: dict[tuple[str, str], str] = {}
    for stem in sorted({path[:-4] for path in folder if path.endswith((".ann", ".txt"))}):
        annotations, text = folder.get(f"{stem}.ann"), folder.get(f"{stem}.txt")
        if annotations:
            with open_source(annotations, reading) as source:
                batch = _document(stem, source, text, name, reading)
            batch.notices += source.notices
            for content in batch.documents.get("text", ()) if "/" in stem and reading.role != "texts" else ():
                if (first := first_copies.setdefault((stem.partition("/")[2], content), stem)) != stem:
                    batch.notices += notice("duplicate-document", name, _COPIES, [f"{first} and {stem}"])
            yield source.name, batch, f"{stem}\0{source.digest}"
        else:
            batch = _with_text(stem, text, [], reading)
            batch.documents["skipped"] = [reading.role != "texts"]
            yield name_of(folder[f"{stem}.txt"]), batch, ""


def _with_text(docid: str, file: Any, spans: list[dict[str, Any]], reading: Reading) -> Batch:
    batch = Batch(documents={"line": [None], "docid": [docid]}, spans=columns_of(spans))
    if file is None:
        return batch
    with open_source(file, reading) as source:
        text = source.text()

    def quoted(candidate: str) -> int:
        return sum(" ".join(candidate[a:b] for a, b in span["fragments"]) == span["text"] for span in spans)

    # brat counts a byte-order mark as a character, unless an editor added it afterwards.
    batch.documents["text"] = [
        max(text, "\ufeff" + text, key=quoted) if marked_encoding(source.magic) else text
    ]
    batch.notices += source.notices
    return batch


def _document(docid: str, source: Source, text: Any, name: str, reading: Reading) -> Batch:
    spans: dict[str, dict[str, Any]] = {}
    links: defaultdict[str, dict[str, int]] = defaultdict(dict)
    others, errors, triggers = [], list[InputError](), set()
    for number, line in source.lines():
        if (entity := _ENTITY(line)) and entity[1] not in spans:
            pieces = [tuple(map(int, piece.split())) for piece in entity[3].split(";")]
            spans[entity[1]] = {
                "line": number,
                "docid": docid,
                "type": entity[2],
                "fragments": pieces,
                "text": entity[4],
            }
        elif link := _LINK(line):
            links[link[1]].setdefault(id_as_read(link[2].strip()), number)
        elif _OTHER(line):
            others.append(f"{source.name}, line {number}")
            triggers.update(re.findall(r"^E\S*\t[^:\s]+:(T\S*)", line))
        elif len(errors) < reading.most_errors:
            cause = f"{entity[1]} is defined twice." if entity else f"{brief(line)} is not a brat annotation."
            remedy = "Write ID, tab, type and offsets, tab, text. Check that the file is not cut off."
            errors.append(InputError(cause, remedy, line=number))
    for label, span in spans.items():
        span["entity_id"] = "|".join(sorted(links.pop(label, ())))
    batch = _with_text(docid, text, list(spans.values()), reading)
    batch.errors = errors
    batch.skipped = [
        ("Ids of things that are not spans were left out.", min(ids.values())) for ids in links.values()
    ]
    message = "Relations, events, attributes and notes were left out."
    batch.notices += notice("skipped-record", name, message, others, len(others))
    for kind in sorted({spans[label]["type"] for label in triggers & spans.keys()}):
        message = (
            f"Triggers of {kind} events are scored as spans; "
            f"--ignore-type {shlex.quote(kind)} leaves them out."
        )
        batch.notices.append(Notice("skipped-record", message, 0, name))
    for span in spans.values():
        databases = sorted({part.partition(":")[0] + ":" for part in span["entity_id"].split("|")})
        if len(databases) > 1 and not any(prefix in databases for prefix in reading.id_prefixes):
            flags = " or ".join(f"--strip-id-prefix {database}" for database in databases)
            message = f"Spans have ids from several databases, which count as one id. {flags} picks one."
            batch.notices += notice(
                "likely-id-mismatch", name, message, [f"{source.name}, line {span['line']}"]
            )
    return batch


FORMAT = Format("brat", sniff, read, unit="char", texts_beside=True, writer=WRITER)
