"""The help pages: a short one for `-h`, and every flag for `--help`."""

import shutil
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from typer.core import TyperCommand, TyperGroup

_WIDEST = 100
_WIDEST_FLAG = 26
"""A longer flag has its description on the next line."""


@dataclass(frozen=True, slots=True)
class ShortPage:
    """What `-h` shows of a command, beside the example that it is registered with."""

    first_example: str
    flags: str
    """The flags that most people need, in the order in which they are shown."""


SHORT_PAGES = {
    "score": ShortPage(
        "score gold.conll run.conll",
        "--measure --by --map-type --only-type --min-score --texts --pred-field --pred-layout --fail-under "
        "--json --output",
    ),
    "tokens": ShortPage("tokens gold.conll run.conll", "--tags --map-type --plot --json --output"),
    "compare": ShortPage(
        "compare gold.conll runs/*.conll", "--measure --baseline --seeds --average --as --plot --output"
    ),
    "benchmark": ShortPage("benchmark benchmark.toml", "--seeds --trials --as --plot --output"),
    "errors": ShortPage(
        "errors gold.conll run.conll", "--measure --class --type --examples --texts --json --output"
    ),
    "report": ShortPage("report gold.conll run.conll -o report.html", "--output --measure --texts --seeds"),
    "inspect": ShortPage("inspect export.json", "--layout --draft --save --texts --json"),
    "check": ShortPage("check gold.conll", "--against --texts --examples --fail-on --json --output"),
    "agree": ShortPage("agree export.json", "--measure --examples --fail-under --plot --json --output"),
    "merge": ShortPage("merge export.json -o gold.jsonl", "--output --min-votes --review --decisions"),
    "diff": ShortPage("diff old.conll new.conll", "--run --examples --fail-on-change --as --json --output"),
    "convert": ShortPage("convert gold.conll gold.jsonl", "--to --to-scheme --texts --drop --map-type"),
}


class FullHelp(TyperCommand):
    """A command whose help lists every flag, by group."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_opening(self, ctx, formatter)
        groups = defaultdict(list)
        for option in _options_of(self, ctx):
            groups[getattr(option, "rich_help_panel", None) or "Help"].append(option)
        for title, options in groups.items():
            _write_list(formatter, title, map(_option_row, options))


class ShortHelp(TyperCommand):
    """A command whose help fits one screen."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_opening(self, ctx, formatter)
        by_flag = {flag: option for option in _options_of(self, ctx) for flag in option.opts}
        flags = SHORT_PAGES[str(self.name)].flags.split()
        _write_list(formatter, "Common flags", (_option_row(by_flag[flag]) for flag in flags))
        formatter.write_paragraph()
        formatter.write_text(
            f"nereval {self.name} --help lists every flag. "
            "nereval explain says what each measure, format, layout, field and notice is."
        )


class ListOfCommands(TyperGroup):
    """The program itself."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.width = _width()
        formatter.write_usage(ctx.command_path, "COMMAND [ARGUMENTS] [FLAGS]", "Usage: ")
        _write_description(self, formatter)
        summaries = ((name, _summary(command)) for name, command in self.commands.items())
        _write_list(formatter, "Commands", summaries)
        _write_list(formatter, "Flags", map(_option_row, _options_of(self, ctx)))
        formatter.write_paragraph()
        formatter.write_text("nereval COMMAND -h shows a command's common flags, and --help shows all.")


def _width() -> int:
    return min(shutil.get_terminal_size().columns, _WIDEST) - 1


def _summary(command: Any) -> str:
    return str(command.help).partition("\n")[0]


def _write_opening(command: Any, ctx: Any, formatter: Any) -> None:
    formatter.width = _width()
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    names = [one.metavar if one.required else f"[{one.metavar}]" for one in arguments]
    formatter.write_usage(ctx.command_path, " ".join([*names, "[FLAGS]"]), "Usage: ")
    _write_description(command, formatter)
    _write_list(formatter, "Arguments", ((argument.metavar, argument.help) for argument in arguments))


def _write_description(command: Any, formatter: Any) -> None:
    """The summary, and the examples, which are a command's epilog with one on each line."""
    formatter.write_paragraph()
    formatter.write_text(_summary(command))
    with formatter.section("Examples"):
        for example in command.epilog.splitlines():
            formatter.write_text(example)


def _options_of(command: Any, ctx: Any) -> list[Any]:
    return [parameter for parameter in command.get_params(ctx) if parameter.param_type_name == "option"]


def _option_row(option: Any) -> tuple[str, str]:
    flags = ", ".join(sorted(option.opts, key=len))
    return f"{flags} {option.metavar or ''}".strip(), option.help


def _write_list(formatter: Any, title: str, rows: Iterable[tuple[str, str]]) -> None:
    with formatter.section(title):
        formatter.write_dl(list(rows), col_max=_WIDEST_FLAG)
