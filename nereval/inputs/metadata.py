"""A metadata field's value for each document, by which scores are sliced and documents resampled."""

from collections.abc import Iterable

from nereval.formats.shared.vocabulary import normal
from nereval.model.arguments import Argument
from nereval.model.document import Document
from nereval.model.problems import InputError, brief, listed
from nereval.model.values import as_name


def metadata_names(documents: Iterable[Document]) -> set[str]:
    """The fields that any of the documents has."""
    return {name for document in documents for name in document.meta}


def keys_for(field: str, names: Iterable[str]) -> list[str]:
    """Those of the names that a user means by a field."""
    return sorted(name for name in names if normal(name) == normal(field.removeprefix("meta.")))


def metadata(documents: Iterable[Document], field: str) -> dict[str, str]:
    """Each document's value of a metadata field, where it has one."""
    documents = list(documents)
    names = metadata_names(documents)
    keys = keys_for(field, names)
    if not keys:
        if names:
            remedy = f"Choose from: {listed(sorted(names), 20)}."
        else:
            remedy = f"Add it to gold's documents or to {Argument('texts')}."
        raise InputError(f"no document has the field {brief(field)}.", remedy)
    return {d.docid: as_name(d.meta[key]) for d in documents for key in keys if key in d.meta}
