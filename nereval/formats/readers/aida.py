"""The AIDA-CoNLL table: a token a line, and on an entity's lines its position, mention and ids."""

import re
from collections.abc import Iterator
from typing import Any

from nereval.files.source import Source
from nereval.formats.shared.format import Batch, Format
from nereval.model.annotations import Tagging
from nereval.model.columns import columns_of
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE

_START = re.compile(r"-DOCSTART- \((?P<docid>[0-9]*(?P<split>test[ab])?.*)\)\s*$").match
_RESEPARATED = re.compile(r".+?([,;])[BI]\1.+\1").match
_NIL = "--NME--"
_ID_COLUMNS = ("4", "5", "6", "7")
"""The YAGO name, the Wikipedia URL, Wikipedia's page number and the Freebase id."""


def _is_row(cells: list[str]) -> bool:
    return (len(cells) == 1 and not _RESEPARATED(cells[0])) or (len(cells) > 3 and cells[1] in ("B", "I"))


def sniff(source: Source, reading: Reading) -> bool:
    rows = [line.rstrip().split("\t") for _, line in source.sample if not _START(line)]
    is_plain = all(_is_row(cells) if len(cells) > 1 else " " not in cells[0] for cells in rows)
    return bool(source.sample and _START(source.sample[0][1])) and is_plain


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    named = reading.fields.get("entity_id")
    column = named if named in _ID_COLUMNS else _ID_COLUMNS[0]
    batch = Batch(fields={"entity_id": column}, fields_found={"entity_id"} if named == column else set())
    documents: list[dict[str, Any]] = []
    for number, line in source.lines():
        cells = line.rstrip().split("\t")
        if start := _START(line):
            lists: dict[str, Any] = {name: [] for name in ("tokens", "token_lines", "tags", "links")}
            meta = {"split": start["split"] or "train"}
            documents.append({"line": number, "docid": start["docid"], "meta": meta, **lists})
        elif not (documents and _is_row(cells)) or (
            len(cells) > 1 and cells[3] != _NIL and len(cells) < int(column)
        ):
            cause = (
                f"{brief(line)} is not a token alone, or one with B or I, "
                f"a mention and an id in column {column}."
            )
            batch.errors.append(
                InputError(
                    cause, "Separate the cells by tabs, and start the file with -DOCSTART- (ID).", line=number
                )
            )
            if len(batch.errors) >= reading.most_errors:
                break
        else:
            document, is_entity = documents[-1], len(cells) > 1
            document["tokens"].append(cells[0])
            document["token_lines"].append(number)
            document["tags"].append(cells[1] if is_entity else OUTSIDE)
            document["links"].append((_id(cells, int(column) - 1),) if is_entity else ())
    batch.documents, batch.tagging = columns_of(documents), Tagging("BIO")
    yield batch


def _id(cells: list[str], index: int) -> str:
    """YAGO's names spell what is not ASCII, and some punctuation, as escapes."""
    written = _NIL if cells[3] == _NIL else cells[index].strip()
    return re.sub(r"\\u([0-9a-cA-CefEF][0-9a-fA-F]{3})", lambda escape: chr(int(escape[1], 16)), written)


FORMAT = Format("aida", sniff, read, unit="token", nil_pattern=_NIL)
