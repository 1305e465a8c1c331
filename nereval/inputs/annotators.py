"""Several annotators' work, side by side."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from nereval.formats.load import load
from nereval.inputs.accounting import unused_in
from nereval.inputs.context import open_context, require_names_used
from nereval.inputs.naming import named_inputs
from nereval.inputs.signature import Signature, digest_of
from nereval.model.notice import notice
from nereval.model.problems import InputError
from nereval.model.result import Heading
from nereval.model.span_table import SpanTable
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.aligning import align_peers, pair_and_decode
from nereval.prepare.annotators import views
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

    @classmethod
    def read(cls, inputs: Any, options: Mapping[str, Any]) -> "Annotators":
        """An annotator is an input, or one of several people within it."""
        named = named_inputs(inputs, "annotator")
        context = open_context(options, *named.values())
        if context.settings.annotator is not None:
            raise InputError("--annotator leaves one person, and this needs several.", "Leave it out.")
        if context.type_weights:
            raise InputError(
                "--type-weights are for a gold and a run, and annotators are equals.", "Leave it out."
            )
        reading = context.settings.reading("only")
        loaded = {name: load(data, reading, name) for name, data in named.items()}
        require_names_used(context, list(loaded.values()))
        people = {
            name if person is None else person if len(named) == 1 else f"{name}:{person}": view
            for name, given in loaded.items()
            for person, view in views(given).items()
        }
        if len(people) < 2:
            remedy = (
                "Pass a file or folder for each, "
                "or name the key that tells them apart with --field annotator=KEY."
            )
            raise InputError(
                "there is only one annotator.", remedy, next((g.name for g in loaded.values()), None)
            )
        listing = [view for view in people.values() if view.documents]
        anchor = min(listing, key=lambda view: view.provenance.numbered, default=None)
        decoded = [
            pair_and_decode(view, reading, context, None if view is anchor else anchor)
            for view in people.values()
        ]
        aligned = align_peers(decoded, context)
        aligned = replace(aligned, notices=[*aligned.notices, *unused_in(context.settings, decoded)])
        message = "Optional spans count as any other here, and annotated regions are neither heeded nor kept."
        unheeded = (
            notice("skipped-record", side.source.name, message) for side in aligned.sides if side.is_partial
        )
        aligned = replace(aligned, notices=[*aligned.notices, *chain(*unheeded)])
        sides = dict(zip(people, aligned.sides, strict=True))
        had = {
            name: done_ids(s.source) if s.source.documents else set(aligned.docids)
            for name, s in sides.items()
        }
        had = {name: docids for name, docids in had.items() if docids}
        if len(had) < 2:
            raise InputError("fewer than two annotators did any document.", "Check the inputs.")
        if context.settings.documents == "common":
            had = dict.fromkeys(had, set.intersection(*had.values()))
        spans = {name: sides[name].spans.in_documents(docids) for name, docids in had.items()}
        paths = [path for given in loaded.values() for path in {given.name, *given.provenance.files.values()}]
        return cls(context, aligned, spans, had, list(map(digest_of, loaded.values())), paths)

    @property
    def fields(self) -> frozenset[str]:
        """The optional fields that anyone gave."""
        return frozenset().union(*(side.fields or () for side in self.aligned.sides))

    @cached_property
    def by_document(self) -> dict[str, list[str]]:
        """The annotators of each document that anyone had."""
        names = defaultdict(list)
        for name, docids in self.had.items():
            for docid in docids:
                names[docid].append(name)
        return {docid: names[docid] for docid in self.aligned.docids if docid in names}

    def together(self, spans: Mapping[str, SpanTable]) -> SpanTable:
        """Some of each annotator's spans as one table that names them, by document and place."""
        table = SpanTable.concat(own.replace(annotator=[name] * len(own)) for name, own in spans.items())
        position = {docid: index for index, docid in enumerate(self.by_document)}
        return table.take(table.renamed("docid", position).in_order(range(len(table))))

    def heading(self, **own: Any) -> Heading:
        inputs = self.context.with_texts(side.described("input") for side in self.aligned.sides)
        return Heading(signature=str(Signature.of(self.context, self.digests, **own)), inputs=inputs)
