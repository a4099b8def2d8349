"""The consistent builder on links that the tests write, so that no model's opinion is involved."""

import random
from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from coref_ext.decoding import ROOT
from coref_ext.decoding.clusters import AntecedentTree
from coref_ext.document import NO_HEAD, CastMember, Parse, Span
from coref_ext.entities.consistent import consistent_entities
from coref_ext.entities.grouping import DecodedSpans
from coref_ext.entities.types import TypedSpans
from coref_ext.text.tokenize import tokenize, tokenize_utterances
from tests.parses import parsed


def linked(document, spans, links):
    """`links` maps a span's number to {antecedent: probability}. Its head is the first listed."""
    antecedents = np.arange(len(spans))[:, None].repeat(4, axis=1)
    probabilities, heads = np.zeros(antecedents.shape), np.full(len(spans), ROOT)
    for span, options in links.items():
        heads[span] = next(iter(options))
        antecedents[span, : len(options)], probabilities[span, : len(options)] = list(options), list(options.values())
    table = np.array(spans, dtype=np.int64).reshape(-1, 2)
    unlinked = np.zeros(len(spans), bool)
    return DecodedSpans(
        document, table, np.full(len(spans), 0.9), unlinked, AntecedentTree(heads, antecedents, probabilities)
    )


def build(marked, links=None, **fields):
    """The brackets of `marked` are the model's spans."""
    document = replace(tokenize(marked.replace("[", "").replace("]", "")), **fields)
    starts, ends = zip(*document.source.raw.offsets, strict=True)
    spans, place = [], 0
    for character in marked:
        if character == "[":
            first = starts.index(place)
        elif character == "]":
            spans.append(Span(first, ends.index(place)))
        else:
            place += 1
    return document, consistent_entities(linked(parsed(document), spans, links or {}))


def texts(marked, links=None, **fields):
    document, grouping = build(marked, links, **fields)
    return [[document.text_of(span) for span in cluster] for cluster in grouping.clusters]


def test_the_weakest_link_between_two_names_is_refused_and_falls_back():
    text = "[Mr. Dale] met [Mr. Frost]. [He] smiled. Later [he] left, and [Mr. Frost] slept."
    links = {2: {0: 0.9}, 3: {2: 0.5, 1: 0.3}, 4: {3: 0.95}}
    assert texts(text, links) == [["Mr. Dale", "He"], ["Mr. Frost", "he", "Mr. Frost"]]


def test_a_refused_pronoun_takes_its_next_candidate_with_a_share_of_what_is_left():
    _, grouping = build("[Mrs. Dale] met [the vicar]. [He] smiled.", {2: {0: 0.4, 1: 0.3}})
    assert grouping.clusters == [[(3, 4), (6, 6)]]
    assert grouping.confidences[0][1] == pytest.approx(0.3 / 0.6, abs=0.05)


def test_the_trees_head_stands_against_a_likelier_candidate():
    assert texts("[A cup] hit [a jar]. [It] broke.", {2: {0: 0.2, 1: 0.7}}) == [["A cup", "It"]]


@pytest.mark.parametrize(
    ("one", "other", "are_one"),
    [
        ("Ann Dale", "Ann", True),
        ("Dale", "Ann Dale", True),
        ("Dr. Ann Dale", "Dr. Dale", True),
        ("Ann Mary Dale", "Ann Dale", True),
        ("ANN DALE", "Ann Dale", True),
        ("Doctor Dale", "Dr. Dale", True),
        ("Mr. Dale", "Mrs. Dale", False),
        ("Miss Dale", "Mrs. Dale", False),
        ("Captain Dale", "Mr. Dale", False),
        ("Ann Dale", "Ruth Dale", False),
        ("Ann Dale", "Ann Frost", False),
        ("Miss Ann Dale", "Mrs. Dale", False),
        ("Tom Dale Jr.", "Tom Dale Sr.", False),
        ("Mrs. Tom Dale", "Tom", False),
    ],
)
def test_forms_of_a_name(one, other, are_one):
    text = f'"Yes," said [{one}] at last.\n\n"No," said [{other}] at once.'
    assert texts(text, None if are_one else {1: {0: 0.99}}) == ([[one, other]] if are_one else [])


def test_a_shared_surname_is_settled_at_each_mention_by_its_link():
    text = "[Mr. Tom Dale] came. Then [Dale] sat. [Mr. Sam Dale] came. Then [Dale] left."
    assert texts(text, {1: {0: 0.6}, 3: {2: 0.6}}) == [["Mr. Tom Dale", "Dale"], ["Mr. Sam Dale", "Dale"]]
    assert texts(text, {3: {2: 0.6}}) == [["Mr. Sam Dale", "Dale"]]


