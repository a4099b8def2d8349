import doctest
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_ext.document import Document, Span
from coref_ext.rewriting.rewriter import rewrite
from coref_ext.text.names import name_of
from coref_ext.text.tokenize import tokenize

USER_REPORTS = [
    ("[1 The twins] sold [1 their] car.", "The twins sold the twins' car."),
    ("[1 Omar] called [2 [1 his] sister]. [2 She] answered.", "Omar called Omar's sister. Omar's sister answered."),
    ("Before [1 she] left, [1 Mara] ate.", "Before Mara left, Mara ate."),
    ("[1 Mara] left.  [1 She] ran.", "Mara left.  Mara ran."),
    ("[1 Zoë] 🙂 left.\n\n[1 She] ran.", "Zoë 🙂 left.\n\nZoë ran."),
    ("[1 Mara] said Tom saw [1 her]", "Mara said Tom saw Mara"),
    ("Shut [1 the red [1 door]]. [1 It] creaks.", "Shut the red door. The red door creaks."),
]
POSSESSIVES = [
    ("[1 Mara] gave [1 her] book to me.", "Mara gave Mara's book to me."),
    ("[1 James] lost [1 his] hat.", "James lost James's hat."),
    ("[1 James'] hat is [1 his].", "James' hat is James'."),
    ("[1 Mara] says it is [1 hers].", "Mara says it is Mara's."),
    ("[1 The twins] say it is [1 theirs].", "The twins say it is the twins'."),
    ("[1 The children] lost [1 their] way.", "The children lost the children's way."),
    ("[1 The boss] lost [1 their] way.", "The boss lost the boss's way."),
    ("[1 Mara and James] lost [1 their] way.", "Mara and James lost Mara and James's way."),
    ("[1 The United States] kept [1 its] word.", "The United States kept the United States' word."),
    ("[1 Mara's] dog likes [1 her] and [1 her] son.", "Mara's dog likes Mara and Mara's son."),
    ("[1 McDonald's] has cut [1 its] prices.", "McDonald's has cut McDonald's prices."),
    ("[1 Mara] didn’t see [1 her] son.", "Mara didn’t see Mara’s son."),
    ("“Hi,” [1 Tom] told [1 his] son.", "“Hi,” Tom told Tom’s son."),
]
CAPITALS = [
    ('I met [1 the doctor]. "[1 She] left."', 'I met the doctor. "The doctor left."'),
    ("[1 A dog] barked, so I fed [1 it].", "A dog barked, so I fed the dog."),
    ("[1 Dogs] bark when [1 they] can.", "Dogs bark when dogs can."),
    ("[1 Solar panels] last if [1 they] can.", "Solar panels last if solar panels can."),
    ("[1 Americans] vote when [1 they] can.", "Americans vote when Americans can."),
    ("It is over. [1 Google staff] left as [1 they] could.", "It is over. Google staff left as Google staff could."),
    ("[1 Rose] picked a rose as [1 she] left.", "Rose picked a rose as Rose left."),
    ("I saw [1 The Hague] and liked [1 it].", "I saw The Hague and liked The Hague."),
    ("I use [1 eBay]. [1 It] works.", "I use eBay. eBay works."),
    ("[1 Mara] won. [1 SHE]'S BACK", "Mara won. MARA IS BACK"),
    ("[1 Omar] sat. [2 [1 His] dog] came, and I fed [2 it].", "Omar sat. Omar's dog came, and I fed Omar's dog."),
    ("[1 Mara\nLopez] said [1 she] won.", "Mara\nLopez said Mara Lopez won."),
]
VERBS = [
    ("[1 Mara] says [1 she]'s late.", "Mara says Mara is late."),
    ("[1 Mara] says [1 she]'s never been late.", "Mara says Mara has never been late."),
    ("[1 Mara] says [1 she]'s sold the car.", "Mara says Mara has sold the car."),
    ("[1 Mara] says [1 she]'s gone.", "Mara says Mara is gone."),
    ("[1 The twins] say [1 they]’re late.", "The twins say the twins are late."),
    ("[1 Omar] said [1 he]'d go, as [1 he]'d promised.", "Omar said Omar would go, as Omar had promised."),
    ("[1 Omar] says [1 he]'ll go.", "Omar says Omar will go."),
    ("[1 The firm] says [1 they]'ve won.", "The firm says the firm has won."),
    ("[1 The firm] says [1 they] often try.", "The firm says the firm often tries."),
    ("[1 The police] say [1 they] try.", "The police say the police try."),
]
UNCHANGED = [
    "[1 Mara] hurt [1 herself].",
    "[1 She] said [1 she] won.",
    "[1 Mara] said: [1 I] won [1 my] race.",
    "[1 The plan] failed. [1 That] hurt.",
    "I met [1 Mara], [1 who] won.",
    "Sales [1 grew]. [1 It] helped.",
    "[1 Stir] the soup. [1 It] helps.",
    "[1 She] is [1 Mara].",
    "[1 Mara] won, didn't [1 she]?",
    "[1 A user] may quit if [1 he] or [1 she] likes.",
    "I saw [1 the man with [1 his] dog].",
    "[1 [2 His] wife] met [2 [1 her] husband]. [1 She] sat.",
    '"[1 My sister] is here," I said. [1 She] waved.',
]


