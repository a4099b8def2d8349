from dataclasses import replace

import pytest
import torch
from torch.overrides import TorchFunctionMode

from coref_ext.dataset_readers.partial_labels import known_pairs
from coref_ext.dataset_readers.passage import Passage
from tests.models.variants import VARIANTS, build_variant
from tests.support import DOCUMENTS, run

pytestmark = pytest.mark.slow

PARTLY = Passage(replace(DOCUMENTS[0], clusters=None, mentions=sum(DOCUMENTS[0].clusters, [])))  # noqa: RUF017
PASSAGES = [*map(Passage, DOCUMENTS), replace(PARTLY, known_pairs=list(known_pairs(DOCUMENTS[0])))]


class NoStrayTensors(TorchFunctionMode):
    """While `meta` is the default device, a tensor made without naming its device lands there."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        if function is torch.Tensor.numpy:
            assert (kwargs or {}).get("force"), "numpy() without force=True fails on a GPU"
        result = function(*args, **(kwargs or {}))
        assert not getattr(result, "is_meta", False), f"{function.__name__} made a tensor without naming its device"
        return result


def test_the_check_catches_a_stray_tensor():
    with torch.device("meta"), NoStrayTensors(), pytest.raises(AssertionError, match="arange"):
        torch.arange(3)


@pytest.mark.parametrize("name", VARIANTS)
def test_every_tensor_is_made_on_the_models_device(name):
    model = build_variant(name)
    expected = run(model, *DOCUMENTS)["clusters"]
    with torch.device("meta"), NoStrayTensors():
        assert run(model, *DOCUMENTS)["clusters"] == expected
        model.train()(PASSAGES)["loss"].backward()


@pytest.mark.parametrize("name", VARIANTS)
def test_every_part_runs_under_mixed_precision(name):
    """What a GPU does, with the CPU's autocast."""
    model = build_variant(name)
    exact = model(PASSAGES)["loss"]
    with torch.autocast("cpu", torch.bfloat16):
        mixed = model(PASSAGES)["loss"]
    mixed.backward()
    assert mixed.dtype == torch.float32
    assert mixed.item() == pytest.approx(exact.item(), rel=0.1)


@pytest.mark.gpu
@pytest.mark.parametrize("name", VARIANTS)
def test_cuda_equals_the_cpu_in_float32(name):
    cpu, gpu = build_variant(name), build_variant(name).cuda()
    outputs = [model(PASSAGES) for model in (cpu, gpu)]
    assert outputs[0]["clusters"] == outputs[1]["clusters"]
    assert outputs[0]["clusters"][:-1] == run(gpu, *DOCUMENTS)["clusters"]
    for output in outputs:
        output["loss"].backward()
    results = [
        [output["loss"], *(w.grad for w in m.parameters())] for output, m in zip(outputs, (cpu, gpu), strict=True)
    ]
    torch.testing.assert_close(*results, check_device=False, atol=1e-2, rtol=1e-2)


@pytest.mark.gpu
def test_the_commands_use_the_gpu_with_mixed_precision(allennlp, tmp_path):
    from tests.support import FIXTURES, TRAIN, read_lines

    torch.cuda.reset_peak_memory_stats()
    assert allennlp("train", FIXTURES / "gnncr.jsonnet", "-s", tmp_path, "-o", '{"model.precision": "auto"}')[0] == 0
    assert torch.cuda.max_memory_allocated() > 0
    gold = [line["clusters"] for line in read_lines(TRAIN.read_text())]
    for device in ([], ["--cuda-device", "-1"]):
        _, output, _ = allennlp("predict", tmp_path / "model.tar.gz", TRAIN, *device)
        assert [line["clusters"] for line in read_lines(output)] == gold
