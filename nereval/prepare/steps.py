"""The steps from spans as they were read to spans that can be compared or written, in order."""

from nereval.model.notice import summed
from nereval.prepare import filters
from nereval.prepare.adjacent import merge_adjacent
from nereval.prepare.locate import locate_strings
from nereval.prepare.placing import join_at_line_breaks, place_offsets
from nereval.prepare.replies import settle_replies
from nereval.prepare.target import Prepared, Target
from nereval.prepare.whole_words import whole_words

STEPS = (
    place_offsets,
    join_at_line_breaks,
    settle_replies,
    # Before any filter, because a span that is filtered out still takes up its place in the text.
    locate_strings,
    filters.select_types,
    # Before the thresholds, so that a word's first piece decides whether all of it is kept.
    whole_words,
    filters.apply_thresholds,
    filters.resolve_ids,
    filters.drop_duplicates,
    merge_adjacent,
)


def prepare(target: Target) -> Prepared:
    """An input's spans after every step, with the steps' notices."""
    spans, notices = target.source.spans, []
    for step in STEPS:
        spans, found = step(spans, target)
        notices += found
    return spans, summed(notices)
