"""Archives, workbooks and named encodings."""

import gzip
import io
import sys
import tarfile
import zipfile
import zlib

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, extents, library, notices

TAGS = "Ada\tB-PER\nleft\tO\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_a_zip_is_a_folder(write):
    files = {"x/test.conll": TAGS, "x/dev.conll": "Bo\tB-PER\n", "x/README": "hi", "__MACOSX/x/._a": "\0"}
    path = write("a.zip", zipped(files))
    assert (len(nereval.read(path)), notices(nereval.read(path))) == (2, {"skipped-record": 1})
    for inner in ("x/test.conll", "x/t*.conll", "**/test.*"):
        assert nereval.read(f"{path}/{inner}").documents[0].tokens == ["Ada", "left"]


def test_an_error_names_the_member(write):
    with pytest.raises(InputError, match=r"a\.zip/run\.jsonl, line 1"):
        nereval.read(write("a.zip", zipped({"run.jsonl": '["d", 3, 1]'})))


def test_an_archive_that_was_read_is_not_overwritten(write, cli):
    path = write("a.zip", data := zipped({"a.conll": TAGS}))
    assert cli("convert", f"{path}/a.conll", path, "--to", "jsonl").status == 2
    with pytest.raises(InputError, match="also reads"):
        nereval.convert(f"{path}/a.conll", path, to="jsonl")
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"a": "\n" * 2**24}), "250 times"),
        (lambda: zipped({"a.gz": gzip.compress(b"\n" * 2**24)}), "250 times"),
        (lambda: zipped({"xl/workbook.xml": " " * 2**24, "[Content_Types].xml": ""}), "250 times"),
        (lambda: zlib.compress(b"\x81\xa7version" + bytes(2**24)), "250 times"),
        (lambda: zipped({"xl/workbook.xml": "<!DOCTYPE a []>", "[Content_Types].xml": ""}), "entities"),
        (lambda: zipped({"mimetype": "spreadsheet"}), "no .xlsx workbook"),
        (lambda: zipped({"../a.conll": TAGS}), "leads outside"),
        (lambda: zipped({"a.conll": TAGS}, zipfile.ZIP_BZIP2), "another method"),
        (lambda: zipped({"a.conll": TAGS})[:-9], "cut off or damaged"),
        (lambda: zipped({"a.conll": TAGS}, zipfile.ZIP_STORED).replace(b"B-PER", b"B-LOC"), "damaged"),
    ],
    ids=range(10),
)
def test_refusals(write, make, cause):
    with pytest.raises(InputError, match=cause):
        nereval.read(write("a", make()))


def tarred(files, compression="gz"):
    """A member is its content, or a kind of link and its target."""
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                info.type, info.linkname = content
                content = ""
            stored = content.encode() if isinstance(content, str) else content
            info.size = len(stored)
            archive.addfile(info, io.BytesIO(stored))
    return data.getvalue()


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_a_tar_archive_is_a_folder(write, compression):
    files = {"./": (tarfile.DIRTYPE, ""), "./x/test.conll": TAGS, "./x/dev.conll": "Bo\tB-PER\n"}
    path = write("a", tarred(files | {"./x/README": (tarfile.SYMTYPE, "../README")}, compression))
    assert (len(nereval.read(path)), notices(nereval.read(path))) == (2, {"skipped-record": 1})
    assert nereval.read(f"{path}/x/t*.conll").documents[0].tokens == ["Ada", "left"]


def test_brats_text_is_found_in_a_tar_archive(write):
    path = write("a.tgz", tarred({"d.ann": "T1\tPER 0 3\tAda\n", "d.txt": "Ada left"}))
    for given in (path, f"{path}/d.ann"):
        assert nereval.read(given).documents[0].text == "Ada left"


def test_amazons_archive_is_read_under_its_layout(write):
    entity = '{"BeginOffset": 0, "EndOffset": 3, "Score": 0.9, "Text": "Ada", "Type": "PERSON"}'
    run = write("output.tar.gz", tarred({"output": f'{{"Entities": [{entity}], "File": "a", "Line": 0}}\n'}))
    assert counts(nereval.score([("a/0", 0, 3, "PERSON")], run, pred_layout="aws-comprehend")) == (1, 0, 0)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: tarred({"a": "\n" * 2**24}), "250 times"),
        (lambda: tarred({"a.gz": gzip.compress(b"\n" * 2**24)}), "250 times"),
        (lambda: tarred({"../a.conll": TAGS}), "leads outside"),
        (lambda: tarred({"/a.conll": TAGS}), "leads outside"),
        (lambda: tarred({"a.conll": TAGS, "./a.conll": TAGS}), "comes twice"),
        (lambda: tarred({"a": TAGS, "b": (tarfile.SYMTYPE, "a")}), "a/b: this is a link"),
        (lambda: tarred({"a": TAGS, "b": (tarfile.LNKTYPE, "a")}), "a/b: this is a link"),
        (lambda: tarred({"a": TAGS})[:-9], "cut off or damaged"),
        (lambda: tarred({"a": TAGS, "b": TAGS}, "")[:1024], "cut off or damaged"),
        (lambda: tarred({"a": TAGS, "second": TAGS}, "").replace(b"second", b"broken"), "damaged"),
    ],
    ids=range(10),
)
def test_refusals_of_tar_archives(write, make, cause):
    with pytest.raises(InputError, match=cause):
        nereval.read(write("a", make()))


def workbook(**sheets):
    book = library("openpyxl").Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_sheets(write, monkeypatch):
    header = ["docid", "start", "end", "type"]
    path = write(
        "f", workbook(gold=[["Spans"], [], header, [7, 0, 3.0, "PER"]], run=[header, [7, 0, 3, "LOC"]])
    )
    assert (extents(nereval.read(path)), notices(nereval.read(path))) == (
        [(0, 3, "PER")],
        {"skipped-record": 2},
    )
    assert counts(nereval.score(path, path, pred_field="documents=run")) == (0, 1, 1)
    with pytest.raises(InputError, match=r"line 2: .*rounded"):
        nereval.read(write("ids", workbook(a=[header, [1457190000000000123, 0, 3, "PER"]])))
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match="pip install openpyxl"):
        nereval.read(path)


def test_an_encoding_by_name(write):
    text = "北\tB-地名\n京\tI-地名\n"
    gold, run = write("gold", text), write("run", text.encode("gb18030"))
    report = nereval.score(gold, run, pred_encoding="GB18030")
    assert (counts(report), report.notices) == ((1, 0, 0), [])
    assert nereval.read(write("f", TAGS.encode("utf-8-sig")), encoding="utf8").documents[0].tokens[0] == "Ada"
    with pytest.raises(InputError, match="not valid utf-8"):
        nereval.read(run, encoding="utf-8")
    with pytest.raises(InputError, match="no text encoding 'hex'"):
        nereval.read(run, encoding="hex")
