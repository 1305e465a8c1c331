"""The Typer application, put together from the commands and their shared flags."""

import inspect
import sys
from collections.abc import Callable, Collection, Iterable
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from typing import Annotated, Any, get_args

import typer

from nereval.cli import console, explain, listings, output
from nereval.cli.commands import COMMANDS, Command
from nereval.cli.flags import CONFIG, GATES, INPUT
from nereval.cli.help import SHORT_PAGES, FullHelp, ListOfCommands, ShortHelp
from nereval.config import file_in_working_folder, file_passed_over, read_config
from nereval.files.output import write_error
from nereval.files.source import Progress
from nereval.model.arguments import flag_of, in_shell
from nereval.model.problems import InputError
from nereval.model.version import __version__

_GROUPS = (
    None,
    "Measures",
    "Slices",
    "Items",
    "Deciding",
    "Statistics",
    "Output",
    GATES,
    "Types and thresholds",
    "Reading",
)
_COMMON = (
    "measures",
    "output",
    "json",
    "form",
    "fail_under",
    "map_type",
    "only_type",
    "ignore_type",
    "field",
)


def _place_in_help(parameter: inspect.Parameter) -> tuple[int, int]:
    """Groups in the order of `_GROUPS`, and the common flags first in each."""
    _, declared = get_args(parameter.annotation)
    group = getattr(declared, "rich_help_panel", None)
    of_group = _GROUPS.index(group) if group in _GROUPS else len(_GROUPS)
    in_group = _COMMON.index(parameter.name) if parameter.name in _COMMON else len(_COMMON)
    return of_group, in_group


def _settings(command: Command, flags: dict[str, Any], progress: Progress) -> dict[str, Any]:
    """The settings of the project's file that the command takes, and that no flag replaces."""
    path, turned_off = flags.get("config"), flags.get("no_config")
    if path and turned_off:
        raise InputError("--config and --no-config contradict each other.", "Pass one.")
    path = None if turned_off else path or file_in_working_folder()
    found = read_config(path, progress) if path else {}
    scope = replace(command.scope, keys=command.scope.keys | {"fail_on"})
    used = scope.select(found, [name for name, value in flags.items() if not _is_unset(value)])
    unread = None if turned_off or flags.get("config") else file_passed_over()
    if found or unread:
        line = f"from {path}: {', '.join(used) or 'none that apply'}."
        if unread:
            line += f" Those in {unread} were not read. To use them, move them to {path}."
        console.say("settings", line)
    return used


def _is_unset(value: object) -> bool:
    return value is None or value is False or value == []


def _execute(command: Command, values: dict[str, Any]) -> int:
    """Run a command with the values of its flags, and return the exit status."""
    given = {
        name: value
        for name, value in values.items()
        if name not in CONFIG and not (name in command.shared and _is_unset(value))
    }
    out = output.Output(**{name: given.pop(name) for name in output.KEYS if name in given})
    try:
        out.check(map(given.get, command.outputs))
        with console.reading() as (progress, inputs):
            settings = _settings(command, values, progress)
            out.fail_on = settings.pop("fail_on", out.fail_on)
            out.fail_under = settings.pop("fail_under", out.fail_under)
            out.from_config = settings.keys()
            result = command.handler(out, progress=progress, **(given | settings))
        return out.deliver(result, inputs)
    except InputError as error:
        console.show_error(error)
    except MemoryError:
        console.show_error(
            InputError("the data does not fit in memory.", "Split it, or try --engine duckdb.")
        )
    return 2


def _parameters(command: Command, left_out: Collection[str]) -> list[inspect.Parameter]:
    """The handler's own parameters and the shared flags, in the order in which help shows them."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    _out, *own, _options = inspect.signature(command.handler).parameters.values()
    parameters = [parameter.replace(kind=keyword) for parameter in own]
    for name, annotation in command.shared.items():
        if name not in left_out:
            default = False if annotation.__origin__ is bool else None
            parameters.append(inspect.Parameter(name, keyword, annotation=annotation, default=default))
    return sorted(parameters, key=_place_in_help)


def _with_listings(parameter: inspect.Parameter) -> inspect.Parameter:
    """The parameter with the lists of names in its help."""
    kind, declared = get_args(parameter.annotation)
    shown = copy(declared)
    shown.help = listings.filled_in(declared.help)
    return parameter.replace(annotation=Annotated[kind, shown])


def _callback(command: Command, parameters: list[inspect.Parameter]) -> Callable[..., None]:
    """A function with those parameters in its signature, which is where Typer looks for flags."""

    def run(**values: Any) -> None:
        raise typer.Exit(_execute(command, values))

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__ = command.handler.__doc__
    return run


def _version(asked: bool) -> None:
    if asked:
        print(f"nereval {__version__}", flush=True)
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    """Score named-entity recognition and linking, and find out why a score is low."""


def _epilog(*examples: str) -> str:
    return "\n".join(f"nereval {example}" for example in examples)


def build(
    names: Iterable[str] = COMMANDS,
    left_out: Collection[str] = (),
    *,
    with_help: bool = True,
    short_help: bool = False,
) -> typer.Typer:
    """The application with those commands, and without some of their shared flags.

    Without `with_help`, the help texts keep their placeholders, and no table is imported for them.
    """
    app = typer.Typer(
        cls=ListOfCommands,
        epilog=_epilog("score gold.jsonl run.jsonl", "inspect run.jsonl"),
        add_completion=names is COMMANDS,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in names:
        parameters = _parameters(COMMANDS[name], left_out)
        if with_help:
            parameters = list(map(_with_listings, parameters))
        epilog = _epilog(SHORT_PAGES[name].first_example, COMMANDS[name].example)
        register = app.command(name, cls=ShortHelp if short_help else FullHelp, epilog=epilog)
        register(_callback(COMMANDS[name], parameters))
    if names is COMMANDS:
        app.command(cls=FullHelp, epilog=_epilog(*explain.EXAMPLES))(explain.explain)
    return app


def _spread(arguments: list[str]) -> list[str]:
    """`--against a b` as `--against a --against b`, so that a shell pattern can follow the flag."""
    spread: list[str] = []
    for argument in arguments:
        if spread[-2:-1] == ["--against"] and not argument.startswith("-"):
            spread.append("--against")
        spread.append(argument)
    return spread


def _not_needed(arguments: list[str]) -> set[str]:
    """The options about input that no argument names, or comes near enough for Typer to suggest."""
    keywords = {flag_of(keyword): keyword for keyword in INPUT}
    typed = {argument.partition("=")[0] for argument in arguments if argument.startswith("--")}
    near = {flag for one in typed for flag in get_close_matches(one, keywords, len(keywords))}
    return {keyword for flag, keyword in keywords.items() if flag not in near}


def run(arguments: list[str]) -> None:
    """Run the command line. Only the named command and flags are built, which shortens start-up."""
    asks_for_help = any(argument.startswith(("-h", "--help")) for argument in arguments)
    if not arguments:
        app = build()  # a shell that completes passes none, and may show each flag's help
    elif arguments[0] not in COMMANDS:
        app = build(with_help=asks_for_help)
    elif asks_for_help:
        app = build(arguments[:1], short_help="--help" not in arguments)
    else:
        app = build(arguments[:1], _not_needed(arguments), with_help=False)
    with in_shell():
        try:
            app(args=_spread(arguments), prog_name="nereval")
        except OSError as error:
            if not asks_for_help and "--version" not in arguments and arguments[:1] != ["explain"]:
                raise
            console.give_up_on(sys.stdout)
            console.show_error(write_error(error, "standard output"))
            sys.exit(2)
