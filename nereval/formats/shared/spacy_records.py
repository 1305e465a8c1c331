"""spaCy's documents as records."""

from typing import Any

from nereval.formats.shared.format import UNANNOTATED


def is_spacy_doc(value: object) -> bool:
    """Whether a value is a `Doc`, or a `Span`, which has the same methods."""
    return hasattr(value, "ents") and hasattr(value, "vocab")


def spacy_span(span: Any) -> tuple[int, int, str, str]:
    """A span's offsets in characters, its label and its id."""
    return span.start_char, span.end_char, span.label_, span.kb_id_


def spacy_record(doc: Any) -> dict[str, Any]:
    """As in spaCy's scorer, a `Doc` or token whose entities were never set is not one without entities."""
    record = {
        "text": doc.text,
        "tokens": [token.text for token in doc],
        "ents": list(map(spacy_span, doc.ents)),
        "offsets": "char",
    }
    if doc.spans:
        return record | {"groups": {name: list(map(spacy_span, group)) for name, group in doc.spans.items()}}
    if not doc.has_annotation("ENT_IOB"):
        return record | {"answer": "ignore"}
    unset = [(token.idx, token.idx + len(token)) for token in doc if token.ent_iob == 0]
    return record | {UNANNOTATED: unset}
