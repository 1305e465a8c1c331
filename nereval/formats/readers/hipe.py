"""HIPE's files: a token a row under a header, with comments that start documents."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nereval.files.source import Source
from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.format import Batch, Format
from nereval.model.columns import columns_of
from nereval.model.problems import InputError, brief
from nereval.model.unread import Unread
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag

_TOKEN = "TOKEN"
_TAGS = "NE-COARSE-LIT"
_TAG_COLUMNS = (_TAGS, "NE-COARSE-METO", "NE-FINE-LIT", "NE-FINE-METO", "NE-FINE-COMP", "NE-NESTED")
_OWN_COLUMNS = (_TOKEN, *_TAG_COLUMNS, "NEL-LIT", "NEL-METO", "MISC")
_DOCID_KEYS = ("document_id", "document")
_COMMENT = re.compile(r"#\s*(?:\w+:)?(?P<key>\w+)\s*(?:=\s*(?P<value>.*?))?\s*$").match
_NOTHING = ("", "_", "-")


@dataclass(frozen=True, slots=True)
class _Header:
    """The columns' names, and the indexes of those that are read."""

    names: list[str]
    tokens: int
    tags: int
    links: int | None
    added: dict[int, str]
    """The columns that are neither HIPE's nor read, each with the name or number that selects it."""

    def is_repeated_by(self, line: str, cells: list[str]) -> bool:
        return _standard_name(cells[0]) == self.names[0] and _names(line) == self.names

    def fits(self, cells: list[str]) -> bool:
        """A row may lack the columns after the last that is read."""
        last_read = max(self.tokens, self.tags, self.links or 0)
        return last_read < len(cells) <= len(self.names)


def _standard_name(name: str) -> str:
    return "-".join(name.upper().replace("_", "-").split())


def _written_names(line: str) -> list[str]:
    """A header's names, each in the place of its column, even if it is empty or has spaces."""
    return [name.strip() for name in line.rstrip().split("\t" if "\t" in line else None)]


def _names(line: str) -> list[str]:
    return list(map(_standard_name, _written_names(line)))


def sniff(source: Source, reading: Reading) -> bool:
    rows = (line for _, line in source.sample[:20] if not line.startswith("#"))
    return any({_TOKEN, _TAGS} <= set(_names(line)) for line in rows)


def _header(number: int, line: str, reading: Reading, batch: Batch) -> _Header:
    """Choose the columns of the tokens, the tags and the links. A metonymic layer has links of its own."""
    names = _names(line)
    by_name = {name: names.index(name) for name in names if name}
    by_number = {str(index + 1): index for index in range(len(names))}

    def chosen(field: str, usual: str) -> int | None:
        index = (by_name | by_number).get(_standard_name(reading.fields.get(field, "")))
        if index is None:
            return by_name.get(usual)
        batch.fields_found.add(field)
        return index

    tags = chosen("tags", _TAGS)
    if tags is None:
        tags_option = reading.field_argument("tags", "NAME")
        remedy = f"Start the file with its header, or name the column of tags with {tags_option}."
        raise InputError(f"the header, {brief(line)}, has no {_TAGS}.", remedy, line=number)
    links = chosen("entity_id", "NEL-METO" if names[tags].endswith("METO") else "NEL-LIT")
    tokens = by_name.get(_TOKEN, 0)
    batch.fields = {"tokens": names[tokens], "tags": names[tags]}
    if links is not None:
        batch.fields["entity_id"] = names[links]
    batch.unread.add("other columns")
    accounted = {tokens, tags, links, *map(by_name.get, _OWN_COLUMNS)}
    added = {
        index: written if by_name.get(names[index]) == index else str(index + 1)
        for index, written in enumerate(_written_names(line))
        if index not in accounted
    }
    return _Header(names, tokens, tags, links, added)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batch = Batch()
    header = None
    documents: list[dict[str, Any]] = []
    comments: dict[str, str | None] = {}
    added: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for number, line in source.lines():
        cells = _cells(line, header)
        is_hashtag = header is not None and _is_hashtag(cells, header)
        if is_hashtag:
            message = "Tokens that start with # were left out, as HIPE's scorer leaves them out."
            batch.skipped.append((message, number))
        if is_hashtag or line.startswith("#"):
            if comment := _COMMENT(line):
                comments[comment["key"]] = comment["value"]
        elif header is None or header.is_repeated_by(line, cells):
            header = _header(number, line, reading, batch)
        elif header.fits(cells):
            if not documents or not comments.keys().isdisjoint(_DOCID_KEYS):
                documents.append(_new_document(comments, number))
            comments = {}
            _add_token(documents[-1], cells, number, header, reading)
            for index, name in header.added.items():
                added[name][cells[index].strip() if index < len(cells) else ""] += 1
        else:
            cause = f"{brief(line)} has {len(cells)} column(s), and the header has {len(header.names)}."
            remedy = "Give every token all columns, with _ for no value."
            batch.errors.append(InputError(cause, remedy, line=number))
            if len(batch.errors) >= reading.most_errors:
                break
    batch.documents = columns_of(documents)
    batch.suspects += _suspects(added, batch.fields_found)
    yield batch


def _cells(line: str, header: _Header | None) -> list[str]:
    """A row's cells. Empty ones at its end count as far as the header reaches."""
    cells = line.rstrip("\t ").split("\t")
    width = min(len(header.names), line.count("\t") + 1) if header else 0
    return cells + [""] * (width - len(cells))


def _is_hashtag(cells: list[str], header: _Header) -> bool:
    """Whether a row has all columns, and starts with `#` or has a token that does.

    A comment that a spreadsheet has saved has all columns too, but they are empty.
    """
    if len(cells) != len(header.names) or not any(cells[1:]):
        return False
    return cells[0].startswith("#") or cells[header.tokens].startswith("#")


def _suspects(added: dict[str, Counter[str]], named_fields: set[str]) -> Iterator[Unread]:
    """The added columns, from how often each has each cell. Naming a field settles its other columns."""
    for name, cells in added.items():
        values = [cell for cell in cells if cell not in _NOTHING]
        field = "column"
        if values and all(map(is_tag, values)):
            field = "tags"
        elif holds_links(name, [value.partition("|")[0] for value in values]):
            field = "entity_id"
        if field not in named_fields:
            yield Unread(f"column {name}", field, sum(cells[value] for value in values or cells))


def _new_document(comments: dict[str, str | None], line: int) -> dict[str, Any]:
    return {
        "line": line,
        "docid": comments.get("document_id") or comments.get("document") or None,
        "meta": {key: value for key, value in comments.items() if value and key not in _DOCID_KEYS},
        "tokens": [],
        "token_lines": [],
        "tags": [],
        "links": [],
    }


def _add_token(
    document: dict[str, Any], cells: list[str], line: int, header: _Header, reading: Reading
) -> None:
    document["tokens"].append(cells[header.tokens])
    document["token_lines"].append(line)
    document["tags"].append(_tag(cells[header.tags], reading))
    link = "" if header.links is None else cells[header.links].strip().upper()
    document["links"].append(() if link in _NOTHING else tuple(link.split("|")))


def _tag(cell: str, reading: Reading) -> str | None:
    """Letter case does not count, so prefixes are made capitals and types small."""
    label = reading.label(cell.strip())
    if label is None:
        return None
    prefix, dash, kind = label.partition("-")
    return OUTSIDE if label in _NOTHING else sys.intern(f"{prefix.upper()}{dash}{kind.lower()}")


FORMAT = Format("hipe", sniff, read, unit="token", own_measure="hipe-link")
