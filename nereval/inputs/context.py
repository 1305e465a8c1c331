"""A call's options checked, and the files that they name read."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nereval.files.source import STDIN, Source
from nereval.formats.load import load
from nereval.formats.redirects import read_redirects
from nereval.formats.shared.unknown import unknown_field
from nereval.formats.type_weights import rows_of, weights_of
from nereval.inputs.signature import digest_of, hash_of
from nereval.model.annotations import Annotations
from nereval.model.document import text_of
from nereval.model.problems import InputError, brief, listed
from nereval.model.span_table import SpanTable
from nereval.model.values import is_path, many, to_id
from nereval.options.settings import Settings
from nereval.prepare.annotators import annotators
from nereval.prepare.ids import IdRules
from nereval.prepare.target import Context


def open_context(options: Mapping[str, Any], *inputs: Any, plain_labels: bool = False) -> Context:
    """Check the options, and read `texts` and `map_ids`."""
    settings = Settings.of(options, plain_labels=plain_labels)
    paths = [
        os.fspath(data)
        for data in (*inputs, settings.texts, settings.map_ids, settings.type_weights)
        if is_path(data)
    ]
    if paths.count(STDIN) > 1:
        raise InputError(
            "standard input (-) is given twice, and can be read only once.", "Save one input to a file."
        )
    notices, digests, redirects, texts = [], {}, [], None
    if is_path(settings.map_ids):
        with Source(settings.map_ids, settings.progress, named_encoding=settings.encoding) as source:
            redirects = read_redirects(source)
        digests["map_ids"], notices = source.digest, source.notices
    elif settings.map_ids is not None:
        redirects = [(to_id(old, "id"), to_id(new, "id")) for old, new in dict(settings.map_ids).items()]
        digests["map_ids"] = hash_of(redirects)
    weights: dict[tuple[str, str], float] = {}
    if is_path(settings.type_weights):
        with Source(settings.type_weights, settings.progress, named_encoding=settings.encoding) as source:
            weights = weights_of(rows_of(source))
        digests["type_weights"], notices = source.digest, [*notices, *source.notices]
    elif settings.type_weights is not None:
        weights = weights_of(
            (None, [*many(pair), weight]) for pair, weight in dict(settings.type_weights).items()
        )
        digests["type_weights"] = hash_of(weights.items())
    if settings.texts is not None:
        texts = load(settings.texts, settings.reading("texts"), "texts")
        if not any(text_of(document) is not None or document.meta for document in texts.documents):
            remedy = 'Write {"docid": ..., "text": ...} on each line, or name the key with --field text=KEY.'
            raise InputError("--texts holds no texts and no metadata.", remedy, texts.name)
        digests["texts"], notices = digest_of(texts), [*notices, *texts.notices]
        documents = [replace(d, tags=None) if d.tags else d for d in texts.documents]
        texts = replace(texts, spans=SpanTable(), unit=None, documents=documents)
    return Context(settings, IdRules.of(settings, redirects), texts, digests, notices, weights)


def require_names_used(context: Context, inputs: Sequence[Annotations]) -> None:
    """Refuse a `--field` or an `--annotator` that no input has: it is most likely misspelt."""
    settings = context.settings
    found = set().union(*(given.provenance.fields_found for given in (*inputs, context.texts) if given))
    for name in sorted(settings.field.keys() - found):
        raise unknown_field(
            name, settings.field[name], ", ".join(dict.fromkeys(given.name for given in inputs))
        )
    if settings.annotator is not None:
        names = sorted({name for given in inputs for name in annotators(given)})
        if settings.annotator not in names:
            remedy = f"Choose from: {listed(names)}." if names else "Name the key with --field annotator=KEY."
            raise InputError(f"there is no annotator {brief(settings.annotator)}.", remedy, inputs[0].name)
