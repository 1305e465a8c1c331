"""Several annotators' work, brought into one frame."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nereval.formats.load import load
from nereval.inputs.loading import open_context, require_names_used
from nereval.inputs.naming import named_inputs
from nereval.inputs.signature import digest_of, signature
from nereval.model.corpus import group_by_document
from nereval.model.problems import InputError
from nereval.model.span import Span
from nereval.prepare.aligned import Frame, align_peers, settle
from nereval.prepare.annotators import views
from nereval.prepare.context import Context


@dataclass(frozen=True, slots=True)
class People:
    """Who had which document, and what they marked in it."""

    context: Context
    frame: Frame
    spans: dict[str, dict[str, list[Span]]]
    """By annotator and document. "Found nothing" is an empty list, and "never had it" is no entry."""
    digests: list[str]

    @classmethod
    def read(cls, inputs: Any, options: Mapping[str, Any]) -> "People":
        """An annotator is an input, or one of several people within it."""
        given = named_inputs(inputs, "annotator")
        context = open_context(options, *given.values())
        if context.options.annotator is not None:
            raise InputError("--annotator leaves one person, and this needs several.", "Leave it out.")
        reading = context.options.reading("only")
        corpora = {name: load(data, reading, name) for name, data in given.items()}
        require_names_used(context, list(corpora.values()))
        people = {
            name if person is None else person if len(given) == 1 else f"{name}:{person}": view
            for name, corpus in corpora.items()
            for person, view in views(corpus).items()
        }
        if len(people) < 2:
            remedy = (
                "Pass a file or folder for each, "
                "or name the key that tells them apart with --field annotator=KEY."
            )
            raise InputError(
                "there is only one annotator.", remedy, next(iter(corpora.values())).name if corpora else None
            )
        listing = [view for view in people.values() if view.documents]
        anchor = min(listing, key=lambda view: view.numbered, default=None)
        settled = [
            settle(view, reading, context, None if view is anchor else anchor) for view in people.values()
        ]
        frame = align_peers(settled, context)
        everything = dict.fromkeys(docid for side in frame.sides for docid in side.corpus.docids())
        spans = {}
        for name, side in zip(people, frame.sides, strict=True):
            skipped = {document.docid for document in side.corpus.documents if document.skipped}
            had = side.corpus.docids() if side.corpus.lists_documents else everything
            marked = group_by_document(side.spans)
            if work := {docid: marked[docid] for docid in had if docid not in skipped}:
                spans[name] = work
        if context.options.documents == "common":
            common = set(everything).intersection(*spans.values())
            spans = {
                name: {d: found for d, found in work.items() if d in common} for name, work in spans.items()
            }
        if len(spans) < 2:
            raise InputError("fewer than two annotators did any document.", "Check the inputs.")
        return cls(context, frame, spans, list(map(digest_of, corpora.values())))

    @property
    def fields(self) -> frozenset[str]:
        """The optional fields that anyone gave."""
        return frozenset().union(*(side.fields or () for side in self.frame.sides))

    def by_document(self) -> dict[str, dict[str, list[Span]]]:
        """By document, then by each annotator who had it."""
        found = {d: {n: work[d] for n, work in self.spans.items() if d in work} for d in self.frame.docids()}
        return {docid: said for docid, said in found.items() if said}

    def signature(self, **settings: Any) -> str:
        return signature(self.context, self.digests, **settings)
