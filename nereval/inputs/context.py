"""A call's options checked, and the files that they name read."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from nereval.files.source import STDIN, Source
from nereval.formats.load import load
from nereval.formats.redirects import read_redirects
from nereval.formats.shared.unknown import unknown_field
from nereval.formats.type_weights import rows_of, weights_of
from nereval.inputs.signature import digest_of, hash_of
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, where_to_name
from nereval.model.document import text_of
from nereval.model.notice import Notice
from nereval.model.problems import InputError, brief, listed
from nereval.model.span_table import SpanTable
from nereval.model.values import is_path, many, to_id
from nereval.options.settings import Settings
from nereval.prepare.annotators import annotators
from nereval.prepare.ids import IdRules
from nereval.prepare.target import Context


def open_context(options: Mapping[str, Any], *inputs: object, plain_labels: bool = False) -> Context:
    """Check the options, and read the data that `map_ids`, `type_weights` and `texts` name."""
    settings = Settings.of(options, plain_labels=plain_labels)
    _refuse_stdin_twice([*inputs, settings.texts, settings.map_ids, settings.type_weights])
    data = _OptionData(settings)
    data.note_layouts()
    redirects = data.redirects()
    weights = data.type_weights()
    texts = data.texts()
    return Context(settings, IdRules.of(settings, redirects), texts, data.digests, data.notices, weights)


def _refuse_stdin_twice(inputs: Sequence[object]) -> None:
    paths = [os.fspath(data) for data in inputs if is_path(data)]
    if paths.count(STDIN) > 1:
        raise InputError(
            "standard input (-) is given twice, and can be read only once.", "Save one input to a file."
        )


class _OptionData:
    """Reads the files or objects that options name, and collects their hashes and notices."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.digests: dict[str, str] = {}
        self.notices: list[Notice] = []

    @contextmanager
    def _opened(self, option: str, path: str | os.PathLike[str]) -> Iterator[Source]:
        with Source(path, self._settings.progress, named_encoding=self._settings.encoding) as source:
            yield source
        self.digests[option] = source.digest
        self.notices += source.notices

    def note_layouts(self) -> None:
        """Layout files were read with the options. `progress` is told of them, as of every other input."""
        settings = self._settings
        for stated in (settings.layout, settings.gold_layout, settings.pred_layout):
            if stated and stated.path and settings.progress:
                settings.progress(stated.path, len(stated.text), len(stated.text))

    def redirects(self) -> list[tuple[str, str]]:
        given = self._settings.map_ids
        if given is None:
            return []
        if is_path(given):
            with self._opened("map_ids", given) as source:
                return read_redirects(source)
        redirects = [(to_id(old, "id"), to_id(new, "id")) for old, new in dict(given).items()]
        self.digests["map_ids"] = hash_of(redirects)
        return redirects

    def type_weights(self) -> dict[tuple[str, str], float]:
        given = self._settings.type_weights
        if given is None:
            return {}
        if is_path(given):
            with self._opened("type_weights", given) as source:
                return weights_of(rows_of(source))
        weights = weights_of((None, [*many(pair), weight]) for pair, weight in dict(given).items())
        self.digests["type_weights"] = hash_of(weights.items())
        return weights

    def texts(self) -> Annotations | None:
        """The documents of `texts`, without any annotations that they came with."""
        if self._settings.texts is None:
            return None
        texts = load(self._settings.texts, self._settings.reading("texts"), "texts")
        if not any(text_of(document) is not None or document.meta for document in texts.documents):
            raise InputError(
                f"{Argument('texts')} holds no texts and no metadata.",
                'Write {"docid": ..., "text": ...} on each line, '
                f"or name the key with {Argument('field', {'text': 'KEY'})}.",
                texts.name,
            )
        self.digests["texts"] = digest_of(texts)
        self.notices += texts.notices
        documents = [replace(d, tags=None) if d.tags else d for d in texts.documents]
        return replace(texts, spans=SpanTable(), unit=None, documents=documents)


def require_names_used(context: Context, inputs: Sequence[Annotations]) -> None:
    """Refuse a `--field` or an `--annotator` that no input has: it is most likely misspelt."""
    settings = context.settings
    found = set().union(*(given.provenance.fields_found for given in (*inputs, context.texts) if given))
    if unknown := sorted(settings.field.keys() - found):
        files = ", ".join(dict.fromkeys(given.name for given in inputs))
        raise unknown_field(unknown[0], settings.field[unknown[0]], files)
    if settings.annotator is not None:
        names = sorted({name for given in inputs for name in annotators(given)})
        if settings.annotator not in names:
            if names:
                remedy = f"Choose from: {listed(names)}."
            else:
                remedy = f"Name the key {where_to_name('annotator', inputs[0].provenance.layout)}."
            raise InputError(f"there is no annotator {brief(settings.annotator)}.", remedy, inputs[0].name)
