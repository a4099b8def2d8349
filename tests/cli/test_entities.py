import gzip
import io
import json
from pathlib import Path

import pytest

from coref_ext.collection.api import Collection
from coref_ext.errors import CorefError, InputError
from tests.collection.support import NEWS, ids, line

RACE = "Mara said she won the race. Tom saw her finish it, and he cheered."


def write_lines(path, *lines):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join((one if isinstance(one, str) else json.dumps(one)) + "\n" for one in lines))


def document_ids(folder="out"):
    return [json.loads(one)["id"] for one in Path(folder, "documents.jsonl").read_text().splitlines()]


@pytest.fixture
def read(monkeypatch, resolver):
    """The ids of the documents that the model has been given."""
    seen, original = [], resolver.predictor.resolve_documents
    monkeypatch.setattr("coref_ext.cli.entities.load_model", lambda *_: resolver)
    monkeypatch.setattr(
        resolver.predictor, "resolve_documents", lambda batch: seen.extend(one.id for one in batch) or original(batch)
    )
    return seen


def test_predicted_lines_need_no_model(coref_ext):
    write_lines("shards/part-0.jsonl", *NEWS[:2])
    Path("shards/part-1.jsonl.gz").write_bytes(gzip.compress(json.dumps(NEWS[2]).encode()))
    Path("shards/package.json").write_text("{}")
    Path("known.csv").write_text("id,name,aliases\nQ1,Mara Lopez,\n")
    result = coref_ext("entities", "shards", "-o", "shards/out", "--known", "known.csv", "--model", "missing")
    assert result[::2] == (
        0,
        "Added 3 documents; left out 1 of other kinds. shards/out has 4 entities in 3 documents\n",
    )
    assert ids(Collection("shards/out"), "three")[0] == "Q1"
    assert "skipped 3 already read" in coref_ext("entities", "shards", "-o", "shards/out").err
    assert "removed 1" in coref_ext("entities", "-o", "shards/out", "--remove", "two").err
    assert document_ids("shards/out") == ["one", "three"]


def test_a_bad_line_is_named_and_the_rest_are_added(coref_ext):
    outside = line("far", "[Mara] left.") | {"raw": {"text": "M", "offsets": [[0, 1]] * 3}}
    write_lines("in.jsonl", NEWS[0], "{", outside, NEWS[1] | {"id": "one"}, [1], NEWS[2])
    status, _, err = coref_ext("entities", "in.jsonl", "-o", "out")
    causes = "not valid JSON", "'entities[0].mentions[0]' must be within", 'the id "one" is already', "a line must be"
    for number, cause in enumerate(causes, start=2):
        assert f"error: in.jsonl, line {number}: {cause}" in err
    assert (status, document_ids()) == (1, ["one", "three"])


def test_lines_with_no_id_never_replace_others(coref_ext, monkeypatch):
    for texts in ["[Mara] won.", "[Mara] won."], ["[Tom] won.", "[Mara] won."]:
        content = "".join(json.dumps(line(None, text)) + "\n" for text in texts).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
        assert coref_ext("entities", "-", "-o", "out").status == 0
    assert len(set(document_ids())) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out"], "name the files or folders"),
        (["typo", "-o", "out"], "typo: No such file"),
        (["in.jsonl", "-o", "in.jsonl"], "is a file"),
        (["in.jsonl", "-o", "out", "--known", "typo.csv"], "typo.csv: cannot be read"),
        (["-o", "out", "--remove", "one"], "out has no collection.db"),
    ],
)
def test_a_mistake_makes_no_folder(coref_ext, arguments, message):
    write_lines("in.jsonl", *NEWS)
    status, _, err = coref_ext("entities", *arguments)
    assert (status, message in err, Path("out").exists()) == (1, True, False)


def test_the_files_are_as_private_as_the_inputs(coref_ext):
    write_lines("in.jsonl", *NEWS)
    Path("in.jsonl").chmod(0o600)
    coref_ext("entities", "in.jsonl", "-o", "out")
    assert {path.stat().st_mode & 0o777 for path in Path("out").iterdir()} == {0o600}


