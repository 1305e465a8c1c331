"""Which column of a token table is which. It is decided once, for the whole table."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice

from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.vocabulary import TOKEN_NAMES, names_sentences, names_tags, normal
from nereval.formats.token_tables.table import Column, TokenTable
from nereval.formats.token_tables.tag_columns import counted, is_prefixed, link_columns, tag_column
from nereval.model.problems import InputError
from nereval.model.unread import Unread
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag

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
        single = {"tokens": self.token, "entity_id": self.link, "type": self.type}
        found = {name: [index] for name, index in single.items() if index is not None}
        return {"tags": self.tags, **found, **({"docid": self.sentence} if self.sentence else {})}


def find_roles(table: TokenTable, reading: Reading) -> ColumnRoles:
    """Each column as `--field` names it, else as the header does, else by what it holds."""
    named = {name: _named(name, table, reading) for name in ("tokens", "tags", "docid", "entity_id", "type")}
    # A number that is given for both sides may be the other side's link column and this side's tags.
    if "entity_id" not in reading.own_fields:
        named["entity_id"] = [i for i in named["entity_id"] if not _holds_tags(table.columns[i], reading)]
    names = list(map(normal, table.header))
    taken = set(chain(*named.values()))
    # A column without a name is a data frame's index.
    free = [i for i in range(len(table.columns)) if i not in taken and not _is_unnamed_index(table, i)]
    sentence = named["docid"] or _sentence_columns(table, free, tags_named=bool(named["tags"]))
    free = [index for index in free if index not in sentence]
    by_name = [index for name in TOKEN_NAMES for index in free if names and names[index] == name]
    token = next(iter(named["tokens"] or by_name), None)
    if token is None:
        token = _token_column(table, free, reading, tags_named=bool(named["tags"]))
    labels = {
        index: counted(chain(*table.columns[index]), reading)
        for index in free
        if index != token and (names or index > (token or -1) or _holds_tags(table.columns[index], reading))
    }
    suspects = [] if named["entity_id"] else link_columns(labels, table.header)
    if not (tags := named["tags"]):
        index, rivals = tag_column(table, labels, reading)
        tags, suspects = [index], suspects + rivals
    link = next(iter(named["entity_id"]), None)
    kind = next(iter(named["type"]), None)
    if kind is None and len(tags) == 1 and all(len(label) == 1 for label in labels.get(tags[0], ["typed"])):
        others = [index for index in labels if index != tags[0]]
        kind = next((i for i in others if _gives_types(table.columns[i], table.columns[tags[0]])), None)
        # Tags without types may mark words, with the entities in a column of labels without prefixes.
        bare = [
            index for index in others if kind is None and OUTSIDE in labels[index] and len(labels[index]) > 1
        ]
        suspects += [Unread(f"column {index + 1}", "tags", labels[index].total()) for index in bare]
    return ColumnRoles(token, tags, sentence, link, kind, frozenset(filter(named.get, named)), suspects)


def _named(field: str, table: TokenTable, reading: Reading) -> list[int]:
    """The columns that `--field` names, by number or by name, if the table has them."""
    given, names, width = reading.fields.get(field), list(map(normal, table.header)), len(table.columns)
    if given is None:
        return []
    found = []
    for part in map(normal, given.split(",") if field == "tags" and normal(given) not in names else [given]):
        is_number = part.isascii() and part.isdecimal() and len(part) < 10
        if is_number and 1 <= int(part) <= width:
            found.append(int(part) - 1)
        elif names.count(part) == 1:
            found.append(names.index(part))
        elif is_number and (field in reading.own_fields or int(part) == 0):
            line = table.sentences["line"][0]
            raise InputError(f"there is no column {part}.", f"Count from 1 to {width}.", line=line)
        else:
            return []
    return list(dict.fromkeys(found))


def _holds_tags(column: Column, reading: Reading) -> bool:
    """Whether a column opens with prefixed tags, or with nothing but `O`."""
    labels = counted(islice(chain(*column), _FIRST_CELLS), reading)
    return all(map(is_tag, labels)) and (is_prefixed(labels) or labels.keys() == {OUTSIDE})


def _gives_types(column: Column, tags: Column) -> bool:
    """Whether a column is blank exactly where the tags are `O`, and holds no links."""
    pairs = set(zip(chain(*column), chain(*tags), strict=True))
    fits = all((cell.strip() in BLANKS) == (tag.strip() == OUTSIDE) for cell, tag in pairs)
    return fits and len({tag for _, tag in pairs}) > 1 and not holds_links("", [cell for cell, _ in pairs])


def _holds_positions(column: Column) -> bool:
    return all(map(_POSITION, chain(*column)))


def _is_unnamed_index(table: TokenTable, index: int) -> bool:
    is_unnamed = bool(table.header) and normal(table.header[index]) in ("", "unnamed:_0")
    return is_unnamed and _holds_positions(table.columns[index])


def _sentence_columns(table: TokenTable, free: Sequence[int], *, tags_named: bool) -> list[int]:
    """Those with such a name, or else a leading one whose values repeat and never come back."""
    if table.header and (found := [index for index in free if names_sentences(normal(table.header[index]))]):
        return found
    has_room = len(free) + tags_named > 2
    if has_room and _numbers_sentences(table.columns[free[0]]):
        return [free[0]]
    # Under a header and without blank rows, numbers that count so are sentences in any place.
    later = free[1:] if has_room and table.header and len(table.sentences["line"]) == 1 else ()
    numbered = (i for i in later if not names_tags(table.header[i]) and _holds_positions(table.columns[i]))
    return [
        i for i in numbered if _numbers_sentences(table.columns[i]) and len({*chain(*table.columns[i])}) > 1
    ][:1]


def _numbers_sentences(column: Column) -> bool:
    runs = set()
    for cells in column:
        for value, _ in groupby(filter(None, cells)):
            if value in runs or is_tag(value):
                return False
            runs.add(value)
    # Tokens hardly ever repeat in a row, and positions never do.
    most = 1 if all(map(_POSITION, runs)) else 0.5
    return 0 < len(runs) < most * sum(map(len, column))


def _token_column(
    table: TokenTable, free: Collection[int], reading: Reading, *, tags_named: bool
) -> int | None:
    """The first column that holds neither tags nor, with another to follow, the tokens' positions."""
    words = [index for index in free if not _holds_tags(table.columns[index], reading)]
    room = len(free) - (not tags_named)
    if room < 1:
        return None
    if not words:
        # The tokens of a short file may all look like tags, as `I` does.
        return None if table.header or tags_named or reading.column is not None else min(free)
    tags_lead = not tags_named and words[0] != min(free)
    for index, following in zip(words, [*words[1:], None], strict=True):
        # The last column may be of labels without prefixes, which nothing here tells from words.
        has_token_next = following == index + 1 and (tags_named or tags_lead or following < max(free))
        if not _holds_positions(table.columns[index]):
            return index
        if not has_token_next:
            return None if table.header else index
    return None
