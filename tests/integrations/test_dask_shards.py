import os
import signal

import psutil
import pytest
from distributed import LocalCluster

from coref_ext.common.storage import digest_of
from coref_ext.errors import CorefError
from coref_ext.formats.lines import open_lines
from coref_ext.integrations import dask_shards
from tests.support import random_document, write_lines

pytestmark = pytest.mark.slow

pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    """Of a cluster such as a user starts, and names with --scheduler."""
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, dask_shards.connect(cluster.scheduler_address, workers=2) as connected:
        yield connected


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr("coref_ext.predictors.batching.BATCH_DOCUMENTS", 3)
    lines = [{"id": seed, "sentences": random_document(20 + 3 * seed, seed).sentences} for seed in range(34)]
    return write_lines(tmp_path / "in.jsonl", *lines[:5], "{broken", "", *lines[5:])


def joined(folder):
    return "".join(path.read_text() for path in sorted(folder.iterdir()))


def test_the_local_cluster_listens_on_this_machine_only_and_needs_its_keys():
    with dask_shards.connect(None, workers=1) as client:
        processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
        listening = [one.laddr.ip for each in processes for one in each.net_connections() if one.status == "LISTEN"]
        assert client.scheduler.address.startswith("tls://")
    assert listening
    assert set(listening) == {"127.0.0.1"}


def test_shards_equal_one_process_and_finished_ones_are_skipped(
    allennlp, archive, client, source, tmp_path, monkeypatch
):
    command = ["predict-shards", archive, source, tmp_path / "out", "--scheduler", client.scheduler.address]
    status, _, errors = allennlp(*command, "--shard-batches", 2)
    assert (status, "6 shards; 0 were there" in errors, "1 lines could not be used" in errors) == (1, True, True)
    expected = allennlp("predict", archive, source)[1]
    assert joined(tmp_path / "out") == expected

    first, second, *_ = sorted((tmp_path / "out").iterdir())
    written = first.stat().st_mtime_ns
    second.unlink()
    status, _, errors = allennlp(*command, "--shard-batches", 2)
    assert (status, "5 were there" in errors) == (1, True)
    assert (joined(tmp_path / "out"), first.stat().st_mtime_ns) == (expected, written)

    first.write_text("edited\n")
    second.write_text("")
    errors = allennlp(*command, "--shard-batches", 2)[2]
    assert ("4 were there" in errors, errors.count("is left as it is"), first.read_text()) == (True, 1, "edited\n")
    assert "5 were there" in allennlp(*command, "--shard-batches", 2, "--force")[2]
    monkeypatch.setattr(dask_shards, "code_digest", lambda: "new rules")
    source.chmod(0o600)
    assert "0 were there" in allennlp(*command, "--shard-batches", 2)[2]
    assert first.stat().st_mode & 0o777 == 0o600

    _, _, errors = allennlp(*command, "--shard-batches", 2, "--predictor-args", '{"resolve": true}')
    assert "comes from another input, model or options" in errors
    assert joined(tmp_path / "out") == expected


def test_each_worker_loads_once_and_a_killed_one_loses_nothing(allennlp, archive, client, source, tmp_path):
    model = dask_shards.ModelSpec(str(archive), digest_of(archive), None, "", "{}")
    victim = next(iter(client.run(os.getpid).values()))

    def with_a_death(lines):
        for line in lines:
            if line.number == 13:  # while shards are in flight
                os.kill(victim, signal.SIGKILL)
            yield line

    with open_lines(source) as lines:
        totals = dask_shards.predict_shards(client, model, with_a_death(lines), tmp_path / "out", 1)
    assert totals == (12, 0, 1, ())
    assert joined(tmp_path / "out") == allennlp("predict", archive, source)[1]
    client.wait_for_workers(2)
    assert max(client.run(lambda: dask_shards._predictor.cache_info().misses).values()) == 1


def test_a_worker_with_another_archive_is_refused(archive):
    with pytest.raises(CorefError, match="does not have this archive"):
        dask_shards._predictor(dask_shards.ModelSpec(str(archive), "0" * 64, None, "", "{}"))
