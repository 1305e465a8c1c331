"""Every word that nereval knows in the names of keys and columns, and what each says of its values.

A word may mean one thing on a span and another on a document: a span's `category` is its type, and a
document's is its class. So each list says where it applies. Words of one format alone are with its reader.
"""

import re
from functools import lru_cache


def _set_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The keys that are read as fields.

_DOCID = ("docid", "doc_id", "document_id", "tweet_id", "doc")
_ANNOTATOR = ("annotator", "user", "_annotator_id")
ON_SPAN = {
    "docid": _DOCID,
    "start": ("start", "begin", "start_offset", "start_char"),
    "end": ("end", "end_offset", "end_char"),
    "span": ("span",),
    "type": ("type", "label", "entity_type", "entity_group", "tag", "labels"),
    "entity_id": ("entity_id", "entityid", "kb_id", "qid", "wikidata_id"),
    "text": ("text", "phrase", "word", "mention"),
    "score": ("score", "confidence"),
    "votes": ("votes",),
    "annotator": _ANNOTATOR,
    "candidates": ("candidates",),
    "fragments": ("fragments",),
    "optional": ("optional",),
}
ON_DOCUMENT = {
    "docid": _DOCID,
    "text": ("text", "data"),
    "tokens": ("tokens", "words"),
    "annotator": _ANNOTATOR,
}
_SPARE_OFFSETS = ("{}offset", "{}_position", "{}position", "{}_pos", "{}char", "char_{}", "offset_{}")
SPARE_ON_SPAN = {
    "start": (*(form.format("start") for form in _SPARE_OFFSETS), "begin_offset", "beginoffset"),
    "end": tuple(form.format("end") for form in _SPARE_OFFSETS),
    "type": ("e_type",),
    "text": ("entity_value",),
}
"""Names that count only in a record that has none of the usual ones for the field."""
SPARE_ON_DOCUMENT = {"docid": ("id",), "text": ("full_text",)}
START_KEYS = frozenset((*ON_SPAN["start"], *SPARE_ON_SPAN["start"]))

# The keys of a document's lists.

ENTITY_LISTS = ("spans", "entities", "ents", "mentions", "annotations")
SPAN_LISTS = (*ENTITY_LISTS, "label", "labels")
TAG_LISTS = ("tags", "ner_tags", "ner", "labels")
USUAL_LISTS = frozenset(SPAN_LISTS + TAG_LISTS)
CLASSES_OR_ANNOTATIONS = frozenset(("label", "labels", "tags"))
"""These may also hold a document's classes, or a span's type."""
ONLY_ANNOTATIONS = USUAL_LISTS - CLASSES_OR_ANNOTATIONS
CLASS_LISTS = CLASSES_OR_ANNOTATIONS | {"accept"}
OTHER_LISTS = frozenset(("tokens", "sents", "sentences", "relations"))
"""Lists that are never a document's spans or tags themselves."""
REPLY_COLUMNS = ("response", "reply", "completion", "output")

# The keys and columns of a token.

TOKEN_NAMES = ("token", "tokens", "word", "words", "form", "text", "token_text", "orth")
TOKEN_TEXT_KEYS = ("text", "token", "word", "form", "orth")
TOKEN_TYPE_KEYS = ("type", "ent_type", "entity_type")
_TAG_WORDS = _set_of(
    "tag tags label labels ner ne bio iob iob2 entity gold true pred preds predicted prediction predictions"
)
_OTHER_TAG_WORDS = _set_of("pos chunk score prob")
_SENTENCE_COLUMN = re.compile(
    r"(?:sent|sentence|doc|document|tweet|text|article|paragraph|seq|sequence|example|sample|abstract)"
    r"[_.:]*(?:#|id|idx|index|no|nr|num|number)|sent|sentence|doc|document|sid"
)

# The header of a table that has a token, or a marked text, on each row.

