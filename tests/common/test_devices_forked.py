import subprocess
import sys

import pytest
import torch

from coref_ext.common.devices import refuse_a_forked_gpu
from coref_ext.errors import CorefError

PROGRAM = """
import multiprocessing, sys
import spacy, torch
import coref_ext

torch.set_num_threads(2)
texts = ["Mara said she won the race. " * 60] * 4
resolver = coref_ext.load(sys.argv[1], cuda_device=-1)

def count(text):
    return len(resolver.resolve(text).document.words)

print(count(texts[0]))
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(count, texts).get(timeout=60))
nlp = spacy.blank("en")
nlp.add_pipe("coref_ext", config={"archive": sys.argv[1], "cuda_device": -1})
print([doc._.coref_resolved for doc in nlp.pipe(texts, n_process=2)] == [nlp(texts[0])._.coref_resolved] * 4)
print(torch.get_num_threads())
"""


@pytest.mark.slow
def test_forked_workers_finish_after_the_parent_has_used_two_threads(archive):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, archive], capture_output=True, text=True, timeout=180, check=False
    )
    assert done.stdout.splitlines() == ["420", "[420, 420, 420, 420]", "True", "2"], done.stderr


def test_a_forked_gpu_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "_is_in_bad_fork", lambda: True)
    refuse_a_forked_gpu(torch.device("cpu"))
    with pytest.raises(CorefError, match="n_process=1"):
        refuse_a_forked_gpu(torch.device("cuda"))
