"""`inspect` on each kind of input, what it prints, and the files that it writes."""

import io
import sys
import tomllib

import pytest

import nereval
from nereval.layouts.bundled import bundled_text
from nereval.model.display import width_of
from nereval.render.forms import FORMS
from tests.helpers import FIXTURES

SERVICE = FIXTURES / "service.jsonl"
PIPELINE = FIXTURES / "formats" / "pipeline.jsonl"
TAGS = FIXTURES / "formats" / "tags.conll"


@pytest.mark.parametrize("file", sorted((FIXTURES / "formats").iterdir()), ids=lambda file: file.name)
def test_every_format_is_read_as_the_other_commands_read_it(file):
    found, corpus = nereval.inspect(file), nereval.read(file)
    assert (found.readable, found.format, found.spans) == (True, corpus.format, 2)
    assert len(found.first_spans) == 2 and bool(found.paths) != bool(found.first_lines)


def test_a_refused_file_exits_with_1_and_shows_its_paths(cli):
    done = cli("inspect", SERVICE, "--json")
    assert (done.status, done.json["readable"], done.json["layout"]) == (1, False, None)
    assert done.json["paths"][-1] == {
        "path": "found[*].kind", "kind": "string", "count": 3, "example": "PER", "role": "unread", "keys": [],
    }  # fmt: skip
    assert "line 1" in done.json["cause"] and "inspect" not in done.json["remedy"] and "failed:" in done.err


def test_a_bundled_layout_is_named_first(cli, write):
    file = FIXTURES / "layouts" / "dataturks.jsonl"
    done = cli("inspect", file)
    assert done.status == 1 and done.out.startswith("A bundled layout reads this: pass --layout dataturks.")
    broken = write("a.jsonl", file.read_text(encoding="utf-8") * 300 + '{"content": "x"}\n')
    assert nereval.inspect(broken).bundled is None


def test_a_layout_that_does_not_fit_is_shown_beside_the_paths():
    spans = {"each": "found[*]", "start": "at", "length": "sise"}
    found = nereval.inspect(SERVICE, layout={"spans": spans})
    assert not found.readable and "Did you mean 'size'?" in found.remedy and "inspect" not in found.remedy
    assert {one.path: one.count for one in found.layout_paths} == {
        "found[*]": 3, "found[*].at": 3, "found[*].sise": 0,
    }  # fmt: skip
    assert {one.role for one in found.paths} == {None, "unread"}


def test_a_file_that_is_not_of_records_has_its_cause_and_no_draft(write):
    found = nereval.inspect(write("a.txt", "Once, long ago, Ada left.\nShe came back.\nThe end.\n"))
    assert (found.readable, found.paths, found.draft, len(found.first_lines)) == (False, [], None, 3)


@pytest.mark.parametrize("arguments", [["nowhere.json"], [], [SERVICE, "--layout", "nowhere.toml"]])
def test_what_cannot_be_opened_is_an_error(cli, arguments):
    assert cli("inspect", *arguments).status == 2


def test_inputs_that_can_be_read_only_once(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PIPELINE.read_bytes())))
    done = cli("inspect", "-", "--json").json
    assert (done["file"], done["spans"], bool(done["paths"]), bool(done["layout"])) == (
        "<stdin>",
        2,
        True,
        True,
    )
    found = nereval.inspect({"text": "Ada", "spans": [[0, 3, "PER"]]} for _ in range(3))
    assert (found.spans, found.paths[0].count) == (3, 3)


def test_a_folder_a_pattern_and_a_corpus(write, tmp_path):
    for name in "ab":
        write(f"parts/{name}.jsonl", [{"id": name, "text": "Ada", "spans": [[0, 3, "PER"]]}])
    for given in (tmp_path / "parts", f"{tmp_path}/parts/*.jsonl"):
        found = nereval.inspect(given)
        assert (found.documents, found.paths[0].count) == (2, 2)
    assert nereval.inspect(nereval.read(TAGS)).first_spans[0] == "0: [Ada](PER) left London"


def test_one_of_the_first_spans_shows_the_unit():
    records = [{"text": "Ada", "spans": [[0, 3, "PER"]]}] * 5 + [
        {"text": "🎉 Bob left", "spans": [[3, 6, "PER"]]}
    ]
    assert nereval.inspect(records, gold_offsets="char").first_spans[-1] == "5: 🎉 B[ob ](PER)left"


def test_the_output_fits_and_users_text_stays_text(cli, write):
    key = "a very long key, " * 7
    file = write("a.jsonl", [{key: {"b\x1b[2J": "語" * 90, "c": 1}, "<b>": "\x1b]0;x\x07\u202e", "n": 1}])
    done = cli("inspect", file)
    paths = done.out[done.out.index("Paths,") : done.out.index("Draft of")]
    assert max(map(width_of, paths.split("\n"))) <= 80 and "\\x1b[2J" in paths
    found = nereval.inspect(file)
    for text in (done.out, *(FORMS[form](found) for form in ("markdown", "latex")), found.draft):
        assert not set(text) & {"\x1b", "\x07", "\u202e"}
    assert "<b>" not in found._repr_html_()


def test_a_shown_layout_is_still_valid_where_its_comments_were_broken(cli):
    shown = cli("inspect", "--layout", "google-nl").out.split("\n")[1:-2]
    assert tomllib.loads("\n".join(shown).partition("nereval:")[0]) == tomllib.loads(
        bundled_text("google-nl")
    )


def test_a_stored_result_opens(cli, write):
    for file in (SERVICE, PIPELINE):
        stored = write("result.json", cli("inspect", file, "--json").out)
        assert nereval.load_result(stored).to_dict() == cli("inspect", file, "--json").json


def test_the_saved_layout_and_that_in_the_result_read_the_same(tmp_path):
    found = nereval.inspect(PIPELINE, save=tmp_path / "l.toml")
    for layout in (found.layout, tmp_path / "l.toml"):
        assert nereval.read(PIPELINE, layout=layout).spans == nereval.read(PIPELINE).spans


def test_a_bundled_layout_is_copied_without_an_input(cli, tmp_path):
    assert cli("inspect", "--layout", "medcat", "--save", tmp_path / "l.toml").status == 0
    assert (tmp_path / "l.toml").read_text(encoding="utf-8") == bundled_text("medcat")


@pytest.mark.parametrize(
    ("file", "flag", "words"),
    [(TAGS, "--save", "conll"), (SERVICE, "--save", "--draft"), (TAGS, "--draft", "no records")],
)
def test_what_cannot_be_written_says_why(cli, tmp_path, file, flag, words):
    done = cli("inspect", file, flag, tmp_path / "l.toml")
    assert done.status == 2 and words in done.err and not (tmp_path / "l.toml").exists()


def test_no_input_and_no_filled_draft_is_replaced(cli, write):
    file = write("a.jsonl", PIPELINE.read_bytes())
    layout = write("l.toml", bundled_text("spert"))
    for arguments in (["--save", file], ["--draft", layout], ["--layout", layout, "--save", layout]):
        assert cli("inspect", file, *arguments).status == 2
    with pytest.raises(nereval.InputError, match="also reads"):
        nereval.inspect(file, save=file)
    assert (file.read_bytes(), layout.read_text("utf-8")) == (PIPELINE.read_bytes(), bundled_text("spert"))
