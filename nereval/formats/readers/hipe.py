"""HIPE's files: a token a row under a header, with comments that start documents."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from nereval.files.source import Source
from nereval.formats.shared.format import Batch, Format
from nereval.model.columns import columns_of
from nereval.model.problems import InputError, brief, suggest
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE

_TOKEN, _TAGS = "TOKEN", "NE-COARSE-LIT"
_COMMENT = re.compile(r"#\s*(?:\w+:)?(?P<key>\w+)\s*(?:=\s*(?P<value>.*?))?\s*$").match
_NOTHING = ("", "_", "-")


def _standard_name(name: str) -> str:
    return "-".join(name.upper().replace("_", "-").split())


def _names(line: str) -> list[str]:
    """A header's names, each in the place of its column, even if it is empty or has spaces."""
    return list(map(_standard_name, line.rstrip().split("\t" if "\t" in line else None)))


def sniff(source: Source, reading: Reading) -> bool:
    rows = (line for _, line in source.sample[:20] if not line.startswith("#"))
    return any({_TOKEN, _TAGS} <= set(_names(line)) for line in rows)


def _columns(names: list[str], reading: Reading, batch: Batch) -> tuple[int, int, int | None]:
    """The columns of the tokens, the tags and the links. A metonymic layer has links of its own."""

    def chosen(field: str, usual: str) -> str:
        given = _standard_name(reading.fields.get(field, ""))
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        if given and (name := by_number.get(given, given)) in names:
            batch.fields_found.add(field)
            return name
        return usual

    tags = chosen("tags", _TAGS)
    links = chosen("entity_id", "NEL-METO" if tags.endswith("METO") else "NEL-LIT")
    if tags not in names:
        raise InputError(f"the header has no {tags}.", suggest(tags, names))
    tokens = names.index(_TOKEN) if _TOKEN in names else 0
    batch.fields = {"tokens": names[tokens], "tags": tags} | ({"entity_id": links} if links in names else {})
    batch.unread.add("other columns")
    return tokens, names.index(tags), names.index(links) if links in names else None


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batch, names, tokens = Batch(), list[str](), 0
    documents: list[dict[str, Any]] = []
    comments: dict[str, str | None] = {}
    for number, line in source.lines():
        cells = line.rstrip("\t ").split("\t")
        if line.startswith("#") or (len(cells) == len(names) and cells[tokens].startswith("#")):
            if found := _COMMENT(line):
                comments[found["key"]] = found["value"]
            if len(cells) == len(names):
                batch.skipped.append(
                    ("Tokens that start with # were left out, as HIPE's scorer leaves them out.", number)
                )
        elif not names or (_standard_name(cells[0]) == names[0] and _names(line) == names):
            tokens, tags, links = _columns(names := _names(line), reading, batch)
        elif not max(tokens, tags, links or 0) < len(cells) <= len(names):
            cause = f"{brief(line)} has {len(cells)} column(s), and the header has {len(names)}."
            batch.errors.append(
                InputError(cause, "Give every token all columns, with _ for no value.", line=number)
            )
            if len(batch.errors) >= reading.most_errors:
                break
        else:
            if not documents or not comments.keys().isdisjoint(("document_id", "document")):
                documents.append(_new_document(comments, number))
            comments, document = {}, documents[-1]
            document["tokens"].append(cells[tokens])
            document["token_lines"].append(number)
            document["tags"].append(_tag(cells[tags], reading))
            link = "" if links is None else cells[links].strip().upper()
            document["links"].append(() if link in _NOTHING else tuple(link.split("|")))
    batch.documents = columns_of(documents)
    yield batch


def _new_document(comments: dict[str, str | None], line: int) -> dict[str, Any]:
    meta = {key: value for key, value in comments.items() if value and key not in ("document_id", "document")}
    docid = comments.get("document_id") or comments.get("document") or None
    return {"line": line, "docid": docid, "meta": meta} | {
        name: [] for name in ("tokens", "token_lines", "tags", "links")
    }


def _tag(cell: str, reading: Reading) -> str | None:
    """Letter case does not count, so prefixes are made capitals and types small."""
    label = reading.label(cell.strip())
    if label is None:
        return None
    prefix, dash, kind = label.partition("-")
    return OUTSIDE if label in _NOTHING else sys.intern(f"{prefix.upper()}{dash}{kind.lower()}")


FORMAT = Format("hipe", sniff, read, unit="token", own_measure="hipe-link")
