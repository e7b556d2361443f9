"""The real drivers, over doubles of the vendors' modules, over the simulator."""

import socket
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

from rig.core.profile import CameraSettings, Leds
from rig.hardware.pwm import Writer
from rig.simulator.scene import Scene
from rig.station.devices import Devices
from tests.doubles import aravis, pi, pyspin
from tests.doubles.blackfly import Blackfly
from tests.helpers import bench_for


@contextmanager
def wired(monkeypatch, camera="aravis", leds="spi", strip=None, panel=None, **simulation):
    with tempfile.TemporaryDirectory() as name, socket.socket(socket.AF_UNIX) as listener:
        folder, bench = Path(name), bench_for(Scene(), (192, 128), focal_px=117, **simulation)
        settings = {
            "camera": CameraSettings(driver=camera, pixel_um=8000 / 117),
            "leds": Leds(driver=leds, pwm_socket=folder / "socket"),
            "panel": panel,
            "calibration": None,
        }
        rig = SimpleNamespace(
            bench=bench, blackfly=Blackfly(bench), strip=pi.Strip(bench, **strip or {}), gpio=pi.Gpio()
        )
        rig.profile, rig.spin = bench.profile.model_copy(update=settings), pyspin.module(rig.blackfly)
        (folder / "spidev0.0").touch()
        libraries = {"spidev": pi.spidev(rig.strip, folder / "spidev0.0"), "rpi_ws281x": pi.rpi_ws281x(rig.strip)}
        for module, double in (
            libraries | aravis.modules(rig.blackfly) | {"PySpin": rig.spin, "RPi.GPIO": rig.gpio}
        ).items():
            monkeypatch.setitem(sys.modules, module, double)

        def serve():
            with suppress(OSError):
                while True:
                    writer.serve(listener.accept()[0])

        if leds == "pwm":
            writer = Writer(rig.profile.leds)
            listener.bind(str(folder / "socket"))
            listener.listen()
            threading.Thread(target=serve, daemon=True).start()
        rig.devices = Devices.of(rig.profile)
        try:
            yield rig
        finally:
            rig.devices.camera.close()
            rig.devices.lights.close()
        assert (rig.spin.aborts, rig.spin.open_systems) == ([], 0)
