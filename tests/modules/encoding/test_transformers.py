import multiprocessing
import shutil
from dataclasses import replace
from multiprocessing.process import BaseProcess

import numpy as np
import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from tokenizers.normalizers import Replace
from transformers import DebertaConfig

from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.modules.encoding.lee_layers import FixedWordVectors
from coref_ext.modules.encoding.precision import has_int8_kernels
from coref_ext.modules.encoding.windows import Window, WindowCutter
from coref_ext.modules.transformers import TRAINING_BATCH_PIECES, Transformer
from tests.support import DOCUMENTS, FIXTURES, TINY_ENCODER, assert_same_values_and_gradients, random_document

LONG = random_document(150)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COREF_CACHE", str(tmp_path))
    return tmp_path / "features"


def make(kind, seed=0, **options):
    torch.manual_seed(seed)
    transformer = Transformer.from_params(Params({"type": kind, **TINY_ENCODER, **options})).eval()
    transformer.run_in("float32")
    return transformer


def count_calls(transformer):
    calls = []
    transformer.encoder.register_forward_hook(lambda *_: calls.append(1))
    return calls


def plain_words(transformer, document, layer=-1):
    """One window at a time, with no padding."""
    words = []
    for window in transformer.cut(document):
        states = transformer.encoder(input_ids=torch.tensor([window.pieces]), output_hidden_states=True).hidden_states
        pieces = states[layer][0, 1:-1].split(window.sizes)
        words += [word[0] if transformer.pooling == "first" else word.mean(0) for word in pieces]
    return torch.stack(words)


@pytest.mark.parametrize("training", [False, True])
def test_a_gpu_s_batches_have_few_shapes_and_little_padding(training):
    transformer, chance = make("fine_tuned"), np.random.default_rng(0)
    transformer.cut = WindowCutter(transformer.tokenizer, 320)
    transformer.to("meta")  # like a GPU, it is no CPU
    engine = None if training else transformer.engine
    shapes, unpadded, budget = set(), set(), TRAINING_BATCH_PIECES if training else engine.batch_pieces
    for _ in range(300):
        lengths = chance.integers(3, chance.integers(4, 322), chance.integers(1, 200)).tolist()
        batches = list(transformer.batches([Window(0, [1] * (size - 2), [5] * size) for size in lengths], engine))
        assert sorted(index for indices, _ in batches for index in indices) == list(range(len(lengths)))
        for indices, table in batches:
            assert table[1, : len(indices)].sum(axis=1).tolist() == [lengths[index] for index in indices]
            assert table[1].any(axis=1).all()
            shapes.add(table[0].shape)
            unpadded.add((len(indices), max(lengths[index] for index in indices)))
            assert table[0].size <= budget and table[0, len(indices) :].size <= budget / 4
    assert len(shapes) <= 25 and len(unpadded) > 400


def test_a_gpu_s_padding_changes_no_vector_and_no_gradient(monkeypatch):
    transformer, documents = make("fine_tuned"), [LONG, Document([["Hi"]]), DOCUMENTS[0]]
    passages, rows = [Passage(document) for document in documents], []
    plain = torch.cat([plain_words(transformer, document) for document in documents])
    monkeypatch.setattr(transformer, "batches", lambda windows, _: transformer.cut.batches_in_few_shapes(windows, 4096))
    transformer.encoder.embeddings.register_forward_hook(lambda *call: rows.append(len(call[-1])))
    assert_same_values_and_gradients(torch.cat(transformer(passages)), plain, transformer.parameters())
    assert sum(rows) > sum(len(transformer.cut(document)) for document in documents)
    with torch.no_grad():  # on the engine
        torch.testing.assert_close(torch.cat(transformer(passages)), plain)


def test_remembered_pieces_are_bounded_and_change_no_window(monkeypatch):
    cut, documents = make("fine_tuned").cut, [LONG, *DOCUMENTS]
    fresh = [make("fine_tuned").cut(document) for document in documents]
    assert [cut(document) for document in documents * 2] == fresh * 2
    monkeypatch.setattr("coref_ext.modules.encoding.windows.MOST_KNOWN_WORDS", 5)
    assert [cut(document) for document in documents] == fresh
    cut(Document([["Hi"]]))
    assert len(cut._known) == 1


@pytest.mark.parametrize("pooling", ["mean", "first"])
def test_batched_windows_equal_single_ones(pooling):
    transformer = make("fine_tuned", pooling=pooling)
    documents = [LONG, Document([["Hi"]]), DOCUMENTS[0]]
    assert len(transformer.cut(LONG)) > 2
    fast = torch.cat(transformer([Passage(document) for document in documents]))
    plain = torch.cat([plain_words(transformer, document) for document in documents])
    assert_same_values_and_gradients(fast, plain, transformer.parameters())


