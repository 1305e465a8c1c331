"""An input's documents: each once for an annotator, and numbered where they have no ids."""

import shlex
from collections import Counter
from dataclasses import fields
from itertools import repeat
from operator import is_not
from typing import Any

from nereval.formats.collecting.validation import Errors, valid_column
from nereval.model.columns import Columns, present, rows_where, size_of
from nereval.model.document import Document
from nereval.model.problems import InputError, brief
from nereval.model.unread import SYSTEM_KEYS


class DocumentList:
    """The documents of the batches so far."""

    def __init__(self) -> None:
        self.known: dict[object, Document] = {}
        self.has_ids: bool | None = None
        self._numbered = 0
        self._numbers: dict[tuple[Any, int], str] = {}
        self._repeats: Counter[Any] = Counter()

    def add(self, raw: Columns) -> tuple[Columns, list[Document], Errors]:
        """Returns each row's docid and annotator, the tagged documents that came again, and the errors."""
        size = size_of(raw)
        errors: Errors = {}
        ids, names = (raw.get(name) or [None] * size for name in ("docid", "annotator"))
        if self.has_ids is None:
            self.has_ids = ids[0] is not None
        for row in rows_where(map(is_not, present(ids), repeat(self.has_ids))):
            errors[row] = InputError(
                "some documents have an id and some have none.", "Give every document its id."
            )
        names = valid_column("annotator", names, errors) if "annotator" in raw else names
        if self.has_ids:
            ids = valid_column("docid", ids, errors)
        elif not any(names):
            ids = list(map(str, range(self._numbered, self._numbered + size)))
            self._numbered += size
        else:
            contents = (raw.get(name) or repeat(None) for name in ("text", "tokens"))
            ids = list(map(self._number, names, *contents))
        identity = {"docid": ids, "annotator": names}
        defaults = {
            "meta": iter(dict, None),
            "unlocated": repeat(()),
            "labels": repeat(()),
            "skipped": repeat(False),
        }
        columns = defaults | raw | identity
        documents = list(
            map(Document, *(columns.get(field.name, repeat(None)) for field in fields(Document)))
        )
        keys = [(d, name) if name else d for d, name in zip(ids, names, strict=True)] if any(names) else ids
        known = list(map(self.known.setdefault, keys, documents))
        again = [row for row in rows_where(map(is_not, known, documents)) if row not in errors]
        for row in again:
            try:
                _merge(known[row], documents[row])
            except InputError as error:
                errors[row] = error
        return identity, [documents[row] for row in again if documents[row].tags is not None], errors

    def _number(self, annotator: str | None, text: str | None, tokens: list[str] | None) -> str:
        """Without ids, the same text from another annotator is the same document."""
        number = found = str(self._numbered)
        if annotator is not None and (content := text or tuple(tokens or ())):
            self._repeats[content, annotator] += 1
            found = self._numbers.setdefault((content, self._repeats[content, annotator]), number)
        self._numbered += found == number
        return found


def _merge(known: Document, document: Document) -> None:
    for name in ("text", "tokens", "tags", "region"):
        before, now = getattr(known, name), getattr(document, name)
        if before is None:
            setattr(known, name, now)
        elif now is not None and now != before:
            raise InputError(
                f"document {brief(known.docid)} comes again with other {name} (first on line {known.line}).",
                "Give each document its own id, or name the key that holds it with --field docid=KEY.",
            )
    if known.reply and document.reply:
        raise InputError(
            f"document {brief(known.docid)} has a second reply (the first is on line {known.line}).",
            "Keep one. If they are of several models or samples, "
            "choose with --field annotator=KEY and --annotator.",
        )
    if known.skipped != document.skipped:
        raise InputError(
            f"document {brief(known.docid)} is both accepted and rejected.", "Keep one of its records."
        )
    for key in SYSTEM_KEYS.intersection(known.meta, document.meta):
        if known.meta[key] != document.meta[key]:
            raise InputError(
                f"document {brief(known.docid)} comes again with another {key}, "
                "so the file holds several runs.",
                f"Choose one, as in --field annotator={key} --annotator {shlex.quote(str(known.meta[key]))}.",
            )
    known.meta = document.meta | known.meta
