"""WebAnno TSV 3, as INCEpTION exports it: a token a row, with a column for each feature of each layer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePath
from typing import Any, NamedTuple

from nereval.files.output import plain_name
from nereval.files.source import Source
from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.format import Batch, Format
from nereval.formats.shared.passages import Passage, TextBuilder
from nereval.model.columns import columns_of
from nereval.model.problems import InputError, brief, listed
from nereval.model.unread import Unread
from nereval.options.settings import Reading

_LAYER = re.compile(r"#T_(?P<kind>SP|CH|RL)=(?P<name>[^|\t]+)\|?(?P<features>[^\t]*)").match
_ROW = re.compile(r"[0-9]+-[0-9]+(?P<part>\.[0-9]+)?\t(?P<start>[0-9]{1,15})-(?P<end>[0-9]{1,15})\t").match
_STACKED = re.compile(
    r"(?P<value>(?:[^\\|\[]|\\.?|\[(?![0-9]+\](?:\||$)))*+)(?:\[(?P<number>[0-9]+)\])?(?:\||$)"
)
_ESCAPE = re.compile(r"\\([\\\[\]|_;*tnr]|->)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r"}
_FIRST_FEATURE = 3
_BUILT_IN = "de.tudarmstadt.ukp.dkpro.core.api."
"""Of the built-in layers, such as POS and Lemma, only NamedEntity holds entities."""


@dataclass(frozen=True, slots=True)
class _Layer:
    name: str
    kind: str
    columns: dict[str, int]
    """The column of each feature. A layer without features has one column, under no name."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def could_hold_entities(self) -> bool:
        return self.kind == "SP" and (self.short_name == "NamedEntity" or not self.name.startswith(_BUILT_IN))


class _Row(NamedTuple):
    line: int
    start: int
    end: int
    is_token: bool
    cells: list[str]


def sniff(source: Source, reading: Reading) -> bool:
    return source.opening.startswith("#FORMAT=WebAnno TSV 3")


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), text)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    layers, rows, sentences = _parse(source)
    batch = Batch()
    used = [layer for layer in layers if any(row.cells[min(layer.columns.values())] != "_" for row in rows)]
    if "spans" in reading.fields and source.in_folder:
        # A file of a folder that lacks the named layer has no entities, whatever other layers it has.
        reading = replace(reading, own_fields=reading.own_fields | {"spans"})
    if layer := _choose_layer(layers, used, reading, batch):
        batch.spans = columns_of(_spans(rows, layer, _features(layer, rows, reading, batch)))
    for other in used:
        if other is not layer:
            batch.unread.add(other.short_name)
            if other.could_hold_entities and "spans" not in reading.own_fields | batch.fields_found:
                batch.suspects.append(Unread(other.short_name, "spans"))
    document = {
        "line": 1,
        "text": TextBuilder("utf16").text(sentences),
        "tokens": [_unescaped(row.cells[2]) for row in rows if row.is_token],
    }
    batch.documents = columns_of([document | (_identity(source.name) if source.in_folder else {})])
    yield batch


def _identity(file: str) -> dict[str, str]:
    """A project's export has `annotation/DOCUMENT/USER.tsv` and `curation/DOCUMENT/CURATION_USER.tsv`."""
    path = plain_name(file)
    holder = path.parent.parent.name
    if holder == "curation" or (holder == "annotation" and path.parent.suffix):
        annotator = {"annotator": path.stem} if holder == "annotation" else {}
        return {"docid": PurePath(path.parent.name).stem, **annotator}
    return {"docid": path.stem.removesuffix(".txt")}


def _parse(source: Source) -> tuple[list[_Layer], list[_Row], list[Passage]]:
    layers: list[_Layer] = []
    rows: list[_Row] = []
    sentences: list[Passage] = []
    text_lines: list[str] = []
    width, number = _FIRST_FEATURE, 0
    for number, line in source.lines():
        if (declared := _LAYER(line)) and not rows:
            features = declared["features"].strip().split("|")
            layers.append(
                _Layer(declared["name"].strip(), declared["kind"], dict(zip(features, count(width))))
            )
            width += len(features)
        elif line.startswith("#Text="):
            text_lines.append(_unescaped(line.removeprefix("#Text=").rstrip("\t")))
        elif line.startswith("#FORMAT=") and rows:
            raise InputError("a second document starts here.", "Keep each in a file of its own.", line=number)
        elif not line.startswith("#"):
            cells = line.rstrip("\t ").split("\t")
            if not (place := _ROW(line)) or len(cells) != width:
                cause = f"{brief(line)} is not a token's number and offsets, with {width} cells in all."
                raise InputError(
                    cause, "Export the file again, and check that it is not cut off.", line=number
                )
            rows.append(_Row(number, int(place["start"]), int(place["end"]), not place["part"], cells))
            if text_lines:
                sentences.append(Passage(rows[-1].start, "\n".join(text_lines).rstrip(), number - 1))
                text_lines = []
    if text_lines or (rows and not sentences):
        raise InputError(
            "a sentence lacks its tokens or its #Text= line.",
            "Check that the file is not cut off.",
            line=number,
        )
    return layers, rows, sentences


