from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

from coref_ext.dataset_readers.loader import CorefLoader, Corpus
from coref_ext.dataset_readers.partial_labels import KnownPair, known_pairs
from coref_ext.dataset_readers.passage import Passage
from coref_ext.dataset_readers.reader import CorefReader
from coref_ext.dataset_readers.variations.typography import Heading
from coref_ext.dataset_readers.variations.variation import Variation
from coref_ext.document import Annotation, Document, Labels, Parse, SoftLabel, Span
from tests.support import DOCUMENTS, TRAIN

ANNA = Document(
    [["Anna", "Berg", "wrote", "to", "Tom", "Hale", "."], ["She", "wants", "her", "money", ",", "he", "said", "."]],
    clusters=[[Span(0, 1), Span(7, 7), Span(9, 9)], [Span(4, 5), Span(12, 12)]],
    labels=Labels(annotations={Span(0, 1): Annotation("person", 0), Span(9, 10): Annotation("object", 10)}),
)


class Always(Random):
    """Takes every chance, and the first of every choice."""

    def random(self):
        return 0.0

    def choice(self, options):
        return options[0]

    def sample(self, options, k):
        return list(options)[:k]


def varied(name, document=ANNA, chance=None, **labels):
    variation = Variation.from_params(Params({"type": name}))
    variation.learn([ANNA])
    return variation(Passage(document, **labels), chance or Always())


def marked(document):
    """The text, with each mention's entity after it and a bar between sentences."""
    words = list(document.words)
    for number, cluster in enumerate(document.clusters):
        for first, last in cluster:
            words[first], words[last] = f"[{words[first]}", words[last] if first < last else f"[{words[last]}"
            words[last] += f"]{number}"
    bounds = document.sentence_bounds
    return " | ".join(" ".join(words[start:stop]) for start, stop in pairwise(bounds))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("comma_splices", "[Anna Berg]0 wrote to [Tom Hale]1 , [she]0 wants [her]0 money , [he]1 said ."),
        ("lower_case", "[anna berg]0 wrote to [tom hale]1 . | [she]0 wants [her]0 money , [he]1 said ."),
        ("upper_case", "[ANNA BERG]0 WROTE TO [TOM HALE]1 . | [SHE]0 WANTS [HER]0 MONEY , [HE]1 SAID ."),
        ("unpunctuated", "[anna berg]0 wrote to [tom hale]1 [she]0 wants [her]0 money [he]1 said"),
        ("heading", "Introduction | [Anna Berg]0 wrote to [Tom Hale]1 . | [She]0 wants [her]0 money , [he]1 said ."),
        ("genders", "[Tom Berg]0 wrote to [Anna Hale]1 . | [He]0 wants [his]0 money , [she]1 said ."),
        ("occupations", "[Accountant]0 wrote to [administrator]1 . | [She]0 wants [her]0 money , [he]1 said ."),
    ],
)
def test_each_variation_carries_the_clusters_along(name, expected):
    assert [marked(one.document) for one in varied(name)] == [expected]


@pytest.mark.parametrize(
    ("text", "tags", "expected"),
    [
        ("gave her flowers", "VBD PRP NNS", "him"),
        ("sold her flowers", "VBD PRP$ NNS", "his"),
        ("sold her flowers", None, "his"),
        ("gave her the flowers", None, "him"),
        ("saw her", None, "him"),
    ],
)
def test_her_becomes_him_or_his_by_its_tag_or_else_by_the_next_word(text, tags, expected):
    parse = tags and Parse(tags.split(), [-1, 0, 0], ["root", "dep", "dep"])
    (passage,) = varied("genders", Document([text.split()], clusters=[], labels=Labels(parse=parse)))
    assert passage.document.words[1] == expected


def test_a_heading_drops_the_parse_whose_words_it_would_shift():
    parsed = Document([["Mara", "won"]]).with_labels(parse=Parse(["NNP", "VBD"], [1, -1], ["nsubj", "root"]))
    (varied,) = Heading()(Passage(parsed), Random(0))
    assert varied.document.labels.parse is None


def test_short_texts_keep_only_their_own_mentions():
    assert [marked(one.document) for one in varied("short")] == [
        "[Anna Berg]0 wrote to [Tom Hale]1 .",
        "[She]0 wants [her]0 money , [he]1 said .",
    ]


def test_another_name_is_of_the_same_gender():
    other = replace(ANNA, sentences=[["Ines", *ANNA.sentences[0][1:4], "Omar", "Hale", "."], ANNA.sentences[1]])
    assert varied("names", other)[0].document.words == ANNA.words


