import copy
import pickle
from itertools import product

import pytest
import torch
from transformers import BertTokenizer

from coref_ext.errors import CorefError
from coref_ext.modules.encoding import engines, int8
from coref_ext.modules.encoding.engines import POSITIONS_AFTER_PADDING
from coref_ext.modules.encoding.precision import has_int8_kernels
from tests.support import arbitrary_tokenizer

needs_int8 = pytest.mark.skipif(not has_int8_kernels(), reason="int8 needs an x86 CPU with AVX2")
PRECISIONS = ["float32", "bfloat16", "float16", pytest.param("int8", marks=needs_int8)]


@pytest.fixture
def cpu_without_bfloat16(monkeypatch):
    monkeypatch.setattr("coref_ext.modules.encoding.precision._fastest", lambda device: "int8")


def build_engine(model, layers, precision, tokenizer=None):
    return engines.build_engine(model, layers, precision, tokenizer or arbitrary_tokenizer(model))


def batch(*lengths):
    mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()
    ids = torch.randint(3, 200, mask.shape, generator=torch.Generator().manual_seed(1))
    return ids.masked_fill(mask == 0, 1), mask


@torch.no_grad()
def exact(model, ids, mask):
    return model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states


def test_float32_is_exact_even_inside_autocast(encoder):
    model, inputs = encoder("distilbert"), batch(9, 4)
    with torch.autocast("cpu", torch.bfloat16):
        last, first = build_engine(model, [2, 0], "float32")(*inputs)
    assert torch.equal(last, exact(model, *inputs)[2])
    assert torch.equal(first, exact(model, *inputs)[0])


@pytest.mark.parametrize("architecture", POSITIONS_AFTER_PADDING)
def test_packed_windows_equal_padded_ones_and_only_their_total_is_padded(encoder, architecture):
    model, (ids, mask), seen = encoder(architecture), batch(9, 66, 1, 16, 17, 68, 64, 4), []
    model.embeddings.register_forward_hook(lambda module, inputs, output: seen.append(output.shape[:2]))
    with torch.autocast("cpu", torch.bfloat16):
        (packed,) = build_engine(model, [2], "float32")(ids, mask)
    assert mask.sum() == 245 and seen == [(1, 256)]  # rounded up, so that few shapes recur
    torch.testing.assert_close(packed[mask.bool()], exact(model, ids, mask)[2][mask.bool()], atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    ("architecture", "precision"),
    [
        *product([*int8.ARCHITECTURES, "deberta", "deberta-v2"], ["bfloat16", "float16"]),
        *(pytest.param(name, "int8", marks=needs_int8) for name in int8.ARCHITECTURES),
    ],
)
def test_lower_precisions_are_close_to_float32(encoder, architecture, precision):
    model, (ids, mask) = encoder(architecture), batch(21, 5, 1)
    engine = build_engine(model, [1], precision)
    (rough,) = engine(ids, mask)
    states = exact(model, ids, mask)
    assert engine.precision == precision
    assert (rough.dtype, rough.shape, rough.requires_grad) == (torch.float32, states[1].shape, False)
    assert rough.isfinite().all()
    # Against what the layer adds, since a random layer hardly changes its input.
    real = mask.bool()
    assert 0 < (rough - states[1])[real].norm() < 0.04 * (states[1] - states[0])[real].norm()


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_window_does_not_depend_on_its_batch(encoder, precision):
    engine, (ids, mask) = build_engine(encoder(), [2], precision), batch(40, 7)
    torch.testing.assert_close(engine(ids, mask)[0][1:, :7], engine(ids[1:, :7], mask[1:, :7])[0], atol=1e-3, rtol=0)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_the_model_and_its_engine_leave_each_other_alone(encoder, precision):
    model, inputs = encoder(), batch(9)
    weights, layout, seed = copy.deepcopy(model.state_dict()), str(model), torch.get_rng_state()
    engine = build_engine(model, [2], precision)
    before = engine(*inputs)
    torch.testing.assert_close(model.state_dict(), weights, atol=0, rtol=0)
    assert str(model) == layout
    assert not any(module._forward_pre_hooks or module._forward_hooks for module in model.modules())
    assert torch.equal(seed, torch.get_rng_state())
    model.train()
    assert torch.equal(engine(*inputs)[0], before[0])


