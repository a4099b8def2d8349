import json
from functools import cache
from pathlib import Path

import pytest

from coref_ext.cli import resolve
from coref_ext.resources.shipped import MODELS
from tests.support import FIXTURES

pytestmark = pytest.mark.slow

load_once = cache(resolve.load_model)


@pytest.fixture(autouse=True)
def one_model(monkeypatch):
    monkeypatch.setattr(resolve, "load_model", load_once)


@pytest.mark.parametrize(("name", "language"), [("spanish.html", "es"), ("german.txt", "de")])
def test_another_language_is_unchanged_with_one_warning(coref_ext, name, language):
    path = FIXTURES / "documents" / name
    status, out, err = coref_ext("resolve", path, "--min-confidence", 0)
    assert (status, out) == (0, path.read_text(encoding="utf-8"))
    assert (err.count("coref://multilingual"), name in err) == (1, True)
    assert coref_ext("resolve", path, "--json").json()["language"] == language


def test_the_flag_wins_over_the_text_and_the_page(coref_ext):
    page = '<html lang="es"><p>Mara said she won the race.</p>'
    Path("a.html").write_text(page)
    assert coref_ext("resolve", "a.html").out == page
    assert "said Mara won" in coref_ext("resolve", "a.html", "--language", "en-GB").out
    Path("a.txt").write_text("Mara said she won the race.")
    assert coref_ext("resolve", "a.txt", "--language", "de")[:2] == (0, "Mara said she won the race.")
    assert "must be a code" in coref_ext("resolve", "a.txt", "--language", "Deutsch").err


@pytest.mark.parametrize("command", [["resolve"], ["characters", "-o", "out"]])
def test_a_text_far_past_the_limit_is_refused_before_the_model_loads(coref_ext, monkeypatch, command):
    for config in MODELS.glob("*/config.json"):
        assert json.loads(config.read_text())["model"]["blocks"]["max_document_words"] == 250_000
    monkeypatch.setattr(f"coref_ext.cli.{command[0]}.load_model", None)
    Path("book.txt").write_text("It was a long day for them all.\n\n" * 120_000)
    status, _, err = coref_ext(*command, "book.txt")
    assert (status, "book.txt: the document has over 250,000 words" in err) == (1, True)
