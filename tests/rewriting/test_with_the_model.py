"""The shipped model with the default options, on inputs that once went wrong and on others of their kind."""

import pytest

import coref_ext

pytestmark = pytest.mark.slow


def said(*turns):
    return {"utterances": [dict(zip(("speaker", "text"), turn.split(": ", 1), strict=True)) for turn in turns]}


@pytest.fixture(scope="module")
def english():
    return coref_ext.load("coref://english", cuda_device=-1, precision="float32")  # the same on every CPU


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("Norvane Inc. lost its licence. The state fined it.", "The state fined Norvane Inc."),
        ("Tom Hale Jr. lost his licence. The state fined him.", "The state fined Tom Hale Jr."),
        ("Hey Marta is a nurse, she works nights.", "nurse, Marta works nights."),
        ("Hi Owen is our driver, he starts at six.", "driver, Owen starts at six."),
        ("Tomas met Lena at the station. They took a taxi.", "Tomas and Lena took a taxi."),
        (
            "CHAPTER II\n\nMr. Hale was a native of Leeds. He had bought the mill in his youth.",
            "Mr. Hale had bought the mill in Mr. Hale's youth.",
        ),
        ("Nora Quill\nQuill was born in Cork. She moved to Leeds in 1990.", "Nora Quill moved to Leeds in 1990."),
    ],
)
def test_rewritten(english, text, ending):
    assert english.resolve(text).resolved[-len(ending) :] == ending


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        (
            "Methods that change the list are slow. Avoid calling them in a loop.",
            "Avoid calling methods that change the list in a loop.",
        ),
        ("Files that fail the check are moved. Delete them later.", "Delete files that fail the check later."),
    ],
)
def test_a_name_keeps_its_restrictive_clause(english, text, ending):
    """The model finds these links, but with less than the default confidence."""
    assert english.resolve(text).rewrite(min_confidence=0.3)[-len(ending) :] == ending


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("Anna Berg emailed yesterday, she wants a refund.", ["Anna Berg", "she"]),
        ("Maria Lopez wrote on Monday, she is moving house.", ["Maria Lopez", "she"]),
        ("Victor Hale loves Marigold Finch. Marigold Finch trusts him.", ["Victor Hale", "him"]),
        ("Chris Dunmore likes Helena. She likes Oscar. She ignores Chris.", ["Helena", "She", "She"]),
        (
            "Librarian adds books. He removes old titles. Cashier prints receipt. He also counts money.",
            ["Cashier", "He"],
        ),
        ("Tailors line their coats so that nobody can tear them.", ["their coats", "them"]),
        ("At Quillon Labs, we test soil. Our reports take two days.", ["Quillon Labs", "we", "Our"]),
    ],
)
def test_an_entity_is_found(english, text, mentions):
    assert mentions in [[one.text for one in entity.mentions] for entity in english.resolve(text).entities]


def test_a_doubtful_singular_they_is_not_replaced(english):
    text = "Sam Okoye is a designer. They live in Leeds, and their studio is by the canal."
    assert english.resolve(text).resolved == text


@pytest.mark.parametrize(
    "text",
    [
        "Every employee must renew their badge. No student may bring his phone.",
        "If any of the files are missing, they are skipped.",
        "No files are owned by this group. What good are they?",
        "Each driver checks her own van. Nobody in the depot lends his keys.",
        "None of the tests failed, so they were not run again.",
        "Neither twin finished his homework.",
    ],
)
def test_a_bound_pronoun_stays(english, text):
    assert english.resolve(text).rewrite(min_confidence=0) == text


@pytest.mark.parametrize(
    "text",
    [
        'Ada Byrne resigned on Monday. "She was the best of us," said Tom Reyes.',
        "Ivo Marsh retired in June. “We will miss him,” said Ann Lee.",
    ],
)
def test_a_quotation_can_be_kept(english, text):
    result = english.resolve(text)
    assert result.rewrite(keep_quotations=True) == text != result.resolved


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            said("Priya: I will book the room.", "Marcus: I will write the agenda, and I will send you my notes."),
            "Priya will book the room.\nMarcus will write the agenda, and Marcus will send Priya Marcus's notes.",
        ),
        (said("Eric: Thank you, Judge Moss. I represent the tenant, and I will be brief."), "Eric represents the"),
        (said("Eric: Judge Moss, and may it please the court. I represent the tenant."), "Eric represents the tenant"),
        (
            said("Priya: Hello, I run the data team and I like my job."),
            "Hello, Priya runs the data team and Priya likes",
        ),
        (said("Ann (host): Hi, I teach maths and write books."), "Hi, Ann teaches maths and writes books."),
        (
            said(
                "Priya: Thanks, Marcus. Do you have the numbers?",
                "Marcus: I do. I think I'm done, but I haven't checked and don't trust them.",
                "Priya: Are you sure? You know, you said that last week.",
            ),
            "Does Marcus have the numbers?\nMarcus does. Marcus thinks Marcus is done, but Marcus hasn't checked and "
            "doesn't trust the numbers.\nIs Marcus sure? You know, Marcus said",
        ),
        (said("Lena: I'm away on Friday and don't read mail."), "Lena is away on Friday and doesn't read mail."),
        ('"I will drive," Owen said. "I will walk," Nora replied.', '"Owen will drive," Owen said. "Nora will walk,"'),
    ],
)
def test_speakers_are_named(english, line, expected):
    assert expected in english.resolve(line, speaker_pronouns=True).resolved
