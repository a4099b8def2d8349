"""Speakers, quotations and people who were once merged, with the shipped model."""

import pytest

import coref_ext

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def english():
    return coref_ext.load("coref://english")


def meeting(*turns):
    return {"utterances": [{"speaker": speaker, "text": text} for speaker, text in turns]}


def named(result, *words):
    """The name of the entity of each mention that is one of `words`, in the text's order."""
    found = [(one.start, entity.name) for entity in result.entities for one in entity.mentions if one.text in words]
    return [name for _, name in sorted(found)]


@pytest.mark.parametrize(
    ("text", "words", "names"),
    [
        ("Hey Marta is a nurse, she works nights.", ["she"], ["Marta"]),
        ("Hi Dmitri is our new chef, he starts on Monday.", ["he"], ["Dmitri"]),
        ("Anna Berg emailed yesterday, she wants a refund.", ["Anna Berg", "she"], ["Anna Berg"] * 2),
        ("Petra Lind phoned today, she needs a new key.", ["Petra Lind", "she"], ["Petra Lind"] * 2),
        ("Victor Hale loves Marigold Finch. Marigold Finch trusts him.", ["him"], ["Victor Hale"]),
        ("Ivo Brandt hired Cass Delaney. Cass Delaney admires him.", ["him"], ["Ivo Brandt"]),
        ("Tom Reed called Sam Pike. Sam Pike shouted at him.", ["him"], ["Tom Reed"]),
        ("Chris Dunmore likes Helena. She likes Oscar. She ignores Chris.", ["She"], ["Helena"] * 2),
        ("Alex Marsh admires Greta. She admires Felix. She avoids Alex.", ["She"], ["Greta"] * 2),
        (
            "Garnet Homes, part of Kemp Group, took on Tilda Roe for its design team. "
            "Roe's ideas should let the independent builder open new branches.",
            ["its", "Roe's"],
            ["Garnet Homes", "Tilda Roe"],
        ),
        (
            "Kestrel Foods, part of Amble Group, hired Nina Voss for its sales team. Voss's plans should help.",
            ["its", "Voss's"],
            ["Kestrel Foods", "Nina Voss"],
        ),
        (
            "The chat app maker BlueJay Inc. has bought a speech firm named DataWren Labs for $40 million. "
            "BlueJay means to put DataWren's know-how to work in their apps.",
            ["BlueJay", "DataWren's"],
            ["BlueJay Inc.", "DataWren Labs"],
        ),
        (
            "The bank RedOak Inc. has bought a startup named PayFinch Labs. "
            "RedOak wants to use PayFinch's software in its branches.",
            ["RedOak", "PayFinch's"],
            ["RedOak Inc.", "PayFinch Labs"],
        ),
        ("At Quillon Labs, we test soil. Our reports take two days.", ["we", "Our"], ["Quillon Labs"] * 2),
        ("Here at Norvane we build boats. Our yard is in Cork.", ["we", "Our"], ["Norvane"] * 2),
        (
            "John Hale is a baker. Hale opens his shop at six. Mary Hale is a judge. Hale gave her verdict on Monday.",
            ["Hale"],
            ["John Hale", "Mary Hale"],
        ),
        (
            "Jordan is a country in Asia. It borders Iraq. Michael Jordan never played there. He played in Chicago.",
            ["It", "He"],
            ["Jordan", "Michael Jordan"],
        ),
        ("Jo Tanaka said they would bring their laptop.", ["they", "their"], ["Jo Tanaka"] * 2),
        (
            "Alex Moor said he was tired. That was ten years ago. Today Alex Moor says she has never been happier.",
            ["he", "she"],
            ["Alex Moor"] * 2,
        ),
        (
            "Miss Lowe, now Mrs. Hale, lives in York. Mrs. Hale keeps bees. Miss Lowe had never liked honey.",
            ["Mrs. Hale"],
            ["Miss Lowe"] * 2,
        ),
    ],
)
def test_people_are_kept_apart_and_whole(english, text, words, names):
    assert named(english.resolve(text), *words) == names


@pytest.mark.parametrize(
    ("text", "speakers", "says_i"),
    [
        ('"I will drive," Owen said. "I will walk," Nora replied.', "Owen Nora", "Owen Nora"),
        ("'I shall stay,' said Edith. 'I shall go,' said Walter.", "Edith Walter", "Edith Walter"),
        (
            '"I will sell the farm," said Ruth. "You will not," said Caleb. "I love it." Ruth sighed. "I know you do."',
            "Ruth Caleb Caleb Ruth",
            "Ruth Caleb Ruth",
        ),
        (
            "“I can cook,” Ben said.\n\n“I can’t,” said Ada.\n\n“Then I will teach you.”\n\n“I would like that.”",
            "Ben Ada Ben Ada",
            "Ben Ada Ben Ada",
        ),
        ('Hugo turned to Lise and said, "I lost my\nhat."\n\n"I found it," she answered.', "Hugo Lise", "Hugo Lise"),
        (
            '"I went north," said Abel. "It was cold.\n\n"Then I went south."\n\n"I doubt it," said Dora.',
            "Abel Abel Abel Dora",
            "Abel Abel Dora",
        ),
        ('"We will appeal," Finch, the mayor, said. "I am confident."', "Finch Finch", "Finch"),
        (
            'I found Marsh outside.\n\n"You are late, Quill," said Marsh.\n\n"I missed my train," I said.',
            "Marsh Quill",
            "Quill Quill Quill",
        ),
    ],
)
def test_quotations_have_speakers(english, text, speakers, says_i):
    result = english.resolve(text)
    assert [quotation["speaker"] for quotation in result.to_json()["quotations"]] == speakers.split()
    assert named(result, "I") == says_i.split()


