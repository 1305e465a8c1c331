"""WebAnno TSV 3, as INCEpTION exports it: a token a row, with a column for each feature of each layer."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

from nereval.files.output import plain_name
from nereval.files.source import Source
from nereval.formats.shared.asked_keys import column_for
from nereval.formats.shared.contents import holds_links
from nereval.formats.shared.format import Batch, Format
from nereval.formats.shared.passages import Passage, TextBuilder
from nereval.model.columns import columns_of
from nereval.model.problems import InputError, brief, listed
from nereval.model.unread import Unread
from nereval.options.settings import Reading

_LAYER = re.compile(r"#T_(?P<kind>SP|CH|RL)=(?P<name>[^|\t]+)\|?(?P<features>[^\t]*)").match
_ROW = re.compile(r"[0-9]+-[0-9]+(?P<part>\.[0-9]+)?\t(?P<start>[0-9]{1,15})-(?P<end>[0-9]{1,15})\t").match
# A cell has its annotations between bars, each with an optional number: `PER[1]|ORG[2]`.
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
    """`SP` for spans, `CH` for chains and `RL` for relations."""
    columns: dict[str, int]
    """The column of each feature. A layer without features has one column, under no name."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def first_column(self) -> int:
        return min(self.columns.values())

    @property
    def could_hold_entities(self) -> bool:
        return self.kind == "SP" and (self.short_name == "NamedEntity" or not self.name.startswith(_BUILT_IN))


class _Row(NamedTuple):
    line: int
    start: int
    end: int
    is_token: bool
    cells: list[str]

    @property
    def token(self) -> str:
        return _unescaped(self.cells[_FIRST_FEATURE - 1])


class _Value(NamedTuple):
    """What a cell says of one annotation."""

    label: str | None
    number: str | None
    """It is the same on all rows of an annotation of several tokens."""


def sniff(source: Source, reading: Reading) -> bool:
    return source.opening.startswith("#FORMAT=WebAnno TSV 3")


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), text)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    layers, rows, sentences = _parse(source)
    batch = Batch()
    used = [layer for layer in layers if any(row.cells[layer.first_column] != "_" for row in rows)]
    if "spans" in reading.fields and source.in_folder:
        # A file of a folder that lacks the named layer has no entities, whatever other layers it has.
        reading = replace(reading, own_fields=reading.own_fields | {"spans"})
    layer = _choose_layer(layers, used, reading, batch)
    if layer:
        batch.fields["spans"] = layer.short_name
        batch.spans = columns_of(_spans(rows, layer, _features(layer, rows, reading, batch)))
    _report_unread_layers([other for other in used if other is not layer], reading, batch)
    document = {
        "line": 1,
        "text": TextBuilder("utf16").text(sentences),
        "tokens": [row.token for row in rows if row.is_token],
    }
    if source.in_folder:
        document.update(_identity(source.name))
    batch.documents = columns_of([document])
    yield batch


def _report_unread_layers(layers: Sequence[_Layer], reading: Reading, batch: Batch) -> None:
    was_named = "spans" in reading.own_fields or "spans" in batch.fields_found
    for layer in layers:
        batch.unread.add(layer.short_name)
        if layer.could_hold_entities and not was_named:
            batch.suspects.append(Unread(layer.short_name, "spans"))


def _identity(file: str) -> dict[str, str]:
    """A project's export has `annotation/DOCUMENT/USER.tsv` and `curation/DOCUMENT/CURATION_USER.tsv`."""
    path = plain_name(file)
    holder = path.parent.parent.name
    if holder == "curation":
        return {"docid": path.parent.stem}
    if holder == "annotation" and path.parent.suffix:
        return {"docid": path.parent.stem, "annotator": path.stem}
    return {"docid": path.stem.removesuffix(".txt")}


def _parse(source: Source) -> tuple[list[_Layer], list[_Row], list[Passage]]:
    layers: list[_Layer] = []
    rows: list[_Row] = []
    sentences: list[Passage] = []
    text_lines: list[str] = []
    width = _FIRST_FEATURE
    number = 0
    for number, line in source.lines():
        declared = None if rows else _LAYER(line)
        if declared:
            features = declared["features"].strip().split("|")
            columns = dict(zip(features, count(width)))
            layers.append(_Layer(declared["name"].strip(), declared["kind"], columns))
            width += len(features)
        elif line.startswith("#Text="):
            text_lines.append(_unescaped(line.removeprefix("#Text=").rstrip("\t")))
        elif line.startswith("#FORMAT=") and rows:
            raise InputError("a second document starts here.", "Keep each in a file of its own.", line=number)
        elif not line.startswith("#"):
            row = _row(line, number, width)
            rows.append(row)
            if text_lines:
                sentences.append(Passage(row.start, "\n".join(text_lines).rstrip(), number - 1))
                text_lines = []
    if text_lines or (rows and not sentences):
        cause = "a sentence lacks its tokens or its #Text= line."
        raise InputError(cause, "Check that the file is not cut off.", line=number)
    return layers, rows, sentences


def _row(line: str, number: int, width: int) -> _Row:
    cells = line.rstrip("\t ").split("\t")
    place = _ROW(line)
    if not place or len(cells) != width:
        cause = f"{brief(line)} is not a token's number and offsets, with {width} cells in all."
        raise InputError(cause, "Export the file again, and check that it is not cut off.", line=number)
    return _Row(number, int(place["start"]), int(place["end"]), is_token=not place["part"], cells=cells)


