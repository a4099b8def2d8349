import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
TESTS = """
import pytest

def test_on_a_corpus(corpora):
    pass

@pytest.mark.xfail
def test_that_was_expected_to_fail():
    pass
"""


def run_pytest(tmp_path, *options):
    for name in "pyproject.toml", "tests/conftest.py":
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "test_it.py").write_text(TESTS)
    environment = {key: value for key, value in os.environ.items() if key not in ("COREF_DATA", "CI")}
    command = [sys.executable, "-m", "pytest", "test_it.py", *options]
    return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)


def test_a_skip_fails_a_run_that_forbids_it(tmp_path):
    done = run_pytest(tmp_path, "-k", "corpus", "--no-skips")
    assert done.returncode == 1
    assert "1 tests were skipped" in done.stdout


def test_skipped_corpora_are_announced_and_an_unexpected_pass_fails(tmp_path):
    done = run_pytest(tmp_path)
    ending = "\n".join(done.stdout.splitlines()[-5:])
    assert "1 failed, 1 skipped" in ending
    assert "set COREF_DATA" in ending
