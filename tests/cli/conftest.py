import json
import sys
from typing import NamedTuple

import pytest

from coref_ext.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def coref_ext(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["coref-ext", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Result(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Writes JSON lines of `{id: entities}`, where an entity is a list of one-word mentions."""

    def write(name, documents, words=("Mara", "said", "she", "won", "it"), **fields):
        lines = [
            {"id": id, "tokens": words, "clusters": [[[at, at] for at in entity] for entity in entities], **fields}
            for id, entities in documents.items()
        ]
        (tmp_path / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
        return name

    return write
