"""Output loses nothing, and no input is overwritten."""

import os
import pickle
import subprocess
import sys

import pytest

import nereval
from nereval import InputError

LINE = '["a", 0, 3, "X"]\n'
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and ulimit")


def shell(folder, command):
    command = command.replace("nereval ", f"{sys.executable} -m nereval ")
    return subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True, text=True, check=False)


@linux
@pytest.mark.parametrize(
    "command",
    ["nereval score g g > /dev/full", "ulimit -f 1; PYTHONUNBUFFERED=1 nereval convert g - --to jsonl > out"],
)
def test_output_that_does_not_arrive_is_an_error(write, command):
    done = shell(write("g", LINE * 500).parent, command)
    assert (done.returncode, "cannot be written" in done.stderr, "Traceback" in done.stderr) == (
        2,
        True,
        False,
    )


@linux
def test_a_log_and_standard_input_survive(write, tmp_path):
    gold, log = write("g", LINE), write("log", "earlier\n")
    shell(tmp_path, "nereval score g g --json -o /dev/stdout >> log; nereval convert - g --to csv < g")
    assert (log.read_text()[:9], gold.read_text()) == ("earlier\n{", LINE)


def test_the_library_overwrites_no_input(write, tmp_path):
    a, b = write("in/a.jsonl", LINE), write("in/b.jsonl", LINE.replace("a", "b"))
    for source in ([a, b], tmp_path / "in", tmp_path / "in" / "*.jsonl", nereval.read(a)):
        with pytest.raises(InputError, match="also reads"):
            nereval.convert(source, a)
    with pytest.raises(InputError, match="also reads"):
        nereval.merge([a, b]).write(a)
    assert a.read_text() == LINE


@linux
def test_a_file_name_that_is_not_utf8(write, cli):
    gold = write(os.fsdecode(b"r\xe9.jsonl"), LINE)
    assert cli("compare", gold, gold, "--json", "--trials", 9).json["runs"][0]["micro"]["f1"] == 1


@pytest.mark.parametrize(
    "options", [{"engine": "duckdb", "by": "id"}, {"min_scor": 1}, {"input_format": "csv"}]
)
def test_an_error_survives_pickling(write, options):
    with pytest.raises(InputError) as caught:
        nereval.score(write("g", LINE), write("g", LINE), **options)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), copy.file) == (caught.type, str(caught.value), caught.value.file)


@linux
@pytest.mark.parametrize("item", ["[],", '"ab",'])
def test_a_record_just_under_the_limit_under_a_memory_cap(write, item):
    record = f'{{"id": 1, "spans": [[0, 3, "X"]], "x": [{item * (63 * 2**20 // len(item))}0]}}\n'
    done = shell(write("g", record).parent, "ulimit -v 1000000; nereval check g")
    assert done.returncode == 0 or (done.returncode, "fit in memory" in done.stderr) == (2, True), done.stderr


def test_half_of_a_surrogate_pair_in_memory():
    with pytest.raises(InputError, match="surrogate"):
        nereval.score([("d\ud83d", 0, 3, "X")], [])
