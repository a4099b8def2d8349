import subprocess
import sys
from dataclasses import replace

import pytest

from coref_ext.formats.writing import write_file
from tests.support import DOCUMENTS

SCRIPT = """
import sys, torch
from coref_ext.resources import read_data
unfinished = [read_data(path) for path in sys.argv[1:]]
print(*(next(documents).id for documents in unfinished))
"""


@pytest.mark.slow
def test_a_program_may_end_in_the_middle_of_a_file(tmp_path):
    """With torch loaded, modules are cleared before the readers are closed."""
    paths = [tmp_path / f"data.{ending}" for ending in ("jsonl", "jsonl.gz", "conllu")]
    for path in paths:
        write_file([replace(document, speakers=None, genre=None) for document in DOCUMENTS], path)
    ended = subprocess.run([sys.executable, "-c", SCRIPT, *paths, tmp_path], capture_output=True, text=True, check=True)
    assert (ended.stdout.split(), ended.stderr) == ([DOCUMENTS[0].id] * 4, "")
