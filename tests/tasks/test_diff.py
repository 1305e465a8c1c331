"""What changed between two versions of a corpus."""

import json
import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nereval
from nereval import InputError
from nereval.render.forms import FORMS
from nereval.tasks.diff import edits
from tests.helpers import FIXTURES, conll, counts, notices


def document(marked, docid="d"):
    """`[Ada:PER] left` as a document line. A third part is the entity id."""
    first, *parts = marked.split("[")
    text, spans = first, []
    for part in parts:
        inside, _, after = part.partition("]")
        string, kind, *entity = inside.split(":")
        span = {"start": len(text), "end": len(text) + len(string), "type": kind}
        spans.append(span | ({"entity_id": entity[0]} if entity else {}))
        text += string + after
    return {"id": docid, "text": text, "spans": spans}


def tagged(*sentences):
    rows = ([word.partition("/") for word in sentence.split()] for sentence in sentences)
    return [{"tokens": [w for w, _, _ in row], "tags": [t or "O" for _, _, t in row]} for row in rows]


def nonzero(part):
    return {name: count for name, count in part if count}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[Ada:PER] left", "[Ada:ORG] left", {"retyped": 1}),
        ("[Ada:PER:Q1] left", "[Ada:PER:Q2] left", {"relinked": 1}),
        ("[Ada:PER:Q1] left", "[Ada:ORG:Q2] left", {"retyped": 1}),
        ("[Ada:PER] King", "[Ada King:ORG]", {"resized": 1}),
        ("[Ada:PER] met Bo", "Ada met [Bo:PER]", {"added": 1, "removed": 1}),
        ("[Ada:PER] left", "Then [Ada:PER] left", {"same": 1}),
        ("[Ada:PER]  left\r\n[Oslo:LOC]", "[Ada:PER] left\n[Oslo:LOC]", {"same": 2}),
        ("in [Pariss:LOC] today", "at lovely [Paris:LOC] now", {"same": 1}),
        ("in [Baris:LOC]", "in lovely [Paris:LOC]", {"same": 1}),
        ("in [PARIS:LOC]", "to [Paris:LOC]", {"same": 1}),
        ("in [Paris:LOC]", "in [Tokyo:LOC]", {"added": 1, "removed": 1}),
        ("[Bo:PER] left", "[Bo Lind:PER] left", {"resized": 1}),
        ("[Ada:PER] and [Bo:PER] left", "[Bo:PER] left", {"same": 1, "removed": 1}),
        ("[Oslo:LOC] is cold", "Oslo, [Oslo:LOC] is cold", {"same": 1}),
        ("[Ada:PER] went home. We like [Oslo:LOC].", "We like [Oslo:LOC]. [Ada:PER] went home.", {"same": 2}),
        ("in Oslo [Oslo:LOC].", "in [Oslo:LOC].", {"same": 1}),
        ("in [Oslo:LOC] Oslo.", "So in Oslo [Oslo:LOC].", {"added": 1, "removed": 1}),
        ("[Bo Lind:PER] and [Bo:PER]", "[Bo:PER]", {"same": 1, "removed": 1}),
        ("[Paris:PER] smiled. [Paris:LOC] is big.", "[Paris:LOC] is big.", {"same": 1, "removed": 1}),
        ("[Paris:LOC] is big.", "[Paris:PER] smiled. [Paris:LOC] is big.", {"same": 1, "added": 1}),
        ("[Paris:PER] smiled. [Paris:LOC] is big.", "[Paris:PER] smiled.", {"same": 1, "removed": 1}),
        ("[Paris:PER] smiled. [Paris:LOC] is big.", "So [Paris:LOC] is big.", {"same": 1, "removed": 1}),
        ("[Paris:LOC] fell. [Paris:PER] smiled.", "[Paris:LOC] smiled.", {"retyped": 1, "removed": 1}),
        ("Hi. The [Fed:ORG] cut rates.", "Hi. The Fed meets. The [Fed:ORG] cut rates.", {"same": 1}),
        ("Hi\n[Zinc:X] is cheap", "Hi\nZinc, a review\n[Zinc:X] is cheap", {"same": 1}),
        ("[Bo:PER] came", "[Oslo:LOC] is cold", {"added": 1, "removed": 1}),
        ("[北京:LOC]很好", "我说[北京:LOC]很好", {"same": 1}),
        ("[Ada :PER]left", "So [Ada :PER]left", {"same": 1}),
        ("[Ada:PER]", "", {"removed": 1}),
    ],
)
def test_what_became_of_a_span(old, new, expected):
    assert nonzero(nereval.diff([document(old)], [document(new)]).spans) == expected


