"""CoNLL-U: ten columns, with the entity tags among the attributes of the last."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from nereval.files.source import Source
from nereval.formats.shared.contents import are_chunks, holds_links
from nereval.formats.shared.format import Batch, Format
from nereval.formats.token_tables.documents import read_table
from nereval.formats.token_tables.table import TokenTable, sentences_at
from nereval.formats.token_tables.tag_columns import counted, is_prefixed
from nereval.model.arguments import Argument
from nereval.model.columns import Columns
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

Attributes = dict[str, str]
Labels = dict[str, Counter[str]]
"""How often each value occurs, by the key of its attribute."""


@dataclass(slots=True)
class _Sentence:
    comments: dict[str, str]
    tokens: list[str] = field(default_factory=list)
    attributes: list[Attributes] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def sniff(source: Source, reading: Reading) -> bool:
    """A file of ten columns that has its tags in a column of their own, and only words, is `conll`."""
    if reading.fields.get("tags", "").replace(",", "").isdecimal():
        return False
    rows = [_cells(line) for _, line in source.sample if not line.startswith("#")]
    shaped = [cells for cells in rows if len(cells) == _WIDTH and _ID(cells[0])]
    if 2 * len(shaped) <= len(rows):
        return False
    ids, _forms, *later_columns = zip(*shaped, strict=True)
    has_ranges = not all(map(str.isdecimal, ids))
    return has_ranges or not any(all(map(is_tag, column)) for column in later_columns)


def _cells(line: str) -> list[str]:
    return line.rstrip("\t").split("\t")


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    problems = Batch()
    sentences = _sentences(source, reading, problems)
    yield problems
    if sentences:
        yield _documents(sentences, reading)


def _sentences(source: Source, reading: Reading, problems: Batch) -> list[_Sentence]:
    """A sentence starts after a blank line, or after comments."""
    sentences: list[_Sentence] = []
    comments: list[str] = []
    last_line = -1
    for number, line in source.lines():
        follows_blank = number > last_line + 1
        last_line = number
        if line.startswith("#"):
            comments.append(line)
            continue
        cells = _cells(line)
        word_id = _ID(cells[0].strip())
        if len(cells) != _WIDTH or not word_id:
            cause = f"{brief(line)} is not a word's number and nine more tab-separated columns."
            remedy = "Correct it, and check that the file is not cut off."
            problems.errors.append(InputError(cause, remedy, line=number))
            if len(problems.errors) >= reading.most_errors:
                break
            continue
        if follows_blank or comments or not sentences:
            sentences.append(_Sentence(_known_comments(comments)))
            comments = []
        attributes = _attributes(cells[-1])
        if not word_id["not_a_word"]:
            sentence = sentences[-1]
            sentence.tokens.append(cells[1])
            sentence.attributes.append(attributes)
            sentence.lines.append(number)
        elif _tags_an_entity(attributes):
            problems.skipped.append(("Tags on multi-word ranges and empty nodes were left out.", number))
    if not all(sentence.tokens for sentence in sentences):
        raise InputError("a sentence has no words.", "Check that the file is not cut off.", line=last_line)
    return sentences


def _known_comments(comments: Iterable[str]) -> dict[str, str]:
    return {found["key"]: found["value"] for found in map(_COMMENT, comments) if found}


def _attributes(cell: str) -> Attributes:
    attributes = {}
    for part in cell.split("|"):
        key, equals, value = part.strip().partition("=")
        if key == "_":
            continue
        if equals:
            attributes[key] = value
        else:
            attributes[_WHOLE_CELL] = key
    return attributes


def _tags_an_entity(attributes: Attributes) -> bool:
    return any(key.lower() in _TAG_KEYS and tag != OUTSIDE for key, tag in attributes.items())


def _documents(sentences: Sequence[_Sentence], reading: Reading) -> Batch:
    values = defaultdict(list)
    for attributes in chain.from_iterable(sentence.attributes for sentence in sentences):
        for key, value in attributes.items():
            values[key].append(value)
    labels = {key: counted(found, reading) for key, found in values.items()}
    named_keys = [_key_named(name, labels) for name in reading.fields.get("tags", "").split(",")]
    tag_keys = _tag_keys(named_keys, labels, reading)
    link_key = _key_named(reading.fields.get("entity_id"), labels)

    batch = _read_as_table(sentences, tag_keys, link_key, reading)
    tags_named = named_keys[0] is not None
    batch.fields_found = {"tags"} if tags_named else set()
    if link_key:
        batch.fields_found.add("entity_id")
    batch.unread.add("other columns")
    if reading.fields.get("docid") == "sent_id":
        batch.documents["docid"] = [meta.get("sent_id") for meta in batch.documents["meta"]]
        batch.fields["docid"] = "sent_id"
        batch.fields_found.add("docid")

    for key, counts in labels.items():
        if key in (*tag_keys, link_key):
            continue
        if not tags_named and is_prefixed(counts) and not are_chunks(counts):
            differs = values[key] != values[tag_keys[0]]
            batch.suspects.append(Unread(key, "tags", counts.total(), differs))
        elif not link_key and holds_links(key, list(counts)):
            batch.suspects.append(Unread(key, "entity_id", counts.total()))
    return batch


def _read_as_table(
    sentences: Sequence[_Sentence], tag_keys: Sequence[str], link_key: str | None, reading: Reading
) -> Batch:
    """Read a token table that has the words, and then a column for each of those attributes."""
    defaults = dict.fromkeys(tag_keys, OUTSIDE)
    fields = {"tokens": "1", "tags": ",".join(str(number) for number, _ in enumerate(tag_keys, 2))}
    if link_key:
        defaults[link_key] = ""
        fields["entity_id"] = str(1 + len(defaults))
    columns = [[sentence.tokens for sentence in sentences]]
    for key, default in defaults.items():
        columns.append([[token.get(key, default) for token in sentence.attributes] for sentence in sentences])
    table = TokenTable(["FORM", *defaults], columns, _described(sentences))
    return read_table(table, replace(reading, fields=fields, column=None))


def _described(sentences: Sequence[_Sentence]) -> Columns:
    """Each sentence's lines, and what its comments say."""
    described = sentences_at([sentence.lines for sentence in sentences])
    article = None
    for meta, sentence in zip(described["meta"], sentences, strict=True):
        if sent_id := sentence.comments.get("sent_id"):
            meta["sent_id"] = sent_id.strip()
        article = sentence.comments.get("newdoc id", article)
        if article:
            meta["article"] = article.strip()
    described["text"] = [sentence.comments.get("text") for sentence in sentences]
    return described


