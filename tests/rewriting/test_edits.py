import pickle
from dataclasses import replace
from itertools import pairwise
from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_ext.document import Document, Span
from coref_ext.entities.grouping import Grouping, Join, Name, Quotation
from coref_ext.errors import InputError
from coref_ext.resolution import Resolution
from coref_ext.rewriting import calibration
from coref_ext.rewriting.edits import Edit, Rewritten
from coref_ext.rewriting.options import RewriteOptions


def word(index):
    return Span(index, index)


WORDS = "Mara Inc. The a dogs she her They their it I you myself 's 'm do have and no that , . \" “ ” 🙂".split()  # noqa: SIM905


@st.composite
def results(draw):
    words = draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=12))
    places = st.integers(0, len(words) - 1)
    spans = st.tuples(places, st.sampled_from([0, 0, 0, 1, 3])).map(
        lambda pair: Span(pair[0], min(sum(pair), len(words) - 1))
    )
    found = sorted(draw(st.sets(spans, min_size=2, max_size=9)))
    clusters = [found[::2], found[1::2]]
    chances = st.floats(0, 1)
    joins = [Join(later, earlier, draw(chances)) for cluster in clusters for earlier, later in pairwise(cluster)]
    grouping = Grouping(
        clusters,
        [[1.0] * len(cluster) for cluster in clusters],
        [*joins, Join(found[0], None, draw(chances))],
        names=draw(st.sampled_from([{}, {0: Name("Priya")}])),
        plurals={word(place): ((0, 1), 0.7) for place in draw(st.sets(places, max_size=1))},
    )
    return Resolution(Document([words]), clusters, grouping.confidences, grouping=grouping)


@pytest.mark.slow
@settings(max_examples=300)
@given(results(), st.builds(RewriteOptions, st.booleans(), st.booleans(), st.just(0), st.booleans(), st.booleans()))
def test_the_edits_turn_the_input_into_the_resolved_text(result, options):
    line = result.to_json(options)
    text = " ".join(line["document"])
    assert all(one["end"] <= following["start"] for one, following in pairwise(line["edits"]))
    for edit in reversed(line["edits"]):
        assert 0 <= edit["confidence"] <= 1
        text = text[: edit["start"]] + edit["text"] + text[edit["end"] :]
    assert text == line["resolved"]


@settings(max_examples=100)
@given(st.lists(st.tuples(st.text("ab", max_size=3), st.text("xy", min_size=1), st.text("N", min_size=1)), max_size=4))
def test_each_character_maps_to_where_it_came_from(pieces):
    source, edits, origins = "", [], []
    for kept, old, new in pieces:
        origins += [(place, place + 1) for place in range(len(source), len(source + kept))]
        edits.append(Edit(len(source + kept), len(source + kept + old), new, 0, 1.0))
        origins += [edits[-1][:2]] * len(new)
        source += kept + old
    result = Rewritten(source, edits)
    assert [result.source_offset(place) for place in range(len(result.text) + 1)] == [
        *(start for start, _ in origins),
        len(source),
    ]
    for start in range(len(origins)):
        for end in range(start + 1, len(origins) + 1):
            assert result.source_span(start, end) == (origins[start][0], origins[end - 1][1])


def test_a_chunk_cites_its_source(resolution):
    result = resolution("{1 Mara Voss} sat. {1 She}'s tired. Tom ran.")
    start = result.resolved.index("Mara Voss is tired.")
    assert result.document.source.raw.text[slice(*result.source_span(start, start + 19))] == "She's tired."
    with pytest.raises(IndexError, match="outside the rewritten text"):
        result.source_offset(-1)


CHAIN = "{1 Mara} sat. {1 She} ate. {1 She} left. {1 Mara} ran. {1 She} fell."


def test_confidence_is_that_of_the_whole_way_to_any_mention_of_the_name(resolution):
    links = [(3, 0, 0.6), (6, 3, 0.9), (9, 6, 0.1), (12, 9, 0.8)]
    result = resolution(CHAIN, joins=[Join(word(one), word(other), chance) for one, other, chance in links])
    assert [edit.confidence for edit in result.edits(min_confidence=0)] == [0.6, 0.54, 0.8]
    assert result.rewrite(min_confidence=0.6) == "Mara sat. Mara ate. She left. Mara ran. Mara fell."


def test_a_name_inside_a_name_counts_too(resolution):
    joins = [Join(word(2), word(0), 0.5), Join(word(5), Span(2, 3), 0.8)]
    result = resolution("{1 Omar} called {2 {1 his} sister}. {2 She} sat.", joins=joins)
    assert result.edits(min_confidence=0)[1][2:] == ("Omar's sister", 1, 0.4)


@pytest.mark.parametrize(("chance", "name"), [(0.95, "Mara"), (0.3, "The pilot")])
def test_past_an_unsure_link_a_pronoun_takes_the_nearer_noun(resolution, chance, name):
    joins = [Join(Span(3, 4), word(0), chance), Join(word(7), Span(3, 4), 0.9)]
    assert resolution("{1 Mara} sat. {1 The pilot} ate. {1 She} left.", joins=joins).resolved.endswith(f"{name} left.")


