"""A layout that is written as TOML reads back the same."""

import pytest

from nereval import Layout
from nereval.layouts.bundled import bundled_names
from nereval.layouts.loading import layout_of_text, load_layout
from nereval.layouts.model import DocumentTable, SpansTable
from nereval.layouts.toml_text import _COMMENTS, toml_text


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_layout_reads_back(name):
    layout = load_layout(name).layout
    assert layout_of_text(toml_text(layout), name).layout == layout


@pytest.mark.parametrize("key", ["Begin Offset", "it's", "a.b", "é\n#", "\x7f\x1b", "meta", ""])
def test_any_key_stays_text(key):
    path = f'"{key}"'
    spans = {"text": {"first": [path, "b"]}, "unless": {path: [key, True]}}
    layout = Layout(document={"docid": [path, {"value": key}], "meta": {key: path}}, spans=[spans, spans])
    assert layout_of_text(toml_text(layout, {"": f"{key}\nunit = 1"}), "x").layout == layout


def test_every_key_has_a_comment():
    keys = {
        *Layout.model_fields,
        *(f"document.{name}" for name in DocumentTable.model_fields),
        *(f"spans.{name}" for name in SpansTable.model_fields),
    }
    assert keys - _COMMENTS.keys() == {"version", "document", "spans"}
