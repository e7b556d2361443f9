import sys

from rig.core.profile import Panel
from rig.hardware.panel import Controls
from tests.doubles.pi import Gpio


def test_a_glitch_on_the_buttons_wire_is_no_press(monkeypatch):
    monkeypatch.setitem(sys.modules, "RPi.GPIO", gpio := Gpio())
    presses = []
    Controls(Panel(button_gpio=17, status_gpio=27), lambda: presses.append("pressed"))
    for held_ms in (0.01, 5, 60):
        gpio.press(held_ms)
    assert presses == ["pressed"]
