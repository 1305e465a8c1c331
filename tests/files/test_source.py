import bz2
import gzip
import lzma

import pytest

import nereval
from nereval import InputError
from nereval.files import json_stream, source
from tests.helpers import FIXTURES, extents, notices

SAMPLES = sorted(path for path in (FIXTURES / "formats").iterdir() if path.is_file())
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: f"\n \n{text}\n\n".encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode("utf-16")),
}
LINE = '{"docid": "d", "start": 0, "end": 3, "type": "Société"}\n'


@pytest.mark.parametrize("how", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(write, how):
    for sample in SAMPLES:
        clean, saved = nereval.read(sample), nereval.read(write("file", SAVED[how](sample.read_text())))
        assert (saved.spans, saved.format, saved.notices) == (clean.spans, clean.format, []), sample.name


@pytest.mark.parametrize("size", [7, 64])
def test_chunk_boundaries_change_nothing(write, monkeypatch, size):
    paths = [
        write(f"{n}", path.read_text().replace("\n", "\r\n"))
        for n, path in enumerate([FIXTURES / "gold.jsonl", FIXTURES / "export.json", *SAMPLES])
    ]
    expected = [[(span, span.line) for span in nereval.read(path)] for path in paths]
    blocks = source.Source.blocks
    monkeypatch.setattr(
        source.Source,
        "blocks",
        lambda self: (b[i : i + size] for b in blocks(self) for i in range(0, len(b), size)),
    )
    assert [[(span, span.line) for span in nereval.read(path)] for path in paths] == expected


def test_windows_1252_gets_a_notice_even_late_in_the_file(write):
    corpus = nereval.read(write("f", (LINE.replace("é", "e") * 3000 + LINE).encode("cp1252")))
    assert (corpus.spans[-1].type, corpus.notices[0].places) == ("Société", ["line 3001"])
    assert notices(corpus) == {"assumed-encoding": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LINE.encode() * 3 + LINE.encode("cp1252"), "line 4: the text is not valid utf-8"),
        (b"Ada\tB-Soci\xc3", "cut off"),
        (gzip.compress(LINE.encode() * 99)[:-9], "cut off"),
        (lzma.compress(LINE.encode() * 99)[:-9], "cut off"),
        (bz2.compress(LINE.encode() * 99)[:-9], "cut off"),
        (LINE.encode("utf-16-le"), "byte-order mark"),
        (b"PK\x03\x04\x14\x00\x00\x00", "cut off"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "not a text file"),
        (f"[{LINE},".encode(), "not valid JSON"),
        (f"[{LINE}".encode(), "never closed"),
        (f"```json\n{LINE}```".encode(), "line 1: this is not valid JSON"),
        (b"[" * 5000, "nested"),
        (b'{"docid": 1, "x": ' + b"[" * 100 + b"]" * 100 + b"}", "nested"),
        (
            LINE.encode() * 2000 + LINE[:-2].encode() + b', "x": ' + b'{"":' * 100 + b"1" + b"}" * 101,
            "nested",
        ),
    ],
    ids=range(14),
)
def test_damage_is_an_error(write, content, cause):
    with pytest.raises(InputError, match=cause):
        nereval.read(write("f", content))


@pytest.mark.parametrize("opening", [b'{"text": "', b'[{"text": "', b"Ada\tO\n", b"T1\t"])
def test_a_long_line_is_refused_inside_a_small_file(write, monkeypatch, opening):
    for module in (source, json_stream):
        monkeypatch.setattr(module, "MAX_LINE", 2**20)
    with pytest.raises(InputError, match="longer than the limit"):
        nereval.read(write("f.gz", gzip.compress(opening + b"a" * 2**22)))


def test_a_folder_or_a_pattern_is_one_side(write, tmp_path):
    write("parts/1.conll", "Ada\tB-PER\n")
    write("parts/2.conll", "Oslo\tB-LOC\nin\tI-PER\n")
    for path in (
        tmp_path / "parts",
        tmp_path / "parts" / "*.conll",
        [str(tmp_path / "parts" / f"{n}.conll") for n in (1, 2)],
    ):
        corpus = nereval.read(path)
        assert [span.docid for span in corpus] == ["0", "1", "1"]
        assert extents(corpus)[:2] == [(0, 1, "PER"), (0, 1, "LOC")]
        assert corpus.notices[0].file.endswith("2.conll")
    write("parts/3.jsonl", LINE)
    with pytest.raises(InputError, match=r"3\.jsonl: this is jsonl"):
        nereval.read(tmp_path / "parts")
