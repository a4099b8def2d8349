import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from allennlp.common import Params

from coref_ext.formats.writing import write_file
from coref_ext.training.archives.exporting import copy_with
from tests.support import DOCUMENTS, FIXTURES, ROOT, TRAIN, build_model, randomise, read_lines, write_lines

pytestmark = pytest.mark.slow

CONFIG = FIXTURES / "gnncr.jsonnet"


def briefly(**overrides):
    return "-o", json.dumps({"trainer.num_epochs": 1, **overrides})


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_goes_to_runs_and_a_second_one_leaves_it_alone(allennlp):
    assert allennlp("train", CONFIG, *briefly())[0] == 0
    written = Path("runs/gnncr/model.tar.gz").read_bytes()
    status, _, errors = allennlp("train", CONFIG, *briefly())
    assert (status, "--recover" in errors, Path("runs/gnncr/model.tar.gz").read_bytes()) == (1, True, written)
    assert allennlp("train", CONFIG, *briefly(), "--recover", "--device", "cpu")[0] == 0
    assert allennlp("train", CONFIG, *briefly(), "--recover")[0] == 0
    assert "does not match" in allennlp("train", CONFIG, *briefly(random_seed=1), "--recover")[2]


def test_an_archive_loads_without_its_encoders_folder(allennlp):
    shutil.copytree(FIXTURES / "encoder", "encoder")
    assert allennlp("train", CONFIG, *briefly(**{"model.word_encoder.transformer.model_name": "encoder"}))[0] == 0
    shutil.rmtree("encoder")
    status, output, _ = allennlp("predict", "runs/gnncr/model.tar.gz", TRAIN)
    assert (status, len(read_lines(output))) == (0, 4)


def test_a_span_past_the_end_is_named_with_its_file_and_line(allennlp):
    good = {"tokens": ["Mara", "won"], "clusters": [[[0, 0]]]}
    write_lines(Path("mine.jsonl"), good, good, {**good, "clusters": [[[0, 0], [1, 9]]]}, good, good)
    status, _, errors = allennlp("train", CONFIG, *briefly(train_data_path="mine.jsonl"))
    assert status == 1
    assert all(part in errors.splitlines()[-1] for part in ("mine.jsonl, line 3", "[1, 9]"))
    assert not Path("runs/gnncr").exists()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"trainer": {"num_epoch": 1}}, "did you mean 'num_epochs'"),
        ({"train_data_path": "missing"}, "missing"),
        ({"train_data_path": "empty.jsonl"}, "no documents"),
        ({"trainer": {"cuda_device": 9}}, "no GPU number 9"),
        ({"model.mention_detector.hidden_dims": 32}, "cannot build"),
        ({"model.mention_detector.dropout": 5}, "between 0 and 1"),
        ({"model.word_encoder.transformer.model_name": "."}, "cannot load the encoder ."),
        ({"trainer.validation_metric": "+conl_f1"}, "did you mean 'conll_f1'"),
        ({"validation_data_loader": None}, "would be scored on windows"),
        ({"distributed": {"cuda_devices": [-1, -1]}, "validation_data_path": "missing"}, "missing"),
        ({"model.refiner.type": "gn"}, "gn not in acceptable choices"),
        ({"model.blocks.max_document_words": 20}, "the limit is 20"),
        ({"train_data_path": {"main": str(TRAIN), "more": "missing"}}, "missing"),
        ({"data_loader.partial_labels": {"gap": {}}}, "partial_labels names ['gap']"),
        ({"model.pretrained_file": "missing.tar.gz"}, "missing.tar.gz: no such archive"),
        ({"model.pretrained_file": "coref://nothing"}, "unknown shipped model"),
        ({"model": {"type": "from_archive", "archive_file": "coref://english"}}, "give it as model.pretrained_file"),
    ],
)
def test_a_mistake_is_one_line(allennlp, overrides, message):
    Path("empty.jsonl").touch()
    status, _, errors = allennlp("train", CONFIG, "-o", json.dumps(overrides))
    assert status == 1
    assert message in errors.splitlines()[-1]
    assert not Path("runs/gnncr").exists()


def test_training_data_may_not_take_in_the_validation_data(allennlp):
    Path("data/dev").mkdir(parents=True)
    for name in "data/train.jsonl", "data/dev/a.jsonl":
        shutil.copy(TRAIN, name)
    paths = {"train_data_path": "data", "validation_data_path": "data/dev"}
    status, _, errors = allennlp("train", CONFIG, "-o", json.dumps(paths))
    assert (status, "data includes data/dev" in errors) == (1, True)


