import pickle

import pytest
import torch
from torch import nn

from coref_ext.modules.encoding import int8
from coref_ext.modules.encoding.int8 import Int8Linear, calibrate, round_weights
from coref_ext.modules.encoding.precision import has_int8_kernels

pytestmark = pytest.mark.skipif(not has_int8_kernels(), reason="int8 needs an x86 CPU with AVX2")


@pytest.fixture(autouse=True)
def seeded_and_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def error(linear, sample, inputs):
    """The worst piece's error, as a share of how far that piece's output is from the mean one."""
    exact = linear(inputs)
    rough = Int8Linear(linear, calibrate(linear, sample))(inputs)
    return ((rough - exact).norm(dim=-1) / (exact - linear(sample.mean(0))).norm(dim=-1)).max()


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("shape", [(1, 64), (3, 7, 64), (5, 33)])
def test_it_is_close_to_the_float_layer(shape, bias):
    assert error(nn.Linear(shape[-1], 48, bias=bias), torch.randn(100, shape[-1]), torch.randn(shape)) < 0.02


def test_outlier_channels_do_not_use_up_the_bits():
    linear, inputs = nn.Linear(64, 48), torch.randn(200, 64)
    inputs[:, 3] += 100
    inputs[:, 9] *= 100
    linear.weight[:, 9] /= 100
    assert error(linear, inputs[:100], inputs[100:]) < 0.03


def test_pieces_far_larger_or_smaller_than_the_sample_keep_their_accuracy():
    sample = torch.randn(50, 64)
    inputs = torch.randn(3, 64) * torch.tensor([[1e-3], [1], [1e4]])
    assert error(nn.Linear(64, 48), torch.cat([sample, -sample]), inputs) < 0.02


@pytest.mark.parametrize("pieces", [1, 2, 50])
def test_the_largest_products_do_not_saturate(pieces):
    linear = nn.Linear(1024, 16)
    linear.weight.fill_(1)
    linear.weight[8:] = -1
    sample = torch.stack([torch.ones(1024), -torch.ones(1024)])
    assert error(linear, sample, torch.ones(pieces, 1024)) < 0.02


def test_zero_weights_and_constant_inputs_give_the_bias():
    linear = nn.Linear(8, 4)
    linear.weight.zero_()
    inputs = torch.ones(5, 8)
    assert torch.equal(Int8Linear(linear, calibrate(linear, inputs))(inputs), linear(inputs))


@pytest.mark.parametrize("convolves", [False, True])
@pytest.mark.parametrize(("pieces", "inputs", "outputs"), [(1, 64, 48), (37, 33, 5), (300, 768, 96)])
def test_both_kernels_give_the_exact_products(monkeypatch, convolves, pieces, inputs, outputs):
    monkeypatch.setattr(int8, "_has_only_avx2", lambda: convolves)
    weight, steps = round_weights(torch.randn(outputs, inputs))
    rounded = torch.randint(256, (pieces, inputs), dtype=torch.uint8)
    exact = ((rounded.long() - 90) @ weight.long().T).float() * steps
    product = int8._Product(weight, steps, 90)
    assert torch.equal(product(rounded), exact)
    assert torch.equal(pickle.loads(pickle.dumps(product))(rounded), exact)


def test_rounded_weights_are_within_half_a_step_and_their_neighbours_fit_16_bits():
    weight = torch.randn(200, 64)
    rounded, steps = round_weights(weight)
    assert ((rounded * steps[:, None] - weight).abs() <= 0.5001 * steps[:, None]).all()
    assert 255 * rounded.long().view(200, 32, 2).sum(2).abs().max() < 2**15
    assert rounded.abs().max() > 100  # more than 7 bits
