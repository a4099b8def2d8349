import pytest


@pytest.fixture(params=["whole", "in chunks"])
def chunking(request, monkeypatch):
    if request.param == "in chunks":
        monkeypatch.setattr("coref_ext.modules.tensors.GPU_CHUNK", 50)
        monkeypatch.setattr("coref_ext.modules.tensors.CPU_CHUNK", 50)