def _key_named(name: str | None, keys: Iterable[str]) -> str | None:
    if not name:
        return None
    return next((key for key in keys if key and key.lower() == name.strip().lower()), None)


def _tag_keys(named: Sequence[str | None], labels: Labels, reading: Reading) -> list[str]:
    """The attributes to read. A token that lacks one is outside every entity."""
    keys = list(filter(None, named)) if all(named) else [_usual_tag_key(labels, reading)]
    for label in chain.from_iterable(labels[key] for key in keys):
        if not is_tag(label) and re.search(r"_[0-9]+$", label):
            cause = f"{brief(label)} is a type with an entity's number, and not a tag."
            raise InputError(cause, "Write the entities as tags, such as B-PER.")
    return keys


def _usual_tag_key(labels: Labels, reading: Reading) -> str:
    """The one attribute that has a usual name for tags; or an error."""
    with_tags = [key for key, counts in labels.items() if _is_tag_set(counts)]
    usual = [key for key in labels if key.lower() in _TAG_KEYS or (key == _WHOLE_CELL and key in with_tags)]
    if len(usual) == 1:
        return usual[0]
    if candidates := usual or with_tags:
        cause = f"the entity tags could be under {listed(candidates)} in the last column."
        raise InputError(cause, f"Name one, as in {reading.field_argument('tags', candidates[0])}.")
    by_column = Argument("field", {"tags": "N"})
    raise InputError(
        f"this is CoNLL-U without entity tags. Its last column has {listed(labels) or 'nothing'}.",
        f"Add tags such as NER=B-PER and NER=O, or name their column with {by_column}.",
    )


def _is_tag_set(labels: Counter[str]) -> bool:
    return is_prefixed(labels) or OUTSIDE in labels


FORMAT = Format("conllu", sniff, read, unit="token")