@pytest.mark.parametrize(
    ("surname", "expected"),
    [
        ("Hale", "Accountant met administrator , and accountant said she won"),
        ("Berg", "Anna Berg met Ines Berg , and Berg said she won"),  # which Berg is the third?
    ],
)
def test_a_pronouns_candidates_become_occupations_wherever_they_are_named(surname, expected):
    document = Document([f"Anna Berg met Ines {surname} , and Berg said she won".split()])
    pairs = [KnownPair(Span(9, 9), Span(0, 1), True), KnownPair(Span(9, 9), Span(3, 4), False)]
    [one] = varied("occupations", document, known_pairs=pairs)
    assert " ".join(one.document.words) == expected
    assert [one.document.text_of(pair.pronoun) for pair in one.known_pairs] == ["she", "she"]


@pytest.mark.parametrize("name", ["unpunctuated", "heading", "occupations", "comma_splices"])
def test_types_probabilities_and_pairs_stay_on_their_words(name):
    money = SoftLabel(2, 0.1, referring=0.9, type="object")
    [one] = varied(name, ANNA.with_labels(soft_labels={Span(9, 10): money}), known_pairs=list(known_pairs(ANNA)))
    new = one.document
    assert {new.text_of(span): judged for span, judged in new.labels.soft_labels.items()} == {"her money": money}
    [(span, annotation)] = [(span, one) for span, one in new.labels.annotations.items() if one.type == "object"]
    assert new.text_of(span) == "her money"
    assert annotation.head in (None, span.last)
    assert sorted(one.known_pairs) == sorted(known_pairs(new))


@pytest.mark.parametrize("name", Variation.list_available())
def test_no_span_leaves_its_text_and_no_cached_window_is_claimed(name):
    for seed, document in enumerate([*DOCUMENTS, Document([["."]], clusters=[[Span(0, 0)]])] * 5):
        for one in varied(name, document, Random(seed), cut_from=(document, 0)):
            spans = [span for cluster in one.document.clusters for span in cluster]
            assert all(0 <= first <= last < len(one.document.words) for first, last in spans)
            assert len(set(spans)) == len(spans)
            assert one.cut_from is None or one.document.words == document.words


def epoch(loader):
    return [passage.document for batch in loader for passage in batch["passages"]]


def test_a_corpus_has_its_own_share_of_varied_windows():
    upper = [Variation.from_params(Params({"type": "upper_case"}))]
    loader = CorefLoader(CorefReader(), {"a": TRAIN, "b": TRAIN}, variations=upper, corpora={"b": Corpus(varied=0)})
    assert ["".join(one.words).isupper() for one in epoch(loader)] == [True] * 4 + [False] * 4


def test_epochs_take_turns_at_a_share_of_a_corpus():
    loader = CorefLoader(CorefReader(), {"a": TRAIN}, corpora={"a": Corpus(share=0.5)})
    first, second, third = ([one.id for one in epoch(loader)] for _ in range(3))
    assert len(loader) == len(first) == 2
    assert sorted(first + second) == sorted(one.id for one in DOCUMENTS)
    assert third == first


def test_texts_with_a_per_batch_join_the_other_batches_in_turn():
    loader = CorefLoader(CorefReader(), {"a": TRAIN, "b": TRAIN}, corpora={"b": Corpus(per_batch=3)})
    batches = [[one.document.id for one in batch["passages"]] for batch in loader]
    ids = [one.id for one in DOCUMENTS]
    assert [batch[0] for batch in batches] == ids
    assert [len(set(batch[1:])) for batch in batches] == [3] * len(loader)
    assert sorted(id for batch in batches for id in batch[1:]) == sorted(ids * 3)


def test_mistakes_in_the_config():
    with pytest.raises(ConfigurationError, match="and there is none"):
        CorefLoader(CorefReader(), {"a": TRAIN}, corpora={"a": Corpus(per_batch=1)})
    with pytest.raises(ConfigurationError, match="and not both"):
        Corpus(share=0.5, per_batch=1)
    with pytest.raises(ConfigurationError, match=r"corpora names \['b'\]"):
        CorefLoader(CorefReader(), {"a": TRAIN}, corpora={"b": Corpus()})
    with pytest.raises(ConfigurationError, match="share must be above 0"):
        Corpus(share=0)
    with pytest.raises(ConfigurationError, match="from 0 to 1, not 30"):
        Variation.from_params(Params({"type": "short", "probability": 30}))
