import random
import string
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_ext.document import Document, Source, Span
from coref_ext.text import words
from coref_ext.text.sentences import LONGEST_SENTENCE
from coref_ext.text.tokenize import tokenize, tokenize_utterances, with_sentences

FAMILY = "👩\u200d👩\u200d👧"
AWKWARD = [
    *" \t\n\x00\x85\xa0\u2028\u3000\u200b\u200c\u200d\u200f\u202e\u2060\ufeff\ufe0f\u0301\xad\ud800\udfff.!?\"'’-([])",
    *[
        "\r\n",
        "\n\n",
        FAMILY,
        "🇳🇿",
        "她走了。",
        "שלום",
        "قال",
        "Zoë",
        "İ",
        "ß",
        "can't",
        "Dr.",
        "'s",
        "http://a.b/c",
        "1.",
    ],
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(st.characters(), max_size=4), max_size=25).map("".join)


def shown(document):
    return " | ".join(" ".join(sentence) for sentence in document.sentences)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She can't, and I won’t.", "She ca n't , and I wo n’t ."),
        ("SHE'S GONE", "SHE 'S GONE"),
        ("the twins' car and James's", "the twins ' car and James 's"),
        ("a well-known non-profit co-founder", "a well - known non-profit co-founder"),
        ("you’ve—you’ve", "you ’ve — you ’ve"),
        ("$2,000.50 (10%) at 6:30pm", "$ 2,000.50 ( 10 % ) at 6:30 pm"),
        (
            "See https://example.org/a-b?c=d, or mara@example.org.",
            "See https://example.org/a-b?c=d , or mara@example.org .",
        ),
        ("#topic @mara C++", "#topic @mara C++"),
        ("my id (below):", "my id ( below ) :"),
        ("I wanna, I cannot", "I wan na , I can not"),
        (f"Mara{FAMILY}👍🏽🇳🇿", f"Mara {FAMILY} 👍🏽 🇳🇿"),
        ("Zoe\u0308's co\xadoperation", "Zoe\u0308 's co\xadoperation"),
        ("\ufeffMara\u200bleft\xa0now\u200d", "Mara left now"),
        ("Mara said Tom saw her", "Mara said Tom saw her"),
    ],
)
def test_words(text, expected):
    assert tokenize(text).words == expected.split(" ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mara left. She ran! Why? Because.", "Mara left . | She ran ! | Why ? | Because ."),
        ("Mara left.She ran.", "Mara left . | She ran ."),
        ("mara left. she ran.", "mara left . | she ran ."),
        ('He said "Go." She went. "Fine."', 'He said " Go . " | She went . | " Fine . "'),
        ("“Why?” she asked. “Why?” Tom asked.", "“ Why ? ” she asked . | “ Why ? ” Tom asked ."),
        ("(He left.) She ran. [17] He fell.", "( He left . ) | She ran . [ 17 ] | He fell ."),
        ("Dr. Lee met J. R. Smith of the U.S. Army.", "Dr. Lee met J. R. Smith of the U.S. Army ."),
        ("She left the U.S. He stayed.", "She left the U.S. | He stayed ."),
        ("So did I. Mara won.", "So did I . | Mara won ."),
        ("See No. 5. He said no. Mara left.", "See No . 5 . | He said no . | Mara left ."),
        ("Well... maybe... She left.", "Well ... maybe ... | She left ."),
        ("A title\n\nMara left\r\n \r\nTom ran", "A title | Mara left | Tom ran"),
        ("She met\nMara at the\r\nStation.", "She met Mara at the Station ."),
        ("Bring:\n- tea\n- milk", "Bring : | - tea | - milk"),
        ("Steps:\n1. Boil it\n2. Drink it", "Steps : | 1 . Boil it | 2 . Drink it"),
        ("at the age of\n21. Then she left", "at the age of 21 . | Then she left"),
        ('She left.\n\n" Tom ran', 'She left . | " Tom ran'),
        ("Early life She was born in The Hague.", "Early life | She was born in The Hague ."),
        ("她走了。他来了。", "她走了 。 | 他来了 。"),
    ],
)
def test_sentences(text, expected):
    assert shown(tokenize(text)) == expected


@pytest.mark.parametrize(
    ("text", "sentences"),
    [("Hi", [["Hi"]]), ("Hi.", [["Hi", "."]]), ("", []), (" ", []), ("\u200b\n\ufe0f\u3164", [])],
)
def test_tiny_input(text, sentences):
    assert tokenize(text).sentences == sentences


@pytest.mark.parametrize("gap", ["  ", "\t", "\n", "\r\n", "\n\n", "\xa0", " \u200b "])
def test_whitespace_changes_no_word(gap):
    assert tokenize(f"Mara left.{gap}She ran.").sentences == [["Mara", "left", "."], ["She", "ran", "."]]


