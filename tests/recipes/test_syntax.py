import pytest
from safetensors.torch import load_file

import coref_ext
from coref_ext.training.archives.loading import opened
from recipes import syntax
from tests.modules.test_syntax_head import GOLD, PARSED


@pytest.mark.slow
def test_an_archive_gains_a_head_that_parses_and_keeps_its_other_weights(archive, tmp_path, monkeypatch):
    monkeypatch.setattr("coref_ext.dataset_readers.reader.read_data", lambda _: [PARSED])
    syntax.main(str(archive), tmp_path / "parsing", epochs=60)
    assert coref_ext.load(tmp_path / "parsing").resolve({"sentences": PARSED.sentences}).document.labels.parse == GOLD
    after = load_file(tmp_path / "parsing/weights.safetensors")
    with opened(archive) as folder:
        assert all(after[name].equal(weight) for name, weight in load_file(folder / "weights.safetensors").items())
