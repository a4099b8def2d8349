import pytest


@pytest.fixture(autouse=True)
def always_compiled(monkeypatch):
    monkeypatch.setattr("coref_ext.decoding.compiled.INTERPRETED_ELEMENTS", -1)
