"""Set measures as SQL over one table of spans, for any engine that runs it.

The table has the columns side (0 for gold, 1 for the run), d, s, e, t, i, c and v: docid, start, end,
type, entity id, score and votes. Users' values only ever reach a query as bound parameters.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Protocol

from nereval.measures.measure import MEASURES, Measure, choose
from nereval.model.counts import Counts, total
from nereval.model.notice import MAX_PLACES, Notices
from nereval.model.problems import InputError
from nereval.model.span import Span, trusted_span
from nereval.model.values import to_type
from nereval.options.schema import flag_of
from nereval.prepare import filters
from nereval.prepare.context import Context
from nereval.prepare.ids import WIKIDATA_PATTERN

COLUMNS = {"docid": "d", "start": "s", "end": "e", "type": "t", "entity_id": "i", "score": "c", "votes": "v"}
_EXPRESSIBLE = frozenset(
    (
        *("input_format", "gold_format", "pred_format", "field", "gold_field", "pred_field"),
        *("gold_end", "pred_end", "pred_shift", "map_type", "only_type", "ignore_type"),
        *("nil", "no_default_nil", "strip_id_prefix", "map_ids", "min_score", "min_votes"),
    )
)
_OVER = {"all": "TRUE", "linked": "i IS NOT NULL", "nil": "i IS NULL"}


class UnsupportedError(InputError):
    """Something that only the Python engine can do."""

    def __init__(self, what: str, file: str | None = None) -> None:
        super().__init__(
            f"this engine cannot handle {what}.", "Use files or lists with --engine python.", file
        )


def require_expressible(context: Context, measures: dict[str, Measure], extras: dict[str, Any]) -> None:
    """Refuse what cannot be said in SQL, before anything is read."""
    for name in [
        *(context.options.given().keys() - _EXPRESSIBLE),
        *(n for n, value in extras.items() if value),
    ]:
        raise UnsupportedError(flag_of(name))
    for name, measure in measures.items():
        if measure.match != "exact":
            raise UnsupportedError(f"the measure {name}")


class Backend(Protocol):
    """A database that holds the spans, and the little in which its dialect differs."""

    table: str
    marker: str
    """What a named parameter starts with."""
    matches: str
    """The function that searches for a regular expression."""
    first_group: str

    def rows(self, sql: str, parameters: dict[str, Any]) -> list[tuple[Any, ...]]: ...

    def pairs(self, pairs: dict[str, str]) -> str:
        """Store a mapping as a table with the columns `k` and `w`, and return its name."""
        ...


@dataclass(frozen=True, slots=True)
class Tally:
    """A measure's counts."""

    micro: Counts
    per_type: dict[str | None, Counts]


