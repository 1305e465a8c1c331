"""Who shares which documents. Most pairs of a crowd share none, and nothing is done for those."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from nereval.inputs.annotators import Annotators
from nereval.model.columns import group_rows
from nereval.model.span_table import SpanTable

Names = tuple[str, ...]
"""Some annotators, in the order of the input."""


class Overlap:
    """The documents that several annotators had."""

    def __init__(self, people: Annotators) -> None:
        self._people = people
        self._rows_by_document: dict[str, dict[str, list[int]]] = {}
        self.docids = [docid for docid, names in people.by_document.items() if len(names) > 1]
        self.by_team: defaultdict[Names, list[str]] = defaultdict(list)
        """The documents that exactly those annotators had."""
        for docid in self.docids:
            self.by_team[tuple(people.by_document[docid])].append(docid)

    def by_pair(self) -> dict[Names, list[str]]:
        """The documents of each pair that shares any, with the pairs in the order of the input."""
        shared: defaultdict[Names, list[str]] = defaultdict(list)
        for team, docids in self.by_team.items():
            for pair in combinations(team, 2):
                shared[pair] += docids
        position = {name: index for index, name in enumerate(self._people.spans)}
        ordered = sorted(shared, key=lambda pair: [position[name] for name in pair])
        return {pair: shared[pair] for pair in ordered}

    def spans_of(self, name: str, docids: Sequence[str]) -> SpanTable:
        """An annotator's spans in some of their documents."""
        spans = self._people.spans[name]
        if len(docids) == len(self._people.had[name]):
            return spans
        if 2 * len(docids) > len(self._people.had[name]):
            # For most of the documents, one pass over the spans is faster than looking each up.
            return spans.in_documents(set(docids))
        if name not in self._rows_by_document:
            self._rows_by_document[name] = group_rows(spans.docid)
        rows = self._rows_by_document[name]
        return spans.take(sorted(row for docid in docids for row in rows.get(docid, ())))