def test_training_goes_on_from_an_archive(allennlp, archive):
    shutil.copy(archive, "start.tar.gz")
    model = {"type": "from_archive", "archive_file": "start.tar.gz"}
    assert allennlp("train", CONFIG, *briefly(model=model, **{"trainer.optimizer.lr": 1e-5}))[0] == 0
    Path("start.tar.gz").unlink()
    _, output, _ = allennlp("predict", "runs/gnncr/model.tar.gz", TRAIN)
    assert [line["clusters"] for line in read_lines(output)] == [
        line["clusters"] for line in read_lines(TRAIN.read_text())
    ]


def test_only_a_shipped_model_may_have_parts_that_the_run_lacks(allennlp, archive, monkeypatch):
    fewer = briefly(**{"model.pretrained_file": str(archive), "model.refiner": None})
    assert "trains no such weight" in allennlp("train", CONFIG, *fewer)[2].splitlines()[-1]
    monkeypatch.setattr("coref_ext.models.warm_start.shipped_model", Path)
    assert allennlp("train", CONFIG, "-s", "a", *fewer)[0] == 0
    assert "no place for refiner." in Path("a/out.log").read_text()


def test_a_shipped_models_part_of_another_type_is_not_copied(archive, monkeypatch):
    monkeypatch.setattr("coref_ext.models.warm_start.shipped_model", Path)
    source = build_model("our-gnncr")
    for part in source.antecedent_pruner, source.mention_detector:
        randomise(part)
    monkeypatch.setattr("allennlp.models.archival.load_archive", lambda _: SimpleNamespace(model=source))
    fresh, started = build_model(), build_model(pretrained_file=str(archive))
    assert started.antecedent_pruner.bilinear.weight.equal(fresh.antecedent_pruner.bilinear.weight)
    assert started.mention_detector.head_attention.weight.equal(source.mention_detector.head_attention.weight)


def test_a_run_starts_from_the_trained_weights_of_an_archive(allennlp, archive):
    shutil.copy(archive, "start.tar.gz")
    start = {"model.pretrained_file": "start.tar.gz", "trainer.optimizer.lr": 1e-5}
    assert allennlp("train", CONFIG, *briefly(**start))[0] == 0
    narrower = allennlp("train", CONFIG, "-s", "a", *briefly(**start, **{"model.antecedent_scorer.hidden_dims": [8]}))
    assert "antecedent_scorer.feedforward.bias [32]; this model has it as [8]" in narrower[2].splitlines()[-1]
    for change, message in [
        ({"model.word_encoder.transformer.layers": [1, 2]}, "whose layers is [0, 2]"),
        ({"pytorch_seed": 1}, "another base encoder"),
        ({"model.antecedent_pruner.priors": ["sentence_distance", "same_text"]}, "other pair features"),
    ]:
        assert message in allennlp("train", CONFIG, "-s", "a", *briefly(**start, **change))[2].splitlines()[-1]
    own = briefly(**{"model.pretrained_file": "runs/gnncr/model.tar.gz"})
    assert "would delete" in allennlp("train", CONFIG, "--force", *own)[2]
    write_file(DOCUMENTS[:1], Path("one.jsonl"))
    other_genres = allennlp("train", CONFIG, "-s", "a", *briefly(**start, train_data_path="one.jsonl"))
    assert "another vocabulary" in other_genres[2].splitlines()[-1]
    vocabulary = {"type": "from_files", "directory": str(archive.parent / "vocabulary")}
    mended = briefly(**start, train_data_path="one.jsonl", vocabulary=vocabulary)
    assert allennlp("train", CONFIG, "-s", "a", *mended)[0] == 0
    Path("start.tar.gz").unlink()
    assert json.loads(allennlp("evaluate", "runs/gnncr/model.tar.gz", TRAIN)[1])["conll_f1"] == 1


def test_a_run_that_fails_once_it_has_begun_keeps_its_folder(allennlp):
    status, _, errors = allennlp("train", CONFIG, *briefly(**{"trainer.optimizer.lr": 1e30}))
    assert (status, "not a finite number on document" in errors, Path("runs/gnncr/out.log").exists()) == (1, True, True)


@pytest.mark.parametrize("name", ["litbank", "fine-tune", "ontonotes/gnncr"])
def test_a_copy_of_an_experiment_finds_its_imports(name):
    original = ROOT / f"experiments/{name}.jsonnet"
    shutil.copy(original, "copy.jsonnet")
    files = dict.fromkeys(
        re.findall(r"extVar\('(\w+)'", (ROOT / "experiments/lib/ontonotes.libsonnet").read_text()), "x"
    )
    assert Params.from_file("copy.jsonnet", ext_vars=files) == Params.from_file(original, ext_vars=files)


