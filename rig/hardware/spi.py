"""An LED chain on GPIO 10, driven by SPI. It needs no root, and is the only way on a Pi 5."""

import fcntl
from pathlib import Path

import numpy as np

from rig.core.errors import HardwareError
from rig.core.profile import Leds
from rig.hardware import libraries

BUFFER_SETTING = Path("/sys/module/spidev/parameters/bufsiz")
SPEED_HZ = 6_500_000
PULSES = np.array([0xC0, 0xF8], np.uint8)
"""At that speed one SPI byte lasts one LED bit: a short pulse is 0, a long one is 1."""
QUIET = bytes(42)


class SpiChain:
    def __init__(self, leds: Leds) -> None:
        self._spi = libraries.load("spidev", libraries.PI_EXTRA).SpiDev()
        try:
            self._spi.open(0, 0)
            fcntl.flock(self._spi.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            self._spi.close()
            remedy = "Stop the other rig" if isinstance(error, BlockingIOError) else "Install the rig again, and reboot"
            raise HardwareError(f"/dev/spidev0.0 cannot be used: {error.strerror}. {remedy}.") from error
        self._spi.mode, self._spi.max_speed_hz = 0, SPEED_HZ
        self._most_bytes = int(BUFFER_SETTING.read_text()) if BUFFER_SETTING.exists() else 4096

    def send(self, data: bytes) -> None:
        wave = QUIET + PULSES[np.unpackbits(np.frombuffer(data, np.uint8))].tobytes()
        if len(wave) > self._most_bytes:  # It would go in two writes, and the chain would start over between them.
            raise HardwareError(
                f"The chain needs an SPI buffer of {len(wave)} bytes. Set spidev.bufsiz=65536 and reboot."
            )
        self._spi.writebytes2(wave)

    def close(self) -> None:
        self._spi.close()
