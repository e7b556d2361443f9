"""The capture button and the status light."""

import importlib
from collections.abc import Callable

from rig.core.errors import HardwareError
from rig.core.profile import Panel

BOUNCE_MS = 30
"""The level is read this long after it last fell, so more would swallow a short press."""


class Controls:
    def __init__(self, panel: Panel, pressed: Callable[[], object]) -> None:
        """`pressed` runs on the library's one callback thread, so it must only hand the work on."""
        self._status, self._pressed = panel.status_gpio, pressed
        try:
            self._gpio = gpio = importlib.import_module("RPi.GPIO")
            gpio.setmode(gpio.BCM)
            gpio.setup(panel.status_gpio, gpio.OUT, initial=gpio.LOW)
            gpio.setup(panel.button_gpio, gpio.IN, pull_up_down=gpio.PUD_UP)
            gpio.add_event_detect(panel.button_gpio, gpio.FALLING, callback=self._fell, bouncetime=BOUNCE_MS)
        except Exception as error:  # ImportError, RuntimeError off a Pi, or lgpio's own for a pin in use.
            raise HardwareError(
                f"The button does not work ({error}). Install the `pi` extra, and check [panel]."
            ) from error

    def show(self, hold_still: bool) -> None:
        self._gpio.output(self._status, hold_still)

    def close(self) -> None:
        self.show(False)
        self._gpio.cleanup()

    def _fell(self, pin: int) -> None:
        # lgpio does not see the rise that ends a glitch, or a bounce on release, and reports each as a steady fall.
        if self._gpio.input(pin) == self._gpio.LOW:
            self._pressed()