@pytest.mark.slow
def test_only_new_and_changed_documents_are_read(coref_ext, read, monkeypatch):
    Path("docs").mkdir()
    Path("docs/a.txt").write_text(RACE)
    Path("docs/rows.csv").write_text(f'n,body\n1,"{RACE}"\n2,Tom left.\n')
    write_lines("docs/more.jsonl", {"id": 5, "text": RACE}, NEWS[0])

    def run(*arguments):
        read.clear()
        assert coref_ext("entities", *arguments, "--column", "body").status == 0
        return read

    assert run("docs", "-o", "out") == ["docs/a.txt", "5", "docs/rows.csv#row-1", "docs/rows.csv#row-2"]
    before = ids(Collection("out"), "docs/a.txt")
    assert len(before) == 2
    assert run(Path("docs").resolve(), "-o", "out") == []
    Path("docs/a.txt").write_text(RACE + "\n")
    Path("docs/rows.csv").write_text(f'n,body\n1,"{RACE}"\n')
    assert run("docs", "-o", "out") == ["docs/a.txt"]
    assert document_ids() == ["docs/a.txt", "5", "one", "docs/rows.csv#row-1"]
    assert ids(Collection("out"), "docs/a.txt") == before
    assert len(run("docs", "-o", "out", "--again")) == 3

    Path("other/docs").mkdir(parents=True)
    Path("other/docs/a.txt").write_text("Omar left.")
    monkeypatch.chdir("other")
    assert len(run("docs", "-o", "../out")) == 1
    assert document_ids("../out")[::4] == ["docs/a.txt", str(Path("docs/a.txt").resolve())]


@pytest.mark.slow
def test_python_adds_texts_and_finds_a_chunks_entities(tmp_path, resolver):
    with pytest.raises(CorefError, match="needs a model"):
        Collection(tmp_path).add([RACE])
    with Collection(tmp_path, resolver) as collection:
        with pytest.raises(InputError, match="item 0"):
            collection.add([7, {"id": "race", "text": RACE}])
        mara, tom = collection.entities_in("race")
        assert (mara.name, tom.name) == ("Mara", "Tom")
        assert collection.entities_in("race", RACE.index("her"), RACE.index("it,")) == [mara]
        for text in RACE, RACE + " ":
            assert collection.identify(resolver.resolve(text)) == [mara, None, tom]
        assert collection.document_count() == 1


@pytest.mark.slow
def test_resolve_writes_the_collections_names(coref_ext, read, monkeypatch, resolver):
    monkeypatch.setattr("coref_ext.cli.resolve.load_model", lambda *_: resolver)
    Path("a.txt").write_text(RACE)
    Path("known.csv").write_text("id,name,aliases\nQ1,Mara Lopez,Mara\n")
    resolve = "resolve", "a.txt", "--collection", "out", "--min-confidence", "0"
    assert "out has no collection.db" in coref_ext(*resolve).err
    for arguments, name in (["a.txt"], "Mara"), (["--known", "known.csv"], "Mara Lopez"):
        coref_ext("entities", *arguments, "-o", "out")
        assert coref_ext(*resolve, "-o", "b.txt").status == 0
        assert Path("b.txt").read_text().startswith(f"Mara said {name} won the race.")
    assert coref_ext(*resolve, "--all-mentions").out.startswith("Mara Lopez said Mara Lopez won")
    entity = coref_ext(*resolve, "--json").json()["entities"][0]
    assert (entity["id"], entity["name"], entity["aliases"]) == ("Q1", "Mara Lopez", ["Mara"])


@pytest.mark.slow
def test_predict_writes_lines_that_load_as_a_table(allennlp, tmp_path):
    import pyarrow.json

    write_lines(tmp_path / "in.jsonl", {"id": 1, "text": RACE}, {"id": "b", "tokens": ["Hi"]}, {"id": 3})
    arguments = "--output-file", tmp_path / "out.jsonl", "--predictor-args", '{"as_table": true, "resolve": true}'
    allennlp("predict", "coref://english-fast", tmp_path / "in.jsonl", *arguments)
    table = pyarrow.json.read_json(tmp_path / "out.jsonl")
    assert table["id"].to_pylist() == ["1", "b", "3"]
    assert table["mention_types"][0][0].as_py() == {"first": 0, "last": 0, "type": "person"}
