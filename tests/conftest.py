"""What every test shares: the public data, a cache of its own, seeded property tests, and the `gpu` marker."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREF_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def public_data(relative_path):
    """A folder of public data, by its path from $COREF_DATA. Without it a test is skipped, but in CI it fails."""
    root = os.environ.get("COREF_DATA")
    if root and (folder := (Path(root) / relative_path).resolve()).is_dir():
        return folder
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop(f"needs the public data in $COREF_DATA/{relative_path}")


@pytest.fixture(scope="session")
def corpora():
    return public_data(".")


@pytest.fixture(scope="session")
def scorer_cases():
    return public_data("../scorer-cases")
