"""Read one input, as it is written."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

from nereval.config import READING, configured
from nereval.inputs.signature import hash_of
from nereval.inputs.single import read_single
from nereval.model.corpus import Corpus, to_corpus
from nereval.model.data import Data
from nereval.model.problems import InputError
from nereval.model.runtime import entry_point
from nereval.options.described import lists_options
from nereval.options.schema import ReadingOptions
from nereval.options.settings import Settings
from nereval.prepare.target import Context


@lists_options(ReadingOptions)
@entry_point
@configured(READING)
def read(data: Data, **options: Unpack[ReadingOptions]) -> Corpus:
    """Read annotations as they are written, without scoring them.

    Args:
        data: A file, a folder, a pattern, or data in memory.
        **options: How the input is read. Options about scoring, such as `map_type`, belong to the call that
            scores.

    Returns:
        A `Corpus`, with its `spans`, `documents` and `notices`.

    Raises:
        InputError: An input cannot be read, or an option has a value that it does not take.

    Examples:
        >>> read([["B-PER", "I-PER", "O"]]).spans
        [Span('0', 0, 2, 'PER')]
    """
    settings = Settings.of(options)
    for name in settings.given():
        if name not in ReadingOptions.__annotations__:
            raise InputError(f"{name} does not apply to reading.", "Pass it to the function that scores.")
    _, found = read_single(data, Context(settings))
    # How a file was read changes its spans, so it has to show in the signature of whatever scores them.
    if found.provenance.digest and settings.given():
        digest = hash_of([found.provenance.digest, settings.given()])
        found = replace(found, provenance=replace(found.provenance, digest=digest))
    return to_corpus(found)
