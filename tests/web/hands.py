"""What a person does with the page, and looks for on it."""

from playwright.sync_api import expect

SIZES = {
    "small": {"width": 800, "height": 600},
    "upright": {"width": 820, "height": 1180},
    "phone": {"width": 390, "height": 844},
    "tablet": {"width": 1180, "height": 820},
}
MOST_TIME_OUTS = 22
SHOWS_ITS_ADDRESS = "() => [undefined, location.hash].includes(document.querySelector('main')?.dataset.shows)"
PRESS = "POST /api/v1/scans?"
OUT_OF_REACH = "The rig is out of reach"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    button(page, name).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    arrive(page)


def visit(page, route):
    page.goto(f"/#{route}")
    arrive(page)


def arrive(page):
    """The address changes before the screen does, and the screen before may have controls of the same names."""
    page.wait_for_function(SHOWS_ITS_ADDRESS, polling=20)


def field(page, name):
    """A select's label holds its options' text too, so it is found by its role."""
    return page.get_by_label(name, exact=True).or_(page.get_by_role("combobox", name=name, exact=True))


def row(page, name):
    return page.get_by_role("button", name=name)


def result(page):
    return page.get_by_role("region", name="Result")


def sees(page, words):
    expect(page.get_by_text(words).first).to_be_visible()


def capture(page, number):
    press(page, "Capture")
    expect(result(page)).to_contain_text(f"Scan {number}")


def open_place(page):
    page.locator("details:has([aria-label=Place]) > summary").click()


def unfold(page, words):
    page.locator("summary", has_text=words).click()


def fill_in(page, **fields):
    for name, value in fields.items():
        control = field(page, name)
        is_select = control.evaluate("control => control.tagName") == "SELECT"
        (control.select_option if is_select else control.fill)(value)


def save(page):
    press(page, "Save")
    expect(page.get_by_role("button", name="Sav")).to_have_count(0)


def tap_at(page, x_px, y_px):
    """In the frame's pixels."""
    on_screen = "(marks, [x, y]) => new DOMPoint(x, y).matrixTransform(marks.getScreenCTM()).toJSON()"
    point = page.locator(".stage .marks > g").evaluate(on_screen, [x_px, y_px])
    page.touchscreen.tap(point["x"], point["y"])


def wait_out(page, condition):
    """Runs the page's time-outs down until something is so. The tablet must have been opened with a `clock`."""

    for turn in range(MOST_TIME_OUTS):
        if condition():
            return
        page.clock.fast_forward(5000)
        page.wait_for_timeout(100 * 1.3**turn)  # Ever longer, so that a busy machine's answers get through too.
    raise AssertionError("It never happened.")


def wait_out_for(page, words):
    wait_out(page, page.get_by_text(words).first.is_visible)
