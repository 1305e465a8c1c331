"""A token table's sentences as documents."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from nereval.decoding import decoded
from nereval.formats.shared.format import Batch
from nereval.formats.token_tables.column_roles import BLANKS, ColumnRoles, find_roles
from nereval.formats.token_tables.table import TokenTable, split_by
from nereval.formats.token_tables.tag_columns import spelt
from nereval.model.annotations import Annotations
from nereval.model.columns import concat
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
        batch.fields[name] = ",".join(table.header[i] if table.header else str(i + 1) for i in indexes)
    if roles.sentence:
        table = _by_sentence_columns(table, roles)
    # One more column before the token is its position.
    if len(table.columns) > len(set(chain(*roles.fields().values()))) + (
        roles.token == 1 and not roles.sentence
    ):
        batch.unread.add("other columns")
    if roles.type is not None:
        pairs = (
            zip(*own, strict=True)
            for own in zip(table.columns[roles.tags[0]], table.columns[roles.type], strict=True)
        )
        table.columns[roles.tags[0]] = [[with_type(tag, kind) for tag, kind in own] for own in pairs]
    batch.documents = dict(table.sentences)
    if roles.token is not None:
        batch.documents["tokens"] = table.columns[roles.token]
    if len(roles.tags) == 1 and roles.link is None:
        batch.documents["tags"] = spelt(table.columns[roles.tags[0]], reading)
    else:
        _decode(table, roles, reading, batch)
    return batch


def _by_sentence_columns(table: TokenTable, roles: ColumnRoles) -> TokenTable:
    """The table cut into its sentences. A named column that tells them all apart gives their ids."""
    whole, blank_rows = table, len(table.sentences["line"]) - 1
    table, values = split_by(whole, roles.sentence)
    # Where most sentences end without a blank row, such a row ends none.
    if 0 < 2 * blank_rows < len(values):
        (table, values), blank_rows = split_by(whole.without_breaks(), roles.sentence), 0
    first_lines: dict[tuple[str, ...], int] = {}
    for value, line in () if blank_rows else zip(values, table.sentences["line"], strict=True):
        if value in first_lines:
            raise InputError(
                f"sentence {brief('/'.join(value))} comes again (first on line {first_lines[value]}).",
                "Keep each sentence's rows together and in order, and give each its own id.",
                line=line,
            )
        first_lines[value] = line
    if not table.header and "docid" not in roles.named:
        return table
    names: Sequence[str] = [table.header[index] if table.header else "docid" for index in roles.sentence]
    for meta, value in zip(table.sentences["meta"], values, strict=True):
        meta |= zip(names, value, strict=True)
    for own in reversed(list(zip(*values, strict=True))):
        if all(own) and len(set(own)) == len(own):
            table.sentences["docid"] = list(own)
            break
    return table


def _decode(table: TokenTable, roles: ColumnRoles, reading: Reading, batch: Batch) -> None:
    """A document holds one tag a token, so layers and links are made spans of here."""
    parts, lines = [], table.sentences["token_lines"]
    for index in roles.tags:
        documents = [
            Document(str(row), tags=tags, line=lines[row][0], token_lines=lines[row])
            for row, tags in enumerate(spelt(table.columns[index], reading))
        ]
        for document in documents:
            if None in (document.tags or ()):
                cause = "a position cannot be masked where there are several tag layers or a link column."
                raise InputError(cause, "Map the label to O instead.", line=document.line)
        try:
            layer = decoded(Annotations("", documents=documents), replace(reading, shift=0))
        except InputError as error:
            for one in (error, *error.others):
                one.file = None
            raise
        spans = {name: layer.spans[name] for name in ("start", "end", "type", "line")}
        spans["owner"] = list(map(int, layer.spans.docid))
        if roles.link is not None:
            links = table.columns[roles.link]
            cells = (
                links[row][start].strip() for row, start in zip(spans["owner"], spans["start"], strict=True)
            )
            spans["entity_id"] = [None if cell in BLANKS else cell for cell in cells]
        parts.append(spans)
        batch.notices += layer.notices
        batch.tagging = batch.tagging or layer.tagging
    batch.spans = concat(parts)
