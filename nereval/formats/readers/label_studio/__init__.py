"""Label Studio's full, minimal and old exports."""

from collections import Counter
from collections.abc import Iterator, Sequence

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.readers.label_studio import full_export, minimal_export
from nereval.formats.readers.label_studio.work import (
    LABEL_KEYS,
    OTHER_CONTROLS,
    WORK_KEYS,
    JsonObject,
    Work,
    expect,
)
from nereval.formats.shared.asked_keys import asked_values
from nereval.formats.shared.format import Batch, Format, Writer, by_lines
from nereval.formats.shared.unknown import unknown_field
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.columns import Columns, columns_of
from nereval.model.notice import notice
from nereval.model.problems import InputError, listed
from nereval.options.settings import Reading

_FIRST_TASKS = 200


def sniff(source: Source, reading: Reading) -> bool:
    records = [
        record for record in json_stream.first_records(source)[:_FIRST_TASKS] if isinstance(record, dict)
    ]
    return any(full_export.is_task(record) or minimal_export.is_task(record) for record in records)


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    names = FieldNames.of(reading, json_stream.first_records(source))
    passes: list[Work] = []
    has_predictions = False
    for parsed in json_stream.records(source):
        batch = Batch.of(parsed)
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            try:
                task = expect(record, dict, "a task")
                batch.fields_found |= names.found_in(_as_columns(task))
                if full_export.predictions_of(task):
                    has_predictions = True
                if full_export.is_task(task):
                    passes.extend(full_export.read_task(task, line, names, reading, batch))
                else:
                    passes.append(minimal_export.read_task(task, line, names, reading, batch))
            except InputError as error:
                batch.errors.append(error.at(None, line))
        yield batch
    _require_annotations(passes, reading, has_predictions=has_predictions)
    _require_one_model(passes, reading)
    _number_unnamed_authors(passes)
    yield _documents(passes, names, reading)


def _as_columns(record: JsonObject) -> Columns:
    return {key: [value] for key, value in record.items()}


def _require_annotations(passes: Sequence[Work], reading: Reading, *, has_predictions: bool) -> None:
    if passes and all(work.skipped for work in passes):
        if has_predictions:
            remedy = f"To read predictions, pass {reading.field_argument('spans', 'predictions')}."
        else:
            remedy = "Export the project once it has some."
        raise InputError("no task has an annotation.", remedy)


def _require_one_model(passes: Sequence[Work], reading: Reading) -> None:
    versions = sorted({str(work.author) for work in passes if work.is_prediction and work.author is not None})
    if len(versions) > 1 and reading.role != "only" and reading.annotator not in versions:
        cause = f"the predictions are of several model versions: {listed(versions)}."
        raise InputError(cause, f"Choose one, as in {Argument('annotator', versions[-1])}.")


def _number_unnamed_authors(passes: Sequence[Work]) -> None:
    """Where any task has several annotations without an author, their places tell them apart."""
    unnamed = [work for work in passes if work.position is not None]
    if any(work.position != 1 for work in unnamed):
        for work in unnamed:
            work.author = f"annotation#{work.position}"


def _documents(passes: Sequence[Work], names: FieldNames, reading: Reading) -> Batch:
    """A document for each annotator's work on each task."""
    batch = Batch()
    _choose_control(passes, reading, batch)
    text_key = _text_key(passes)
    batch.fields["text"] = reading.fields.get("text", text_key)
    documents: list[JsonObject] = []
    spans: list[JsonObject] = []
    for work in passes:
        place = {"line": work.line, "owner": len(documents)}
        try:
            batch.fields_found |= names.found_in(_as_columns(work.data))
            documents.append(_document(work, text_key, names))
            spans += [span | place for span in _spans(work, reading.span_keys)]
        except InputError as error:
            batch.errors.append(error.at(None, work.line))
    batch.documents = columns_of(documents)
    batch.spans = columns_of(spans)
    return batch


