import gzip
import json
import os
import resource
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from coref_ext.cli.allennlp.resumable_output import open_line_file
from coref_ext.evaluation.pairing import pair_documents
from coref_ext.evaluation.report import score_report
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data
from tests.support import DOCUMENTS, FIXTURES, TRAIN, random_document, read_lines, write_lines

pytestmark = pytest.mark.slow

RACE = {"id": "race", "text": "Mara said she won the race."}


def test_lines_come_out_in_order_with_their_ids(allennlp, archive, tmp_path):
    lines = [{"id": size, "tokens": random_document(size).words} for size in (300, 0, 3, 40)]
    source, output = write_lines(tmp_path / "in.jsonl", *lines), tmp_path / "out.jsonl"
    assert allennlp("predict", archive, source, "--output-file", output, "--silent")[:2] == (0, "")
    assert [(one["id"], len(one["document"])) for one in read_lines(output.read_text())] == [
        (300, 300),
        (0, 0),
        (3, 3),
        (40, 40),
    ]
    assert allennlp("predict", archive, output, "--batch-size", 1)[1] == output.read_text()


def test_a_bad_line_gets_an_error_line_and_the_run_goes_on(allennlp, archive, tmp_path):
    past_the_end = {"id": "b", "tokens": ["Hi"], "mentions": [[0, 4]]}
    too_long = {"tokens": ["a"] * 51}
    source = write_lines(
        tmp_path / "in.jsonl", "{oops", RACE, "  ", past_the_end, "[1]", too_long, {"text": "\ud800 <b>"}
    )
    source.write_bytes(source.read_bytes() + b'{"text": "\xff"}\n' + json.dumps(RACE).encode())
    status, output, errors = allennlp("predict", archive, source, "-o", '{"model.blocks.max_document_words": 50}')
    lines = read_lines(output)
    assert [line.get("line") for line in lines] == [1, None, 4, 5, 6, None, 8, None]
    assert (lines[2]["id"], "[0, 4]" in lines[2]["error"], "max_document_words" in lines[4]["error"]) == (
        "b",
        True,
        True,
    )
    assert lines[1] == lines[7]
    assert (status, errors.splitlines()[-1]) == (
        1,
        "error: 5 of 8 lines could not be used: each has an error line in the output",
    )


@pytest.mark.parametrize(
    "save", [lambda text: text.encode("utf-16"), lambda text: gzip.compress(text.encode("utf-8-sig"))]
)
def test_untidy_files_give_the_same_result(allennlp, archive, tmp_path, save):
    (tmp_path / "IN.JSONL").write_bytes(save((FIXTURES / "sample.jsonl").read_text().replace("\n", "\r\n\r\n")))
    untidy, tidy = (
        allennlp("predict", archive, path)[:2] for path in (tmp_path / "IN.JSONL", FIXTURES / "sample.jsonl")
    )
    assert untidy == tidy


