"""The peers: allennlp-models' `coref`, and F-coref."""

import logging
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest
import torch

from benchmarks.speed.contender import Job, training
from benchmarks.speed.setting import Setting
from coref_ext.document import Document


def _allennlp_models(setting: Setting) -> tuple[Any, Any]:
    """(model, reader) with our encoder, windows, widths, beams and layers, at second order."""
    from allennlp.common import Params
    from allennlp.data import DatasetReader, Vocabulary
    from allennlp.models import Model
    from transformers import AutoConfig

    import coref_ext.plugin  # noqa: F401

    ours, name = setting.config["model"], setting.encoder
    detector, width = ours["mention_detector"], AutoConfig.from_pretrained(name).hidden_size
    encoder = {"type": "pretrained_transformer_mismatched", "model_name": name}
    encoder["max_length"] = setting.transformer["window_pieces"]
    span_dim = 3 * width + 20

    def layers(input_dim: int, part: dict[str, Any]) -> dict[str, Any]:
        sizes = {"input_dim": input_dim, "num_layers": len(part["hidden_dims"]), "hidden_dims": part["hidden_dims"]}
        return {**sizes, "activations": "relu", "dropout": part["dropout"]}

    model = {
        "type": "coref",
        "text_field_embedder": {
            "token_embedders": {"tokens": {**encoder, "transformer_kwargs": setting.transformer["config_overrides"]}}
        },
        "context_layer": {"type": "pass_through", "input_dim": width},
        "mention_feedforward": layers(span_dim, detector),
        "antecedent_feedforward": layers(3 * span_dim + 20, ours["antecedent_scorer"]),
        "feature_size": 20,
        "max_span_width": detector["max_width"],
        "spans_per_word": detector["spans_per_word"],
        "max_antecedents": ours["antecedent_pruner"]["max_antecedents"],
        "coarse_to_fine": True,
        "inference_order": 1 + ours["refiner"]["layers"],
    }
    reader = {"type": "coref", "token_indexers": {"tokens": encoder}, "max_span_width": detector["max_width"]}
    return Model.from_params(Params(model), vocab=Vocabulary()), DatasetReader.from_params(Params(reader))


def allennlp_predicting(setting: Setting) -> Job:
    """A document at a time, as its `predict` runs, but from tokens, so it is spared spaCy's parser."""
    model, reader = _allennlp_models(setting)
    model.to(setting.device).eval()

    def run(documents: list[Document]) -> None:
        for document in documents:
            model.forward_on_instance(reader.text_to_instance(document.sentences))

    return Job(setting.few_documents(), run)


def allennlp_learning(setting: Setting) -> Job:
    """With the same LoRA as ours. Its instances are made beforehand, as its data loader would."""
    from allennlp.data import Batch
    from allennlp.nn.util import move_to_device
    from peft import LoraConfig, inject_adapter_in_model

    model, reader = _allennlp_models(setting)
    lora = LoraConfig(r=setting.transformer["rank"], target_modules="all-linear")
    inject_adapter_in_model(lora, model._text_field_embedder.token_embedder_tokens._matched_embedder.transformer_model)
    model.to(setting.device)

    def indexed(document: Document) -> Any:
        batch = Batch([reader.text_to_instance(document.sentences, document.clusters)])
        batch.index_instances(model.vocab)
        return batch

    windows = setting.training_windows()
    ready = [indexed(window) for window in windows]

    def batches(documents: list[Document]) -> Any:
        for batch in ready if documents is windows else map(indexed, documents):
            yield move_to_device(batch.as_tensor_dict(), setting.cuda_device)

    return Job(windows, training(model, batches))


class _Examples(list):
    """The methods of `datasets.Dataset` that F-coref calls, on a list of rows."""

    @classmethod
    def from_dict(cls, columns: dict[str, Any]) -> "_Examples":
        return cls(dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))

    def map(self, function: Any, fn_kwargs: dict[str, Any], **_batching: Any) -> "_Examples":
        columns = {name: [row[name] for row in self] for name in self[0]}
        return self.from_dict(columns | function(columns, **fn_kwargs))

    def sort(self, key: str, reverse: bool) -> list[dict[str, Any]]:  # type: ignore[override]
        return sorted(self, key=lambda example: example[key], reverse=reverse)


F_COREF_HEAD = {
    "max_span_length": 30,
    "top_lambda": 0.25,
    "ffnn_size": 1024,
    "dropout_prob": 0.3,
    "max_segment_len": 512,
}


def _f_coref_network() -> Any:
    """F-coref's model class. After this call, its package's modules can be imported."""
    spec = find_spec("fastcoref")
    if spec is None:
        raise ModuleNotFoundError("The benchmark needs: pip install --no-deps fastcoref==2.1.6")
    sys.modules["fastcoref"] = module_from_spec(spec)  # not run: it imports `datasets` and `wandb`
    from fastcoref.coref_models.modeling_fcoref import FCorefModel

    FCorefModel.all_tied_weights_keys = {}  # it never calls `post_init`
    return FCorefModel


def f_coref_pipeline(encoder: Path, device: torch.device) -> Any:
    """fastcoref's `FCoref`, with random weights. The folder `encoder` has DistilRoBERTa's config and tokenizer."""
    import spacy
    from transformers import AutoConfig

    network, config = _f_coref_network(), AutoConfig.from_pretrained(encoder)
    config.coref_head = F_COREF_HEAD
    config.save_pretrained(encoder)
    torch.manual_seed(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "datasets", SimpleNamespace(Dataset=_Examples))
        patch.setattr(logging, "basicConfig", lambda **_: None)  # it would turn on every library's log
        patch.setattr(network, "from_pretrained", lambda *_, **__: (network(config).eval(), {}))
        modeling = import_module("fastcoref.modeling")
        return modeling.FCoref(str(encoder), device, spacy.blank("en"), enable_progress_bar=False)


def f_coref(setting: Setting) -> Job:
    """The network alone, with random weights, on batches from its own sampler and defaults."""
    network = _f_coref_network()
    from fastcoref.utilities.collate import DynamicBatchSampler, LeftOversCollator
    from transformers import AutoConfig, AutoTokenizer

    name = setting.encoder
    config, tokenizer = AutoConfig.from_pretrained(name), AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    config.coref_head = F_COREF_HEAD
    model = network(config).to(setting.device).eval()

    def batches_of(documents: list[Document]) -> list[Any]:
        pieces = tokenizer([one.words for one in documents], is_split_into_words=True, verbose=False)["input_ids"]
        examples = _Examples({"input_ids": ids, "length": len(ids)} for ids in pieces)
        return list(DynamicBatchSampler(examples, LeftOversCollator(tokenizer, setting.device, 512), 10_000, 512))

    ready = batches_of(setting.documents)

    @torch.no_grad()
    def run(documents: list[Document]) -> None:
        for batch in ready if documents is setting.documents else batches_of(documents):
            model(batch, return_all_outputs=True)

    return Job(setting.documents, run)
