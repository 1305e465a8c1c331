"""Which column of a tag file holds the entities."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from nereval.formats.records.lists import are_chunks
from nereval.model.problems import InputError
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag

Column = list[list[str]]
"""A column's cells, by sentence."""


def _counted(column: Column) -> Counter[str]:
    labels: Counter[str] = Counter()
    for label, size in Counter(chain.from_iterable(column)).items():
        labels[label.strip()] += size
    return labels


def _is_prefixed(labels: Counter[str]) -> bool:
    """Mostly tags is enough: the odd broken one is then an error, and no reason to read another column."""
    tags = {label for label in labels if is_tag(label)}
    if len(tags) == len(labels):
        return bool(tags - {OUTSIDE}) and any("-" in tag or tag in "BIO" for tag in tags)
    return any("-" in tag for tag in tags) and 2 * sum(labels[tag] for tag in tags) >= labels.total()


def _is_bare(labels: Counter[str]) -> bool:
    return OUTSIDE in labels and not any("=" in label or "|" in label for label in labels)


def tag_column(
    columns: Sequence[Column], token: int | None, line: int, reading: Reading, found_fields: set[str]
) -> int:
    """The index of the column to read, or an error that says how to choose."""
    given = reading.fields.get("tags", "")
    if given.isdecimal() and (int(given) <= len(columns) or "tags" in reading.own_fields):
        if not 1 <= int(given) <= len(columns):
            raise InputError(f"there is no column {given}.", f"Count from 1 to {len(columns)}.", line=line)
        found_fields.add("tags")
        return int(given) - 1
    later = range(0 if token is None else token + 1, len(columns))
    labels = {index: _counted(columns[index]) for index in later}
    found = _candidates(labels, two=reading.column is not None)
    if not found and reading.tag_names and labels:
        found = [later[-1]]
    numbers = ", ".join(str(index + 1) for index in found)
    if reading.column is not None:
        if len(found) != 2:
            raise InputError(
                f"a single file must have two tag columns, gold and prediction; this has {len(found)}.",
                "Pass the prediction as a second file, "
                "or choose with --gold-field tags=N --pred-field tags=N.",
            )
        return found[reading.column]
    if len(found) > 1:
        raise InputError(
            f"columns {numbers} could each be the entity tags.",
            f"Choose one with --field tags=N, or {reading.flag('field')} tags=N for this file alone.",
            line=line,
        )
    if not found:
        numeric = labels and all(label.lstrip("-").isdecimal() for label in labels[later[-1]])
        raise InputError(
            "this is no known format: it is not JSON, has no header that names a start and an end, "
            "and has no column of tags.",
            "Name integer tags with --tag-names O,B-PER,I-PER."
            if numeric
            else "Name the format with --input-format, a table's columns with --field start=NAME, "
            "or the tag column with --field tags=N.",
            line=line,
        )
    return found[0]


def _candidates(labels: dict[int, Counter[str]], *, two: bool) -> list[int]:
    prefixed = [index for index, column in labels.items() if _is_prefixed(column)]
    entities = [index for index in prefixed if not are_chunks(labels[index])]
    empty = [index for index, column in labels.items() if column.keys() == {OUTSIDE}]
    if entities:
        found = sorted(entities + [index for index in empty if index > entities[0]])
        return sorted(found + empty[-1:]) if two and len(found) == 1 else found
    bare = [index for index, column in labels.items() if index not in prefixed and _is_bare(column)]
    if two:
        return bare if len(bare) > 1 else prefixed + empty
    if bare and bare[-1] == max(labels):
        return bare[-1:]
    return [index for index in empty if not prefixed or index > prefixed[0]][:1] or prefixed
