"""Documents' tags to the spans that they stand for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, count, islice, repeat
from operator import attrgetter, sub

from nereval import tags
from nereval.model.annotations import Annotations, Tagging
from nereval.model.columns import Columns, rows_where, take
from nereval.model.document import Document
from nereval.model.problems import InputError, brief, raise_all
from nereval.model.span_table import SpanTable
from nereval.options.settings import Reading


def decoded(given: Annotations, reading: Reading, gold_scheme: str | None = None) -> Annotations:
    """The input with the spans of its documents' tags."""
    tagged, before = [document for document in given.documents if document.tags is not None], given.tagging
    if not tagged or before.scheme == tags.PLAIN:
        return given
    # An input that was read before keeps its scheme and repair rule, unless others are asked for.
    repair = reading.repair or before.repair
    if before.decoded and repair == before.repair and not (reading.scheme or reading.shift):
        return given
    sentences = [document.tags or () for document in tagged]
    scheme = (not reading.scheme and before.scheme) or tags.detect(sentences, reading.scheme)
    # Nothing but I- tags is valid IO, which would excuse a run that never opens an entity.
    if scheme == "IO" and repair != "conlleval" and not reading.scheme and gold_scheme in tags.SCHEMES:
        scheme = gold_scheme or scheme
    if scheme == tags.BARE and not reading.plain_labels:
        _require_outside(given, sentences, reading)
    reading = replace(reading, repair=repair)
    try:
        spans = _spans(tagged, scheme, reading)
    except InputError:
        raise_all(list(islice(_errors(given, tagged, scheme, reading), reading.most_errors)))
        raise
    done = "discarded" if repair == "discard" else "kept, as conlleval keeps them"
    message = f"Entities with invalid {scheme} tags were {done}. --repair and --scheme decide this."
    invalid = spans["invalid_tags"]

    def place(row: int) -> str:
        return f"{given.place(spans.docid[row], spans.line[row])}: {invalid[row]}"

    notices = [notice for notice in given.notices if notice.code != "repaired-tag"]
    notices += given.notices_at("repaired-tag", message, spans, rows_where(invalid), place)
    kept = spans.where(not found for found in invalid) if repair == "discard" else spans
    return replace(
        given, spans=kept.replace(invalid_tags=None), notices=notices, tagging=Tagging(scheme, repair, True)
    )


def _require_outside(given: Annotations, sentences: Sequence[Sequence[str | None]], reading: Reading) -> None:
    """Labels without prefixes are tags only if one of them is `O`: else every token would be in an entity."""
    labels = Counter(label for label in chain.from_iterable(sentences) if label is not None)
    names = (reading.label(name) for name in reading.tag_names or ())
    if tags.OUTSIDE not in labels and tags.OUTSIDE not in names:
        raise tags.no_outside(labels).at(given.name)


def _spans(documents: Sequence[Document], scheme: str, reading: Reading) -> SpanTable:
    """All documents are decoded as one sequence, with an `O` after each.

    `invalid_tags` quotes what is invalid.
    """
    sentences = [document.tags or () for document in documents]
    sizes = [len(sentence) + 1 for sentence in sentences]
    firsts = list(accumulate(sizes, initial=0))
    labels = chain.from_iterable(chain.from_iterable(zip(sentences, repeat([tags.OUTSIDE]))))
    starts, ends, types, invalid = tags.decode(labels, scheme)
    indexes = take(list(chain.from_iterable(map(repeat, count(), sizes))), starts)
    owners, offsets = take(documents, indexes), take(firsts, indexes)
    starts, ends = list(map(sub, starts, offsets)), list(map(sub, ends, offsets))
    lines = list(map(Document.line_of, owners, starts))
    written: list[str | None] = [None] * len(starts)
    for row in invalid:
        written[row] = brief(
            " ".join(filter(None, sentences[indexes[row]][max(starts[row] - 1, 0) : ends[row] + 1]))
        )
        if reading.repair == "error":
            raise InputError(
                f"the tags {written[row]} are not valid {scheme}.",
                f"Correct them, name another {reading.argument('scheme')}, "
                "or pass --repair conlleval or --repair discard.",
                line=lines[row],
            )
    linked: Columns = {}
    if any(map(attrgetter("links"), documents)):
        ranked = [
            owner.links[start] if owner.links else () for owner, start in zip(owners, starts, strict=True)
        ]
        linked["entity_id"] = [ids[0] if ids else None for ids in ranked]
        linked["candidates"] = [ids if len(ids) > 1 else None for ids in ranked]
    if reading.shift:
        starts, ends = ([offset + reading.shift for offset in column] for column in (starts, ends))
        for row in rows_where(start < 0 for start in starts):
            if not (written[row] and reading.repair == "discard"):
                raise InputError(
                    "--pred-shift moves an entity before the sentence.", "Use less.", line=lines[row]
                )
    inherited: Columns = {name: list(map(attrgetter(name), owners)) for name in ("docid", "annotator")}
    return SpanTable(
        inherited
        | linked
        | {"start": starts, "end": ends, "type": types, "line": lines, "invalid_tags": written}
    )


def _errors(
    given: Annotations, documents: list[Document], scheme: str, reading: Reading
) -> Iterator[InputError]:
    """The first error of each document that has one."""
    for document in documents:
        line = document.line
        try:
            for index, label in enumerate(document.tags or ()):
                line = document.line_of(index)
                tags.parse(tags.OUTSIDE if label is None else label, scheme)
            _spans([document], scheme, reading)
        except InputError as error:
            yield error.at(given.file_of(document.docid), line)
