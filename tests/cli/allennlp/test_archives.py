import json
from dataclasses import replace

import pytest

import coref_ext
from coref_ext.dataset_readers.passage import Passage
from coref_ext.evaluation.calibration import brier_score, calibration_error, judged_mentions
from coref_ext.formats.writing import write_file
from coref_ext.models.temperature import fit_temperature
from tests.support import DOCUMENTS, run, write_lines

pytestmark = pytest.mark.slow

# The model knows these by heart, so with an entity missing from each key it is sure and often wrong.
DOUBTED = [replace(document, clusters=document.clusters[1:]) for document in DOCUMENTS]


def test_which_mentions_are_right_and_the_error_over_bins():
    a, b, c, d, e = ((word, word) for word in range(5))
    judged = list(judged_mentions([[a, c], [b, e]], [[a, b, c, d, e]], [[0.1, 0.6, 0.6, 0.8, 1.0]]))
    assert judged == [(0.6, False), (0.6, True), (0.8, False), (1.0, True)]
    assert calibration_error(judged) == pytest.approx((2 * 0.1 + 0.8 + 0) / 4)


def test_no_temperature_nearby_does_better_when_the_model_is_run_again(archive):
    model = coref_ext.load(archive, cuda_device=-1).predictor._model
    fitted = fit_temperature(model, map(Passage, DOUBTED))["temperature"]

    def brier(temperature):
        model.temperature = temperature
        output = run(model, *DOUBTED)
        parts = zip((one.clusters for one in DOUBTED), output["clusters"], output["confidences"], strict=True)
        return brier_score([one for part in parts for one in judged_mentions(*part)])

    assert fitted > 1.5
    assert brier(fitted) < min(brier(fitted - 0.3), brier(fitted + 0.3))


def test_the_command_stores_the_temperature_and_changes_no_cluster(allennlp, archive, resolver, tmp_path):
    write_file(DOUBTED, tmp_path / "dev.jsonl")
    command = ("calibrate", archive, tmp_path / "dev.jsonl", tmp_path / "new.tar.gz")
    report = json.loads(allennlp(*command)[1])
    calibrated = coref_ext.load(tmp_path / "new.tar.gz")
    assert calibrated.predictor._model.temperature == report["temperature"]
    before, after = (list(one.resolve_all(DOUBTED)) for one in (resolver, calibrated))
    assert [one.clusters for one in before] == [one.clusters for one in after]
    for key, results in {"calibration_error_before": before, "calibration_error": after}.items():
        pairs = zip(DOUBTED, results, strict=True)
        judged = [
            one for gold, found in pairs for one in judged_mentions(gold.clusters, found.clusters, found.confidences)
        ]
        assert report[key] == pytest.approx(calibration_error(judged), abs=1e-3)
    assert "exists: choose another name" in allennlp(*command)[2]


@pytest.mark.parametrize(
    ("line", "message"), [({"text": "Hi."}, "no gold `clusters`"), ({"text": "Hi.", "clusters": []}, "links nothing")]
)
def test_data_that_cannot_calibrate_is_refused(allennlp, archive, tmp_path, line, message):
    status, _, errors = allennlp("calibrate", archive, write_lines(tmp_path / "in.jsonl", line), tmp_path / "new")
    assert (status, message in errors, (tmp_path / "new").exists()) == (1, True, False)
