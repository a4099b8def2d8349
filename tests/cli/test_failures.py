import os
import signal
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "coref_ext.cli"]
DOCUMENTS = {"Zoë": [[0, 2]]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("score key.jsonl absent.jsonl", "absent.jsonl: no such file"),
        ("errors key.jsonl short.jsonl", "short.jsonl: document Zoë has 3 tokens, but 5 in the key"),
        ("compare key.jsonl key.jsonl other.jsonl", "other.jsonl: lacks document Zoë"),
        ("score - -", "only one input"),
        ("view key.jsonl -o absent/page.html", "cannot write absent/page.html: No such file"),
        ("view key.jsonl -o .", "cannot write .: Is a directory"),
        ("convert absent.jsonl out.conll", "absent.jsonl: no such file"),
    ],
)
def test_a_mistake_is_one_line(coref_ext, write, arguments, cause):
    write("key.jsonl", DOCUMENTS)
    write("short.jsonl", DOCUMENTS, words=["Mara", "said", "she"])
    write("other.jsonl", {"b": []})
    status, out, err = coref_ext(*arguments.split())
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert err.startswith(f"error: {cause}")


def test_a_warning_is_one_line_and_the_json_stays_clean(coref_ext, write):
    result = coref_ext("score", write("k.jsonl", DOCUMENTS), write("r.jsonl", DOCUMENTS, list("abcde")), "--json")
    assert result.json()["conll_f1"] == 1
    assert result.err.startswith("warning: r.jsonl: words differ")
    assert result.err.count("\n") == 1


def test_wrong_usage_has_status_2(coref_ext):
    status, _, err = coref_ext("score", "key.jsonl")
    assert status == 2
    assert "RESPONSE" in err


@pytest.fixture
def key(write, tmp_path):
    return tmp_path / write("key.jsonl", DOCUMENTS)


def run(*arguments, stdout=subprocess.PIPE, **variables):
    environment = {**os.environ, "PYTHONUNBUFFERED": "", **variables}
    return subprocess.run(
        [*COMMAND, *arguments], stdout=stdout, stderr=subprocess.PIPE, text=True, env=environment, check=False
    )


@pytest.mark.slow
def test_a_closed_pipe(key):
    reading, writing = os.pipe()
    os.close(reading)
    result = run("score", key, key, stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, "error: the output was closed before everything was written\n")


@pytest.mark.slow
def test_a_failed_write(key):
    with key.open() as read_only:
        result = run("score", key, key, "--json", stdout=read_only)
    assert (result.returncode, result.stderr) == (1, "error: Bad file descriptor\n")


@pytest.mark.slow
def test_ctrl_c(key, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with (
        subprocess.Popen(
            [*COMMAND, "score", key, pipe],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509 (a background job ignores it)
        ) as process,
        pipe.open("w"),  # Returns once the command is reading.
    ):
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, "error: interrupted\n")


@pytest.mark.slow
def test_score_imports_nothing_slow_and_suits_an_ascii_terminal(key):
    result = run("score", key, key, "--per-document", PYTHONPROFILEIMPORTTIME="1", PYTHONIOENCODING="ascii")
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "allennlp", "spacy", "scipy", "jinja2"}
    assert r"Zo\xeb" in result.stdout
