import pickle
import subprocess
import sys
from importlib import import_module

import pytest

from coref_ext.compat.moved import MODULES, NAMES
from coref_ext.document import Span
from coref_ext.text import names


@pytest.mark.parametrize("old", MODULES)
def test_an_old_path_gives_the_same_module(old):
    package, _, name = f"coref_ext.{old}".rpartition(".")
    module = getattr(__import__(package, fromlist=[name]), name)
    assert module is import_module(f"coref_ext.{old}") is import_module(f"coref_ext.{MODULES[old]}")
    assert module.__spec__.name == f"coref_ext.{MODULES[old]}"


@pytest.mark.parametrize("module", NAMES)
def test_an_old_name_gives_the_same_object(module):
    for old, new in NAMES[module].items():
        home, _, name = f"coref_ext.{new}".rpartition(".")
        assert getattr(import_module(f"coref_ext.{module}"), old) is getattr(import_module(home), name)
    assert not hasattr(import_module(f"coref_ext.{module}"), "never_there")


def test_an_old_pickle_opens_in_a_process_that_has_imported_nothing():
    mention = names.ParsedMention(Span(0, 1), Span(1, 1), next(iter(names.Kind)))
    old = pickle.dumps(mention, 0).replace(b"ParsedMention", b"Mention")
    assert pickle.loads(old) == mention
    code = "import pickle; print(pickle.loads(b'ccoref_ext.integrations.html.page\\nMention\\n.').__name__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "MarkedMention\n"


def test_what_never_existed_is_still_an_error():
    with pytest.raises(ModuleNotFoundError):
        import_module("coref_ext.engines.never_there")
