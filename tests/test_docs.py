"""The manual against the code. Its `sh` and `python` examples run in order, with a fixture for the real experiment."""

import inspect
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from allennlp.common import Registrable

from coref_ext.dataset_readers.loader import Corpus
from coref_ext.dataset_readers.partial_labels import PartialCorpus
from coref_ext.models.long_documents import Segments
from tests.support import FIXTURES, ROOT, TRAIN

RUNNABLE = "predicting", "training", "annotating", "extending", "scaling", "collections", "explaining"
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*/*.md"), *ROOT.glob("*/README.md"), *ROOT.glob("benchmarks/**/*.md")]
SUPPLIED_BY_US = {"self", "kwargs", "vocab", "reader", "data_path", "serialization_dir", "input_dim"}
SUPPLIED_BY_US |= {"span_dim", "context_dim", "head_dim"}


def blocks(page):
    text = (ROOT / page).read_text().replace("coref://ontogum/dev", str(TRAIN))
    return re.findall(r"^```(sh|python|jsonnet)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", *(f"docs/guides/{name}.md" for name in RUNNABLE)])
def test_each_recipe_runs(page, allennlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    Path("experiments").mkdir()
    Path("experiments/gnncr.jsonnet").write_text(f"import '{FIXTURES}/gnncr.jsonnet'")
    shutil.copy(ROOT / "experiments/fine-tune.jsonnet", "experiments")
    Path("fixtures").symlink_to(FIXTURES)
    recipes = blocks(page)
    assert recipes
    for language, code in recipes:
        if named := re.match(r"(?:#|//) (\w+\.(?:py|jsonnet))\n", code):
            Path(named[1]).write_text(code)
        elif language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                if program == "allennlp":
                    status, _, errors = allennlp(*arguments)
                    assert status == 0, errors
                else:
                    subprocess.run(line, shell=True, check=True)


def test_every_config_key_and_registered_name_is_documented():
    page = (ROOT / "docs/reference/configuration.md").read_text()
    names, classes = set(), {Segments, Corpus, PartialCorpus}
    for registry in Registrable._registry.values():
        for name, (registered, _) in registry.items():
            if re.match(r"coref_ext\.(modules|models|objectives|dataset_readers)", registered.__module__):
                names.add(name)
                classes.update(base for base in registered.__mro__ if base.__module__.startswith("coref_ext"))
    keys = {key for one in classes for key in inspect.signature(one.__init__).parameters}
    assert {"gnn", "gamma"} <= names | keys
    assert [
        word for word in sorted((names | keys) - SUPPLIED_BY_US - {"args", "rounds"}) if f"`{word}`" not in page
    ] == []


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\((docs/[\w/]+\.md)", (ROOT / "README.md").read_text()))
    assert linked == {str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md")}


def test_the_files_that_the_manual_names_exist():
    text = "".join(page.read_text() for page in ROOT.glob("docs/*/*.md"))
    paths = re.findall(r"`(\w+/[\w/-]+\.(?:py|jsonnet))`", text)
    assert len(paths) > 20
    assert [path for path in paths if not any((ROOT / top / path).exists() for top in ("", "coref_ext", "tests"))] == []
