"""Write a corpus in another format, or say what that format cannot hold."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any, Unpack

from nereval import tags
from nereval.files.output import plain_name, refuse_overwrite, write_files
from nereval.formats.format import Writer
from nereval.formats.registry import FORMATS
from nereval.inputs.accounting import unused_in
from nereval.inputs.context import open_context
from nereval.inputs.signature import Signature, digest_of
from nereval.inputs.single import read_single
from nereval.model.annotations import Annotations, Tagging, Unit
from nereval.model.document import text_of
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief, choice
from nereval.model.result import Input
from nereval.model.runtime import entry_point
from nereval.model.values import many
from nereval.options.schema import FILE_OPTIONS, Options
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
from nereval.tasks.convert.losses import DROPPABLE, fitted
from nereval.tasks.convert.result import Converted
from nereval.tasks.convert.tagging import tagged

WRITERS = {name: found.writer for name, found in FORMATS.items() if found.writer}
_BY_SUFFIX = {".jsonl": "jsonl", ".conll": "conll", ".csv": "csv"}


def format_for(target: str | os.PathLike[str] | None, to: str | None) -> str:
    """The format that was named, or else that of the target's extension."""
    to = to or _BY_SUFFIX.get(plain_name(target or "x").suffix.lower())
    if to is None:
        raise InputError("the format to write is not given.", f"Pass --to with one of: {', '.join(WRITERS)}.")
    return to


@entry_point
def convert(
    source: Any,
    target: str | os.PathLike[str] | None = None,
    *,
    to: str | None = None,
    to_scheme: str | None = None,
    drop: str | Iterable[str] | None = None,
    **options: Unpack[Options],
) -> Converted:
    """Convert an input, and write it to `target` if there is one.

    An annotation that the format cannot hold is an error, unless `drop` names it.

    >>> print(convert([{"text": "Ada sang", "spans": [[0, 3, "PER"]]}], to="conll").content.split())
    ['Ada', 'B-PER', 'sang', 'O']
    """
    to = format_for(target, to)
    writer, scheme = choice("format to write", to, WRITERS), tags.to_scheme(to_scheme) or "BIO"
    dropped = {name for name in many(drop) if choice("thing to drop", name, DROPPABLE)}
    refuse_overwrite([target], [source, *map(options.get, FILE_OPTIONS)])
    context = open_context(options, source)
    as_read, whole = read_single(source, context)
    given = whole.noting(unused_in(context.settings, [whole]))
    if any(document.links for document in given.documents):
        # Tags cannot hold the links, so the spans stand for both.
        given = replace(
            given, documents=[replace(d, tags=None, links=None) for d in given.documents], tagging=Tagging()
        )
    try:
        given, unit = _prepared(given, context, writer.unit)
        given = fitted(_with_nil_of(writer, given, context), writer, to, dropped)
        if writer.unit == "token" or (given.from_tags and "tokens" in writer.holds):
            given = tagged(given, scheme)
        content = "".join(line + "\n" for line in writer.lines(given))
    except InputError as error:
        raise error.at(given.name) from None
    if target is not None:
        write_files({target: content})
    return Converted(
        signature=str(Signature.of(context, [digest_of(as_read)], to=to, drop=sorted(dropped))),
        notices=[*context.notices, *given.notices],
        inputs=context.with_texts([Input.of("input", whole, unit)]),
        format=to,
        documents=len(given.docids),
        spans=len(given.spans.located()),
        content=content,
    )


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
