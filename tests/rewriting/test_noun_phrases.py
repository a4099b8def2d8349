import pytest

from coref_ext.rewriting.rewriter import rewrite

POINTING = [
    (
        "[1 Norvane Inc.] reported a loss on Monday. [1 The company] will close two plants.",
        "Norvane Inc. will close two plants.",
    ),
    ("We like [1 Norvane]. [1 The firm's] fees were high.", "Norvane's fees were high."),
    ("They signed [1 the Lisbon Agreement]. Spain then broke [1 the agreement].", "broke the Lisbon Agreement."),
    ("We like [1 Bergen]. It rains in [1 this city].", "It rains in Bergen."),
    ("He wrote to [1 the Senate Budget Committee]. [1 The Senate committee] met.", "The Senate Budget Committee met."),
    (
        'We thank [1 Norvane Foods] ([1 the "Company"]). [1 The Company] shall pay the rent.',
        '(the "Company"). Norvane Foods shall pay the rent.',
    ),
    (
        'We thank [1 Norvane Foods] ("[1 Seller]"). The bank shall pay [1 Seller].',
        '("Seller"). The bank shall pay Norvane Foods.',
    ),
]
# Neither option may touch these.
INFORMATIVE = [
    "Staff will vote on [1 the company's offer of a yearly bonus]. Unions will urge members to refuse [1 the offer].",
    "They discussed [1 the mayor's plan for a new bridge]. Nobody liked [1 the plan].",
    "Ivo Marek and [1 his deputy], [1 Sara Quist], went to the hearing.",
    "Ivo Marek and [1 his deputy, Sara Quist], went to the hearing.",
    "We met [1 Ann Roe] today. We thanked [1 the chairwoman], [1 Ann Roe], for the meal.",
    "We met [1 Ann Roe] today. We thanked [1 Ann Roe], [1 the chairwoman], for the meal.",
    "We like [1 Norvane]. [1 The Swedish company] will close two plants.",
    "We like [1 Norvane]. [1 The maker of batteries] will close two plants.",
    "We like [1 Norvane]. [1 The company that sued us] will close two plants.",
    "We like [1 Norvane]. We sold it to [1 a rival].",
    "We met [1 Ann Roe] today. The winner was [1 the pilot].",
    "We met [1 Ann Roe] today. We knew her as [1 the captain].",
    "We met [1 Ann Roe] today. We thanked [1 Senator Roe].",
    "We met [1 Ann Roe] today. We gave money to the [1 Roe] Foundation.",
    "We like [1 Norvane]. [1 The workers] were happy.",
    "We like [1 the United States]. We gave money to [1 the States].",
    "We like [1 Western Australia]. We moved to [1 Australia].",
    "We met [1 Ann Roe] today. We thanked Tom Roe. We paid [1 Roe] well.",
    "We paid [1 Roe] well. We met [1 Ann Roe] today.",
    "We like [1 Ann and Tom]. We paid [1 Ann] well.",
    "We like [1 Python 2]. We use [1 Python].",
    "I agree with [1 the Court]. We reverse [1 the Montana Supreme Court], as [1 the Court] explains.",
]


@pytest.mark.parametrize("option", ["descriptions", "all_mentions"])
@pytest.mark.parametrize(("markup", "ending"), POINTING)
def test_a_phrase_that_only_points_becomes_its_name(marked, markup, ending, option):
    document, clusters = marked(markup)
    assert rewrite(document, clusters, **{option: True}).endswith(ending)
    assert rewrite(document, clusters) == document.source.raw.text


@pytest.mark.parametrize("option", ["descriptions", "all_mentions"])
@pytest.mark.parametrize("markup", INFORMATIVE)
def test_no_fact_is_deleted(marked, markup, option):
    document, clusters = marked(markup)
    assert rewrite(document, clusters, **{option: True}) == document.source.raw.text


@pytest.mark.parametrize(
    ("markup", "ending"),
    [
        (
            "Ivo Marek and [1 his deputy], [1 Sara Quist], went to the hearing. [1 Ms Quist] took notes.",
            "his deputy, Sara Quist, went to the hearing. Sara Quist took notes.",
        ),
        (
            "We called [1 our lawyer, Tom Reed], on Monday. We paid [1 Reed] well.",
            "our lawyer, Tom Reed, on Monday. We paid Tom Reed well.",
        ),
    ],
)
def test_only_all_mentions_fills_out_short_forms(marked, markup, ending):
    document, clusters = marked(markup)
    assert rewrite(document, clusters, all_mentions=True).endswith(ending)
    assert rewrite(document, clusters, descriptions=True) == document.source.raw.text


def test_without_a_parse(unparsed):
    pointing = "[1 Norvane] lost. [1 The company] will close, and we sued [1 the firm]. [1 The Swedish maker] paid."
    expected = "Norvane lost. Norvane will close, and we sued Norvane. The Swedish maker paid."
    assert rewrite(*unparsed(pointing), descriptions=True) == expected
    assert rewrite(*unparsed("We found [1 the old boat]. We pushed [1 the boat] out."), all_mentions=True).endswith(
        "pushed the old boat out."
    )


def test_a_bare_apostrophe_goes_with_its_name(unparsed):
    document, clusters = unparsed("We met [1 James Roe]. We saw [1 James'] coach.")
    assert rewrite(document, clusters, all_mentions=True) == "We met James Roe. We saw James Roe's coach."
