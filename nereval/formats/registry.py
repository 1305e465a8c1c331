"""The formats, in the order in which they are tried on a file's content."""

from nereval.files.source import Source
from nereval.formats import brat, label_studio, neleval, pubtator, tweetnerd
from nereval.formats.format import Format
from nereval.formats.records import csv_table, gliner, jsonl, parquet
from nereval.formats.token_tables import conll
from nereval.formats.unknown import unknown_format
from nereval.model.problems import choice
from nereval.options.settings import Reading

FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT
    for module in (parquet, label_studio, gliner, brat, jsonl, pubtator, tweetnerd, neleval, csv_table, conll)
}


def format_of(source: Source, reading: Reading) -> Format:
    """The format that the user named, or else the first that recognises the content."""
    if reading.format:
        return choice("format", reading.format.lower(), FORMATS)
    for found in FORMATS.values():
        if found.sniff(source, reading):
            return found
    raise unknown_format(source)
