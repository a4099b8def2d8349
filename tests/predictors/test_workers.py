import gc
import json
import multiprocessing
import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import torch

import coref_ext
from coref_ext.cli.main import main
from coref_ext.errors import CorefError
from coref_ext.modules.decoders import GreedyDecoder
from coref_ext.modules.encoding.windows import WindowCutter
from coref_ext.modules.entity_builders import ConnectedComponents
from coref_ext.predictors import pool
from coref_ext.predictors.predictor import CorefPredictor
from coref_ext.predictors.workers import checked_workers, default_workers, map_batches
from tests.support import DOCUMENTS, TRAIN, random_document, write_lines

RACE = "Mara said she won the race."
FRENCH = {"text": "Marie dit qu'elle part.", "language": "fr"}
TEXTS = [
    RACE,
    {"id": 7, "tokens": random_document(150).words},  # in several segments
    {"text": "She won.", "context": "Mara ran."},
    {"text": None},
    "",
    {"tokens": random_document(150).words, "mentions": [[0, 1], [38, 45], [90, 90]]},
    FRENCH,
    {"text": "# News\n\nMara said **she** won the race.", "format": "markdown"},
    *(" ".join(document.words) for document in DOCUMENTS),
]
SHORT_SEGMENTS = {"model.blocks": {"block_words": 40}}
GPU = torch.device("cuda")


