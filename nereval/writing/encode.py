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
from nereval.model.arguments import Argument
from nereval.model.document import text_of
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief
from nereval.prepare.filters import require_thresholds
from nereval.prepare.ids import IdRules
from nereval.prepare.offsets import OffsetMap, from_code_points
from nereval.prepare.pairing import paired_texts
from nereval.prepare.placing import moves_by_document, placed_regions
from nereval.prepare.steps import prepare
from nereval.prepare.target import Context, Target
from nereval.prepare.texts import no_text_remedy, shared_documents, without_addresses
from nereval.prepare.units import assumed_unit, shown_unit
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
    if not to and target:
        to = format_by_name(target)
    if not to:
        remedy = f"Pass {Argument('to')} with one of: {', '.join(WRITERS)}."
        raise InputError("the format to write is not given.", remedy)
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
    settings = context.settings
    if texts := paired_texts(given, context):
        given = _with_texts(given, texts)
    given = _with_shown_unit(given, unit)
    locates_strings = bool(given.spans.unlocated) and any(map(text_of, given.documents))
    own = given.unit or ("char" if given.has_text or locates_strings else unit)
    changes_unit = unit is not None and unit != own
    to_char = locates_strings or changes_unit or settings.needs_code_points(by_token=own == "token")
    if to_char or unit == "token":
        _require_texts(given, length_will_do=not to_char)
    require_thresholds(settings, [(given.name, "only", given.spans.has)])
    target = Target(
        source=replace(given, unit=own),
        reading=settings.reading("only"),
        settings=settings,
        ids=context.ids.for_format(given.provenance.nil_pattern, composite=given.provenance.composite_ids),
        documents=given.by_docid,
        to_char=to_char,
        trust_tokens=own is not None,
        for_writing=True,
    )
    given = _after_steps(given, target)
    if to_char:
        return _in_utf16(given) if unit == "utf16" else replace(given, unit="char"), own
    # Where the format leaves the unit open, one that the input did not state stays unstated.
    return replace(given, unit=unit or given.unit), own


def _with_shown_unit(given: Annotations, demanded: Unit | None) -> Annotations:
    """An input that states no unit, with the one that it shows, and a notice of what is assumed."""
    if given.unit is not None:
        return given
    option = Argument("gold_offsets")
    shown = shown_unit(given, given.by_docid)
    if shown.unit not in (None, "char"):
        return replace(given, unit=shown.unit).noting(assumed_unit(given, shown.reason, option))
    if demanded and not given.has_text and given.spans.has("end"):
        message = f"The offsets were taken to count in {demanded} already. {option} sets their unit."
        return given.noting(notice("assumed-unit", given.name, message))
    return given


def _require_texts(given: Annotations, *, length_will_do: bool) -> None:
    """Refuse a span whose document has no text, unless its number of tokens is known and will do."""
    for docid, line in given.spans.located().keys(("docid", "line")):
        document = given.by_docid.get(docid)
        has_length = document is not None and document.length is not None
        if text_of(document) is None and not (length_will_do and has_length):
            cause = f"this conversion needs the text of document {brief(docid)}."
            raise InputError(cause, no_text_remedy(), given.file_of(docid), line)


def _after_steps(given: Annotations, target: Target) -> Annotations:
    """The input with its spans prepared, and its regions in the same unit."""
    spans, notices = prepare(target)
    if regions := placed_regions(target):
        given = replace(given, documents=[replace(d, region=regions.get(d.docid)) for d in given.documents])
    return replace(given, spans=spans).noting(notices)


def _in_utf16(given: Annotations) -> Annotations:
    """An input whose spans count code points, with spans that count UTF-16 units."""

    def map_of(docid: str) -> OffsetMap:
        return from_code_points(text_of(given.by_docid.get(docid)) or "", "utf16")

    spans = given.spans.moved(moves_by_document(given.spans, given.docids, map_of))
    return replace(given, spans=spans, unit="utf16")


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
    new_rankings = {ranking: tuple(new.get(old, old) for old in ranking) for ranking in rankings}
    return replace(given, spans=spans.renamed("entity_id", new).renamed("candidates", new_rankings))


def _with_texts(given: Annotations, texts: Annotations) -> Annotations:
    given = without_addresses(given, texts)
    shared = shared_documents([given], texts)
    documents = [
        d.with_content(shared[d.docid].text, shared[d.docid].tokens, shared[d.docid].meta)
        for d in given.documents
    ]
    return replace(given, documents=documents or texts.documents)
