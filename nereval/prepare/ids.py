"""When two entity ids are the same, and when an id means "not in the knowledge base"."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any
from urllib.parse import unquote

from nereval.model.arguments import Argument
from nereval.model.problems import InputError, brief
from nereval.options.settings import Settings

# These patterns also run in the SQL engines, so they keep to what RE2 and Java share with Python.
NIL_PATTERN = r"NIL(?:[0-9]*|[_-].+)|<NIL>|<NO_MAPPING>|--NME--|NOT FOUND|NOT_FOUND|AMBIGUOUS|http://aksw\.org/notInWiki/.*"
WIKIDATA_PATTERN = (
    r"(?:wd:|[Ww]iki[Dd]ata:|<?(?:https?://)?(?:www\.|m\.)?wikidata\.org/(?:wiki|entity)/)(Q[0-9]+)/?>?"
)

MISSING_VALUES = (
    "NA",
    "N/A",
    "#N/A",
    "<NA>",
    "nan",
    "NaN",
    "None",
    "none",
    "null",
    "NULL",
    "-1",
    "nil",
    "[NIL]",
)
"""What R, pandas, spreadsheets and other tools write for no value. Each may also be an entity."""

_SEPARATOR = re.compile("[|,;]")
# A sequence variant's parts, as in c|SUB|A|12|G, are positional.
_VARIANT = re.compile(r"\|(?:SUB|DEL|INS|INDEL|DELINS|DUP|FS|Allele)\|")
_wikidata = re.compile(WIKIDATA_PATTERN).fullmatch
_wikipedia = re.compile(
    r"<?(?:https?://)?(?:[\w-]+\.)*(?:wikipedia\.org/wiki|dbpedia\.org/(?:resource|page))/(.+?)>?"
).fullmatch


def wikipedia_title(entity_id: str) -> str:
    """The one spelling of a title. Another site's address, and a word such as `nan`, stay as they are.

    >>> wikipedia_title("https://en.wikipedia.org/wiki/Bath%2C_Somerset"), wikipedia_title("iPod Touch")
    ('Bath,_Somerset', 'IPod_Touch')
    """
    found = _wikipedia(entity_id)
    if not found and ("://" in entity_id or entity_id in MISSING_VALUES):
        return entity_id
    title = found[1] if found else entity_id
    # A percent sign that starts no UTF-8 is part of the title.
    with suppress(UnicodeDecodeError):
        title = unquote(title, errors="strict")
    first = title[:1].upper()
    # The capital of ß is SS, which is another title.
    if len(first) == 1:
        title = first + title[1:]
    return title.replace(" ", "_")


def _final_ids(redirects: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each redirected id, the one at the end of its chain of redirects."""
    steps: dict[str, str] = {}
    for old, new in redirects:
        if old != new and steps.setdefault(old, new) != new:
            cause = f"{Argument('map_ids')} sends {brief(old)} to two ids."
            raise InputError(cause, "Keep one redirect for each id.")
    for old in steps:
        passed = {old}
        new = steps[old]
        while new in steps:
            if new in passed:
                raise InputError(
                    f"{Argument('map_ids')} sends {brief(old)} in a circle.", "Remove one redirect."
                )
            passed.add(new)
            new = steps[new]
        steps.update(dict.fromkeys(passed, new))
    return steps


