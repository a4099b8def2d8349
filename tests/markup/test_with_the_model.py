"""Marked-up and untidy texts through the default model."""

import textwrap
import unicodedata
from io import BytesIO
from pathlib import Path

import pytest

import coref_ext
from coref_ext.dataset_readers.spelling import break_marks
from coref_ext.document import Block, Document
from coref_ext.markup.files import read_file
from coref_ext.markup.headings import with_headings
from coref_ext.markup.reading import read_text

pytestmark = pytest.mark.slow

PYTHON = 'The client opens a socket.\n\n```python\nclient = Client()  # it retries by default\nprint("it is ready")\n'
PYTHON += "for it in client.items():\n    print(it)\n```"
CPP = "The iterator walks the tree. Advance {} like this:\n\n```cpp\nauto it = tree.begin();\n"
CPP += "while (it != tree.end()) {{ print(*it); ++it; }}\n```\n\n{} stops at the last leaf."


@pytest.fixture(scope="module")
def english():
    return coref_ext.load(cuda_device=-1)


@pytest.mark.parametrize(
    ("formats", "frame", "pronouns", "names"),
    [
        (
            "text",
            "CHAPTER II\n\nMr. Hale was a native of Leeds. {} had bought the mill in {} youth.",
            "He|his",
            "Mr. Hale|Mr. Hale's",
        ),
        (
            "text",
            "CHAPTER III\n\n\nMr. Hale was fond of company. {} liked to have {} friends to dinner.",
            "He|his",
            "Mr. Hale|Mr. Hale's",
        ),
        ("text", "Nora Quill\nQuill was born in Cork. {} moved to Leeds in 1990.", "She", "Nora Quill"),
        ("text", "BOOK ONE\n\nMrs. Dale kept a shop in York. {} was a widow.", "She", "Mrs. Dale"),
        ("text", "By Ann Lowe\n\nMayor Kim resigned on Monday. {} gave no reason.", "She", "Mayor Kim"),
        ("text markdown", "## Early Life\nMarie Dunn was born in Lyon. {} studied in Paris.", "She", "Marie Dunn"),
        ("html", "<h2>Later Years</h2><p>Captain Ross came ashore. {} was ill.", "He", "Captain Ross"),
        ("text markdown", PYTHON, "", ""),
        ("text markdown", CPP, "it|It", None),
        (
            "text markdown",
            "Kotlin gives the lambda one parameter. You call {} `it`, and `it.name` reads {} name.",
            "it|its",
            None,
        ),
        ("markdown", "`connect()` opens a socket. {} retries twice.", "It", "connect()"),
        ("text html", '<p>The page has an Italian version. Open {} <a lang="it" href="/it/">here</a>.</p>', "it", None),
        (
            "html",
            "<p>Smith &amp; Sons opened in 1901. {} still trading, and {} shop is in Leeds.</p>",
            "It&#39;s|its",
            "Smith &amp; Sons is|Smith &amp; Sons's",
        ),
        ("html", "<p><b>Ren&eacute;e Roy</b> said <i>{}</i> won.</p>", "she", "Ren&#233;e Roy"),
        ("text markdown", "The **blue devices** are slow. {} need new drivers.", "They", "The blue devices"),
        ("text markdown", "Ada Byrne left, and _{}_ staff followed.", "her", "Ada Byrne's"),
        ("markdown", "[Ada Byrne](/ada) left, and **{} staff** followed.", "her", "Ada Byrne's"),
    ],
)
def test_names_go_only_into_prose(english, formats, frame, pronouns, names):
    """Where `names` is None, the pronouns may get any name, or none."""
    text = frame.format(*pronouns.split("|"))
    for format in formats.split():
        result = english.resolve(text, format=format)
        if names is None:
            marked = frame.format(*("\0" * len(pronoun) for pronoun in pronouns.split("|")))
            assert [edit for edit in result.edits(min_confidence=0) if marked[edit.start] != "\0"] == []
        else:
            assert result.resolved == frame.format(*names.split("|"))


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        (
            "transcript",
            "Priya: I finished the budget last night.\nMarcus: Can you send it to me?\n"
            "Priya: Sure. I will send you the file after lunch, and we can review it.\n"
            "Lena: Marcus, you still owe me the slides.\nMarcus: I know. I'll do them tomorrow.\n"
            "Lena: I am away on Friday.",
            ["Marcus: Marcus knows. Marcus will do the slides tomorrow.\nLena: Lena is away on Friday."],
        ),
        (
            "webvtt",
            "WEBVTT\n\n1\n00:00:01.000 --> 00:00:04.000\n<v Priya>I finished the budget last night.\n\n"
            "2\n00:00:04.500 --> 00:00:06.000\n<v Marcus>Can you send it to me?\n\n"
            "3\n00:00:06.500 --> 00:00:09.000\n<v Priya>Sure. I will send you the file.\n",
            ["<v Marcus>Can Priya send the budget to Marcus?", "<v Priya>Sure. Priya will send Marcus the file."],
        ),
        (
            "transcript",
            "[09:01] <priya> i pushed the fix\n[09:02] <marcus> did you test it?\n[09:02] <priya> yes i ran my tests\n"
            "[09:03] <lena> @marcus can you review it? i am busy",
            ["<priya> priya pushed the fix", "? lena is busy"],
        ),
        (
            "transcript",
            "Omar Said  0:03\nI wrote the plan.\n\nJo Park  0:09\nI have read my copy.",
            ["0:03\nOmar Said wrote the plan.", "0:09\nJo Park has read Jo Park's copy."],
        ),
        (
            "webvtt",
            "1\n00:00:01,000 --> 00:00:02,000\nRuth: I sold the farm, and\n\n"
            "2\n00:00:02,000 --> 00:00:03,000\nI am glad.\n",
            ["Ruth: Ruth sold the farm, and", "\nRuth is glad."],
        ),
    ],
)
def test_a_label_names_its_speaker(english, format, text, expected):
    resolved = english.resolve(text, format=format, speaker_pronouns=True).resolved
    assert [part for part in expected if part not in resolved] == [], resolved


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("cp1252.txt", {"She said": "Mara Lopez said", "she’d": "Mara Lopez would"}),
        (
            "word.htm",
            {
                "She<": "Mara Lopez<",
                "she’d": "Mara Lopez would",
                "She h": "Mara Lopez h",
                "she p": "Mara Lopez p",
                "he would": "Tom Reed would",
            },
        ),
        ("expr.mdx", {}),
        ("jsx.mdx", {}),
        ("wikilink.md", {"she would": "Mara Lopez would", "She was": "Mara Lopez was", "he was": "Tom was"}),
        ("highlight.html", {"she won": "Mara Lopez won", "he lost": "Tom lost"}),
        ("unclosed.html", {"she won": "Mara won", "he lost": "Tom lost"}),
    ],
)
def test_a_file_changes_in_its_pronouns_alone(english, name, changes):
    saved = expected = (Path(__file__).parents[2] / "fixtures/documents" / name).read_bytes()
    for pronoun, replacement in changes.items():
        expected = expected.replace(pronoun.encode("cp1252"), replacement.encode("cp1252"))
    file = read_file(BytesIO(saved), name)
    assert file.encode(english.resolve(file.text, format=file.format).resolved) == expected


