"""A layout from a file, from the package, or from Python, with every fault named."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import orjson
from pydantic import BaseModel, ValidationError

from nereval.files.source import Source, name_of
from nereval.files.toml import parse_toml
from nereval.layouts.bundled import bundled_names, bundled_text, is_bundled
from nereval.layouts.model import VERSION, DocumentTable, Layout, SpansTable
from nereval.model.arguments import command_name
from nereval.model.problems import InputError, brief, suggest
from nereval.model.values import is_path

_HASH_LENGTH = 10
_IN_MEMORY = "<layout>"
_TABLES: dict[str, type[BaseModel]] = {"document": DocumentTable, "spans": SpansTable}


@dataclass(frozen=True, repr=False)
class StatedLayout:
    """A layout that the user has named."""

    name: str
    layout: Layout
    text: str = ""
    """Its TOML, if it came from a file."""
    path: str | None = None
    """The user's own file, if it is one."""

    def __repr__(self) -> str:
        """A hash of its content, as a signature shows it. Comments and the order of keys do not count."""
        content = orjson.dumps(self.layout.model_dump(exclude_defaults=True), option=orjson.OPT_SORT_KEYS)
        return hashlib.sha256(content).hexdigest()[:_HASH_LENGTH]

    def comment_on(self, key: str) -> str | None:
        """The comment at the end of a key's line, in which a layout's author explains a value."""
        found = re.search(rf"""^{key} *=(?:[^#"'\n]|"[^"\n]*"|'[^'\n]*')*#(.*)""", self.text, re.MULTILINE)
        return found[1].strip() if found else None


def load_layout(given: object) -> StatedLayout:
    """The layout that an option's value names or is."""
    if isinstance(given, StatedLayout):
        return given
    if isinstance(given, Layout):
        return StatedLayout(_IN_MEMORY, given)
    if isinstance(given, Mapping):
        return StatedLayout(_IN_MEMORY, _validated(given, _IN_MEMORY))
    if not is_path(given):
        raise ValueError(f"{brief(given)} is not a layout, a file's path or a bundled layout's name")
    if is_bundled(given):
        return layout_of_text(bundled_text(str(given)), str(given))
    return _from_file(os.fspath(given))


def _from_file(path: str) -> StatedLayout:
    if not os.path.exists(path):
        remedy = f"Check the path, or name a bundled layout. {suggest(path, bundled_names())}"
        raise InputError("there is no such layout file.", remedy, name_of(path))
    with Source(path) as source:
        return layout_of_text(source.text(), source.name, path)


def layout_of_text(text: str, name: str, path: str | None = None) -> StatedLayout:
    """The layout that a TOML text states."""
    try:
        table = parse_toml(text)
    except InputError as error:
        raise error.at(name) from None
    return StatedLayout(name, _validated(table, name), text, path)


def _validated(table: Mapping[str, Any], name: str) -> Layout:
    version = table.get("version", VERSION)
    if type(version) is not int or version != VERSION:
        cause = f"the layout's version is {brief(version)}, and this release reads version {VERSION}."
        raise InputError(cause, f"Write version = {VERSION}, or use a later release.", name)
    try:
        return Layout.model_validate(table)
    except ValidationError as error:
        # A misspelt key also makes others seem to be missing, so it is named first.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise _error_for(first, has_several=isinstance(table.get("spans"), list)).at(name) from None


def _error_for(fault: Mapping[str, Any], *, has_several: bool) -> InputError:
    names = [part for part in fault["loc"] if isinstance(part, str)]
    key = ".".join(names)
    if has_several and names[:1] == ["spans"] and len(fault["loc"]) > 1:
        key += f" (in table {fault['loc'][1] + 1})"
    if fault["type"] == "extra_forbidden":
        return InputError(f"a layout has no key {key}.", _nearest_key(names[-1], names[:-1]))
    cause = str(fault.get("ctx", {}).get("error") or _in_toml_words(fault))
    remedy = f"Correct the layout. {command_name('inspect')} shows the paths that a file has."
    return InputError(f"{key or 'the layout'}: {cause}.", remedy)


def _in_toml_words(fault: Mapping[str, Any]) -> str:
    if fault["type"] in ("model_type", "dict_type"):
        return f"{brief(fault['input'])} is not a table"
    return f"{brief(fault['input'])}: {fault['msg'].replace('Input', 'it', 1)}"


def _nearest_key(written: str, tables: list[str]) -> str:
    """A key that is valid elsewhere has most likely been put under the wrong heading."""
    own = _TABLES[tables[0]] if tables else Layout
    if tables and written in Layout.model_fields:
        return f"Move {written} to the top, above the first [heading]."
    for heading, table in _TABLES.items():
        if written in table.model_fields:
            return f"Move {written} under [{heading}]."
    return suggest(written, own.model_fields)
