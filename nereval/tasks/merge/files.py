"""The content of the three files that `merge` writes, each in the format of its name."""

import os
from collections.abc import Callable

from nereval.files.delimited import csv_line
from nereval.files.output import plain_name
from nereval.formats.readers import jsonl
from nereval.formats.reviews import refuse_decided
from nereval.formats.shared.format import Content
from nereval.inputs.context import open_context
from nereval.model.arguments import command_name
from nereval.model.corpus import Corpus, from_corpus
from nereval.model.display import Table
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError
from nereval.writing.encode import WRITERS, encode, format_by_name

_Path = str | os.PathLike[str]


def _encoded(corpus: Corpus, to: str | None, path: _Path) -> tuple[Content, list[Notice]]:
    refuse_decided([path])
    given = from_corpus(corpus)
    if to in (None, "jsonl"):
        return jsonl.as_text(given), []
    name = os.fspath(path)
    dropped = []
    if given.spans.has("votes") and "votes" not in WRITERS[to].holds:
        dropped.append("votes")
    try:
        content, written, _ = encode(given, open_context({}), to, "BIO", dropped)
    except InputError as error:
        remedy = f"End the name in .jsonl. {command_name('convert')} then has more choices."
        raise InputError(error.cause, remedy, name) from None
    notices = list(written.notices)
    if dropped:
        notices += notice("skipped-record", name, f"{to} does not hold the votes. jsonl does.")
    return content, notices


def gold(corpus: Corpus, path: _Path) -> tuple[Content, list[Notice]]:
    return _encoded(corpus, format_by_name(path), path)


def disputed(corpus: Corpus, path: _Path) -> tuple[Content, list[Notice]]:
    if os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path):
        return _encoded(corpus, "brat", path)
    if plain_name(path).suffix.lower() == ".json":
        return _encoded(corpus, "label-studio", path)
    return _encoded(corpus, format_by_name(path), path)


def review(table: Table, as_jsonl: Callable[[], str], path: _Path) -> str:
    refuse_decided([path])
    if plain_name(path).suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(
            "no workbook is written.", "End the name in .csv, which a spreadsheet opens.", os.fspath(path)
        )
    if plain_name(path).suffix.lower() != ".csv":
        return as_jsonl()
    return "".join(csv_line(row) + "\n" for row in (table.columns, *table.rows))
