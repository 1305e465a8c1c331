"""Flat keys are ones that MLflow accepts."""

import posixpath
import re

from hypothesis import example, given
from hypothesis import strategies as st

import nereval
from nereval.model.flat import flat, with_accepted_keys

NAMES = st.lists(st.text("a./:& é", min_size=1, max_size=5) | st.text("ab", min_size=245, max_size=255))


def is_accepted(key):
    is_plain_path = posixpath.normpath(key) == key and key != "." and not key.startswith(("..", "/"))
    return len(key) <= 250 and is_plain_path and bool(re.fullmatch(r"[\w./: -]+", key))


@given(NAMES)
@example(["..a", "__a", "a" * 247, "a" * 247, "a" * 300, "a" * 301])
def test_no_value_is_lost(names):
    found = flat([((name, "f1"), index) for index, name in enumerate(names)], "")
    assert list(found.values()) == list(range(len(names)))
    assert all(map(is_accepted, found))


@given(NAMES)
@example(["a&", "a_", "a/", "a/b", "a:b", "a//b", "a/../b"])
def test_accepted_keys_stay(names):
    values = {f"f1_{name}": index for index, name in enumerate(names)}
    found = with_accepted_keys(values)
    assert list(found.values()) == list(values.values())
    assert all(map(is_accepted, found))
    assert all(found[key] == value for key, value in values.items() if is_accepted(key))


def test_the_keys_of_compute_metrics():
    metrics = nereval.compute_metrics(["O", "B-R&D", "B-a/b", "B-" + "x" * 300], per_type=True)
    found = metrics(([[1, 0, 3]], [[1, 2, 3]]))
    assert (found["f1_R_D"], found["f1_a/b"], len(found)) == (1, 0, 7)
    assert all(is_accepted(f"eval_{key}") for key in found)
