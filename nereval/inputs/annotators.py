"""Several annotators' work, side by side."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from nereval.formats.load import load
from nereval.inputs.annotator_files import load_annotator, named_annotators, own_folders
from nereval.inputs.context import open_context, require_names_used
from nereval.inputs.signature import Signature, digest_of
from nereval.inputs.unused import unused_in
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, where_to_name
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.model.result import Heading
from nereval.model.span_table import SpanTable
from nereval.options.settings import Reading
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.aligning import align_peers, pair_and_decode
from nereval.prepare.annotators import views
from nereval.prepare.differing_texts import set_aside
from nereval.prepare.pairing import with_ids_spelt_alike
from nereval.prepare.selection import done_ids
from nereval.prepare.target import Context


@dataclass(frozen=True)
class Annotators:
    """Who had which document, and what they marked in it."""

    context: Context
    aligned: AlignedCorpora
    spans: dict[str, SpanTable]
    had: dict[str, set[str]]
    """Each annotator's documents, also those in which they found nothing."""
    digests: list[str]
    paths: list[str]
    adjudicated: list[Side]
    """Each view of the documents that came back from the annotation tool."""

    @classmethod
    def read(cls, inputs: Any, options: Mapping[str, Any], adjudicated: Any = None) -> "Annotators":
        """An annotator is an input, or one of several people within it."""
        named = named_annotators(inputs)
        context = open_context(options, *named.values())
        _refuse_options_for_runs(context)
        reading = context.settings.reading("only")
        loaded = {name: load_annotator(data, reading, name) for name, data in named.items()}
        require_names_used(context, list(loaded.values()))
        people = _people_in(loaded)
        returned = _returned(adjudicated, reading)
        returned_views = [view for given in returned for view in views(given).values()]
        aligned = _aligned(list(people.values()), returned_views, context)
        sides = dict(zip(people, aligned.sides, strict=False))
        had = _documents_had(sides, only_common=context.settings.documents == "common")
        read = [*loaded.values(), *returned]
        return cls(
            context,
            aligned,
            spans={name: sides[name].spans.in_documents(docids) for name, docids in had.items()},
            had=had,
            digests=list(map(digest_of, read)),
            paths=[path for given in read for path in {given.name, *given.provenance.files.values()}],
            adjudicated=aligned.sides[len(people) :],
        )

    @cached_property
    def by_document(self) -> dict[str, list[str]]:
        """The annotators of each document that anyone had."""
        names = defaultdict(list)
        for name, docids in self.had.items():
            for docid in docids:
                names[docid].append(name)
        return {docid: names[docid] for docid in self.aligned.docids if docid in names}

    def unchecked(self, decided: Collection[str] = ()) -> list[Notice]:
        """The notice for documents that only one person had."""
        alone = [
            docid for docid, names in self.by_document.items() if len(names) == 1 and docid not in decided
        ]
        message = "Only one annotator had these documents, so nobody has checked their spans."
        places = (f"document {brief(docid)}, by {self.by_document[docid][0]}" for docid in alone)
        return notice("single-annotator", None, message, places, len(alone))

    def together(self, spans: Mapping[str, SpanTable]) -> SpanTable:
        """Some of each annotator's spans as one table that names them, by document and place."""
        table = SpanTable.concat(own.replace(annotator=[name] * len(own)) for name, own in spans.items())
        return self.in_order(table)

    def in_order(self, table: SpanTable) -> SpanTable:
        """The spans sorted, with the documents in the order of the input."""
        position = {docid: index for index, docid in enumerate(self.by_document)}
        return table.take(table.renamed("docid", position).in_order(range(len(table))))

    def heading(self, **own: Any) -> Heading:
        inputs = self.context.with_texts(side.described("input") for side in self.aligned.sides)
        return Heading(signature=str(Signature.of(self.context, self.digests, **own)), inputs=inputs)


def _refuse_options_for_runs(context: Context) -> None:
    if context.settings.annotator is not None:
        raise InputError(
            f"{Argument('annotator')} leaves one person, and this needs several.", "Leave it out."
        )
    if context.type_weights:
        cause = f"{Argument('type_weights')} are for a gold and a run, and annotators are equals."
        raise InputError(cause, "Leave it out.")


def _people_in(loaded: Mapping[str, Annotations]) -> dict[str, Annotations]:
    """Each annotator's work. People within one of several inputs are named INPUT:PERSON."""
    people = {}
    for name, given in loaded.items():
        for person, view in views(given).items():
            if person is None:
                people[name] = view
            elif len(loaded) == 1:
                people[person] = view
            else:
                people[f"{name}:{person}"] = view
    if len(people) < 2:
        layout = next((given.provenance.layout for given in loaded.values()), None)
        remedy = (
            "Pass a file or folder for each, "
            f"or name the key that tells them apart {where_to_name('annotator', layout)}."
        )
        file = next((given.name for given in loaded.values()), None)
        raise InputError("there is only one annotator.", remedy, file)
    return people


def _returned(adjudicated: Any, reading: Reading) -> list[Annotations]:
    """The inputs that came back from the annotation tool."""
    if adjudicated is None:
        return []
    named = own_folders(adjudicated, least=1) or {"adjudicated": adjudicated}
    return [load(data, reading, name) for name, data in named.items()]


def _paired(
    people: Sequence[Annotations], returned: Sequence[Annotations], context: Context
) -> list[Annotations]:
    """All of them paired with the first annotator who lists documents, preferably one with ids."""
    reading = context.settings.reading("only")
    every = list(with_ids_spelt_alike([*people, *returned]))
    listing = [view for view in every[: len(people)] if view.documents] or every
    first = anchor = min(listing, key=lambda view: view.provenance.numbered)
    by_text = context.settings.pair_by == "text"
    decoded = []
    for view in every:
        stands_alone = view is first or not (first.documents or by_text)
        own = pair_and_decode(view, reading, context, None if stands_alone else anchor)
        decoded.append(own)
        # Two later annotators may share a text that the first did not have.
        if by_text and (further := [d for d in own.documents if d.docid not in anchor.docids]):
            anchor = replace(anchor, documents=[*anchor.documents, *further])
    return decoded


def _aligned(
    people: Sequence[Annotations], returned: Sequence[Annotations], context: Context
) -> AlignedCorpora:
    """All of them side by side, without the documents on whose text they differ."""
    decoded = _paired(people, returned, context)
    aside, mismatches = set_aside(decoded, context.texts)
    aligned = align_peers(decoded, context, without=aside)
    notices = [*aligned.notices, *mismatches, *unused_in(context, decoded)]
    message = "Optional spans count as any other here, and annotated regions are neither heeded nor kept."
    for side in aligned.sides:
        if side.is_partial:
            notices += notice("skipped-record", side.source.name, message)
    return replace(aligned, notices=notices)


def _documents_had(sides: Mapping[str, Side], *, only_common: bool) -> dict[str, set[str]]:
    """The documents of each annotator who did any. One whose input lists none had them all."""
    everything = set(chain.from_iterable(side.source.docids for side in sides.values()))
    had = {}
    for name, side in sides.items():
        docids = done_ids(side.source) if side.whole.documents else everything
        if docids:
            had[name] = docids
    if len(had) < 2:
        raise InputError("fewer than two annotators did any document.", "Check the inputs.")
    if only_common:
        return dict.fromkeys(had, set.intersection(*had.values()))
    return had
