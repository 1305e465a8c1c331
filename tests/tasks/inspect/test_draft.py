"""The draft of a layout: it reads nothing as it is, and its first choices read the file."""

import json
import re
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nereval
from tests.helpers import FIXTURES

TEXT = "Ada left Oslo"
XML = """<all><name>Notes</name><notes><note><noteId>a</noteId><noteText>Ada left Oslo</noteText><marks>
<mark><text>Ada</text><startAt>0</startAt><kind>PER</kind></mark>
</marks></note></notes></all>"""
SHAPES = {
    "nested.jsonl": [
        {"doc_id": "a", "result": {"hits": [{"what": {"type": "PER"}, "range": {"from": "0", "to": "3"}}]}},
        {"doc_id": "b", "result": {}},
    ],
    "sections.jsonl": [
        {"id": "a", "parts": [{"offset": 0, "hits": [{"offset": 0, "len": 3, "cat": "PER"}]}]}
    ],
    "keyed.json": json.dumps(
        {"a": {"body": TEXT, "m": {"PER": [[0, 3]]}}, "b2": {"body": TEXT, "m": {}}, "c3": None}
    ),
    "strings.jsonl": [{"id": "a", "s": TEXT, "out": {"PER": ["Ada"], "LOC": []}}],
    "reply.jsonl": [
        {"id": "a", "s": TEXT, "gen": 'Sure!\n```json\n{"found": [{"w": "Ada", "k": "PER"}]}\n```'}
    ],
    "cell.csv": "key,body,stuff\na,Ada left Oslo,\"[(0, 3, 'PER')]\"\nb,Bob,[]\n",
    "rows.csv": "File,From,To,What\na,0,3,PER\n",
    "quoted.jsonl": [{"id": "a", "it's\x1b": [{"@Begin at": 0, 'End "at"': 3, "kind\n": "PER"}]}],
    "notes.xml": XML,
}


def draft_of(file):
    target = file.parent / "draft.toml"
    nereval.inspect(file, draft=target)
    return target.read_text(encoding="utf-8")


def with_first_choices(draft):
    """The layout of someone who takes the first line for each field."""
    lines, taken = [], set()
    for line in draft.split("\n"):
        if line.startswith("["):
            taken = set()
        choice = re.match(r'#(\w+) = (?!"\.\.\.)', line)
        is_taken = choice and choice[1] not in {*taken, "unit", "ends", "unless", "pattern"}
        lines.append(line[1:] if is_taken else line)
        if is_taken:
            taken.add(choice[1])
    return tomllib.loads("\n".join(lines))


@pytest.mark.parametrize("name", SHAPES)
def test_the_first_choices_read_the_file(write, name):
    file = write(name, SHAPES[name])
    gold = [{"docid": "a", "text": TEXT, "spans": [[0, 3, "PER"]]}]
    found = nereval.score(gold, file, pred_layout=with_first_choices(draft_of(file))).micro
    assert (found.tp, found.fp, found.fn) == (1, 0, 0)


@pytest.mark.parametrize("name", SHAPES)
def test_a_draft_reads_nothing_as_it_is(write, name):
    file = write(name, SHAPES[name])
    with pytest.raises(nereval.InputError, match="nothing says where a span is"):
        nereval.read(file, layout=tomllib.loads(draft_of(file)))


def test_lists_of_tags_need_no_spans_table(write):
    file = write("a.jsonl", [{"w": ["Ada", "left"], "y1": ["B-PER", "O"], "y2": ["O", "O"]}])
    draft = nereval.inspect(file).draft
    with pytest.raises(nereval.InputError, match="no tags"):
        nereval.read(file, layout=tomllib.loads(draft))
    assert '#tags = "y2"' in draft
    assert nereval.read(file, layout=with_first_choices(draft)).spans == [nereval.Span("0", 0, 1, "PER")]


def test_of_two_lists_neither_is_chosen():
    spans = [{"start": 0, "end": 3, "label": "PER"}]
    draft = nereval.inspect([{"left": spans, "right": spans}]).draft
    assert re.findall(r'^(#?)each = "(.*?)"', draft, re.MULTILINE) == [("#", "left[*]"), ("#", "right[*]")]


def test_a_type_may_be_a_level_up_and_a_group_is_no_record():
    draft = nereval.inspect(FIXTURES / "layouts" / "google-nl.jsonl").draft
    assert '\neach = "entities[*].mentions[*]"' in draft and '#type = "^type"' in draft
    assert "records" not in tomllib.loads(draft)


def test_a_file_without_spans_gets_a_draft_and_one_with_spans_does_not():
    empty = nereval.inspect([{"text": TEXT, "spans": []}])
    assert empty.readable and empty.draft and "inspect" not in empty.notices[0].message
    assert nereval.inspect([{"text": TEXT, "spans": [[0, 3, "PER"]]}]).draft is None


KEYS = st.sampled_from(
    ["start", "end", "text", "type", "id", "PER", "spans", "reply", "tags", "", "a b", "'\"\\\n"]
)
SCALARS = (
    st.none() | st.booleans() | st.integers(-1, 9) | st.sampled_from([0.5, "", "O", "7", "[1]", "{", TEXT])
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4)
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=5), min_size=1, max_size=3))
def test_any_records_are_shown_and_any_draft_is_toml_that_reads_nothing(records):
    found = nereval.inspect(records)
    assert found.paths[0].count == len(records) and "Paths" in str(found)
    if found.draft:
        with_first_choices(found.draft)
        with pytest.raises(ValueError, match=r"nothing says where a span is|no tags"):
            nereval.Layout(**tomllib.loads(found.draft))