def _choose_control(passes: Sequence[Work], reading: Reading, batch: Batch) -> None:
    """Keep the regions of the control that `--field spans=` names, as `ner` or as `predictions.ner`."""
    regions = [region for work in passes for region in work.regions if "control" in region]
    controls = {region["control"] for region in regions}
    named = reading.fields.get("spans", "")
    is_dotted = "." in named and named.partition(".")[0] in WORK_KEYS
    control = named.rpartition(".")[2] if is_dotted else named
    if control in controls and control not in ("", *WORK_KEYS):
        batch.fields_found.add("spans")
        for work in passes:
            work.regions = [region for region in work.regions if region.get("control") == control]
    elif is_dotted and regions:
        raise unknown_field("spans", named, None)
    else:
        _report_several_controls(regions, reading, batch)


def _report_several_controls(regions: Sequence[JsonObject], reading: Reading, batch: Batch) -> None:
    """Controls of one text are all read, with a notice. Those of several texts are an error."""
    controls = list(dict.fromkeys(region["control"] for region in regions))
    named = reading.fields.get("spans", "")
    prefix = f"{named}." if named in WORK_KEYS else ""
    remedies = " or ".join(str(reading.field_argument("spans", f"{prefix}{name}")) for name in controls)
    texts = sorted({str(region["to"]) for region in regions if region["to"]})
    if len(texts) > 1:
        cause = f"the regions are in several texts: {listed(texts)}."
        raise InputError(cause, f"Choose one control, with {remedies}.")
    if len(set(controls) - {""}) > 1:
        message = (
            f"The regions of the controls {listed(controls)} were all read as entities. "
            f"To read one, pass {remedies}."
        )
        batch.notices += notice("unread-field", None, message, count=len(controls))


def _text_key(passes: Sequence[Work]) -> str:
    """The field that was annotated: of several text-like ones, that which the regions quote."""
    quotes: Counter[str] = Counter({"text": 0})
    for work in passes:
        texts = {key: text for key, text in work.data.items() if isinstance(text, str)}
        for region in work.regions:
            start, end = region.get("start"), region.get("end")
            if type(start) is int and type(end) is int:
                quotes.update(key for key, text in texts.items() if text[start:end] == region.get("text"))
    [(most_quoted, _)] = quotes.most_common(1)
    return most_quoted


def _document(work: Work, text_key: str, names: FieldNames) -> JsonObject:
    key_map = names.key_map(tuple(work.data), on_span=False)
    fields = {name: value for name, [value] in key_map.values(_as_columns(work.data)).items()}
    text = fields.get("text")
    if not names.own_path("text", work.data):
        text = work.data.get(text_key, text)
    others = {key: work.data[key] for key, _ in key_map.rest if work.data[key] is not text}
    # A hypertext region counts in the text as it was rendered, which the export does not hold.
    is_hypertext = any("globalOffsets" in region for region in work.regions)
    return {
        "line": work.line,
        "docid": fields.get("docid"),
        "text": text if isinstance(text, str) and not is_hypertext else None,
        "meta": {key: value for key, value in others.items() if isinstance(value, str | int | float)},
        "annotator": fields.get("annotator") if work.author is None else work.author,
        "skipped": work.skipped,
    }


def _spans(work: Work, span_keys: Sequence[str]) -> Iterator[JsonObject]:
    """A span for each label of each region."""
    for region in work.regions:
        span = {name: region.get(name) for name in ("start", "end", "text", "score", "entity_id")}
        if isinstance(span["text"], str):
            span["text"] = span["text"].replace("\\n", "\n")  # The editor escapes line breaks in its quote.
        if span_keys:
            span |= asked_values(region | region.get(OTHER_CONTROLS, {}), span_keys)
        labels = next((region[key] for key in LABEL_KEYS if key in region), None)
        for label in expect(labels, list, "a list of labels") or [None]:
            # A taxonomy's label is a path.
            yield span | {"type": "/".join(map(str, label)) if isinstance(label, list) else label}


def _lines(given: Annotations) -> Iterator[str]:
    from nereval.formats.readers.label_studio import writing  # Reading starts faster without it.

    return writing.lines(given)


_HOLDS = ("type", "entity_id", "score", "annotator", "text", "document_text", "meta", "empty", "skipped")
FORMAT = Format(
    "label-studio", sniff, read, unit="char", writer=Writer(by_lines(_lines), frozenset(_HOLDS), "char")
)
