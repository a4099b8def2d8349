"""Our first-order model is allennlp-models' `coref`, given its weights and its departures from the paper."""

from dataclasses import replace

import pytest
import torch
from allennlp.common import Params
from allennlp.data import Batch, Vocabulary
from allennlp.data.token_indexers import SingleIdTokenIndexer
from allennlp.models import Model
from allennlp_models.coref import ConllCorefReader

from coref_ext.dataset_readers.passage import Passage
from tests.support import DOCUMENTS, assert_same_values_and_gradients, randomise

EMBEDDERS = {"tokens": {"type": "embedding", "embedding_dim": 5}}
LSTM = {"type": "lstm", "hidden_size": 3, "bidirectional": True}
SPAN = 6 + 6 + 5 + 2


def peer_model(vocab, coarse_to_fine):
    layers = {"num_layers": 2, "hidden_dims": 7, "activations": "relu"}
    config = {
        "type": "coref",
        "text_field_embedder": {"token_embedders": EMBEDDERS},
        "context_layer": {**LSTM, "input_size": 5},
        "mention_feedforward": {"input_dim": SPAN, **layers},
        "antecedent_feedforward": {"input_dim": 3 * SPAN + 2, **layers},
        "feature_size": 2,
        "max_span_width": 4,
        "spans_per_word": 0.9,
        "max_antecedents": 12,
        "coarse_to_fine": coarse_to_fine,
    }
    return Model.from_params(Params(config).duplicate(), vocab=vocab).eval()


def our_model(vocab, coarse_to_fine):
    config = {
        "type": "coref_ext",
        "word_encoder": {"token_embedders": EMBEDDERS, "context_layer": LSTM, "by_sentence": False},
        "mention_detector": {
            "hidden_dims": [7, 7],
            "max_width": 4,
            "width_dim": 2,
            "spans_per_word": 0.9,
            "allow_crossing": True,
            "head_attention_from": "head",
        },
        "antecedent_pruner": {"type": "coarse_to_fine" if coarse_to_fine else "distance", "max_antecedents": 12},
        "antecedent_scorer": {"hidden_dims": [7, 7], "features": ["distance"], "feature_dim": 2},
    }
    return randomise(Model.from_params(Params(config).duplicate(), vocab=vocab), 0.6).eval()


def as_peer_weights(ours):
    """The peer's weights as functions of ours, so that gradients can be compared too."""
    detector, scorer = ours.mention_detector, ours.antecedent_scorer
    order = [*range(12), 17, 18, *range(12, 17)]  # its span vector has the width before the head

    def network(name, feedforward, first_layer):
        layers = f"_{name}_feedforward._module._linear_layers"
        return {
            f"{layers}.0.weight": first_layer,
            f"{layers}.0.bias": feedforward.bias,
            **dict(feedforward.upper[0].named_parameters(f"{layers}.1")),
            **dict(feedforward.output.named_parameters(f"_{name}_scorer._module")),
        }

    *span_blocks, feature_block = (block.weight for block in scorer.feedforward.blocks.values())
    weights = {
        **dict(ours.word_encoder.embedders["tokens"].named_parameters("_text_field_embedder")),
        **dict(ours.word_encoder.context_layer.named_parameters("_context_layer")),
        "_endpoint_span_extractor._span_width_embedding.weight": detector.width_embedding.weight,
        "_attentive_span_extractor._global_attention._module.weight": detector.head_attention.weight,
        "_attentive_span_extractor._global_attention._module.bias": torch.zeros(1),
        "_distance_embedding.weight": scorer.embeddings[0].weight,
        **network("mention", detector.feedforward, torch.cat([*detector.feedforward.blocks.parameters()], 1)[:, order]),
        **network("antecedent", scorer.feedforward, torch.cat([*(w[:, order] for w in span_blocks), feature_block], 1)),
    }
    if hasattr(ours.antecedent_pruner, "bilinear"):
        weights["_coarse2fine_scorer.weight"] = ours.antecedent_pruner.bilinear.weight.T[order][:, order]
        weights["_coarse2fine_scorer.bias"] = torch.zeros(SPAN)
    return weights


def heads(output):
    rows = zip(output["antecedent_indices"][0].tolist(), output["predicted_antecedents"][0].tolist(), strict=True)
    return [row[column] if column >= 0 else None for row, column in rows]


@pytest.mark.parametrize("coarse_to_fine", [False, True])
@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda document: document.id)
def test_same_spans_links_loss_and_gradients(document, coarse_to_fine):
    indexers = {"tokens": SingleIdTokenIndexer()}
    clusters = [[tuple(span) for span in cluster] for cluster in document.clusters]
    batch = Batch([ConllCorefReader(4, indexers).text_to_instance(document.sentences, clusters)])
    vocab = Vocabulary.from_instances(batch)
    batch.index_instances(vocab)
    ours, peer = our_model(vocab, coarse_to_fine), peer_model(vocab, coarse_to_fine)

    ours.mention_detector.feedforward.output.bias.data += 3  # so that there are links to compare
    theirs = torch.func.functional_call(peer, as_peer_weights(ours), (), batch.as_tensor_dict(), strict=True)
    theirs = peer.make_output_human_readable(theirs)
    output = ours([Passage(replace(document, speakers=None), indexers)])

    assert output["top_spans"][0].tolist() == theirs["top_spans"][0].tolist()
    assert heads(output) == heads(theirs)
    assert output["clusters"][0] == sorted(theirs["clusters"][0]) != []
    assert_same_values_and_gradients(output["loss"], theirs["loss"], ours.parameters())
