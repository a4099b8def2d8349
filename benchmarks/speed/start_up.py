"""From a new process to the first resolved sentence, against importing torch and transformers' model class alone."""

import compileall
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import coref_ext
from coref_ext.resources.shipped import shipped_model
from coref_ext.training.archives import CONFIG, ENCODER
from coref_ext.training.archives.configs import read_json
from coref_ext.training.archives.loading import opened

TIMED = """
import os, time
start = time.perf_counter(), time.process_time()
{}
print([time.perf_counter() - start[0], time.process_time() - start[1]], flush=True)
os._exit(0)
"""
RESOLVE = "import coref_ext; coref_ext.load({!r}, cuda_device=-1, precision={!r}).resolve('Mara said she won.')"


class Seconds(NamedTuple):
    """Time by the clock, and on the CPU."""

    clock: float
    cpu: float


def timed(code: str) -> Seconds:
    """How long `code` takes in a new Python process."""
    return Seconds(*json.loads(subprocess.check_output([sys.executable, "-c", TIMED.format(code)])))


def measure(archive: str, rounds: int) -> dict[str, list[Seconds]]:
    """Interleaved rounds on the CPU, with the imports alone first."""
    from transformers.models.auto.modeling_auto import MODEL_MAPPING_NAMES

    with opened(shipped_model(archive) or Path(archive)) as folder:
        model_class = MODEL_MAPPING_NAMES[read_json(folder / ENCODER / CONFIG)["model_type"]]
    programs = {f"importing torch and `{model_class}`": f"import torch; from transformers import {model_class}"}
    programs |= {
        f"one sentence, in `{precision}`": RESOLVE.format(archive, precision) for precision in ("auto", "int8")
    }
    compileall.compile_dir(Path(coref_ext.__file__).parent, quiet=1)  # as pip does on installing
    results = [[timed(code) for code in programs.values()] for _ in range(rounds)]
    return dict(zip(programs, map(list, zip(*results, strict=True)), strict=True))
