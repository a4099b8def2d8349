"""Headless Chromium and axe-core, for the tests of our pages."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest

FLAGS = [
    *["--headless", "--no-sandbox", "--no-first-run", "--no-startup-window", "--remote-debugging-port=0"],
    *["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
    *["--disable-dev-shm-usage", "--disable-extensions", "--disable-sync", "--disable-smooth-scrolling"],
]
AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
# Keywords of `browser.new_page`.
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}


def _needs(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@cache
def _chromium(config):
    """The address of the session's one browser."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        _needs("chromium on PATH")
    profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    process = subprocess.Popen([program, *FLAGS, f"--user-data-dir={profile.name}"], stderr=subprocess.PIPE, text=True)
    for step in profile.cleanup, process.wait, process.terminate:  # the last runs first
        config.add_cleanup(step)
    with process.stderr:
        return next(line.split()[-1] for line in process.stderr if line.startswith("DevTools listening"))


@pytest.fixture(scope="module", name="browser")
def chromium_browser(pytestconfig):
    """Each module connects anew: while Playwright is connected, it holds this thread's event loop."""
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        _needs("playwright")
    expect.set_options(timeout=30_000)  # as long as Playwright's actions wait: the machine may be busy
    address = _chromium(pytestconfig)
    with sync_playwright() as playwright:
        browser = playwright.chromium.connect_over_cdp(address)
        yield browser
        browser.close()


def axe_faults(page):
    """What axe-core finds wrong with the page as it stands, in the light theme and in the dark."""
    if not AXE.is_file():
        _needs(f"axe-core: npm install --prefix {sys.prefix} --no-save axe-core")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text("utf-8"))
    faults = []
    every_rule, colours = {"rules": {"target-size": {"enabled": True}}}, {"runOnly": ["color-contrast"]}
    for theme, options in ("dark", colours), ("light", every_rule):
        page.emulate_media(color_scheme=theme)
        found = page.evaluate("async options => (await axe.run(options)).violations", options)
        faults += [(theme, one["id"], node["html"], node["failureSummary"]) for one in found for node in one["nodes"]]
    return faults


def overflows(page):
    """Whether the page is wider than its window."""
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]