@pytest.mark.parametrize(("second", "are_one"), [("the Forest Service", False), ("the Service", True)])
def test_no_link_is_sure_enough_to_join_things_with_other_names(second, are_one):
    document = parsed(tokenize(f"We wrote to the Park Service. We wrote to {second}."))
    decoded = linked(document, [Span(3, 5), Span(10, len(document.words) - 2)], {1: {0: 0.99}})
    typed = TypedSpans(["organization"], decoded.spans, np.ones(2), np.ones((2, 1)))
    assert bool(consistent_entities(replace(decoded, typed=typed)).clusters) == are_one


def test_a_younger_brother_keeps_his_first_name():
    found = texts("[Mr. Dale] rode out. [Mr. Tom Dale] stayed in. " * 4)
    assert found == [["Mr. Dale"] * 4, ["Mr. Tom Dale"] * 4]


@pytest.mark.parametrize(("name", "uses", "are_one"), [("Cecily Dale", 4, False), ("Tom Dale", 1, True)])
def test_in_a_family_a_title_does_not_go_to_someone_often_named_who_never_takes_its_pronoun(name, uses, are_one):
    text = (
        "Then [Ann Dale] sat, and [she] ate. Then [Mr. Dale] came, and [he] sang. " + f"Then [{name}] said so. " * uses
    )
    (father,) = (one for one in texts(text, {1: {0: 0.99}, 3: {2: 0.99}}) if "Mr. Dale" in one)
    assert (name in father) == are_one


def test_a_name_is_the_fullest_form_of_the_one_most_used():
    text = '"Hi," said [Ann]. Then [Miss Dale] sat. [She] knew [Ann Dale] best. Then [Ann] left, and [she] ran.'
    _, grouping = build(text, {5: {4: 0.99}})
    (name,) = grouping.names.values()
    assert (name.text, set(name.aliases)) == ("Ann Dale", {"Ann", "Miss Dale"})
    assert name.span in grouping.clusters[0]
    assert grouping.people == {0: "female"}


@pytest.mark.parametrize(("type", "name"), [("place", "Vela"), ("organization", "Vela Harbour")])
def test_a_place_does_not_take_the_longer_name_of_a_part(type, name):
    document = parsed(tokenize("We like Vela. We saw Vela. We left Vela Harbour."))
    decoded = linked(document, [Span(2, 2), Span(6, 6), Span(10, 11)], {1: {0: 0.99}, 2: {1: 0.99}})
    typed = TypedSpans([type], decoded.spans, np.ones(3), np.ones((3, 1)))
    assert [one.text for one in consistent_entities(replace(decoded, typed=typed)).names.values()] == [name]


@pytest.mark.parametrize(
    ("probability", "expected"), [(0.95, ["Sam", "he", "Sam", "they"]), (0.5, ["Sam", "he", "Sam"])]
)
def test_a_sure_link_may_change_a_pronoun(probability, expected):
    links = {1: {0: 0.99}, 3: {2: probability}}
    assert texts("Once [Sam] said [he] ran. Now [Sam] says [they] swim.", links) == [expected]


@pytest.mark.parametrize(
    ("clause", "may_corefer"),
    [
        ("trusts [him].", False),
        ("had never seen [her].", False),
        ("looked at [him].", False),
        ("lost [her] keys.", True),
        ("blamed [himself].", True),
        ("asked Tom to help [her].", True),
        ("had a dog with [him].", True),
    ],
)
def test_an_object_is_not_its_clauses_subject(clause, may_corefer):
    assert bool(texts(f"Then [Robin] {clause}", {1: {0: 0.9}})) == may_corefer


def test_one_persons_father_is_one_man():
    text = "[Ann] met [her father]. [Tom] met [his father]. [Ann] thanked [her father]."
    document = tokenize(text.replace("[", "").replace("]", ""))
    spans = [(0, 0), (2, 2), (2, 3), (5, 5), (7, 7), (7, 8), (10, 10), (12, 12), (12, 13)]
    grouping = consistent_entities(linked(parsed(document), spans, {1: {0: 0.9}, 4: {3: 0.9}, 7: {6: 0.9}}))
    assert [(2, 3), (12, 13)] in grouping.clusters


