import gc
import platform
import weakref

import psutil
import pytest

from coref_ext.common import memory as garbage
from coref_ext.common.memory import collection_paused, release_freed_memory


class Node:
    pass


def test_collection_resumes_after_the_outermost_pause_and_misses_nothing():
    with pytest.raises(ZeroDivisionError), collection_paused():
        node = Node()
        node.itself, alive = node, weakref.ref(node)
        del node
        with collection_paused():
            pass
        assert not gc.isenabled()
        1 / 0  # noqa: B018
    assert gc.isenabled()
    gc.collect()
    assert alive() is None


def test_frozen_objects_stay_frozen():
    gc.freeze()
    with collection_paused():
        pass
    frozen = gc.get_freeze_count()
    gc.unfreeze()
    assert frozen


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has malloc_trim")
def test_gaps_in_the_heap_go_back_to_the_system_but_not_at_every_call(monkeypatch):
    def released_megabytes():
        blocks = [b"x" * size for size in [60_000] * 2000]
        del blocks[::2]  # 60 MB, between blocks that are still in use
        before = psutil.Process().memory_info().rss
        release_freed_memory()
        return (before - psutil.Process().memory_info().rss) / 1e6

    monkeypatch.setattr(garbage, "TRIM_SECONDS", 3600)
    monkeypatch.setattr(garbage, "_last_trim", -3600)
    assert released_megabytes() > 40
    assert released_megabytes() < 10
