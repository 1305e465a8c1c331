"""Groups of a measure's items: by document, by length, by metadata, or by whether training had the string."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any

from nereval.formats.load import load
from nereval.formats.records.layout import normal
from nereval.inputs.signature import digest_of
from nereval.measures.alignment import Matches
from nereval.measures.measure import Key, Measure
from nereval.model.corpus import Document
from nereval.model.counts import Counts
from nereval.model.notice import Notices
from nereval.model.problems import InputError, brief, listed
from nereval.model.span import Span
from nereval.options.settings import Settings
from nereval.prepare.aligned import NO_TEXT, Frame, align_peers, settle
from nereval.prepare.context import Context
from nereval.prepare.offsets import squeeze
from nereval.tasks.score.result import Recall


def require_additive(name: str, measure: Measure, purpose: str) -> None:
    """Refuse a measure whose counts do not add up over documents."""
    if measure.match == "surface":
        cause = (
            f"{name} counts each string once in the whole corpus, "
            f"so it does not add up over documents for {purpose}."
        )
        raise InputError(cause, "Use -m ner.")


def metadata(documents: Iterable[Document], field: str) -> dict[str, str]:
    """Each document's value of a metadata field, where it has one."""
    documents = list(documents)
    names = {name for document in documents for name in document.meta}
    keys = sorted(name for name in names if normal(name) == normal(field.removeprefix("meta.")))
    if not keys:
        known = (
            f"Choose from: {listed(sorted(names), 20)}."
            if names
            else "Add it to gold's documents or to --texts."
        )
        raise InputError(f"no document has the field {brief(field)}.", known)
    return {d.docid: _as_name(d.meta[key]) for d in documents for key in keys if key in d.meta}


def _as_name(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _length(key: Key) -> int | None:
    return sum(end - start for start, end in key[3] or (key[1:3],)) if key[1] >= 0 else None


def slice_counts(frame: Frame, matches: Matches, field: str) -> dict[Any, Counts]:
    """The counts of each slice, including those of documents in which there is nothing to count."""
    group: Callable[[Key], Any] = itemgetter(0)
    if field == "length":
        if "start" not in matches.measure.fields:
            raise InputError(
                "this measure's items have no length.", "Choose another with -m, such as -m link."
            )
        return matches.by(_length)
    if field == "docid":
        return dict.fromkeys(frame.docids(), Counts()) | matches.by(group)
    values = metadata(frame.documents.values(), field)
    return dict.fromkeys(values.values(), Counts()) | matches.by(lambda key: values.get(key[0]))


def training_strings(train: Any, context: Context, notices: Notices) -> tuple[set[str], str]:
    """The mention strings of a training set, which is read as gold is, and its hash."""
    reading = context.options.reading("gold")
    corpus = settle(load(train, reading, "train"), reading, context)
    by_id = context.texts is not None and not (corpus.numbered or context.texts.numbered)
    frame = align_peers([corpus], Context(Settings({}), texts=context.texts if by_id else None))
    notices.extend(frame.notices)
    return {_string(frame, span, corpus.name) for span in frame.gold.spans}, digest_of(corpus)


def _string(frame: Frame, span: Span, file: str) -> str:
    if (text := frame.surface(span)) is None:
        raise InputError(
            f"--train needs the text of each span, and document {brief(span.docid)} has none.",
            NO_TEXT,
            file,
            span.line,
        )
    return squeeze(text)


def seen_and_unseen(frame: Frame, matches: Matches, strings: set[str]) -> dict[str, Recall]:
    """Recall on the gold spans whose string training had, and on the others."""
    measure = matches.measure
    if "start" not in measure.fields:
        return {}
    seen = {
        measure.key(s)
        for s in measure.select(frame.gold.spans)
        if _string(frame, s, frame.gold.corpus.name) in strings
    }
    groups = matches.by(seen.__contains__)
    parts = {"seen": groups.get(True, Counts()), "unseen": groups.get(False, Counts())}
    return {name: Recall(found=c.correct, support=int(c.gold), recall=c.recall) for name, c in parts.items()}
