"""Chats, captions and mail through the default model."""

import pytest

import coref_ext
from coref_ext.markup.files import format_of
from tests.support import FIXTURES

pytestmark = pytest.mark.slow

SPOKE = "Priya Shah spoke to Marcus"


@pytest.fixture(scope="module")
def english():
    return coref_ext.load(cuda_device=-1)


def resolve(english, name):
    text = (FIXTURES / "documents" / name).read_text(encoding="utf-8")
    return english.resolve(text, format="markdown" if name.endswith(".md") else format_of(text), speaker_pronouns=True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("teams-guest.txt", ["Priya Shah wrote", "(Guest)   0:09\nLena Ortiz will pay", "Tom Reed agrees"]),
        ("teams-old.txt", [SPOKE, "Lena Ortiz will thank"]),
        ("zoom-org.vtt", ["Priya Shah finished", "Tom Reed | Acme: Tom Reed will pay"]),
        ("zoom-cc.txt", [SPOKE, "Lena Ortiz will thank", "Priya Shah needs"]),
        ("zoom-chat.txt", [SPOKE, "(she/her) to Everyone:\n\tLena Ortiz will thank", "Priya Shah needs"]),
        ("whatsapp.txt", [SPOKE, "+44 7700 900123 will thank", "Mum ❤️: Mum needs", "Tom has"]),
        ("slack.txt", [SPOKE, "Lena Ortiz will thank"]),
        ("outlook.txt", ["Cc: Benning, Carl T.\nSubject: RE", "Ingrid Haas asked", "figures with Carl."]),
        ("call.md", ["Helen Voss expects", "Raj Patel agrees"]),
        ("meet.vtt", ["Ilse Brandt sent", "Kofi Mensah read", "Kofi Mensah liked"]),
        ("episode.md", ["Noor Haddad opened", "Felix Aune remembers", "Felix Aune bought", "Noor Haddad sold"]),
        ("unnumbered.srt", ["Hedda took the bus."]),
    ],
)
def test_each_turn_has_its_own_speaker(english, name, expected):
    resolved = resolve(english, name).resolved
    assert [part for part in expected if part not in resolved] == [], resolved


def test_turns_that_are_read_as_prose_share_no_i(english):
    text = "Priya: I wrote the report.\nTom (Guest): I will pay.\nLena: I agree."
    resolved = english.resolve(text, format="text", speaker_pronouns=True).resolved
    assert "Priya will" not in resolved and "Priya agrees" not in resolved


def test_rolling_captions_are_read_once_and_stay_consistent(english):
    result = resolve(english, "rolling.vtt")
    assert result.document.words.count("bakery") == 1
    expected = result.document.source.raw.text.replace(" she", " Brigid").replace(" her", " Brigid's")
    assert result.rewrite(min_confidence=0) == expected


@pytest.mark.parametrize(
    ("text", "kept", "changed"),
    [
        ("Priya: I wrote the report.\nTom said: I will pay.\nLena: I agree.", "I will pay", "Lena agrees"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\n<v Priya>I won.</v>\nI will pay.", "I will pay", "Priya won"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\n- I am Tom Reed.\n- I will pay.", "I will pay", ""),
        ("Me: I will pay.\nLena: I agree.\nMe: Good.", "I will pay", "Lena agrees"),
        ("I will pay.\n\nOn 4 Mar 2019, Lena Ortiz wrote:\n> I sent the bill.", "I will pay", "Lena Ortiz sent"),
        ("My name is Tom Reed, and I got the bill.\n\n> I will pay.\n\nI thank you.", "I will pay", "Tom Reed thanks"),
    ],
)
def test_where_the_speaker_is_in_doubt_i_stays(english, text, kept, changed):
    result = english.resolve(text, format=format_of(text), speaker_pronouns=True, min_confidence=0)
    assert kept in result.resolved and changed in result.resolved, result.resolved
