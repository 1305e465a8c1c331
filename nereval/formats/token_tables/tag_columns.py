"""Which column of a tag file holds the entities."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from nereval.formats.shared.contents import are_chunks, holds_links
from nereval.formats.shared.vocabulary import GOLD_TAG_COLUMN, names_an_answer, names_tags
from nereval.formats.token_tables.table import Column, TokenTable
from nereval.model.arguments import Argument, together
from nereval.model.problems import InputError
from nereval.model.unread import Unread
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag, likely_mapping, no_outside, usual_spellings

ColumnLabels = dict[int, Counter[str]]
"""How often each label occurs, by the index of its column."""

_MOST_LABELS = 500
_MOST_TYPES = 30
_ODDLY_SPELT_TAG = r"LABEL_[0-9]+$|[bi]-\w|[BI]_\w"
_TAG_IN_ANY_SPELLING = r"O$|LABEL_|[bBiI][-_]"


def spelt(column: Column, reading: Reading) -> Sequence[Sequence[str | None]]:
    """A column's tags after `--tag-names` and `--map-tag`, in the usual spelling. None masks a position."""
    labels = {cell: _label(cell, reading) for cell in set().union(*column)}
    usual = usual_spellings(labels.values())
    tags = {cell: usual.get(label, label) for cell, label in labels.items()}
    if all(cell == tag for cell, tag in tags.items()):
        return column
    return [list(map(tags.get, cells)) for cells in column]


def small_number(text: str) -> int | None:
    """The number that a text spells, if it could count columns or tag names."""
    if text.isascii() and text.isdecimal() and len(text) < 10:
        return int(text)
    return None


def _label(cell: str, reading: Reading) -> str | None:
    label = cell.strip()
    names = reading.tag_names or ()
    number = small_number(label)
    if number is not None and number < len(names) and label not in reading.tag_map:
        label = names[number]
    return reading.label(label)


def counted(cells: Iterable[str], reading: Reading) -> Counter[str]:
    """How often each label occurs, after `--map-tag` and in the usual spelling."""
    labels: Counter[str] = Counter()
    for cell, size in Counter(cells).items():
        label = reading.label(cell.strip())
        if label is not None:
            labels[label] += size
    for label, usual in usual_spellings(labels).items():
        labels[usual] += labels.pop(label or "")
    return labels


def is_typed_tag(label: str) -> bool:
    """Whether a label has a prefix and a type, as `B-PER` does."""
    return "-" in label and is_tag(label)


def is_prefixed(labels: Counter[str]) -> bool:
    """Mostly tags is enough: the odd broken one is then an error, and no reason to read another column."""
    tags = {label for label in labels if is_tag(label)}
    has_types = any("-" in tag for tag in tags)
    if len(tags) < len(labels):
        return has_types and 2 * sum(labels[tag] for tag in tags) >= labels.total()
    if tags <= {OUTSIDE}:
        return False
    return has_types or not tags.isdisjoint(("B", "I", OUTSIDE))


def _is_bare(labels: Counter[str]) -> bool:
    """Whether labels could be types without prefixes. `=` and `|` are signs of morphological features."""
    return OUTSIDE in labels and not any("=" in label or "|" in label for label in labels)


def link_columns(labels: ColumnLabels, header: Sequence[str]) -> list[Unread]:
    """Those of the columns that hold entity ids."""
    found = []
    for index, counts in labels.items():
        if holds_links(header[index] if header else "", list(counts)):
            blanks = counts["_"] + counts["-"] + counts[""]
            found.append(Unread(f"column {index + 1}", "entity_id", counts.total() - blanks))
    return found


def tag_column(table: TokenTable, labels: ColumnLabels, reading: Reading) -> tuple[int, list[Unread]]:
    """Of the columns with those labels, the one to read and the others that could be tags; or an error."""
    found = _tag_columns(table, labels, reading)
    answers = {index for index, name in enumerate(table.header) if names_an_answer(name)}
    golds = {index for index, name in enumerate(table.header) if GOLD_TAG_COLUMN.search(name)} - answers
    # Gold comes first, unless the header says that the prediction does.
    gold_first = sorted(found, key=lambda index: (index in answers, index not in golds))
    chosen = gold_first[reading.column or 0]
    rivals = []
    for index, counts in labels.items():
        if index not in found and (index in answers or _is_rival(counts, labels[chosen], reading)):
            differs = table.columns[index] != table.columns[chosen]
            rivals.append(Unread(f"column {index + 1}", "tags", counts.total(), differs))
    return chosen, rivals


def _tag_columns(table: TokenTable, labels: ColumnLabels, reading: Reading) -> list[int]:
    """One column of tags, or two in a file that holds both gold and a run."""
    wanted = 1 if reading.column is None else 2
    found = _candidates_for_one(labels) if wanted == 1 else _candidates_for_two(labels)
    if len(found) < wanted:
        found = _candidates_without_prefixes(table.header, labels, reading) or found
    if len(found) != wanted:
        raise _no_choice(found, labels, reading).at(None, table.sentences["line"][0])
    return found


def _prefixed_columns(labels: ColumnLabels) -> list[int]:
    return [index for index, counts in labels.items() if is_prefixed(counts)]


