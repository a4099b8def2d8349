"""The service's pages in headless Chromium."""

import pytest
from playwright.sync_api import expect

from coref_ext.rewriting.options import OPTION_NAMES
from coref_ext.server.wording import OPTIONS
from tests.browser import DESKTOP, PHONE, axe_faults, chromium_browser, overflows  # noqa: F401
from tests.containers.test_word import members, package, paragraph, run

pytestmark = pytest.mark.slow


@pytest.fixture
def visit(browser):
    """Opens a page of a server, and checks afterwards that it raised nothing and asked no other server."""
    pages, faults, strays = [], [], []

    def visit(service, path="/", device=DESKTOP):
        def refuse(route):
            strays.append(route.request.url)
            route.abort()

        pages.append(page := browser.new_page(**device))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("filechooser", lambda _: None)  # Listening takes a moment to start, and a click could come first.
        page.set_default_timeout(90_000)  # the first text imports spaCy
        page.route(lambda url: not url.removeprefix("blob:").startswith(f"{service.url}/"), refuse)
        page.goto(service.url + path)
        return page

    yield visit
    for page in pages:
        page.close()
    assert (faults, strays) == ([], [])


def resolve(page, text):
    page.fill("textarea", text)
    page.click("#resolve")


def downloaded(page, press):
    with page.expect_download() as download:
        press()
    return download.value.suggested_filename, download.value.path().read_bytes()


def choose(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.click("#choose")
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def drop(page, name, content):
    data = page.evaluate_handle("new DataTransfer()")
    data.evaluate(
        "(data, [name, bytes]) => data.items.add(new File([new Uint8Array(bytes)], name))", [name, [*content]]
    )
    page.dispatch_event("main", "drop", {"dataTransfer": data})


def pasted(page):
    page.fill("textarea", "")
    page.keyboard.press("Control+V")
    return page.input_value("textarea")


def test_pasted_text_shows_its_entities_and_its_rewrite(service, visit):
    page = visit(service)
    assert axe_faults(page) == []
    resolve(page, "Mara 🏃 said she won.\n\n<b>Then</b> she left & slept.")
    assert page.text_content("#rewritten") == "Mara 🏃 said Mara won.\n\n<b>Then</b> Mara left & slept."
    assert page.locator("b").count() == 0
    assert page.get_attribute(".edit", "title").startswith("“Mara” for “she”")
    page.hover(".entities button")
    assert page.locator(".mention.lit").all_text_contents() == ["Mara", "she", "she"]
    assert page.text_content("#status") == "Mara ×3"

    page.locator(".edit").last.click()
    assert axe_faults(page) == []
    kept = "Mara 🏃 said Mara won.\n\n<b>Then</b> she left & slept."
    assert downloaded(page, lambda: page.click("#download")) == ("resolved.txt", kept.encode())
    page.click("#copy")
    expect(page.locator("#done")).to_have_text("Copied.")
    assert pasted(page) == kept


def test_keys_alone_choose_an_option_take_a_name_back_and_copy(service, visit):
    page = visit(service)
    page.evaluate("delete Navigator.prototype.clipboard")  # as over plain HTTP from another machine
    expect(page.locator("textarea")).to_be_focused()
    page.keyboard.insert_text("Ines won. She said she ran. She left. She slept.")
    for _ in range(2 + list(OPTIONS).index("once_per_sentence")):
        page.keyboard.press("Tab")
    for key in "Space", "Control+Enter":
        page.keyboard.press(key)
    expect(page.locator("#result h2").first).to_be_focused()
    toggling = ["ArrowRight", "Enter", "ArrowRight", "Space", "ArrowLeft", "Enter"]  # the first twice, the second once
    for key in *["Tab"] * 3, *toggling, "Shift+Tab", "Shift+Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#done")).to_have_text("Copied.")
    assert pasted(page) == "Ines won. Ines said she ran. She left. Ines slept."


