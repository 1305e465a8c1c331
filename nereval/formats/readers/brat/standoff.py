"""Reading one document of brat's: the lines of its `.ann` file, and the text beside it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from nereval.files.encoding import marked_encoding
from nereval.files.source import Source
from nereval.formats.shared.asked_keys import column_for
from nereval.formats.shared.format import Batch, open_source
from nereval.model.arguments import Argument
from nereval.model.columns import columns_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading

OWN_DATABASE = "nereval:"
"""brat's ids have a database, so one without is written with this, and is percent-encoded."""

ENTITY = re.compile(
    r"(?P<label>T\S*)\t(?P<type>\S+) (?P<offsets>\d{1,15} \d{1,15}(?:;\d{1,15} \d{1,15})*) *\t(?P<text>.*)",
    re.DOTALL,
).fullmatch
_LINK = re.compile(r"N\S*\t\S+ (?P<target>\S+) (?P<id>[^\t]+)(?:\t.*)?", re.DOTALL).fullmatch
_ATTRIBUTE = re.compile(r"[AM]\S*\t(?P<name>\S+) (?P<target>T\S*)(?: (?P<value>[^\t]+))?\s*").fullmatch
_OTHER = re.compile(r"[REAM#*]\S*\t").match
_EVENT = re.compile(r"E\S*\t[^:\s]+:(?P<trigger>T\S*)").match


class _Standoff:
    """The lines of an `.ann` file. They refer to each other by labels, such as `T1`."""

    def __init__(self, docid: str, source: Source, reading: Reading) -> None:
        self.spans: dict[str, dict[str, Any]] = {}
        self.links: defaultdict[str, dict[str, int]] = defaultdict(dict)
        """The ids of each label, with their lines."""
        self._asked = set(map(column_for, reading.span_keys))
        self._attributes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """Of each label, those that were asked for."""
        self.triggers: set[str] = set()
        self.other_lines: list[int] = []
        self.errors: list[InputError] = []
        for number, line in source.lines():
            try:
                self._add(docid, number, line)
            except InputError as error:
                if len(self.errors) < reading.most_errors:
                    self.errors.append(error)
        for label, span in self.spans.items():
            span["entity_id"] = "|".join(sorted(self.links.get(label, ())))
            span.update(self._attributes.get(label, ()))

    def _add(self, docid: str, number: int, line: str) -> None:
        if entity := ENTITY(line):
            if entity["label"] in self.spans:
                raise _bad_line(f"{entity['label']} is defined twice.", number)
            self.spans[entity["label"]] = {
                "line": number,
                "docid": docid,
                "type": entity["type"],
                "fragments": [tuple(map(int, piece.split())) for piece in entity["offsets"].split(";")],
                "text": entity["text"],
            }
        elif link := _LINK(line):
            self.links[link["target"]].setdefault(_id_as_read(link["id"].strip()), number)
        elif self._asked and (found := _ATTRIBUTE(line)) and column_for(found["name"]) in self._asked:
            self._attributes[found["target"]][column_for(found["name"])] = found["value"] or "true"
        elif _OTHER(line):
            self.other_lines.append(number)
            if event := _EVENT(line):
                self.triggers.add(event["trigger"])
        else:
            raise _bad_line(f"{brief(line)} is not a brat annotation.", number)

    def lines_of_stray_links(self) -> list[int]:
        """The first line that gives an id to each thing that is no span."""
        return [min(ids.values()) for label, ids in self.links.items() if label not in self.spans]

    def trigger_types(self) -> list[str]:
        return sorted({span["type"] for label, span in self.spans.items() if label in self.triggers})


def _bad_line(cause: str, line: int) -> InputError:
    remedy = "Write ID, tab, type and offsets, tab, text. Check that the file is not cut off."
    return InputError(cause, remedy, line=line)


def _id_as_read(reference: str) -> str:
    if reference.startswith(OWN_DATABASE):
        return unquote(reference.removeprefix(OWN_DATABASE))
    return reference


def read_annotated(docid: str, source: Source, text_file: object, name: str, reading: Reading) -> Batch:
    """The document of an `.ann` file. `name` is the whole input's, for the notices."""
    standoff = _Standoff(docid, source, reading)
    spans = list(standoff.spans.values())
    batch = with_text(docid, text_file, spans, reading)
    batch.errors = standoff.errors
    batch.skipped = [
        ("Ids of things that are not spans were left out.", line) for line in standoff.lines_of_stray_links()
    ]
    places = [f"{source.name}, line {number}" for number in standoff.other_lines]
    message = "Relations, events, attributes and notes were left out."
    batch.notices += notice("skipped-record", name, message, places, len(places))
    for kind in standoff.trigger_types():
        remedy = Argument("ignore_type", [kind])
        message = f"Triggers of {kind} events are scored as spans; {remedy} leaves them out."
        batch.notices.append(Notice("skipped-record", message, 0, name))
    for span in spans:
        if message := _several_databases(span["entity_id"], reading):
            place = f"{source.name}, line {span['line']}"
            batch.notices += notice("likely-id-mismatch", name, message, [place])
    return batch


def _several_databases(entity_id: str, reading: Reading) -> str:
    """The message for a span with ids from several databases, of which no option picks one; or nothing."""
    databases = sorted({part.partition(":")[0] + ":" for part in entity_id.split("|")})
    if len(databases) == 1 or any(prefix in databases for prefix in reading.id_prefixes):
        return ""
    remedies = " or ".join(str(Argument("strip_id_prefix", [database])) for database in databases)
    return f"Spans have ids from several databases, which count as one id. {remedies} picks one."


def with_text(docid: str, text_file: object, spans: Sequence[dict[str, Any]], reading: Reading) -> Batch:
    """A document with those spans, and with its text if there is a file of it."""
    batch = Batch(documents={"line": [None], "docid": [docid]}, spans=columns_of(spans))
    if text_file is None:
        return batch
    with open_source(text_file, reading) as source:
        text = source.text()
    # brat counts a byte-order mark as a character, unless an editor added it afterwards.
    if marked_encoding(source.magic) and _quoted("\ufeff" + text, spans) > _quoted(text, spans):
        text = "\ufeff" + text
    batch.documents["text"] = [text]
    batch.notices += source.notices
    return batch


def _quoted(text: str, spans: Sequence[dict[str, Any]]) -> int:
    """How many spans quote what the text has at their offsets."""
    return sum(
        " ".join(text[start:end] for start, end in span["fragments"]) == span["text"] for span in spans
    )
