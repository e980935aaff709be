"""A page as a reader's browser shows it."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 360, "height": 740}


@contextmanager
def sound_page(path):
    """Open a file in Chromium, and check it for errors, requests, broken images and overflow."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        complaints, requests = [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        for viewport in NARROW, WIDE:
            page.set_viewport_size(viewport)
            assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert widths
        assert all(widths)
        for link in page.evaluate("[...document.links].map(link => link.getAttribute('href'))"):
            assert page.locator(link).count() if link[0] == "#" else link.endswith("/report.html")
        assert (complaints, requests) == ([], [path.as_uri()])
        yield page


def on_first_screen(page, selector):
    box = page.locator(selector).first.bounding_box()
    return box["y"] + box["height"] < WIDE["height"] and box["x"] + box["width"] < WIDE["width"]


def cut_off(page):
    """Unfold everything, and return the first words of each table that has to be scrolled."""
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    boxes = "[...document.querySelectorAll('.scroll')]"
    wide = f"{boxes}.filter(box => box.scrollWidth > box.clientWidth + 1)"
    return page.evaluate(f"{wide}.map(box => box.innerText.slice(0, 80))")
