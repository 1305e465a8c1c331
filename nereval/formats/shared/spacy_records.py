"""spaCy's documents as records."""

from typing import Any

from nereval.formats.shared.format import UNANNOTATED


def is_spacy_doc(value: object) -> bool:
    """Whether a value is a `Doc`, or a `Span`, which has the same methods."""
    return hasattr(value, "ents") and hasattr(value, "vocab")


def spacy_record(doc: Any) -> dict[str, Any]:
    """As in spaCy's scorer, a `Doc` or token whose entities were never set is not one without entities."""
    ents, *groups = (
        [(span.start_char, span.end_char, span.label_, span.kb_id_) for span in spans]
        for spans in (doc.ents, *doc.spans.values())
    )
    record = {"text": doc.text, "tokens": [token.text for token in doc], "ents": ents, "offsets": "char"}
    if groups:
        return record | {"groups": dict(zip(doc.spans, groups, strict=True))}
    if not doc.has_annotation("ENT_IOB"):
        return record | {"answer": "ignore"}
    return record | {
        UNANNOTATED: [(token.idx, token.idx + len(token)) for token in doc if token.ent_iob == 0]
    }
