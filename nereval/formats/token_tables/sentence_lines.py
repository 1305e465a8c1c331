"""Tag files with a sentence a line: tags alone, `token/TAG` pairs, or the tokens and then the tags."""

import re
from collections.abc import Callable, Iterator, Sequence

from nereval.files.source import Source
from nereval.formats.shared.format import Batch
from nereval.formats.token_tables.rows import DOCSTART
from nereval.formats.token_tables.tag_columns import spelt
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, looks_like_tag

Sentence = tuple[list[str] | None, list[str]]
"""A line's tokens, if it has them, and its tags."""
Splitter = Callable[[str], Sentence]


def _tags_alone(line: str) -> Sentence:
    return None, re.split(r"[\s,]+", line.strip(" \t,"))


def _tokens_then_tags(line: str) -> Sentence:
    tokens, _, tags = line.strip().replace(" ||| ", "\t").rpartition("\t")
    return tokens.split(), tags.split()


def _pairs_with_slash(line: str) -> Sentence:
    pairs = [cell.rpartition("/") for cell in line.split()]
    return [token for token, _, _ in pairs if token], [tag for _, _, tag in pairs]


def _pairs_with_bar(line: str) -> Sentence:
    pairs = [cell.rpartition("|") for cell in line.split()]
    # A part of speech may stand between the token and the tag, as in `Ada|NNP|B-PER`.
    tokens = [before.partition("|")[0] or before for before, _, _ in pairs if before]
    return tokens, [tag for _, _, tag in pairs]


def find_splitter(source: Source, reading: Reading) -> Splitter | None:
    """How to split each line, if the first lines are sentences."""
    # Among rows with tabs, a `-DOCSTART-` line with spaces would pass for a sentence's tags.
    lines = [line for _, line in source.sample if not line.startswith(DOCSTART)]
    for split in (_tags_alone, _tokens_then_tags, _pairs_with_slash, _pairs_with_bar):
        sentences = list(map(split, lines))
        if all(len(tags) < 2 for _, tags in sentences):
            continue
        fits = _are_tags_alone if split is _tags_alone else _are_tagged_tokens
        if fits(sentences, reading):
            return split
    return None


def _are_tags_alone(sentences: Sequence[Sentence], reading: Reading) -> bool:
    labels = [tag for _, tags in sentences for tag in tags]
    if not _are_nearly_all_tags(labels, reading):
        return False
    if len(sentences) == 1:
        return reading.column is None and (len(labels) > 2 or "-" in labels[0])
    # Lines of as many tags as each other are columns.
    return len({len(tags) for _, tags in sentences}) > 1


def _are_tagged_tokens(sentences: Sequence[Sentence], reading: Reading) -> bool:
    with_a_tag_a_token = sum(len(tokens or ()) == len(tags) for tokens, tags in sentences)
    if 2 * with_a_tag_a_token <= len(sentences):
        return False
    labels = [tag for _, tags in sentences for tag in tags]
    are_mostly_outside = 2 * labels.count(OUTSIDE) >= len(labels)
    return are_mostly_outside or _are_nearly_all_tags(labels, reading)


def _are_nearly_all_tags(labels: Sequence[str], reading: Reading) -> bool:
    numbers = {str(number) for number in range(len(reading.tag_names or ()))}
    named = numbers | reading.tag_map.keys()
    tags = sum(looks_like_tag(label) or label in named for label in labels)
    return tags / len(labels) > 0.95


def read_sentence_lines(source: Source, split: Splitter, reading: Reading) -> Iterator[Batch]:
    """A document for each line that is not blank."""
    batch = Batch()
    numbers, token_lists, tag_lists = [], [], []
    for number, line in source.lines():
        tokens, tags = split(line)
        if tokens is None or len(tokens) == len(tags):
            numbers.append(number)
            token_lists.append(tokens)
            tag_lists.append(tags)
        elif len(batch.errors) < reading.most_errors:
            cause = f"{brief(line)} has {len(tokens)} tokens and {len(tags)} tags."
            batch.errors.append(InputError(cause, "Give each token a tag.", line=number))
    batch.documents = {"line": numbers, "tokens": token_lists, "tags": spelt(tag_lists, reading)}
    yield batch
