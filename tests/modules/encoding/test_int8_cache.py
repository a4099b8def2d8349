import pytest
import torch

from coref_ext.modules.encoding.int8 import quantize_and_check
from coref_ext.modules.encoding.precision import has_int8_kernels
from tests.support import arbitrary_tokenizer

pytestmark = pytest.mark.skipif(not has_int8_kernels(), reason="int8 needs an x86 CPU with AVX2")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COREF_CACHE", str(tmp_path))
    return tmp_path / "int8"


@torch.no_grad()
def start(model, layers=(2,)):
    """(the forward passes that quantizing took, what came of it)."""
    passes = []
    with model.embeddings.register_forward_hook(lambda *_: passes.append(1)):
        quantized, cosine = quantize_and_check(model, layers, arbitrary_tokenizer(model))
    return len(passes), (cosine, quantized(torch.arange(3, 30)[None])[0].tolist())


def test_a_second_start_runs_no_forward_pass_and_gives_the_same_bits(encoder):
    passes, first = start(encoder())
    assert passes == 3
    assert start(encoder()) == (0, first)


def test_another_weight_setting_or_layer_is_measured_again(encoder):
    start(model := encoder())
    assert start(model, layers=[1])[0] == 2  # the check alone
    model.encoder.layer[1].output.dense.weight.data[5, 7] += 1e-6
    assert start(model)[0] == 3
    model.config.layer_norm_eps = 0.1
    assert start(model)[0] == 3


def test_a_damaged_cache_is_written_again(encoder, cache):
    first = start(encoder())
    for path in cache.iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    assert start(encoder()) == first
    assert start(encoder())[0] == 0


def test_with_nowhere_to_cache_each_start_calibrates(encoder, cache):
    cache.touch()
    assert start(encoder()) == start(encoder())
