"""NIF in Turtle, as GERBIL's data sets have it. rdflib parses it, and fetches nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from nereval.files.source import Source
from nereval.formats.shared.asked_keys import asked_values
from nereval.formats.shared.format import Batch, Format
from nereval.model.arguments import Argument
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


def _graph(source: Source) -> Iterable[tuple[object, object, object]]:
    """The file's triples."""
    import logging

    rdflib = require("rdflib", "Reading NIF")
    # Without a handler, Python prints rdflib's warnings about odd IRIs.
    logger = logging.getLogger("rdflib")
    if not logger.handlers:
        logger.addHandler(logging.NullHandler())
    text = source.text()
    if "\n" not in text:  # rdflib does not take \r alone for the end of a line
        text = text.replace("\r", "\n")
    try:
        graph: Iterable[tuple[object, object, object]] = rdflib.Graph(store="SimpleMemory").parse(
            data=text, format="turtle", publicID="nif:"
        )
    except MemoryError:
        raise
    except Exception as error:  # rdflib lets through whatever its parser raises
        cause = f"this is not valid Turtle ({getattr(error, '_why', None) or brief(str(error))})."
        lines_before = getattr(error, "lines", None)
        if lines_before is None:
            lines_before = text.rstrip().count("\n")
        remedy = "Correct it, and check that the file is not cut off."
        raise InputError(cause, remedy, line=lines_before + 1) from None
    return graph


def _resources(source: Source) -> dict[str, Resource]:
    """Each subject's properties, in the natural order of the IRIs."""
    resources: defaultdict[str, Resource] = defaultdict(lambda: defaultdict(list))
    for subject, predicate, value in _graph(source):
        # rdflib leaves a character that was escaped as a surrogate pair in its two halves.
        text = str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        resources[str(subject)][_local_name(predicate)].append(text)
    return {iri: resources[iri] for iri in sorted(resources, key=natural)}


def _local_name(iri: object) -> str:
    return re.split(r"[#/]", str(iri))[-1]


def _only(iri: str, resource: Resource, name: str) -> str:
    values = resource[name]
    if len(values) != 1:
        raise InputError(f"<{iri}> has {len(values)} values of nif:{name}.", "Give it one.")
    return values[0]


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    resources = _resources(source)
    texts = {iri: _only(iri, own, "isString") for iri, own in resources.items() if own["isString"]}
    docids = _docids(resources, texts)
    batch = Batch(unordered=True)
    spans, left_out, with_several_ids = [], [], []
    for iri, own in resources.items():
        if _is_span(own, is_context=iri in texts):
            spans.append(_span(iri, own) | {"docid": docids[_only(iri, own, "referenceContext")]})
            spans[-1] |= asked_values(dict(own), reading.span_keys)
            if len(own["taIdentRef"]) > 1:
                with_several_ids.append(f"<{iri}>: {listed(sorted(own['taIdentRef']))}")
        elif _is_entity(own):
            left_out.append(f"<{iri}>")
        elif own["referenceContext"]:
            batch.unread.add("sentences and words")
    message = "Annotations without offsets were left out."
    batch.notices += notice("skipped-record", None, message, left_out, len(left_out))
    if not reading.id_prefixes:
        message = (
            "Spans have several ids, which count as one id. "
            f"{Argument('strip_id_prefix')} picks that of one knowledge base."
        )
        batch.notices += notice("likely-id-mismatch", None, message, with_several_ids, len(with_several_ids))
    documents = [{"line": None, "docid": docids[iri], "text": text} for iri, text in texts.items()]
    batch.documents = columns_of(documents)
    batch.spans = columns_of(spans)
    yield batch


def _docids(resources: dict[str, Resource], texts: dict[str, str]) -> dict[str, str]:
    """Each context's id: its IRI without the fragment, unless two texts would then share one."""
    contexts = {*texts, *(iri for own in resources.values() for iri in own["referenceContext"])}
    if not contexts:
        raise InputError("unknown format: this is Turtle without a nif:Context.", "Name a NIF file.")
    shortened = {iri: iri.partition("#")[0] for iri in contexts}
    if len({shortened[iri] for iri in texts}) < len(texts):
        return {iri: iri for iri in contexts}
    return shortened


def _is_entity(own: Resource) -> bool:
    return bool(own["taIdentRef"] or own["taClassRef"])


def _is_span(own: Resource, *, is_context: bool) -> bool:
    """Whether a resource is a mention in a text. It needs no id, unless it is a sentence or the like."""
    if _is_entity(own):
        return bool(own["referenceContext"] or own["beginIndex"])
    is_structure = is_context or not _STRUCTURE.isdisjoint(map(_local_name, own["type"]))
    return bool(own["referenceContext"]) and not is_structure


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
