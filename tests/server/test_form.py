"""The service's pages in headless Chromium."""

import pytest

from tests.browser import chromium_browser  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture
def visit(browser):
    """Opens a page of a server, and checks afterwards that it raised nothing and asked no other server."""
    page, faults, strays = browser.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error.message))

    def visit(service, path="/"):
        def keep_at_home(route):
            if route.request.url.startswith(f"{service.url}/"):
                return route.continue_()
            strays.append(route.request.url)
            return route.abort()

        page.route("**/*", keep_at_home)
        page.goto(service.url + path)
        return page

    yield visit
    page.close()
    assert (faults, strays) == ([], [])


def test_pasted_text_shows_its_entities_and_its_rewrite(service, visit):
    page = visit(service)
    page.fill("textarea", "Mara 🏃 said she won.\n\n<b>Then</b> she left & slept.")
    page.click("form button")
    assert page.text_content("#rewritten") == "Mara 🏃 said Mara won.\n\n<b>Then</b> Mara left & slept."
    assert page.locator("b").count() == 0
    assert page.get_attribute("ins", "title").startswith("Was “she”")
    page.hover(".entities button")
    assert page.locator(".mention.lit").all_text_contents() == ["Mara", "she", "she"]
    assert page.text_content("#status") == "Mara ×3"

    page.fill("textarea", "Ines said she won.")
    page.fill("[name=min_confidence]", "1")
    page.press("textarea", "Control+Enter")
    assert page.text_content("#rewritten") == "Ines said she won."
    page.hover(".mention")
    assert page.text_content("#status") == "Ines ×2"


def test_a_pasted_page_is_read_as_one_unless_a_format_is_chosen(service, visit):
    page, source = visit(service), "<!doctype html><p>Mara said she won.</p><script>let a; she = 1</script>"
    page.fill("textarea", source)
    page.click("form button")
    assert page.text_content("#rewritten") == source.replace("she won", "Mara won")
    assert "read as html" in page.text_content("#result h2")
    page.select_option("[name=format]", "text")
    page.click("form button")
    assert "read as text" in page.text_content("#result h2")


def test_the_page_takes_the_token_and_shows_a_refusal(start, visit):
    page = visit(start(token="sesame"))
    page.fill("textarea", "Mara said she won.")
    page.fill("#token", "barley")
    page.click("form button")
    assert page.text_content("#failure:not(:empty)") == "Error: the token is wrong"
    page.fill("#token", "sesame")
    page.click("form button")
    assert (page.text_content("#rewritten"), page.text_content("#failure")) == ("Mara said Mara won.", "")


def test_the_api_docs_try_a_request_with_no_other_server(service, visit):
    page = visit(service, "/docs")
    page.click(".opblock-post .opblock-summary-control")
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    assert "Mara said Mara won the race." in page.text_content(".live-responses-table")
