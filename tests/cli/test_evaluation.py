import json
from pathlib import Path

import pytest

RIGHT = [[0, 2], [4]]
GAP_HEADER = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\n"


def test_singletons_count_unless_dropped(coref_ext, write):
    key, response = write("key.jsonl", {"a": RIGHT}), write("response.jsonl", {"a": [[0, 2]]})
    kept = coref_ext("score", key, response, "--json").json()
    assert kept["b_cubed"] == pytest.approx({"precision": 1, "recall": 2 / 3, "f1": 0.8})
    assert kept["conll_f1"] == pytest.approx((1 + 0.8 + 2 / 3) / 3)
    assert coref_ext("score", key, response, "--json", "--no-singletons").json()["conll_f1"] == 1
    assert coref_ext("errors", key, response, "--json").json()["missing_entity"]["count"] == 1
    assert coref_ext("errors", key, response, "--json", "--no-singletons").json()["missing_entity"]["count"] == 0


def test_each_document_and_genre_is_scored(coref_ext, write):
    write("key1.jsonl", {"a": RIGHT, "b": RIGHT}, genre="news")
    write("key2.jsonl", {"c": RIGHT})
    write("response.jsonl", {"c": RIGHT, "b": [], "a": RIGHT})
    report = coref_ext("score", "key*.jsonl", "response.jsonl", "--json", "--per-genre", "--per-document").json()
    assert {name: each["conll_f1"] for name, each in report["per_document"].items()} == {"a": 1, "b": 0, "c": 1}
    assert {name: each["muc"]["recall"] for name, each in report["per_genre"].items()} == {"news": 0.5, "unknown": 1}


def test_nameless_conll_files_match_whatever_they_are_called(coref_ext, write):
    for name in "gold.conll", "system.conll":
        Path(name).write_text("# begin document\n0\tMara\t(1)\n1\tshe\t(1)\n# end document\n" * 2)
    write("named.jsonl", {"x": [[0, 1]], "y": [[0, 1]]}, words=["Mara", "she"])
    for response in "system.conll", "named.jsonl":
        assert coref_ext("score", "gold.conll", response, "--json").json()["conll_f1"] == 1


def test_a_gap_key_is_scored_as_gap(coref_ext):
    def rows(her_answers):
        return (
            f"{GAP_HEADER}1\tTom met Sam and he left.\the\t16\tTom\t0\tTRUE\tSam\t8\tFALSE\n"
            "2\tAnn met Eve and she left.\tshe\t16\tAnn\t0\t{}\tEve\t8\t{}\n".format(*her_answers)
        )

    Path("key.tsv").write_text(rows(["FALSE", "TRUE"]))
    Path("both.tsv").write_text(rows(["TRUE", "TRUE"]))
    table = coref_ext("score", "key.tsv", "both.tsv", "--per-document").out
    assert ["Feminine", "50.00", "100.00", "66.67"] in [line.split() for line in table.splitlines()]
    assert "Bias 0.67" in table
    compared = coref_ext("compare", "key.tsv", "both.tsv", "key.tsv", "--samples", 100, "--json").json()
    assert (compared["metric"], compared["a"], compared["b"]) == ("gap", 0.8, 1)


def test_a_winobias_key_adds_its_table(coref_ext, write):
    pro, anti = "nw/dev_type1/stereotype//0", "nw/dev_type1/not_stereotype//0"
    result = coref_ext("score", write("k.jsonl", {pro: RIGHT, anti: RIGHT}), write("r.jsonl", {pro: RIGHT, anti: []}))
    assert result.out.splitlines()[-1].split() == ["type1", "100.00", "0.00", "+100.00"]


def test_ontogum_scores_perfectly_across_its_formats(coref_ext, corpora):
    key, response = (corpora / f"gum/coref/ontogum/{form}/GUM_bio_b*" for form in ("conllu", "conll"))
    assert coref_ext("score", key, response, "--json").json()["conll_f1"] == 1


def test_examples_come_from_different_documents(coref_ext, write):
    key, response = write("k.jsonl", {"a": [[0], [2], [4]], "b": [[0]]}), write("r.jsonl", {"a": [], "b": []})
    missing = coref_ext("errors", key, response, "--examples", 2, "--json").json()["missing_entity"]
    assert missing["count"] == 4
    assert [(each["document"], each["spans"]) for each in missing["examples"]] == [("a", [[0, 0]]), ("b", [[0, 0]])]


def test_users_text_is_neither_markup_nor_escapes(coref_ext, write):
    name, shown = "[/bold] :smile: \x1b[31m\n", r"[/bold] :smile: \x1b[31m\n"
    words = ["[red]", "\x1b[2J", "c", "d", "e"]
    key, response = write("k.jsonl", {name: RIGHT}, words), write("r.jsonl", {name: []}, words)
    for arguments in (
        ["score", key, response, "--per-document"],
        ["errors", key, response],
        ["score", key, write("other.jsonl", {"b": []})],
    ):
        _, out, err = coref_ext(*arguments)
        assert shown in out + err
        assert "\x1b" not in out + err


@pytest.mark.parametrize("output", ["in/a.jsonl", "key.jsonl", "link.html", "in/../key.jsonl"])
def test_view_never_overwrites_its_input(coref_ext, write, output):
    Path("in").mkdir()
    inputs = [Path(write(name, {"a": RIGHT})) for name in ("in/a.jsonl", "key.jsonl")]
    Path("link.html").symlink_to("key.jsonl")
    status, _, err = coref_ext("view", "in", "--key", "key.jsonl", "-o", output)
    assert (status, err) == (1, f"error: {output} is also an input: choose another name for the output\n")
    assert [json.loads(path.read_text())["id"] for path in inputs] == ["a", "a"]


def test_view_keeps_the_old_page_until_it_has_a_new_one(coref_ext, write):
    page = Path("page.html")
    page.write_text("old")
    Path("broken.jsonl").write_text('{"tokens": ["a"]}\n{"tokens": \n')
    assert coref_ext("view", "broken.jsonl", "-o", page).status == 1
    assert page.read_text() == "old"
    for options, mentions in ([], 3), (["--no-singletons"], 2):
        assert coref_ext("view", write("in.jsonl", {"a": RIGHT}), "-o", page, *options).status == 0
        assert page.read_text("utf-8").count('class="mention') == mentions
