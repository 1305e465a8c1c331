"""Deciding which format a file has, before any of it is read."""

from nereval.files.source import Source
from nereval.formats.registry import FORMATS, format_named
from nereval.formats.shared.format import Format
from nereval.formats.shared.unknown import unknown_format
from nereval.options.settings import Reading


def format_of(source: Source, reading: Reading) -> Format:
    """The format that the user stated or named, or else the first that recognises the content."""
    if reading.layout:
        # Imported here, since most runs have no layout.
        from nereval.formats import starts

        return starts.format_under(reading.layout, starts.container_of(source, reading))
    if reading.format:
        return format_named(reading.format)
    for entry in FORMATS.values():
        if entry.recognises(source, reading):
            return entry.load()
    raise unknown_format(source, reading)
