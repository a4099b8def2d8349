"""A long text's page, by mouse, by keyboard alone and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from coref_ext.formats.json.lines import document_from_json
from coref_ext.view.page import render_documents
from tests.browser import DESKTOP, PHONE, axe_faults, overflows

pytestmark = pytest.mark.slow

SCENE = "“Come in,” said Ann to Tom. She had left Bath, and its noise.\n\n“Not today.”\n\n"
CAST = [
    ("Ann Lee", ["Nan"], "person", "Ann|She"),
    ("Bath", [], "place", "Bath|its"),
    ("Tom", [], "person", "Tom"),
    ("Zoë", [], "person", "Zoë"),
]


def book(scenes):
    text = f"Zoë left.\n\n{SCENE * scenes}Zoë wrote.\n\n{SCENE * scenes}Zoë came back."

    def places(pattern):
        return [{"start": found.start(), "end": found.end()} for found in re.finditer(pattern, text)]

    entities = [{"name": n, "aliases": also, "type": type, "mentions": places(words)} for n, also, type, words in CAST]
    quotations = [place | {"speaker": "Ann Lee", "confidence": 0.98} for place in places("Come in")]
    quotations += [place | {"speaker": "Tom", "confidence": 0.6} for place in places("Not today")]
    return render_documents([document_from_json({"text": text, "entities": entities, "quotations": quotations})])


@pytest.fixture(scope="module")
def novel():
    return book(40)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def listed(page):
    return page.locator(".entities .name").all_text_contents()


def expect_to_be_at(page, name, progress):
    expect(page.locator(".mention.current")).to_have_text(name)
    expect(page.locator(".mention.current")).to_be_in_viewport()
    assert page.text_content("#progress") == progress


def test_the_text_and_the_list_are_one_stop_each(show, novel):
    page = show(novel)
    press(page, "Tab", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp")
    expect_to_be_at(page, "Tom", "1 / 80")
    for stop in "summary", ".tools input", ".type", ".order", 'button[data-entity="1"]', "#back", "#forward":
        press(page, "Tab")
        expect(page.locator(stop)).to_be_focused()
    press(page, *["Shift+Tab"] * 7)
    expect(page.locator(".text")).to_be_focused()


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_keys_alone_find_a_name_and_follow_it_from_where_the_reader_is(show, novel, device):
    page = show(novel, device)
    press(page, "Tab", "PageDown", "PageDown")
    page.wait_for_function("() => scrollY > 500")
    press(page, "/")
    page.keyboard.type("zoe")
    press(page, "Enter")
    expect_to_be_at(page, "Zoë", "2 / 3")
    press(page, "ArrowRight")
    expect_to_be_at(page, "Zoë", "3 / 3")
    press(page, "/", "Backspace", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp")
    expect(page.locator('button[data-entity="2"]')).to_be_focused()
    press(page, "Escape")
    expect(page.locator(".text")).to_be_focused()
    expect(page.locator("aside")).to_be_visible(visible=device is DESKTOP)


def test_on_a_phone_the_list_opens_from_anywhere_and_buttons_step(show, novel):
    page = show(novel, PHONE)
    page.evaluate("scrollTo(0, 1500)")
    expect(page.locator("aside")).to_be_hidden()
    page.tap("#list")
    page.tap('button[data-entity="4"]')
    expect(page.locator("aside")).to_be_hidden()
    expect_to_be_at(page, "Zoë", "2 / 3")
    for button, progress in ("#forward", "3 / 3"), ("#forward", "1 / 3"), ("#back", "3 / 3"):
        page.tap(button)
        expect_to_be_at(page, "Zoë", progress)
    page.locator(".mention", has_text="Tom").last.tap()
    page.tap("#back")
    expect_to_be_at(page, "Tom", "79 / 80")
    page.tap("#list")
    page.touchscreen.tap(5, 20)
    expect(page.locator("aside")).to_be_hidden()


def test_a_type_narrows_the_list_and_the_marks(show):
    page = show(book(1))
    assert page.locator(".type option").all_text_contents() == ["All types", "person (3)", "place (1)"]
    page.select_option(".type", "person")
    assert listed(page) == ["Ann Lee", "Zoë", "Tom"]
    assert set(page.locator(".muted").all_text_contents()) == {"Bath", "its"}
    page.locator(".mention", has_text="She").first.click()
    press(page, "ArrowDown")
    expect_to_be_at(page, "Zoë", "2 / 3")
    page.click("#forward")
    expect_to_be_at(page, "Zoë", "3 / 3")
    page.select_option(".type", "")
    assert (len(listed(page)), page.locator(".muted").count()) == (4, 0)


def test_a_guessed_speaker_looks_unlike_a_sure_one(show):
    labels = show(book(1)).locator(".quoted").all()[:2]
    look = "each => ['content', 'borderTopStyle'].map(name => getComputedStyle(each, '::before')[name])"
    assert [label.evaluate(look) for label in labels] == [['"Ann Lee"', "none"], ['"Tom?"', "dashed"]]


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_axe_finds_no_fault(show, device):
    page = show(book(1), device)
    page.locator(".mention", has_text="Ann").first.click()
    assert (axe_faults(page), overflows(page)) == ([], False)
    press(page, "/")
    assert (axe_faults(page), overflows(page)) == ([], False)