def test_force_never_deletes_the_input(allennlp):
    Path("work").mkdir()
    shutil.copy(TRAIN, "work")
    status, _, errors = allennlp("train", CONFIG, "-s", "work", "--force", *briefly(train_data_path="work/train.jsonl"))
    assert (status, "would delete" in errors, Path("work/train.jsonl").exists()) == (1, True, True)


def test_two_workers_on_seven_documents_report_the_metrics_of_one(allennlp, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # or the workers' threads fight over the cores
    others = [replace(one, id=f"{one.id}-turned", sentences=one.sentences[::-1]) for one in DOCUMENTS[:3]]
    write_file([*DOCUMENTS, *others], Path("seven.jsonl"))
    Path("two.jsonnet").write_text(f"""(import '{CONFIG}') {{
        train_data_path: 'seven.jsonl',
        validation_data_loader+: {{ batch_size: 1 }},
        test_data_path: 'seven.jsonl',
        evaluate_on_test: true,
        trainer+: {{ num_epochs: 12 }},
        distributed: {{ cuda_devices: [-1, -1] }},
    }}""")
    run = subprocess.run(
        [Path(sys.executable).with_name("allennlp"), "train", "two.jsonnet"], capture_output=True, check=False
    )
    assert run.returncode == 0, run.stderr.decode()[-3000:]
    two = json.loads(Path("runs/two/metrics.json").read_text())
    one = json.loads(allennlp("evaluate", "runs/two/model.tar.gz", "seven.jsonl")[1])
    del one["loss"]  # a mean over batches, of which the workers have one more
    assert {name: two[f"best_validation_{name}"] for name in one} == pytest.approx(one)
    assert {name: two[f"test_{name}"] for name in one} == pytest.approx(one)
    assert 0 < one["conll_f1"] < 1


@pytest.fixture
def train_nothing(allennlp, monkeypatch):
    """Trains a config of one name from some folder, as far as writing the run's config.json."""

    def write_config(args):
        Params.from_file(args.param_path, args.overrides).to_file(f"{args.serialization_dir}/config.json")

    def train(folder, *flags, seed=0):
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, "x.jsonnet").write_text(f"(import '{CONFIG}') {{ note: '{folder}', random_seed: {seed} }}")
        return allennlp("train", f"{folder}/x.jsonnet", *flags)

    monkeypatch.setattr("coref_ext.cli.allennlp.train.train_model_from_args", write_config)
    return train


def runs():
    return {path.parent.name: json.loads(path.read_text())["note"] for path in Path("runs").glob("*/config.json")}


def test_configs_of_one_name_each_keep_their_own_run(train_nothing):
    Path("a").mkdir()
    Path("a/x.jsonnet").touch()
    for seed in 0, 1:  # an edited config still owns its run
        for folder in "a/variant", "a", "b", "other/b":
            assert train_nothing(folder, "--force", seed=seed)[0] == 0
        assert len(runs()) == 4
        assert runs().items() >= {"x": "a", "variant-x": "a/variant", "b-x": "b"}.items()
    assert "runs/b-x holds an earlier run" in train_nothing("b")[2]


def test_force_deletes_a_run_of_unknown_origin_only_if_it_is_named(train_nothing):
    train_nothing("a", "-s", "runs/x")
    assert "give -s runs/x" in train_nothing("b", "--force")[2]
    assert (train_nothing("a", "--force")[0], runs()) == (0, {"x": "a"})
    assert (train_nothing("b", "--force", "-s", "runs/x")[0], runs()) == (0, {"x": "b"})
    assert (train_nothing("a", "--force")[0], runs()) == (1, {"x": "b"})


def test_a_model_is_as_private_as_its_data(allennlp):
    Path(shutil.copy(TRAIN, "mine.jsonl")).chmod(0o600)
    assert allennlp("train", CONFIG, *briefly(train_data_path="mine.jsonl"))[0] == 0
    for name in "copy", "copy.tar.gz":
        copy_with(Path("runs/gnncr/model.tar.gz"), Path(name), {})
    made = "runs/gnncr", "runs/gnncr/model.tar.gz", "copy", "copy.tar.gz"
    assert [Path(name).stat().st_mode & 0o077 for name in made] == [0] * 4