BUDGET = [
    ("Priya", "I finished the budget last night."),
    ("Marcus", "Can you send it to me?"),
    ("Priya", "Sure. I will send you the file after lunch, and we can review it."),
    ("Lena", "Marcus, you still owe me the slides."),
    ("Marcus", "I know. I'll do them tomorrow."),
    ("Lena", "I am away on Friday."),
]
SUBTITLES = "WEBVTT\n" + "".join(
    f"\n{number}\n00:00:0{number}.000 --> 00:00:0{number}.900\n<v {speaker}>{text}\n"
    for number, (speaker, text) in enumerate([*BUDGET[:2], ("Priya", "Sure. I will send you the file.")], start=1)
)
CHAT = """[09:01] <priya> i pushed the fix
[09:02] <marcus> did you test it?
[09:02] <priya> yes i ran my tests
[09:03] <lena> @marcus can you review it? i am busy"""


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        (
            meeting(
                ("Priya", "I will book the room."), ("Marcus", "I will write the agenda, and I will send you my notes.")
            ),
            ["Priya will book the room.\nMarcus will write the agenda, and Marcus will send Priya Marcus's notes."],
        ),
        (meeting(*BUDGET), ["Priya finished", "Priya will send", "Lena the slides", "Lena is away"]),
        (
            {"text": "\n".join(map(": ".join, BUDGET)), "format": "transcript"},
            ["Marcus: Marcus knows. Marcus will do the slides tomorrow.\nLena: Lena is away on Friday."],
        ),
        ({"text": SUBTITLES, "format": "webvtt"}, ["Can Priya send the budget to Marcus?", "Priya will send Marcus"]),
        ({"text": CHAT, "format": "transcript"}, ["lena is busy"]),
        (meeting(("Eric", "Thank you, Judge Moss. I represent the tenant, and I will be brief.")), ["Eric represents"]),
        (
            meeting(("Eric", "Judge Moss, and may it please the court. I represent the tenant, and I will be brief.")),
            ["Eric represents the tenant"],
        ),
        (meeting(("Dana", "Good morning, Dr. Ito. I need your help.")), ["Dana needs Dr. Ito's help"]),
        (meeting(("Priya", "Hello, I run the data team and I like my job.")), ["Hello, Priya runs the data team"]),
        (meeting(("Noor", "Hi, I keep the accounts.")), ["Hi, Noor keeps the accounts"]),
        (
            meeting(
                ("Priya", "Thanks, Marcus. Do you have the numbers?"),
                ("Marcus", "I do. I think I'm done, but I haven't checked and don't trust them."),
                ("Priya", "Are you sure? You know, you said that last week."),
            ),
            ["Does Marcus have", "Marcus hasn't checked and doesn't trust"],
        ),
        (meeting(("Kim", 'Tom said, "I will wait," so I stayed.')), ['"Tom will wait," so Kim stayed']),
        (meeting(("Ana Ruiz", "I wrote the draft."), ("Bo", "Ana sent it. She is fast.")), ["Ana Ruiz is fast"]),
    ],
)
def test_given_speakers_name_their_pronouns(english, line, parts):
    resolved = english.resolve(line).rewrite(speaker_pronouns=True)
    assert [part for part in parts if part not in resolved] == [], resolved


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("Tomas met Lena at the station. They took a taxi.", "Tomas and Lena took a taxi."),
        ("Ines married Paulo in May. They moved to Porto.", "Ines and Paulo moved to Porto."),
        ("Anna called Tom. Then they went out.", "Then Anna and Tom went out."),
    ],
)
def test_they_may_name_two_people_and_join_no_cluster(english, text, resolved):
    result = english.resolve(text)
    assert result.resolved.endswith(resolved)
    assert result.clusters == []


def test_they_is_not_two_people_where_something_else_is_plural(english):
    assert not english.resolve("Ruth met Caleb under the apple trees. They were in bloom.").grouping.plurals


def test_characters_on_a_line(english):
    cast = [
        {"name": "Elizabeth Bennet", "aliases": ["Lizzy"]},
        {"name": "Jane Bennet", "aliases": ["Miss Bennet"]},
        {"name": "Dr. Grey", "aliases": ["the doctor"]},
    ]
    text = "Lizzy laughed. Miss Bennet rose, and Elizabeth left. The doctor followed, for he liked Lizzy. Jane stayed."
    result = english.resolve({"text": text, "characters": cast})
    assert {entity.name: [one.text for one in entity.mentions] for entity in result.entities} == {
        "Elizabeth Bennet": ["Lizzy", "Elizabeth", "Lizzy"],
        "Jane Bennet": ["Miss Bennet", "Jane"],
        "Dr. Grey": ["The doctor", "he"],
    }
