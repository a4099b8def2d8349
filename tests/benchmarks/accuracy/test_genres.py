import random
import re
from collections import Counter
from types import SimpleNamespace

import pytest

from benchmarks.accuracy.genres import __main__ as commands
from benchmarks.accuracy.genres.documents import GENRES, Text, load_documents, write_listing
from benchmarks.accuracy.genres.draw import split_documents
from benchmarks.accuracy.genres.labels import BENCHMARK, Item, Label, read_items, read_labels, write_rows
from benchmarks.accuracy.genres.prose import PRONOUNS, find_quote, pronouns
from benchmarks.accuracy.genres.scoring import agreement, is_right, names_match, outcomes, score_table
from benchmarks.accuracy.genres.sheets import PART_CHARACTERS, read_answers, sheet_parts
from coref_ext.errors import CorefError

NOTE = Text("note", "clinical", "text", "Ida Marsh came. The patient says it's sore, and she limps. It rains on them.")
ITEMS = [Item(number, "note", *span, ["1"]) for number, span in enumerate(pronouns(NOTE.text, "text"), 1)]
ANSWERS = "1 | none: unclear\n2 | the  patient | Ida Marsh\n\n3 | none: dummy\n4 | Ida Marsh\n"


def answered(tmp_path, answers):
    (tmp_path / "answers.txt").write_text(answers)
    return read_answers([tmp_path / "answers.txt"], {"note": NOTE}, ITEMS)


def random_words(seed, count):
    rng = random.Random(seed)
    return " ".join("it" if place % 20 == 0 else f"w{rng.randrange(10**6)}" for place in range(count))


def test_pronouns_come_from_prose_alone():
    text = (
        "---\ntitle: he\n---\nShe ran `it` by [him](a/it) and IT staff, for_its_sake. <a title='her'>_They_</a>"
        "\n\n```\nits\n```\n\n| a |\n|---|\n| them |\n\n<!-- his -->\n\nIT IS AGREED that it’s so.\n"
    )
    assert [text[a:b] for a, b in pronouns(text, "markdown")] == ["She", "him", "They", "IT", "it"]


def test_a_quote_is_its_nearest_whole_occurrence_before_the_pronoun_or_else_after():
    text = "A cat. A **cat**'s\n<b>bowl</b>. A catfish. It hid a cat and a dog."
    pronoun = text.index("It"), text.index("It") + 2
    assert find_quote(text, "a cat", pronoun) == (7, 14)
    assert text[slice(*find_quote(text, "cat ’s bowl", pronoun))] == "cat**'s\n<b>bowl"
    assert text[slice(*find_quote(text, "a dog", pronoun))] == "a dog"
    assert find_quote(text, "fish", pronoun) is None


@pytest.mark.parametrize(
    ("written", "labelled", "matches"),
    [
        ("The patient's", "the patient", True),
        ("the tenants’", "Tenants", True),
        ("the plant 's owner 's", "the plant's owner", True),
        ("the `Vec<T>` type", "a `Vec<T>` type", True),
        ("the lease", "a new lease of the shop", True),
        ("Marsh", "Ida Marsh", True),
        ("Ann's son", "her son", True),
        ("the other tenant", "another tenant", True),
        ("the shop", "a new lease of the shop", False),
        ("the plant", "the plant's owner", False),
        ("Ann", "her son", False),
        ("Mrs. Marsh", "Marsh", False),
        ("the lease of the farm", "the lease of the shop", False),
        ("Bo", "Ann and Bo", False),
        ("Ann", "Ann, Bo and Cy", False),
    ],
)
def test_names_match(written, labelled, matches):
    assert names_match(written, labelled) == matches


def test_a_name_may_keep_the_modifier_that_follows_it_in_the_text():
    text = "A lease of the shop, a van and a key."
    lease, shop = Label(1, None, [(0, 7)] * 2), Label(1, None, [(11, 19)] * 2)
    assert is_right("the lease of the shop", lease, text)
    assert not is_right("the lease of the farm", lease, text)
    assert not is_right("the shop", lease, text)
    assert not is_right("the shop, a van and a key", shop, text)


def test_near_duplicates_share_a_split():
    texts = [random_words(seed, 100) for seed in range(20)]
    documents = [Text(f"{n}{end}", "manual", "text", text + end) for end in ("", " x") for n, text in enumerate(texts)]
    splits = [one.split for one in split_documents(documents)]
    assert splits[:20] == splits[20:]
    assert Counter(splits) == {"train": 20, "dev": 10, "test": 10}


