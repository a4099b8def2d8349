"""The committed weights: what they are, and what users have reported other tools getting wrong."""

import json
import random
from itertools import product

import pytest
from allennlp.common import Params
from allennlp.data import Vocabulary

import coref_ext
from coref_ext.errors import CorefError
from coref_ext.evaluation.metrics import Tally
from coref_ext.resources import read_data
from coref_ext.resources.shipped import MODELS
from tests.support import ROOT

NAMES = ["english", "english-fast", "english-large", "multilingual"]
MADE = {"runs/constructed.tsv", "runs/pronouns.jsonl", "runs/passages.jsonl"}  # recipes/ gives their sources
F1_FLOORS = {"english": 0.72, "english-fast": 0.70}  # a point and a half under theirs, which rounding moves
# `english-fast` finds these links, but just under the default confidence.
EVEN_ODDS = ("Mara said Tom saw her", "Zoë 🙂 left.\n\nShe ran.")


def test_the_models_leave_room_in_a_wheel_of_95_mb():
    assert sum(path.stat().st_size for name in NAMES for path in (MODELS / name).rglob("*")) <= 85_000_000


def test_englishs_first_run_reads_nothing_that_its_last_does_not():
    first = Params.from_file(ROOT / "recipes/english-head.jsonnet").as_dict(quiet=True)["train_data_path"]
    assert first.items() <= json.loads((MODELS / "english/config.json").read_text())["train_data_path"].items()


@pytest.mark.parametrize(
    ("name", "corpora"),
    [
        ("english", "ontogum-typed/train-commercial gap/train litbank/0/train-other-novels"),
        ("english-fast", "ontogum-typed/train-commercial gap/train litbank/0/train-other-novels"),
        ("english-large", "ontogum-typed/train-commercial gap/train"),
        ("multilingual", "gum-corefud/train-commercial narc-bokmaal/train narc-nynorsk/train fr-litbank/train"),
    ],
)
def test_the_last_runs_read_only_text_for_commercial_use(name, corpora):
    data = json.loads((MODELS / name / "config.json").read_text())["train_data_path"]
    assert set(data.values()) - MADE == {f"coref://{corpus}" for corpus in corpora.split()}


@pytest.mark.parametrize("name", NAMES)
def test_only_the_weights_are_large(name):
    large = {path.name for path in (MODELS / name).rglob("*") if path.stat().st_size > 10**6}
    assert large == {"weights.safetensors", *["tokenizer.json.gz"] * (name == "multilingual")}  # of 250,000 pieces


def test_a_misspelt_name():
    with pytest.raises(CorefError, match="did you mean 'coref://english-fast'"):
        coref_ext.load("coref://english_fast")


@pytest.fixture(scope="module", params=list(F1_FLOORS))
def shipped(request):
    return coref_ext.load(f"coref://{request.param}")


@pytest.mark.slow
def test_loading_writes_nothing_in_the_package(monkeypatch):
    monkeypatch.setattr("filelock.FileLock", lambda path, **_: pytest.fail(f"{path} was locked"))
    assert Vocabulary.from_files(MODELS / "english/vocabulary").get_token_index("news", "genres") > 1


def entities(result):
    return [[mention.text for mention in entity.mentions] for entity in result.entities]


@pytest.mark.slow
def test_f1_on_a_few_dev_documents(shipped, corpora, request):
    documents = list(read_data("coref://ontogum/dev"))[2::7]
    pairs = zip(documents, shipped.resolve_all(documents), strict=True)
    f1 = Tally.total(Tally.of(key.clusters, found.clusters) for key, found in pairs).conll_f1
    assert f1 > F1_FLOORS[request.node.callspec.id]


@pytest.mark.slow
def test_the_readmes_example(shipped):
    result = shipped.resolve("Mara said she won the race. Tom saw her finish it.")
    assert result.clusters == [[(0, 0), (2, 2), (9, 9)], [(4, 5), (11, 11)]]
    assert result.resolved == "Mara said Mara won the race. Tom saw Mara finish the race."


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("The twins sold their car.", "The twins sold the twins' car."),
        ("Omar called his sister. She answered.", "Omar called Omar's sister. Omar's sister answered."),
        ("Mara said Tom saw her", "Mara said Tom saw Mara"),
        ("Mara left.  She ran.", "Mara left.  Mara ran."),
        ("Zoë 🙂 left.\n\nShe ran.", "Zoë 🙂 left.\n\nZoë ran."),
    ],
)
@pytest.mark.slow
def test_rewriting(shipped, text, resolved, request):
    is_doubted = request.node.callspec.params["shipped"] == "english-fast" and text in EVEN_ODDS
    assert shipped.resolve(text, **{"min_confidence": 0.4} if is_doubted else {}).resolved == resolved


@pytest.mark.slow
def test_a_pronoun_before_its_name(shipped):
    assert shipped.resolve("Before she left, Mara ate.").resolved == "Before Mara left, Mara ate."