def test_scoring_the_predictions_on_a_corpus_agrees_with_evaluate(allennlp, archive, tmp_path):
    corpus, output = tmp_path / "corpus.conllu", tmp_path / "out.jsonl"
    write_file([replace(one, sentences=one.sentences[::-1]) for one in DOCUMENTS], corpus)
    assert allennlp("predict", archive, corpus, "--use-dataset-reader", "--output-file", output)[0] == 0
    status, printed, _ = allennlp("evaluate", archive, corpus, "--predictions-output-file", tmp_path / "also.jsonl")
    scored = score_report(pair_documents(read_data(corpus), read_data(output)))["conll_f1"]
    assert status == 0
    assert 0 < json.loads(printed)["conll_f1"] == pytest.approx(scored) != 1
    assert list(read_data(tmp_path / "also.jsonl")) == list(read_data(output))
    assert list(map(list, read_lines((tmp_path / "also.jsonl").read_text()))) == list(
        map(list, read_lines(output.read_text()))
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["MODEL", "missing.jsonl"], "missing.jsonl"),
        (["MODEL", "missing.conll", "--use-dataset-reader"], "missing.conll"),
        (["missing.tar.gz", "IN"], "no such archive"),
        (["IN", "IN"], "is not a model archive"),
        (["MODEL", "IN", "--cuda-device", "9"], "no GPU number 9"),
        (["MODEL", "IN", "--predictor-args", "{resolve"], "--predictor-args: not valid JSON"),
        (["MODEL", "IN", "--predictor-args", '{"reslove": true}'], "did you mean 'resolve'"),
        (["MODEL", "IN", "--predictor-args", '{"precision": "float23"}'], "did you mean 'float32'"),
        (["MODEL", "IN", "-o", "{model"], "jsonnet"),
        (["MODEL", "IN", "-o", '{"model.nothing": 1}'], "nothing"),
        (["MODEL", "IN", "-o", '{"model.no.such": 1}'], "no.such"),
        (["MODEL", "IN", "-o", '{"model.refiner": null}'], "weights do not fit the config"),
        (["MODEL", "IN", "-o", '{"model.mention_detector.max_width": 9}'], "size mismatch"),
        (["MODEL", "IN", "--predictor-args", '{"model": 1}'], "unknown predictor argument 'model'"),
        (["MODEL", "IN", "--predictor-args", '{"resolve": "false"}'], "true or false"),
        (["MODEL", "OUT"], "is also an input"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_the_output_alone(allennlp, archive, tmp_path, arguments, message):
    output = write_lines(tmp_path / "out.jsonl", "earlier work")
    named = {"MODEL": archive, "IN": TRAIN, "OUT": output}
    status, _, errors = allennlp("predict", *(named.get(one, one) for one in arguments), "--output-file", output)
    assert (status, output.read_text()) == (1, "earlier work\n")
    assert errors.splitlines()[-1].startswith("error: ")
    assert message in errors


@pytest.mark.parametrize(
    ("content", "messages"),
    [
        ("\nMara left.\nShe ran.\n", ["line 2: not valid JSON", "`coref-ext resolve`", "--use-dataset-reader"]),
        ('{"body": "Mara left."}\n[1]', ["line 1: a line needs one of"]),
        ("\n", ["it is empty"]),
    ],
)
def test_a_file_with_no_usable_line_stops_the_run(allennlp, archive, tmp_path, content, messages):
    (tmp_path / "in").write_text(content)
    output = write_lines(tmp_path / "out.jsonl", "earlier work")
    status, printed, errors = allennlp("predict", archive, tmp_path / "in", "--output-file", output)
    assert (status, printed, output.read_text()) == (1, "", "earlier work\n")
    assert [part for part in ["no usable JSON line", *messages] if part not in errors.splitlines()[-1]] == []


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_an_output_is_never_an_input_or_out_of_reach(allennlp, archive, tmp_path, command):
    (tmp_path / "link").symlink_to(archive)
    assert "is also an input" in allennlp(command, archive, TRAIN, "--output-file", tmp_path / "link")[2]
    assert "there is no folder" in allennlp(command, archive, TRAIN, "--output-file", tmp_path / "no/out")[2]


def test_a_full_disk_leaves_whole_lines(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_line_file(tmp_path / "out") as file, pytest.raises(OSError, match="out"):
        file.write(b"one\n")
        resource.setrlimit(resource.RLIMIT_FSIZE, (11, limits[1]))
        try:
            file.write(b"two\nthree\n")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (tmp_path / "out").read_text() == "one\ntwo\n"


def test_the_real_command_answers_each_line_of_a_pipe_offline_and_reports_a_closed_one(archive, tmp_path):
    command = [Path(sys.executable).with_name("allennlp"), "predict", archive, "-"]
    environment = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    line = json.dumps({"tokens": DOCUMENTS[3].words}) + "\n"
    with subprocess.Popen(command, cwd=tmp_path, env=environment, text=True, bufsize=1, **pipes) as process:
        process.stdin.write(line)
        assert json.loads(process.stdout.readline())["entities"][0]["name"] == "Mara"
        process.stdout.close()
        process.stdin.write(line)
        assert process.wait() == 141
        assert process.stderr.read() == "error: the output was closed before everything was written\n"


def test_ctrl_c_leaves_whole_lines_and_its_own_status(archive, tmp_path):
    source = write_lines(tmp_path / "in.jsonl", *[{"tokens": DOCUMENTS[3].words}] * 20_000)
    command = [Path(sys.executable).with_name("allennlp"), "predict", archive, source, "--batch-size", "7"]
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    # A job in the background ignores the signal, and its children would too.
    listening = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    command += ["--output-file", tmp_path / "out"]
    with subprocess.Popen(command, text=True, preexec_fn=listening, **pipes) as process:  # noqa: PLW1509
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    written = (tmp_path / "out").read_text()
    assert (process.returncode, "Traceback" in errors, written[-1]) == (130, False, "\n")
    assert 7 <= len(read_lines(written)) < 20_000
