"""Documents' tags to the spans that they stand for."""

from collections.abc import Iterator
from dataclasses import replace

from nereval.model.corpus import Corpus, Document
from nereval.model.notice import Notices
from nereval.model.problems import InputError, brief
from nereval.model.span import Span, trusted_span
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, PLAIN, decode, detect, parse


def decode_corpus(corpus: Corpus, reading: Reading) -> Corpus:
    """The corpus with the spans that its documents' tags stand for."""
    tagged = [document for document in corpus.documents if document.tags is not None]
    if not tagged or corpus.scheme == PLAIN:
        return corpus
    # A corpus that was read before keeps its scheme and repair rule, unless others are asked for.
    reading = replace(reading, repair=corpus.repair) if reading.repair == "conlleval" else reading
    if corpus.decoded and reading.repair == corpus.repair and not (reading.scheme or reading.shift):
        return corpus
    scheme = (not reading.scheme and corpus.scheme) or detect([d.tags or () for d in tagged], reading.scheme)
    notices = Notices(notice for notice in corpus.notices if notice.code != "repaired-tag")
    spans: list[Span] = []
    errors: list[InputError] = []
    for document in tagged:
        try:
            spans.extend(_spans(corpus, document, scheme, reading, notices))
        except InputError as error:
            errors.append(error.at(corpus.file_of(document.docid), _first_bad_line(document, scheme)))
            if len(errors) == reading.most_errors:
                break
    if errors:
        errors[0].others = errors[1:]
        raise errors[0]
    return replace(
        corpus, spans=spans, scheme=scheme, repair=reading.repair, decoded=True, notices=list(notices)
    )


def _spans(corpus: Corpus, doc: Document, scheme: str, reading: Reading, notices: Notices) -> Iterator[Span]:
    labels = doc.tags or ()
    for start, end, kind, valid in decode(labels, scheme):
        line = doc.line_of(start)
        if not valid:
            written = brief(" ".join(filter(None, labels[max(start - 1, 0) : end + 1])))
            if reading.repair == "error":
                raise InputError(
                    f"the tags {written} are not valid {scheme}.",
                    f"Correct them, name another {reading.flag('scheme')}, "
                    "or pass --repair conlleval or --repair discard.",
                    line=line,
                )
            done = "discarded" if reading.repair == "discard" else "kept, as conlleval keeps them"
            message = f"Entities with invalid {scheme} tags were {done}. --repair and --scheme decide this."
            place = f"{corpus.place(doc.docid, line)}: {written}"
            notices.add("repaired-tag", corpus.file_of(doc.docid), message, [place])
            if reading.repair == "discard":
                continue
        if start + reading.shift < 0:
            raise InputError("--pred-shift moves an entity before the sentence.", "Use less.", line=line)
        start, end = start + reading.shift, end + reading.shift
        yield trusted_span(doc.docid, start, end, kind, annotator=doc.annotator, line=line)


def _first_bad_line(document: Document, scheme: str) -> int | None:
    for index, label in enumerate(document.tags or ()):
        try:
            parse(OUTSIDE if label is None else label, scheme)
        except InputError:
            return document.line_of(index)
    return document.line
