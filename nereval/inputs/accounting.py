"""Runs whose score would only show that their answers were not read, and options that change nothing."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from nereval.formats.replies.reader import named_strings
from nereval.model.annotations import Annotations
from nereval.model.arguments import flag_of
from nereval.model.columns import group_rows
from nereval.model.notice import Notice
from nereval.model.problems import InputError, listed
from nereval.model.span import EXTENT
from nereval.model.unread import Unread
from nereval.options.parsing import OTHER_TYPES
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.filters import changes_types, renaming_flags, rule_for


def refuse_unread_run(aligned: AlignedCorpora) -> None:
    """Refuse a run with an unread answer if nothing else was read, or if what was read is a copy of gold."""
    run = aligned.pred.whole
    unread = [found for found in run.provenance.suspects if found.is_answer]
    if not unread:
        return
    if not run.spans:
        cause = f"no span was read, and {listed(found.key for found in unread)} could hold the run's answers."
        empty = "If the run really found nothing"
    elif _is_copy_of_gold(aligned) and (
        unread := [found for found in unread if _says_otherwise(found, aligned)]
    ):
        cause = f"what was read equals gold, and {listed(found.key for found in unread)} says something else."
        empty = "If what was read is the run's answer"
    else:
        return
    fields = run.provenance.fields
    read = next((name for name in ("tags", "spans", unread[0].field) if name in fields), None)
    settled = f"pass --pred-field {shlex.quote(f'{read}={fields[read]}')}" if read else "leave that key out"
    raise InputError(cause, f"{unread[0].remedy('pred_field')} {empty}, {settled}.", run.name)


def _is_copy_of_gold(aligned: AlignedCorpora) -> bool:
    """Whether the run has gold's spans in the documents that it has. A run may be of only some."""
    gold, run = aligned.gold.spans.in_documents(aligned.pred.source.docids), aligned.pred.spans
    fields = (*EXTENT, *sorted((aligned.gold.fields or frozenset()) & (aligned.pred.fields or frozenset())))
    return bool(run) and gold.index(fields).keys() == run.index(fields).keys()


def _says_otherwise(found: Unread, aligned: AlignedCorpora) -> bool:
    if found.differs or not found.said:
        return found.differs
    source = aligned.pred.source
    spans, rows = source.spans, group_rows(source.spans.docid)
    texts = aligned.surfaces(spans) if source.unit == aligned.unit else spans.text
    for docid, value in found.said.items():
        tags = (document := source.by_docid.get(docid)) and document.tags
        if document is None or (tags and list(tags) == (value.split() if isinstance(value, str) else value)):
            continue
        read = {(texts[row], spans.type[row]) for row in rows.get(docid, ())}
        if named_strings(value) != read and not (
            found.field == "types" and _is_share_of(value, found.key, read)
        ):
            return True
    return False


def _is_share_of(strings: Any, kind: str, read: set[tuple[str | None, str | None]]) -> bool:
    return named_strings(strings, kind) == {pair for pair in read if pair[1] == kind}


def unused_options(
    settings: Settings, types: Mapping[str, Collection[str | None]], ids: Iterable[str]
) -> list[Notice]:
    """A notice for each renaming, type and prefix that meets no span. `types` are by the inputs' role."""
    used, renamed = set(), set()
    for role, kind in ((role, kind) for role, kinds in types.items() for kind in kinds if kind):
        for name in renaming_flags(role):
            used.add((name, old := rule_for(kind, getattr(settings, name))))
            kind = getattr(settings, name).get(old, kind)
        renamed.add(kind)
    known = (
        f"The types are {listed(sorted({k for kinds in types.values() for k in kinds if k})) or 'missing'}."
    )
    unused = [
        (f"{flag_of(name)} {old}={new}", known)
        for name in renaming_flags("only")
        for old, new in getattr(settings, name).items()
        if (name, old) not in used
    ]
    for kind, least in settings.min_score.items() if isinstance(settings.min_score, dict) else ():
        unused += [] if kind in (*renamed, OTHER_TYPES) else [(f"--min-score {kind}={least:g}", known)]
    for kind in settings.ignore_type:
        repeat = " Repeat the flag for each type." if "," in kind else ""
        unused += [] if kind in renamed else [(f"--ignore-type {kind}", known + repeat)]
    if settings.strip_id_prefix:
        whole = "\n".join(["", *ids])
        parts = whole + re.sub(r"[|,;]\s*", "\n", whole)
        lacking = [prefix for prefix in settings.strip_id_prefix if f"\n{prefix}" not in parts]
        unused += [(f"--strip-id-prefix {prefix}", "No id starts with it.") for prefix in lacking]
    return [Notice("unused-option", f"{flag} changed nothing. {why}") for flag, why in unused]


def unused_in(settings: Settings, inputs: Sequence[Annotations], *, gold_first: bool = False) -> list[Notice]:
    """`unused_options` over decoded inputs."""
    if not (changes_types(settings) or settings.strip_id_prefix or isinstance(settings.min_score, dict)):
        return []
    by_role = {"gold": inputs[:1], "pred": inputs[1:]} if gold_first else {"only": inputs}
    types = {role: set().union(*(given.spans.type for given in own)) for role, own in by_role.items()}
    written = (chain(given.spans.entity_id, *filter(None, given.spans.candidates)) for given in inputs)
    return unused_options(settings, types, set(filter(None, chain(*written))))


def unused_throughout(parts: Sequence[Sequence[Notice]]) -> Iterator[Notice]:
    """Of the notices of several batches or splits, those of the options that changed nothing in any."""
    flags = [
        {found.message.partition(" changed")[0]: found for found in part if found.code == "unused-option"}
        for part in parts
    ]
    return (
        found for flag, found in (flags[0] if flags else {}).items() if all(flag in other for other in flags)
    )
