"""The page in headless Chromium."""

import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from coref_ext.document import Annotation, Document, Labels, Span
from coref_ext.entities.grouping import Grouping, Name, Quotation
from coref_ext.evaluation.pairing import Pair, pair_documents
from coref_ext.formats.json.lines import document_from_json
from coref_ext.resolution import Resolution
from coref_ext.view.page import render_documents, render_pairs
from tests.browser import axe_faults

pytestmark = pytest.mark.slow

OMAR, HIS, SISTER, SHE, HIM = Span(0, 0), Span(2, 2), Span(2, 3), Span(5, 5), Span(7, 7)
WORDS = [["Omar", "called", "his", "sister", "."], ["She", "told", "him", "it", "rained"]]
STORY = Document(WORDS, "story", [[OMAR, HIS, HIM], [SISTER, SHE]])


def mention(page, span):
    return page.locator(f'[data-span="{span.first}-{span.last}"]')


def lit(page):
    return page.locator(".mention.lit").all_text_contents()


def style(locator, name):
    return locator.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def test_entities_have_colours_and_nesting_shows(show):
    page = show(render_documents([STORY]))
    omar, him, she = (style(mention(page, span), "backgroundColor") for span in (OMAR, HIM, SHE))
    assert omar == him != she
    inner, outer = mention(page, HIS).bounding_box(), mention(page, SISTER).bounding_box()
    assert outer["x"] < inner["x"]
    assert outer["y"] < inner["y"]


def test_hovering_lights_the_innermost_entity(show):
    page = show(render_documents([STORY]))
    plain = style(mention(page, OMAR), "backgroundColor")
    mention(page, HIS).hover()
    assert lit(page) == ["Omar", "his", "him"]
    assert style(mention(page, OMAR), "backgroundColor") != plain
    page.hover('button[data-entity="2"]')
    assert lit(page) == ["his sister", "She"]
    page.hover("h1")
    assert lit(page) == []


def test_the_keyboard_lights_and_walks_an_entity(show):
    page = show(render_documents([STORY]))
    walked = []
    page.keyboard.press("Tab")
    for key in "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
        walked.append(page.text_content(":focus"))
        assert lit(page) == ["Omar", "his", "him"]
    assert walked == ["Omar", "his", "him", "Omar", "him"]
    page.keyboard.press("Escape")
    assert lit(page) == []


def test_a_crossing_span_lights_whole(show):
    page = show(render_documents([Document([list("abcd")], clusters=[[Span(0, 2)], [Span(1, 3)]])]))
    mention(page, Span(1, 3)).last.click()
    page.hover("h1")
    assert lit(page) == ["b c", " d"]


def test_errors_are_marked_and_explained(show):
    response = [[OMAR, HIS, Span(8, 8)], [Span(3, 3), SHE]]
    page = show(render_pairs([Pair("story", STORY, STORY.clusters, response), Pair("empty", Document([]), [], [])]))
    marks = {each.text_content(): each.get_attribute("data-labels") for each in page.locator(".wrong").all()}
    assert marks == {"sister": "Span error", "him": "Missing mention", "it": "Extra mention"}
    assert style(mention(page, HIM), "borderTopStyle") == "dashed"
    mention(page, Span(3, 3)).hover()
    assert "“sister” should be “his sister”" in page.text_content("#status")
    page.get_by_role("button", name="was not found").click()
    assert lit(page) == ["Omar", "him"]
    assert axe_faults(page) == []


def test_markup_stays_text(show):
    words = ["<b>bold</b>", "</div></section>", "&amp;", '"quoted"', "{{ 1 + 1 }}", "<!--"]
    text = " ".join(words)
    document = Document([words], text, speakers=[text] * 6, genre=text)
    page = show(render_pairs([Pair(text, document, [[Span(0, 0)]], [[Span(0, 5)]])] * 2, title=text))
    assert page.locator("b").count() == 0
    assert page.text_content(".text") == page.title() == page.get_attribute(".speaker", "data-speaker") == text
    assert page.text_content("option").startswith(text)


def test_dark_and_light(show):
    page = show(render_documents([STORY]))
    for scheme in "dark", "light":
        page.emulate_media(color_scheme=scheme)
        ink = int(style(mention(page, OMAR), "color").removeprefix("rgb(").split(",")[0]) / 255
        fill = float(style(mention(page, OMAR), "backgroundColor").removeprefix("oklch(").split()[0])
        assert (ink - fill if scheme == "dark" else fill - ink) > 0.5


def test_many_documents_show_one_at_a_time(show):
    others = [Document([["Word", f"w{number}."]], f"other {number}") for number in range(300)]
    page = show(render_documents([*others, Document([]), STORY]))
    visible = page.locator("section:not([hidden]) .text")
    assert visible.all_inner_texts() == ["Word w0."]
    page.click("#next")
    page.reload()
    assert visible.all_inner_texts() == ["Word w1."]
    page.select_option("#picker", label="other 250")
    assert visible.all_inner_texts() == ["Word w250."]
    page.fill("#filter", "OMAR")
    assert page.text_content("#place") == "1 / 1"
    mention(page, SHE).hover()
    assert lit(page) == ["his sister", "She"]
    page.fill("#filter", "nowhere")
    assert visible.count() == 0


def predicted(line, clusters, **found):
    """The document that `view` reads from the line that `predict` writes."""
    confidences = [[1.0] * len(cluster) for cluster in clusters]
    result = Resolution(
        document_from_json(line), clusters, confidences, grouping=Grouping(clusters, confidences, **found)
    )
    return document_from_json(json.loads(json.dumps(result.to_json())))


