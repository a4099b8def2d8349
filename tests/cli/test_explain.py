import io
from pathlib import Path

import pytest

from tests.support import read_lines

TEXT = "Mara said she won the race. Tom saw her finish it, and he cheered."


@pytest.mark.slow
def test_the_command_and_python_explain_the_links_that_resolve_makes(coref_ext, archive, resolver):
    Path("race.md").write_text(text := TEXT.replace("she", "**she**"))
    line = coref_ext("explain", "race.md", "-m", archive, "--json", "--candidates", 2).json()
    explanation = resolver.explain(text, format="markdown", candidates=2)
    assert line == explanation.to_json() | {"id": "race.md"}

    entities = resolver.resolve(text, format="markdown").entities
    assert line["entities"] == [entity.name for entity in entities] != []
    for number, entity in enumerate(entities):
        places = [mention["place"] for mention in line["mentions"] if mention["entity"] == number]
        assert [(one["text"], one["start"], one["end"]) for one in places] == [one[:3] for one in entity.mentions]
    assert coref_ext("explain", "race.md", "-m", archive, "--candidates", 2).out == f"== race.md\n{explanation}\n\n"


@pytest.mark.slow
def test_each_row_of_a_table_on_standard_input_is_explained(coref_ext, archive, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f'body\n"{TEXT}"\nTom left.\n'.encode())))
    lines = read_lines(coref_ext("explain", "-", "--column", "body", "-m", archive, "--json", "--all-spans").out)
    assert [line["spans_left_out"] for line in lines] == [0, 0]
    assert len(lines[0]["mentions"]) > len(lines[1]["mentions"]) > 0


@pytest.mark.parametrize(("name", "cause"), [("none.txt", "No such file"), ("a.exe", "is not among the endings")])
def test_a_bad_file_is_refused_before_a_model_loads(coref_ext, name, cause):
    Path("a.exe").write_text(TEXT)
    status, _, error = coref_ext("explain", name, "-m", "no-such-model")
    assert (status, error.startswith(f"error: {name}: "), cause in error) == (1, True, True)
