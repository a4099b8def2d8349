"""`make gpu-check` at a tiny size, as on a machine with no network, so that it does not first fail on a real GPU."""

import json
import time
from importlib.util import find_spec

import pytest

from benchmarks.speed import gpu_check, recording
from tests.support import DOCUMENTS, FIXTURES


@pytest.mark.gpu
@pytest.mark.slow
@pytest.mark.skipif(not find_spec("fastcoref"), reason="needs: pip install --no-deps fastcoref==2.1.6")
def test_every_step_gives_its_figures_from_a_recording(tmp_path):
    real = recording.record(DOCUMENTS[:1], tmp_path / "recording")
    options = {"recording": tmp_path / "recording", "output": tmp_path / "report.json", "words": 40, "rounds": 1}
    options |= {"experiments": FIXTURES / "necr.jsonnet", "minutes": 100}
    steps = [name for name in gpu_check.SHARES if name != "tests"]
    gpu_check.main([*(f"--{name}={value}" for name, value in options.items()), "--only", *steps])

    report = json.loads((tmp_path / "report.json").read_text())
    figures = report["steps"]
    assert {name: one.get("error") for name, one in figures.items()} == dict.fromkeys(steps)
    assert report["gpu"]
    assert "without its base encoder" in report["ours"]
    assert figures["agreement"]["entities"] == len(real[0].clusters) > 0
    assert figures["agreement"]["float32"] == pytest.approx({"conll_f1": 1, "least_cosine": 1}, abs=1e-4)
    assert 0.99 < figures["agreement"]["auto"]["least_cosine"] < 1
    for race in ("texts", "networks"):
        assert figures[race]["times_f_coref"] > 0
        assert {"words_per_second", "peak_gpu_gb"} <= set(figures[race]["ours"]) & set(figures[race]["f_coref"])
    assert len(figures["training"]["necr"]["words_per_second"]) == 2


def test_a_step_that_fails_or_runs_out_of_time_is_reported():
    failed = gpu_check.attempted(lambda: {"ratio": 1 / 0}, time.monotonic() + 600)
    late = gpu_check.attempted(lambda: time.sleep(600), time.monotonic())
    assert (failed["passed"], late["passed"]) == (False, False)
    assert "ZeroDivisionError" in failed["error"][-1]
    assert "ran out of time" in late["error"][-1]
