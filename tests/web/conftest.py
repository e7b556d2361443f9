import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import TOKEN

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
SIZES = {"tablet": {"width": 1180, "height": 820}, "phone": {"width": 390, "height": 844}}
SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, input, select, summary")]
  .map((each) => [each.outerHTML.slice(0, 80), each.getBoundingClientRect()])
  .filter(([, box]) => box.width && Math.min(box.width, box.height) < 47.5).map(([name]) => name)"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        assert not os.environ.get("CI"), "CI must have Chromium."
        pytest.skip("No `chromium` is on the PATH, so the page is not tested.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def tablet(browser):
    """Opens the paired page. At the end there must have been no error, and no call to another host."""

    @contextmanager
    def open_page(url, size="tablet", path=f"/#token={TOKEN}", **options):
        with browser.new_context(viewport=SIZES[size], has_touch=True, **options) as context:
            page, troubles = context.new_page(), []
            page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
            page.on("pageerror", lambda error: troubles.append(str(error)))
            context.route(
                lambda to: not to.startswith((url, "data:", "blob:")),
                lambda route: (troubles.append(route.request.url), route.abort()),
            )
            page.goto(url + path)
            yield page
            assert troubles == []

    return open_page


@pytest.fixture
def audit(request):
    """Checks a screen for gloves and for axe-core. With RIG_SCREENSHOTS set, it saves a picture there."""

    def check(page, name):
        assert page.evaluate(SMALL_TARGETS) == []
        assert page.evaluate("document.querySelector('main').scrollWidth <= innerWidth")
        if folder := os.environ.get("RIG_SCREENSHOTS"):
            page.wait_for_timeout(700)
            page.screenshot(path=f"{folder}/{request.node.callspec.id}-{name}.png")
        if AXE.exists() or os.environ.get("CI"):
            page.evaluate(AXE.read_text())
            found = page.evaluate("axe.run()")["violations"]
            assert [
                (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
            ] == []

    return check
