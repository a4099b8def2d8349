"""The import hook: whom it touches, what it loads, and what it leaves for later."""

import json
import runpy
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from coref_ext import compat
from coref_ext.compat.deferred import Deferred
from coref_ext.compat.patches import AFTER_IMPORT, DEFERRED_IMPORTS
from coref_ext.errors import CorefError
from coref_ext.import_hook import EXTENSIONS

START_UP = """
import json, sys
import huggingface_hub, transformers  # Importing these first must do no harm.
import allennlp.commands
has_our_commands = "coref_ext.cli.allennlp" in sys.modules
from allennlp.common.plugins import DEFAULT_PLUGINS, import_plugins
from allennlp.models import Model
import_plugins()
print(json.dumps({
    "has_our_commands": has_our_commands,
    "default_plugins": DEFAULT_PLUGINS,
    "models": Model.list_available(),
    "modules": list(sys.modules),
    "supplied": [hasattr(transformers, "AdamW"), hasattr(huggingface_hub, "HfFolder")],
}))
"""


def run_python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=True)


@pytest.fixture(scope="module")
def start_up(tmp_path_factory):
    result = run_python(START_UP, tmp_path_factory.mktemp("elsewhere"))
    return json.loads(result.stdout) | {"stderr": result.stderr}


def test_other_programs_import_nothing_of_ours(tmp_path):
    code = "import sys, json, csv; print([name for name in sys.modules if name.startswith(('coref_ext', 'allennlp'))])"
    assert run_python(code, tmp_path).stdout == "[]\n"


@pytest.mark.slow
def test_we_load_without_a_flag_or_a_plugins_file(start_up):
    assert start_up["has_our_commands"]
    assert start_up["default_plugins"] == ["coref_ext.plugin", "allennlp_semparse", "allennlp_server"]
    assert {"coref", "basic_classifier", "bias_mitigator_applicator"} <= set(start_up["models"])
    assert start_up["stderr"] == ""


@pytest.mark.slow
def test_start_up_leaves_out_slow_and_absent_libraries(start_up):
    unwanted = {"allennlp_models.rc", "cached_path", "fairscale", "nltk", "tensorboardX"}
    assert not unwanted & set(start_up["modules"])


@pytest.mark.slow
def test_other_libraries_stay_as_they_are(start_up):
    assert start_up["supplied"] == [False, False]


@pytest.mark.slow
@pytest.mark.parametrize("name", DEFERRED_IMPORTS)
def test_each_listed_import_is_deferred(name):
    values = vars(import_module(name)).values()
    assert {value._package for value in values if type(value) is Deferred} == DEFERRED_IMPORTS[name]


def test_each_patched_module_exists():
    assert all(find_spec(name) for name in AFTER_IMPORT | EXTENSIONS)


@pytest.mark.parametrize(
    ("name", "missing"), [("allennlp.common.push_to_hf", "HfFolder"), ("allennlp.data.image_loader", "torchvision")]
)
def test_unpatched_modules_do_not_import(name, missing, monkeypatch):
    monkeypatch.setitem(sys.modules, "torchvision", None)
    with pytest.raises(ImportError, match=missing):
        runpy.run_path(import_module(name).__file__)


def test_an_absent_library_is_named_when_it_is_used():
    absent = Deferred("not_a_library").nn.Wrapper

    class Subclass(absent):
        pass

    for use in (absent, Subclass):
        with pytest.raises(ModuleNotFoundError, match="needs not_a_library, which is not installed"):
            use()


def test_deferred_names_work_when_used():
    import torch
    from allennlp.data.fields import TextField
    from allennlp.data.tokenizers.sentence_splitter import SpacySentenceSplitter
    from allennlp.modules.transformer import ActivationLayer
    from allennlp.training.metrics import SpearmanCorrelation
    from spacy import blank

    assert len(TextField(list(blank("en")("Mara won")))) == 2
    assert SpacySentenceSplitter("blank:en", rule_based=True).split_sentences("Go. Stop.") == ["Go.", "Stop."]
    assert ActivationLayer(2, 2, "relu")(torch.randn(9, 2)).min() >= 0
    correlation = SpearmanCorrelation()
    correlation(torch.tensor([1.0, 2.0, 9.0]), torch.tensor([3.0, 2.0, 1.0]))
    assert correlation.get_metric() == pytest.approx(-1)


@pytest.mark.slow
def test_allennlps_other_models_load_when_asked_for():
    from allennlp.common.util import import_module_and_submodules
    from allennlp.models import Model

    import_module_and_submodules("allennlp_models.tagging")  # what --include-package does
    assert "crf_tagger" in Model.list_available()


def test_a_missing_install_step_gives_its_command(monkeypatch):
    compat.require_allennlp()
    monkeypatch.setitem(sys.modules, "allennlp_models", None)
    with pytest.raises(CorefError, match="allennlp_models") as error:
        compat.require_allennlp()
    command = "pip install --no-deps allennlp==2.10.1 allennlp-models==2.10.1"
    assert str(error.value).endswith(command)
    assert command in (Path(__file__).parents[1] / "docs/guides/installing.md").read_text()


@pytest.mark.slow
def test_another_release_of_allennlp_is_refused(tmp_path):
    (tmp_path / "allennlp").mkdir()
    (tmp_path / "allennlp/__init__.py").write_text("__version__ = '2.9.3'")
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run_python("import allennlp", tmp_path)
    assert "only with AllenNLP 2.10.1, and this is 2.9.3. Run: pip install" in failure.value.stderr
