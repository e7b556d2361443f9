import os
import shutil
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import TOKEN
from tests.web.hands import SIZES, visit
from tests.web.proxy import Proxy
from tests.web.served import ServedRig

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, input, select, summary, textarea")]
  .map((each) => [each.outerHTML.slice(0, 80), each.getBoundingClientRect()])
  .filter(([, box]) => box.width && Math.min(box.width, box.height) < 47.5).map(([name]) => name)"""
TOO_WIDE = """() => [...document.querySelectorAll("body, main, .side")]
  .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.tagName)"""
NO_ADDRESS_BAR = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup"
"""Its pop-ups are two hidden pages in each window, which cost more than most of these tests."""
OF_THE_NETWORK = "Failed to load resource", "Tile %s failed to load"
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        assert not os.environ.get("CI"), "CI must have Chromium."
        pytest.skip("No `chromium` is on the PATH, so the page is not tested.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[NO_ADDRESS_BAR])


@pytest.fixture
def rig(request, tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    served = ServedRig(tmp_path / "data", monkeypatch, **getattr(request, "param", {}))
    yield served
    served.stop()


@pytest.fixture
def wifi(rig):
    with closing(Proxy(lambda: rig.port)) as proxy:
        yield proxy


@pytest.fixture
def tablet(browser, rig, wifi):
    """Opens a paired page. At the end there must have been no error in a script, and no call to another host."""
    troubles = []

    def note_error(message):
        if message.type == "error" and not message.text.startswith(OF_THE_NETWORK):
            troubles.append(message.text)

    def open_page(route=None, size="small", token=TOKEN, clock=False, **options):
        context = browser.new_context(viewport=SIZES[size], has_touch=True, base_url=wifi.url, **options)
        page = contexts.enter_context(context).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", note_error)
        page.on("pageerror", lambda error: troubles.append(str(error)))
        local = wifi.url, "data:", "blob:"
        page.on("request", lambda request: request.url.startswith(local) or troubles.append(request.url))
        if clock:
            page.clock.install()
        page.goto(f"/#token={token}")
        expect(page.get_by_role("navigation").or_(page.get_by_text("Pair this tablet"))).to_be_visible()
        if route:
            visit(page, route)
        return page

    with ExitStack() as contexts:
        yield open_page
    assert troubles == []


@pytest.fixture
def audit():
    """Checks a screen for gloves and for axe-core. With RIG_SCREENSHOTS set, it saves a picture there."""

    def check(page, name):
        assert page.evaluate(SMALL_TARGETS) == []
        assert page.evaluate(TOO_WIDE) == []
        if folder := os.environ.get("RIG_SCREENSHOTS"):
            page.wait_for_timeout(700)
            page.screenshot(path=f"{folder}/{page.viewport_size['width']}-{name}.png")
        if AXE.exists() or os.environ.get("CI"):
            if not page.evaluate("'axe' in window"):
                page.evaluate(AXE.read_text())
            found = page.evaluate("axe.run({ resultTypes: ['violations'] }).then((found) => found.violations)")
            assert [
                (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
            ] == []

    return check


@pytest.fixture
def look(audit):
    """Audits a screen on a phone in the dark. With RIG_SCREENSHOTS set, on a tablet too."""

    def check(page, name):
        before = page.viewport_size
        for size in ["tablet", "phone"] if os.environ.get("RIG_SCREENSHOTS") else ["phone"]:
            page.set_viewport_size(SIZES[size])
            page.emulate_media(color_scheme="dark" if size == "phone" else "light")
            audit(page, name)
        page.set_viewport_size(before)
        page.emulate_media(color_scheme="light")

    return check
