"""Which column of a tag file holds the entities."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from nereval.formats.records.lists import are_chunks
from nereval.formats.records.unread import holds_links, names_an_answer
from nereval.model.problems import InputError
from nereval.model.unread import Unread
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag, map_flag, no_outside

_MOST_LABELS = 500

Column = list[list[str]]
"""A column's cells, by sentence."""


def spelling(cell: str, reading: Reading) -> str | None:
    """The tag that a cell stands for, after `--tag-names` and `--map-tag`. None masks the position."""
    label, names = cell.strip(), reading.tag_names or ()
    is_number = label.isascii() and label.isdecimal() and len(label) < 10 and label not in reading.tag_map
    return reading.label(names[int(label)] if is_number and int(label) < len(names) else label)


def _counted(column: Column, reading: Reading) -> Counter[str]:
    labels: Counter[str] = Counter()
    for cell, size in Counter(chain.from_iterable(column)).items():
        if (label := reading.label(cell.strip())) is not None:
            labels[label] += size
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
    columns: Sequence[Column],
    header: list[str],
    token: int | None,
    line: int,
    reading: Reading,
    found_fields: set[str],
) -> tuple[int, list[Unread]]:
    """The index of the column to read, and the others that could hold annotations; or an error."""
    later = range(0 if token is None else token + 1, len(columns))
    labels = {index: _counted(columns[index], reading) for index in later}
    links = [
        Unread(f"column {i + 1}", "links", own.total() - own["_"] - own["-"] - own[""])
        for i, own in labels.items()
        if holds_links("", list(own))
    ]
    given = reading.fields.get("tags", "")
    if given.isdecimal() and (int(given) <= len(columns) or "tags" in reading.own_fields):
        if not 1 <= int(given) <= len(columns):
            raise InputError(f"there is no column {given}.", f"Count from 1 to {len(columns)}.", line=line)
        found_fields.add("tags")
        return int(given) - 1, [one for one in links if one.key != f"column {given}"]
    found = _candidates(labels, two=reading.column is not None)
    if not found and reading.tag_names and labels:
        found = [later[-1]]
    if len(found) != (1 if reading.column is None else 2):
        raise _no_choice(found, labels, reading).at(None, line)
    answers = {index for index, name in enumerate(header) if names_an_answer(name)}
    # Gold comes first, unless the header says that the prediction does.
    index = sorted(found, key=answers.__contains__)[reading.column or 0]
    rivals = [
        i
        for i, own in labels.items()
        if i not in found and (i in answers or _is_rival(own, labels[index], reading))
    ]
    sizes = {i: labels[i].total() for i in rivals}
    return index, links + [
        Unread(f"column {i + 1}", "tags", size, columns[i] != columns[index]) for i, size in sizes.items()
    ]


def _is_rival(other: Counter[str], read: Counter[str], reading: Reading) -> bool:
    """Whether a column could be another answer: tags in any spelling, numbers, types, or only `O`."""
    if all(label.isdecimal() for label in other):
        return bool(reading.tag_names) or (2 * other["0"] > other.total() and len(other) > 1)
    if (
        any(re.match(r"LABEL_[0-9]+$|[bi]-\w|[BI]_\w", label) for label in other)
        and len(other) <= _MOST_LABELS
    ):
        return (
            2 * sum(n for label, n in other.items() if re.match(r"O$|LABEL_|[bBiI][-_]", label))
            > other.total()
        )
    if OUTSIDE not in other:
        return False
    if other.keys() == {OUTSIDE}:
        return reading.role == "pred" and len(read) > 1
    types = {label[2:] if is_tag(label) else label for label in read} - {""}
    return not types.isdisjoint(label[2:] if is_tag(label) else label for label in other)


def _no_choice(found: list[int], labels: dict[int, Counter[str]], reading: Reading) -> InputError:
    tagged = [own for own in labels.values() if any("-" in label and is_tag(label) for label in own)]
    strays = sorted({label for own in tagged for label in own if not is_tag(label)})
    mapping = f"Say what other labels are, as in {' '.join(map(map_flag, strays[:5]))}." if strays else ""
    if reading.column is not None:
        return InputError(
            f"a single file must have two tag columns, gold and prediction; this has {len(found)}.",
            mapping
            or "Pass the prediction as a second file, "
            "or choose with --gold-field tags=N --pred-field tags=N.",
        )
    if found:
        return InputError(
            f"columns {', '.join(str(index + 1) for index in found)} could each be the entity tags.",
            f"Choose one with {reading.flag('field')} tags=N, or with --field tags=N for every file.",
        )
    last = labels[max(labels)] if labels else Counter()
    if last and all(label.lstrip("-").isdecimal() for label in last):
        return InputError(
            "unknown format: the last column holds numbers.",
            "Name integer tags with --tag-names O,B-PER,I-PER.",
        )
    remedy = "Name a table's columns with --field start=NAME, or its tag column with --field tags=N."
    could_be_types = 1 < len(last) <= 30 and not any("," in label or ";" in label for label in last)
    return InputError(
        "unknown format: this looks like columns, with no header that names a start and an end, and no tags.",
        mapping or (f"{no_outside(last).remedy} Or: {remedy}" if could_be_types else remedy),
    )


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
