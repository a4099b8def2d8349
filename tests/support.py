"""Builders that the model's tests share."""

import json
import random
from pathlib import Path

import numpy as np
import torch
from allennlp.common import Params
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model

import coref_ext.plugin  # noqa: F401
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.modules.mentions import Mentions
from coref_ext.resources import read_data

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
TRAIN = FIXTURES / "data/train.jsonl"
SYSTEMS = ["lee2017", "lee2018", "necr", "gnncr"]
DOCUMENTS = list(read_data(TRAIN))
WORDS = sorted({word for document in DOCUMENTS for word in document.words})
TINY_ENCODER = {"model_name": str(FIXTURES / "encoder"), "random_weights": True, "window_pieces": 64}


def build_model(system="gnncr", **changes):
    """An untrained fixture model in eval mode. A change replaces a key of `model`, with `__` for a dot."""
    params = Params.from_file(
        FIXTURES / f"{system}.jsonnet", {f"model.{k.replace('__', '.')}": v for k, v in changes.items()}
    )
    vocab = Vocabulary.from_instances(DatasetReader.from_params(params["dataset_reader"]).read(TRAIN))
    torch.manual_seed(0)
    return Model.from_params(params["model"], vocab=vocab).eval()


def randomise(module, scale=0.3):
    """Biases and priors start at zero, where a mistake in them would not show."""
    torch.manual_seed(1)
    for name, weight in module.named_parameters():
        if ".encoder." not in name:
            torch.nn.init.normal_(weight, std=scale)
    return module


def run(model, *documents):
    with torch.no_grad():
        return model([Passage(document) for document in documents])


def random_document(length, seed=0):
    chance = random.Random(seed)
    sentences = []
    while length:
        sentences.append(chance.choices(WORDS, k=min(length, chance.randint(1, 12))))
        length -= len(sentences[-1])
    return Document(sentences)


def random_mentions(count=9, dim=6, seed=0):
    torch.manual_seed(seed)
    spans = np.array([(2 * number, 2 * number + number % 3) for number in range(count)])
    vectors, scores = torch.randn(count, dim, requires_grad=True), torch.randn(count, requires_grad=True)
    return Mentions(DOCUMENTS[2], spans, np.arange(count), vectors, scores)


def plain_ffnn(feedforward, *inputs):
    """w · FFNN([inputs]) as the papers write it: one concatenation, and one whole first layer."""
    weight = torch.cat([block.weight for block in feedforward.blocks.values()], dim=1)
    hidden = torch.relu(weight @ torch.cat(inputs) + feedforward.bias)
    for layer in feedforward.upper:
        hidden = torch.relu(layer(hidden))
    return feedforward.output(hidden)[0]


def assert_same_values_and_gradients(fast, plain, leaves):
    torch.testing.assert_close(fast, plain, atol=1e-4, rtol=1e-4)
    direction = torch.randn(fast.shape)
    leaves = list(leaves)
    gradients = [
        torch.autograd.grad((result * direction).sum(), leaves, retain_graph=True, materialize_grads=True)
        for result in (fast, plain)
    ]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)
    assert any(gradient.any() for gradient in gradients[0])


def write_lines(path, *values):
    path.write_text("".join((value if isinstance(value, str) else json.dumps(value)) + "\n" for value in values))
    return path


def read_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def take_scores(antecedents, scores):
    """{(span, candidate): score}."""
    places = scores.isfinite().nonzero().tolist()
    return {(span, int(antecedents[span, column])): scores[span, column] for span, column in places}


def arbitrary_tokenizer(model):
    """For a random encoder, which has no tokenizer: each word stands for some id among the common ones."""
    config = model.config
    first, last = getattr(config, "bos_token_id", None), getattr(config, "eos_token_id", None)

    def tokenize(text, **_settings):
        ids = [int.from_bytes(word.encode(), "little") % min(config.vocab_size, 5000) for word in text.split()]
        return {"input_ids": ids if first is None or last is None else [first, *ids, last]}

    return tokenize
