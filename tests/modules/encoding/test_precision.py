import pytest
import torch

from coref_ext.errors import CorefError
from coref_ext.modules.encoding import precision
from coref_ext.modules.encoding.precision import autocast, choose_precision

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def forget_the_hardware():
    precision._fastest.cache_clear()
    yield
    precision._fastest.cache_clear()


def automatic(device):
    return tuple(choose_precision("auto", device, training=training) for training in (False, True))


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ({"avx2": True, "avx512_bf16": True}, ("bfloat16", "bfloat16")),
        ({"avx2": True, "amx_bf16": True}, ("bfloat16", "bfloat16")),
        ({"avx2": True, "avx512_bf16": False}, ("int8", "float32")),
        ({"neon": True}, ("float32", "float32")),
    ],
)
def test_auto_follows_the_cpu(monkeypatch, features, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    assert automatic(CPU) == expected


@pytest.mark.parametrize(
    ("capability", "expected"), [((8, 0), ("bfloat16", "bfloat16")), ((7, 5), ("float16", "float32"))]
)
def test_auto_follows_the_gpu(monkeypatch, capability, expected):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert automatic(torch.device("cuda", 1)) == expected


@pytest.mark.parametrize("asked", ["float32", "bfloat16", "float16", "int8"])
def test_a_named_precision_stands_but_for_int8_in_training(asked):
    assert choose_precision(asked, CPU, training=False) == asked
    assert choose_precision(asked, CPU, training=True) == ("float32" if asked == "int8" else asked)


def test_an_unknown_precision_lists_the_choices():
    with pytest.raises(CorefError, match=r"'fp16'.*bfloat16"):
        choose_precision("fp16", CPU, training=False)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("float32", torch.float32), ("int8", torch.float32), ("bfloat16", torch.bfloat16), ("float16", torch.float16)],
)
def test_autocast_sets_the_type_of_products(name, dtype):
    with autocast(name, CPU):
        assert (torch.ones(2, 2) @ torch.ones(2, 2)).dtype == dtype