USUAL_TAG_COLUMNS = _set_of("tag tags label labels ner ner_tag ner_tags gold pred prediction")
"""One of these after a row's first cell is enough to make the row a header."""
TAG_COLUMN_PREFIXES = ("ner", "bio", "iob", "entity")
GOLD_TAG_COLUMN = re.compile(r"gold|tru|ref|target|actual|^(?:y|labels?|tags?|ner_tags?)$", re.IGNORECASE)
"""Of two columns of tags, the one with this in its name is gold."""
INDEX_COLUMNS = ("", "unnamed:_0")
"""What pandas calls a data frame's index when it saves one, and when it reads that back."""
TEXT_TABLE_COLUMNS = _set_of("id docid text sentence input output response prediction")
"""A first line with one of these is a table's header, and not a text with marks."""

# The words within keys that are not read. They decide whether a key is named in a notice.

_ANSWER_WORDS = _set_of(
    "pred preds predict predicted prediction predictions output outputs response responses completion "
    "completions reply replies generated generation generations extracted extraction extractions "
    "hypothesis hyp guess answer resp resps"
)
_MEASUREMENT_WORDS = _set_of(
    "time ms seconds latency at date id count tokens len length size score scores prob probs confidence "
    "status code format path file dir cost model version schema"
)
"""A key that ends in one of these, as `response_time` does, is about an answer and is none."""
_BASE_WORDS = _set_of("offset offsets start begin base shift from pos position span range")
_TIME_WORDS = _set_of("time timestamp ts ms sec seconds at date year page line")
_PART_WORDS = _set_of("window chunk section passage segment paragraph sentence sent")
"""The parts of a document within which offsets may count."""
REJECTION_WORDS = _set_of(
    "reject rejected ignore ignored deleted removed killed discarded incorrect invalid wrong"
)
ACCEPTANCE_WORDS = _set_of("accepted approved correct valid validated keep")
VERDICT_WORDS = _set_of("answer status state decision review verdict action")
"""A span's key that ends in one of these may have one of the words of rejection as its value."""
META_KEYS = _set_of("meta metadata")
ERROR_KEYS = _set_of("error errors err error_message error_msg error_code error_type exception")
"""On a record without annotations, these say that its request failed."""
_NUMBER_WORDS = _set_of("id count rank score confidence prob version year votes frequency freq len length")
"""A span's key that ends in one of these is a number, and no place in the text."""
SYSTEM_KEYS = _set_of("model model_name system seed run checkpoint")
"""Keys that tell several systems' answers in one file apart."""
_GOLD_WORDS = _set_of("gold true truth reference expected num n")
_TYPE_WORDS = ("category", "class", "type", "label", "kind")
"""On a span, these name its type."""
_LINK_WORDS = _set_of("link links wiki wikipedia wikidata kbid cui identifier linking")
_CLASS_WORDS = _set_of("topic topics category categories")
"""On a document, these name its class."""
_HARMLESS_WORDS = _CLASS_WORDS | _set_of(
    "prompt instruction instructions question title headline url urls source author authors keywords "
    "hashtags comments tokens words lemma lemmas pos upos xpos chunk chunks dep deps deprel head heads "
    "feats morph ids mask spaces whitespace ws sents sentences relations config params options offsets "
    "mapping"
)

# The keys in a model's reply. A model chooses its own, so more are known than in a file.

IN_REPLY = {
    "text": (
        *ON_SPAN["text"],
        *("name", "entity_text", "entity_name", "value", "span", "string", "entity"),
        *("token", "surface", "surface_form", "extraction_text"),
    ),
    "type": (
        *ON_SPAN["type"],
        *("category", "class", "entity_label", "entity_class", "kind"),
        *("entity_category", "ner_tag", "ner_label", "classification", "extraction_class"),
    ),
    "start": (*ON_SPAN["start"], *SPARE_ON_SPAN["start"], "start_index", "start_idx"),
    "end": (*ON_SPAN["end"], *SPARE_ON_SPAN["end"], "end_index", "end_idx"),
    "entity_id": ON_SPAN["entity_id"],
    "score": ON_SPAN["score"],
}
REPLY_LISTS = frozenset((*ENTITY_LISTS, "extractions"))
REPLY_WRAPPERS = _set_of("result results output data items answer response ner predictions")
FIELDS_OR_TYPES = _set_of("name value token surface category class kind classification")
"""Names of fields that are also names of types."""
REASONING_KEYS = _set_of("reasoning explanation thought thoughts refusal")
REMARK_KEYS = REASONING_KEYS | _set_of("id text sentence input note error message")
"""Keys that are no types. All but the reasoning may be types after all, where they list strings."""
RELATION_KEYS = _set_of("relations relationships triples")

