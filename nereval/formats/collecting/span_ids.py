"""Records that have no id, though the spans in them name their documents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nereval.model.columns import Columns
from nereval.model.document import Document, text_of
from nereval.model.problems import InputError, listed
from nereval.model.span_table import SpanTable


class SpanIds:
    """The docids that the spans of each numbered record have."""

    def __init__(self) -> None:
        self._by_number: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, raw: Columns, docids: Sequence[str], numbers: Sequence[str]) -> None:
        """`docids` are the spans' valid ids, and `numbers` those of the batch's records."""
        if "owner" not in raw or "docid" not in raw:
            return
        for owner, written, docid in zip(raw["owner"], raw["docid"], docids, strict=True):
            if owner is not None and written is not None:
                self._by_number[numbers[owner]].add(docid)

    def differ_from_numbers(self) -> bool:
        """Whether any span names another document than its record's number does."""
        return any(docids != {number} for number, docids in self._by_number.items())

    def named(self, documents: list[Document], spans: SpanTable, file: str) -> list[Document]:
        """A record that has a text is the document that its spans name. Any other only wraps its spans."""
        named = {}
        for document in documents:
            docids = sorted(self._by_number.get(document.docid, ()))
            if not docids or text_of(document) is None:
                continue
            if len(docids) > 1:
                cause = f"the record has one text, and its spans name the documents {listed(docids)}."
                remedy = "Give each document a record and a docid of its own."
                raise InputError(cause, remedy, file, document.line)
            named[docids[0]] = replace(document, docid=docids[0])
        if not set().union(*self._by_number.values()).issuperset(spans.docid):
            raise InputError(
                "some spans have a docid and some have none.", "Give every document its id.", file
            )
        return list(named.values())
