"""Documents that were decided in the annotation tool. Their spans replace the vote's."""

from collections import defaultdict
from typing import NamedTuple

from nereval.inputs.annotators import Annotators
from nereval.model.arguments import by_interface
from nereval.model.columns import group_rows, take
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.model.span import IDENTITY
from nereval.model.span_table import Key, SpanTable
from nereval.prepare.selection import done_ids


class Adjudicated(NamedTuple):
    """The documents of which one version came back, or only versions that agree."""

    docids: set[str]
    spans: SpanTable
    notices: list[Notice]


def settled(people: Annotators) -> Adjudicated:
    first_side = {}
    undecided = []
    for docid, versions in _versions(people).items():
        if len(set(versions.values())) == 1:
            first_side[docid] = min(versions)
        else:
            undecided.append(f"document {brief(docid)}")
    spans = SpanTable.concat(
        side.spans.where(first_side.get(docid) == number for docid in side.spans.docid)
        for number, side in enumerate(people.adjudicated)
    )
    message = "Documents came back with versions that differ, so the vote stands. Leave one version of each."
    notices = notice("skipped-record", None, message, undecided, len(undecided))
    return Adjudicated(set(first_side), spans, notices)


def _versions(people: Annotators) -> dict[str, dict[int, frozenset[Key]]]:
    """For each document that came back, its spans in each side that has it, by the side's number."""
    versions: defaultdict[str, dict[int, frozenset[Key]]] = defaultdict(dict)
    for number, side in enumerate(people.adjudicated):
        keys = list(side.spans.keys(IDENTITY))
        rows = group_rows(side.spans.docid)
        for docid in sorted(done_ids(side.source) if side.source.documents else rows):
            if docid not in people.by_document:
                writer = by_interface(shell="--disputed", python="`write_disputed`")
                remedy = f"Keep the ids that {writer} wrote. In Label Studio they are the column docid."
                raise InputError(f"no annotator had document {brief(docid)}.", remedy, side.source.name)
            versions[docid][number] = frozenset(take(keys, rows.get(docid, [])))
    return versions
