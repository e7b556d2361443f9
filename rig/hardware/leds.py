"""Four arms as ranges of one LED chain, with the colour order and current limit of the profile."""

import time
from collections.abc import Callable, Collection
from typing import Protocol

from rig.core.errors import HardwareError
from rig.core.lights import Light
from rig.core.profile import Leds
from rig.hardware.lights import WHITE, Colour

BYTE_S = 10e-6
LATCH_S = 1e-3


class Chain(Protocol):
    def send(self, data: bytes) -> None:
        """The bytes of all LEDs, as they go on the wire. It may return while they are still going out."""

    def close(self) -> None: ...


class Arms:
    def __init__(self, connect: Callable[[Leds], Chain], leds: Leds) -> None:
        self._connect, self._leds = connect, leds
        self._chain: Chain | None = None
        # The most that is ever drawn is four arms at half drive. One even level for all shots keeps
        # that exactly twice one arm, as Eq. 2 needs.
        self._full = 2 * int(min(127, 255 * leds.limit_ma / (2 * leds.per_arm * leds.white_ma) / 2))

    def turn_on(self, arms: Collection[Light], drive: float, colour: Colour = WHITE) -> None:
        share = min(drive, 2 / max(1, len(arms)))
        levels = dict(zip("RGB", (round(self._full * share * part) for part in colour), strict=True))
        lit = bytes(levels.get(channel, 0) for channel in self._leds.colour_order)
        data = b"".join((lit if arm in arms else bytes(len(lit))) * self._leds.per_arm for arm in self._leds.order)
        try:
            self._chain = self._chain or self._connect(self._leds)
            self._chain.send(data)
        except OSError as error:
            self.close()
            raise HardwareError(f"The LEDs could not be driven ({error}). Run the doctor.") from error
        time.sleep(len(data) * BYTE_S + LATCH_S)

    def all_off(self) -> None:
        self.turn_on((), 0)

    def close(self) -> None:
        chain, self._chain = self._chain, None
        if chain:
            chain.close()