def test_two_spans_that_an_edit_brings_to_one_place_both_count():
    old = {"id": "d", "text": "Dr Bo left", "spans": [[0, 5, "PER"], [3, 5, "PER"]]}
    assert nonzero(nereval.diff([old], [document("[Bo:PER] left")]).spans) == {"same": 1, "removed": 1}


def test_a_long_text_is_aligned_in_parts(monkeypatch):
    monkeypatch.setattr(edits, "_MOST_CELLS", 400)
    old = [f"we saw a b [n{number}:PER] there and then went home" for number in range(60)]
    new = [line.replace("a b [", "[").replace("] there", "] c d there") for line in old[:20] + old[21:]]
    found = nereval.diff([document(" ".join(old))], [document(" ".join(new))])
    assert nonzero(found.spans) == {"same": 59, "removed": 1}


def test_documents_without_ids_pair_by_text():
    old = tagged("Jordan/B-PER", "a", "Jordan/B-LOC", "Pariss/B-LOC", "Nokia/B-LOC won")
    found = nereval.diff(old, tagged("a", "Jordan/S-LOC", "Paris/S-LOC", "Nokia/S-ORG won"))
    assert nonzero(found.documents) == {"same": 2, "relabelled": 1, "added": 1, "removed": 2}
    assert [(item.level, item.kind, item.old_docid, item.docid) for item in found.items] == [
        ("document", "removed", "0", "0"),
        ("document", "removed", "3", "3"),
        ("document", "added", None, "2"),
        ("span", "retyped", "4", "3"),
    ]
    assert [(one.old, one.new, one.count) for one in found.types] == [("LOC", "ORG", 1)]


@pytest.mark.parametrize(
    ("old", "new", "spans"),
    [
        ("J/B-LOC a J/B-ORG c", "J/B-ORG c", {"same": 1}),
        ("a J/B-LOC c J/B-ORG", "c J/B-ORG a J/B-LOC", {"same": 2}),
        ("J/B-LOC a J/B-ORG c", "J/B-ORG a c J/B-LOC", {"same": 2}),
        ("a J/B-LOC c J/B-ORG", "a J/B-ORG c J/B-LOC", {"retyped": 2}),
        ("a J/B-LOC c J/B-ORG", "a J/B-ORG c", {"retyped": 1}),
    ],
)
def test_copies_pair_by_place_and_labels(old, new, spans):
    assert nonzero(nereval.diff(tagged(*old.split()), tagged(*new.split())).spans) == spans


@given(st.lists(st.sampled_from("ab.\n "), max_size=14), st.lists(st.sampled_from("ab.\n "), max_size=14))
def test_tidying_an_alignment_keeps_as_many_equal_words(old, new):
    old, new = edits._Words(" ".join(old)), edits._Words(" ".join(new))
    runs = edits._kept_words(old, new)
    assert sum(run.size for run in runs) == sum(run.size for run in edits._equal_runs(old.words, new.words))
    for run, after in pairwise(runs):
        assert old.words[run.old : run.old + run.size] == new.words[run.new : run.new + run.size]
        assert run.old + run.size <= after.old
        assert run.new + run.size <= after.new


def test_renumbered_documents_get_a_remedy_that_works():
    texts = ["[Ada:PER] left", "[Bo:PER] came", "[Oslo:LOC] is cold"]
    old, new = ([document(text, n) for n, text in enumerate(part)] for part in (texts, texts[1:]))
    assert notices(nereval.diff(old, new)) == {"assumed-pairing": 2}
    found = nereval.diff(old, new, pair_by="text", runs={"r": [(1, 0, 2, "PER")]})
    assert (nonzero(found.spans), counts(found.runs[0].new)) == ({"same": 2}, (1, 0, 1))


def test_tokens_and_their_text_are_the_same():
    found = nereval.diff(tagged("Hi , Ada/B-PER !"), [document("Hi, [Ada:PER]!")])
    assert (found.changed, found.spans.same) == (False, 1)


