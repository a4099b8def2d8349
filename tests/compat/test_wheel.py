"""A wheel holds all of the package, and its hook works away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "coref_ext", folder / "coref_ext", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "experiments", folder / "experiments")
    for name in ("LICENSE", "pyproject.toml", "setup.cfg", "setup.py"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def unpacked(source, tmp_path_factory):
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, capture_output=True, check=True)
    folder = tmp_path_factory.mktemp("site")
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(folder)
    return folder


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_the_wheel_holds_every_file_of_the_package(source, unpacked):
    experiments = {"resources/experiments" / path for path in files_in(source / "experiments")}
    assert files_in(unpacked / "coref_ext") == files_in(source / "coref_ext") | experiments


def test_allennlp_imports_with_the_wheels_hook_and_not_without(unpacked):
    def import_allennlp(set_up):
        # -S skips this environment's own .pth files. Its libraries are then put on the path by hand.
        code = (
            f"import site, sys; {set_up}; sys.path.append({sysconfig.get_path('purelib')!r}); "
            "import allennlp.common; print(sys.modules['coref_ext'].__file__)"
        )
        command = [sys.executable, "-B", "-S", "-I", "-c", code]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert Path(import_allennlp(f"site.addsitedir({str(unpacked)!r})").stdout.strip()).is_relative_to(unpacked)
    assert "cannot import name 'HfFolder'" in import_allennlp("pass").stderr
