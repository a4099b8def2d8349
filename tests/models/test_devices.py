from dataclasses import replace

import pytest
import torch
from torch.overrides import TorchFunctionMode

from coref_ext.dataset_readers.partial_labels import known_pairs
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Annotation, Document, SoftLabel, Span
from tests.models.variants import VARIANTS, build_variant
from tests.modules.test_syntax_head import PARSED, SMALL
from tests.support import DOCUMENTS, build_model, randomise, run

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


class NoFloat64OnTheGpu(TorchFunctionMode):
    """Apple's GPU has none."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        assert not (isinstance(result, torch.Tensor) and result.is_cuda and result.dtype == torch.float64), function
        return result


@pytest.mark.gpu
def test_syntax_types_and_every_kind_of_label_in_mixed_precision_and_without_float64(monkeypatch):
    monkeypatch.setattr("coref_ext.objectives.known_pairs.with_float64", lambda _: torch.device("cpu"))  # as for mps
    race = DOCUMENTS[3]
    mara, she = Span(0, 0), Span(2, 2)
    teacher = {mara: SoftLabel(0, 1), she: SoftLabel(0, 1, ((0, 0.9),))}
    passages = [
        Passage(PARSED),
        Passage(race.with_labels(annotations={mara: Annotation("person", 0)})),
        Passage(replace(race, mentions=list(teacher)).with_labels(soft_labels=teacher)),
        PASSAGES[-1],
        replace(PARTLY, known_pairs=[pair._replace(exhaustive=True) for pair in known_pairs(DOCUMENTS[0])]),
    ]
    parts = {"syntax_head": SMALL, "mention_detector__entity_types": ["event", "person"]}
    parts["objectives"] = {name: {"type": name} for name in ("mention_heads", "mention_kinds")}
    cpu, gpu = randomise(build_model(**parts)), randomise(build_model(**parts)).cuda()
    expected = cpu(passages, groupings=True)
    with NoFloat64OnTheGpu():
        exact = gpu(passages, groupings=True)
        gpu.run_in("auto")
        assert run(gpu, Document(PARSED.sentences))["document"] == [PARSED.words]
        mixed = gpu.train()(passages)["loss"]
        mixed.backward()
    assert (exact["parse"], exact["clusters"]) == (expected["parse"], expected["clusters"])
    assert exact["loss"].item() == pytest.approx(expected["loss"].item(), rel=1e-2)
    assert mixed.item() == pytest.approx(expected["loss"].item(), rel=0.2)
    assert all(weight.grad.isfinite().all() for weight in gpu.syntax_head.parameters())
