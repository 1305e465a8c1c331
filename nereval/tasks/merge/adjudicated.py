"""Documents that were decided in the annotation tool. Their spans replace the vote's."""

from collections import defaultdict

from nereval.inputs.annotators import Annotators
from nereval.model.columns import group_rows, take
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.model.span import IDENTITY
from nereval.model.span_table import SpanTable
from nereval.prepare.selection import done_ids


def settled(people: Annotators) -> tuple[set[str], SpanTable, list[Notice]]:
    """The documents of which one version came back, or only versions that agree; and their spans."""
    versions: defaultdict[str, list[tuple[int, frozenset[object]]]] = defaultdict(list)
    for number, side in enumerate(people.adjudicated):
        keys, rows = list(side.spans.keys(IDENTITY)), group_rows(side.spans.docid)
        for docid in sorted(done_ids(side.source) if side.source.documents else rows):
            if docid not in people.by_document:
                remedy = "Keep the ids that --disputed wrote. In Label Studio they are the column docid."
                raise InputError(f"no annotator had document {brief(docid)}.", remedy, side.source.name)
            versions[docid].append((number, frozenset(take(keys, rows.get(docid, [])))))
    first = {docid: own[0][0] for docid, own in versions.items() if len({spans for _, spans in own}) == 1}
    spans = SpanTable.concat(
        side.spans.where(first.get(docid) == number for docid in side.spans.docid)
        for number, side in enumerate(people.adjudicated)
    )
    undecided = [f"document {brief(docid)}" for docid in versions if docid not in first]
    message = "Documents came back with versions that differ, so the vote stands. Leave one version of each."
    return set(first), spans, notice("skipped-record", None, message, undecided, len(undecided))