def test_a_sheet_shows_each_item_once_after_its_context():
    document = Text("long", "manual", "text", random_words(0, 20_000))
    items = [Item(n, "long", *span, ["1"]) for n, span in enumerate(pronouns(document.text, "text")[30::30])]
    parts = list(sheet_parts({"long": document}, items))
    assert len(parts) > 1 and max(map(len, parts)) <= PART_CHARACTERS
    sheet = re.sub(r"\n\n=.*\n(\(continued\)\n)?", "", "".join(parts))
    assert re.findall(r"\{\{(\d+):it\}\}", sheet) == [str(item.number) for item in items]
    for item in items:
        assert " ".join([*document.text[: item.start].split()[-250:], f"{{{{{item.number}:"]) in sheet
    assert sheet.startswith(document.text[:300]) and "[...]" in sheet


def test_answers_become_offsets_and_are_stored_by_sheet(tmp_path):
    labels = answered(tmp_path, ANSWERS)
    assert labels[1:3] == [Label(2, None, [(16, 27), (0, 9)]), Label(3, "dummy", [])]
    write_rows([ITEMS[0]._replace(sheets=["1", "2"]), *ITEMS[1:]], tmp_path / "items.jsonl")
    write_rows(labels, tmp_path / "labels-1.jsonl")
    write_rows([Label(1, "clause", [])], tmp_path / "labels-2.jsonl")
    assert list(read_labels(tmp_path).values()) == labels
    assert read_labels(tmp_path, 1) == {1: Label(1, "clause", [])}


def test_every_faulty_answer_is_reported(tmp_path):
    with pytest.raises(CorefError) as error:
        answered(tmp_path, "1 | the doctor\n2 | she\n3 | none: odd\n9 | Ida")
    faults = [':1: item 1: "the doctor" is not in note', "is a pronoun", "none: KIND", "not on this sheet", "items 4"]
    assert all(fault in line for fault, line in zip(faults, str(error.value).splitlines(), strict=True))


def test_the_table_counts_right_wrong_and_unclear_replacements(tmp_path):
    labels = {label.number: label for label in answered(tmp_path, ANSWERS)}
    edits = [SimpleNamespace(start=item.start, end=item.end, text="Ida Marsh") for item in ITEMS[:3]]
    edits.insert(0, SimpleNamespace(start=ITEMS[1].start - 1, end=ITEMS[1].start, text="is"))
    resolver = SimpleNamespace(resolve_all=lambda texts: [SimpleNamespace(edits=lambda: edits) for _ in texts])
    table = score_table(list(outcomes(resolver, {"note": NOTE}, ITEMS, labels)))
    assert table.endswith("| all | 50.0% (1/2; 9-91) | 50.0% (1/2; 9-91) | 50.0% (1/2; 9-91) | 0 | 1 | 1/1 |")


def test_agreement():
    ida, patient = Label(0, None, [(0, 9)] * 2), Label(0, None, [(16, 27)] * 2)
    dummy, unclear = Label(0, "dummy", []), Label(0, "unclear", [])
    pairs = [(ida, ida), (ida, patient), (dummy, dummy), (ida, dummy), (ida, unclear)]
    report = agreement([(NOTE.text, *pair) for pair in pairs])
    assert re.search(r"None or not: 75.0% \(3/4.*kappa 0.50", report)  # chance agreement is 1/2
    assert "where both name one: 50.0% (1/2" in report


def test_errors_are_not_listed_on_test():
    with pytest.raises(CorefError, match="dev only"):
        commands.score(split="test", errors=True)


def test_a_changed_document_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("COREF_DATA", str(tmp_path))
    (tmp_path / "CSA").mkdir()
    (tmp_path / "CSA/CSA.md").write_bytes(b"It ends.\r\n")
    document = Text("CSA/CSA.md", "contracts", "markdown", "It ends.\r\n", "dev")
    write_listing([document], tmp_path / "list.tsv")
    assert load_documents(tmp_path / "list.tsv") == {document.id: document}
    (tmp_path / "CSA/CSA.md").write_bytes(b"It ends!\r\n")
    with pytest.raises(CorefError, match=r"CSA/CSA\.md is not the text that was labelled"):
        load_documents(tmp_path / "list.tsv")


@pytest.mark.usefixtures("corpora")
def test_the_benchmark_has_110_pronouns_of_each_genre_in_dev_and_in_test():
    documents, items = load_documents(), read_items(BENCHMARK)
    places = Counter((documents[item.document].genre, documents[item.document].split) for item in items)
    assert places == {(genre, split): 110 for genre in GENRES for split in ("dev", "test")}
    assert {documents[one.document].text[one.start : one.end].lower() for one in items} <= set(PRONOUNS.split())
