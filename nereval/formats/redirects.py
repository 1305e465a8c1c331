"""The file of `--map-ids`: an old id and its new one on each line."""

import csv

from nereval.files.delimited import delimiter_of
from nereval.files.source import Source
from nereval.model.problems import InputError, brief
from nereval.model.values import to_id


def read_redirects(source: Source) -> list[tuple[str, str]]:
    """The pairs of ids."""
    pairs = []
    delimiter = delimiter_of(source.sample[0][1]) if source.sample else "\t"
    for number, line in source.lines():
        try:
            ids = _ids_in(line, delimiter)
        except InputError as error:
            raise error.at(source.name, number) from None
        if len(ids) == 2:
            old, new = ids
            pairs.append((old, new))
        elif line.strip(delimiter + " "):
            cause = f"{brief(line)} is not two ids."
            raise InputError(cause, "Write the old id, a tab and the new id.", line=number)
    return pairs


def _ids_in(line: str, delimiter: str) -> list[str]:
    try:
        cells = line.split("\t") if delimiter == "\t" else next(csv.reader([line], delimiter=delimiter))
    except csv.Error:
        return []
    return [to_id(cell.strip(), "id") for cell in cells if cell.strip()]
