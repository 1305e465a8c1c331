"""The formats, in the order in which they are tried on a file's content.

A format's module is imported when its turn comes, which keeps start-up short.
"""

from importlib import import_module

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.format import Format
from nereval.formats.unknown import unknown_format
from nereval.model.problems import choice
from nereval.options.settings import Reading

_JSON_DIALECTS = (
    "records.elevant",
    "label_studio",
    "records.gliner",
    "records.dygie",
    "records.cluener",
    "records.batch_output",
    "records.langextract",
)
_MODULES = (
    *("records.parquet", "records.xlsx", "records.spacy_docs", "bioc"),
    *_JSON_DIALECTS,
    *("brat", "records.jsonl", "webanno", "nif"),
    *("token_tables.hipe", "token_tables.aida", "token_tables.conllu"),
    *("pubtator", "tweetnerd", "neleval", "inline", "records.csv_table", "token_tables.conll"),
)


def _format_in(module: str) -> Format:
    found: Format = import_module(f"nereval.formats.{module}").FORMAT
    return found


def all_formats() -> dict[str, Format]:
    """Every format, by name."""
    return {found.name: found for found in map(_format_in, _MODULES)}


def format_of(source: Source, reading: Reading) -> Format:
    """The format that the user named, or else the first that recognises the content."""
    if reading.format:
        return choice("format", reading.format.lower(), all_formats())
    for module in _MODULES:
        if module in _JSON_DIALECTS and not json_stream.first_records(source):
            continue
        if (found := _format_in(module)).sniff(source, reading):
            return found
    raise unknown_format(source, reading)
