import random

import pytest

from coref_ext.document import NO_HEAD, Document
from coref_ext.text.lang.en.plain_parse import plain_parse


def arcs(sentence):
    words = sentence.split()
    _, heads, relations = plain_parse(Document([words]))
    return {f"{relations[word]}({words[head]},{words[word]})" for word, head in enumerate(heads) if head != NO_HEAD}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Mara said she won .", "nsubj(said,Mara) nsubj(won,she)"),
        ("Her coach hugged her .", "nmod:poss(coach,Her) nsubj(hugged,coach) obj(hugged,her)"),
        ("She ’s late .", "nsubj(late,She) cop(late,’s)"),
        ("Ann 's brother runs a shop", "case(Ann,'s) nmod:poss(brother,Ann) nsubj(runs,brother) obj(runs,shop)"),
        ("her mother 's famous dog", "nmod:poss(mother,her) nmod:poss(dog,mother) amod(dog,famous)"),
        ("The mayor of Paris has resigned", "nmod(mayor,Paris) case(Paris,of) aux(resigned,has) nsubj(resigned,mayor)"),
        (
            "Dr. Anna Pell , a surgeon , left",
            "nmod:desc(Anna,Dr.) flat(Anna,Pell) appos(Anna,surgeon) nsubj(left,Anna)",
        ),
        ("the tennis coach", "det(coach,the) compound(coach,tennis)"),
        ("Tom and Ann love it", "conj(Tom,Ann) cc(Ann,and) nsubj(love,Tom) obj(love,it)"),
        ("I cook and clean", "nsubj(cook,I) conj(cook,clean) cc(clean,and)"),
        ("The man who sold it left", "acl:relcl(man,sold) nsubj(sold,who) obj(sold,it) nsubj(left,man)"),
        ("It was not signed", "nsubj:pass(signed,It) aux:pass(signed,was) advmod(signed,not)"),
        ("Do they know ?", "aux(know,Do) nsubj(know,they)"),
        ("“ I won , Tom , ” said Mara .", "vocative(won,Tom) nsubj(said,Mara)"),
        ("Mara , you won .", "vocative(won,Mara) nsubj(won,you)"),
    ],
)
def test_plain_sentences_get_their_arcs(sentence, expected):
    assert set(expected.split()) <= arcs(sentence)


def test_two_clauses_do_not_share_a_noun_phrase():
    assert arcs("I saw Tom and Ann left") == {"nsubj(saw,I)", "obj(saw,Tom)", "nsubj(left,Ann)"}


@pytest.mark.parametrize(
    ("sentence", "tags"),
    [
        ("The dogs bark at Mara 's cat", "DT NNS VBP IN NNP POS NN"),
        ("He thinks it 's late", "PRP VBZ PRP VBZ JJ"),
        ("They will leave the US in May", "PRP MD VB DT NNP IN NNP"),
        ("Dogs chased dogs", "NNS VBD NNS"),
        ("Charles I raised Charles II", "NNP NNP VBD NNP NNP"),
        ("Mary I of England", "NNP NNP IN NNP"),
        ("In Paris I saw Charles II", "IN NNP PRP VBD NNP NNP"),
    ],
)
def test_tags(sentence, tags):
    assert plain_parse(Document([sentence.split()])).tags == tags.split()


@pytest.mark.parametrize(
    ("sentence", "tag", "relation"),
    [
        ("we met her coach", "PRP$", "nmod:poss"),
        ("we told her mother", "PRP$", "nmod:poss"),
        ("we met her at noon", "PRP", "obj"),
        ("we gave her a book", "PRP", "iobj"),
        ("we gave her flowers", "PRP$", "dep"),
        ("we let her go", "PRP$", "dep"),
        ("we drove her home", "PRP$", "dep"),
        ("we thanked her warmly", "PRP$", "dep"),
        ("we met her very old dog", "PRP$", "dep"),
    ],
)
def test_her_is_left_unattached_where_it_could_be_either(sentence, tag, relation):
    parse = plain_parse(Document([sentence.split()]))
    assert (parse.tags[2], parse.relations[2]) == (tag, relation)


def assert_forest(document):
    tags, heads, relations = plain_parse(document)
    sentence_of = [number for number, words in enumerate(document.sentences) for _ in words]
    assert len(tags) == len(heads) == len(relations) == len(sentence_of)
    dependents = {}
    for word, head in enumerate(heads):
        dependents.setdefault(head, []).append(word)
        assert (relations[word] == "dep") == (head == NO_HEAD)
        assert head == NO_HEAD or sentence_of[head] == sentence_of[word]
    reached = [NO_HEAD]
    for word in reached:
        reached += dependents.get(word, [])
    assert len(reached) == len(heads) + 1  # no root leads to a cycle


def test_any_words_make_a_forest():
    vocabulary = """the her his 's of in to and , . " ” - who that she it you him is was has will not very said runs dog
        dogs running famous Mr. Tom Ann two oh there 7 ( -LRB- | = Ärger İ 猫 هي 🙂""".split()  # noqa: SIM905
    vocabulary += ["", " ", "\n"]
    rng = random.Random(0)
    for _ in range(100):
        few = rng.sample(vocabulary, rng.randint(2, len(vocabulary)))
        assert_forest(Document([rng.choices(few, k=rng.randrange(30)) for _ in range(rng.randrange(20))]))


@pytest.mark.parametrize("unit", ["Tom", "famous", "Tom 's", "dog of"])
def test_a_very_long_sentence_makes_a_forest(unit):
    assert_forest(Document([(unit.split() * 100_000)[:100_000]]))
