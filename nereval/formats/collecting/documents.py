"""An input's documents: each once for an annotator, and numbered where they have no ids."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from itertools import repeat
from operator import is_not
from typing import Any

from nereval.formats.collecting.validation import Errors, valid_column
from nereval.formats.shared.vocabulary import SYSTEM_KEYS
from nereval.model.arguments import Argument, together
from nereval.model.columns import Columns, present, rows_where, size_of
from nereval.model.document import Document
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading


class DocumentList:
    """The documents of the batches so far."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.known: dict[object, Document] = {}
        """By docid or, for an annotator's copy, by docid and annotator."""
        self.ids_repeat = False
        """Some document has come in several records."""
        self._has_ids: bool | None = None
        self._next_number = 0
        self._numbers: dict[tuple[Any, int], str] = {}
        self._repeats: Counter[Any] = Counter()

    @property
    def are_numbered(self) -> bool:
        """Whether there are documents, and they came without ids."""
        return self._has_ids is False

    def add(self, raw: Columns) -> tuple[Columns, list[Document], Errors]:
        """Returns each row's docid and annotator, the tagged documents that came again, and the errors."""
        errors: Errors = {}
        identity = self._identity(raw, errors)
        documents = _documents(raw | identity)
        keys = identity["docid"]
        if any(identity["annotator"]):
            keys = [(d.docid, d.annotator) if d.annotator else d.docid for d in documents]
        known = list(map(self.known.setdefault, keys, documents))
        repeated = [row for row in rows_where(map(is_not, known, documents)) if row not in errors]
        for row in repeated:
            self.ids_repeat = True
            try:
                _merge(known[row], documents[row], self._reading)
            except InputError as error:
                errors[row] = error
        return identity, [documents[row] for row in repeated if documents[row].tags is not None], errors

    def _identity(self, raw: Columns, errors: Errors) -> Columns:
        """Each row's valid docid, or its number, and its annotator."""
        size = size_of(raw)
        docids = raw.get("docid") or [None] * size
        if self._has_ids is None:
            self._has_ids = docids[0] is not None
        for row in rows_where(map(is_not, present(docids), repeat(self._has_ids))):
            errors[row] = InputError(
                "some documents have an id and some have none.", "Give every document its id."
            )
        annotators = [None] * size
        if raw.get("annotator"):
            annotators = valid_column("annotator", raw["annotator"], errors, self._reading)
        if self._has_ids:
            docids = valid_column("docid", docids, errors, self._reading)
        elif any(annotators):
            texts, tokens = raw.get("text") or repeat(None), raw.get("tokens") or repeat(None)
            docids = list(map(self._number, annotators, texts, tokens))
        else:
            docids = list(map(str, range(self._next_number, self._next_number + size)))
            self._next_number += size
        return {"docid": docids, "annotator": annotators}

    def _number(self, annotator: str | None, text: str | None, tokens: list[str] | None) -> str:
        """Without ids, the same text from another annotator is the same document."""
        number = str(self._next_number)
        content = text or tuple(tokens or ())
        if annotator is not None and content:
            self._repeats[content, annotator] += 1
            key = content, self._repeats[content, annotator]
            if key in self._numbers:
                return self._numbers[key]
            self._numbers[key] = number
        self._next_number += 1
        return number


def _documents(columns: Columns) -> list[Document]:
    """A document for each row. Mapping the class over the columns is much faster than passing keywords."""
    defaults: dict[str, Iterable[Any]] = {
        "meta": iter(dict, None),  # a new dict for each
        "unlocated": repeat(()),
        "labels": repeat(()),
        "skipped": repeat(False),
    }
    given = defaults | columns
    return list(map(Document, *(given.get(field.name, repeat(None)) for field in fields(Document))))


def _merge(known: Document, document: Document, reading: Reading) -> None:
    """Add a further record of a document to the first, in place."""
    docid = brief(known.docid)
    for name in ("text", "tokens", "tags", "region"):
        before, now = getattr(known, name), getattr(document, name)
        if before is None:
            setattr(known, name, now)
        elif now is not None and now != before:
            remedy = f"name the key that holds it with {Argument('field', {'docid': 'KEY'})}"
            if reading.layout:
                remedy = f"leave {name} out of the layout if the records are windows of one document"
            raise InputError(
                f"document {docid} comes again with other {name} (first on line {known.line}).",
                f"Give each document its own id, or {remedy}.",
            )
    if document.reply and document.reply.is_settled:
        # Under a layout, the replies for a document's windows add up. One that failed is kept, to be named.
        if known.reply is None or (document.reply.fault and not known.reply.fault):
            known.reply = document.reply
    elif known.reply and document.reply:
        raise InputError(
            f"document {docid} has a second reply (the first is on line {known.line}).",
            "Keep one. If they are of several models or samples, "
            f"choose with {Argument('field', {'annotator': 'KEY'})} and {Argument('annotator')}.",
        )
    if known.skipped != document.skipped:
        raise InputError(f"document {docid} is both accepted and rejected.", "Keep one of its records.")
    if not reading.layout:
        _require_one_system(known, document)
    known.meta = document.meta | known.meta


def _require_one_system(known: Document, document: Document) -> None:
    for key in sorted(SYSTEM_KEYS.intersection(known.meta, document.meta)):
        if known.meta[key] != document.meta[key]:
            choice = together(
                Argument("field", {"annotator": key}), Argument("annotator", str(known.meta[key]))
            )
            raise InputError(
                f"document {brief(known.docid)} comes again with another {key}, "
                "so the file holds several runs.",
                f"Choose one, as in {choice}.",
            )