class Scorer:
    """Generates and runs the queries."""

    def __init__(self, backend: Backend, context: Context, names: tuple[str, str]) -> None:
        self._backend, self._context, self._names = backend, context, names
        self._parameters: dict[str, Any] = {}
        self._distinct = False
        self._types: list[set[str | None]] | None = None
        profile = (
            f"SELECT side, t, count(*), count(i), count(c), count(v) FROM {backend.table} GROUP BY side, t"
        )
        self._profile = backend.rows(profile, {})
        self.fields = [self._fields(side) for side in (0, 1)]
        self._check_thresholds()
        self._spans = self._spans_clause()

    def _fields(self, side: int) -> frozenset[str] | None:
        rows = [row for row in self._profile if row[0] == side]
        present = {"type": any(to_type(row[1]) for row in rows), "entity_id": any(row[3] for row in rows)}
        return frozenset(name for name, found in present.items() if found) if rows else None

    def _check_thresholds(self) -> None:
        options = self._context.options
        run = [row for row in self._profile if row[0] == 1]
        if options.min_score is not None and run and not any(row[4] for row in run):
            raise filters.no_threshold("score", self._names[1])
        if options.min_votes is not None and self._profile and not any(row[5] for row in self._profile):
            raise filters.no_threshold("votes", self._names[0])

    def _bind(self, value: Any) -> str:
        name = f"p{len(self._parameters)}"
        self._parameters[name] = value
        return self._backend.marker + name

    def _among(self, column: str, values: Any) -> str:
        return f"{column} IN ({', '.join(map(self._bind, sorted(values)))})" if values else "FALSE"

    def _spans_clause(self) -> str:
        """The table after the type, id and threshold options, as the relation `spans`."""
        options, rules, backend = self._context.options, self._context.ids, self._backend
        fates = {row[1]: filters.scored_type(to_type(row[1]), options) for row in self._profile}
        renamed = "".join(
            f"WHEN t = {self._bind(old)} THEN {'NULL' if new is None else self._bind(new)} "
            for old, (kept, new) in fates.items()
            if kept and old != new
        )
        dropped = {old or "" for old, (kept, _) in fates.items() if not kept}
        conditions = ["NOT " + self._among("coalesce(t, '')", dropped)]
        if options.min_score is not None:
            conditions.append(f"(side = 0 OR c IS NULL OR c >= {self._bind(options.min_score)})")
        if options.min_votes is not None:
            conditions.append(f"(v IS NULL OR v >= {self._bind(options.min_votes)})")
        stripped = "".join(
            f"WHEN length(i) > {len(p)} AND substr(i, 1, {len(p)}) = {self._bind(p)} THEN substr(i, "
            f"{len(p) + 1}) "
            for p in rules.prefixes
        )
        bare = f"CASE {stripped}ELSE i END" if stripped else "i"
        bare = (
            f"regexp_replace({bare}, {self._bind(f'^(?:{WIKIDATA_PATTERN})$')}, "
            f"{self._bind(backend.first_group)})"
        )
        is_nil = [f"{backend.matches}(i, {self._bind(f'^(?:{pattern})$')})" for pattern in rules.nil_patterns]
        is_nil.append(self._among("i", rules.nil_ids))
        redirected = "SELECT * FROM bare"
        if rules.redirects:
            redirected = (
                "SELECT side, d, s, e, t, coalesce(w, "
                f"i) AS i FROM bare LEFT JOIN {backend.pairs(rules.redirects)} ON i = k"
            )
        return (
            "WITH bare AS (SELECT side, d, s, e, "
            f"{f'CASE {renamed}ELSE t END' if renamed else 't'} AS t, {bare} AS i"
            f" FROM {backend.table} WHERE {' AND '.join(conditions)}), redirected AS ({redirected}),"
            f" spans AS (SELECT side, d, s, e, t, CASE WHEN {' OR '.join(is_nil)} THEN NULL ELSE i END AS i"
            " FROM redirected) "
        )

    def _rows(self, query: str) -> list[tuple[Any, ...]]:
        return self._backend.rows(self._spans + query, self._parameters)

    def measures(self, names: Any, notices: Notices) -> dict[str, Measure]:
        """The measures to score, chosen as the Python engine chooses them."""
        return choose(names, list(zip(self._names, self.fields, strict=True)), notices)

    def tally(self, measure: Measure) -> Tally:
        """Group by the measure's key: a group with both sides in it is a correct item."""
        keys = ", ".join(COLUMNS[name] for name in measure.fields if name in COLUMNS)
        kind = "t" if measure.typed else "CAST(NULL AS STRING)"
        rows = self._rows(
            "SELECT t, count_if(sides = 3), count_if(sides > 1), count_if(sides <> 2) FROM"
            f" (SELECT {kind} AS t, bit_or(side + 1) AS sides FROM spans WHERE {_OVER[measure.over]}"
            f" GROUP BY {keys}) AS items GROUP BY t"
        )
        counts = {row[0]: Counts(*(int(value or 0) for value in row[1:])) for row in rows}
        micro = total(counts.values())
        if measure.over == "all":
            # As many items as rows means that no row is repeated, which saves a pass over the data.
            self._distinct |= micro.gold + micro.predicted == self._rows("SELECT count(*) FROM spans")[0][0]
            if measure.typed:
                self._types = [
                    {t for t, n in counts.items() if n.gold},
                    {t for t, n in counts.items() if n.predicted},
                ]
        return Tally(micro, counts if measure.typed else {})

    def linking(self) -> tuple[Counts, int]:
        """The mention counts, and how many found mentions have a right id."""
        linked = self._rows(
            "SELECT count(*) FROM (SELECT DISTINCT d, s, e FROM"
            " (SELECT d, s, e FROM spans GROUP BY d, s, e, i HAVING min(side) < max(side)) AS links) AS found"
        )
        return self.tally(MEASURES["mention"]).micro, int(linked[0][0])

    def report(self, notices: Notices) -> None:
        """The notices about duplicates and types. Call it after the measures."""
        repeated = (
            "(SELECT side, d, s, e, count(*) AS n FROM spans GROUP BY side, d, s, e, t, "
            "i HAVING count(*) > 1) AS r"
        )
        for side, count in (
            ()
            if self._distinct
            else sorted(self._rows(f"SELECT side, sum(n - 1) FROM {repeated} GROUP BY side"))
        ):
            places = self._rows(
                f"SELECT DISTINCT d, s, e FROM {repeated} WHERE side = {int(side)} ORDER BY d, s, "
                f"e LIMIT {MAX_PLACES}"
            )
            filters.report_duplicates(self._names[side], int(count), places, own := Notices())
            notices.extend(own)
        sizes: list[dict[str | None, int]] = [defaultdict(int), defaultdict(int)]
        if self._types and self._types[1] <= self._types[0]:
            sizes = [dict.fromkeys(kinds, 1) for kinds in self._types]
        else:
            for side, kind, count in self._rows(
                "SELECT side, t, count(*) FROM (SELECT DISTINCT * FROM spans) AS u GROUP BY side, t"
            ):
                sizes[side][kind] = int(count)
        filters.report_types(sizes[0], sizes[1], self._names[1], self._context.options, notices)

    def share_a_document(self) -> bool:
        """Whether any document has spans on both sides."""
        return bool(
            self._backend.rows(
                f"SELECT d FROM {self._backend.table} GROUP BY d HAVING min(side) < max(side) LIMIT 1", {}
            )
        )

    def first_spans(self, most: int) -> tuple[list[Span], list[Span]]:
        """Both sides' spans in the first documents, as a sample to diagnose."""
        sides: tuple[list[Span], list[Span]] = [], []
        last = f"(SELECT max(d) FROM (SELECT d FROM spans ORDER BY d LIMIT {most}))"
        for side, *values in self._rows(
            f"SELECT DISTINCT * FROM spans WHERE d <= {last} ORDER BY d, s LIMIT {most}"
        ):
            sides[side].append(trusted_span(*values))
        return sides
