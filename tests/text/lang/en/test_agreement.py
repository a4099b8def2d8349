import pytest

from benchmarks.accuracy.agreement import counts, treebank
from coref_ext.text.lang.en.agreement import is_possessive, singular_verbs
from coref_ext.text.syntax import Syntax
from coref_ext.text.tokenize import tokenize
from tests.parses import parsed

VERBS = [
    ("I haven't checked and don't trust them.", "has does"),
    ("I run the team and like my job.", "runs likes"),
    ("They design, build and sell cars.", "designs builds sells"),
    ("They sing and dance.", "sings dances"),
    ("I cook rice and beans.", "cooks"),
    ("I like rest and work.", "likes"),
    ("I left early and am now tired.", "is"),
    ("I moved in May and now live here.", "lives"),
    ("I'm tired and need a break.", "needs"),
    ("I can sing and dance.", ""),
    ("I can sing but don't dance.", "does"),
    ("I will go and have lunch.", ""),
    ("I do not smoke or drink.", "does"),
    ("I want to eat and sleep.", "wants"),
    ("I want to eat but have no time.", "wants has"),
    ("I think they sing and dance.", "thinks"),
    ("I know people who sing and dance.", "knows"),
    ("I agree and the others do too.", "agrees"),
    ("I have eaten and have been resting.", "has has"),
    ("I mow the lawn and prune the trees.", "mows prunes"),
    ("Tom and I agree.", ""),
    ("My sister and I are late.", ""),
    ("We met Tom and I agree.", "agrees"),
    ("Which one do you want?", "does"),
    ("Maybe you want tea.", "wants"),
    ("It lets you know.", ""),
    ("If you need shoes, get these and go.", "needs"),
    ("They are no friends, believe me.", "is"),
    ("I kind of like it.", "likes"),
    ("I'm gonna stay and watch it.", ""),
    ("Only then can they rest.", ""),
    ("The point is that they agree.", "agrees"),
    ("They, like most banks, charge a fee.", "charges"),
]


@pytest.mark.parametrize(("sentence", "expected"), VERBS)
def test_every_verb_of_a_coordination_agrees(sentence, expected):
    syntax = Syntax(parsed(tokenize(sentence)))
    subject = next(syntax.words.index(word) for word in ("I", "They", "they", "you") if word in syntax.words)
    assert " ".join(singular_verbs(syntax, subject).values()) == expected


def test_no_verb_is_offered_where_a_guess_may_have_missed_a_question():
    assert singular_verbs(Syntax(tokenize("Well, did you see that?")), 3) in (None, {})


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We gave her flowers.", False),
        ("We told her mother.", True),
        ("We let her go.", False),
        ("The news made her happy.", False),
        ("We thanked her warmly.", False),
        ("We met her lovely family.", True),
        ("We drove her home.", False),
        ("We sold her home.", True),
        ("It hurt her back.", True),
        ("It was against her will.", True),
        ("We saw her last night.", False),
        ("We read her last book.", True),
        ("We met her well-known son.", True),
        ("We met her “friend”.", True),
    ],
)
def test_her(sentence, expected):
    syntax = Syntax(parsed(tokenize(sentence)))
    assert is_possessive(syntax, syntax.words.index("her")) is expected


@pytest.mark.parametrize(("tag", "relation"), [("PRP$", "iobj"), ("PRP", "nmod:poss"), ("PRP", "dep")])
def test_her_is_in_doubt_where_its_tag_and_relation_disagree(tag, relation):
    syntax = Syntax(parsed(tokenize("We gave her flowers.")))
    syntax.tags[2], syntax.relations[2] = tag, relation
    assert is_possessive(syntax, 2) is None


@pytest.mark.slow
def test_given_the_treebanks_trees_the_rules_find_its_verbs(corpora):
    found = counts((document, document) for document in treebank())
    assert found["first_found"] > 0.99 * found["first"] > 300
    assert found["later_found"] > 0.9 * found["later"] > 10
    assert found["wrong"] < 0.015 * found["first"]
    assert found["her_right"] > 0.95 * found["her"]