def test_a_father_is_the_familys_mister():
    document = tokenize('Mr. Dale and Mr. Frost came. "My father is here," said Miss Dale.')
    grouping = consistent_entities(linked(parsed(document), [(0, 1), (3, 4), (8, 8), (8, 9), (15, 16)], {3: {1: 0.6}}))
    assert [(0, 1), (8, 9)] in grouping.clusters


def test_a_cast_is_kept_whole_and_apart():
    cast = [CastMember("Ann Dale", ("Nan", "the widow")), CastMember("Ann Frost", ("Ann",)), CastMember("Unseen")]
    document, grouping = build("[Nan] met [Ann]. [The widow] paid. Then [Ann Dale] left.", {1: {0: 0.99}}, cast=cast)
    found = [[document.text_of(span) for span in cluster] for cluster in grouping.clusters]
    assert found == [["Nan", "The widow", "Ann Dale"], ["Ann"]]
    assert [name.text for name in grouping.names.values()] == ["Ann Dale", "Ann Frost"]


def speakers(marked, links=None):
    return [quotation.speaker for quotation in build(marked, links)[1].quotations]


def test_turns_alternate_until_someone_else_is_called():
    lines = ['"One," said [Ann].', '"Two," said [Tom].', '"Three."', '"Four."', '"And you, [Ruth]?"', '"Six."']
    assert speakers("\n\n".join(lines)) == ["Ann", "Tom", "Ann", "Tom", "Ann", "Ruth"]


def test_a_speaker_is_less_sure_the_further_from_a_name():
    lines = ['"One," said [Ann].', '"Two," said [Tom].', '"Three."', '"Four."']
    _, named, near, far = (one.confidence for one in build("\n\n".join(lines))[1].quotations)
    assert 1 >= named > 0.95 > near > far


def test_turns_alternate_backwards_too():
    assert speakers('"One."\n\n"Two," said [Tom].\n\n"Three," said [Ann].') == ["Ann", "Tom", "Ann"]


def test_an_unknown_speaker_and_a_borrowed_phrase_get_no_name():
    assert speakers('"Who is there?"\n\n"Nobody."') == [None, None]
    assert speakers('[Mr. Dale] read "The Mill" twice.') == [None]


def test_two_unknown_speakers_stay_apart():
    assert texts('"[I] like [my] tea."\n\n"[I] like [my] ale."', {2: {1: 0.9}}) == [["I", "my"], ["I", "my"]]


def test_a_quoted_he_is_neither_speaker_nor_listener():
    text = '[Mr. Frost] was away.\n\n"Well, [Mr. Lowe]?" said [Mr. Dale]. "Is [he] back?"'
    assert texts(text, {3: {2: 0.4, 1: 0.3, 0: 0.2}}) == [["Mr. Frost", "he"]]


def test_a_script_read_as_prose_has_no_narrator():
    assert texts("Ann: [I] ran.\nTom: [I] swam.\nAnn: Why?") == []
    assert texts("[I] ran. Later [I] swam.") == [["I", "I"]]


def test_letters_far_apart_in_a_third_person_book_have_no_one_narrator():
    letter, story = "Then [I] ran, and [I] swam. ", "It rained all day. " * 1000
    assert texts(story + letter + story + letter) == [["I", "I"], ["I", "I"]]


def test_one_stray_full_name_is_only_an_alias():
    _, grouping = build("Then [Miss Jane Dale] married. " + "Then [Miss Dale] sat. " * 12)
    assert [name.text for name in grouping.names.values()] == ["Miss Dale"]


def test_a_dropped_mention_is_added_unless_mentions_are_given():
    text = '"I ran," said [Mr. Dale]. Then Mr. Dale left.'
    assert texts(text) == [["I", "Mr. Dale", "Mr. Dale"]]
    assert texts(text, mentions=[Span(6, 7)]) == []


PIECES = ["Ann Dale", "Mr. Dale", "Mrs. Dale", "the Queen", "Bank of York", "her father", "They met", "I am", ", now"]
PIECES += [
    *[
        "Ann",
        "Dale",
        "Tom",
        "he",
        "she",
        "him",
        "her",
        "it",
        "they",
        "I",
        "my",
        "you",
        "we",
        "said",
        "met",
        "and",
        "at",
        "another",
        "@bo",
        "'s",
    ],
    *',,..?:""\'',
]
PIECES += ["\n\n"]


