"""The help pages, and `explain`."""

import pytest

from nereval.cli import glossary
from nereval.cli.commands import COMMANDS
from nereval.formats.registry import format_names
from nereval.layouts.bundled import bundled_names
from nereval.measures.table import MEASURES
from nereval.model.notice import CODES
from nereval.options.parsing import FIELD_NAMES


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_short_page_fits_a_screen_and_has_two_examples(cli, command):
    lines = cli(command, "-h").out.splitlines()
    assert len(lines) <= 45 and max(map(len, lines)) <= 80
    assert sum(line.startswith(f"  nereval {command} ") for line in lines) == 2


@pytest.mark.parametrize("command", [*COMMANDS, "explain"])
def test_values_have_names(cli, command):
    shown = cli(command, "--help").out
    assert "<str>" not in shown and "<bool>" not in shown and "{" not in shown


def test_only_the_long_page_has_every_flag(cli):
    assert "--map-ids FILE" in cli("score", "--help").out
    assert "--map-ids" not in cli("score", "gold.jsonl", "--trim", "-h").out


def test_the_program_alone_lists_its_commands(cli):
    done = cli()
    assert all(f"  {command} " in done.out + done.err for command in [*COMMANDS, "explain"])


def test_every_name_is_explained():
    names = {
        "measures": MEASURES,
        "formats": format_names(),
        "layouts": bundled_names(),
        "fields": FIELD_NAMES,
        "notices": CODES,
    }
    assert {topic: set(found) for topic, found in glossary.topics().items()} == {
        topic: set(found) for topic, found in names.items()
    }


def test_each_meaning_takes_one_line(cli):
    assert max(map(len, cli("explain").out.splitlines())) <= 80


def test_one_topic_or_one_name(cli):
    assert len(cli("explain", "notices").out.splitlines()) == 1 + len(CODES)
    assert (
        cli("explain", "votes").out == "Fields\nvotes  How many annotators marked a span, for --min-votes.\n"
    )
    assert "Did you mean ner?" in cli("explain", "nerr").err
