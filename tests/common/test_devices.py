"""Choosing a device, with mocks of what torch reports."""

import multiprocessing

import pytest
import torch

from coref_ext.common import devices
from coref_ext.errors import CorefError
from tests.support import FIXTURES, TRAIN

OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040)."


@pytest.fixture
def gpus(monkeypatch):
    """Makes torch count a GPU for each argument, which says whether it works."""
    ones = torch.ones

    def install(*working):
        def on_a_mock(*args, device=None, **kwargs):
            if getattr(device, "type", None) != "cuda":
                return ones(*args, device=device, **kwargs)
            if not working[device.index]:
                raise RuntimeError(f"{OLD_DRIVER}\nPlease update it.")
            return ones(*args)

        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(working))
        monkeypatch.setattr(torch.cuda, "is_initialized", lambda: False)
        monkeypatch.setattr(torch, "ones", on_a_mock)
        devices.gpu_error.cache_clear()

    yield install
    devices.gpu_error.cache_clear()


def test_the_first_usable_gpu_is_chosen_from_a_workers_turn_on(gpus):
    gpus(False, True, True)
    assert [devices.choose_device(None, turn).index for turn in range(6)] == [1, 1, 2, 1, 1, 2]
    assert [devices.choose_device("cuda", turn).index for turn in range(3)] == [1, 1, 2]


def test_a_device_has_torchs_name_or_allennlps_number(gpus, monkeypatch):
    gpus(True, True)
    spellings = {"cpu": ["cpu", -1, "-1"], "cuda:0": [None, "cuda", 0, "0"], "cuda:1": ["cuda:1", 1, "1"]}
    for name, others in spellings.items():
        assert {devices.choose_device(one) for one in (*others, torch.device(name))} == {torch.device(name)}
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 1)
    assert devices.choose_device("cuda") == torch.device("cuda:1")


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("cuda", "no GPU number 0: this machine has 0"),
        ("cuda:256", "no GPU number 256"),
        ("mps", "no mps device"),
        *((name, "must be cpu, cuda, mps") for name in ("gpu", "", "cuda:-1", "meta", True, [0, 1])),
    ],
)
def test_a_device_that_is_named_and_absent_is_an_error(gpus, monkeypatch, asked, message):
    gpus()
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(CorefError, match=message):
        devices.choose_device(asked)


def test_mps_is_used_only_when_asked_for(gpus, monkeypatch):
    gpus()
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert [devices.choose_device(asked).type for asked in (None, "mps")] == ["cpu", "mps"]


def test_an_unusable_gpu_is_named_in_a_line_or_refused_if_asked_for(gpus, caplog):
    gpus(False)
    assert (devices.choose_device(None), devices.choose_device(-1)) == (devices.CPU, devices.CPU)
    assert caplog.messages == [f"Using the CPU, since the GPU cannot be used: {OLD_DRIVER}"]
    for asked in (0, "cuda"):
        with pytest.raises(CorefError, match=r"GPU number 0 cannot be used: .* too old"):
            devices.choose_device(asked)


@pytest.mark.slow
def test_the_commands_fall_back_on_the_cpu(gpus, allennlp, tmp_path):
    gpus(False)
    assert allennlp("train", FIXTURES / "necr.jsonnet", "-s", tmp_path, "-o", '{"trainer.num_epochs": 1}')[0] == 0
    for command in ("predict", "evaluate"):
        assert allennlp(command, tmp_path / "model.tar.gz", TRAIN)[0] == 0


@pytest.mark.slow
def test_processes_that_see_the_same_gpus_take_turns_and_a_dead_ones_is_free_again(monkeypatch):
    context = multiprocessing.get_context("fork")
    turns, processes = context.SimpleQueue(), []

    def work():
        devices.local_rank.cache_clear()
        turns.put(devices.local_rank()[0])
        context.Event().wait(60)

    def start():
        processes.append(context.Process(target=work, daemon=True))
        processes[-1].start()
        return turns.get()

    try:
        assert [start(), start(), start()] == [0, 1, 2]
        processes[1].kill()
        processes[1].join()
        assert start() == 1
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1,0")  # as Dask-CUDA gives each worker its own order
        assert start() == 0
    finally:
        for process in processes:
            process.kill()
