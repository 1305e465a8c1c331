"""A document's list of tags, which may be strings or numbers."""

from collections.abc import Sequence
from typing import Any

from nereval.formats.shared.contents import is_list, is_number, types_in
from nereval.model.arguments import Argument
from nereval.model.problems import InputError, brief
from nereval.model.values import to_whole
from nereval.options.settings import Reading
from nereval.tags import MASKED

Tags = list[str | None]
"""Tags as strings, with None where a position is masked."""


def name_the_tags() -> str:
    """The remedy for tags that are numbers."""
    return f"Name them in order, as in {Argument('tag_names', 'O,B-PER,I-PER')}."


def read_tag_lists(rows: Sequence[Any], tokens: Sequence[Any], reading: Reading) -> list[Tags | None]:
    """The tags of each document that has any. There must be one for each of its tokens."""
    tag_lists = [None if row is None else read_tags(row, reading) for row in rows]
    for words, tags in zip(tokens, tag_lists, strict=True):
        if words is not None and tags is not None and len(words) != len(tags):
            raise InputError(f"there are {len(words)} tokens and {len(tags)} tags.", "Give each token a tag.")
    return tag_lists


def read_tags(row: Any, reading: Reading) -> Tags:
    """One document's tags, after `--tag-names` and `--map-tag`."""
    if not is_list(row):
        raise InputError(f"the tags are {brief(row)}, not a list.", "Give one tag a token.")
    if reading.tag_map:
        return [_mapped_tag(item, reading) for item in row]
    are_numbered = bool(reading.tag_names) and all(map(is_number, row))
    if types_in(row) <= {str} and not are_numbered:
        return list(map(str.strip, row))
    return [_tag(item, reading) for item in row]


def _mapped_tag(item: Any, reading: Reading) -> str | None:
    label = str(item) if str(item) in reading.tag_map else _tag(item, reading)
    return None if label is None else reading.label(label)


def _tag(item: Any, reading: Reading) -> str | None:
    if isinstance(item, str) and not is_number(item):
        return item.strip()
    if not is_number(item):
        raise InputError(f"{brief(item)} is not a tag.", "Write tags as strings, with O outside entities.")
    number, names = to_whole(item, "a tag"), reading.tag_names
    if number == MASKED:
        return None
    if names is None and reading.plain_labels:
        return str(number)
    if names is None:
        raise InputError("the tags are numbers.", name_the_tags())
    if not 0 <= number < len(names):
        raise InputError(
            f"tag {number} has no name.", f"{Argument('tag_names')} has only {len(names)} names."
        )
    return names[number]
