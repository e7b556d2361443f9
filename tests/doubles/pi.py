"""A Pi's LED and GPIO libraries, and a strip that lights the simulator."""

import atexit
from types import SimpleNamespace

import numpy as np


class Strip:
    """As it is really wired, whatever the profile says. It latches."""

    def __init__(self, bench, order="RDLU", colour_order="GRB", per_arm=30):
        self.bench, self.order, self.colour_order, self.per_arm, self.wire = bench, order, colour_order, per_arm, b""

    def receive(self, wire):
        self.wire = wire
        levels = np.resize(np.frombuffer(wire + bytes(2000), np.uint8), (4, self.per_arm, len(self.colour_order))).mean(
            axis=1
        )
        arms, colours = [self.order.index(arm) for arm in "RDLU"], [self.colour_order.index(colour) for colour in "RGB"]
        self.bench.drives = levels[np.ix_(arms, colours)] / 254


def spidev(strip, device_file, bufsiz=4096):
    class SpiDev:
        file = None

        def open(self, bus, chip):
            assert (bus, chip) == (0, 0)
            self.file = device_file.open("rb")

        def fileno(self):
            return self.file.fileno()

        def close(self):
            if self.file:
                self.file.close()

        def writebytes2(self, wave):
            assert (self.mode, self.max_speed_hz) == (0, 6_500_000)
            assert len(wave) <= bufsiz, "The write would split, and the chain restart."
            assert wave[:42] == bytes(42)
            assert set(wave[42:]) <= {0xC0, 0xF8, 0xFC}
            strip.receive(np.packbits(np.frombuffer(wave[42:], np.uint8) != 0xC0).tobytes())

    return SimpleNamespace(SpiDev=SpiDev)


def rpi_ws281x(strip, pi5=False):
    library = SimpleNamespace(WS2811_STRIP_RGB="RGB", WS2811_STRIP_GRB="GRB", SK6812_STRIP_RGBW="RGBW", strips=[])

    class PixelStrip:
        def __init__(self, num, pin, dma=10, channel=0, strip_type=None):
            assert (pin, channel) in {(12, 0), (18, 0), (21, 0), (13, 1), (19, 1)}
            assert dma == 10
            self.pixels, self.order, self.begun = [None] * num, strip_type or "GRB", False
            atexit.register(self._cleanup)
            library.strips.append(self)

        def _cleanup(self):
            assert self.begun, "The real library would crash here."

        def begin(self):
            if pi5:
                raise RuntimeError("ws2811_init failed with code -3 (Hardware revision is not supported)")
            self.begun = True

        def setPixelColor(self, index, colour):
            assert self.begun
            assert 0 <= index < len(self.pixels)
            self.pixels[index] = colour

        def show(self):
            assert self.begun
            strip.receive(bytes(pixel[channel] for pixel in self.pixels for channel in self.order))

    def colour(red, green, blue, white=0):
        assert all(0 <= part < 256 for part in (red, green, blue, white))
        return {"R": red, "G": green, "B": blue, "W": white}

    library.PixelStrip, library.Color = PixelStrip, colour
    return library


class Gpio:
    BCM, IN, OUT, LOW, PUD_UP, FALLING = "bcm", "in", "out", False, "up", "falling"

    def __init__(self):
        self.mode, self.claimed, self.levels, self.is_held = None, {7: "spi", 8: "spi"}, [], False

    def setmode(self, mode):
        self.mode = mode

    def setup(self, pin, direction, initial=None, pull_up_down=None):
        if self.mode != self.BCM or pin in self.claimed:
            raise RuntimeError("GPIO busy")
        self.claimed[pin] = direction

    def add_event_detect(self, pin, edge, callback, bouncetime):
        assert (self.claimed[pin], edge) == (self.IN, self.FALLING)

        def press(held_ms):
            """lgpio watches for falls alone, so it reports each one after `bouncetime`, however soon the pin rose."""
            self.is_held = held_ms > bouncetime
            callback(pin)
            self.is_held = False

        self.press = press

    def input(self, pin):
        assert self.claimed[pin] == self.IN
        return int(not self.is_held)

    def output(self, pin, level):
        assert self.claimed[pin] == self.OUT
        self.levels.append(level)

    def cleanup(self):
        self.claimed.clear()
