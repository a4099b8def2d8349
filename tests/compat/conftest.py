import pytest


@pytest.fixture
def unpatch(monkeypatch):
    """Puts an original function back for the rest of the test, to show what it does without our patch."""

    def put_back(owner, name):
        monkeypatch.setattr(owner, name, getattr(owner, name).__wrapped__)

    return put_back
