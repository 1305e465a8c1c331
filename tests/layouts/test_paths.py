import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nereval.layouts.paths import Each, Path, Place, parse_path


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("a.b-c_1", Path(("a", "b-c_1"))),
        ('"Begin Offset"."a.b"', Path(("Begin Offset", "a.b"))),
        (r'"say \"hi\" \\"', Path(('say "hi" \\',))),
        ('""', Path(("",))),
        ("größe[0][12]", Path(("größe", 0, 12))),
        ("0", Path(("0",))),
        (".*[*]", Path((Each.VALUE, Each.ITEM))),
        ("[*].a.*.b?", Path((Each.ITEM, "a", Each.VALUE, "b"), optional=True)),
        (".", Path()),
        ("^.", Path(ups=1)),
        ("^^[1]", Path((1,), ups=2)),
        ("^@key", Path(ups=1, place=Place.KEY)),
        ("@file", Path(place=Place.FILE)),
    ],
)
def test_a_path(text, path):
    assert parse_path(text) == path


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "empty"),
        ("Begin Offset", "double quotes"),
        ("@URI", "double quotes"),
        ("a.@key", "double quotes"),
        ('"open', "double quotes"),
        ("a..b", "double quotes"),
        ("a[0]b", "double quotes"),
        ("a[]", r"each item as \[\*\]"),
        ("a[-1]", r"written as \[0\]"),
        ("*", r"write \[\*\]"),
        (".a", "no dot"),
        ("a?.b", "very end"),
    ],
)
def test_what_is_no_path_says_why(text, why):
    with pytest.raises(ValueError, match=why):
        parse_path(text)


steps = st.one_of(st.text(max_size=4), st.integers(0, 99), st.sampled_from(Each))


@settings(max_examples=300)
@given(st.lists(steps, max_size=5), st.integers(0, 3), st.booleans())
def test_any_path_reads_back_from_its_spelling(steps, ups, optional):
    path = Path(tuple(steps), ups, optional=optional)
    assert parse_path(str(path)) == path


@settings(max_examples=1000)
@given(
    st.lists(st.sampled_from([*'ab0-_.[]*^?"\\ \n@é', "@key", "[*]", ".*", "[1]"]), max_size=8).map("".join)
)
def test_any_text_is_a_path_that_spells_itself_or_is_refused(text):
    try:
        path = parse_path(text)
    except ValueError as error:
        assert str(error)
    else:
        assert parse_path(str(path)) == path
