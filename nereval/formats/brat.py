"""brat's standoff files: an `.ann` beside each `.txt`."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.builder import Builder
from nereval.formats.format import Format
from nereval.model.problems import InputError, brief

_ENTITY = re.compile(r"(T\S*)\t(\S+) (\d{1,15} \d{1,15}(?:;\d{1,15} \d{1,15})*) *\t(.*)", re.DOTALL).fullmatch
_LINK = re.compile(r"N\S*\t\S+ (\S+) ([^\t]+)(?:\t.*)?", re.DOTALL).fullmatch
_OTHER = re.compile(r"[REAM#*]\S*\t").match


def sniff(source: Source, builder: Builder) -> bool:
    if not source.opening:
        return source.path is not None and source.path.suffix == ".ann"
    return not json_stream.is_json(source) and any(_ENTITY(line) for _, line in source.sample[:5])


def read(source: Source, builder: Builder) -> None:
    """One `.ann` file."""
    path = source.path or Path("stdin.ann")
    _document(path.stem, source, path.with_suffix(".txt"), builder)


def holds_brat(folder: Path) -> bool:
    """Whether a folder has annotation files."""
    return any(_visible(folder, ".ann"))


def _visible(folder: Path, suffix: str) -> list[Path]:
    found = (path.relative_to(folder) for path in folder.rglob(f"*{suffix}"))
    return [path for path in found if not any(part.startswith(".") for part in path.parts)]


def read_folder(folder: Path, builder: Builder) -> str:
    """Every document of a folder and its subfolders. Returns the hash of the annotations."""
    digest = hashlib.sha256()
    for stem in sorted({p.as_posix()[:-4] for s in (".ann", ".txt") for p in _visible(folder, s)}):
        annotations, text = folder / f"{stem}.ann", folder / f"{stem}.txt"
        builder.file = builder.corpus.files[stem] = str(annotations if annotations.exists() else text)
        if annotations.exists():
            with Source(annotations, builder.notices) as source:
                _document(stem, source, text, builder)
            digest.update(f"{stem}\0{source.digest}".encode(errors="replace"))
        else:
            builder.document(stem, text=_text(text, [], builder), skipped=builder.reading.role != "texts")
    return digest.hexdigest()


def _text(path: Path, spans: list[dict[str, Any]], builder: Builder) -> str | None:
    if not path.is_file():
        return None
    with Source(path, builder.notices) as source:
        text = source.text()

    def quoted(candidate: str) -> int:
        return sum(" ".join(candidate[a:b] for a, b in span["fragments"]) == span["text"] for span in spans)

    # brat counts a byte-order mark as a character, unless an editor added it afterwards.
    return max(text, "\ufeff" + text, key=quoted) if source.has_mark else text


def _document(docid: str, source: Source, text: Path, builder: Builder) -> None:
    spans: dict[str, tuple[int, dict[str, Any]]] = {}
    links: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for number, line in source.lines():
        if (entity := _ENTITY(line)) and entity[1] not in spans:
            pieces = [tuple(map(int, piece.split())) for piece in entity[3].split(";")]
            spans[entity[1]] = number, {"type": entity[2], "fragments": pieces, "text": entity[4]}
        elif link := _LINK(line):
            links[link[1]].append((number, link[2].strip()))
        elif _OTHER(line):
            place = [f"{source.name}, line {number}"]
            message = "Relations, events, attributes and notes were left out."
            builder.notices.add("skipped-record", builder.corpus.name, message, place)
        else:
            cause = f"{entity[1]} is defined twice." if entity else f"{brief(line)} is not a brat annotation."
            remedy = "Write ID, tab, type and offsets, tab, text. Check that the file is not cut off."
            builder.fail(InputError(cause, remedy), number)
    builder.document(docid, text=_text(text, [raw for _, raw in spans.values()], builder))
    for name, (number, raw) in spans.items():
        ids = "|".join(sorted({entity_id for _, entity_id in links.pop(name, ())}))
        try:
            builder.span(number, raw | {"docid": docid, "entity_id": ids})
        except InputError as error:
            builder.fail(error, number)
    for (number, _), *_ in links.values():
        builder.skip("Ids of things that are not spans were left out.", number)


FORMAT = Format("brat", sniff, read, unit="char")