def test_a_result_is_old_while_the_form_differs_from_what_was_sent(service, visit):
    page, text = visit(service), "Mara said she won."
    notice, copy = page.locator("#outdated"), page.locator("#copy")
    resolve(page, text)
    expect(copy).to_be_enabled()
    for field, changed, sent in ("textarea", "Ann won.", text), ("[type=range]", "1", page.input_value("[type=range]")):
        page.fill(field, changed)
        assert ("is old" in notice.text_content(), copy.is_enabled()) == (True, False)
        page.fill(field, sent)
        assert (notice.text_content(), copy.is_enabled()) == ("", True)

    service.model.gate.clear()
    page.click("#resolve")
    page.fill("[type=range]", "1")
    service.model.gate.set()
    expect(notice).to_contain_text("is old")
    assert axe_faults(page) == []
    page.click("#resolve")
    assert (page.text_content("#rewritten"), notice.text_content()) == (text, "")


def test_a_pasted_page_is_read_as_one_unless_a_format_is_chosen(service, visit):
    page, source = visit(service), "<!doctype html><p>Mara said she won.</p><script>let a; she = 1</script>"
    resolve(page, source)
    assert page.text_content("#rewritten") == source.replace("she won", "Mara won")
    assert page.get_attribute("#download", "data-name") == "resolved.html"
    page.select_option("[name=format]", "text")
    page.click("#resolve")
    assert "read as Plain text" in page.text_content("#result h2")


def test_a_dropped_file_comes_back_as_it_was_saved_but_for_the_names_kept(service, visit):
    page, text = visit(service), "Zoë 🏃 said **she** won.\r\n\r\nThen she left.\r\n"
    page.fill("textarea", "A draft")
    drop(page, "Zoë's notes.md", text.encode("utf-16"))
    page.locator(".edit").first.click()
    expected = text.replace("Then she", "Then Zoë").encode("utf-16")
    assert downloaded(page, lambda: page.click("#download")) == ("Zoë's notes.md", expected)
    page.click("#remove")
    expect(page.locator("textarea")).to_be_focused()
    assert (page.input_value("textarea"), page.text_content("#result")) == ("A draft", "")


def test_word_comes_back_with_the_names_kept_as_revisions(service, visit):
    page = visit(service)
    choose(page, "a.docx", package(paragraph(run("Mara said s"), run("he won. She left."))))
    page.locator(".edit").last.click()
    page.check("#track")
    xml = members(downloaded(page, lambda: page.click("#download"))[1])["word/document2.xml"]
    assert (xml.count(b"<w:ins "), xml.count(b"Mara"), b"She left." in xml) == (1, 2, True)


def test_on_a_phone_a_table_asks_for_its_column(service, visit):
    page, table = visit(service, device=PHONE), b"id,body\n007,Mara said she won.\n008,\n009,Ann said she lost.\n"
    for name in set(OPTION_NAMES) - {"singletons"}:  # which this model lacks
        expect(page.locator(f"#{name}-example")).to_be_visible()
    assert page.locator("[name=singletons]").count() == 0
    choose(page, "tickets.csv", table)
    expect(page.locator("#failure")).to_contain_text("Choose the column")
    assert page.locator("[name=column] option").all_text_contents() == ["", "id", "body"]
    page.select_option("[name=column]", "body")
    page.tap("#resolve")
    page.locator(".edit").first.tap()
    assert (axe_faults(page), overflows(page)) == ([], False)
    assert downloaded(page, lambda: page.tap("#download")) == ("tickets.csv", table.replace(b"she lost", b"Ann lost"))


def test_the_page_takes_the_token_and_says_what_to_do_about_a_refusal(start, visit):
    service = start(token="sesame", max_body_bytes=1000)
    page = visit(service)
    failure = page.locator("#failure")
    page.fill("#token", "barley ☃")
    resolve(page, "Mara said she won.")
    expect(failure).to_contain_text("That access token is not right. Type it again")
    page.fill("#token", "sesame")
    page.click("#resolve")
    assert (page.text_content("#rewritten"), failure.text_content()) == ("Mara said Mara won.", "")
    choose(page, "long.txt", b"word " * 201)
    expect(failure).to_contain_text("larger than the limit of 1 kB. Split it")
    service.server.stop()
    service.thread.join()
    choose(page, "short.txt", b"word")
    expect(failure).to_contain_text("The service did not answer.")


def test_the_api_docs_try_a_request_with_no_other_server(service, visit):
    page = visit(service, "/docs")
    page.click(".opblock-post .opblock-summary-control")
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    assert "Mara said Mara won the race." in page.text_content(".live-responses-table")
