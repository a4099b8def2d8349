"""Our contenders."""

import json
import time
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model
from more_itertools import chunked
from torch.overrides import TorchFunctionMode

import coref_ext
from benchmarks.speed.contender import Job, training
from benchmarks.speed.setting import EXPERIMENT, Setting
from coref_ext.dataset_readers.passage import Passage
from coref_ext.dataset_readers.reader import CorefReader
from coref_ext.document import Document
from coref_ext.formats.lines import Line
from coref_ext.modules.encoding.half_batches import in_halves
from coref_ext.modules.encoding.precision import Precision
from coref_ext.predictors.batching import line_batches
from coref_ext.predictors.predictor import CorefPredictor

STAGES = ("word_encoder", "mention_detector", "syntax_head", "antecedent_pruner", "antecedent_scorer", "decoder")
PAPERS_PARTS = ("antecedent_pruner", "sibling_scorer", "sibling_loss_weight", "decoder")


def untrained(setting: Setting, projected: bool = True) -> Any:
    """Unless `projected`, it is at allennlp-models' sizes: no BiLSTM, span projection or consistent entities."""
    import coref_ext.plugin  # noqa: F401

    torch.manual_seed(0)  # the decoder's work depends on the scores
    config = deepcopy(setting.config["model"])
    config.pop("pretrained_file", None)
    if not projected:
        del config["mention_detector"]["projection_dim"]
        config["word_encoder"].pop("context_layer", None)
        for key in ("entity_builder", "average_passes"):
            config.pop(key, None)
        papers = Params.from_file(EXPERIMENT.with_name("gnncr-paper.jsonnet")).as_dict(quiet=True)["model"]
        config |= {key: papers[key] for key in PAPERS_PARTS}
    return Model.from_params(Params(config), vocab=Vocabulary()).to(setting.device)


def load(setting: Setting, precision: Precision = "auto") -> CorefPredictor:
    """The archive's predictor or, offline, an untrained one."""
    if setting.archive is None:
        return CorefPredictor(untrained(setting), CorefReader(), precision=precision)
    return coref_ext.load(setting.archive, cuda_device=setting.cuda_device, precision=precision).predictor


def predict_lines(predictor: CorefPredictor, documents: list[Document]) -> None:
    """What `allennlp predict` does: JSON lines of raw text in, JSON lines out."""
    lines = (Line(number, json.dumps({"text": one.as_text.text})) for number, one in enumerate(documents))
    for batch in line_batches(lines):
        for output in predictor.predict_lines(batch):
            assert "error" not in output, output
            predictor.dump_line(output).encode()


