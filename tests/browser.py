"""Headless Chromium, for the tests of our pages."""

import os
import shutil

import pytest

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module", name="browser")
def chromium_browser():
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
