import tarfile
from pathlib import Path

from allennlp.models import archival


def test_an_archive_is_gzip_but_spends_no_time_on_compression(tmp_path, monkeypatch):
    weights = bytes(100_000)
    (tmp_path / "best.th").write_bytes(weights)
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "vocabulary").mkdir()
    path = Path(archival.archive_model(tmp_path))
    assert path.stat().st_size > len(weights)
    with tarfile.open(path, "r:gz") as archive:
        assert archive.extractfile("weights.th").read() == weights
    monkeypatch.setattr(archival, "tarfile", tarfile)
    assert Path(archival.archive_model(tmp_path)).stat().st_size < len(weights) / 10
