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
_HAS_OTHER_DELIMITER = re.compile(r".+?([,;])[BI]\1.+\1").match
"""An entity's row that was saved with commas or semicolons. It must not pass for one long token."""
_ESCAPE = re.compile(r"\\u([0-9a-cA-CefEF][0-9a-fA-F]{3})")
_NIL = "--NME--"
_ID_COLUMNS = ("4", "5", "6", "7")
"""The YAGO name, the Wikipedia URL, Wikipedia's page number and the Freebase id."""


def _is_entity_row(cells: list[str]) -> bool:
    return len(cells) > 3 and cells[1] in ("B", "I")


def sniff(source: Source, reading: Reading) -> bool:
    lines = [line for _, line in source.sample]
    if not lines or not _START(lines[0]):
        return False
    rows = [line.rstrip().split("\t") for line in lines if not _START(line)]
    return all(_is_entity_row(cells) or (len(cells) == 1 and " " not in cells[0]) for cells in rows)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    named = reading.fields.get("entity_id")
    id_column = named if named in _ID_COLUMNS else _ID_COLUMNS[0]
    batch = Batch(fields={"entity_id": id_column}, tagging=Tagging("BIO"))
    if named == id_column:
        batch.fields_found.add("entity_id")
    documents: list[dict[str, Any]] = []
    for number, line in source.lines():
        cells = line.rstrip().split("\t")
        if start := _START(line):
            documents.append(_new_document(start, number))
        elif documents and _is_complete(cells, int(id_column)):
            _add_token(documents[-1], cells, int(id_column), number)
        else:
            cause = (
                f"{brief(line)} is not a token alone, or one with B or I, "
                f"a mention and an id in column {id_column}."
            )
            remedy = "Separate the cells by tabs, and start the file with -DOCSTART- (ID)."
            batch.errors.append(InputError(cause, remedy, line=number))
            if len(batch.errors) >= reading.most_errors:
                break
    batch.documents = columns_of(documents)
    yield batch


def _new_document(start: re.Match[str], line: int) -> dict[str, Any]:
    return {
        "line": line,
        "docid": start["docid"],
        "meta": {"split": start["split"] or "train"},
        "tokens": [],
        "token_lines": [],
        "tags": [],
        "links": [],
    }


def _is_complete(cells: list[str], id_column: int) -> bool:
    """Whether a row is a token alone, or an entity's token with the id that is to be read."""
    if len(cells) == 1:
        return not _HAS_OTHER_DELIMITER(cells[0])
    return _is_entity_row(cells) and (_is_nil(cells) or len(cells) >= id_column)


def _is_nil(cells: list[str]) -> bool:
    """The row of a mention without an entity says so in the first id's place, and has no other ids."""
    _token, _tag, _mention, first_id, *_ = cells
    return first_id == _NIL


def _add_token(document: dict[str, Any], cells: list[str], id_column: int, line: int) -> None:
    is_entity = len(cells) > 1
    document["tokens"].append(cells[0])
    document["token_lines"].append(line)
    document["tags"].append(cells[1] if is_entity else OUTSIDE)
    document["links"].append((_id(cells, id_column),) if is_entity else ())


def _id(cells: list[str], id_column: int) -> str:
    """YAGO's names spell what is not ASCII, and some punctuation, as escapes."""
    if _is_nil(cells):
        return _NIL
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cells[id_column - 1].strip())


FORMAT = Format("aida", sniff, read, unit="token", nil_pattern=_NIL)
