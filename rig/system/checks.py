"""What can be learnt of a Pi's health from its files. `root` is `/`, or a copy of it."""

import shutil
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from rig.core.documents import Data

FLIR = "1e10"
USBFS_MB = 1000


class Check(Data):
    name: str
    state: Literal["ok", "warning", "fault"]
    finding: str
    remedy: str | None = None

    @classmethod
    def of(
        cls, name: str, good: bool, finding: str, remedy: str, severity: Literal["warning", "fault"] = "fault"
    ) -> "Check":
        return cls(name=name, state="ok" if good else severity, finding=finding, remedy=None if good else remedy)


def usb(root: Path) -> Iterator[Check]:
    for vendor in root.glob("sys/bus/usb/devices/*/idVendor"):
        if vendor.read_text().strip() == FLIR:
            speed = float(vendor.with_name("speed").read_text())
            yield Check.of(
                "USB speed", speed >= 5000, f"{speed:g} Mbit/s", "Use a blue USB 3 port and a short USB 3 cable."
            )
    if (setting := root / "sys/module/usbcore/parameters/usbfs_memory_mb").exists():
        size = int(setting.read_text())
        remedy = f"Install the rig again, which sets usbcore.usbfs_memory_mb={USBFS_MB}, and reboot."
        yield Check.of("USB buffer", size == 0 or size >= 256, f"usbfs_memory_mb is {size}", remedy)


def power() -> Iterator[Check]:
    if not shutil.which("vcgencmd"):
        return
    answer = subprocess.run(
        ["vcgencmd", "get_throttled"], capture_output=True, text=True, timeout=5, check=False
    ).stdout
    if "=" not in answer:
        yield Check.of("Power", False, "vcgencmd gave no answer", "Add the rig's user to the group `video`.", "warning")
        return
    bits = int(answer.partition("=")[2], 16)
    troubles = [
        ("Power", 0b0001, "Under-voltage", "Use the official supply, and feed the LEDs from a supply of their own."),
        ("Heat", 0b1110, "Throttling", "Fit a fan or a heat sink, and keep the case out of the sun."),
    ]
    for name, mask, trouble, remedy in troubles:
        now, earlier = bool(bits & mask), bool(bits >> 16 & mask)
        finding = f"{trouble} now" if now else f"{trouble} since the start" if earlier else f"No {trouble.lower()}"
        yield Check.of(name, not (now or earlier), finding, remedy, "fault" if now else "warning")


def clock_is_trusted(root: Path) -> bool:
    """A Pi 4 has no clock of its own, and a Pi 5 forgets without a battery. Other computers are believed."""
    model = root / "proc/device-tree/model"
    is_pi = model.exists() and b"Raspberry" in model.read_bytes()
    return not is_pi or (root / "run/systemd/timesync/synchronized").exists()


def clock(trusted: bool, now: datetime) -> Check:
    finding = f"{now.astimezone(UTC):%Y-%m-%d %H:%M} UTC" + ("" if trusted else ", not set by a network or tablet")
    return Check.of("Clock", trusted, finding, "Open the page on a tablet, which gives the rig its time.", "warning")
