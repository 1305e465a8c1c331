"""Which column of a token table is which. It is decided once, for the whole table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice, zip_longest

from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.vocabulary import INDEX_COLUMNS, TOKEN_NAMES, names_sentences, names_tags, normal
from nereval.formats.token_tables.table import Column, TokenTable
from nereval.formats.token_tables.tag_columns import (
    ColumnLabels,
    counted,
    is_prefixed,
    link_columns,
    small_number,
    tag_column,
)
from nereval.model.problems import InputError
from nereval.model.unread import Unread
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag

_FIELDS = ("tokens", "tags", "docid", "entity_id", "type")
_POSITION = re.compile(r"[0-9]+(?:[-.][0-9]+)?").fullmatch
_FIRST_CELLS = 500
BLANKS = ("", "_", "-", OUTSIDE)
"""What a column of links or of types has where there is none."""


@dataclass(frozen=True, slots=True)
class ColumnRoles:
    """The columns by what they hold, counting from 0."""

    token: int | None
    tags: Sequence[int]
    sentence: Sequence[int]
    """Where any of these changes, a sentence ends."""
    link: int | None
    type: int | None
    """The column of types, where the tags are `B` and `I` alone."""
    named: frozenset[str]
    """The fields for which `--field` names a column of this table."""
    suspects: Sequence[Unread]

    def fields(self) -> dict[str, Sequence[int]]:
        """The columns of each field that the table has."""
        found = {"tags": self.tags}
        for name, index in (("tokens", self.token), ("entity_id", self.link), ("type", self.type)):
            if index is not None:
                found[name] = [index]
        if self.sentence:
            found["docid"] = self.sentence
        return found


def find_roles(table: TokenTable, reading: Reading) -> ColumnRoles:
    """Each column as `--field` names it, else as the header does, else by what it holds."""
    named = _named_columns(table, reading)
    tags_named = "tags" in named
    free = _free_columns(table, taken=set(chain(*named.values())))
    sentence = named.get("docid") or _sentence_columns(table, free, tags_named=tags_named)
    free = [index for index in free if index not in sentence]

    token = _first(named.get("tokens") or _columns_named_as_tokens(table, free))
    if token is None:
        token = _token_column(table, free, reading, tags_named=tags_named)

    labels = _labels_by_column(table, free, token, reading)
    link = _first(named.get("entity_id"))
    suspects = link_columns(labels, table.header) if link is None else []
    if tags_named:
        tags = named["tags"]
    else:
        index, rivals = tag_column(table, labels, reading)
        tags = [index]
        suspects += rivals

    type_column = _first(named.get("type"))
    if type_column is None and _lack_types(tags, labels):
        type_column = _type_column(table, tags[0], labels)
        if type_column is None:
            suspects += _bare_label_columns(tags[0], labels)
    return ColumnRoles(token, tags, sentence, link, type_column, frozenset(named), suspects)


def _first(indexes: Sequence[int] | None) -> int | None:
    return indexes[0] if indexes else None


def _named_columns(table: TokenTable, reading: Reading) -> dict[str, list[int]]:
    """The columns of each field for which `--field` names some."""
    named = {field: _columns_named_for(field, table, reading) for field in _FIELDS}
    # A number that is given for both sides may be the other side's link column and this side's tags.
    if "entity_id" not in reading.own_fields:
        named["entity_id"] = [i for i in named["entity_id"] if not _holds_tags(table.columns[i], reading)]
    return {field: indexes for field, indexes in named.items() if indexes}


def _columns_named_for(field: str, table: TokenTable, reading: Reading) -> list[int]:
    """The columns that `--field` names, by number or by name, if the table has them all."""
    given = reading.fields.get(field)
    if given is None:
        return []
    names = list(map(normal, table.header))
    width = len(table.columns)
    may_list_layers = field == "tags" and normal(given) not in names
    parts = given.split(",") if may_list_layers else [given]
    found = []
    for part in map(normal, parts):
        number = small_number(part)
        if number is not None and 1 <= number <= width:
            found.append(number - 1)
        elif names.count(part) == 1:
            found.append(names.index(part))
        elif number is not None and (field in reading.own_fields or number == 0):
            line = table.sentences["line"][0]
            raise InputError(f"there is no column {part}.", f"Count from 1 to {width}.", line=line)
        else:
            return []
    return list(dict.fromkeys(found))


def _free_columns(table: TokenTable, taken: set[int]) -> list[int]:
    """The columns whose role is still to be found."""
    indexes = range(len(table.columns))
    return [index for index in indexes if index not in taken and not _is_data_frame_index(table, index)]


def _is_data_frame_index(table: TokenTable, index: int) -> bool:
    is_unnamed = bool(table.header) and normal(table.header[index]) in INDEX_COLUMNS
    return is_unnamed and _holds_positions(table.columns[index])


def _holds_tags(column: Column, reading: Reading) -> bool:
    """Whether a column opens with prefixed tags, or with nothing but `O`."""
    labels = counted(islice(chain.from_iterable(column), _FIRST_CELLS), reading)
    return all(map(is_tag, labels)) and (is_prefixed(labels) or labels.keys() == {OUTSIDE})


def _holds_positions(column: Column) -> bool:
    return all(map(_POSITION, chain.from_iterable(column)))


def _sentence_columns(table: TokenTable, free: Sequence[int], *, tags_named: bool) -> list[int]:
    """Those with such a name, or else a leading one whose values repeat and never come back."""
    if table.header:
        by_name = [index for index in free if names_sentences(normal(table.header[index]))]
        if by_name:
            return by_name
    needed_for_tokens_and_tags = 1 if tags_named else 2
    if len(free) <= needed_for_tokens_and_tags:
        return []
    if _identifies_sentences(table.columns[free[0]]):
        return [free[0]]
    # Under a header and without blank rows, numbers that behave so tell the sentences in any column.
    if table.header and len(table.sentences["line"]) == 1:
        for index in free[1:]:
            if not names_tags(table.header[index]) and _numbers_several_sentences(table.columns[index]):
                return [index]
    return []


def _identifies_sentences(column: Column) -> bool:
    """Whether the values come in runs, and no value has a second run."""
    values = set()
    for cells in column:
        for value, _ in groupby(filter(None, cells)):
            if value in values or is_tag(value):
                return False
            values.add(value)
    if not values:
        return False
    rows = sum(map(len, column))
    # Positions never repeat on the next row, so one repeat is enough. Tokens sometimes do.
    if all(map(_POSITION, values)):
        return len(values) < rows
    return 2 * len(values) < rows


def _numbers_several_sentences(column: Column) -> bool:
    return _holds_positions(column) and _identifies_sentences(column) and len(set(chain(*column))) > 1


def _columns_named_as_tokens(table: TokenTable, free: Sequence[int]) -> list[int]:
    """The most usual name comes first."""
    if not table.header:
        return []
    return [index for name in TOKEN_NAMES for index in free if normal(table.header[index]) == name]


def _token_column(
    table: TokenTable, free: Sequence[int], reading: Reading, *, tags_named: bool
) -> int | None:
    """The first column that holds neither tags nor, with another to follow, the tokens' positions."""
    needed_for_tags = 0 if tags_named else 1
    if len(free) <= needed_for_tags:
        return None
    candidates = [index for index in free if not _holds_tags(table.columns[index], reading)]
    if not candidates:
        # The tokens of a short file may all look like tags, as `I` does.
        may_lack_tokens = table.header or tags_named or reading.column is not None
        return None if may_lack_tokens else free[0]
    # Unless the tags are elsewhere, the last column may be of labels without prefixes, which look like words.
    last_may_be_tags = not tags_named and candidates[0] == free[0]
    for index, following in zip_longest(candidates, candidates[1:]):
        if not _holds_positions(table.columns[index]):
            return index
        tokens_follow = following == index + 1 and not (last_may_be_tags and following == free[-1])
        if not tokens_follow:
            return None if table.header else index
    return None