def test_offsets_do_not_drift():
    assert tokenize("Zoë 🙂 left.\n\nShe ran.").source.raw.offsets == [
        (0, 3),
        (4, 5),
        (6, 10),
        (10, 11),
        (13, 16),
        (17, 20),
        (20, 21),
    ]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(texts)
def test_offsets_slice_any_text(text):
    document = tokenize(text)
    assert document.source.raw.text == text
    assert [text[start:end] for start, end in document.source.raw.offsets] == document.words
    edges = [edge for offsets in document.source.raw.offsets for edge in offsets]
    assert edges == sorted(edges)
    assert all(document.sentences)
    for word in document.words:
        assert word.split() == [word]
        assert unicodedata.category(word[0]) not in ("Cc", "Cf")

    def printed(characters):
        fillers = "\u115f\u1160\u3164\uffa0"
        return [each for each in characters if unicodedata.category(each)[0] in "LNPS" and each not in fillers]

    assert printed("".join(document.words)) == printed(text)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(["Ann", "Bo", None]), texts), max_size=4))
def test_utterances_count_through_the_joined_text(pairs):
    document = tokenize_utterances(pairs)
    joined = "\n".join(text for _, text in pairs)
    assert document.source.raw.text == joined
    assert [joined[start:end] for start, end in document.source.raw.offsets] == document.words
    assert document.speakers == [speaker for speaker, text in pairs for _ in tokenize(text).words]


def test_each_utterance_starts_a_sentence():
    assert shown(tokenize_utterances([("Ann", "I think"), ("Bo", ""), ("Ann", "so do I")])) == "I think | so do I"


def test_sentences_are_found_only_where_none_are_marked():
    tokens = ['"', "Go", ".", '"', "Dr", ".", "Lee", "", "\u200b", "went", ".", '"', "Fine", ".", '"']
    given_whole = Document([tokens])
    assert with_sentences(given_whole) is given_whole
    found = with_sentences(Document([tokens], id="a", clusters=[[Span(4, 6)]], source=Source(has_sentences=False)))
    assert found.sentences == [tokens[:4], tokens[4:11], tokens[11:]]
    assert (found.id, found.clusters, found.source.has_sentences) == ("a", [[Span(4, 6)]], True)
    assert with_sentences(Document([[]], source=Source(has_sentences=False))).sentences == []


def test_a_new_speaker_starts_a_sentence_and_given_mentions_stay_whole():
    tokens = ["Go", "Yahoo", "!", "Japan", "why"]
    document = Document([tokens], speakers=["a"] * 4 + ["b"], mentions=[Span(1, 3)], source=Source(has_sentences=False))
    assert shown(with_sentences(document)) == "Go Yahoo ! Japan | why"


def test_text_without_stops_is_cut_at_commas():
    document = tokenize("one two three four five six, " * 200)
    assert max(map(len, document.sentences)) <= LONGEST_SENTENCE
    assert {sentence[-1] for sentence in document.sentences} == {","}


@pytest.mark.parametrize(("unit", "length"), [("a", 1_100_000), (".", 1_100_000), ("(", 50_000), ("a.'-1@:", 50_000)])
def test_spacy_is_given_only_short_runs(unit, length, monkeypatch):
    """Bounded work for each run is what keeps the time linear, and lifts spaCy's limit on length."""
    split, lengths = words._split, []
    monkeypatch.setattr(words, "_split", lambda run, language: lengths.append(len(run)) or split(run, language))
    text = unit * (length // len(unit))
    assert "".join(tokenize(text).words) == text
    assert max(lengths) == words.LONGEST_WORD


def new_words(seed, count):
    generator = random.Random(seed)
    return ["".join(generator.choices(string.ascii_lowercase, k=9)) for _ in range(count)]


def test_memory_levels_off_over_new_words(monkeypatch):
    monkeypatch.setattr(words, "_MOST_STRINGS", 3000)
    sizes = []
    for seed in range(40):
        tokenize(", ".join(new_words(seed, 200)))
        sizes.append(len(words._tokenizer().vocab.strings))
    assert max(sizes) < 3010
    assert words._split.cache_info().maxsize is not None


def test_threads_agree_while_the_tokenizer_is_renewed(monkeypatch):
    monkeypatch.setattr(words, "_MOST_STRINGS", 2000)
    batches = [new_words(seed, 200) for seed in range(100, 116)]
    with ThreadPoolExecutor(4) as pool:
        documents = list(pool.map(tokenize, (" ".join(f"({word})" for word in batch) for batch in batches)))
    assert [document.words for document in documents] == [
        [part for word in batch for part in ("(", word, ")")] for batch in batches
    ]


def test_tokenised_input_needs_no_spacy():
    script = (
        "import sys; from coref_ext.document import *; from coref_ext.rewriting.rewriter import rewrite;"
        "print(rewrite(Document([['Mara', 'said', 'she', 'won']]).with_source(has_sentences=False),"
        "[[Span(0, 0), Span(2, 2)]]));"
        "print({'spacy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Mara said Mara won\nset()\n"
