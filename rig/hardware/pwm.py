"""An LED chain driven by a Pi 4's PWM. That needs root, so a tiny writer does it for the daemon."""

import atexit
import socket
from contextlib import suppress

from rig.core.errors import HardwareError
from rig.core.profile import Leds
from rig.hardware import libraries

DMA = 10  # Channel 5 has corrupted file systems.
DONE = b"."


class PwmChain:
    """The daemon's side."""

    def __init__(self, leds: Leds) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(2)
        try:
            self._socket.connect(str(leds.pwm_socket))
        except OSError as error:
            self.close()
            raise HardwareError(
                "The LED writer is not running. `systemctl status concrete-rig-leds` says why."
            ) from error

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)
        if self._socket.recv(1) != DONE:
            raise ConnectionError("the LED writer stopped")

    def close(self) -> None:
        self._socket.close()


class Writer:
    """The root side. It takes nothing but whole frames of colour bytes, from one client at a time."""

    def __init__(self, leds: Leds) -> None:
        ws = libraries.load("rpi_ws281x", libraries.PI_EXTRA)
        self._count, self._width, self._colour = 4 * leds.per_arm, len(leds.colour_order), ws.Color
        # The bytes come in the wire's order already, so the library must not reorder them.
        as_they_come = ws.SK6812_STRIP_RGBW if self._width == 4 else ws.WS2811_STRIP_RGB
        channel = int(leds.pwm_gpio in (13, 19))
        self._strip = ws.PixelStrip(self._count, leds.pwm_gpio, dma=DMA, channel=channel, strip_type=as_they_come)
        try:
            self._strip.begin()
        except RuntimeError as error:
            atexit.unregister(self._strip._cleanup)  # It would crash on a strip that never began.
            raise HardwareError(
                f'The LEDs would not start ({error}). PWM needs root and a Pi 4; a Pi 5 needs driver = "spi".'
            ) from error
        self.show(b"")

    def show(self, data: bytes) -> None:
        data = data.ljust(self._count * self._width, b"\0")
        for index in range(self._count):
            self._strip.setPixelColor(index, self._colour(*data[index * self._width : (index + 1) * self._width]))
        self._strip.show()

    def serve(self, client: socket.socket) -> None:
        """Until the client goes, however it goes. Then the LEDs are blanked."""
        size = self._count * self._width
        try:
            with client, suppress(OSError):
                while len(data := client.recv(size, socket.MSG_WAITALL)) == size:
                    self.show(data)
                    client.sendall(DONE)
        finally:
            self.show(b"")
