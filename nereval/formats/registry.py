"""The formats, in the order in which they are tried on a file's content."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.shared.format import Format
from nereval.formats.shared.vocabulary import normal
from nereval.model.problems import choice
from nereval.options.settings import Reading
from nereval.tags import is_tag

Clue = Callable[[Source, Reading], object]


@dataclass(frozen=True, slots=True)
class Entry:
    """A format's module in `readers/`, and a clue that every file of the format has.

    A module is imported, and its sniffer asked, only for a file with its clue. That keeps start-up short.
    """

    module: str
    clue: Clue = lambda source, reading: True

    def load(self) -> Format:
        found: Format = import_module(f"nereval.formats.readers.{self.module}").FORMAT
        return found

    def recognises(self, source: Source, reading: Reading) -> bool:
        if not self.clue(source, reading):
            return False
        sniff = self.load().sniff
        return sniff is not None and sniff(source, reading)


def _magic(pattern: bytes) -> Clue:
    return lambda source, reading: re.match(pattern, source.magic)


def _key(*names: str) -> Clue:
    """One of the first JSON records has one of these keys."""

    def clue(source: Source, reading: Reading) -> bool:
        keys = set().union(*(one for one in json_stream.first_records(source) if isinstance(one, dict)))
        return any(normal(key) in names for key in keys)

    return clue


def _line(pattern: str) -> Clue:
    """One of the first lines has this pattern, in any letter case."""
    return lambda source, reading: any(re.search(pattern, line, re.IGNORECASE) for _, line in source.sample)


def _has_records(source: Source, reading: Reading) -> object:
    return json_stream.first_records(source)


def _could_be_bioc(source: Source, reading: Reading) -> object:
    return source.opening.startswith("<") or _key("passages", "documents", "pubtator3")(source, reading)


def _could_be_brat(source: Source, reading: Reading) -> object:
    if not source.opening:
        return True
    return not json_stream.is_json(source) and _line(r"^T\S*\t\S+ \d")(source, reading)


def _could_be_json(source: Source, reading: Reading) -> object:
    return not source.opening or source.opening.startswith(("{", "[", "```", "//", "#"))


def _could_have_a_header(source: Source, reading: Reading) -> object:
    """No header ends in a tag. Columns that the user numbers need none."""
    return reading.fields or not all(is_tag(line.split()[-1]) for _, line in source.sample)


FORMATS = {
    "parquet": Entry("parquet", _magic(rb"PAR1")),
    "xlsx": Entry("xlsx", _magic(rb"PK")),
    "spacy": Entry("spacy_docs", _magic(rb"[\x08\x18(8HXhx]")),
    "bioc": Entry("bioc", _could_be_bioc),
    "elevant": Entry("elevant", _key("entity_mentions", "evaluation_span")),
    "label-studio": Entry("label_studio", _has_records),
    "gliner": Entry("gliner", _key("tokenized_text")),
    "dygie": Entry("dygie", _key("sentences")),
    "cluener": Entry("cluener", _key("label")),
    "openai-batch": Entry("openai_batch", _key("custom_id", "key")),
    "langextract": Entry("langextract", _key("extractions")),
    "brat": Entry("brat", _could_be_brat),
    "jsonl": Entry("jsonl", _could_be_json),
    "webanno": Entry("webanno", _line("#FORMAT=WebAnno")),
    "nif": Entry("nif", _line("nif")),
    "hipe": Entry("hipe", _line("coarse")),
    "aida": Entry("aida", _line("^-DOCSTART- ")),
    "conllu": Entry("conllu", _line(r"^[0-9.-]+(?:\t[^\t]*){9}")),
    "pubtator": Entry("pubtator", _line(r"\|[ta]\|")),
    "tweetnerd": Entry("tweetnerd", _line("phrase")),
    "neleval": Entry("neleval", _line(r"\t[\s.-]*\d[^\t]*\t")),
    "inline": Entry("inline", _line(r"[<\[]")),
    "csv": Entry("csv_table", _could_have_a_header),
    "conll": Entry("conll"),
}


def format_names() -> list[str]:
    """The formats' names. No reader is imported for them."""
    return list(FORMATS)


def format_named(name: str) -> Format:
    """The format with that name, in any letter case."""
    return choice("format", name.lower(), FORMATS).load()


def all_formats() -> dict[str, Format]:
    """Every format, by name."""
    return {name: entry.load() for name, entry in FORMATS.items()}
