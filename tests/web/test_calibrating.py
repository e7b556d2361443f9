"""A technician's job, with a reload before each thing is saved.

With RIG_THOROUGH set it reloads at every step, and also sets up the two simulated profiles. That takes minutes.
"""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from rig.api import watch
from rig.core.profile import load_calibration, load_profile
from rig.simulator.bench import Bench
from rig.simulator.rehearsal import simulated_profile
from tests.export.reading import words_of
from tests.helpers import needs
from tests.web.hands import button, follow, press, sees, unfold
from tests.web.served import ServedRig
from tests.web.test_screens import FOR_SCRIPTS

MOST_STEPS = 50
IS_THOROUGH = bool(os.environ.get("RIG_THOROUGH"))
SHIPPED = ["simulated", "simulated-full"] if IS_THOROUGH else []
STEP = """() => {
  const text = (part) => document.querySelector(`.wizard ${part}`)?.textContent;
  const [number, words] = [document.querySelector(".wizard")?.dataset.step, document.body.innerText];
  return number && { number, words, stage: text("h2"), instruction: text(".instruction"), problem: text(".problem") };
}"""
IS_PAST = "(number) => document.querySelector('.wizard')?.dataset.step !== number"


def new_rig():
    """It has never been calibrated. Its picture is just large enough for the pocket card to move about in."""
    profile = simulated_profile(640, 448, focal_px=1800)
    camera = profile.camera.model_copy(update={"pixel_um": 4.4})
    return profile.model_copy(update={"calibration": None, "camera": camera})


class RigOfProfile(ServedRig):
    def __init__(self, data, profile):
        self.data, self._profile = data, profile
        (data / "designed.json").write_text(load_calibration(profile).model_dump_json())
        self.start()

    def start(self):
        self.bench = Bench(self._profile)
        super().start()


@pytest.fixture
def rig(request, tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "HEARTBEAT_S", 0.5)
    name = getattr(request, "param", "new")
    served = RigOfProfile(tmp_path, new_rig() if name == "new" else load_profile(name))
    yield served
    served.stop()


def wizard(page):
    return page.get_by_role("region", name="Calibration under way")


def go_on(page):
    number = wizard(page).get_attribute("data-step")
    press(page, "Continue")
    page.wait_for_function(IS_PAST, arg=number, polling=20, timeout=600_000)


def go_through(page, look):
    """With the suggested values. Gives the stages that it met."""
    stages = []
    expect(wizard(page)).to_be_visible()
    for _ in range(MOST_STEPS):
        if not (step := page.evaluate(STEP)):
            return stages
        assert not (step["problem"] or FOR_SCRIPTS.search(step["words"])), step["words"]
        is_saving = step["instruction"].startswith("Save") or "certificate" in step["instruction"]
        if IS_THOROUGH or is_saving:
            page.reload()
            expect(page.locator(".instruction")).to_have_text(step["instruction"])
        if os.environ.get("RIG_SCREENSHOTS") or "certificate" in step["instruction"]:
            look(page, f"step-{int(step['number']):02}")
        if step["stage"] not in stages:
            stages.append(step["stage"])
        go_on(page)
    raise AssertionError("It does not end.")


@needs("pdftotext")
@pytest.mark.parametrize("rig", ["new", *SHIPPED], indirect=True)
@pytest.mark.slow
def test_setup_takes_a_rig_to_its_certificate_through_reloads(tablet, rig, look):
    page = tablet("/rig")
    press(page, "Set up the rig")
    assert go_through(page, look) == ["Wiring", "Focus", "Lens", "Scale", "Light", "Card check"]
    sees(page, "✓ Certified")
    with page.expect_download() as saved:
        press(page, "Certificate")
    pdf = saved.value.path().read_bytes()
    assert all(words in words_of(pdf) for words in ("Passed", "SIMULATED", "at 5 places"))
    if folder := os.environ.get("RIG_SCREENSHOTS"):
        Path(folder, "certificate.pdf").write_bytes(pdf)

    press(page, "Daily check")
    assert go_through(page, look) == ["Daily check"]
    press(page, "Check everything")
    expect(page.get_by_text("✓ Ready to scan")).to_be_visible(timeout=600_000)
    assert not FOR_SCRIPTS.search(page.inner_text("body"))
    look(page, "doctor")

    hardware = rig.station.hardware
    hardware.save(hardware.calibration.model_copy(update={"distance_mm": 351}))
    sees(page, "The certificate no longer holds")
    assert "no longer holds" in words_of(rig.api.get("/calibration/certificate.pdf").content)
    failed = hardware.calibration.daily_check.model_copy(update={"passed": False})
    hardware.save(hardware.calibration.model_copy(update={"daily_check": failed}))
    expect(page.locator(".fault")).to_contain_text("✕ Check failed")
    expect(page.get_by_text("Ready to scan")).to_have_count(0)


def test_every_tablet_follows_a_calibration_through_a_lost_answer_and_a_restart(tablet, rig, wifi):
    first, second = tablet("/rig"), tablet(token=rig.token("operate"))
    unfold(first, "One routine alone")
    press(first, "Lens")
    sees(second, "Calibrating: Lens")
    expect(button(second, "Capture")).to_be_disabled()

    wifi.drop_answers("POST /api/v1/calibration/step")
    press(first, "Continue")
    sees(first, "12 more views")
    rig.stop()
    rig.start()
    wifi.heal()
    wifi.reset()
    go_on(first)
    expect(first.get_by_role("img", name="Where the board has been")).to_be_visible()

    follow(second, "Go to it")
    sees(second, "11 more views")
    press(second, "Cancel calibration")
    press(second, "Cancel it")
    sees(first, "Still to be measured: lens, scale, light")
    with first.expect_download() as saved:
        press(first, "Save a file for a bug report")
    assert saved.value.suggested_filename == "rig-doctor.zip"
