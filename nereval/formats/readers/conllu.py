"""CoNLL-U: ten columns, with the entity tags among the attributes of the last."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from nereval.files.source import Source
from nereval.formats.shared.contents import are_chunks, holds_links
from nereval.formats.shared.format import Batch, Format
from nereval.formats.token_tables.documents import read_table
from nereval.formats.token_tables.table import Column, TokenTable, sentences_at
from nereval.formats.token_tables.tag_columns import counted, is_prefixed
from nereval.model.problems import InputError, brief, listed
from nereval.model.unread import Unread
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag

_WIDTH = 10
_TAG_KEYS = ("name", "ner", "ne")
_WHOLE_CELL = str(_WIDTH)
"""The key of a tag that stands alone in the last column."""
_ID = re.compile(r"[0-9]+(?P<not_a_word>[-.][0-9]+)?").fullmatch
_COMMENT = re.compile(r"#\s*(?P<key>sent_id|text|newdoc id)\s*=\s?(?P<value>.*)").match

Attributes = list[list[dict[str, str]]]
"""Each token's attributes, by sentence."""


def sniff(source: Source, reading: Reading) -> bool:
    """A file of ten columns that has its tags in a column of their own, and only words, is `conll`."""
    rows = [line.rstrip("\t").split("\t") for _, line in source.sample if not line.startswith("#")]
    shaped = [cells for cells in rows if len(cells) == _WIDTH and _ID(cells[0])]
    if 2 * len(shaped) <= len(rows) or reading.fields.get("tags", "").replace(",", "").isdecimal():
        return False
    has_ranges = not all(cells[0].isdecimal() for cells in shaped)
    _, _, *later = zip(*shaped, strict=True)
    return has_ranges or not any(all(map(is_tag, cells)) for cells in later)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    batch = Batch()
    tokens: Column = []
    attributes: Attributes = []
    lines: list[list[int]] = []
    comments: list[dict[str, str]] = []
    pending: dict[str, str] = {}
    last_line = -1
    for number, line in source.lines():
        is_new, last_line = number > last_line + 1 or bool(pending), number
        cells = line.rstrip("\t").split("\t")
        if line.startswith("#"):
            pending |= {found["key"]: found["value"]} if (found := _COMMENT(line)) else {"": ""}
            continue
        if len(cells) != _WIDTH or not (word := _ID(cells[0].strip())):
            cause = f"{brief(line)} is not a word's number and nine more tab-separated columns."
            batch.errors.append(
                InputError(cause, "Correct it, and check that the file is not cut off.", line=number)
            )
            if len(batch.errors) >= reading.most_errors:
                break
            continue
        if is_new or not tokens:
            for column in (tokens, attributes, lines):
                column.append([])
            comments.append(pending)
            pending = {}
        if not word["not_a_word"]:
            tokens[-1].append(cells[1])
            attributes[-1].append(_attributes(cells[-1]))
            lines[-1].append(number)
        elif any(key.lower() in _TAG_KEYS and tag != OUTSIDE for key, tag in _attributes(cells[-1]).items()):
            batch.skipped.append(("Tags on multi-word ranges and empty nodes were left out.", number))
    if not all(lines):
        raise InputError("a sentence has no words.", "Check that the file is not cut off.", line=last_line)
    yield batch
    if tokens:
        yield _documents(tokens, attributes, sentences_at(lines), comments, reading)


def _attributes(cell: str) -> dict[str, str]:
    pairs = (part.strip().partition("=") for part in cell.split("|"))
    return {
        key if equals else _WHOLE_CELL: value if equals else key for key, equals, value in pairs if key != "_"
    }


def _documents(
    tokens: Column,
    attributes: Attributes,
    sentences: dict[str, Any],
    comments: list[dict[str, str]],
    reading: Reading,
) -> Batch:
    values = defaultdict(list)
    for key, value in chain.from_iterable(map(dict.items, chain(*attributes))):
        values[key].append(value)
    labels = {key: counted(found, reading) for key, found in values.items()}
    tag_keys, link = _tag_keys(labels, reading), _key_named(reading.fields.get("entity_id"), labels)
    keys = dict.fromkeys(tag_keys, OUTSIDE) | ({link: ""} if link else {})
    columns = [[[own.get(key, blank) for own in row] for row in attributes] for key, blank in keys.items()]
    article = None
    for meta, said in zip(sentences["meta"], comments, strict=True):
        article = said.get("newdoc id", article)
        meta |= {
            name: value.strip()
            for name, value in (("sent_id", said.get("sent_id")), ("article", article))
            if value
        }
    sentences["text"] = [own.get("text") for own in comments]
    fields = {"tokens": "1", "tags": ",".join(str(n + 2) for n in range(len(tag_keys)))}
    fields |= {"entity_id": str(len(keys) + 1)} if link else {}
    table = TokenTable(["FORM", *keys], [tokens, *columns], sentences)
    batch = read_table(table, replace(reading, fields=fields, column=None))
    batch.fields_found = (
        {"tags"} if _key_named(reading.fields.get("tags", "").split(",")[0], labels) else set()
    )
    batch.fields_found |= {"entity_id"} if link else set()
    batch.unread.add("other columns")
    if reading.fields.get("docid") == "sent_id":
        batch.documents["docid"] = [meta.get("sent_id") for meta in sentences["meta"]]
        batch.fields["docid"] = "sent_id"
        batch.fields_found.add("docid")
    for key, own in labels.items():
        if key not in keys and "tags" not in batch.fields_found and is_prefixed(own) and not are_chunks(own):
            batch.suspects.append(
                Unread(key, "tags", own.total(), differs=values[key] != values[tag_keys[0]])
            )
        elif key not in keys and not link and holds_links(key, list(own)):
            batch.suspects.append(Unread(key, "entity_id", own.total()))
    return batch


def _key_named(name: str | None, keys: Iterable[str]) -> str | None:
    return next((key for key in keys if name and key.lower() == name.strip().lower()), None)


def _tag_keys(labels: dict[str, Counter[str]], reading: Reading) -> list[str]:
    """The attributes to read. A token that lacks one is outside every entity."""
    named = [_key_named(name, labels) for name in reading.fields.get("tags", "").split(",")]
    usual = [
        key for key in labels if key.lower() in _TAG_KEYS or (key == _WHOLE_CELL and _is_tag_set(labels[key]))
    ]
    found = [key for key in named if key] if all(named) else usual
    if all(named) or len(usual) == 1:
        labelled = (tag for key in found for tag in labels[key] if not is_tag(tag))
        if numbered := [tag for tag in labelled if re.search(r"_[0-9]+$", tag)]:
            cause = f"{brief(numbered[0])} is a type with an entity's number, and not a tag."
            raise InputError(cause, "Write the entities as tags, such as B-PER.")
        return found
    tagged = usual or [key for key, own in labels.items() if _is_tag_set(own)]
    if tagged:
        cause = f"the entity tags could be under {listed(tagged)} in the last column."
        raise InputError(cause, f"Name one, as in {reading.field_argument('tags', tagged[0])}.")
    raise InputError(
        f"this is CoNLL-U without entity tags. Its last column has {listed(labels) or 'nothing'}.",
        "Add tags such as NER=B-PER and NER=O, or name their column with --field tags=N.",
    )


def _is_tag_set(labels: Counter[str]) -> bool:
    return is_prefixed(labels) or OUTSIDE in labels


FORMAT = Format("conllu", sniff, read, unit="token")