def _choose_layer(
    layers: Sequence[_Layer], used: Sequence[_Layer], reading: Reading, batch: Batch
) -> _Layer | None:
    """The named layer, else the usual one. A file may declare only the layers that it uses."""
    named = reading.fields.get("spans", "").lower()
    of_spans = [layer for layer in layers if layer.kind == "SP"]
    found = [layer for layer in of_spans if named in (layer.name.lower(), layer.short_name.lower())]
    if found:
        batch.fields_found.add("spans")
    elif "spans" not in reading.own_fields:
        found = _usual_layers(of_spans, used)
    if len(found) > 1:
        names = [layer.short_name for layer in found]
        cause = f"there is no NamedEntity layer, and the entities could be in {listed(names)}."
        raise InputError(cause, f"Choose one, as in {reading.field_argument('spans', names[0])}.")
    return found[0] if found else None


def _usual_layers(of_spans: Sequence[_Layer], used: Sequence[_Layer]) -> list[_Layer]:
    """NamedEntity, or else the project's own layers that have annotations."""
    built_in = [layer for layer in of_spans if layer.short_name == "NamedEntity"]
    return built_in or [layer for layer in used if layer.could_hold_entities]


def _features(layer: _Layer, rows: Sequence[_Row], reading: Reading, batch: Batch) -> dict[str, int]:
    """The columns of the type, the id and the features that were asked for, where the layer has them."""
    chosen = _features_by_name(layer, reading, batch)
    others = _other_features(layer, rows, chosen.values())
    links = [feature for feature, labels in others.items() if holds_links(feature, labels)]
    could_be_types = [feature for feature in others if feature not in links]
    if "type" not in chosen and could_be_types:
        chosen["type"] = _only_type(could_be_types, layer, reading)
        del others[chosen["type"]]
    batch.fields |= chosen
    batch.unread |= {feature for feature, labels in others.items() if labels}
    if "entity_id" not in batch.fields_found:
        batch.suspects += [Unread(feature, "entity_id", len(others[feature])) for feature in links]
    wanted = set(map(column_for, reading.span_keys))
    asked = {
        column_for(feature): layer.columns[feature] for feature in others if column_for(feature) in wanted
    }
    return {name: layer.columns[feature] for name, feature in chosen.items()} | asked


def _features_by_name(layer: _Layer, reading: Reading, batch: Batch) -> dict[str, str]:
    """For the type and the id, the feature that `--field` names, or else the one with the usual name."""
    features = {feature.lower(): feature for feature in layer.columns if feature}
    chosen = {}
    for name, usual in (("type", "value"), ("entity_id", "identifier")):
        named = reading.fields.get(name, "").lower()
        if named in features:
            batch.fields_found.add(name)
            chosen[name] = features[named]
        elif usual in features:
            chosen[name] = features[usual]
    return chosen


def _other_features(layer: _Layer, rows: Sequence[_Row], chosen: Collection[str]) -> dict[str, list[str]]:
    """The labels of each feature that was not chosen."""
    others = {}
    for feature, column in layer.columns.items():
        # A slot takes two columns, its role and its target, and both have qualified names.
        is_slot = "." in feature
        if feature and not is_slot and feature not in chosen:
            others[feature] = [label for row in rows for label, _ in _stack(row.cells[column]) if label]
    return others


def _only_type(features: list[str], layer: _Layer, reading: Reading) -> str:
    if len(features) > 1:
        cause = (
            f"the layer {layer.short_name} has no feature value, and its type could be {listed(features)}."
        )
        raise InputError(cause, f"Choose one, as in {reading.field_argument('type', features[0])}.")
    return features[0]


def _stack(cell: str) -> list[_Value]:
    """Each of the annotations in a cell. `*` is one without a label."""
    if cell == "_":
        return []
    return [
        _Value(None if found["value"] in ("*", "_") else _unescaped(found["value"]), found["number"])
        for found in _STACKED.finditer(cell)
        if found.group()
    ]


def _annotations(row: _Row, columns: dict[str, int]) -> list[dict[str, _Value]]:
    """The annotations that cover a row, each with its value for the fields that have any on that row."""
    stacks = {}
    for name, column in columns.items():
        if stack := _stack(row.cells[column]):
            stacks[name] = stack
    if len({len(stack) for stack in stacks.values()}) > 1:
        cause = "the features of the row's annotations differ in number."
        raise InputError(cause, "Export the file again.", line=row.line)
    return [dict(zip(stacks, values, strict=True)) for values in zip(*stacks.values(), strict=True)]


def _spans(rows: Sequence[_Row], layer: _Layer, columns: dict[str, int]) -> list[dict[str, Any]]:
    """The rows that share a number are one span."""
    spans: dict[object, dict[str, Any]] = {}
    columns = columns or {"type": layer.first_column}
    for row in rows:
        for index, values in enumerate(_annotations(row, columns)):
            number = next((value.number for value in values.values() if value.number), None)
            key = number or (row.line, index)
            if key in spans:
                spans[key]["start"] = min(spans[key]["start"], row.start)
                spans[key]["end"] = max(spans[key]["end"], row.end)
            else:
                labels = {name: value.label for name, value in values.items()}
                spans[key] = {"owner": 0, "line": row.line, "start": row.start, "end": row.end, **labels}
    return list(spans.values())


FORMAT = Format("webanno", sniff, read, unit="utf16")
