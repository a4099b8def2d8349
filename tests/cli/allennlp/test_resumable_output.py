import signal
import subprocess
import sys
from pathlib import Path

import pytest

from coref_ext.cli.allennlp.run_folder import locked
from coref_ext.predictors.predictor import CorefPredictor
from tests.support import TRAIN, random_document, write_lines

pytestmark = pytest.mark.slow

OLD = b"earlier work\n"


@pytest.fixture
def job(allennlp, archive, tmp_path, monkeypatch):
    """Predicts on seven lines in four batches, and gives (status, stderr, the batches that the model was given)."""
    lines = [{"id": size, "tokens": random_document(size).words} for size in range(5, 35, 5)]
    write_lines(tmp_path / "in.jsonl", lines[0], "{oops", *lines[1:])
    monkeypatch.chdir(tmp_path)
    real = CorefPredictor.predict_documents

    def predict(*more, source="in.jsonl", output="out", model=archive, stop_after=None):
        batches = []

        def counted(self, documents):
            if len(batches) == stop_after:
                raise KeyboardInterrupt
            batches.append(len(documents))
            return real(self, documents)

        monkeypatch.setattr(CorefPredictor, "predict_documents", counted)
        status, _, errors = allennlp("predict", model, source, "--output-file", output, "--batch-size", 2, *more)
        return status, errors, batches

    return predict


def files():
    return {path.name: path.read_bytes() for path in Path().glob("out*")}


@pytest.mark.parametrize("has_old", [True, False])
def test_a_run_stopped_twice_gives_the_bytes_and_status_of_an_unbroken_one(job, has_old):
    assert job(output="whole")[::2] == (1, [1, 2, 2, 1])
    if has_old:
        Path("out").write_bytes(OLD)
        Path("out").chmod(0o640)
    status, errors, _ = job("--resume", stop_after=1)
    assert (status, "add --resume" in errors) == (130, True)
    assert job("--resume", stop_after=2)[0] == 130
    assert (files()["out"] == OLD) == has_old
    status, errors, batches = job("--resume", "--silent")
    assert (status, batches, "1 of 7 lines could not be used" in errors) == (1, [1], True)
    assert files() == {"out": Path("whole").read_bytes()}
    assert not has_old or Path("out").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "damage", "redone"),
    [
        ("out.partial", lambda content: content + b'{"id": 3', 2),
        ("out.partial", lambda content: content[:-9], 3),
        ("out.partial", lambda content: bytes(len(content)), 4),
        ("out.resume", lambda content: content[:-1], 3),
        ("out.resume", lambda content: content[:20], 4),
    ],
)
def test_what_a_crash_damaged_is_done_again(job, name, damage, redone):
    job(output="whole")
    Path("out").write_bytes(OLD)
    job(stop_after=2)
    Path(name).write_bytes(damage(Path(name).read_bytes()))
    assert len(job("--resume")[2]) == redone
    assert files() == {"out": Path("whole").read_bytes()}


def test_a_corpus_is_resumed_too(job):
    job("--use-dataset-reader", source=TRAIN, output="whole")
    job("--use-dataset-reader", source=TRAIN, stop_after=1)
    assert job("--use-dataset-reader", "--resume", source=TRAIN)[::2] == (0, [2])
    assert files() == {"out": Path("whole").read_bytes()}


def test_another_input_model_or_option_is_refused_and_nothing_is_lost(job, archive):
    job(stop_after=2)
    left = files()

    def refusal(*more, **changes):
        status, errors, _ = job("--resume", *more, **changes)
        assert (status, files()) == (1, left)
        return errors

    assert "differs in its --batch-size." in refusal("--batch-size", 3)
    assert "differs in its --predictor-args." in refusal("--predictor-args", '{"resolve": true}')
    assert "differs in its --overrides." in refusal("-o", '{"model.temperature": 2}')
    assert "differs in its model." in refusal(model=archive.parent)
    assert "plain files" in refusal(source="-")
    with locked(Path("out"), ""):
        assert "another run is still writing" in refusal()
    Path("in.jsonl").write_text(Path("in.jsonl").read_text().replace('"id": 30', '"id": 31'))
    assert "differs in its input." in refusal()
    assert (len(job()[2]), list(files())) == (4, ["out"])


