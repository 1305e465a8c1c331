"""Messages name options as data, and in Python they show keywords that work."""

import ast
import inspect
import re

import pytest
import typer

import nereval
from nereval.cli.app import build
from nereval.model.arguments import flag_of
from nereval.options.schema import OPTIONS
from tests.helpers import ROOT

FLAG = re.compile(r"(?<![\w-])--[a-z]+(?:-[a-z]+)*|(?<!\S)-m(?= |$)")
NOT_MESSAGES = {option.help for option in OPTIONS.values()}


def modules():
    """Each module outside the command line, as its path and syntax tree."""
    for path in sorted((ROOT / "nereval").rglob("*.py")):
        name = path.relative_to(ROOT).as_posix()
        if not name.startswith(("nereval/cli/", "nereval/__main__.py")):
            yield name, ast.parse(path.read_text(encoding="utf-8"))


def is_string(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def literal_flags(tree):
    """The line and text of each flag in a string but docstrings, options' help and `shell=` wordings."""
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    keywords = [node for node in ast.walk(tree) if isinstance(node, ast.keyword)]
    for_the_shell = {part for node in keywords if node.arg == "shell" for part in ast.walk(node)}
    for node in filter(is_string, ast.walk(tree)):
        if node in docstrings or node in for_the_shell or node.value in NOT_MESSAGES:
            continue
        yield from ((node.lineno, flag) for flag in FLAG.findall(node.value))
        if node.value == "--" or node.value.endswith(" --"):  # an f-string goes on with the name
            yield node.lineno, "--"


def named_options(tree):
    """The literal names given to `Argument`, and those that `reading.argument` makes for each side."""
    for node in ast.walk(tree):
        if not (isinstance(node, ast.Call) and node.args and is_string(node.args[0])):
            continue
        name = node.args[0].value
        if isinstance(node.func, ast.Name) and node.func.id == "Argument":
            yield name
        elif isinstance(node.func, ast.Attribute) and node.func.attr == "argument":
            yield from (f"gold_{name}", f"pred_{name}")


def test_flags_are_found_in_messages_only():
    source = '"""Under --trim."""\nf(f"Pass --map-type {x}, or --{y}.", "Try -m link.", "--NME--", "a--b")'
    assert {flag for _, flag in literal_flags(ast.parse(source))} == {"--map-type", "--", "-m"}


def test_no_message_has_a_literal_flag():
    found = [
        f"{name}:{line}: {flag}"
        for name, tree in modules()
        if name != "nereval/model/arguments.py"  # which spells the flags
        for line, flag in literal_flags(tree)
    ]
    assert found == []


def test_every_named_option_is_a_keyword_and_a_flag():
    public = [getattr(nereval, name) for name in nereval.__all__]
    functions = [value for value in public if inspect.isfunction(value)]
    keywords = set(OPTIONS).union(*(inspect.signature(function).parameters for function in functions))
    commands = typer.main.get_command(build()).commands.values()
    flags = {flag for command in commands for parameter in command.params for flag in parameter.opts}
    named = {(name, option) for name, tree in modules() for option in named_options(tree)}
    assert {"texts", "pred_end"} <= {option for _, option in named}
    assert [(name, option) for name, option in named if option not in keywords] == []
    assert [(name, option) for name, option in named if flag_of(option) not in flags] == []


TEXT = {"id": 0, "text": "Ada left London"}
GOLD = [TEXT | {"spans": [[0, 3, "PER"], [9, 15, "LOC"]]}]
TAGS = [["B-PER", "O", "B-LOC"]]
LINKED = [[0, 0, 3, "PER", "Q1"], [0, 9, 15, "LOC", "NIL"]]
OTHER = {"id": 9, "text": "Bo", "spans": [[0, 2, "PER"]]}
REMEDIES = {
    "trim": (GOLD, [TEXT | {"spans": [[0, 4, "PER"], [9, 15, "LOC"]]}]),
    "relocate": (
        GOLD,
        [TEXT | {"spans": [{"start": 1, "end": 3, "type": "PER", "text": "Ada"}, [9, 15, "LOC"]]}],
    ),
    "map_tag": (TAGS, [["B-PER", "O", "LOC-B"]]),
    "nil": (LINKED, [LINKED[0], [0, 9, 15, "LOC", "NA"]]),
    "documents": (GOLD, [*GOLD, OTHER]),
    "pred_field": (GOLD, [TEXT | {"spans": [], "guess": GOLD[0]["spans"]}]),
    "occurrences": (
        [{"id": 0, "text": "Bo Bo", "spans": [[0, 2, "X"], [3, 5, "X"]]}],
        [{"id": 0, "spans": [["Bo", "X"]]}],
    ),
}
"""The keyword that must be named, with gold and a run that is perfect once it is passed."""


def said(gold, run):
    """All that a call says, where it does not give a perfect score."""
    try:
        result = nereval.score(gold, run)
    except nereval.InputError as error:
        return str(error)
    assert any(measure.micro.f1 < 1 for measure in result.measures.values())
    return " ".join(notice.message for notice in result.notices)


@pytest.mark.parametrize("keyword", REMEDIES)
def test_a_remedy_works_as_printed(keyword):
    gold, run = REMEDIES[keyword]
    message = said(gold, run)
    printed = re.search(rf'\b{keyword}=(\{{.*?\}}|\[.*?\]|".*?"|True)', message)
    assert printed and not FLAG.search(message), message
    result = nereval.score(gold, run, **{keyword: ast.literal_eval(printed[1])})
    assert {measure.micro.f1 for measure in result.measures.values()} == {1}
