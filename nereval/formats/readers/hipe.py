"""HIPE's files: a token a row under a header, with comments that start documents."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nereval.files.source import Source
from nereval.formats.shared.format import Batch, Format
from nereval.model.columns import columns_of
from nereval.model.problems import InputError, brief, suggest
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE

_TOKEN = "TOKEN"
_TAGS = "NE-COARSE-LIT"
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

    def is_repeated_by(self, line: str, cells: list[str]) -> bool:
        return _standard_name(cells[0]) == self.names[0] and _names(line) == self.names

    def fits(self, cells: list[str]) -> bool:
        """A row may lack the columns after the last that is read."""
        last_read = max(self.tokens, self.tags, self.links or 0)
        return last_read < len(cells) <= len(self.names)


def _standard_name(name: str) -> str:
    return "-".join(name.upper().replace("_", "-").split())


def _names(line: str) -> list[str]:
    """A header's names, each in the place of its column, even if it is empty or has spaces."""
    return list(map(_standard_name, line.rstrip().split("\t" if "\t" in line else None)))


def sniff(source: Source, reading: Reading) -> bool:
    rows = (line for _, line in source.sample[:20] if not line.startswith("#"))
    return any({_TOKEN, _TAGS} <= set(_names(line)) for line in rows)


def _header(names: list[str], reading: Reading, batch: Batch) -> _Header:
    """Choose the columns of the tokens, the tags and the links. A metonymic layer has links of its own."""
    by_number = {str(number): name for number, name in enumerate(names, 1)}

    def chosen(field: str, usual: str) -> str:
        given = _standard_name(reading.fields.get(field, ""))
        name = by_number.get(given, given)
        if given and name in names:
            batch.fields_found.add(field)
            return name
        return usual

    tags = chosen("tags", _TAGS)
    links = chosen("entity_id", "NEL-METO" if tags.endswith("METO") else "NEL-LIT")
    if tags not in names:
        raise InputError(f"the header has no {tags}.", suggest(tags, names))
    tokens = names.index(_TOKEN) if _TOKEN in names else 0
    batch.fields = {"tokens": names[tokens], "tags": tags}
    if links in names:
        batch.fields["entity_id"] = links
    batch.unread.add("other columns")
    return _Header(names, tokens, names.index(tags), names.index(links) if links in names else None)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batch = Batch()
    header = None
    documents: list[dict[str, Any]] = []
    comments: dict[str, str | None] = {}
    for number, line in source.lines():
        cells = line.rstrip("\t ").split("\t")
        is_hashtag = header is not None and _is_hashtag(cells, header)
        if is_hashtag:
            message = "Tokens that start with # were left out, as HIPE's scorer leaves them out."
            batch.skipped.append((message, number))
        if is_hashtag or line.startswith("#"):
            if comment := _COMMENT(line):
                comments[comment["key"]] = comment["value"]
        elif header is None or header.is_repeated_by(line, cells):
            header = _header(_names(line), reading, batch)
        elif header.fits(cells):
            if not documents or not comments.keys().isdisjoint(_DOCID_KEYS):
                documents.append(_new_document(comments, number))
            comments = {}
            _add_token(documents[-1], cells, number, header, reading)
        else:
            cause = f"{brief(line)} has {len(cells)} column(s), and the header has {len(header.names)}."
            remedy = "Give every token all columns, with _ for no value."
            batch.errors.append(InputError(cause, remedy, line=number))
            if len(batch.errors) >= reading.most_errors:
                break
    batch.documents = columns_of(documents)
    yield batch


def _is_hashtag(cells: list[str], header: _Header) -> bool:
    """Whether a row has all columns, and starts with `#` or has a token that does."""
    if len(cells) != len(header.names):
        return False
    return cells[0].startswith("#") or cells[header.tokens].startswith("#")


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
