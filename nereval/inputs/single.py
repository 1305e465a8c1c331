"""One input on its own, as `read` and `convert` take it."""

from dataclasses import replace
from typing import Any, Unpack

from nereval.decoding import decoded
from nereval.formats.load import load
from nereval.inputs.context import require_names_used
from nereval.inputs.signature import hash_of
from nereval.model.annotations import Annotations
from nereval.model.corpus import Corpus, to_corpus
from nereval.model.problems import InputError
from nereval.model.runtime import entry_point
from nereval.options.schema import ReadingOptions
from nereval.options.settings import Settings
from nereval.prepare.annotators import single_view
from nereval.prepare.target import Context


def read_single(data: Any, context: Context) -> tuple[Annotations, Annotations]:
    """The input as it was read, and decoded. It keeps all its annotators, unless one is chosen."""
    reading, annotator = context.settings.reading("only"), context.settings.annotator
    given = load(data, reading, "input")
    require_names_used(context, [given])
    return given, decoded(given if annotator is None else single_view(given, annotator), reading)


@entry_point
def read(data: Any, **options: Unpack[ReadingOptions]) -> Corpus:
    """Read a file, a folder, a pattern or data in memory, as it is written.

    Options about reading apply, such as `field` and `scheme`. Those about scoring, such as `map_type`,
    belong to the call that scores, and are refused here.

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
