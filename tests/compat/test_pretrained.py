"""allennlp-models' `coref` and AllenNLP's transformer parts, on a tiny RoBERTa of our own."""

import pytest
import torch
from allennlp.common import Params, cached_transformers
from allennlp.data import Batch, Vocabulary
from allennlp.data.token_indexers import PretrainedTransformerMismatchedIndexer
from allennlp.data.tokenizers import PretrainedTransformerTokenizer
from allennlp.models import Model
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder
from allennlp_models.coref import ConllCorefReader
from tokenizers.pre_tokenizers import ByteLevel
from transformers import BertTokenizer, RobertaConfig, RobertaModel, RobertaTokenizer

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def roberta(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roberta")
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet()), "ĠI"]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    RobertaTokenizer(vocab=vocabulary, merges=[("Ġ", "I")]).save_pretrained(folder)
    config = RobertaConfig(
        vocab_size=len(pieces), hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    RobertaModel(config).bfloat16().save_pretrained(folder)
    return str(folder)


@pytest.fixture(autouse=True)
def empty_caches():
    cached_transformers._clear_caches()
    yield
    cached_transformers._clear_caches()


def pieces_of(words, model_name, **settings):
    tokenizer = PretrainedTransformerTokenizer(model_name, tokenizer_kwargs=settings)
    tokens, offsets = tokenizer.intra_word_tokenize(words)
    return [span and [token.text for token in tokens[span[0] : span[1] + 1]] for span in offsets]


def coref_loss(roberta):
    indexer = PretrainedTransformerMismatchedIndexer(roberta, max_length=10)
    reader = ConllCorefReader(max_span_width=2, token_indexers={"tokens": indexer})
    batch = Batch([reader.text_to_instance([["Mara", "said", "she", "won", "."]], [[(0, 0), (2, 2)]])])
    batch.index_instances(vocabulary := Vocabulary())
    embedder = {"type": "pretrained_transformer_mismatched", "model_name": roberta, "max_length": 10}
    layer = {"num_layers": 1, "hidden_dims": 4, "activations": "tanh"}
    settings = {
        "type": "coref",
        "text_field_embedder": {"token_embedders": {"tokens": embedder}},
        "context_layer": {"type": "pass_through", "input_dim": 8},
        "mention_feedforward": {"input_dim": 26, **layer},
        "antecedent_feedforward": {"input_dim": 80, **layer},
        "feature_size": 2,
        "max_span_width": 2,
        "spans_per_word": 1.0,
        "max_antecedents": 5,
    }
    model = Model.from_params(Params(settings), vocab=vocabulary)
    return model, model(**batch.as_tensor_dict())["loss"]


def test_allennlps_model_learns_from_a_text_of_several_segments(roberta):
    model, loss = coref_loss(roberta)
    loss.backward()
    assert 0 < loss.item() < float("inf")
    assert [name for name, weight in model.named_parameters() if weight.requires_grad and weight.grad is None] == []


@pytest.mark.parametrize(
    ("owner", "name", "complaint"),
    [
        (cached_transformers, "get_tokenizer", "add_special_tokens"),
        (PretrainedTransformerTokenizer, "__init__", "build_inputs_with_special_tokens"),
    ],
)
def test_it_fails_without_each_patch(owner, name, complaint, roberta, unpatch):
    unpatch(owner, name)
    with pytest.raises(AttributeError, match=complaint):
        coref_loss(roberta)


def test_each_segment_has_its_special_tokens(roberta):
    tokenizer = PretrainedTransformerTokenizer(roberta).tokenizer
    bare = tokenizer("I won", add_special_tokens=False)["input_ids"]
    assert tokenizer.build_inputs_with_special_tokens(bare) == tokenizer("I won")["input_ids"]


def test_words_are_split_as_in_running_text(roberta, unpatch):
    words = ["I", "</s>"]
    assert pieces_of(words, roberta) == [["ĠI"], ["Ġ", "<", "/", "s", ">"]]
    assert pieces_of(words, roberta, add_prefix_space=False, split_special_tokens=False) == [["I"], ["</s>"]]
    unpatch(PretrainedTransformerTokenizer, "_intra_word_tokenize")
    assert pieces_of(words, roberta) == [["I"], ["</s>"]]


def test_a_word_without_pieces_is_unknown(tmp_path, unpatch):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b"]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(tmp_path)
    words = ["a", "\N{ZERO WIDTH SPACE}"]
    assert pieces_of(words, str(tmp_path)) == [["a"], ["[UNK]"]]
    unpatch(PretrainedTransformerTokenizer, "_intra_word_tokenize")
    assert pieces_of(words, str(tmp_path)) == [["a"], None]


@pytest.mark.parametrize("load_weights", [True, False])
def test_a_bfloat16_checkpoint_loads_as_float32(load_weights, roberta, unpatch):
    assert cached_transformers.get(roberta, False, load_weights=load_weights).dtype == torch.float32
    cached_transformers._clear_caches()
    unpatch(cached_transformers, "get")
    assert cached_transformers.get(roberta, False, load_weights=load_weights).dtype == torch.bfloat16


def test_gradient_checkpointing_is_on_and_the_pooler_is_frozen(roberta, unpatch):
    def settings():
        encoder = PretrainedTransformerEmbedder(roberta, gradient_checkpointing=True).transformer_model
        return encoder.is_activation_checkpointing, encoder.pooler.dense.weight.requires_grad

    assert settings() == (True, False)
    unpatch(PretrainedTransformerEmbedder, "__init__")
    assert settings() == (False, True)