def words(*positions):
    return [Span(position, position) for position in positions]


def listed(page):
    return page.locator(".entities .name").all_text_contents()


TALK = "Zoë met Al's twenty-one  dogs.\n\n“I like Bo,” said Al. He and Bo left."


@pytest.fixture(scope="module")
def talk():
    at = [position for position, word in enumerate(document_from_json({"text": TALK}).words) if word[0].isupper()]
    zoe, al, i, bo, al_again, he, bo_again = at
    return predicted(
        {"text": TALK},
        [words(zoe), words(al, i, al_again, he), words(bo, bo_again)],
        names={1: Name("Mr. Al Reed", None, ("Al", "<b>Reedy</b>"))},
        quotations=[Quotation(Span(i, bo + 1), "Mr. Al Reed", 1)],
    )


def test_predicted_text_shows_as_written_with_its_speakers(show, talk):
    turns = [{"speaker": "Ann", "text": "I won't."}, {"speaker": "Bo", "text": "Why?"}]
    page = show(render_documents([talk, predicted({"utterances": turns}, [])]))
    assert page.inner_text(".text") == TALK
    label = page.locator(".quoted")
    assert label.evaluate("each => getComputedStyle(each, '::before').content") == '"Mr. Al Reed"'
    assert label.evaluate("each => each.nextSibling.textContent") == "“"
    page.click("#next")
    assert page.inner_text("section:not([hidden]) .text") == "I won't.\nWhy?"
    assert [each.get_attribute("data-speaker") for each in page.locator(".speaker:visible").all()] == ["Ann", "Bo"]


def test_the_list_sorts_and_finds_by_name_and_alias(show, talk):
    page = show(render_documents([talk]))
    assert listed(page) == ["Mr. Al Reed", "Bo", "Zoë"]
    assert page.text_content(".aliases") == "Al, <b>Reedy</b>"
    for order, names in ("first", ["Zoë", "Mr. Al Reed", "Bo"]), ("name", ["Bo", "Mr. Al Reed", "Zoë"]):
        page.select_option(".tools .order", order)
        assert listed(page) == names
    for wanted, names in (
        ("REEDY mr", ["Mr. Al Reed"]),
        ("", ["Bo", "Mr. Al Reed", "Zoë"]),
        ("zoe ", ["Zoë"]),
        ("(", []),
    ):
        page.fill(".tools input", wanted)
        assert listed(page) == names
    page.locator(".mention", has_text="Bo").first.hover()
    assert page.text_content("#status") == "Bo ×2"


def test_an_alias_is_found_beside_a_key(show, talk):
    page = show(render_pairs(pair_documents([replace(talk, labels=Labels())], [talk])))
    page.fill(".tools input", "reedy")
    assert listed(page) == ["Mr. Al Reed"]


def test_bare_clusters_get_their_aliases_from_the_text_and_their_types_from_the_corpus(show):
    sentences = [["Mara", "Voss", "left", "Oslo", "."], ["Then", "Mimi", "missed", "it", "."]]
    types = {Span(0, 1): Annotation("person"), Span(3, 3): Annotation("place")}
    document = Document(sentences, clusters=[[Span(0, 1), Span(6, 6)], words(3, 8)]).with_labels(annotations=types)
    page = show(render_pairs(pair_documents([document], [document])))
    page.fill(".tools input", "mimi")
    assert listed(page) == ["Mara Voss"]
    page.fill(".tools input", "")
    page.select_option(".type", "place")
    assert listed(page) == ["Oslo"]


@pytest.mark.parametrize("entities", ["PERSON", [{"name": "Stale", "mentions": [{"start": 0, "end": 3}]}]])
@pytest.mark.filterwarnings("ignore:.*not their 'entities'")
def test_names_of_another_tool_or_of_other_clusters_are_passed_over(entities):
    line = {"tokens": ["Ann", "said", "she"], "clusters": [[[0, 0], [2, 2]]], "entities": entities}
    assert '<span class="name">Ann</span>' in render_documents([document_from_json(line)])


def test_a_page_of_thousands_of_crossing_spans_stays_small():
    key, response = ([[Span(first + shift, 3000 + first)] for first in range(3000)] for shift in (0, 2))
    assert len(render_documents([Document([["word"] * 6000], clusters=key)])) < 1000 * len(key)
    pair = Pair("crossing", Document([["word"] * 6000]), key[:100], response[:100])
    assert len(render_pairs([pair])) < 500_000


def test_a_book_is_laid_out_only_where_it_is_read_and_its_chart_leads_there(show):
    paragraph = ["Ann", "walked", "on", "and", "on", "and", "on", "and", "on", "."]
    rare = [10, 12_000, 19_990]
    page = show(render_documents([Document([paragraph] * 2000, clusters=[words(*range(2, 20_000, 10)), words(*rare)])]))
    middle = mention(page, Span(12_000, 12_000))
    is_laid_out = "each => each.checkVisibility({contentVisibilityAuto: true})"
    assert not middle.evaluate(is_laid_out)
    chart = page.locator('button[data-entity="2"] svg')
    assert re.findall(r"M(\d+)", chart.locator("path").get_attribute("d")) == ["0", "30", "49"]
    chart.click(position={"x": 0.6 * chart.bounding_box()["width"], "y": 5})
    expect(middle).to_be_in_viewport()
    assert middle.evaluate(is_laid_out)
    page.keyboard.press("ArrowRight")
    expect(mention(page, Span(19_990, 19_990))).to_be_in_viewport()