@dataclass(frozen=True, slots=True)
class IdRules:
    """The steps from an id as written to the id that is compared: prefix, URL, title, redirect, NIL."""

    prefixes: tuple[str, ...] = ()
    redirects: dict[str, str] = field(default_factory=dict)
    nil_ids: frozenset[str] = frozenset()
    nil_patterns: tuple[str, ...] = (NIL_PATTERN,)
    composite: bool = False
    titles: bool = False

    def __setstate__(self, state: list[Any]) -> None:
        """A field that a pickle from an earlier release lacks takes its default."""
        IdRules.__init__(self, *state)

    @classmethod
    def of(cls, settings: Settings, redirects: Iterable[tuple[str, str]] = ()) -> "IdRules":
        """The rules that the options ask for. Chains of redirects are followed to their end."""
        prefixes = tuple(sorted(settings.strip_id_prefix, key=len, reverse=True))
        bare = cls(prefixes, titles=settings.wikipedia_titles).bare
        final = _final_ids((bare(old), bare(new)) for old, new in redirects)
        patterns = () if settings.no_default_nil else (NIL_PATTERN,)
        return cls(
            prefixes, final, frozenset(map(bare, settings.nil)), patterns, titles=settings.wikipedia_titles
        )

    def for_format(self, nil_pattern: str | None, *, composite: bool) -> "IdRules":
        """These rules with a format's own conventions added."""
        patterns = (*self.nil_patterns, nil_pattern) if nil_pattern else self.nil_patterns
        return replace(self, nil_patterns=patterns, composite=composite)

    def bare(self, entity_id: str) -> str:
        """The id without its prefix or Wikidata URL, and as a title if ids are titles."""
        prefix = next((prefix for prefix in self.prefixes if entity_id.startswith(prefix)), "")
        entity_id = entity_id[len(prefix) :] or entity_id
        if found := _wikidata(entity_id):
            return found[1]
        return wikipedia_title(entity_id) if self.titles and not self._is_nil(entity_id) else entity_id

    def _is_nil(self, entity_id: str) -> bool:
        return entity_id in self.nil_ids or any(re.fullmatch(p, entity_id) for p in self.nil_patterns)

    def _of_one_database(self, entity_id: str) -> str:
        """Of ids from several databases, as brat gives them, the one with a prefix that is stripped."""
        parts = entity_id.split("|")
        picked = [part for part in parts if part.startswith(self.prefixes)]
        return picked[0] if len(picked) == 1 and all(":" in part for part in parts) else entity_id

    def resolve(self, entity_id: str) -> str | None:
        """The id that is compared, or None for NIL."""
        if self.prefixes and "|" in entity_id and not self.composite:
            entity_id = self._of_one_database(entity_id)
        if self.composite and _SEPARATOR.search(entity_id) and not _VARIANT.search(entity_id):
            return self._resolve_set(entity_id)
        entity_id = self.bare(entity_id)
        entity_id = self.redirects.get(entity_id, entity_id)
        return None if self._is_nil(entity_id) else entity_id

    def _resolve_set(self, composite_id: str) -> str | None:
        """A composite id with its parts resolved and sorted. It is NIL if all of them are."""
        parts = {self.resolve(part.strip()) for part in _SEPARATOR.split(composite_id) if part.strip()}
        if parts <= {None}:
            return None
        return "|".join(sorted(part or "NIL" for part in parts))

    def is_redirected(self, entity_id: str) -> bool:
        """Whether `--map-ids` changes what an id is compared as."""
        if not self.composite and "|" not in entity_id and self.bare(entity_id) not in self.redirects:
            return False
        return self.resolve(entity_id) != replace(self, redirects={}).resolve(entity_id)

    def nil_ids_among(self, ids: Iterable[str]) -> set[str]:
        """Those of `--nil`'s ids that some ids, or their parts, come to."""
        if not self.nil_ids:
            return set()
        keeping = replace(self, nil_ids=frozenset(), nil_patterns=())
        resolved = {keeping.resolve(entity_id) or "" for entity_id in ids}
        return set(self.nil_ids).intersection(chain(resolved, *(whole.split("|") for whole in resolved)))

    def count_redirected(self, ids: Iterable[str | None]) -> int | None:
        """How many of a column's ids `--map-ids` changes, or None without it."""
        if not self.redirects:
            return None
        return sum(
            size for entity_id, size in Counter(ids).items() if entity_id and self.is_redirected(entity_id)
        )

    def changes(self, ids: Iterable[str | None]) -> dict[str, str | None]:
        """Those of the ids that resolve to something else."""
        if self.prefixes or self.composite or self.titles or self.redirects or self.nil_ids:
            suspects: Iterable[str] = set(filter(None, ids))
        else:
            # No pattern matches an id that starts with Q, which spares millions of Wikidata's a match.
            others = {written for written in ids if written and written[0] != "Q"}
            suspects = filter(re.compile("|".join((WIKIDATA_PATTERN, *self.nil_patterns))).fullmatch, others)
        return {old: new for old in suspects if (new := self.resolve(old)) != old}

    def portable_changes(self, ids: Iterable[str | None]) -> dict[str, str | None]:
        """For writing: only the changes that the usual rules, which every reader applies, would not make."""
        usual, changes = IdRules(), self.changes(ids)
        return {old: new or "NIL" for old, new in changes.items() if new != usual.resolve(old)}