def _labels_by_column(
    table: TokenTable, free: Sequence[int], token: int | None, reading: Reading
) -> ColumnLabels:
    """The labels of the columns that could annotate the tokens."""
    labels = {}
    for index in free:
        column = table.columns[index]
        # Without a header, a column before the tokens counts only if it is plainly one of tags.
        is_before_tokens = not table.header and token is not None and index < token
        if index != token and (not is_before_tokens or _holds_tags(column, reading)):
            labels[index] = counted(chain.from_iterable(column), reading)
    return labels


def _lack_types(tags: Sequence[int], labels: ColumnLabels) -> bool:
    """Whether the one column of tags has prefixes alone, such as `B` and `I`."""
    if len(tags) != 1 or tags[0] not in labels:
        return False
    return all(len(label) == 1 for label in labels[tags[0]])


def _type_column(table: TokenTable, tags: int, labels: ColumnLabels) -> int | None:
    for index in labels:
        if index != tags and _gives_types(table.columns[index], table.columns[tags]):
            return index
    return None


def _gives_types(column: Column, tags: Column) -> bool:
    """Whether a column is blank exactly where the tags are `O`, and holds no links."""
    pairs = set(zip(chain(*column), chain(*tags), strict=True))
    fits = all((cell.strip() in BLANKS) == (tag.strip() == OUTSIDE) for cell, tag in pairs)
    tags_vary = len({tag for _, tag in pairs}) > 1
    return fits and tags_vary and not holds_links("", [cell for cell, _ in pairs])


def _bare_label_columns(tags: int, labels: ColumnLabels) -> list[Unread]:
    """Tags without types may mark words, with the entities in a column of labels without prefixes."""
    return [
        Unread(f"column {index + 1}", "tags", counts.total())
        for index, counts in labels.items()
        if index != tags and OUTSIDE in counts and len(counts) > 1
    ]
