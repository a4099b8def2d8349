import pytest


@pytest.fixture
def unmend(monkeypatch):
    """Puts a stock function back for the rest of the test, to show what it does without our mend."""

    def put_back(owner, name):
        monkeypatch.setattr(owner, name, getattr(owner, name).__wrapped__)

    return put_back
