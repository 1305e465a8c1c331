"""A metadata field's value for each document, by which scores are sliced and documents resampled."""

from collections.abc import Iterable

from nereval.formats.shared.vocabulary import normal
from nereval.model.arguments import Argument
from nereval.model.document import Document
from nereval.model.problems import InputError, brief, listed


def metadata(documents: Iterable[Document], field: str) -> dict[str, str]:
    """Each document's value of a metadata field, where it has one."""
    documents = list(documents)
    names = {name for document in documents for name in document.meta}
    keys = sorted(name for name in names if normal(name) == normal(field.removeprefix("meta.")))
    if not keys:
        if names:
            remedy = f"Choose from: {listed(sorted(names), 20)}."
        else:
            remedy = f"Add it to gold's documents or to {Argument('texts')}."
        raise InputError(f"no document has the field {brief(field)}.", remedy)
    return {d.docid: _as_name(d.meta[key]) for d in documents for key in keys if key in d.meta}


def _as_name(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).lower() if isinstance(value, bool) else str(value)