RELATIONS = ["nsubj", "obj", "obl", "case", "ccomp", "xcomp", "conj", "flat", "appos", "vocative", "nmod:poss", "root"]
TAGS = ["NN", "NNP", "NNP", "NNS", "PRP", "PRP$", "POS", "VBD", "VBN", "VBP", "IN", ",", "DT"]


def random_tree(chance, size):
    order, heads = chance.sample(range(size), size), [NO_HEAD] * size
    for place, word in enumerate(order[1:], 1):
        heads[word] = chance.choice(order[:place])
    return Parse(chance.choices(TAGS, k=size), heads, chance.choices(RELATIONS, k=size))


def random_linked(chance):
    turns = [" ".join(chance.choices(PIECES, k=chance.randrange(30))) for _ in range(chance.randint(1, 4))]
    labels = chance.choices(["Ann", "bo", "Tom Dale", None, "?"], k=len(turns))
    document = tokenize_utterances(list(zip(labels, turns, strict=True)))
    if chance.random() < 0.6:
        document = replace(document, speakers=None)
    size = len(document.words)
    if chance.random() < 0.5:
        document = document.with_labels(parse=Parse.join(random_tree(chance, len(one)) for one in document.sentences))
    spans = [Span(first, last) for first in range(size) for last in range(first, min(size, first + 3))]
    spans = [span for span in spans if chance.random() < (0.7 if span.first == span.last else 0.15)]
    if chance.random() < 0.3:
        document = replace(document, mentions=spans)
    if chance.random() < 0.3:
        document = replace(document, cast=[CastMember("Ann Dale", ("Ann",)), CastMember("Tom", ("the Queen",))])
    links = {}
    for span in range(1, len(spans)):
        if chance.random() < 0.6:
            earlier = chance.sample(range(span), min(span, 3))
            links[span] = dict(zip(earlier, chance.choice([(0.9, 0.05, 0.02), (0.4, 0.3, 0.2)]), strict=False))
    return linked(document, spans, links)


def test_any_links_give_a_sound_grouping():
    chance = random.Random(0)
    for _ in range(200):
        given = random_linked(chance)
        document, grouping = given.document, consistent_entities(given)
        spans = [span for cluster in grouping.clusters for span in cluster]
        entity = {span: number for number, cluster in enumerate(grouping.clusters) for span in cluster}
        assert len(entity) == len(spans)
        assert all(0 <= first <= last < len(document.words) for first, last in spans)
        assert document.mentions is None or set(spans) <= set(document.mentions)
        assert all(cluster == sorted(cluster) for cluster in grouping.clusters)
        assert list(map(len, grouping.confidences)) == list(map(len, grouping.clusters))
        masses = [*(join.probability for join in grouping.joins), *chain(*grouping.confidences)]
        assert all(0 <= mass <= 1 for mass in masses)
        assert all(name.span is None or entity[name.span] == number for number, name in grouping.names.items())
        assert all(
            isinstance(part, tuple) or part in grouping.names for two, _ in grouping.plurals.values() for part in two
        )

        # The joins connect each cluster and no more. A given name is one more node for each entity.
        node = {span: number for number, span in enumerate(spans)}
        edges = [
            (node[span], len(spans) + entity[span] if other is None else node[other])
            for span, other, _ in grouping.joins
        ]
        graph = coo_array((np.ones(len(edges)), np.array(edges, int).reshape(-1, 2).T), shape=(2 * len(spans) + 1,) * 2)
        component = connected_components(graph, directed=False)[1]
        pairs = {(entity[span], component[node[span]]) for span in spans}
        assert len(pairs) == len(grouping.clusters) == len({one for _, one in pairs})

        # Names that stand between commas are whole, so the cast decides them.
        if document.cast and document.mentions is None:
            words = [",", *document.words, ","]
            whole = [span for span in spans if {words[span.first], words[span.last + 2]} <= {",", "said", "met"}]
            ann, tom = ({entity[span] for span in whole if document.text_of(span) == name} for name in ("Ann", "Tom"))
            assert len(ann) <= 1 >= len(tom) and ann.isdisjoint(tom)


def test_a_shared_surname_follows_its_pronoun_and_not_the_models_link():
    text = "[John Hale] bakes. [Hale] opens [his] shop. [Mary Hale] is a judge. [Hale] gave [her] verdict."
    links = {1: {0: 0.99}, 2: {0: 0.2, 1: 0.8}, 4: {1: 0.5, 3: 0.3, 0: 0.15}, 5: {4: 0.86, 3: 0.12}}
    assert texts(text, links) == [["John Hale", "Hale", "his"], ["Mary Hale", "Hale", "her"]]