@pytest.mark.parametrize(("markup", "expected"), USER_REPORTS + POSSESSIVES + CAPITALS + VERBS)
def test_pronouns_are_replaced(marked, markup, expected):
    assert rewrite(*marked(markup)) == expected


@pytest.mark.parametrize("markup", UNCHANGED)
def test_left_alone(marked, markup):
    document, clusters = marked(markup)
    assert rewrite(document, clusters) == document.source.raw.text


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[1 Gate Six] is shut. Try [1 the red [1 door]].", "Gate Six is shut. Try the red door."),
        ("Shut [1 the red [1 door]]. [1 That] creaks.", "Shut the red door. The red door creaks."),
        ("[1 Mara] sat. [1 The doctor's] bag fell.", "Mara sat. Mara's bag fell."),
        ("[1 The Lees] sat. [1 The pair]'s bag fell.", "The Lees sat. The Lees' bag fell."),
        ("[1 Mara] sat. I met [1 the girls'] coach.", "Mara sat. I met the girls' coach."),
        ("[1 Mara] sat. [1 The doctor, who was tired], slept.", "Mara sat. Mara, who was tired, slept."),
        ("[1 Mara], [1 a doctor], sat.", "Mara, a doctor, sat."),
        ("[1 Mara Lopez] sat. [1 Lopez] hurt [1 herself].", "Mara Lopez sat. Mara Lopez hurt herself."),
        ("Join [1 the Chess Club]; see the [1 CC] site.", "Join the Chess Club; see the Chess Club site."),
        ("[1 Omar] met [2 Ann]. [2 [1 His] sister] sat.", "Omar met Ann. Omar's sister sat."),
    ],
)
def test_all_mentions(marked, markup, expected):
    assert rewrite(*marked(markup), all_mentions=True) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[1 Mara]: [1 I]'m sure [1 I] like [1 my] job.", "Mara: Mara is sure Mara likes Mara's job."),
        ("[1 The cook] said that [1 I] went. [1 I] can.", "The cook said that the cook went. The cook can."),
        ("[1 Tom], do [1 you] know? I told [1 you] things.", "Tom, does Tom know? I told Tom things."),
        ("[1 Ann and Bo] wrote: [1 we] have [1 ours].", "Ann and Bo wrote: Ann and Bo have Ann and Bo's."),
    ],
)
def test_speaker_pronouns(marked, markup, expected):
    assert rewrite(*marked(markup), speaker_pronouns=True) == expected


@pytest.mark.parametrize(
    ("sentence", "is_dummy"),
    [
        ("[1 It] is important to keep backups.", True),
        ("[1 It] is believed that fines will rise.", True),
        ("[1 It] is easy to use.", False),
        ("[1 It] is designed to catch errors.", False),
    ],
)
def test_a_dummy_it_stays_without_a_models_parse(unparsed, sentence, is_dummy):
    assert (". It is" in rewrite(*unparsed(f"Try [1 the tool]. {sentence}"))) is is_dummy


