"""A project's settings, and shell completion."""

import os
import subprocess
import sys

import pytest

import nereval
from tests.helpers import FIXTURES

GOLD = [{"id": "a", "text": "Ada left", "spans": [{"start": 0, "end": 3, "type": "PER", "entity_id": "Q1"}]}]
RUN = [{"id": "a", "spans": [{"start": 0, "end": 3, "type": "PERSON", "entity_id": "Q2"}]}]


@pytest.fixture(autouse=True)
def project(write, tmp_path, monkeypatch):
    write("g.jsonl", GOLD)
    write("p.jsonl", RUN)
    monkeypatch.chdir(tmp_path)


def f1(cli, *flags):
    return {
        n: m["micro"]["f1"]
        for n, m in cli("score", "g.jsonl", "p.jsonl", "--json", *flags).json["measures"].items()
    }


def test_the_nearest_settings_win(cli, write):
    write("pyproject.toml", '[tool.nereval]\nmeasures = "ner"\nmap-type = { PERSON = "PER" }')
    assert f1(cli) == {"ner": 1}
    assert "from pyproject.toml: measures, map_type" in cli("score", "g.jsonl", "p.jsonl").err
    assert f1(cli, "--map-type", "PERSON=X") == {"ner": 0}
    write("nereval.toml", 'measures = ["mention", "ner"]')
    assert f1(cli) == {"mention": 1, "ner": 0}
    assert cli("errors", "g.jsonl", "p.jsonl", "--json").json["measure"] == "mention"
    assert f1(cli, "--no-config")["ner"] == 0
    write("other/ids.tsv", "Q2\tQ1\n")
    assert f1(cli, "--config", write("other/s.toml", 'measures = ["link"]\nmap_ids = "ids.tsv"')) == {
        "link": 1
    }


def test_another_tools_file_is_left_alone(cli, write):
    write("pyproject.toml", "[broken")
    assert "settings" not in (done := cli("score", "g.jsonl", "g.jsonl")).err
    assert done.status == 0


def test_a_runs_settings_do_not_reach_convert(cli, write):
    write("nereval.toml", "pred_shift = 1")
    assert '"start":0' in cli("convert", "g.jsonl", "-", "--to", "jsonl").out


def test_a_benchmark_file_overrides_them(cli, write):
    write("nereval.toml", 'map_type = { PERSON = "PER" }')
    task = '[tasks.{}]\nmeasures = ["ner"]\nsystems = {{ s = "p.jsonl" }}\n'
    write(
        "b.toml", f'splits.x = "g.jsonl"\n{task.format("a")}{task.format("b")}options.map_type.PERSON = "X"'
    )
    assert [cell["micro"]["f1"] for cell in cli("benchmark", "b.toml", "--json").json["cells"]] == [1, 0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("min_scor = 0.5", "Did you mean min_score?"),
        ("repair = 7", "--repair"),
        ('measures = ["nre"]', "nre"),
        ("\ntrim = yes", "line 2"),
        ("[options]\ntrim = true", "top of the file"),
    ],
)
def test_a_mistake_names_the_file(cli, write, text, said):
    write("nereval.toml", text)
    done = cli("score", "g.jsonl", "p.jsonl")
    assert (done.status, "nereval.toml" in done.err, said in done.err) == (2, True, True)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("comp", "compare"),
        ("compare --seeds --av", "--average"),
        ("score -m cov", "covered"),
        ("check --input-format web", "webanno"),
    ],
)
def test_completion(typed, offered):
    words = {"COMP_WORDS": f"nereval {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | words | {"_NEREVAL_COMPLETE": "complete_bash"}
    done = subprocess.run(
        [sys.executable, "-m", "nereval"],
        env=environment,
        capture_output=True,
        text=True,
        cwd=FIXTURES.parent,
        check=True,
    )
    assert done.stdout.split() == [offered]


def test_a_function_reads_the_settings_as_its_command_does(cli, write):
    write("nereval.toml", 'measures = ["mention", "ner"]\npred_map_type = { PERSON = "PER" }\nnil = "X"')
    files = "g.jsonl", "p.jsonl"
    calls = {
        "score": lambda **config: nereval.score(*files, **config),
        "tokens": lambda **config: nereval.score_tokens(*files, **config),
        "errors": lambda **config: nereval.errors(*files, **config),
        "compare": lambda **config: nereval.compare(files[0], files[1:], **config),
        "check": lambda **config: nereval.check(*files, **config),
        "agree": lambda **config: nereval.agree(files, **config),
        "merge": lambda **config: nereval.merge(files, **config),
    }
    for command, call in calls.items():
        signature = cli(command, *files, "--json").json["signature"]
        assert call(config="nereval.toml").signature == signature != call().signature


def test_a_keyword_replaces_its_setting_and_none_does_not(write):
    config = write(
        "s.toml", 'measures = "ner"\nmap_type = { PERSON = "PER" }\nfield = { type = "entity_id" }'
    )
    assert [span.type for span in nereval.read("g.jsonl", config=config)] == ["Q1"]
    assert nereval.score("g.jsonl", "p.jsonl", config=config, field={}, map_type=None).micro.f1 == 1
    assert nereval.score("g.jsonl", "p.jsonl", config=config, field={}, map_type={}).micro.f1 == 0
    total = nereval.Accumulator("mention", config=config)
    total.update(GOLD, RUN)
    assert list(total.compute().measures) == ["mention"]
    with pytest.raises(nereval.InputError, match=r"nowhere\.toml"):
        nereval.score("g.jsonl", "p.jsonl", config="nowhere.toml")