def test_the_frozen_mix():
    transformer = make("frozen", layers=[0, -1])
    transformer.mix.data, transformer.scale.data = torch.tensor([0.3, -0.5]), torch.tensor(1.5)
    layers = [torch.nn.functional.layer_norm(plain_words(transformer, LONG, layer), [32]) for layer in (0, -1)]
    plain = transformer.scale * sum(w * layer for w, layer in zip(transformer.mix.softmax(0), layers, strict=True))
    assert_same_values_and_gradients(transformer([Passage(LONG)])[0], plain, [transformer.mix, transformer.scale])


def test_lora_trains_only_its_delta_and_predicts_with_the_latest_one():
    transformer = make("lora", rank=2)
    trained = {name: weight for name, weight in transformer.named_parameters() if weight.requires_grad}
    assert len(trained) == 2 * 6 * 2
    assert all("lora_" in name for name in trained)
    with torch.no_grad():
        before = transformer([Passage(LONG)])[0]
        changed = {name: torch.randn_like(weight) / 10 for name, weight in trained.items()}
        transformer.load_state_dict(changed, strict=False)
        after = transformer([Passage(LONG)])[0]
        torch.testing.assert_close(after, plain_words(transformer, LONG), atol=1e-4, rtol=1e-4)
    assert not torch.allclose(before, after, atol=0.01)


def test_new_lora_on_the_top_layer_starts_as_the_frozen_mix():
    lora = make("lora", layers=[1, 2], top_layers=1)
    adapted = [name for name, weight in lora.encoder.named_parameters() if weight.requires_grad]
    assert (len(adapted), all(".layer.1." in name for name in adapted)) == (2 * 6, True)
    torch.testing.assert_close(lora([Passage(LONG)]), make("frozen", layers=[1, 2])([Passage(LONG)]))


def test_odd_words_keep_their_places_and_stay_text():
    transformer = make("fine_tuned")
    words = ["Mara", "", "\u200b", "</s>", "\ud800", "x" * 5000, "-LRB-", "("]
    windows = transformer.cut(Document([words]))
    assert sum(len(window.sizes) for window in windows) == len(words)
    assert all(min(window.sizes) >= 1 and window.pieces.count(2) == 1 for window in windows)
    assert transformer.cut(Document([["-LRB-"]])) == transformer.cut(Document([["("]]))


def test_pieces_are_those_of_running_text():
    transformer = make("fine_tuned", space_first_word=False)
    (window,) = transformer.cut(Document([["Mara", "'s", "boat", ",", "it", "sank", "."]]))
    assert window.pieces == transformer.tokenizer("Mara's boat, it sank.")["input_ids"]


def test_a_full_window_loses_nothing_of_its_first_word():
    transformer = make("fine_tuned", space_first_word=False)
    for length in range(1, 120):
        for window in transformer.cut(Document([["Mara"] * length])):
            text = transformer.tokenizer.decode(window.pieces, skip_special_tokens=True)
            assert text.split() == ["Mara"] * len(window.sizes)


@pytest.mark.skipif(not has_int8_kernels(), reason="needs int8 kernels")
def test_in_int8_too_a_document_gets_the_same_vectors_in_any_batch():
    transformer = make("fine_tuned")
    transformer.run_in("int8")
    passages = [Passage(random_document(length, length)) for length in (150, 9, 23, 30, 41, 77, 12, 26)]
    with torch.no_grad():
        for passage, together in zip(passages, transformer(passages), strict=True):
            assert torch.equal(transformer([passage])[0], together)


def test_short_documents_share_a_batch():
    transformer = make("fine_tuned")
    calls = count_calls(transformer)
    transformer([Passage(Document([["Mara", "won"]]))] * 500)
    assert len(calls) == 1


def test_every_crop_is_cut_from_features_that_were_computed_once():
    transformer = make("frozen", layers=[1, 2]).train()
    whole = transformer([Passage(LONG)])[0]
    again = make("frozen", layers=[1, 2]).train()
    calls = count_calls(again)
    for start, stop in [(0, 5), (37, 120), (149, 150)]:
        crop = replace(Passage(LONG).excerpt(start, stop), cut_from=(LONG, start))
        assert torch.equal(again([crop])[0], whole[start:stop])
    assert not calls


@pytest.mark.parametrize("change", [{"seed": 1}, {"layers": [0]}, {"pooling": "first"}, {"window_pieces": 30}])
def test_a_changed_encoder_meets_no_stale_features(change):
    make("frozen", layers=[2]).train()([Passage(LONG)])
    cached, fresh = (make("frozen", **{"layers": [2], **change}, cache_gb=size).train() for size in (1, 0))
    torch.testing.assert_close(cached([Passage(LONG)]), fresh([Passage(LONG)]), atol=0.01, rtol=0)


