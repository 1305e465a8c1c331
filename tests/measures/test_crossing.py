from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

import nereval
from tests.helpers import notices, spans


def crosses(a, b):
    return a.start < b.start < a.end < b.end or b.start < a.start < b.end < a.end


@given(st.sets(spans("a"), min_size=1, max_size=12))
def test_check_counts_every_crossing_pair(marked):
    expected = sum(crosses(a, b) for a, b in combinations(marked, 2))
    assert notices(nereval.check(list(marked))).get("overlapping-spans", 0) == expected


@given(st.lists(st.sets(spans("a"), min_size=1, max_size=5), min_size=3, max_size=3))
def test_merge_finds_every_conflict(work):
    merged = nereval.merge(dict(zip("xyz", map(list, work), strict=True)), min_votes=1, no_default_nil=True)
    voters = {span: {n for n, own in enumerate(work) if span in own} for span in set().union(*work)}

    def conflict(a, b):
        stacked = (a.start, a.end) == (b.start, b.end) and voters[a] != voters[b]
        return crosses(a, b) or stacked or (a.start < b.end and b.start < a.end and not voters[a] & voters[b])

    assert merged.conflicts == len(
        {span for pair in combinations(voters, 2) if conflict(*pair) for span in pair}
    )
