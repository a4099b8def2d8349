import json
import shutil

import pytest

from tests.support import FIXTURES, ROOT

pytestmark = pytest.mark.slow


def test_a_run_that_the_first_release_began_goes_on(allennlp, tmp_path, monkeypatch):
    """It is `fixtures/gnncr.jsonnet` under 17c1e42, killed after 12 of its 30 epochs."""
    shutil.unpack_archive(FIXTURES / "archives/format-1-checkpoint.tar.gz", tmp_path)
    monkeypatch.chdir(ROOT)  # its paths are relative
    status, _, errors = allennlp("train", tmp_path / "config.json", "-s", tmp_path, "--recover")
    assert status == 0, errors
    epochs = {int(path.stem[14:]): json.loads(path.read_text()) for path in tmp_path.glob("metrics_epoch_*.json")}
    assert sorted(epochs) == list(range(11, 30))
    assert epochs[12]["training_loss"] < epochs[11]["training_loss"]
    assert epochs[29]["best_validation_conll_f1"] > 0.9
