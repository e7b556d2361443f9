import atexit
import sys

import pytest

from rig.core.errors import HardwareError
from rig.core.lights import ARMS, Light
from rig.core.profile import Leds
from rig.hardware.leds import Arms
from rig.hardware.pwm import Writer
from rig.hardware.spi import SpiChain
from tests.doubles import pi
from tests.doubles.wiring import wired
from tests.helpers import until


@pytest.mark.parametrize("driver", ["spi", "pwm"])
def test_field_report_5_red_goes_out_in_the_strips_own_order(monkeypatch, driver):
    with wired(monkeypatch, leds=driver) as rig:
        rig.devices.lights.turn_on([Light.D], 1, (1, 0, 0))
        # 254, not 255: full drive must be exactly twice half drive.
        assert rig.strip.wire == bytes(90) + bytes([0, 254, 0]) * 30 + bytes(180)


def test_an_rgbw_strip_gets_four_bytes_each(monkeypatch):
    with wired(monkeypatch) as rig:
        Arms(SpiChain, Leds(colour_order="GRBW", per_arm=1, order="ULDR")).turn_on([Light.U], 0.5)
        assert rig.strip.wire == bytes([127, 127, 127, 0]) + bytes(12)


@pytest.mark.parametrize("limit_ma", [500, 1234, 3600, 9000])
def test_the_current_limit_holds_and_one_arm_stays_half_of_all_four(monkeypatch, limit_ma):
    with wired(monkeypatch) as rig:
        arms, drawn_ma = Arms(SpiChain, Leds(limit_ma=limit_ma)), []
        for lit, drive in (([Light.R], 1), (ARMS, 0.5), (ARMS, 1)):
            arms.turn_on(lit, drive)
            drawn_ma.append(sum(rig.strip.wire) / 255 * 20)
        assert 0.95 * min(limit_ma, 3600) < max(drawn_ma) <= limit_ma
        assert drawn_ma[1] == 2 * drawn_ma[0]


def test_a_chain_too_long_for_the_spi_buffer_is_refused(monkeypatch):
    with wired(monkeypatch), pytest.raises(HardwareError, match=r"spidev\.bufsiz"):
        Arms(SpiChain, Leds(per_arm=60)).all_off()


def test_two_programs_cannot_share_the_leds(monkeypatch):
    with wired(monkeypatch) as rig:
        rig.devices.lights.all_off()
        with pytest.raises(HardwareError, match="other rig"):
            SpiChain(Leds())


def test_field_report_4_the_root_writer_blanks_the_leds_when_the_daemon_goes(monkeypatch):
    with wired(monkeypatch, leds="pwm") as rig:
        rig.devices.lights.turn_on(ARMS, 0.5)
        assert rig.bench.drives.all()
        rig.devices.lights.close()
        until(lambda: not rig.bench.drives.any())


def test_field_report_6_a_failed_start_leaves_no_hook_to_crash_at_exit(monkeypatch):
    monkeypatch.setitem(sys.modules, "rpi_ws281x", library := pi.rpi_ws281x(None, pi5=True))
    hooks = []
    monkeypatch.setattr(atexit, "register", hooks.append)
    monkeypatch.setattr(atexit, "unregister", hooks.remove)
    with pytest.raises(HardwareError, match=r'-3.*driver = "spi"'):
        Writer(Leds())
    assert (len(library.strips), hooks) == (1, [])