def end_to_end(setting: Setting) -> Job:
    """From raw text to JSON, with the time that each stage takes."""
    predictor: Any = load(setting)
    moments: list[tuple[str, int, float]] = []  # (stage, -1 as it starts and 1 as it ends, when), from any thread

    def note(stage: str, sign: int) -> None:
        if setting.cuda_device >= 0:
            torch.cuda.synchronize()
        moments.append((stage, sign, time.perf_counter()))

    def timed(stage: str, work: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        note(stage, -1)
        result = work(*args, **kwargs)
        note(stage, 1)
        return result

    for stage in (*STAGES, ""):  # the last is the whole model
        part = getattr(predictor._model, stage) if stage else predictor._model
        method = "detect" if stage == "mention_detector" else "forward"
        if part is not None:
            setattr(part, method, partial(timed, stage, getattr(part, method)))

    def run(documents: list[Document]) -> dict[str, Any]:
        moments.clear()
        start = time.perf_counter()
        predict_lines(predictor, documents)
        stages = stage_seconds(moments, time.perf_counter() - start)
        return {"stages": stages, "precision": predictor._model.word_encoder.transformer.engine.precision}

    return Job(setting.documents, run)


def stage_seconds(moments: list[tuple[str, int, float]], seconds: float) -> dict[str, float]:
    """A batch's two halves overlap, so the stages share out the time in which the model was running in either."""
    spent = {name: sum(sign * when for stage, sign, when in moments if stage == name) for name in (*STAGES, "")}
    model = sorted((when, sign) for stage, sign, when in moments if not stage)
    ended = accumulate(sign for _, sign in model)  # below 0 while a call is under way
    busy = sum(stop - start for ((start, _), (stop, _)), net in zip(pairwise(model), ended, strict=False) if net < 0)
    in_model = spent.pop("")
    spent["refiner and clusters"] = in_model - sum(spent.values())
    return {stage: own * busy / in_model for stage, own in spent.items()} | {"text in, JSON out": seconds - busy}


def bare_encoder(setting: Setting) -> Job:
    """Our engine alone, on windows that are already cut, packed and on the device. On a CPU it runs in two halves."""
    transformer: Any = load(setting)._model.word_encoder.transformer
    engine = transformer.engine

    def batches_of(documents: list[Document]) -> list[torch.Tensor]:
        windows = [window for document in documents for window in transformer.cut(document)]
        return [torch.as_tensor(table, device=setting.device) for _, table in transformer.batches(windows, engine)]

    def encode(batches: list[torch.Tensor]) -> list[int]:
        return [len(engine(pieces, mask)) for pieces, mask in batches]

    ready = batches_of(setting.documents)

    def run(documents: list[Document]) -> None:
        batches = ready if documents is setting.documents else batches_of(documents)
        if setting.cuda_device >= 0:
            encode(batches)
        else:
            in_halves(encode, batches, [pieces.numel() for pieces, _ in batches])

    return Job(setting.documents, run)


def predicting(setting: Setting, projected: bool) -> Job:
    """Prediction in float32, to compare with allennlp-models."""
    if projected:
        predictor = load(setting, "float32")
    else:
        predictor = CorefPredictor(untrained(setting, projected), CorefReader(), precision="float32")
    return Job(setting.few_documents(), lambda documents: predict_lines(predictor, documents))


def learning(setting: Setting, projected: bool) -> Job:
    """Training in float32, to compare with allennlp-models."""
    model = untrained(setting, projected)
    model.run_in("float32")
    return Job(setting.training_windows(), training(model, lambda some: ({"passages": [Passage(one)]} for one in some)))


def short_documents(setting: Setting, count: int) -> Job:
    """The same 600 words, in `count` documents. Each round resolves them ten times."""
    predictor, text, size = load(setting), setting.book(600), 600 // count
    documents = [text.excerpt(start, start + size) for start in range(0, 600, size)]

    def run(some: list[Document]) -> None:
        for batch in chunked(some, count):
            predict_lines(predictor, batch)

    return Job(documents * 10, run)


class TorchCalls(TorchFunctionMode):
    """Counts calls of torch's functions and tensors' methods."""

    count = 0

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.count += 1
        return function(*args, **(kwargs or {}))


def calls_before_decoding(model: Any, documents: list[Document]) -> int:
    """How many torch calls it takes to score these documents as one batch."""
    passages = [Passage(document) for document in documents]
    with torch.no_grad():
        model.run(passages, decode=False)  # the first call builds the engine
        with TorchCalls() as calls:
            model.run(passages, decode=False)
    return calls.count


def torch_calls(setting: Setting) -> Job:
    """For 32 sentences of 5 to 20 words, against the longest of them, since a BiLSTM takes a step for each word."""
    model, sentences = load(setting)._model, setting.book(5000).sentences
    documents = sorted(
        [Document([one]) for one in sentences if 5 <= len(one) <= 20][:32], key=lambda one: -len(one.words)
    )
    return Job(documents, lambda some: {"calls": [calls_before_decoding(model, part) for part in (some[:1], some)]})


def book(setting: Setting, words: int) -> Job:
    """Prediction on one document of this many words."""
    predictor = load(setting)
    return Job([setting.book(words)], lambda documents: predict_lines(predictor, documents))
