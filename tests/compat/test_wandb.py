"""AllenNLP's callback against the real wandb, offline."""

import json
import select
import socket
import struct
import sys

import pytest

from coref_ext.models.resolver import CorefResolver
from tests.support import FIXTURES, TRAIN

pytestmark = pytest.mark.slow

BLOCK, HEADER = 32768, 7


def records(path):
    """A .wandb file is a LevelDB log, after a header of its own: blocks of fragments, of kind 1 or 4 where one ends."""
    from wandb.proto.wandb_internal_pb2 import Record

    content, place, record = path.read_bytes(), HEADER, b""
    while place + HEADER <= len(content):
        if (left := BLOCK - place % BLOCK) < HEADER:
            place += left
            continue
        _checksum, size, kind = struct.unpack_from("<IHB", content, place)
        record += content[place + HEADER : place + HEADER + size]
        place += HEADER + size
        if kind in (1, 4):
            yield Record.FromString(record)
            record = b""


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """wandb with no reports, probes or files outside `tmp_path`. Its addresses are a socket that must stay unused."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        variables = {"MODE": "offline", "ERROR_REPORTING": "false", "BASE_URL": address, "CONSOLE": "off"}
        variables |= {f"X_DISABLE_{name}": "true" for name in ("STATS", "META", "MACHINE_INFO", "VIEWER")}
        variables |= {"X_STATS_COREWEAVE_METADATA_BASE_URL": address}
        variables |= {f"{name}_DIR": str(tmp_path / name) for name in ("CACHE", "CONFIG", "DATA")}
        for name, value in variables.items():
            monkeypatch.setenv(f"WANDB_{name}", value)
        monkeypatch.delenv("WANDB_API_KEY", raising=False)
        wandb = pytest.importorskip("wandb")
        settings = wandb.Settings()
        settings.update_from_env_vars({f"WANDB_{name}": value for name, value in variables.items()})
        assert (settings.mode, settings.x_disable_stats, settings.x_disable_meta) == ("offline", True, True)
        assert settings.x_stats_coreweave_metadata_base_url == address
        yield
        wandb.teardown()
        assert not select.select([server], [], [], 0)[0]


def train(allennlp, folder, *flags):
    callback = {"type": "wandb", "project": "coref", "summary_interval": 2, "distribution_interval": 4}
    overrides = json.dumps({"trainer.num_epochs": 2, "trainer.callbacks": [callback]})
    return allennlp("train", FIXTURES / "gnncr.jsonnet", "-s", folder, "-o", overrides, *flags)


def test_a_run_is_logged_under_one_id_across_a_recovery(offline, allennlp, tmp_path, monkeypatch):
    run, forward = tmp_path / "run", CorefResolver.forward

    def interrupted(self, passages):
        if (run / "model_state_e1_b0.th").exists():
            raise KeyboardInterrupt
        return forward(self, passages)

    with monkeypatch.context() as patch:
        patch.setattr(CorefResolver, "forward", interrupted)
        status, _, errors = train(allennlp, run)
        assert (status, "anonymous" in errors, "WANDB_API_KEY" in errors) == (130, False, False), errors
    status, _, errors = train(allennlp, run, "--recover")
    assert status == 0, errors

    logged = [record for path in sorted(run.glob("wandb/offline-run-*/*.wandb")) for record in records(path)]
    starts = [record.run for record in logged if record.HasField("run")]
    assert (len({(start.run_id, start.project) for start in starts}), starts[0].project) == (1, "coref")
    items = [item for record in logged for item in record.history.item]
    losses = [json.loads(item.value_json) for item in items if "validation/loss" in (item.key, *item.nested_key)]
    assert losses == [json.loads((run / f"metrics_epoch_{at}.json").read_text())["validation_loss"] for at in (0, 1)]
    assert allennlp("evaluate", run, TRAIN)[0] == 0  # though wandb leaves links in the folder


def test_without_wandb_the_error_says_what_to_install(allennlp, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb", None)
    status, _, errors = train(allennlp, tmp_path / "run")
    assert (status, errors.splitlines()[-1]) == (1, "error: the wandb callback needs wandb: pip install wandb")