def test_the_partial_file_is_never_an_input(job):
    Path("out").write_bytes(OLD)
    Path("in.jsonl").rename("out.partial")
    assert "is also an input" in job(source="out.partial")[1]


def test_a_killed_process_keeps_the_old_output_and_is_resumed(allennlp, archive, tmp_path):
    # More than a pipe holds, so the command cannot finish while nobody reads.
    source = write_lines(tmp_path / "in.jsonl", *({"id": f"{n:20000}", "text": "Mara won."} for n in range(20)))
    output = tmp_path / "out"
    output.write_bytes(OLD)
    arguments = ["predict", archive, source, "--batch-size", "2", "--output-file", output]
    with subprocess.Popen([Path(sys.executable).with_name("allennlp"), *arguments], stdout=subprocess.PIPE) as process:
        for _ in range(3):
            process.stdout.readline()
        process.kill()
    assert (process.returncode, output.read_bytes()) == (-signal.SIGKILL, OLD)
    status, rest, _ = allennlp(*arguments, "--resume")
    assert (status, 0 < rest.count("\n") <= 16) == (0, True)
    assert output.read_text() == allennlp(*arguments[:-2])[1]


@pytest.mark.parametrize("flags", [[], ["--resume"]])
@pytest.mark.parametrize("content", [b"mine", b'{"settings": {"theme": "dark"}}\n'])
@pytest.mark.parametrize("name", ["out.partial", "out.resume"])
def test_a_users_file_beside_the_output_is_left_until_forced(job, name, content, flags):
    Path("out").write_bytes(OLD)
    Path(name).write_bytes(content)
    status, errors, _ = job(*flags)
    assert (status, f"{name} is left as it is" in errors, files()) == (1, True, {"out": OLD, name: content})
    job("--force", *flags)
    assert (list(files()), files()["out"].count(b"\n")) == (["out"], 7)


@pytest.mark.parametrize("edit", [lambda old: old + b"{}\n", lambda old: old.replace(b"id", b"ID"), lambda _: b"mine"])
def test_an_edited_partial_file_is_left(job, edit):
    Path("out").write_bytes(OLD)
    job(stop_after=2)
    assert job(stop_after=2)[0] == 130  # as we left it, it may be replaced
    Path("out.partial").write_bytes(edit(Path("out.partial").read_bytes()))
    left = files()
    for flags in [], ["--resume"]:
        assert ("is left as it is" in job(*flags)[1], files()) == (True, left)


def test_a_link_beside_the_output_is_not_written_through(job):
    Path("out").write_bytes(OLD)
    for name in "out.partial", "out.resume":
        Path(name).symlink_to("elsewhere")
    assert "is left as it is" in job()[1]
    job("--force")
    assert (list(files()), Path("elsewhere").exists()) == (["out"], False)


@pytest.mark.parametrize("has_old", [True, False])
def test_a_run_of_other_code_starts_again_and_is_as_private_as_its_input(job, has_old):
    job(output="whole")
    Path("in.jsonl").chmod(0o600)
    if has_old:
        Path("out").write_bytes(OLD)
    job(stop_after=2)
    journal = Path("out.resume")  # as the first release wrote it
    journal.write_text(journal.read_text().replace('"code"', '"version of coref_ext"'))
    _, errors, batches = job("--resume")
    assert ("starting again" in errors, len(batches), files()) == (True, 4, {"out": Path("whole").read_bytes()})
    assert Path("out").stat().st_mode & 0o777 == 0o600


def test_evaluate_leaves_a_users_file_of_an_automatic_name(allennlp, archive, tmp_path):
    data, metrics, predictions = (tmp_path / f"dev.{ending}" for ending in ("jsonl", "outputs", "preds"))
    data.write_bytes(TRAIN.read_bytes())
    data.chmod(0o600)
    metrics.write_bytes(OLD)
    command = "evaluate", archive, data, "--auto-names", "ALL", "--output-file", "x", "--predictions-output-file", "y"
    status, _, errors = allennlp(*command)
    assert (status, "dev.outputs is left as it is" in errors, metrics.read_bytes()) == (1, True, OLD)
    assert (predictions.stat().st_size > 0, predictions.stat().st_mode & 0o777) == (True, 0o600)
    assert (allennlp(*command, "--force")[0], "conll_f1" in metrics.read_text()) == (0, True)
