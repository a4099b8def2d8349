"""Checks and times the product on a GPU, within ten minutes, and writes one JSON file."""

import argparse
import gc
import json
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any

import pytest
import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from joblib import cpu_count

from benchmarks.speed.__main__ import hardware
from benchmarks.speed.peers import f_coref_pipeline
from benchmarks.speed.recording import DATA, Replayed, Shipped, sample, transformer_of, write_encoder_shape
from coref_ext.common.devices import choose_device, cuda_number
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.evaluation.metrics import Tally
from coref_ext.formats.json.lines import document_from_json
from coref_ext.formats.writing import write_file
from coref_ext.modules.encoding.precision import Precision, choose_precision
from coref_ext.predictors.batching import document_batches

ROOT = Path(__file__).parents[2]
EXPERIMENTS = [ROOT / "experiments/gnncr.jsonnet", ROOT / "experiments/whole-encoder.jsonnet"]
# The steps in order, and each one's share of the time. The tests come last, since they change global state.
SHARES = {"agreement": 0.15, "texts": 0.25, "networks": 0.2, "training": 0.2, "tests": 0.2}
LEAST_AGREEMENT: dict[Precision, tuple[float, float]] = {"float32": (0.99, 0.9999), "auto": (0.95, 0.99)}  # F1, cosine
LEAST_TIMES_F_COREF = 1.5
F_COREF = "fastcoref's own code, in float32 with random weights, spared Arrow and all of spaCy but its tokenizer"
Figures = dict[str, Any]


def openings(documents: list[Document], words: int) -> Iterator[tuple[Document, int]]:
    """The documents again and again, each with a length that ends a sentence in its second half, so shapes vary."""
    chance = random.Random(0)
    for document in cycle(documents):
        if words <= 0:
            return
        bounds = document.sentence_bounds
        length = chance.choice([bound for bound in bounds if 2 * bound > bounds[-1]])
        words -= length
        yield document, length


