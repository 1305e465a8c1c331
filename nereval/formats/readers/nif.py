"""NIF in Turtle, as GERBIL's data sets have it. rdflib parses it, and fetches nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from nereval.files.source import Source
from nereval.formats.shared.format import Batch, Format
from nereval.model.columns import columns_of
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief, listed, require
from nereval.model.values import check_extent, natural, to_whole
from nereval.options.settings import Reading

_STRUCTURE = frozenset(("Sentence", "Word", "Paragraph", "Title", "Context", "Section"))
Resource = dict[str, list[str]]
"""The values of each of a subject's properties, by the property's local name."""


def sniff(source: Source, reading: Reading) -> bool:
    lines = [line.lstrip() for _, line in source.sample if not line.lstrip().startswith("#")]
    is_turtle = bool(lines) and re.match(r"@prefix|@base|PREFIX\s|<\w+:\S+>(?:\s|$)", lines[0])
    return bool(is_turtle) and any("nif" in line for line in lines)


def _resources(source: Source) -> dict[str, Resource]:
    import logging

    rdflib = require("rdflib", "Reading NIF")
    # Without a handler, Python prints rdflib's warnings about odd IRIs.
    if not (logger := logging.getLogger("rdflib")).handlers:
        logger.addHandler(logging.NullHandler())
    text = source.text()
    if "\n" not in text:  # rdflib does not take \r alone for the end of a line
        text = text.replace("\r", "\n")
    try:
        graph = rdflib.Graph(store="SimpleMemory").parse(data=text, format="turtle", publicID="nif:")
    except MemoryError:
        raise
    except Exception as error:  # rdflib lets through whatever its parser raises
        cause = f"this is not valid Turtle ({getattr(error, '_why', None) or brief(str(error))})."
        line = getattr(error, "lines", None)
        line = text.rstrip().count("\n") if line is None else line
        raise InputError(
            cause, "Correct it, and check that the file is not cut off.", line=line + 1
        ) from None
    resources: defaultdict[str, Resource] = defaultdict(lambda: defaultdict(list))
    for subject, predicate, value in graph:
        resources[str(subject)][_local_name(predicate)].append(
            str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
    return dict(sorted(resources.items(), key=lambda pair: natural(pair[0])))


def _local_name(iri: Any) -> str:
    return re.split(r"[#/]", str(iri))[-1]


def _only(iri: str, resource: Resource, name: str) -> str:
    if len(values := resource[name]) != 1:
        raise InputError(f"<{iri}> has {len(values)} values of nif:{name}.", "Give it one.")
    return values[0]


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    resources = _resources(source)
    texts = {iri: _only(iri, own, "isString") for iri, own in resources.items() if own["isString"]}
    if not texts and not any(own["referenceContext"] for own in resources.values()):
        raise InputError("unknown format: this is Turtle without a nif:Context.", "Name a NIF file.")
    contexts = {*texts, *(iri for own in resources.values() for iri in own["referenceContext"])}
    docids = {iri: iri.partition("#")[0] for iri in contexts}
    if len({docids[iri] for iri in texts}) < len(texts):
        docids = {iri: iri for iri in contexts}
    batch, spans, left_out, several = Batch(unordered=True), [], [], []
    for iri, own in resources.items():
        is_entity = own["taIdentRef"] or own["taClassRef"]
        if not own["referenceContext"] and not (is_entity and own["beginIndex"]):
            left_out += [f"<{iri}>"] * bool(is_entity)
        elif is_entity or (iri not in texts and _STRUCTURE.isdisjoint(map(_local_name, own["type"]))):
            spans.append(_span(iri, own) | {"docid": docids[_only(iri, own, "referenceContext")]})
            several += [f"<{iri}>: {listed(sorted(own['taIdentRef']))}"] * (len(own["taIdentRef"]) > 1)
        else:
            batch.unread.add("sentences and words")
    message = "Annotations without offsets were left out."
    batch.notices += notice("skipped-record", None, message, left_out, len(left_out))
    message = (
        "Spans have several ids, which count as one id. --strip-id-prefix picks that of one knowledge base."
    )
    batch.notices += notice(
        "likely-id-mismatch", None, message, several, len(several) * (not reading.id_prefixes)
    )
    batch.documents = columns_of(
        [{"line": None, "docid": docids[iri], "text": text} for iri, text in texts.items()]
    )
    batch.spans = columns_of(spans)
    yield batch


def _span(iri: str, own: Resource) -> dict[str, Any]:
    written = [_only(iri, own, name) for name in ("beginIndex", "endIndex")]
    try:
        start, end = map(to_whole, written)
        check_extent(start, end, None)
    except InputError as error:
        raise InputError(f"<{iri}>: {error.cause}", error.remedy) from None
    return {
        "line": None,
        "start": start,
        "end": end,
        "text": min(own["anchorOf"], default=None),
        "entity_id": "|".join(sorted(own["taIdentRef"])),
        "type": "|".join(sorted(map(_local_name, own["taClassRef"]))),
        "score": max(own["taConfidence"], default=None),
    }


FORMAT = Format("nif", sniff, read, nil_pattern=".*notInWiki.*")