@pytest.mark.parametrize(
    ("markup", "power"),
    [
        ("{1 Ruff} is new. {1 It} is fast.", 2),
        ("{1 The tools} are new. {1 They} are fast.", 3),
        ("{1 Ruff} reads `setup.cfg`. {1 It} is fast.", 2 * 1.5),
        ("{1 Mara} reads `setup.cfg`. {1 She} is fast.", 1),
    ],
)
def test_each_trait_raises_the_paths_probability_to_its_power(resolution, monkeypatch, markup, power):
    monkeypatch.setattr(calibration, "WEIGHTS", {"it": log(2), "they": log(3), "beside_code": log(1.5)})
    ((name, pronoun),) = resolution(markup).clusters
    (edit,) = resolution(markup, joins=[Join(pronoun, name, 0.8)]).edits(min_confidence=0)
    assert edit.confidence == round(0.8**power, 3)


def test_clusters_from_elsewhere_are_taken_as_given(resolution):
    found = resolution(CHAIN, names={0: Name("Ann")})
    other = replace(found, clusters=[[word(9), word(12)]], confidences=[[1.0, 1.0]])
    assert other.edits(min_confidence=1) == [Edit(39, 42, "Mara", 0, 1.0)]
    assert Resolution(found.document, found.clusters, []).resolved.count("Mara") == 5


def test_names_aliases_and_quotations_come_from_the_grouping(resolution):
    result = resolution(
        '{1 Mara Voss} sat. "Go," {1 Voss} told {2 the dog}. {2 It} went.',
        names={0: Name("Mara Voss", Span(0, 1), ("Voss",))},
        quotations=[Quotation(Span(5, 6), "Mara Voss", 0, 0.9)],
    )
    line = result.to_json()
    assert [(one["name"], one["aliases"]) for one in line["entities"]] == [("Mara Voss", ["Voss"]), ("the dog", [])]
    assert line["quotations"] == [{"start": 16, "end": 19, "speaker": "Mara Voss", "confidence": 0.9}]
    start, end, speaker = quote = pickle.loads(pickle.dumps(result.quotations[0]))
    assert (start, end, speaker, quote.confidence) == (16, 19, "Mara Voss", 0.9)
    assert not {"resolved", "edits"} & set(line)
    name, mentions, aliases, _ = pickle.loads(pickle.dumps(result.entities[0]))
    assert (name, len(mentions), aliases) == ("Mara Voss", 2, ("Voss",))


@pytest.mark.parametrize(
    ("gender", "ending"), [(None, "hurt themselves, and we left."), ("female", "hurt herself, and we left.")]
)
def test_a_speaker_whom_no_mention_names(resolution, gender, ending):
    result = resolution(
        "{1 I} have fallen and hurt {1 myself}, and {1 we} left.",
        names={0: Name("Priya")},
        joins=[Join(word(0), None, 0.9), Join(word(8), word(0), 0.9)],
        people={0: gender},
    )
    assert (result.entities[0].name, result.edits()) == ("Priya", [])
    assert result.rewrite(speaker_pronouns=True) == f"Priya has fallen and {ending}"


def test_a_speakers_label_gives_way_to_a_name_in_the_text(resolution):
    joins = [Join(word(0), None, 0.9), Join(word(3), word(0), 0.9)]
    result = resolution("{1 Ann} won. {1 She} sang.", names={0: Name("SPEAKER_2", None, ("Ann",))}, joins=joins)
    assert result.resolved == "Ann won. Ann sang."


def test_they_names_both_people(resolution):
    both = ((0, Name("Lena", word(5))), 0.7)
    result = resolution(
        "{1 Tomas} said {1 he} had met Lena. They like their taxi.", plurals={word(7): both, word(9): both}
    )
    assert result.resolved.endswith("Lena. Tomas and Lena like Tomas and Lena's taxi.")
    assert result.edits()[1][2:] == ("Tomas and Lena", None, 0.7)
    assert result.rewrite(once_per_sentence=True).endswith("Tomas and Lena like their taxi.")


def test_keep_quotations(resolution):
    result = resolution('{1 Ada} left. "{1 She} was the best," said Tom, who misses {1 her}. “Call {1 her}.”')
    assert result.resolved.count("Ada") == 4
    assert result.rewrite(keep_quotations=True) == 'Ada left. "She was the best," said Tom, who misses Ada. “Call her.”'


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "{1 Mara Voss} sat. {1 She} said {1 she} lost {1 her} hat.",
            "Mara Voss sat. Mara Voss said she lost her hat.",
        ),
        ("{1 Mara Voss} sat. Before {1 she} left, {1 Voss} ate.", "Mara Voss sat. Before she left, Voss ate."),
        ("{1 Mara} sat. {1 The pilot} ate {1 her} pie.", "Mara sat. The pilot ate Mara's pie."),
        ("{1 Al} has {2 {1 his} dog}. {2 It} likes {1 him}.", "Al has his dog. Al's dog likes him."),
        ("{1 Al} wrote: {1 I} think {1 I} won.", "Al wrote: Al thinks Al won."),
    ],
)
def test_once_per_sentence(resolution, markup, expected):
    assert resolution(markup).rewrite(once_per_sentence=True, speaker_pronouns=True) == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_confidence": 80}, "from 0 to 1, not 80"),
        ({"min_confidence": "0.5"}, "from 0 to 1"),
        ({"min_confidence": float("nan")}, "from 0 to 1"),
        ({"min_confidence": True}, "from 0 to 1"),
        ({"keep_quotations": "false"}, "keep_quotations takes true or false"),
        ({"keep_quotation": True}, "did you mean 'keep_quotations'"),
    ],
)
def test_a_bad_option_is_named(resolution, options, cause):
    with pytest.raises(InputError, match=cause):
        resolution(CHAIN).rewrite(**options)
