"""Tag files with a sentence a line: tags alone, `token/TAG` pairs, or the tokens and then the tags."""

import re
from collections.abc import Callable, Iterator

from nereval.files.source import Source
from nereval.formats.shared.format import Batch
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


def _pairs(separator: str) -> Splitter:
    def split(line: str) -> Sentence:
        pairs = [cell.rpartition(separator) for cell in line.split()]
        # Between the token and the tag, `|` may also set off a part of speech.
        tokens = [token.partition("|")[0] or token if separator == "|" else token for token, _, _ in pairs]
        return [token for token in tokens if token], [tag for _, _, tag in pairs]

    return split


def find_splitter(source: Source, reading: Reading) -> Splitter | None:
    """How to split each line, if the first lines are sentences."""
    names = set(map(str, range(len(reading.tag_names or ())))) | reading.tag_map.keys()
    for split in (_tags_alone, _tokens_then_tags, _pairs("/"), _pairs("|")):
        sentences = [split(line) for _, line in source.sample]
        labels = [tag for _, tags in sentences for tag in tags]
        lengths = {len(tags) for _, tags in sentences}
        if max(lengths, default=0) < 2:
            continue
        share = sum(looks_like_tag(label) or label in names for label in labels) / len(labels)
        if split is _tags_alone:
            # Lines of as many tags as each other are columns. One line alone can only be a sentence.
            is_one_line = (
                len(sentences) == 1 and (len(labels) > 2 or "-" in labels[0]) and reading.column is None
            )
            fits = share > 0.95 and (len(lengths) > 1 or is_one_line)
        else:
            matched = sum(len(tokens or ()) == len(tags) for tokens, tags in sentences)
            is_bare = 2 * labels.count(OUTSIDE) >= len(labels)
            fits = (share > 0.95 or is_bare) and 2 * matched > len(sentences)
        if fits:
            return split
    return None


def read_sentence_lines(source: Source, split: Splitter, reading: Reading) -> Iterator[Batch]:
    """A document for each line that is not blank."""
    batch, numbers, words, labels = Batch(), [], [], []
    for number, line in source.lines():
        tokens, tags = split(line)
        if tokens is None or len(tokens) == len(tags):
            numbers.append(number)
            words.append(tokens)
            labels.append(tags)
        elif len(batch.errors) < reading.most_errors:
            cause = f"{brief(line)} has {len(tokens)} tokens and {len(tags)} tags."
            batch.errors.append(InputError(cause, "Give each token a tag.", line=number))
    batch.documents = {"line": numbers, "tokens": words, "tags": spelt(labels, reading)}
    yield batch
