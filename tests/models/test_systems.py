"""Each system trains to 100 F1 on the fixture, saves, loads and predicts, offline."""

import pytest
from allennlp.common.testing import ModelTestCase
from allennlp.predictors import Predictor

from tests.support import DOCUMENTS, FIXTURES, TRAIN, read_lines

pytestmark = pytest.mark.slow


class SystemTests(ModelTestCase):
    __test__ = False
    system = ""

    @pytest.fixture(autouse=True)
    def offline(self, monkeypatch):
        monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("the network was used"))

    def setup_method(self):
        super().setup_method()
        self.set_up_model(FIXTURES / f"{self.system}.jsonnet", TRAIN, seed=0)

    def test_overfits_saves_loads_and_predicts(self):
        self.ensure_model_can_train_save_and_load(self.param_file, metric_to_check="conll_f1", metric_terminal_value=1)
        predictor = Predictor.from_path(self.TEST_DIR / "save_and_load_test/model.tar.gz", import_plugins=False)
        for line, document in zip(read_lines(TRAIN.read_text()), DOCUMENTS, strict=True):
            result = predictor.predict_json(line)
            assert (result["id"], result["document"], result["clusters"]) == (
                line["id"],
                document.words,
                line["clusters"],
            )

    def test_batch_mates_change_nothing(self):
        self.ensure_batch_predictions_are_consistent(keys_to_ignore=["confidences"])


class TestLee2017(SystemTests):
    __test__, system = True, "lee2017"


class TestLee2018(SystemTests):
    __test__, system = True, "lee2018"


class TestNecr(SystemTests):
    __test__, system = True, "necr"


class TestOurGnncr(SystemTests):
    __test__, system = True, "our-gnncr"


class TestGnncr(SystemTests):
    __test__, system = True, "gnncr"
