"""What every test shares: the public data, a cache of its own, seeded property tests, and the `gpu` marker."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from coref_ext.common.memory import collection_paused

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped, as one is without a GPU")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and (skipped := reporter.stats.get("skipped")):
        reporter.write_line(f"\n{len(skipped)} tests were skipped, which --no-skips forbids.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        from coref_ext.common.devices import choose_device

        if choose_device(None).type != "cuda":
            pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREF_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def public_data(relative_path):
    """A folder of public data, by its path from $COREF_DATA. Without it a test is skipped, but in CI it fails."""
    root = os.environ.get("COREF_DATA")
    if root and (folder := (Path(root) / relative_path).resolve()).is_dir():
        return folder
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop(f"needs the public data in $COREF_DATA/{relative_path}")


@pytest.fixture(scope="session")
def corpora():
    return public_data(".")


@pytest.fixture(scope="session")
def scorer_cases():
    return public_data("../scorer-cases")


@pytest.fixture(scope="session")
def official_scores():
    """The CorefUD scorer's (precision, recall, F1) by our name for each metric, for two CoNLL-U files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(public_data("../peers/corefud-scorer"))
        patch.setattr("sys.dont_write_bytecode", True)
        from scorer.corefud.reader import CorefUDReader
        from scorer.eval import evaluator

    metrics = {"muc": evaluator.muc, "b_cubed": evaluator.b_cubed, "ceaf_e": evaluator.ceafe}
    metrics |= {"ceaf_m": evaluator.ceafm, "lea": evaluator.lea, "blanc": [evaluator.blancc, evaluator.blancn]}

    @collection_paused()  # or udapi collects after each file, which takes a second with torch in memory
    def scores(key, response, match="head", singletons=False, zeros="dependent"):
        match = match.replace("partial", "partial-corefud")
        reader = CorefUDReader(match=match, keep_singletons=singletons, keep_zeros=True, zero_match_method=zeros)
        reader.get_coref_infos(str(key), str(response))
        found = {name: evaluator.evaluate_documents(reader.doc_coref_infos, one) for name, one in metrics.items()}
        return {name: (precision, recall, f1) for name, (recall, precision, f1) in found.items()}

    return scores


@pytest.fixture(scope="session")
def archive(tmp_path_factory, temporary_cache):
    """The GNNCR fixture, trained until it knows its four documents by heart."""
    from allennlp.commands.train import train_model_from_file

    from tests.support import FIXTURES

    folder = tmp_path_factory.mktemp("gnncr")
    train_model_from_file(FIXTURES / "gnncr.jsonnet", folder)
    return folder / "model.tar.gz"


@pytest.fixture(scope="session")
def resolver(archive):
    import coref_ext

    return coref_ext.load(archive, cuda_device=-1)


@pytest.fixture
def allennlp(monkeypatch, capfd):
    """Runs the `allennlp` command in this process, and gives (status, stdout, stderr)."""
    from allennlp.commands import main

    def command(*arguments):
        monkeypatch.setattr("sys.argv", ["allennlp", *map(str, arguments)])
        capfd.readouterr()
        try:
            status = main("allennlp") or 0
        except SystemExit as stop:
            status = stop.code
        return (status, *capfd.readouterr())

    return command


def pytest_terminal_summary(terminalreporter):
    skipped = [one for one in terminalreporter.stats.get("skipped", []) if "$COREF_DATA" in str(one.longrepr)]
    if skipped:
        terminalreporter.write_line(
            f"{len(skipped)} tests on public corpora were skipped: set COREF_DATA to their folder "
            "(see docs/reference/data.md).",
            yellow=True,
        )


@pytest.fixture(params=["whole", "in chunks"])
def chunking(request, monkeypatch):
    if request.param == "in chunks":
        monkeypatch.setattr("coref_ext.modules.tensors.GPU_CHUNK", 50)
        monkeypatch.setattr("coref_ext.modules.tensors.CPU_CHUNK", 50)


@pytest.fixture
def unpatch(monkeypatch):
    """Puts an original function back for the rest of the test, to show what it does without our patch."""

    def put_back(owner, name):
        monkeypatch.setattr(owner, name, getattr(owner, name).__wrapped__)

    return put_back
