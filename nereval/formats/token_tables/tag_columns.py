"""Which column of a tag file holds the entities."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nereval.formats.shared.contents import are_chunks, holds_links
from nereval.formats.shared.vocabulary import names_an_answer, names_tags
from nereval.formats.token_tables.table import Column, TokenTable
from nereval.model.problems import InputError
from nereval.model.unread import Unread
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag, likely_mapping, no_outside, usual_spellings

_MOST_LABELS = 500
_NAMES_GOLD = re.compile(r"gold|tru|ref|target|actual|^(?:y|labels?|tags?|ner_tags?)$", re.IGNORECASE).search


def spelt(column: Column, reading: Reading) -> list[Any]:
    """A column's tags after `--tag-names` and `--map-tag`, in the usual spelling. None masks a position."""
    labels = {cell: _label(cell, reading) for cell in set().union(*column)}
    usual = usual_spellings(labels.values())
    tags = {cell: usual.get(label, label) for cell, label in labels.items()}
    return column if list(tags) == list(tags.values()) else [list(map(tags.get, cells)) for cells in column]


def _label(cell: str, reading: Reading) -> str | None:
    label, names = cell.strip(), reading.tag_names or ()
    is_number = label.isascii() and label.isdecimal() and len(label) < 10 and label not in reading.tag_map
    return reading.label(names[int(label)] if is_number and int(label) < len(names) else label)


def counted(cells: Iterable[str], reading: Reading) -> Counter[str]:
    """How often each label occurs, after `--map-tag` and in the usual spelling."""
    labels: Counter[str] = Counter()
    for cell, size in Counter(cells).items():
        if (label := reading.label(cell.strip())) is not None:
            labels[label] += size
    for label, usual in usual_spellings(labels).items():
        labels[usual] += labels.pop(label or "")
    return labels


def is_prefixed(labels: Counter[str]) -> bool:
    """Mostly tags is enough: the odd broken one is then an error, and no reason to read another column."""
    tags = {label for label in labels if is_tag(label)}
    if len(tags) == len(labels):
        return bool(tags - {OUTSIDE}) and any("-" in tag or tag in "BIO" for tag in tags)
    return any("-" in tag for tag in tags) and 2 * sum(labels[tag] for tag in tags) >= labels.total()


def _is_bare(labels: Counter[str]) -> bool:
    return OUTSIDE in labels and not any("=" in label or "|" in label for label in labels)


def link_columns(labels: Mapping[int, Counter[str]], header: Sequence[str]) -> list[Unread]:
    """Those of the columns that hold entity ids."""
    return [
        Unread(f"column {index + 1}", "entity_id", own.total() - own["_"] - own["-"] - own[""])
        for index, own in labels.items()
        if holds_links(header[index] if header else "", list(own))
    ]


def tag_column(
    table: TokenTable, labels: dict[int, Counter[str]], reading: Reading
) -> tuple[int, list[Unread]]:
    """Of the columns with those labels, the one to read and the others that could be tags; or an error."""
    columns, wanted = table.columns, 1 if reading.column is None else 2
    found = _candidates(labels, two=wanted == 2)
    if len(found) < wanted:
        by_name = [index for index in labels if table.header and names_tags(table.header[index])]
        numbered = by_name or list(labels)[-1:] if reading.tag_names else []
        found = numbered or [index for index in by_name if _is_bare(labels[index])] or found
    if len(found) != wanted:
        raise _no_choice(found, labels, reading).at(None, table.sentences["line"][0])
    answers = {index for index, name in enumerate(table.header) if names_an_answer(name)}
    # Gold comes first, unless the header says that the prediction does.
    golds = {index for index, name in enumerate(table.header) if _NAMES_GOLD(name)} - answers
    index = sorted(found, key=lambda one: (one in answers, one not in golds))[reading.column or 0]
    return index, [
        Unread(f"column {other + 1}", "tags", own.total(), columns[other] != columns[index])
        for other, own in labels.items()
        if other not in found and (other in answers or _is_rival(own, labels[index], reading))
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
    mapping = f"Say what other labels are, as in {likely_mapping(strays[:5])}." if strays else ""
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
            f"Choose one with {reading.field_argument('tags', 'N')}, or with --field tags=N for every file. "
            f"If they are the layers of a nested annotation, write tags={found[0] + 1},{found[1] + 1}.",
        )
    last = labels[max(labels)] if labels else Counter()
    if last and all(label.lstrip("-").isdecimal() for label in last):
        return InputError(
            "unknown format: the last column holds numbers.",
            "Name integer tags with --tag-names O,B-PER,I-PER.",
        )
    remedy = (
        "Name a table's columns, by name or number, with --field docid=, start= and end=; "
        "or its tag column with --field tags=N."
    )
    could_be_types = 1 < len(last) <= 30 and not any("," in label or ";" in label for label in last)
    return InputError(
        "unknown format: this looks like columns, with no header that names a start and an end, and no tags.",
        mapping or (f"{no_outside(last).remedy} Or: {remedy}" if could_be_types else remedy),
    )


def _candidates(labels: dict[int, Counter[str]], *, two: bool) -> list[int]:
    prefixed = [index for index, column in labels.items() if is_prefixed(column)]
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
