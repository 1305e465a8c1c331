"""Options that have nothing to act on in the inputs, and so change nothing."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, by_interface
from nereval.model.notice import Notice, option_of, unused_option
from nereval.model.problems import listed
from nereval.options.parsing import OTHER_TYPES
from nereval.options.settings import Settings
from nereval.prepare.filters import changes_types, rule_for
from nereval.prepare.ids import IdRules
from nereval.prepare.target import Context

_NO_TAGS = "It is for tags, and {} has none."
_ID_OPTIONS = frozenset({"strip_id_prefix", "nil", "map_ids", "no_default_nil", "wikipedia_titles"})


def unused_in(context: Context, inputs: Sequence[Annotations], *, golds: int = 0) -> list[Notice]:
    """A notice for each option that decoded inputs give nothing to do. The first `golds` are gold."""
    settings = context.settings
    by_role = {"gold": inputs[:golds], "pred": inputs[golds:]} if golds else {"only": inputs}
    notices = []
    if changes_types(settings) or isinstance(settings.min_score, dict):
        types = {role: set().union(*(given.spans.type for given in own)) for role, own in by_role.items()}
        notices += unused_for_types(settings, types)
    if not _ID_OPTIONS.isdisjoint(settings.given()):
        notices += unused_for_ids(
            context, set().union(*map(_ids_in, inputs)), _rules_for(context.ids, inputs)
        )
    notices += _unused_for_tags(settings, inputs)
    for side in ("gold", "pred"):
        notices += _unused_for_one_side(settings, side, by_role.get(side, inputs))
    if settings.occurrences != "first" and not any(given.spans.unlocated for given in inputs):
        notices.append(unused_option(Argument("occurrences", "all"), "No input has strings to locate."))
    if settings.pair_by == "text" and len(inputs) == 1 and context.texts is None:
        notices.append(unused_option(Argument("pair_by", "text"), "There is no other input to pair with."))
    if settings.whole_words and all(_tags_the_tokens_of(inputs[0], given) for given in inputs):
        notices.append(unused_option(Argument("whole_words", True), "Tags are for whole words already."))
    return notices


def _tags_the_tokens_of(gold: Annotations, given: Annotations) -> bool:
    shared = (d for d in given.documents if d.tokens and d.docid in gold.by_docid)
    return given.from_tags and all(d.tokens == gold.by_docid[d.docid].tokens for d in shared)


def unused_for_types(settings: Settings, types: Mapping[str, Collection[str | None]]) -> list[Notice]:
    """A notice for each renaming, threshold and exclusion that meets no type. `types` are by role."""
    written = {kind for kinds in types.values() for kind in kinds if kind}
    known = f"The types are {listed(sorted(written)) or 'missing'}."
    used_rules, renamed = _apply_renamings(settings, types)
    return [
        *(unused_option(rule, known) for rule in _unused_renamings(settings, used_rules)),
        *_unused_types(settings, renamed, known),
    ]


def unused_for_ids(context: Context, ids: Collection[str], rules: IdRules) -> list[Notice]:
    """A notice for each prefix, map and NIL id that meets none of the ids, which are as they were written."""
    settings = context.settings
    notices = list(_unused_prefixes(settings.strip_id_prefix, ids))
    if settings.map_ids is not None and not any(map(rules.is_redirected, ids)):
        notices.append(unused_option(Argument("map_ids"), "No span has an id that it maps."))
    met = rules.nil_ids_among(ids)
    for nil in settings.nil:
        if rules.bare(nil) not in met:
            notices.append(unused_option(Argument("nil", nil), "No span has that id."))
    if settings.no_default_nil and not ids:
        notices.append(unused_option(Argument("no_default_nil", True), "No span has an id."))
    as_written = replace(rules, titles=False)
    if settings.wikipedia_titles and all(rules.bare(own) == as_written.bare(own) for own in ids):
        notices.append(unused_option(Argument("wikipedia_titles", True), "No id has another spelling."))
    return notices


def without_used_on(
    ids: Iterable[str | None], context: Context, rules: IdRules, notices: Iterable[Notice]
) -> Iterator[Notice]:
    """The notices, less those that call an option unused which acts on some further ids."""
    written = set() if _ID_OPTIONS.isdisjoint(context.settings.given()) else set(filter(None, ids))
    still_unused = list(map(option_of, unused_for_ids(context, written, rules)))
    for found in notices:
        option = option_of(found)
        if option is None or option.option not in _ID_OPTIONS or option in still_unused:
            yield found


def _ids_in(given: Annotations) -> set[str]:
    spans = given.spans
    links = (ranking for document in given.documents for ranking in document.links or ())
    labels = (label.entity_id for document in given.documents for label in document.labels)
    return set(filter(None, chain(spans.entity_id, labels, *filter(None, spans.candidates), *links)))


def _rules_for(rules: IdRules, inputs: Sequence[Annotations]) -> IdRules:
    return rules.for_format(None, composite=any(given.provenance.composite_ids for given in inputs))


def _unused_for_tags(settings: Settings, inputs: Sequence[Annotations]) -> Iterator[Notice]:
    labels = set().union(*(given.provenance.mapped_labels for given in inputs))
    for old, new in settings.map_tag.items():
        if old not in labels:
            yield unused_option(Argument("map_tag", {old: new}), "No token has that label.")
    if any(given.from_tags for given in inputs):
        return
    # A pipeline's word pieces become spans, and have labels all the same.
    if settings.tag_names and not any(given.provenance.has_labels for given in inputs):
        yield unused_option(Argument("tag_names"), _NO_TAGS.format("the input"))
    if settings.scheme:
        yield unused_option(Argument("scheme", settings.scheme), _NO_TAGS.format("the input"))
    if settings.repair != "conlleval":
        yield unused_option(Argument("repair", settings.repair), _NO_TAGS.format("the input"))


def _unused_for_one_side(settings: Settings, side: str, inputs: Sequence[Annotations]) -> Iterator[Notice]:
    is_gold = side == "gold"
    scheme = settings.gold_scheme if is_gold else settings.pred_scheme
    if scheme and not any(given.from_tags for given in inputs):
        yield unused_option(Argument(f"{side}_scheme", scheme), _NO_TAGS.format("that side"))
    if inputs and all(given.from_tags for given in inputs):
        why = "Tags have no offsets: their spans count whole tokens."
        if (settings.gold_end if is_gold else settings.pred_end) == "inclusive":
            yield unused_option(Argument(f"{side}_end", "inclusive"), why)
        unit = settings.gold_offsets if is_gold else settings.pred_offsets
        if unit not in (None, "token"):
            yield unused_option(Argument(f"{side}_offsets", unit), why)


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


def unused_throughout(parts: Sequence[Sequence[Notice]]) -> Iterator[Notice]:
    """Of the notices of several batches or splits, those of the options that changed nothing in any."""
    if not parts:
        return
    first, *others = ([found for found in part if found.code == "unused-option"] for part in parts)
    for found in first:
        if all(option_of(found) in map(option_of, other) for other in others):
            yield found