def _choose_layer(
    layers: Sequence[_Layer], used: Sequence[_Layer], reading: Reading, batch: Batch
) -> _Layer | None:
    """The named layer, else NamedEntity, else the only other one. A file may declare only those it uses."""
    named = reading.fields.get("spans", "").lower()
    of_spans = [layer for layer in layers if layer.kind == "SP"]
    if found := [layer for layer in of_spans if named in (layer.name.lower(), layer.short_name.lower())]:
        batch.fields_found.add("spans")
    elif "spans" not in reading.own_fields:
        found = [layer for layer in of_spans if layer.short_name == "NamedEntity"]
        found = found or [layer for layer in used if layer.could_hold_entities]
    if len(found) > 1:
        names = [layer.short_name for layer in found]
        cause = f"there is no NamedEntity layer, and the entities could be in {listed(names)}."
        raise InputError(cause, f"Choose one, as in {reading.field_argument('spans', names[0])}.")
    batch.fields |= {"spans": found[0].short_name} if found else {}
    return found[0] if found else None


def _features(layer: _Layer, rows: Sequence[_Row], reading: Reading, batch: Batch) -> dict[str, int]:
    """The column of the type and that of the id, where the layer has them."""
    by_name = {feature.lower(): feature for feature in layer.columns}
    chosen = {}
    for name, usual in (("type", "value"), ("entity_id", "identifier")):
        named = reading.fields.get(name, "").lower()
        batch.fields_found |= {name} if named and named in by_name else set()
        if feature := by_name.get(named) or by_name.get(usual):
            chosen[name] = feature
    # A slot takes two columns, its role and its target, and both have qualified names.
    others = [f for f in layer.columns if f and "." not in f and f not in chosen.values()]
    values = {f: [v for row in rows for v, _ in _stack(row.cells[layer.columns[f]]) if v] for f in others}
    links = [feature for feature in others if holds_links(feature, values[feature])]
    if "type" not in chosen and (labels := [f for f in others if f not in links]):
        if len(labels) > 1:
            cause = (
                f"the layer {layer.short_name} has no feature value, and its type could be {listed(labels)}."
            )
            raise InputError(cause, f"Choose one, as in {reading.field_argument('type', labels[0])}.")
        chosen["type"] = labels[0]
    batch.fields |= chosen
    batch.unread |= {feature for feature in others if values[feature] and feature not in chosen.values()}
    if "entity_id" not in batch.fields_found:
        batch.suspects += [Unread(feature, "entity_id", len(values[feature])) for feature in links]
    return {name: layer.columns[feature] for name, feature in chosen.items()}


def _stack(cell: str) -> list[tuple[str | None, str | None]]:
    """The value and the number of each annotation in a cell. `*` is one without a value."""
    found = [] if cell == "_" else [one for one in _STACKED.finditer(cell) if one[0]]
    return [
        (None if one["value"] in ("*", "_") else _unescaped(one["value"]), one["number"]) for one in found
    ]


def _spans(rows: Sequence[_Row], layer: _Layer, columns: dict[str, int]) -> list[dict[str, Any]]:
    """The rows that share a number are one span."""
    spans: dict[object, dict[str, Any]] = {}
    columns = columns or {"type": min(layer.columns.values())}
    for row in rows:
        stacks = [_stack(row.cells[column]) for column in columns.values()]
        size = max(map(len, stacks))
        if any(0 < len(stack) < size for stack in stacks):
            raise InputError(
                "the features of the row's annotations differ in number.",
                "Export the file again.",
                line=row.line,
            )
        for index in range(size):
            own = {name: stack[index] for name, stack in zip(columns, stacks, strict=True) if stack}
            number = next((found for _, found in own.values() if found), None)
            labels = {name: value for name, (value, _) in own.items()}
            place = {"owner": 0, "line": row.line, "start": row.start, "end": row.end}
            span = spans.setdefault(number or (row.line, index), place | labels)
            span["start"], span["end"] = min(span["start"], row.start), max(span["end"], row.end)
    return list(spans.values())


FORMAT = Format("webanno", sniff, read, unit="utf16")