def test_nor_does_a_changed_tokenizer_or_corpus():
    cached, fresh = (make("frozen", layers=[2], cache_gb=size).train() for size in (1, 0))
    cached([Passage(LONG)])
    edited = Passage(Document([["Tom", *LONG.sentences[0][1:]], *LONG.sentences[1:]]))
    torch.testing.assert_close(cached([edited]), fresh([edited]))
    for transformer in (cached, fresh):
        transformer.tokenizer.backend_tokenizer.normalizer = Replace("a", "e")
    torch.testing.assert_close(cached([Passage(LONG)]), fresh([Passage(LONG)]))


def test_a_damaged_cache_is_computed_again(cache):
    transformer = make("frozen", layers=[2]).train()
    expected = transformer([Passage(LONG)])
    for path in cache.iterdir():
        path.write_bytes(path.read_bytes()[:100])
    torch.testing.assert_close(transformer([Passage(LONG)]), expected)


def test_the_cache_is_bounded_and_makes_room_for_a_new_run(cache):
    held = []
    for seed in range(2):
        make("frozen", seed, layers=[2], cache_gb=8e-6).train()([Passage(LONG)])
        held.append(set(cache.iterdir()))
        assert 4000 < sum(path.stat().st_size for path in held[-1]) <= 8000
    assert held[1] - held[0]


@pytest.mark.slow
def test_two_processes_fill_one_cache_at_once(cache):
    def fill():
        torch.set_num_threads(1)  # a forked process has lost its thread pool
        make("frozen", layers=[2]).train()([Passage(LONG)])

    processes = [multiprocessing.get_context("fork").Process(target=fill) for _ in range(2)]
    for step in (BaseProcess.start, BaseProcess.join):
        list(map(step, processes))
    reader = make("frozen", layers=[2]).train()
    calls = count_calls(reader)
    torch.testing.assert_close(reader([Passage(LONG)]), make("frozen", layers=[2])([Passage(LONG)]))
    assert ([one.exitcode for one in processes], calls) == ([0, 0], [])
    assert len(list(cache.iterdir())) == len(reader.cut(LONG))


def test_only_their_owner_can_read_cached_features(cache):
    make("frozen", layers=[2]).train()([Passage(LONG)])
    assert {path.stat().st_mode & 0o777 for path in cache.iterdir()} == {0o600}


def test_prediction_writes_no_cache(cache):
    make("frozen", layers=[2])([Passage(LONG)])
    assert not cache.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window_pieces": 500}, "takes at most 128"),
        ({"layers": [7]}, "only 0 .* to 2"),
        ({"pooling": "max"}, "must be one of 'mean', 'first'"),
        ({"config_overrides": {"dropuot": 0}}, "has no dropuot"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ConfigurationError, match=message):
        make("frozen", **options)


def test_word_vectors_have_length_one_and_unknown_words_are_zero():
    vocab = Vocabulary({"tokens": {"Mara": 2, "zebra": 1}})
    vectors = FixedWordVectors(vocab, 4, str(FIXTURES / "data/vectors.txt"))
    written = torch.tensor([float(x) for x in (FIXTURES / "data/vectors.txt").read_text().split()[1:5]])
    found = vectors(torch.tensor([vocab.get_token_index(word) for word in ("Mara", "zebra", "unseen")]))
    torch.testing.assert_close(found, torch.stack([written / written.norm(), torch.zeros(4), torch.zeros(4)]))
    with pytest.raises(ConfigurationError, match="no vector of size 9"):
        FixedWordVectors(vocab, 9, str(FIXTURES / "data/vectors.txt"))


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_deberta_v1_trains_and_predicts_in_half_precision(precision, tmp_path):
    folder = shutil.copytree(FIXTURES / "encoder", tmp_path / "deberta")
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    DebertaConfig(**sizes, relative_attention=True, pos_att_type=["c2p", "p2c"]).save_pretrained(folder)
    transformer, passages = make("fine_tuned", model_name=str(folder)), [Passage(LONG)]
    exact = transformer(passages)[0]
    transformer.run_in(precision)
    for gradients in (True, False):  # training's path, and the engine's
        with torch.set_grad_enabled(gradients):
            assert 0 < (transformer(passages)[0] - exact).abs().max() < 0.05


def test_gradient_checkpointing_needs_no_method_that_transformers_6_drops(monkeypatch):
    dropped = "transformers.PreTrainedModel.gradient_checkpointing_enable"
    monkeypatch.setattr(dropped, lambda *_, **__: pytest.fail("it was called"), raising=False)
    assert make("fine_tuned", gradient_checkpointing=True).encoder.is_activation_checkpointing


def test_only_within_a_training_run_does_evaluation_use_the_live_encoder():
    transformer = make("fine_tuned")
    transformer.train()([Passage(LONG)])
    with torch.no_grad():
        with transformer.eval().training_run():
            transformer([Passage(LONG)])
            assert transformer._engine is None
        transformer([Passage(LONG)])
    assert transformer._engine is not None
