"""Several annotators' work, side by side."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from nereval.files.folders import folder_at
from nereval.formats.load import load, names_a_file
from nereval.inputs.accounting import unused_in
from nereval.inputs.context import open_context, require_names_used
from nereval.inputs.naming import named_entries
from nereval.inputs.signature import Signature, digest_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.model.result import Heading
from nereval.model.span_table import SpanTable
from nereval.model.values import is_path, many
from nereval.options.settings import Reading
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.aligning import align_peers, pair_and_decode
from nereval.prepare.annotators import views
from nereval.prepare.pairing import with_ids_spelt_alike
from nereval.prepare.selection import done_ids
from nereval.prepare.target import Context


def _named(inputs: Any) -> dict[str, Any]:
    """Inputs by name. A name that is given several times has several batches."""
    named: dict[str, Any] = {}
    for name, data in named_entries(inputs, "annotator"):
        named[name] = [*many(named[name]), data] if name in named else data
    subfolders = _own_folders(*named.values(), least=2) if len(named) == 1 else {}
    return subfolders or named


def _own_folders(path: Any, *, least: int) -> dict[str, str]:
    """The subfolders of a folder that has no annotations of its own."""
    files = (folder_at(path) or {}) if is_path(path) else {}
    folders = sorted({file.partition("/")[0] for file in files if "/" in file})
    own = (file.lower() for file in files if "/" not in file)
    has_own = any(
        not (name.startswith(("readme", "license")) or name.endswith((".conf", ".md"))) for name in own
    )
    if has_own or len(folders) < least:
        return {}
    inside = [os.path.join(path, name) for name in folders]
    return dict(zip(folders, inside, strict=True)) if all(map(folder_at, inside)) else {}


def _refuse_repeats(name: str, batches: Any, reading: Reading) -> None:
    """Two versions of a document by one person would add up to a third that nobody made."""
    if not (isinstance(batches, list) and len(batches) > 1 and all(map(names_a_file, batches))):
        return
    seen: dict[tuple[str, str | None], str] = {}
    for given in (load(batch, reading, name) for batch in batches):
        done = [
            (d.docid, d.annotator) for d in given.documents if not d.skipped and not given.provenance.numbered
        ]
        for key in done if given.documents else zip(given.spans.docid, given.spans.annotator, strict=True):
            if (first := seen.setdefault(key, given.name)) != given.name:
                cause = f"{brief(name)} has document {brief(key[0])} here and in {first}."
                raise InputError(cause, "Keep the version that counts.", given.name)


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
        named = _named(inputs)
        context = open_context(options, *named.values())
        if context.settings.annotator is not None:
            raise InputError("--annotator leaves one person, and this needs several.", "Leave it out.")
        if context.type_weights:
            raise InputError(
                "--type-weights are for a gold and a run, and annotators are equals.", "Leave it out."
            )
        reading = context.settings.reading("only")
        for name, data in named.items():
            _refuse_repeats(name, data, reading)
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
        returned: dict[str, Any] = {}
        if adjudicated is not None:
            returned = _own_folders(adjudicated, least=1) or {"adjudicated": adjudicated}
        final = [load(data, reading, name) for name, data in returned.items()]
        final_views = [view for given in final for view in views(given).values()]
        every = list(with_ids_spelt_alike([*people.values(), *final_views]))
        listing = [view for view in every[: len(people)] if view.documents]
        anchor = min(listing, key=lambda view: view.provenance.numbered, default=None)
        decoded = [
            pair_and_decode(view, reading, context, None if view is anchor else anchor) for view in every
        ]
        aligned = align_peers(decoded, context)
        aligned = replace(aligned, notices=[*aligned.notices, *unused_in(context.settings, decoded)])
        message = "Optional spans count as any other here, and annotated regions are neither heeded nor kept."
        unheeded = (
            notice("skipped-record", side.source.name, message) for side in aligned.sides if side.is_partial
        )
        aligned = replace(aligned, notices=[*aligned.notices, *chain(*unheeded)])
        sides = dict(zip(people, aligned.sides, strict=False))
        everything = set(chain.from_iterable(side.source.docids for side in sides.values()))
        had = {name: done_ids(s.source) if s.source.documents else everything for name, s in sides.items()}
        had = {name: docids for name, docids in had.items() if docids}
        if len(had) < 2:
            raise InputError("fewer than two annotators did any document.", "Check the inputs.")
        if context.settings.documents == "common":
            had = dict.fromkeys(had, set.intersection(*had.values()))
        spans = {name: sides[name].spans.in_documents(docids) for name, docids in had.items()}
        read = [*loaded.values(), *final]
        paths = [path for given in read for path in {given.name, *given.provenance.files.values()}]
        return cls(
            context, aligned, spans, had, list(map(digest_of, read)), paths, aligned.sides[len(people) :]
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
        position = {docid: index for index, docid in enumerate(self.by_document)}
        return table.take(table.renamed("docid", position).in_order(range(len(table))))

    def heading(self, **own: Any) -> Heading:
        inputs = self.context.with_texts(side.described("input") for side in self.aligned.sides)
        return Heading(signature=str(Signature.of(self.context, self.digests, **own)), inputs=inputs)