# The attributes of a mark in a text, as in <ENAMEX TYPE="PER">.

TYPE_ATTRIBUTES = ("type", "label", "category", "categ")

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[a-z]+")


def normal(key: object) -> str:
    """A name as it is compared: letter case is ignored and a space counts as `_`."""
    return str(key).strip().lower().replace(" ", "_")


@lru_cache(maxsize=1024)
def snake_case(key: str) -> str:
    """`entityType` and `Entity Type` as `entity_type`."""
    return normal(_WORD_BREAK.sub("_", key))


def words_of(key: object) -> list[str]:
    """The words of a key, in lower case. A key without letters has one empty word."""
    return _WORD.findall(_WORD_BREAK.sub(" ", str(key)).lower()) or [""]


def names_an_answer(key: object) -> bool:
    """Whether a key is one under which a system's answer is usually kept."""
    words = words_of(key)
    if words[-1] == "id":
        return words[0] in ("pred", "predicted")
    is_other_list = len(words) > 1 and words[-1] in ("entities", "ents", "spans", "mentions")
    if is_other_list and not names_gold(key):
        return True
    return not _ANSWER_WORDS.isdisjoint(words) and words[-1] not in _MEASUREMENT_WORDS


def names_gold(key: object) -> bool:
    """Whether a key holds a copy of gold, or a count."""
    return not _GOLD_WORDS.isdisjoint(words_of(key))


def names_a_base(key: object) -> bool:
    """Whether a key could give the place in its document of a section or a window."""
    words = words_of(key)
    is_place = not _BASE_WORDS.isdisjoint(words) or words == ["window"]
    return is_place and _TIME_WORDS.isdisjoint(words) and words[-1] not in _NUMBER_WORDS


def names_the_base_of_a_part(key: object) -> bool:
    """Whether a span's own key could give the place of its window or sentence, as `chunk_start` does."""
    return names_a_base(key) and not _PART_WORDS.isdisjoint(words_of(key))


def names_a_number(key: object) -> bool:
    """Whether a span's key is known to hold a number that is no offset."""
    return words_of(key)[-1] in _NUMBER_WORDS


def names_types(key: object) -> bool:
    """Whether a span's key could hold its type."""
    return words_of(key)[-1] in _TYPE_WORDS


def names_links(key: object) -> bool:
    """Whether a key is one under which entity ids are usually kept."""
    return words_of(key)[-1] in _LINK_WORDS


def names_tags(name: str) -> bool:
    """Whether a column's name is one that entity tags usually have."""
    words = re.split(r"[\W_]+", normal(name))
    return not _TAG_WORDS.isdisjoint(words) and _OTHER_TAG_WORDS.isdisjoint(words)


def names_sentences(name: str) -> bool:
    """Whether a column's name is one that tells a token's sentence."""
    return _SENTENCE_COLUMN.fullmatch(name) is not None


def is_harmless_on_document(key: object) -> bool:
    """Whether a document's key is known to hold something other than entities. One in capitals is a type."""
    words = words_of(key)
    describes = words[-1] in _HARMLESS_WORDS or (words[-1] == "tags" and words[0] in _HARMLESS_WORDS)
    return describes and not names_an_answer(key) and not str(key).isupper()


def is_harmless_on_span(key: object) -> bool:
    """Whether a span's key is known to hold neither its type nor another answer."""
    return is_harmless_on_document(key) and not names_types(key)