@pytest.mark.parametrize("precision", PRECISIONS)
def test_the_default_device_does_not_matter(encoder, precision):
    model, inputs = encoder(), batch(9, 3)
    with torch.device("meta"):
        (states,) = build_engine(model, [2], precision)(*inputs)
    assert torch.equal(states, build_engine(model, [2], precision)(*inputs)[0])


@needs_int8
def test_int8_layers_can_be_copied_and_pickled(encoder):
    original = encoder()
    model, (ids, _) = int8.quantize(original, arbitrary_tokenizer(original)), batch(9)
    with torch.no_grad():
        for clone in copy.deepcopy(model), pickle.loads(pickle.dumps(model)):
            assert torch.equal(clone(ids)[0], model(ids)[0])


def test_bfloat16_sees_few_lengths_and_none_beyond_the_positions(encoder):
    model, seen = encoder("bert"), set()
    model.embeddings.register_forward_hook(lambda module, inputs, output: seen.add(output.size(1)))
    engine = build_engine(model, [2], "bfloat16")
    for length in 1, 17, 32, 33, 64, 70:
        assert engine(*batch(length))[0].size(1) == length
    assert seen == {32, 64, 70}


@needs_int8
def test_int8_calibrates_on_the_tokenizer_s_pieces(encoder):
    model, seen = encoder("bert"), []
    model.embeddings.word_embeddings.register_forward_pre_hook(lambda module, inputs: seen.append(inputs[0][0]))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "when"]
    build_engine(model, [2], "int8", tokenizer=BertTokenizer(vocab={word: i for i, word in enumerate(words)}))
    assert seen[0][:3].tolist() == [2, 5, 1]


@needs_int8
@pytest.mark.parametrize(
    ("architecture", "width", "expected"),
    [("roberta", 256, "int8"), ("roberta", 32, "float32"), ("mpnet", 256, "float32")],
)
def test_auto_takes_int8_for_wide_encoders_that_it_knows(encoder, cpu_without_bfloat16, architecture, width, expected):
    assert build_engine(encoder(architecture, width), [2], "auto").precision == expected


@needs_int8
def test_auto_refuses_int8_where_it_is_inaccurate(encoder, cpu_without_bfloat16):
    model = encoder("roberta", engines.NARROWEST_FOR_INT8)
    with torch.no_grad():  # attention this sharp turns a small error into another piece
        for layer in model.encoder.layer:
            layer.attention.self.query.weight *= 1000
            layer.attention.self.value.weight *= 30
    assert build_engine(model, [2], "auto").precision == "float32"
    assert build_engine(model, [2], "int8").precision == "int8"


@needs_int8
def test_int8_by_name_says_why_it_cannot_be_had(encoder, monkeypatch):
    with pytest.raises(CorefError, match="this encoder is mpnet"):
        build_engine(encoder("mpnet"), [2], "int8")
    with pytest.raises(CorefError, match="CPUs only"):
        build_engine(encoder().to("meta"), [2], "int8")
    monkeypatch.setattr(int8, "has_int8_kernels", lambda: False)
    with pytest.raises(CorefError, match="AVX2"):
        build_engine(encoder(), [2], "int8")


@pytest.mark.parametrize("layers", [[], [-1], [3]])
def test_layers_must_exist(encoder, layers):
    with pytest.raises(CorefError, match="0 to 2"):
        build_engine(encoder(), layers, "float32")


@pytest.mark.parametrize("precision", PRECISIONS)
def test_an_engine_built_in_inference_mode_works_outside_it(encoder, precision):
    model, inputs = encoder(), batch(9)
    with torch.inference_mode():
        engine = build_engine(model, [2], precision)
        (inside,) = engine(*inputs)
    assert torch.equal(engine(*inputs)[0], inside)