@pytest.mark.slow
def test_tiny_input_has_no_clusters(shipped):
    assert [result.clusters for result in shipped.resolve_all(["Hi", "Hi.", "", " "])] == [[]] * 4


@pytest.mark.slow
def test_two_speakers_who_say_i_are_two_entities(shipped):
    said = [{"speaker": "Ines", "text": "I like my tea."}, {"speaker": "Tom", "text": "I like my coffee."}]
    assert entities(shipped.resolve({"utterances": said})) == [["I", "my"], ["I", "my"]]
    alone = [line | {"speaker": "Ines"} for line in said]
    assert entities(shipped.resolve({"utterances": alone})) == [["I", "my", "I", "my"]]


@pytest.mark.slow
def test_only_given_mentions_are_clustered_and_each_link_has_a_probability(shipped):
    words = ["Mara", "said", "she", "won", ".", "Tom", "said", "he", "saw", "her", "."]
    result = shipped.resolve({"tokens": words, "mentions": [[0, 0], [2, 2], [5, 5]]})
    assert entities(result) == [["Mara", "she"]]
    assert all(0.5 < confidence <= 1 for confidence in result.confidences[0])


@pytest.mark.slow
def test_two_people_over_five_encoder_windows_are_two_entities(shipped):
    chance = random.Random(0)
    deeds = ["baked bread", "painted a fence", "wrote letters", "went fishing", "sold apples", "mended nets"]
    deeds += ["read poems", "planted beans"]
    moods = ["was tired", "felt proud", "slept well", "sang loudly", "ate little", "stayed up late"]
    days = product(range(1, 81), [("Mara", "she"), ("Tom", "he")])
    story = (f"On day {day}, {who} {chance.choice(deeds)}, and {it} {chance.choice(moods)}." for day, (who, it) in days)
    result = shipped.resolve(" ".join(story))
    assert len(shipped.predictor._model.word_encoder.transformer.cut(result.document)) >= 5
    people = [entity for entity in entities(result) if {"Mara", "she", "Tom", "he"} & set(entity)]
    assert people == [["Mara", "she"] * 80, ["Tom", "he"] * 80]


@pytest.fixture(scope="module")
def large():
    return coref_ext.load("coref://english-large")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Before she left, Mara ate.", [["she", "Mara"]]),
        ("Chris Dunmore called Helena. She called Oscar.", [["Helena", "She"]]),
    ],
)
@pytest.mark.slow
def test_the_large_model_links_a_pronoun_to_a_later_name_or_an_object(large, text, expected):
    assert entities(large.resolve(text)) == expected


@pytest.mark.parametrize("name", ["english", "english-fast", "english-large"])
@pytest.mark.slow
def test_the_english_models_give_types_and_singletons(name, large):
    model = large if name == "english-large" else coref_ext.load(f"coref://{name}")
    text = "Mara flew to Lisbon on Monday. She works for Siemens, and it paid for the ticket."
    assert [entity.type for entity in model.resolve(text).entities] == ["person", "organization"]
    types = {entity.mentions[0].text: entity.type for entity in model.resolve(text, singletons=True).entities}
    assert (types["Lisbon"], types["Monday"]) == ("place", "time")


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("Tomas met Lena at the station. They took a taxi.", "Tomas and Lena took a taxi."),
        ("Boeing hired Lena in May. They sell planes.", "Boeing sells planes."),
    ],
)
@pytest.mark.slow
def test_types_tell_two_people_from_a_firm_and_a_person(large, text, ending):
    assert large.resolve(text, min_confidence=0).resolved[-len(ending) :] == ending


@pytest.fixture(scope="module")
def multilingual():
    return coref_ext.load("coref://multilingual")


@pytest.mark.parametrize(
    ("language", "text", "pair"),
    [
        ("nb", "Kari kjøpte en bil i går. Hun er fornøyd med den.", {"Kari", "Hun"}),
        ("fr", "Marie a vendu sa maison à Paul. Il est content.", {"Paul", "Il"}),
        ("de", "Der Arzt besuchte Anna. Sie war krank.", {"Anna", "Sie"}),
    ],
)
@pytest.mark.slow
def test_the_multilingual_model_links_pronouns(multilingual, language, text, pair):
    assert pair in map(set, entities(multilingual.resolve({"text": text, "language": language})))


@pytest.mark.parametrize("name", ["english", "english-fast", "english-large"])
@pytest.mark.slow
def test_a_texts_first_word_is_no_part_of_the_name_after_it(name, large):
    model = large if name == "english-large" else coref_ext.load(f"coref://{name}")
    texts = [f"{word} Brigid rang the shop, she was upset." for word in ("When", "Yesterday", "After", "But", "Later")]
    assert [entities(result) for result in model.resolve_all(texts)] == [[["Brigid", "she"]]] * len(texts)
