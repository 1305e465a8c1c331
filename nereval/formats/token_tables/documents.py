"""A token table's sentences as documents."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from nereval.decoding import decoded
from nereval.formats.shared.format import Batch
from nereval.formats.token_tables.column_roles import BLANKS, ColumnRoles, find_roles
from nereval.formats.token_tables.table import Column, SentenceKey, TokenTable, split_by
from nereval.formats.token_tables.tag_columns import spelt
from nereval.model.annotations import Annotations
from nereval.model.columns import Columns, concat
from nereval.model.document import Document
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading
from nereval.tags import with_type


def read_table(table: TokenTable, reading: Reading) -> Batch:
    """The documents of a table, with their tags; or with their spans, where there are layers or links."""
    if not table.sentences["line"]:
        return Batch()
    roles = find_roles(table, reading)
    batch = Batch(
        fields_found=set(roles.named),
        suspects=list(roles.suspects),
        has_tag_columns="tags" not in roles.named,
    )
    for name, indexes in roles.fields().items():
        batch.fields[name] = ",".join(map(table.column_name, indexes))
    if _has_unread_columns(table, roles):
        batch.unread.add("other columns")
    if roles.sentence:
        table = _by_sentence_columns(table, roles)
    tags = roles.tags[0]
    if roles.type is not None:
        table.columns[tags] = _with_types(table.columns[tags], table.columns[roles.type])
    batch.documents = dict(table.sentences)
    if roles.token is not None:
        batch.documents["tokens"] = table.columns[roles.token]
    if len(roles.tags) == 1 and roles.link is None:
        batch.documents["tags"] = spelt(table.columns[tags], reading)
    else:
        _add_spans(table, roles, reading, batch)
    return batch


def _has_unread_columns(table: TokenTable, roles: ColumnRoles) -> bool:
    explained = len(set(chain(*roles.fields().values())))
    if roles.token == 1 and not roles.sentence:
        explained += 1  # The column before the token is its position.
    return len(table.columns) > explained


def _with_types(prefixes: Column, types: Column) -> Column:
    return [list(map(with_type, *sentence)) for sentence in zip(prefixes, types, strict=True)]


def _by_sentence_columns(whole: TokenTable, roles: ColumnRoles) -> TokenTable:
    """The table cut into its sentences."""
    table, keys = split_by(whole, roles.sentence)
    blank_rows = len(whole.sentences["line"]) - 1
    # Where most sentences end without a blank row, such a row ends none.
    if 0 < 2 * blank_rows < len(keys):
        table, keys = split_by(whole.without_breaks(), roles.sentence)
        blank_rows = 0
    if not blank_rows:
        _require_distinct(keys, table.sentences["line"])
    if table.header:
        _name_sentences(table.sentences, [table.header[index] for index in roles.sentence], keys)
    elif "docid" in roles.named:
        _name_sentences(table.sentences, ["docid"], keys)
    return table


def _require_distinct(keys: Sequence[SentenceKey], lines: Sequence[int]) -> None:
    first_lines: dict[SentenceKey, int] = {}
    for key, line in zip(keys, lines, strict=True):
        if key in first_lines:
            raise InputError(
                f"sentence {brief('/'.join(key))} comes again (first on line {first_lines[key]}).",
                "Keep each sentence's rows together and in order, and give each its own id.",
                line=line,
            )
        first_lines[key] = line


def _name_sentences(sentences: Columns, names: Sequence[str], keys: Sequence[SentenceKey]) -> None:
    """The keys become metadata. The last of their columns that tells all sentences apart gives the ids."""
    for meta, key in zip(sentences["meta"], keys, strict=True):
        meta.update(zip(names, key, strict=True))
    key_columns = list(zip(*keys, strict=True))
    for values in reversed(key_columns):
        if all(values) and len(set(values)) == len(values):
            sentences["docid"] = list(values)
            return


def _add_spans(table: TokenTable, roles: ColumnRoles, reading: Reading, batch: Batch) -> None:
    """Decode the tags here, since a document can hold neither a second layer nor this column of links."""
    parts = []
    for index in roles.tags:
        layer = _decoded_layer(table.columns[index], table.sentences["token_lines"], reading)
        spans = {name: layer.spans[name] for name in ("start", "end", "type", "line")}
        spans["owner"] = list(map(int, layer.spans.docid))
        if roles.link is not None:
            spans["entity_id"] = _links_of(spans, table.columns[roles.link])
        parts.append(spans)
        batch.notices += layer.notices
        batch.tagging = batch.tagging or layer.tagging
    batch.spans = concat(parts)


def _decoded_layer(column: Column, token_lines: Sequence[Sequence[int]], reading: Reading) -> Annotations:
    """The spans of one column. Each document's id is its row among the sentences."""
    documents = []
    for row, tags in enumerate(spelt(column, reading)):
        lines = token_lines[row]
        if None in tags:
            cause = "a position cannot be masked where there are several tag layers or a link column."
            raise InputError(cause, "Map the label to O instead.", line=lines[0])
        documents.append(Document(str(row), tags=tags, line=lines[0], token_lines=lines))
    try:
        return decoded(Annotations("", documents=documents), replace(reading, shift=0))
    except InputError as error:
        # The file's name is not known here. An error that has none gets it from the caller.
        for one in (error, *error.others):
            one.file = None
        raise


def _links_of(spans: Columns, links: Column) -> list[str | None]:
    """Each span has the link of its first token."""
    cells = (links[row][start].strip() for row, start in zip(spans["owner"], spans["start"], strict=True))
    return [None if cell in BLANKS else cell for cell in cells]
