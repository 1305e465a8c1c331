"""Runs whose score would only show that their answers were not read, and options that change nothing."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from nereval.formats.replies.reader import named_strings
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, by_interface
from nereval.model.columns import group_rows
from nereval.model.document import Document
from nereval.model.notice import Notice, option_of, unused_option
from nereval.model.problems import InputError, listed
from nereval.model.span import EXTENT
from nereval.model.unread import Unread
from nereval.options.parsing import OTHER_TYPES
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.filters import changes_types, rule_for


def refuse_unread_run(aligned: AlignedCorpora) -> None:
    """Refuse a run with an unread answer if nothing else was read, or if what was read is a copy of gold."""
    run = aligned.pred.whole
    unread = [found for found in run.provenance.suspects if found.is_answer]
    # A layout states which key holds the answer.
    if not unread or run.provenance.layout:
        return
    if not run.spans:
        cause = f"no span was read, and {listed(found.key for found in unread)} could hold the run's answers."
        raise _unread_answer(run, unread[0], cause, "If the run really found nothing")
    if not _is_copy_of_gold(aligned):
        return
    if differing := [found for found in unread if _says_otherwise(found, aligned)]:
        cause = (
            f"what was read equals gold, and {listed(found.key for found in differing)} says something else."
        )
        raise _unread_answer(run, differing[0], cause, "If what was read is the run's answer")


def _unread_answer(run: Annotations, unread: Unread, cause: str, if_rightly_read: str) -> InputError:
    """The error, with two remedies: to read the key, or to confirm that it is rightly left unread."""
    fields = run.provenance.fields
    read = next((name for name in ("tags", "spans", unread.field) if name in fields), None)
    confirm = f"pass {Argument('pred_field', {read: fields[read]})}" if read else "leave that key out"
    return InputError(cause, f"{unread.remedy('pred_field')} {if_rightly_read}, {confirm}.", run.name)


def _is_copy_of_gold(aligned: AlignedCorpora) -> bool:
    """Whether the run has gold's spans in the documents that it has. A run may be of only some."""
    gold, run = aligned.gold.spans.in_documents(aligned.pred.source.docids), aligned.pred.spans
    shared_fields = set(aligned.gold.fields or ()).intersection(aligned.pred.fields or ())
    fields = (*EXTENT, *sorted(shared_fields))
    return bool(run) and gold.index(fields).keys() == run.index(fields).keys()


def _says_otherwise(found: Unread, aligned: AlignedCorpora) -> bool:
    """Whether, in any document, an unread key names other entities than those that were read."""
    if found.differs or not found.said:
        return found.differs
    source = aligned.pred.source
    spans, rows = source.spans, group_rows(source.spans.docid)
    texts = aligned.surfaces(spans) if source.unit == aligned.unit else spans.text
    for docid, value in found.said.items():
        document = source.by_docid.get(docid)
        if document is None or _repeats_tags(value, document):
            continue
        read = {(texts[row], spans.type[row]) for row in rows.get(docid, ())}
        if not _names_the_same(found, value, read):
            return True
    return False


def _repeats_tags(value: object, document: Document) -> bool:
    tags = value.split() if isinstance(value, str) else value
    return bool(document.tags) and list(document.tags or ()) == tags


def _names_the_same(found: Unread, value: object, read: set[tuple[str | None, str | None]]) -> bool:
    """Whether a value names the strings that were read, or, under a type's name, those of that type."""
    if named_strings(value) == read:
        return True
    of_its_type = {(string, kind) for string, kind in read if kind == found.key}
    return found.field == "types" and named_strings(value, found.key) == of_its_type


def unused_options(
    settings: Settings, types: Mapping[str, Collection[str | None]], ids: Iterable[str]
) -> list[Notice]:
    """A notice for each renaming, type and prefix that meets no span. `types` are by the inputs' role."""
    written = {kind for kinds in types.values() for kind in kinds if kind}
    known = f"The types are {listed(sorted(written)) or 'missing'}."
    used_rules, renamed = _apply_renamings(settings, types)
    return [
        *(unused_option(rule, known) for rule in _unused_renamings(settings, used_rules)),
        *_unused_types(settings, renamed, known),
        *_unused_prefixes(settings.strip_id_prefix, ids),
    ]


def _apply_renamings(
    settings: Settings, types: Mapping[str, Collection[str | None]]
) -> tuple[set[tuple[str, str]], set[str]]:
    """The rules that rename some type, each as its option and its old name; and the types after them."""
    used_rules, renamed = set(), set()
    for role, kinds in types.items():
        for kind in filter(None, kinds):
            for option, renamings in settings.renamings(role).items():
                old = rule_for(kind, renamings)
                if old is not None:
                    used_rules.add((option, old))
                    kind = renamings[old]
            renamed.add(kind)
    return used_rules, renamed


def _unused_renamings(settings: Settings, used_rules: set[tuple[str, str]]) -> Iterator[Argument]:
    for option, renamings in settings.renamings("only").items():
        for old, new in renamings.items():
            if (option, old) not in used_rules:
                yield Argument(option, {old: new})


def _unused_types(settings: Settings, types: set[str], known: str) -> Iterator[Notice]:
    """The notices for thresholds and exclusions of types that no span has."""
    if isinstance(settings.min_score, dict):
        for kind, least in settings.min_score.items():
            if kind not in types and kind != OTHER_TYPES:
                as_typed = int(least) if least.is_integer() else least
                yield unused_option(Argument("min_score", {kind: as_typed}), known)
    for kind in settings.ignore_type:
        if kind not in types:
            several = by_interface(
                shell="Repeat the flag for each type.", python="Pass several types as a list."
            )
            hint = f" {several}" if "," in kind else ""
            yield unused_option(Argument("ignore_type", kind), known + hint)


def _unused_prefixes(prefixes: Sequence[str], ids: Iterable[str]) -> Iterator[Notice]:
    if not prefixes:
        return
    # With each id, and each part of a composite one, on a line, one search tries a prefix on all of them.
    lines = "\n".join(["", *ids])
    lines += re.sub(r"[|,;]\s*", "\n", lines)
    for prefix in prefixes:
        if f"\n{prefix}" not in lines:
            yield unused_option(Argument("strip_id_prefix", prefix), "No id starts with it.")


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
    if not parts:
        return
    first, *others = ([found for found in part if found.code == "unused-option"] for part in parts)
    for found in first:
        if all(option_of(found) in map(option_of, other) for other in others):
            yield found