def _outside_columns(labels: ColumnLabels) -> list[int]:
    """Those that hold nothing but `O`."""
    return [index for index, counts in labels.items() if counts.keys() == {OUTSIDE}]


def _bare_columns(labels: ColumnLabels) -> list[int]:
    return [index for index, counts in labels.items() if _is_bare(counts) and not is_prefixed(counts)]


def _entity_columns(labels: ColumnLabels) -> list[int]:
    """Those with prefixed tags that are no chunks, and those of nothing but `O` after the first of them."""
    found = [index for index in _prefixed_columns(labels) if not are_chunks(labels[index])]
    if not found:
        return []
    return sorted(found + [index for index in _outside_columns(labels) if index > found[0]])


def _candidates_for_one(labels: ColumnLabels) -> list[int]:
    if entities := _entity_columns(labels):
        return entities
    bare = _bare_columns(labels)
    if bare and bare[-1] == max(labels):
        return [bare[-1]]
    chunks = _prefixed_columns(labels)
    for index in _outside_columns(labels):
        if not chunks or index > chunks[0]:
            return [index]
    return chunks


def _candidates_for_two(labels: ColumnLabels) -> list[int]:
    entities = _entity_columns(labels)
    if len(entities) > 1:
        return entities
    if entities:
        return sorted(entities + _outside_columns(labels)[-1:])
    bare = _bare_columns(labels)
    if len(bare) > 1:
        return bare
    return _prefixed_columns(labels) + _outside_columns(labels)


def _candidates_without_prefixes(header: Sequence[str], labels: ColumnLabels, reading: Reading) -> list[int]:
    """The columns that the header names as tags. The numbers of `--tag-names` may also be the last one."""
    by_name = [index for index in labels if header and names_tags(header[index])]
    if reading.tag_names:
        return by_name or list(labels)[-1:]
    return [index for index in by_name if _is_bare(labels[index])]


def _is_rival(other: Counter[str], read: Counter[str], reading: Reading) -> bool:
    """Whether a column could be another answer: tags in any spelling, numbers, types, or only `O`."""
    if all(label.isdecimal() for label in other):
        is_mostly_zero = 2 * other["0"] > other.total() and len(other) > 1
        return bool(reading.tag_names) or is_mostly_zero
    if len(other) <= _MOST_LABELS and any(re.match(_ODDLY_SPELT_TAG, label) for label in other):
        tags = sum(size for label, size in other.items() if re.match(_TAG_IN_ANY_SPELLING, label))
        return 2 * tags > other.total()
    if OUTSIDE not in other:
        return False
    if other.keys() == {OUTSIDE}:
        return reading.role == "pred" and len(read) > 1
    return not _types_of(read).isdisjoint(_types_of(other))


def _types_of(labels: Iterable[str]) -> set[str]:
    return {label[2:] if is_tag(label) else label for label in labels} - {""}


def _no_choice(found: list[int], labels: ColumnLabels, reading: Reading) -> InputError:
    """The error for too many columns of tags, or too few."""
    if reading.column is not None:
        choice = together(Argument("gold_field", {"tags": "N"}), Argument("pred_field", {"tags": "N"}))
        return InputError(
            f"a single file must have two tag columns, gold and prediction; this has {len(found)}.",
            _remedy_for_stray_labels(labels)
            or f"Pass the prediction as a second file, or choose with {choice}.",
        )
    if not found:
        return _no_tags(labels)
    numbers = [str(index + 1) for index in found]
    return InputError(
        f"columns {', '.join(numbers)} could each be the entity tags.",
        f"Choose one with {reading.field_argument('tags', 'N')}, "
        f"or with {Argument('field', {'tags': 'N'})} for every file. "
        f"If they are the layers of a nested annotation, write tags={numbers[0]},{numbers[1]}.",
    )


def _no_tags(labels: ColumnLabels) -> InputError:
    last = labels[max(labels)] if labels else Counter()
    if last and all(label.lstrip("-").isdecimal() for label in last):
        return InputError(
            "unknown format: the last column holds numbers.",
            f"Name integer tags with {Argument('tag_names', 'O,B-PER,I-PER')}.",
        )
    remedy = (
        f"Name a table's columns, by name or number, with {Argument('field')} docid=, start= and end=; "
        f"or its tag column with {Argument('field', {'tags': 'N'})}."
    )
    could_be_types = 1 < len(last) <= _MOST_TYPES and not any("," in label or ";" in label for label in last)
    if could_be_types:
        remedy = f"{no_outside(last).remedy} Or: {remedy}"
    return InputError(
        "unknown format: this looks like columns, with no header that names a start and an end, and no tags.",
        _remedy_for_stray_labels(labels) or remedy,
    )


def _remedy_for_stray_labels(labels: ColumnLabels) -> str | None:
    """How to read the labels that are no tags, in the columns that have some tags."""
    tagged = [counts for counts in labels.values() if any(map(is_typed_tag, counts))]
    strays = sorted({label for counts in tagged for label in counts if not is_tag(label)})
    if not strays:
        return None
    return f"Say what other labels are, as in {likely_mapping(strays[:5])}."
