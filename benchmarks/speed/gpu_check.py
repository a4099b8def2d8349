"""Checks and times the product on a GPU, with no network, corpus or shipped weights, and writes one JSON file."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any
from xml.etree import ElementTree

import torch
from more_itertools import constrained_batches

import coref_ext
from benchmarks.speed.__main__ import hardware, speed
from benchmarks.speed.setting import Setting, write_offline_encoder
from coref_ext.common.devices import choose_device, cuda_number
from coref_ext.document import Document
from coref_ext.evaluation.metrics import Tally
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data
from coref_ext.text.tokenize import tokenize

ROOT = Path(__file__).parents[2]
LABELLED = ROOT / "fixtures/data/train.jsonl"
Figures = dict[str, Any]


def manual_as_documents(words: int) -> list[Document]:
    """The prose of our own manual, again and again, in documents as long as OntoGUM's."""
    pages = sorted(ROOT.glob("docs/*/*.md"))
    lines = (line for page in pages for line in page.read_text(encoding="utf-8").splitlines())
    manual = tokenize("\n".join(line for line in lines if line[:1].isalpha()).replace("`", ""))
    text = Document(manual.sentences * (1 + words // len(manual.words))).excerpt(0, words)
    return [Document(list(sentences)) for sentences in constrained_batches(text.sentences, 950)]


class Check:
    """Each public method is a step, and gives figures with `passed`: None where only a GPU can tell."""

    def __init__(self, folder: Path, device: int, words: int, rounds: int) -> None:
        self.folder, self.device, self.rounds = folder, device, rounds
        documents = manual_as_documents(words)
        write_file(documents, folder / "text.jsonl")
        write_offline_encoder(folder / "encoder", [*documents, *read_data(LABELLED)])
        self.setting = Setting(str(folder / "text.jsonl"), None, str(folder / "encoder"), device, words)

    def tests(self) -> Figures:
        """Run the tests marked `gpu`. On a GPU none may be skipped."""
        report = self.folder / "tests.xml"
        command = ["pytest", "-q", "-m", "gpu", "tests/models/test_devices.py", f"--junitxml={report}"]
        status = subprocess.run([sys.executable, "-m", *command], cwd=ROOT, check=False).returncode
        suite = ElementTree.parse(report).getroot()[0]
        counts = {name: int(suite.attrib[name]) for name in ("tests", "failures", "errors", "skipped")}
        return counts | {"passed": None if status == 0 and self.device < 0 else status == 0 and not counts["skipped"]}

    def training(self) -> Figures:
        """`gnncr` at its full size, on a random encoder, until it knows four short documents."""
        changes = {
            **dict.fromkeys(["train_data_path", "validation_data_path"], str(LABELLED)),
            "model.word_encoder.transformer.model_name": self.setting.encoder_folder,
            "model.word_encoder.transformer.layers": [0, 2, 4, 6],
            "trainer.num_epochs": 25,
            "trainer.learning_rate_scheduler.warmup_steps": 4,
            "trainer.cuda_device": self.device,
        }
        run, experiment = self.folder / "run", ROOT / "experiments/gnncr.jsonnet"
        command = [
            sys.executable,
            "-m",
            "allennlp",
            "train",
            str(experiment),
            "-s",
            str(run),
            "-o",
            json.dumps(changes),
        ]
        done = subprocess.run(command, check=False, capture_output=True, text=True)
        if done.returncode:
            return {"passed": False, "error": done.stderr[-2000:]}
        f1 = json.loads((run / "metrics.json").read_text())["best_validation_conll_f1"]
        return {"conll_f1": f1, "passed": f1 > 0.9}

    def clusters(self) -> Figures:
        """CoNLL F1 against the CPU's clusters in float32, from the model that `training` made."""
        documents = [*read_data(LABELLED), *self.setting.documents[:2]]

        def found(device: int, precision: Any) -> list[Any]:
            resolver = coref_ext.load(self.folder / "run/model.tar.gz", cuda_device=device, precision=precision)
            return [result.clusters for result in resolver.resolve_all(documents)]

        exact = found(-1, "float32")
        agreement = {
            precision: Tally.total(list(map(Tally.of, exact, found(self.device, precision)))).conll_f1
            for precision in ("float32", "auto")
        }
        passed = agreement["float32"] > 0.99 and agreement["auto"] > 0.9
        return agreement | {"entities": sum(map(len, exact)), "passed": passed}

    def speed(self) -> Figures:
        """Time ours, F-coref and our bare encoder. Ours must reach twice the one's speed, and 70% of the other's."""
        names, contenders = ("ours", "f_coref", "bare_encoder"), speed(self.setting, self.rounds)
        speeds = {name: median(one.speeds) for name, one in zip(names, contenders, strict=True)}
        peer, encoder = speeds["ours"] / speeds["f_coref"], speeds["ours"] / speeds["bare_encoder"]
        return {
            "words_per_second": speeds,
            "stage_seconds": contenders[0].runs[-1]["stages"],
            "times_f_coref": peer,
            "share_of_bare_encoder": encoder,
            "passed": None if self.device < 0 else peer >= 2 and encoder >= 0.7,
        }


def attempted(step: Callable[[], Figures]) -> Figures:
    """A GPU's time is scarce, so one step's failure does not cost the others."""
    start = time.perf_counter()
    try:
        figures = step()
    except Exception as error:
        figures = {"passed": False, "error": repr(error)}
    return figures | {"seconds": round(time.perf_counter() - start)}


def main() -> None:
    """Run every step, and exit with 1 if any fails."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.gpu_check", description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("runs/gpu-check.json"))
    parser.add_argument("--words", type=int, help="for the race (default: 100,000 on a GPU, and 4,000 on a CPU)")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    args.output.parent.mkdir(parents=True, exist_ok=True)

    device, steps = cuda_number(choose_device(None)), dict[str, Figures]()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HF_HUB_OFFLINE="1", COREF_CACHE=str(Path(folder, "cache")))
        check = Check(Path(folder), device, args.words or (4000 if device < 0 else 100_000), args.rounds)
        report = {"hardware": hardware(device), "gpu": device >= 0, "torch": torch.__version__, "steps": steps}
        for step in (check.tests, check.training, check.clusters, check.speed):
            steps[step.__name__] = attempted(step)
            args.output.write_text(json.dumps(report, indent=2) + "\n")
    print(args.output.read_text(), end="")
    sys.exit(any(figures["passed"] is False for figures in steps.values()))


if __name__ == "__main__":
    main()
