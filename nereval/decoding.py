"""Documents' tags to the spans that they stand for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice, repeat
from operator import attrgetter, sub

from nereval import tags
from nereval.model.annotations import Annotations, Repair, Tagging
from nereval.model.arguments import Argument
from nereval.model.columns import Columns, rows_where, take
from nereval.model.document import Document
from nereval.model.notice import Notice
from nereval.model.problems import InputError, brief, raise_all
from nereval.model.span_table import SpanTable
from nereval.options.settings import Reading


def decoded(given: Annotations, reading: Reading, gold_scheme: str | None = None) -> Annotations:
    """The input with the spans of its documents' tags."""
    tagged = [document for document in given.documents if document.tags is not None]
    if not tagged or given.tagging.scheme == tags.PLAIN or _is_decoded_as_asked(given.tagging, reading):
        return given
    # An input that was read before keeps its scheme and repair rule, unless others are asked for.
    repair = reading.repair or given.tagging.repair
    reading = replace(reading, repair=repair)
    scheme = _scheme_of(given, tagged, reading, gold_scheme)
    try:
        spans = _spans(tagged, scheme, reading)
    except InputError:
        raise_all(list(islice(_errors(given, tagged, scheme, reading), reading.most_errors)))
        raise
    notices = [notice for notice in given.notices if notice.code != "repaired-tag"]
    notices += _repair_notices(given, spans, scheme, repair)
    if repair == "discard":
        spans = spans.where(not invalid for invalid in spans["invalid_tags"])
    tagging = Tagging(scheme, repair, decoded=True)
    return replace(given, spans=spans.replace(invalid_tags=None), notices=notices, tagging=tagging)


def _is_decoded_as_asked(tagging: Tagging, reading: Reading) -> bool:
    asks_for_more = reading.scheme or reading.shift or reading.repair not in (None, tagging.repair)
    return tagging.decoded and not asks_for_more


def _scheme_of(
    given: Annotations, tagged: Sequence[Document], reading: Reading, gold_scheme: str | None
) -> str:
    """The scheme that was asked for, or else that the input was read under, or else that its tags show."""
    sentences = [document.tags or () for document in tagged]
    if reading.scheme:
        scheme = tags.detect(sentences, reading.scheme)
    else:
        scheme = given.tagging.scheme or tags.detect(sentences)
        # Nothing but I- tags is valid IO, which would excuse a run that never opens an entity.
        if scheme == "IO" and reading.repair != "conlleval" and gold_scheme in tags.SCHEMES:
            scheme = gold_scheme or scheme
    if scheme == tags.BARE and not reading.plain_labels:
        _require_outside(given, sentences, reading)
    return scheme


def _repair_notices(given: Annotations, spans: SpanTable, scheme: str, repair: Repair) -> list[Notice]:
    done = "discarded" if repair == "discard" else "kept, as conlleval keeps them"
    message = (
        f"Entities with invalid {scheme} tags were {done}. "
        f"{Argument('repair')} and {Argument('scheme')} decide this."
    )
    invalid = spans["invalid_tags"]

    def place(row: int) -> str:
        return f"{given.place(spans.docid[row], spans.line[row])}: {invalid[row]}"

    return given.notices_at("repaired-tag", message, spans, rows_where(invalid), place)


def _require_outside(given: Annotations, sentences: Sequence[Sequence[str | None]], reading: Reading) -> None:
    """Labels without prefixes are tags only if one of them is `O`: else every token would be in an entity."""
    labels = Counter(label for label in chain.from_iterable(sentences) if label is not None)
    names = (reading.label(name) for name in reading.tag_names or ())
    if tags.OUTSIDE not in labels and tags.OUTSIDE not in names:
        raise tags.no_outside(labels).at(given.name)


def _spans(documents: Sequence[Document], scheme: str, reading: Reading) -> SpanTable:
    """The documents' entities. A further column, `invalid_tags`, quotes the tags of the invalid ones."""
    owners, entities = _entities(documents, scheme)
    lines = list(map(Document.line_of, owners, entities.starts))
    invalid_tags: list[str | None] = [None] * len(owners)
    for row in entities.invalid:
        invalid_tags[row] = _quoted_tags(owners[row], entities.starts[row], entities.ends[row])
        if reading.repair == "error":
            raise InputError(
                f"the tags {invalid_tags[row]} are not valid {scheme}.",
                f"Correct them, name another {reading.argument('scheme')}, "
                f"or pass {Argument('repair', 'conlleval')} or {Argument('repair', 'discard')}.",
                line=lines[row],
            )
    columns: Columns = {
        "docid": [owner.docid for owner in owners],
        "annotator": [owner.annotator for owner in owners],
        "start": entities.starts,
        "end": entities.ends,
        "type": entities.types,
        "line": lines,
        "invalid_tags": invalid_tags,
    }
    if any(map(attrgetter("links"), documents)):
        columns |= _links(owners, entities.starts)
    spans = SpanTable(columns)
    return _shifted(spans, reading) if reading.shift else spans


def _entities(documents: Sequence[Document], scheme: str) -> tuple[list[Document], tags.Entities]:
    """Each entity's document, and the entities with offsets that count within their documents.

    All documents are decoded as one sequence with an `O` after each, which spares a call for each document.
    """
    sentences = [document.tags or () for document in documents]
    sizes = [len(sentence) + 1 for sentence in sentences]
    firsts = list(accumulate(sizes, initial=0))
    labels = chain.from_iterable(part for sentence in sentences for part in (sentence, [tags.OUTSIDE]))
    entities = tags.decode(labels, scheme)
    document_of_token = list(chain.from_iterable(map(repeat, range(len(sizes)), sizes)))
    indexes = take(document_of_token, entities.starts)
    offsets = take(firsts, indexes)
    starts = list(map(sub, entities.starts, offsets))
    ends = list(map(sub, entities.ends, offsets))
    return take(documents, indexes), entities._replace(starts=starts, ends=ends)


def _quoted_tags(document: Document, start: int, end: int) -> str:
    """An entity's tags, with the one on either side."""
    around = (document.tags or ())[max(start - 1, 0) : end + 1]
    return brief(" ".join(filter(None, around)))


def _links(owners: Sequence[Document], starts: Sequence[int]) -> Columns:
    """The ids and candidates of entities, which are those of their first tokens."""
    ranked = [owner.links[start] if owner.links else () for owner, start in zip(owners, starts, strict=True)]
    return {
        "entity_id": [ids[0] if ids else None for ids in ranked],
        "candidates": [ids if len(ids) > 1 else None for ids in ranked],
    }


def _shifted(spans: SpanTable, reading: Reading) -> SpanTable:
    starts = [start + reading.shift for start in spans.start]
    for row in rows_where(start < 0 for start in starts):
        will_be_discarded = spans["invalid_tags"][row] and reading.repair == "discard"
        if not will_be_discarded:
            cause = f"{Argument('pred_shift')} moves an entity before the sentence."
            raise InputError(cause, "Use less.", line=spans.line[row])
    return spans.replace(start=starts, end=[end + reading.shift for end in spans.end])


def _errors(
    given: Annotations, documents: list[Document], scheme: str, reading: Reading
) -> Iterator[InputError]:
    """The first error of each document that has one."""
    for document in documents:
        line = document.line
        try:
            for index, label in enumerate(document.tags or ()):
                line = document.line_of(index)
                tags.parse(tags.OUTSIDE if label is None else label, scheme, reading.layout_name)
            _spans([document], scheme, reading)
        except InputError as error:
            yield error.at(given.file_of(document.docid), line)