def test_other_tokens_are_an_edit():
    found = nereval.diff(tagged("it's Ada/B-PER"), tagged("it 's Ada/B-PER"))
    assert (nonzero(found.documents), nonzero(found.spans)) == ({"edited": 1}, {"same": 1})


def test_span_rows_had_every_document_and_take_the_others_text():
    found = nereval.diff([document("[Ada:PER]", "a"), document("[Bo:PER]", "b")], [("a", 0, 3, "ORG")])
    assert nonzero(found.documents) == {"relabelled": 2}
    assert [(item.kind, item.context) for item in found.items] == [("retyped", "Ada"), ("removed", "Bo")]


def test_tags_without_tokens_pair_by_position():
    found = nereval.diff([["B-PER"], ["O"]], [["B-LOC"], ["O"]])
    assert (found.paired_by, nonzero(found.spans)) == ("position", {"retyped": 1})


def test_strings_without_offsets_are_refused():
    version = [{"id": "d", "text": "Ada left", "spans": [["Ada", "PER"], ["Bo", "PER"]]}]
    with pytest.raises(InputError, match="Locate the strings"):
        nereval.diff(version, version)


def test_ids_that_only_one_version_has_are_one_change():
    found = nereval.diff([document("[Ada:PER:Q1]")], [document("[Ada:PER]")])
    assert (nonzero(found.spans), found.uncompared, found.changed) == ({"same": 1}, ["entity_id"], True)
    assert notices(found) == {"missing-field": 1}


@pytest.mark.parametrize(("text", "helps"), [("[Ada:PER]", True), ("[Bo:PER]", False)])
def test_versions_without_a_common_document_are_refused(text, helps):
    with pytest.raises(InputError, match="no document in common") as raised:
        nereval.diff([document("[Ada:PER]", "a")], [document(text, "b")])
    assert ("pair_by" in str(raised.value)) == helps


def test_a_version_has_fields_of_its_own(tmp_path):
    (tmp_path / "old").write_text(conll("Ada/B-PER left"))
    (tmp_path / "new").write_text("Ada B-PER B-ORG\nleft O O\n")
    found = nereval.diff(tmp_path / "old", tmp_path / "new", new_field={"tags": 3})
    assert nonzero(found.spans) == {"retyped": 1}
    assert "new-field:tags=3" in found.signature


def test_options_for_runs_never_touch_a_version():
    version = [document("[Ada:PER]")]
    found = nereval.diff(version, version, pred_map_type={"PER": "X"})
    assert (found.changed, notices(found)) == (False, {"unused-option": 1})


OLD = tagged("Ada/B-PER", "Gone/B-PER now", "Nokia/B-LOC won it")
NEW = tagged("Nokia/B-ORG won it", "Ada/B-PER")


def test_runs_on_either_version_are_scored_against_both():
    runs = {"old": OLD, "tags": [d["tags"] for d in OLD], "new": [d["tags"] for d in NEW], "any": OLD[::-1]}
    found = nereval.diff(OLD, NEW, runs=runs)
    assert [(r.name, counts(r.old), counts(r.new), r.old_rank, r.new_rank) for r in found.runs] == [
        ("new", (1, 1, 1), (2, 0, 0), 4, 1),
        *((name, (2, 0, 0), (1, 1, 1), 1, 2) for name in ("old", "tags", "any")),
    ]
    assert found.to_flat()["runs/new/difference"] == 0.5


def test_a_runs_offsets_stay_those_of_its_own_version():
    old = [document("Hi,   [Ada:PER]!")]
    [run] = nereval.diff(old, tagged("Hi , Ada/B-PER !"), runs={"r": [("d", 6, 9, "PER")]}).runs
    assert (run.old.f1, run.new.f1) == (1, 1)


WIDE = {"id": 0, "text": "🎉 Hi Ada, bye"}


