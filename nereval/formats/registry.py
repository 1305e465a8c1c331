"""The formats, in the order in which they are tried on a file's content."""

from nereval.files.source import Source
from nereval.formats import bioc, brat, inline, label_studio, neleval, nif, pubtator, tweetnerd, webanno
from nereval.formats.format import Format
from nereval.formats.records import (
    batch_output,
    cluener,
    csv_table,
    dygie,
    elevant,
    gliner,
    jsonl,
    langextract,
    parquet,
    spacy_docs,
    xlsx,
)
from nereval.formats.token_tables import aida, conll, conllu, hipe
from nereval.formats.unknown import unknown_format
from nereval.model.problems import choice
from nereval.options.settings import Reading

_MODULES = (
    *(parquet, xlsx, spacy_docs),
    *(bioc, elevant, label_studio, gliner, dygie, cluener, batch_output, langextract, brat, jsonl),
    *(webanno, nif, hipe, aida, conllu, pubtator, tweetnerd, neleval, inline, csv_table, conll),
)
FORMATS: dict[str, Format] = {module.FORMAT.name: module.FORMAT for module in _MODULES}


def format_of(source: Source, reading: Reading) -> Format:
    """The format that the user named, or else the first that recognises the content."""
    if reading.format:
        return choice("format", reading.format.lower(), FORMATS)
    for found in FORMATS.values():
        if found.sniff(source, reading):
            return found
    raise unknown_format(source, reading)
