import json
import re
import sys

import pytest

from tests.support import FIXTURES, TRAIN

pytestmark = pytest.mark.slow


@pytest.fixture
def train(allennlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ALLENNLP_LOG_LEVEL", "ALLENNLP_DEBUG":
        monkeypatch.delenv(name, raising=False)

    def command(*flags, **overrides):
        overrides = json.dumps({"trainer.num_epochs": 1} | overrides)
        status, printed, errors = allennlp("train", FIXTURES / "gnncr.jsonnet", "-s", "run", "-o", overrides, *flags)
        assert status == 0, errors
        return printed, errors

    return command


def test_a_pipe_gets_each_epochs_scores_and_the_log_gets_the_rest(train, tmp_path, monkeypatch):
    monkeypatch.setattr("coref_ext.training.console.SECONDS_BETWEEN_LOGGED_BARS", 0)
    skipping = [{"type": "should_validate_callback", "validation_interval": 2}]
    test = {"test_data_path": str(TRAIN), "evaluate_on_test": True}
    printed, errors = train(**{"trainer.num_epochs": 3, "trainer.callbacks": skipping}, **test)
    log, *epochs, best, _metrics, model = printed.splitlines()
    assert (log, model, errors) == ("The log is run/out.log", "The model is run/model.tar.gz", "")
    assert ["validation_conll_f1" in line for line in epochs] == [True, False, True]
    for number, line in enumerate(epochs):
        metrics = json.loads((tmp_path / f"run/metrics_epoch_{number}.json").read_text())
        assert line.startswith(f"Epoch {number}/2  training_loss {metrics['training_loss']:.4f}")
        assert line.endswith("best") == (metrics["best_epoch"] == number)
    assert re.match(rf"Best epoch {metrics['best_epoch']} .* test_conll_f1 \d", best)
    logged = (tmp_path / "run/out.log").read_text()
    assert all(part in logged for part in ("Beginning training", "patience was set to None", "tqdm - Epoch 0/2"))


def test_a_terminal_gets_a_bar_that_leaves_no_line_and_warnings_are_shown(train, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    _, errors = train(**{"trainer.optimizer.parameter_groups": [[["no_such_weight"], {}]]})
    assert re.search(r"\rEpoch 0/0: +0%.*\rValidating", errors)
    assert (errors.count("\n"), bool(re.search("warning: .*no_such_weight", errors))) == (1, True)


def test_allennlps_own_console_can_be_asked_for(train, monkeypatch):
    monkeypatch.setenv("ALLENNLP_LOG_LEVEL", "INFO")
    printed, errors = train("--file-friendly-logging")
    assert "INFO - allennlp.training.gradient_descent_trainer - Beginning training" in printed
    assert re.search(r"batch_loss.*100%.*\n", errors)