@pytest.mark.parametrize(
    ("other", "own", "run", "options"),
    [
        (
            tagged("Ada/B-PER left", "in Oslo/B-LOC", "x/B-ORG y"),
            tagged("in Oslo/B-LOC", "x/B-ORG y"),
            [(0, 1, 2, "LOC"), (1, 0, 1, "ORG")],
            {"pred_offsets": "token"},
        ),
        (tagged("a/B-X b", "c d/B-Y"), tagged("c d/B-Y", "a/B-X b"), [["O", "B-Y"], ["B-X", "O"]], {}),
        ([document("Then [Ada:PER]", 0)], tagged("Then Ada/B-PER"), [(0, 1, 2, "PER")], {}),
        (
            tagged("Hi , Ada/B-PER"),
            [document("Hi, [Ada:PER]", 0)],
            [(0, 4, 7, "PER")],
            {"pred_offsets": "char"},
        ),
        (
            [WIDE | {"spans": [[5, 8, "PER"]]}],
            [WIDE | {"spans": [{"start": 6, "end": 9, "type": "PER", "text": "Ada"}]}],
            [(0, 6, 9, "PER")],
            {},
        ),
    ],
)
@pytest.mark.parametrize("made_on", ["old", "new"])
def test_a_run_without_texts_that_fits_both_versions(other, own, run, options, made_on):
    versions = (own, other) if made_on == "old" else (other, own)
    found = nereval.diff(*versions, runs={"r": run}, **options)
    assert (found.runs[0].old.f1, found.runs[0].new.f1) == (1, 1)
    [message] = [one.message for one in found.notices if one.code == "assumed-pairing"]
    assert f"read as a run on the {made_on} version" in message


def test_a_runs_notice_names_its_version():
    [found] = nereval.diff(tagged("a/B-LOC"), tagged("a/B-ORG"), runs={"r": [["B-LOC"]]}).notices
    assert found.message.startswith("1 against the new version: Gold has no span of type 'LOC'")


def test_the_gate_names_lost_ids(write, cli):
    old, new = write("o.jsonl", [document("[Ada:PER:Q1]")]), write("n.jsonl", [document("[Ada:PER]")])
    status, _, errors = cli("diff", old, new, "--fail-on-change")
    assert (status, "failed: Only one version has entity ids" in errors) == (1, True)


def test_runs_are_not_scored_on_an_edited_text():
    old = [document("[Ada:PER]", "a"), document("[Bo:PER]", "b")]
    found = nereval.diff(old, [old[0], document("Hi [Bo:PER]", "b")], runs={"r": old})
    assert (counts(found.runs[0].new), found.scored_documents) == ((1, 0, 0), 1)


def test_runs_are_ranked_on_the_documents_that_all_have():
    found = nereval.diff(OLD, OLD, runs={"all": OLD, "some": OLD[:2]}, documents="common")
    assert [counts(run.new) for run in found.runs] == [(2, 0, 0), (2, 0, 0)]


def test_a_run_on_another_corpus_is_refused():
    with pytest.raises(InputError, match="documents"):
        nereval.diff(OLD, NEW, runs={"r": tagged("x")})


def test_a_comment_is_short_and_notifies_nobody():
    def version(prefix):
        return [
            document(f"@bo #1 <b>|[{'w' * 5000}:{prefix}{n}{'T' * 500}]", f"{n}{'d' * 500}")
            for n in range(99)
        ]

    comment = FORMS["markdown"](nereval.diff(version("A"), version("B")))
    assert len(comment) < 20_000
    assert "@&#8203;bo \\#&#8203;1 \\<b\\>\\|" in comment


def test_a_stored_result_opens(tmp_path):
    old = [document("[Ada:PER] left", "a"), document("[Bo:PER]", "b"), document("[Cy:PER]", "c")]
    found = nereval.diff(
        old, [document("So [Ada:PER] left", "a"), document("[Bo:ORG]", "b")], runs={"r": old}
    )
    (tmp_path / "diff.json").write_text(json.dumps(found.to_dict()))
    assert nereval.load_result(tmp_path / "diff.json") == found
    assert len(FORMS["csv"](found).splitlines()) == 1 + len(found.items) == 4


@pytest.mark.parametrize(("new", "status"), [("gold.jsonl", 0), ("run.jsonl", 1)])
def test_the_gate_and_a_projects_settings_for_runs(tmp_path, new, status):
    (tmp_path / "nereval.toml").write_text("pred_shift = 1\n")
    files = FIXTURES / "gold.jsonl", FIXTURES / new
    flags = "--fail-on-change", "--fail-on", "unused-option"
    command = [sys.executable, "-m", "nereval", "diff", *files, *flags]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == status
