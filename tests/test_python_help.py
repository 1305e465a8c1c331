"""What `help` shows, and the habits that people bring from other libraries."""

import dataclasses
import inspect
import json
import pydoc
import re
import typing

import pytest
from pydantic import BaseModel

import nereval
from nereval import InputError, labels
from nereval.model.described import described_attributes
from nereval.options.schema import OPTIONS
from nereval.render.stored import RESULTS

FUNCTIONS = [
    value
    for module in (nereval, labels)
    for name in module.__all__
    if inspect.isfunction(value := getattr(module, name))
]
TAGS = [["B-PER", "O", "B-LOC"]], [["B-PER", "O", "O"]]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda one: f"{one.__module__}.{one.__name__}")
def test_a_function_describes_each_parameter_and_its_result(function):
    text = inspect.getdoc(function)
    assert re.findall(r"^(Args|Returns|Raises|Examples):$", text, re.MULTILINE) == [
        "Args",
        "Returns",
        "Raises",
        "Examples",
    ]
    arguments = text.partition("Args:")[2].partition("Returns:")[0]
    assert re.findall(r"^    \**(\w+): ", arguments, re.MULTILINE) == list(
        inspect.signature(function).parameters
    )


def test_help_describes_each_option_as_a_keyword():
    for shown in (nereval.score, nereval.Options, nereval.Accumulator):
        text = pydoc.render_doc(shown)
        assert all(f"{name}: " in text for name in (*OPTIONS, "config"))
    assert "--" not in nereval.score.__doc__ and "{formats}" not in nereval.score.__doc__
    assert "min_iou: " not in nereval.read.__doc__


def parts_of(kind, found):
    """A result's class, and every class of ours that is in it."""
    if inspect.isclass(kind) and kind.__module__.startswith("nereval") and kind not in found:
        found.add(kind)
        if issubclass(kind, BaseModel):
            for field in kind.model_fields.values():
                if not field.exclude:
                    parts_of(field.annotation, found)
    for inner in typing.get_args(kind):
        parts_of(inner, found)
    return found


def test_every_field_of_a_result_is_described():
    for kind in set().union(*(parts_of(result, set()) for result in RESULTS)):
        if issubclass(kind, BaseModel):
            assert [name for name, field in kind.model_fields.items() if not field.description] == [], kind
        elif dataclasses.is_dataclass(kind):
            described = {name for base in kind.__mro__ for name in described_attributes(base.__doc__)}
            assert {field.name for field in dataclasses.fields(kind)} <= described, kind


def test_help_on_a_result_is_not_about_pydantic():
    text = pydoc.render_doc(nereval.Report)
    assert len(text.splitlines()) < 130 and "model_validate" not in text


def test_a_report_has_its_micro_rates():
    for report in (nereval.score(*TAGS), nereval.score_tokens(*TAGS)):
        assert (report.precision, report.recall, report.f1) == (1, 0.5, pytest.approx(2 / 3))


def test_a_stored_result_is_of_the_kind_that_is_named(tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(nereval.score(*TAGS).to_dict()))
    assert nereval.load_result(tmp_path / "r.json", nereval.Report).recall == 0.5
    with pytest.raises(InputError, match="Pass the class Report"):
        nereval.load_result(tmp_path / "r.json", nereval.Comparison)


@pytest.mark.parametrize("function", [nereval.score, nereval.f1_ner, labels.f1])
def test_average_says_what_to_write(function):
    with pytest.raises(TypeError, match="macro"):
        function(*TAGS, average="macro")


def test_seqevals_names_work_or_say_where_they_are():
    assert nereval.classification_report(*TAGS, output_dict=True)["micro avg"]["recall"] == 0.5
    with pytest.raises(AttributeError, match=r"nereval\.compat\.seqeval\.metrics"):
        nereval.f1_score  # noqa: B018