@pytest.fixture(autouse=True)
def from_workers(monkeypatch, tmp_path):
    """Batches of two, and whether each that a pool took was done by a worker: one that fails would be done again."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("coref_ext.predictors.batching.BATCH_DOCUMENTS", 2)
    done, finish = [], pool.Pool._finish
    monkeypatch.setattr(pool.Pool, "_finish", lambda self, task: done.append(bool(task.result)) or finish(self, task))
    return done


@pytest.mark.slow
@pytest.mark.parametrize("more", [["--predictor-args", '{"resolve": true, "allennlp_keys": true}'], []])
def test_predict_writes_the_same(allennlp, archive, from_workers, more):
    lines = [{"text": text} if isinstance(text, str) else text for text in TEXTS]
    source = write_lines(Path("in.jsonl"), *lines, "{oops")
    command = ["predict", archive, source, "-o", json.dumps(SHORT_SEGMENTS), *more]
    alone = allennlp(*command)
    assert (alone[0], alone[1].count("\n"), from_workers) == (1, 13, [])
    assert (allennlp(*command, "--workers", 2), from_workers) == (alone, [True] * 6)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["jsonl", "conllu"])
def test_predict_writes_the_same_for_a_corpus(allennlp, archive, from_workers, format):
    command = ["predict", archive, TRAIN, "--use-dataset-reader", "--output-format", format, "--batch-size", 1]
    alone = allennlp(*command)
    assert (alone[0], allennlp(*command, "--workers", 2), from_workers) == (0, alone, [True] * 3)


@pytest.mark.slow
def test_a_run_whose_worker_died_resumes_with_another_number(allennlp, archive, monkeypatch):
    source = write_lines(Path("in.jsonl"), *({"id": id, "text": RACE} for id in range(30)))
    command, dump_line = ["predict", archive, source, "--silent", "--output-file", "out"], CorefPredictor.dump_line
    with monkeypatch.context() as patch:
        patch.setattr(
            CorefPredictor, "dump_line", lambda *both: os._exit(9) if both[1]["id"] == 20 else dump_line(*both)
        )
        status, _, errors = allennlp(*command, "--workers", 2)
    assert (status, errors.splitlines()[-1].startswith("error: a worker process died")) == (1, True)
    assert 2 <= Path("out").read_text().count("\n") <= 20
    assert allennlp(*command, "--workers", 3, "--resume")[0] == 0
    assert Path("out").read_text() == allennlp("predict", archive, source)[1]


@pytest.mark.slow
def test_a_program_that_waits_for_its_answers_gets_them(allennlp, archive, monkeypatch, from_workers):
    (reading, writing), sent = os.pipe(), []
    line = json.dumps({"text": RACE, "padding": " " * 8000}).encode() + b"\n"
    turns = iter([line * 30, line, line + b"\n", b"\n" + line])  # the first is more than is read at once

    def send():
        if turn := next(turns, None):
            sent.append(turn.count(line))
            threads.submit(os.write, writing, turn)
        else:
            os.close(writing)

    class Output:
        answers = 0

        def write(self, content):
            self.answers += content.count(b"\n")
            if content and self.answers == sum(sent):
                send()

        def __getattr__(self, name):
            return self if name == "buffer" else bool

    with os.fdopen(reading) as stdin, ThreadPoolExecutor(1) as threads, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", stdin)
        patch.setattr(sys, "stdout", output := Output())
        send()
        status = allennlp("predict", archive, "-", "--workers", 2, "--batch-size", 1)[0]
    assert (status, output.answers, set(from_workers)) == (0, 33, {True})


@pytest.mark.slow
def test_python_gives_the_same(archive, from_workers, monkeypatch):
    Path("in.csv").write_text("body\n" + f"{RACE}\n" * 5)

    def outcomes(workers):
        resolver, found = coref_ext.load(archive, overrides=SHORT_SEGMENTS, workers=workers, min_confidence=0), []
        results = resolver.resolve_all([*TEXTS, *DOCUMENTS[:2]])
        for _ in range(len(TEXTS) + 2):
            try:
                found.append(result := next(results))
                found += [result.tree["top_spans"].tolist(), result.to_json(), result.resolved]
            except CorefError as error:
                found.append(str(error))
        edits = resolver.resolve_file("in.csv", "out.csv", column="body")
        return found, list(results), edits, Path("out.csv").read_text()

    alone, cut, cut_here = outcomes(0), WindowCutter.__call__, []
    monkeypatch.setattr(WindowCutter, "__call__", lambda *both: cut_here.extend(both[1].words) or cut(*both))
    assert (outcomes(2), from_workers) == (alone, [True] * 8)
    assert alone[1:3] == ([], 5)
    assert ("Mara" in cut_here, "Marie" in cut_here) == (True, False)  # past the first batch, workers cut the windows


@pytest.mark.slow
def test_a_plugins_parts_run_in_workers_that_are_asked_for(resolver, from_workers, monkeypatch):
    class Builder(ConnectedComponents):
        def __call__(self, linked):
            return replace(super().__call__(linked), clusters=[], confidences=[])

    class Predictor(CorefPredictor):
        def predict_documents(self, documents):
            return [one | {"process": os.getpid()} for one in super().predict_documents(documents)]

    model, reader = resolver.predictor._model, resolver.predictor._dataset_reader
    monkeypatch.setattr(model, "entity_builder", Builder())
    predictor = Predictor(model, reader)
    predictor.workers = 1
    found = [one for (one,) in predictor.map_batches(predictor.predict_documents, [DOCUMENTS[:1]] * 3)]
    assert [(one["clusters"], one["process"] == os.getpid()) for one in found] == [([], True), ([], False), ([], False)]


@pytest.mark.slow
def test_a_plugins_part_of_the_network_is_sent_the_raw_text(resolver, from_workers, monkeypatch):
    texts = []

    class Decoder(GreedyDecoder):
        def forward(self, graph, siblings):
            texts.append(graph.mentions.document.as_text.text)
            return super().forward(graph, siblings)

    monkeypatch.setitem(resolver.predictor._model._modules, "decoder", Decoder())  # undoing `setattr` deletes it
    monkeypatch.setattr(resolver.predictor, "workers", 1)
    list(resolver.resolve_all([RACE] * 4))
    assert (texts, from_workers) == ([RACE] * 4, [True])


@pytest.mark.slow
@pytest.mark.parametrize("more", [[], ["--json"]])
def test_resolve_writes_and_tells_the_same(archive, from_workers, monkeypatch, capfd, more):
    Path("in").mkdir()
    files = {f"{number}.txt": RACE for number in range(5)} | {"2.docx": "damaged", "3.csv": "other\nHi\n"}
    files["1.csv"] = "body\n" + f"{RACE}\n" * 3 + "word " * 60 + f"\n{RACE}" * 30  # its fourth row is too long
    files["4.csv"] = "body\n" + f"{RACE}\n" * 3
    files["4.eml"] = f"From: Al <al@example.com>\nSubject: Race\n\n{RACE}\n"
    files["5.md"] = "Marie a dit qu'elle partait demain matin avec ses enfants, parce qu'elle est très fatiguée."
    for name, text in files.items():
        Path("in", name).write_text(text)

    def resolve(workers):
        limit, output = '{"model.blocks": {"max_document_words": 50}}', Path(f"out{workers}")
        options = ["-o", output, "-m", archive, "--column", "body", "--overrides", limit, "--workers", workers, *more]
        monkeypatch.setattr(sys, "argv", list(map(str, ["coref-ext", "resolve", "in", *options])))
        with pytest.raises(SystemExit), warnings.catch_warnings():
            main()
        return capfd.readouterr().err, {path.name: path.read_bytes() for path in output.glob("[!.]*")}

    errors, written = resolve(0)
    assert (len(written), errors.count("error: in/"), "warning: in/5.md" in errors) == (8, 3, True)
    assert (resolve(2), set(from_workers)) == ((errors, written), {True})


def in_a_daemon(function):
    with multiprocessing.get_context("fork").Pool(1) as daemons:
        return daemons.apply(function)


def default_beside_a_gpu():
    return default_workers(GPU, [ConnectedComponents()])


def two_workers():
    return checked_workers(2)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the default is none")
def test_the_default_follows_the_cores_only_where_a_gpu_is_this_programs_own(monkeypatch):
    class PluginsBuilder(ConnectedComponents):
        pass

    for cores, workers in {1: 0, 64: 8, 4: 4}.items():
        monkeypatch.setattr("joblib.cpu_count", lambda cores=cores: cores)
        assert default_beside_a_gpu() == workers
    assert default_workers(torch.device("cpu"), []) == default_workers(GPU, [PluginsBuilder()]) == 0
    with ThreadPoolExecutor(1) as threads:
        assert threads.submit(default_beside_a_gpu).result() == in_a_daemon(default_beside_a_gpu) == 0
        assert default_beside_a_gpu() == 0  # that thread is still there


def test_workers_that_cannot_be_had_are_refused_before_loading():
    for workers in (-1, 1.5, "2", True):
        with pytest.raises(CorefError, match="workers must be a whole number"):
            coref_ext.load("nothing.tar.gz", workers=workers)
    with pytest.raises(CorefError, match="a daemonic process"):
        in_a_daemon(two_workers)


def test_garbage_is_collected_between_batches_and_not_in_them():
    for during in map_batches(None, lambda _: gc.isenabled(), range(2), 0, bool):
        assert (during, gc.isenabled()) == (False, True)
