import gc
import weakref

import pytest

from coref_ext.garbage import collection_paused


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
