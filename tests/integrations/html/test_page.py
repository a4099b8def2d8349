"""The page in headless Chromium."""

import os
import shutil

import pytest

from coref_ext.document import Document, Span
from coref_ext.evaluation.pairing import Pair
from coref_ext.integrations.html.page import render_documents, render_pairs

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
OMAR, HIS, SISTER, SHE, HIM = Span(0, 0), Span(2, 2), Span(2, 3), Span(5, 5), Span(7, 7)
WORDS = [["Omar", "called", "his", "sister", "."], ["She", "told", "him", "it", "rained"]]
STORY = Document(WORDS, "story", [[OMAR, HIS, HIM], [SISTER, SHE]])


@pytest.fixture(scope="module")
def browser():
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not chromium:
        stop("needs chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        stop("needs playwright")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a page, and checks afterwards that it raised nothing and fetched nothing."""
    path, faults, requests = tmp_path / "page.html", [], set()
    listeners = {
        "pageerror": lambda error: faults.append(error.message),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: requests.add(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def show(html):
        path.write_text(html, encoding="utf-8")
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri())
        return tab

    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (faults, requests) == ([], {path.as_uri()})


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
    for key in "Tab", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft":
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
    page = show(render_pairs([Pair("story", STORY, STORY.clusters, response)]))
    marks = {each.text_content(): each.get_attribute("data-labels") for each in page.locator(".wrong").all()}
    assert marks == {"sister": "Span error", "him": "Missing mention", "it": "Extra mention"}
    assert style(mention(page, HIM), "borderTopStyle") == "dashed"
    mention(page, Span(3, 3)).hover()
    assert "“sister” should be “his sister”" in page.text_content("#status")
    page.get_by_role("button", name="was not found").click()
    assert lit(page) == ["Omar", "him"]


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