@pytest.mark.parametrize(
    ("name", "frame", "replacement"),
    [
        ("a.txt", "Renée Müller didn’t stay, and {} staff followed.", "Renée Müller’s"),
        ("a.htm", "<p>Ren&eacute;e Dvo&#345;ák left the café, and {} staff followed.", "Renée Dvo&#345;ák's"),
    ],
)
def test_a_name_is_spelt_in_the_encoding_of_its_file(english, name, frame, replacement):
    file = read_file(BytesIO(frame.format("her").encode("cp1252")), name)
    resolved = english.resolve(file.text, format=file.format).resolved
    assert file.encode(resolved) == frame.format(replacement).encode("cp1252")


def test_an_expression_is_no_name(english):
    text = "{user.name} said she would call."
    assert english.resolve(text, format="markdown", min_confidence=0).resolved == text


STORY = (
    "Zoë Finch found the official file on the first floor of the library, and she didn't hesitate for a moment. "
    '"It\'s mine," she told the astonished clerk. He gave her his pen.'
)
WRAPPED = textwrap.fill(STORY, 45)


@pytest.mark.parametrize(
    "text",
    [
        unicodedata.normalize("NFD", STORY),
        STORY.replace("hesitate", "hesi\xadtate").replace("library", "li\xadbrary"),
        STORY.replace("ffi", "ﬃ").replace("fi", "ﬁ").replace("fl", "ﬂ"),
        STORY.replace("'", "’").replace('"I', "“I").replace('"', "”"),
        STORY.replace("Finch", "Ｆｉｎｃｈ").replace(" the ", "\xa0the\u2009"),
        WRAPPED.replace("library", "li-\nbrary").replace("astonished", "aston\xad\nished"),
        textwrap.indent(WRAPPED, "> > "),
        WRAPPED.replace("\n", "\r\n\r\n"),
    ],
    ids=["decomposed", "soft hyphens", "ligatures", "curly", "wide", "split", "quoted", "double-spaced"],
)
def test_typography_changes_nothing_that_the_model_sees(english, text):
    cut = english.predictor._model.word_encoder.transformer.cut
    plain, untidy = read_text(STORY), read_text(text)
    assert (cut(untidy), untidy.sentence_bounds) == (cut(plain), plain.sentence_bounds)
    assert english.resolve(text).clusters == english.resolve(STORY).clusters != []


def test_capitals_get_their_usual_case(english):
    cut = english.predictor._model.word_encoder.transformer.cut
    text = "Then Sarah left NASA for London, and I didn't see her. She was glad."
    shouted = read_text(text.upper())
    assert cut(shouted) == cut(Document(shouted.sentences)) == cut(read_text(text))
    assert english.resolve(text.upper()).resolved.endswith(" SARAH WAS GLAD.")
    assert cut(read_text("We met Bill. THEN BILL LEFT THE ROOM.")) == cut(
        read_text("We met Bill. Then Bill left the room.")
    )


def test_given_sentences_get_headings_and_the_encoder_sees_them_as_in_training(english):
    sentences = [["Education"], ["Byron", "went", "to", "Harrow", "."], ["He", "hated", "it", "."]]
    result = english.resolve({"sentences": sentences})
    assert result.document.source.blocks == [Block(0, 1, "heading"), Block(1, 10, "section")]
    assert break_marks(result.document) == {}
    assert "Byron hated" in result.resolved
    assert with_headings(Document([["Good"], ["so", "we", "went"], ["Fine"], ["yes", "."]])).source.blocks is None
