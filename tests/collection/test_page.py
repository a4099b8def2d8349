"""The collection's page in headless Chromium."""

import pytest
from playwright.sync_api import expect

from coref_ext.document import Span
from coref_ext.markup.reading import read_text
from coref_ext.resolution import Resolution
from tests.browser import PHONE, axe_faults, chromium_browser, overflows  # noqa: F401
from tests.collection.support import NEWS, collected, line

pytestmark = pytest.mark.slow

ODD = "Zoë</Script><IMG Src=X Onerror=Alert(1)>X"


@pytest.fixture
def show(browser, tmp_path):
    """Opens a collection's page, and checks afterwards that it raised nothing and fetched only its own files."""
    page, faults, requests = browser.new_page(**PHONE), [], []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda request: requests.append(request.url))

    def show(lines, known=(), at=""):
        with collected(tmp_path, lines) as collection:
            collection.add_known(known)
            collection.export()
        page.goto((tmp_path / "index.html").as_uri() + at)
        return page

    yield show
    page.close()
    assert faults == []
    assert all(url.startswith(tmp_path.as_uri()) for url in requests)


def test_search_by_alias_read_passages_and_follow_a_link(show):
    document = read_text("<p>Then <b>Tom Hale</b>, a <a href='x'>seller</a>, left.</p><p>No more.</p>", "html")
    marked_up = Resolution(document, [[Span(1, 2)]], [[1.0]])
    page = show(
        [*NEWS, line(ODD, f"😀 [{ODD}|o] met [Tom Hale]."), marked_up],
        [{"id": "Q 1/#", "name": "Mara Lopez"}],
        "#ent-1",
    )
    expect(page.locator("#facts")).to_have_text("Q 1/# · person · 3 documents · 4 mentions")
    expect(page.locator("mark")).to_have_text(["Mara Lopez", "She", "Ms Lopez", "Lopez"])
    expect(page.locator("article h3")).to_have_text(["one", "two", "three"])
    assert (axe_faults(page), overflows(page)) == ([], False)

    page.locator("article a", has_text="Leeds").first.click()
    expect(page.locator("h2")).to_have_text("Leeds")
    page.fill("#search", "ms lóp")
    expect(page.locator("#results bdi")).to_have_text(["Mara Lopez"])
    page.press("#search", "Enter")
    expect(page.locator("h2")).to_have_text("Mara Lopez")
    page.select_option("#type", "place")
    expect(page.locator("#found")).to_have_text("No entity matches.")

    page.select_option("#type", "")
    page.fill("#search", "zoe")
    page.click("#results a")
    expect(page.locator("h2, h3, mark")).to_have_text([ODD] * 3)
    assert page.locator("img").count() == 0
    page.click("article a")
    expect(page.locator("article p").last).to_have_text("Then Tom Hale, a seller, left.")
    expect(page.locator("mark")).to_have_text(["Tom Hale"] * 3)


def test_a_large_collection_loads_its_texts_a_few_at_a_time(show, tmp_path, monkeypatch):
    monkeypatch.setattr("coref_ext.collection.page.PART_CHARACTERS", 1000)
    monkeypatch.setattr("coref_ext.collection.page.INLINE_PARTS", 1)
    crowd = " ".join(f"[Zed{number}|l{number}] won." for number in range(120))
    page = show([*(line(number, "[Zentrix|o] grew. " * 5) for number in range(25)), line("crowd", crowd)])
    expect(page.locator("#results li")).to_have_count(100)
    page.click("#more-results")
    expect(page.locator("#results li")).to_have_count(121)
    expect(page.locator("mark")).to_have_count(30)
    page.locator("article button").first.click()
    expect(page.locator("mark")).to_have_count(32)
    page.click("#more-documents")
    expect(page.locator("article")).to_have_count(20)
    page.click("#more-documents")
    expect(page.locator("article h3")).to_have_text([str(number) for number in range(25)])
    expect(page.locator("#more-documents")).to_be_hidden()

    (tmp_path / "index_files").rename(tmp_path / "elsewhere")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("is missing")