def test_a_handle_keeps_its_case(unparsed):
    assert rewrite(*unparsed("Ask [1 @mara]. [1 She] wrote the patch.")) == "Ask @mara. @mara wrote the patch."


def test_in_their_entirety_stays(unparsed):
    markup = "We read [1 the reports] in [1 their] entirety, and liked [1 their] tone."
    assert rewrite(*unparsed(markup)) == "We read the reports in their entirety, and liked the reports' tone."


def test_my_is_not_put_in_the_mouth_of_another_speaker(marked):
    document, clusters = marked("[1 Tom] here. [2 [1 My] sister] won. [2 She] sang. [2 She] did?")
    document = replace(document, speakers=["Tom"] * 10 + ["Ann"] * 3)
    assert rewrite(document, clusters) == "Tom here. My sister won. My sister sang. Tom's sister did?"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[1 The twins] sold [1 their] car .", "The twins sold the twins' car ."),
        ("[1 Mara 's] dog saw [1 her] . [1 She] 's late .", "Mara 's dog saw Mara . Mara is late ."),
        ("[1 Mara's] dog saw [1 her] and [1 her] son .", "Mara's dog saw Mara and Mara's son ."),
        ("[1 Mara]  \u200b said [1 she] won", "Mara  \u200b said Mara won"),
    ],
)
def test_tokenised_input(marked, markup, expected):
    assert rewrite(*marked(markup, tokens=True)) == expected


def test_a_long_chain_of_nested_names_stays_short():
    document = tokenize("Omar sat. " + "His son sat. " * 1500)
    clusters = [[Span(0, 0), Span(3, 3)]]
    clusters += [[Span(first, first + 1), Span(first + 4, first + 4)] for first in range(3, 5996, 4)]
    rewritten = rewrite(document, clusters)
    assert rewritten.startswith("Omar sat. Omar's son sat. Omar's son's son sat.")
    assert len(rewritten) < len(document.source.raw.text) + 100


VOCABULARY = [
    "Mara",
    "The",
    "dogs",
    "she",
    "her",
    "Their",
    "I",
    "you",
    "'s",
    "'",
    "'re",
    "is",
    "do",
    "who",
    "that",
    "and",
]
VOCABULARY += [",", ".", "(", ")", '"', "-", "in", "herself", "", " ", "\u200b", "İ", "\ud800", "she's"]


@st.composite
def documents(draw):
    words = draw(st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=14))
    spans = st.tuples(st.integers(0, len(words) - 1), st.sampled_from([0, 0, 1, 2, 9]))
    clusters = [[], [], []]
    for span in draw(st.sets(spans.map(lambda pair: Span(pair[0], min(sum(pair), len(words) - 1))), max_size=8)):
        clusters[draw(st.integers(0, 2))].append(span)
    return Document([["<<"], words, [">>"]]), [[Span(first + 1, last + 1) for first, last in each] for each in clusters]


@pytest.mark.slow
@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(documents(), st.booleans(), st.booleans())
def test_any_clusters_can_be_named_and_rewritten(case, all_mentions, speaker_pronouns):
    document, clusters = case
    options = {"all_mentions": all_mentions, "speaker_pronouns": speaker_pronouns}
    rewritten = rewrite(document, clusters, **options)
    assert rewritten.startswith("<< ")
    assert rewritten.endswith(" >>")
    assert rewrite(document, [cluster[::-1] for cluster in clusters[::-1]], **options) == rewritten
    assert rewrite(document, [], **options) == document.as_text.text
    for cluster in filter(None, clusters):
        assert any(name_of(document, cluster) in " ".join(document.text_of(span).split()) for span in cluster)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.text(" \t\r\n\xa0\u200b\u2003", min_size=1, max_size=3), min_size=5, max_size=5))
def test_all_else_stays_as_it_was(gaps):
    template = "{}Mara{}🙂 שלום said{}%s{}won\ud800{}".format(*gaps)
    assert rewrite(tokenize(template % "she"), [[Span(0, 0), Span(4, 4)]]) == template % "Mara"


def test_the_examples_in_the_docs():
    results = doctest.testfile(
        str(Path(__file__).parents[2] / "docs/reference/text.md"), module_relative=False, encoding="utf-8"
    )
    assert results.attempted > 0
    assert results.failed == 0
