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


PAIR = {
    "g.jsonl": [{"id": "a", "text": "Ada", "spans": [[0, 3, "PER"]]}],
    "p.jsonl": [["a", 0, 3, "\x1b[2J\x9b\u202e"]],
}


@pytest.fixture
def pair(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, records in PAIR.items():
        write(name, records)
    return tmp_path


@pytest.mark.parametrize("review", ["key,decision\nk1,keep\n", "Review\nKey;Decision\nk1;;x;y\nk2;drop\n"])
@pytest.mark.parametrize(
    "command",
    [
        *(
            f"{name} g.jsonl p.jsonl -o r.csv"
            for name in ("score", "errors", "agree", "check", "compare", "merge")
        ),
        "merge g.jsonl p.jsonl --disputed r.csv",
        "convert p.jsonl r.csv",
    ],
)
def test_no_command_replaces_a_review_that_has_decisions(cli, pair, write, command, review):
    path = write("r.csv", review)
    done = cli(*command.split())
    assert (done.status, "has decisions" in done.err, path.read_text()) == (2, True, review)


def test_nor_does_a_function_but_an_untouched_review_is_replaced(pair, write):
    path = write("r.jsonl", [{"key": "k1", "decision": None}, {"key": "k2", "decision": "keep"}])
    for call in (
        lambda: nereval.convert("p.jsonl", path),
        lambda: nereval.report("g.jsonl", ["p.jsonl"], path),
    ):
        with pytest.raises(InputError, match="has decisions"):
            call()
    nereval.convert("p.jsonl", write("r.jsonl", [{"key": "k1", "decision": None}]))
    assert "decision" not in path.read_text()


def test_a_read_only_file_stays(cli, pair, write):
    path = write("out.json", "old")
    path.chmod(0o444)
    assert "read-only" in cli("score", "g.jsonl", "p.jsonl", "-o", path).err
    with pytest.raises(InputError, match="read-only"):
        nereval.convert("p.jsonl", path, to="jsonl")
    assert path.read_text() == "old"


@linux
@pytest.mark.parametrize("redirection", ["> /dev/full", ">&-"])
def test_status_2_leaves_every_file_as_it_was(pair, write, redirection):
    path = write("m.jsonl", "old")
    done = shell(pair, f"nereval merge g.jsonl p.jsonl -o m.jsonl --json {redirection}")
    assert (done.returncode, "Traceback" in done.stderr, path.read_text()) == (2, False, "old")
    assert sorted(os.listdir(pair)) == ["g.jsonl", "m.jsonl", "p.jsonl"]
    assert shell(pair, f"nereval --version {redirection}").returncode == 2


@linux
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("merge g.jsonl p.jsonl -o m.jsonl --json", 0),
        ("score g.jsonl p.jsonl --fail-under 1", 1),
        ("--help", -13),
    ],
)
def test_a_closed_pipe_is_no_failed_gate(pair, arguments, status):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "nereval", *arguments.split()]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True, check=False)
    os.close(writer)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
    assert (pair / "m.jsonl").exists() == ("merge" in arguments)


def test_an_interruption_during_start_up_has_no_traceback():
    script = (
        "import sys\n"
        "class Interrupt:\n"
        "    def find_spec(self, name, *more):\n"
        "        if name == 'typer': raise KeyboardInterrupt\n"
        "sys.meta_path.insert(0, Interrupt())\n"
        "from nereval.__main__ import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.parametrize("form", ["json", "csv"])
def test_a_terminal_gets_no_control_characters(cli, pair, monkeypatch, form):
    piped = cli("score", "g.jsonl", "p.jsonl", "--as", form)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = cli("score", "g.jsonl", "p.jsonl", "--as", form)
    assert "\x9b" in piped.out and not {"\x1b", "\x9b", "\u202e"} & set(shown.out)
    assert form == "csv" or shown.json == piped.json


def test_a_notice_that_several_runs_share_is_said_once(cli, pair, write):
    runs = [write(f"run{n}.jsonl", [["a", 0, 3, "PER"]] * (n + 2)).name for n in range(3)]
    said = cli("compare", "g.jsonl", *runs).err
    assert said.count("Spans are repeated") == 1 and "(1) in run0.jsonl, (2) in run1.jsonl" in said
    assert "- run2.jsonl, document 'a'" in said
    assert str(nereval.compare("g.jsonl", runs)).count("Spans are repeated") == 1
