"""Which lines of a tag file are tokens, and their cells."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from operator import itemgetter

from nereval.formats.builder import Builder
from nereval.formats.records.layout import normal
from nereval.model.problems import InputError, brief
from nereval.tags import is_tag

DOCSTART = "-DOCSTART-"
NOTE = "# nereval = "
"""A comment that carries what tag columns cannot: a sentence's id, text and metadata."""
BLANK = " \t"

_HEADERS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "gold", "pred", "prediction"}


@dataclass(frozen=True, slots=True)
class Rows:
    """The token lines with their numbers, and the comments and `-DOCSTART-` lines by number."""

    numbers: list[int]
    cells: list[list[str]]
    notes: dict[int, str]


def split_rows(numbers: list[int], lines: list[str], builder: Builder) -> Rows:
    """Split lines that are not blank. Most need nothing more; the odd ones are looked at one by one."""
    marked = {index for index, line in enumerate(lines) if line.startswith(("#", DOCSTART))}
    plain = [index not in marked or len(marked) == len(lines) for index in range(len(lines))]
    table = [line.rstrip(BLANK).split("\t") for line in lines]
    widths = Counter(map(len, compress(table, plain)))
    tabbed = 2 * widths[1] <= widths.total()
    if not tabbed:
        table = [list(filter(None, line.replace("\t", " ").split(" "))) for line in lines]
        widths = Counter(map(len, compress(table, plain)))
    # Lines with as many tabs as each other differ only in how many of their last cells are empty.
    padded = tabbed and len(widths) > 1 and 1 not in widths
    padded = padded and len({line.count("\t") for line in compress(lines, plain)}) == 1
    width = max(widths) if padded else widths.most_common(1)[0][0]
    bare_labels = set(map(itemgetter(-1), compress(table, plain))) if len(marked) < len(lines) else set()
    bare = "O" in bare_labels and not any("-" in label and is_tag(label) for label in bare_labels)
    kept, notes = [True] * len(lines), {}

    def is_hashtag(index: int, cells: list[str]) -> bool:
        """Within a sentence the columns suffice, so that a broken tag is an error and not a comment."""
        if len(cells) != width or width == 1:
            return False
        follows = index > 0 and kept[index - 1] and numbers[index - 1] == numbers[index] - 1
        tagged = cells[-1] in bare_labels or any(is_tag(cell.strip()) for cell in cells[1:])
        hashtag = cells[0] != "#" and " " not in cells[0]
        return tagged or (follows and tabbed) or (hashtag and (follows or (bare and width == 2)))

    for index in sorted(marked.union(i for i, cells in enumerate(table) if len(cells) != width)):
        line, cells = lines[index], table[index]
        if padded and line.count("\t") >= width - 1:
            cells += [""] * (width - len(cells))
        elif not tabbed and line[0] == " " and len(cells) == width - 1:
            cells.insert(0, " ")
        if line.startswith((DOCSTART, NOTE)) or (line[0] == "#" and not is_hashtag(index, cells)):
            kept[index], notes[numbers[index]] = False, line
        elif len(cells) != width:
            kept[index] = False
            remedy = "Give every token the same columns, and check that the file is not cut off."
            cause = f"{brief(line)} has {len(cells)} column(s), and the file's other lines have {width}."
            builder.fail(InputError(cause, remedy), numbers[index])
    rows = Rows(list(compress(numbers, kept)), list(compress(table, kept)), notes)
    names = rows.cells[0][1:] if rows.cells else []
    if _HEADERS & set(map(normal, names)) and not any(map(is_tag, names)):
        builder.skip("A header row was left out.", rows.numbers[0])
        del rows.numbers[0], rows.cells[0]
    return rows
