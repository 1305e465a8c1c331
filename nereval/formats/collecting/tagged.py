"""Whether a whole input is one of tags or of spans, which no single record shows."""

from itertools import chain

from nereval.model.annotations import Tagging
from nereval.model.document import Document
from nereval.model.problems import InputError
from nereval.model.span_table import SpanTable
from nereval.tags import OUTSIDE, is_tag, usual_spellings


def settle_tags(documents: list[Document], spans: SpanTable, tagging: Tagging, name: str) -> bool:
    """Make the documents' tags consistent, in place. Returns whether the input is one of tags."""
    tagged = [document for document in documents if document.tags is not None]
    if not tagged:
        return False
    if spans:
        if any(document.tags for document in tagged):
            raise InputError("some records have tags and some have spans.", "Use one kind.", name)
        # Among spans, an empty list under `ner` is no spans, and not no tags.
        for document in tagged:
            document.tags = None
        return False
    if tagging.scheme is None:
        _respell(tagged)
    for document in documents:
        if document.tags is None and document.tokens is None and document.text is None:
            document.tags = ()
    return True


def _respell(documents: list[Document]) -> None:
    """Give tags the usual spelling, where a whole input has another. One usual tag shows that it has not."""
    labels = chain.from_iterable(document.tags or () for document in documents)
    first = next((label for label in labels if label and label != OUTSIDE), OUTSIDE)
    if is_tag(first):
        return
    usual = usual_spellings({first, *labels})
    for document in documents:
        if usual and document.tags:
            document.tags = [usual.get(tag, tag) for tag in document.tags]