class Check:
    """Each public method is a step. It gives figures, with `passed` if there is a bar to judge them by."""

    def __init__(self, model: Shipped, folder: Path, device: torch.device, args: argparse.Namespace) -> None:
        self._model, self._folder, self._device, self._args = model, folder, device, args
        self._on_gpu = device.type == "cuda"
        self._whole_texts = [one.as_text.text for one in model.documents]
        chosen = ((one.as_text, length) for one, length in openings(model.documents, args.words))
        self._texts = [raw.text[: raw.offsets[length - 1][1]] for raw, length in chosen]
        self._sentences = [document_from_json({"text": text, "format": "text"}).sentences for text in self._texts]
        self._words = sum(len(words) for sentences in self._sentences for words in sentences)

    def agreement(self) -> Figures:
        """The shipped model against itself on the CPU in float32: its clusters, and its encoder's word vectors."""

        def found(device: torch.device, precision: Precision) -> tuple[list[Any], torch.Tensor]:
            resolver, vectors = self._model.load(device, precision), list[torch.Tensor]()
            transformer_of(resolver).register_forward_hook(lambda _, __, output: vectors.extend(output), prepend=True)
            clusters = [resolver.resolve(text, format="text").clusters for text in self._whole_texts]
            return clusters, torch.cat(vectors).cpu()

        exact, exact_vectors = found(torch.device("cpu"), "float32")
        figures: Figures = {"entities": sum(map(len, exact)), "passed": any(exact)}
        for precision, (least_f1, least_cosine) in LEAST_AGREEMENT.items():
            clusters, vectors = found(self._device, precision)
            f1 = Tally.total(list(map(Tally.of, exact, clusters))).conll_f1
            cosine = torch.cosine_similarity(exact_vectors, vectors).min().item()
            figures[precision] = {"conll_f1": f1, "least_cosine": cosine}
            figures["passed"] &= bool(f1 >= least_f1 and cosine >= least_cosine)
        return figures

    def texts(self) -> Figures:
        """From raw text to clusters, each by its own public call, with its defaults."""

        def ours() -> Callable[[], object]:
            resolver = self._model.load(self._device)
            return lambda: [result.clusters for result in resolver.resolve_all(self._texts, format="text")]

        def f_coref() -> Callable[[], object]:
            pipeline = self._f_coref()
            return lambda: [result.get_clusters(as_strings=False) for result in pipeline.predict(self._texts)]

        figures = self._race(ours, f_coref)
        return figures | ({"passed": figures["times_f_coref"] >= LEAST_TIMES_F_COREF} if self._on_gpu else {})

    def networks(self) -> Figures:
        """From words to scores. F-coref's batches are ready on the device, while ours cuts its word pieces as it runs.

        `ours_with_decoding` goes on to the antecedent tree, and parses too.
        """

        def ours(decode: bool = False) -> Callable[[], object]:
            model = self._model.load(self._device).predictor._model

            def run() -> None:
                for batch in document_batches(map(Document, self._sentences)):  # anew: a document caches features
                    model.run(list(map(Passage, batch)), decode)

            return run

        def ours_with_decoding() -> Callable[[], object]:
            return ours(decode=True)

        def f_coref() -> Callable[[], object]:
            pipeline = self._f_coref()
            batches = list(pipeline._prepare_batches(pipeline._create_dataset(self._texts, False), 10_000))
            return lambda: [len(pipeline.model(batch, return_all_outputs=True)) for batch in batches]

        with torch.no_grad():
            return self._race(ours, f_coref, ours_with_decoding)

    def training(self) -> Figures:
        """Two epochs of each experiment, on a random encoder. In the second, a frozen one's features are cached."""
        data, chosen = self._folder / "train.jsonl", enumerate(openings(self._model.documents, self._args.words // 3))
        write_file([replace(one.excerpt(0, length), id=str(number)) for number, (one, length) in chosen], data)
        figures = {path.stem: self._alone(partial(self._train, path, data)) for path in self._args.experiments}
        return figures | {"passed": all(one["loss_per_word"][1] < one["loss_per_word"][0] for one in figures.values())}

    def tests(self) -> Figures:
        """The tests marked `gpu`, but this check's own. On a GPU none may be skipped."""
        files = [path for path in (ROOT / "tests").rglob("test_*.py") if path.stem != "test_gpu_check"]
        marked = [str(path) for path in files if "mark.gpu" in path.read_text(encoding="utf-8")]
        status = pytest.main(["-q", "-m", "gpu", *["--no-skips"] * self._on_gpu, *marked])
        return {"status": pytest.ExitCode(status).name} | ({"passed": status == 0} if self._on_gpu else {})

    def _f_coref(self) -> Any:
        return f_coref_pipeline(write_encoder_shape(self._folder / "distilroberta", layers=6), self._device)

    def _race(self, *makers: Callable[[], Callable[[], object]]) -> Figures:
        """Each maker gives the function to time. The first round, in which kernels are chosen, is given apart."""

        def speeds(make: Callable[[], Callable[[], object]]) -> Figures:
            run = make()
            first, *rest = (round(self._words / self._seconds(run), 1) for _ in range(1 + self._args.rounds))
            return {"words_per_second": median(rest), "first_round": first, "rounds": rest}

        figures = {make.__name__: self._alone(partial(speeds, make)) for make in makers}
        ours, theirs = (figures[name]["words_per_second"] for name in ("ours", "f_coref"))
        return {"words": self._words, **figures, "times_f_coref": round(ours / theirs, 2)}

    def _train(self, experiment: Path, data: Path) -> Figures:
        changes: dict[str, Any] = {"train_data_path": str(data), "validation_data_path": None}
        changes |= {"trainer.num_epochs": 2, "trainer.learning_rate_scheduler.warmup_steps": 1}
        changes |= {"trainer.cuda_device": str(self._device), "trainer.checkpointer": None}
        params = Params.from_file(experiment, changes)
        if not Path((encoder := params["model"]["word_encoder"]["transformer"])["model_name"]).is_dir():
            encoder["model_name"] = str(write_encoder_shape(self._folder / "roberta-base", layers=12))
            encoder["random_weights"] = True
        torch.manual_seed(params.pop("pytorch_seed"))
        del params["random_seed"], params["numpy_seed"]
        (run := self._folder / experiment.stem).mkdir()
        trainer: Any = TrainModel.from_params(params, serialization_dir=str(run), local_rank=0).trainer
        train_epoch, steps = trainer._train_epoch, list[tuple[int, torch.Tensor]]()
        figures: Figures = {"words_per_second": [], "loss_per_word": []}  # in each epoch

        def count(_model: object, _args: object, batch: dict[str, Any], output: dict[str, Any]) -> None:
            steps.append((sum(len(one.document.words) for one in batch["passages"]), output["loss"].detach()))

        def timed_epoch(epoch: int) -> dict[str, float]:
            metrics: dict[str, float] = {}
            steps.clear()
            seconds = self._seconds(lambda: metrics.update(train_epoch(epoch)))
            words, loss = map(sum, zip(*steps, strict=True))
            figures["words_per_second"].append(round(words / seconds))
            figures["loss_per_word"].append(float(loss) / words)
            return metrics

        trainer.model.register_forward_hook(count, with_kwargs=True)
        trainer._train_epoch = timed_epoch
        trainer.train()
        return figures | {"precision": choose_precision(trainer.model.precision, self._device, training=True)}

    def _seconds(self, run: Callable[[], object]) -> float:
        start = time.perf_counter()
        run()
        torch.get_device_module(self._device).synchronize()
        return time.perf_counter() - start

    def _alone(self, measure: Callable[[], Figures]) -> Figures:
        """Its figures and its peak of GPU memory, weights included, once earlier models are gone."""
        gc.collect()
        if not self._on_gpu:
            return measure()
        torch.cuda.reset_peak_memory_stats()
        return measure() | {"peak_gpu_gb": round(torch.cuda.max_memory_allocated() / 1e9, 2)}


class OutOfTime(KeyboardInterrupt):
    """Of this kind, so that neither pytest nor a library carries on."""


def attempted(step: Callable[[], Figures], deadline: float) -> Figures:
    """A GPU's time is scarce, so one step's failure or slowness does not cost the others."""

    def stop(*_: object) -> None:
        raise OutOfTime("the step ran out of time")

    start, handler = time.monotonic(), signal.signal(signal.SIGALRM, stop)
    try:
        signal.setitimer(signal.ITIMER_REAL, max(deadline - start, 0.001), 5)  # and again, if the first is caught
        try:
            figures = step()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except (Exception, OutOfTime):
        figures = {"passed": False, "error": traceback.format_exc().splitlines()[-12:]}
    finally:
        signal.signal(signal.SIGALRM, handler)
    return figures | {"seconds": round(time.monotonic() - start)}


def main(arguments: Sequence[str] | None = None) -> bool:
    """Run the steps, and say whether none failed."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.gpu_check", description=__doc__)
    add = parser.add_argument
    add("--output", type=Path, default=Path("runs/gpu-check.json"))
    add("--only", nargs="+", choices=SHARES, default=list(SHARES))
    add("--data", default=DATA, help="labelled documents, of which every seventh is used")
    add("--recording", type=Path, help="from benchmarks.speed.recording: it replaces --data and the base encoder")
    add("--experiments", nargs="+", type=Path, default=EXPERIMENTS, help="whose training is timed")
    add("--words", type=int, help="in each race (default: 150,000 on a GPU, and 3,000 on a CPU)")
    add("--rounds", type=int, default=3)
    add("--minutes", type=float, default=8, help="for the steps. One that is quick leaves its time to the next.")
    args = parser.parse_args(arguments)
    device, steps, deadline = choose_device(None), dict[str, Figures](), time.monotonic()
    args.words = args.words or (150_000 if device.type == "cuda" else 3000)
    args.output.parent.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        model = Replayed(args.recording, Path(scratch)) if args.recording else Shipped(sample(args.data))
        patch.setenv("COREF_CACHE", str(Path(scratch, "cache")))  # for the random encoders' features
        check = Check(model, Path(scratch), device, args)
        report = {"hardware": hardware(cuda_number(device)), "gpu": device.type == "cuda", "torch": torch.__version__}
        report |= {"ours": model.description, "precision": choose_precision("auto", device, training=False)}
        report |= {"f_coref": F_COREF, "cores": cpu_count(), "steps": steps}
        for name in filter(args.only.__contains__, SHARES):
            deadline += 60 * args.minutes * SHARES[name] / sum(map(SHARES.__getitem__, args.only))
            steps[name] = attempted(getattr(check, name), deadline)
            report["peak_host_gb"] = round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, 1)
            args.output.write_text(json.dumps(report, indent=2) + "\n")
    print(args.output.read_text(), end="")
    return all(figures.get("passed", True) for figures in steps.values())


if __name__ == "__main__":
    sys.exit(not main())
