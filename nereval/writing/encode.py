"""An input as the content of a file, or of a folder."""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from nereval.files.output import plain_name
from nereval.formats.registry import all_formats
from nereval.formats.shared.format import Content, Writer
from nereval.model.annotations import Annotations, Tagging, Unit
from nereval.model.document import text_of
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief
from nereval.prepare.aligned import NO_TEXT
from nereval.prepare.filters import require_thresholds
from nereval.prepare.ids import IdRules
from nereval.prepare.offsets import from_code_points
from nereval.prepare.pairing import paired
from nereval.prepare.placing import moves_by_document, placed_regions
from nereval.prepare.steps import prepare
from nereval.prepare.target import Context, Target
from nereval.prepare.texts import shared_documents
from nereval.prepare.units import shown_unit
from nereval.writing.losses import fitted
from nereval.writing.tagging import tagged

WRITERS = {name: found.writer for name, found in all_formats().items() if found.writer}
_BY_SUFFIX = {".jsonl": "jsonl", ".conll": "conll", ".csv": "csv"}


class Encoded(NamedTuple):
    content: Content
    written: Annotations
    """What the content holds, with the notices of what it does not."""
    unit: Unit | None
    """The input's own."""


def format_by_name(target: str | os.PathLike[str]) -> str | None:
    """The format that an extension stands for."""
    return _BY_SUFFIX.get(plain_name(target).suffix.lower())


def format_for(target: str | os.PathLike[str] | None, to: str | None) -> str:
    """The format that was named, or else that of the target's extension."""
    to = to or format_by_name(target or "x")
    if to is None:
        raise InputError("the format to write is not given.", f"Pass --to with one of: {', '.join(WRITERS)}.")
    return to


def encode(given: Annotations, context: Context, to: str, scheme: str, dropped: Collection[str]) -> Encoded:
    """The input, prepared as for scoring, in a format."""
    writer = WRITERS[to]
    if any(document.links for document in given.documents):
        # Tags cannot hold the links, so the spans stand for both.
        given = replace(
            given, documents=[replace(d, tags=None, links=None) for d in given.documents], tagging=Tagging()
        )
    try:
        given, unit = _prepared(given, context, writer.unit)
        given = fitted(_with_nil_of(writer, given, context), writer, to, set(dropped))
        if writer.unit == "token" or (given.from_tags and "tokens" in writer.holds):
            given = tagged(given, scheme)
        content = writer.content(given)
    except InputError as error:
        raise error.at(given.name) from None
    return Encoded(content, given, unit)


def _prepared(given: Annotations, context: Context, unit: Unit | None) -> tuple[Annotations, Unit | None]:
    """The input after the steps of scoring, in `unit` where the format demands one; and its own unit."""
    settings, spans = context.settings, given.spans
    if context.texts is not None:
        given = _with_texts(given, paired(given, context.texts))
    if given.unit is None and (shown := shown_unit(given, given.by_docid))[0] not in (None, "char"):
        message = f"The input does not say what its offsets count, {shown[1]}. --gold-offsets sets it."
        given = replace(given, unit=shown[0]).noting(notice("assumed-unit", given.name, message))
    locate = bool(spans.unlocated) and any(map(text_of, given.documents))
    if given.unit is None and not given.has_text and unit and spans.has("end"):
        message = f"The offsets were taken to count in {unit} already. --gold-offsets sets their unit."
        given = given.noting(notice("assumed-unit", given.name, message))
    own = given.unit or ("char" if given.has_text or locate else unit)
    to_char = (
        locate or unit not in (None, own) or ((settings.trim or settings.merge_adjacent) and own != "token")
    )
    to_char = to_char or settings.relocate
    for docid, line in spans.located().keys(("docid", "line")) if to_char or unit == "token" else ():
        document = given.by_docid.get(docid)
        if text_of(document) is None and (to_char or document is None or document.length is None):
            raise InputError(
                f"this conversion needs the text of document {brief(docid)}.",
                NO_TEXT,
                given.file_of(docid),
                line,
            )
    require_thresholds(settings, [(given.name, "only", spans.has)])
    ids = context.ids.for_format(given.provenance.nil_pattern, composite=given.provenance.composite_ids)
    shared = replace(given, unit=own), settings.reading("only"), settings, ids, given.by_docid
    spans, notices = prepare(
        target := Target(*shared, to_char, trust_tokens=own is not None, for_writing=True)
    )
    if regions := placed_regions(target):
        given = replace(given, documents=[replace(d, region=regions.get(d.docid)) for d in given.documents])
    if to_char and unit == "utf16":
        spans = spans.moved(
            moves_by_document(
                spans, given.docids, lambda d: from_code_points(text_of(given.by_docid.get(d)) or "", "utf16")
            )
        )
    final = "utf16" if unit == "utf16" else "char" if to_char else given.unit or (own if unit else None)
    return replace(given, spans=spans, unit=final).noting(notices), own


def _with_nil_of(writer: Writer, given: Annotations, context: Context) -> Annotations:
    """Every spelling of NIL that the format's own tools would take for an entity, as the format spells it."""
    if writer.nil is None or context.settings.no_default_nil:
        return given
    spelling, pattern = writer.nil
    spans = given.spans
    rankings = set(filter(None, spans.candidates))
    changes = IdRules().changes(chain(spans.entity_id, *rankings))
    new = {
        old: spelling for old, found in changes.items() if found is None and not re.fullmatch(pattern, old)
    }
    spans = spans.renamed("entity_id", new).renamed(
        "candidates", {old: tuple(map(new.get, old, old)) for old in rankings}
    )
    return replace(given, spans=spans)


def _with_texts(given: Annotations, texts: Annotations) -> Annotations:
    shared = shared_documents([given], texts)
    documents = [
        d.with_content(shared[d.docid].text, shared[d.docid].tokens, shared[d.docid].meta)
        for d in given.documents
    ]
    return replace(given, documents=documents or texts.documents)
