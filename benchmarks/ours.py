"""Our contenders."""

import json
import time
from collections import Counter
from copy import deepcopy
from typing import Any

import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model

import coref_ext
from benchmarks.job import Job, training
from benchmarks.setting import Setting
from coref_ext.dataset_readers.passage import Passage
from coref_ext.dataset_readers.reader import CorefReader
from coref_ext.document import Document
from coref_ext.engines.precision import Precision
from coref_ext.formats.lines import Line
from coref_ext.predictors.batching import line_batches
from coref_ext.predictors.predictor import CorefPredictor

STAGES = ("word_encoder", "mention_detector", "antecedent_pruner", "antecedent_scorer", "decoder")


def untrained(setting: Setting, projected: bool = True) -> Any:
    """allennlp-models cannot project its span vectors, so the same sizes means without our projection."""
    import coref_ext.plugin  # noqa: F401

    config = deepcopy(setting.config["model"])
    config.pop("pretrained_file", None)
    if not projected:
        del config["mention_detector"]["projection_dim"]
    return Model.from_params(Params(config), vocab=Vocabulary()).to(setting.device)


def load(setting: Setting, precision: Precision = "auto") -> CorefPredictor:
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
    predictor = load(setting)
    spent: Counter[str] = Counter()

    def clock() -> float:
        if setting.cuda_device >= 0:
            torch.cuda.synchronize()
        return time.perf_counter()

    for stage in STAGES:
        part = getattr(predictor._model, stage)
        part.register_forward_pre_hook(lambda *_, stage=stage: spent.subtract({stage: clock()}))
        part.register_forward_hook(lambda *_, stage=stage: spent.update({stage: clock()}))
    predictor._model.register_forward_pre_hook(lambda *_: spent.subtract({"model": clock()}))
    predictor._model.register_forward_hook(lambda *_: spent.update({"model": clock()}))

    def run(documents: list[Document]) -> dict[str, Any]:
        spent.clear()
        start = clock()
        predict_lines(predictor, documents)
        stages = {stage: spent[stage] for stage in STAGES}
        stages["refiner and clusters"] = spent["model"] - sum(stages.values())
        stages["text in, JSON out"] = clock() - start - spent["model"]
        return {"stages": stages, "precision": predictor._model.word_encoder.transformer.engine.precision}

    return Job(setting.documents, run)


def bare_encoder(setting: Setting) -> Job:
    """Our engine alone, on windows that are already cut, packed and on the device."""
    transformer = load(setting)._model.word_encoder.transformer
    engine = transformer.engine

    def batches_of(documents: list[Document]) -> list[torch.Tensor]:
        windows = [window for document in documents for window in transformer.cut(document)]
        batches = transformer.cut.batches(windows, engine.batch_pieces, alike=engine.precision == "int8")
        return [torch.as_tensor(table, device=setting.device) for _, table in batches]

    ready = batches_of(setting.documents)

    def run(documents: list[Document]) -> None:
        for pieces, mask in ready if documents is setting.documents else batches_of(documents):
            engine(pieces, mask)

    return Job(setting.documents, run)


def predicting(setting: Setting, projected: bool) -> Job:
    if projected:
        predictor = load(setting, "float32")
    else:
        predictor = CorefPredictor(untrained(setting, projected), CorefReader(), precision="float32")
    return Job(setting.few_documents(), lambda documents: predict_lines(predictor, documents))


def learning(setting: Setting, projected: bool) -> Job:
    model = untrained(setting, projected)
    model.run_in("float32")
    return Job(setting.training_windows(), training(model, lambda some: ({"passages": [Passage(one)]} for one in some)))


def book(setting: Setting, words: int) -> Job:
    predictor = load(setting)
    return Job([setting.book(words)], lambda documents: predict_lines(predictor, documents))
