import pytest

from tests.browser import DESKTOP, chromium_browser  # noqa: F401


@pytest.fixture(scope="module")
def tabs():
    """One for each device, since a new one is slow to open."""
    return {}


@pytest.fixture
def show(browser, tabs, tmp_path):
    """Opens a page, and checks afterwards that it raised nothing and fetched nothing."""
    path, faults, requests, used = tmp_path / "page.html", [], set(), []
    listeners = {
        "pageerror": lambda error: faults.append(error.message),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: requests.add(request.url),
    }

    def show(html, device=DESKTOP):
        tab = tabs[str(device)] = tabs.get(str(device)) or browser.new_page(**device)
        used.append(tab)
        for event, listener in listeners.items():
            tab.on(event, listener)
        path.write_text(html, encoding="utf-8")
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri())
        return tab

    yield show
    for tab in used:
        for event, listener in listeners.items():
            tab.remove_listener(event, listener)
    assert (faults, requests) == ([], {path.as_uri()})
