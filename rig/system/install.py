"""Setting a Pi up, as a list of files that can be shown, written and put back."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import unified_diff
from io import BytesIO
from pathlib import Path
from string import Template

import segno
import typst
from segno.helpers import make_wifi

from rig.core import files, shipped
from rig.core.errors import InputError
from rig.core.profile import Profile
from rig.system import hotspot
from rig.system.checks import USBFS_MB

DATA = "var/lib/concrete-rig"
LEDGER = "etc/concrete-rig/installed.json"
PROFILE = "etc/concrete-rig/profile.toml"
KERNEL_WORDS = f"usbcore.usbfs_memory_mb={USBFS_MB}", "spidev.bufsiz=65536"


@dataclass(frozen=True)
class File:
    text: str
    private: bool = False


@dataclass(frozen=True)
class Setup:
    root: Path
    command: Path
    profile: Profile
    profile_text: str
    host: str
    port: int
    wifi_name: str | None = None

    def files(self) -> dict[str, File]:
        """By their paths under the root."""
        if not re.fullmatch(r"[\w.:-]+", self.host, re.ASCII) or re.search(r'["%$\\\n]', str(self.command)):
            raise InputError(
                "The host or the path of `rig` has a character that a systemd unit cannot hold. Change it."
            )
        pwm = self.profile.leds.driver == "pwm" and not self.profile.simulated
        units = ["concrete-rig.service"] + ["concrete-rig-leds.service"] * pwm
        names = {"rig": self.command, "host": self.host, "port": self.port}
        wanted = {f"etc/systemd/system/{unit}": File(Template(_shipped(unit)).substitute(names)) for unit in units}
        wanted |= {
            "etc/systemd/system/multi-user.target.d/concrete-rig.conf": File(f"[Unit]\nWants={' '.join(units)}\n"),
            PROFILE: File(self.profile_text),
            "etc/udev/rules.d/70-concrete-rig.rules": File(_shipped("70-concrete-rig.rules")),
            "etc/sysusers.d/concrete-rig.conf": File(_shipped("concrete-rig.sysusers")),
        }
        if pwm:  # The sound card uses the same PWM.
            wanted["etc/modprobe.d/concrete-rig.conf"] = File("blacklist snd_bcm2835\n")
        if self.wifi_name:
            wanted[hotspot.CONNECTION] = File(hotspot.connection(self.root, self.wifi_name), private=True)
            wanted[hotspot.MADE_FOR] = File(hotspot.board(self.root) + "\n")
        return wanted | self._boot(pwm)

    def _boot(self, pwm: bool) -> dict[str, File]:
        boot = next((each for each in ("boot/firmware", "boot") if (self.root / each / "cmdline.txt").exists()), None)
        if boot is None:
            raise InputError(f"There is no boot/firmware/cmdline.txt under {self.root}. Run this on a Raspberry Pi.")
        ours = tuple(word.partition("=")[0] + "=" for word in KERNEL_WORDS)
        words = [word for word in (self.root / boot / "cmdline.txt").read_text().split() if not word.startswith(ours)]
        config = (_read(self.root / boot / "config.txt") or "").rstrip("\n")
        # SPI's timing follows the core clock on a Pi 4, so that must hold still.
        block = "\n\n[all]\ndtparam=spi=on\n[pi4]\ncore_freq=500\ncore_freq_min=500\n[all]"
        return {
            f"{boot}/cmdline.txt": File(" ".join([*words, *KERNEL_WORDS]) + "\n"),
            f"{boot}/config.txt": File(config + ("" if pwm or block in config else block) + "\n"),
        }


def differences(root: Path, wanted: Mapping[str, File | None]) -> str:
    lines: list[str] = []
    for name, file in wanted.items():
        old, new = (
            re.sub("psk=.*", "psk=(hidden)", text or "").splitlines(True)
            for text in (_read(root / name), file and file.text)
        )
        lines += unified_diff(old, new, f"/{name}", f"/{name}")
    return "".join(lines)


def install(root: Path, wanted: dict[str, File]) -> None:
    """What each file first held goes into a ledger before anything is touched."""
    ledger = _ledger(root)
    for name, file in wanted.items():
        now, noted = _read(root / name), ledger.get(name)
        # A file of the system's that was changed since the last install must not go back to before that change.
        ours = noted is not None and (noted["before"] is None or noted["after"] == now)
        ledger[name] = {"before": noted["before"] if noted and ours else now, "after": file.text}
    write(root, {LEDGER: File(json.dumps(ledger, indent=2), private=True), **wanted})


def undoing(root: Path) -> tuple[dict[str, File | None], list[str]]:
    """What would put things back, and the files that someone has changed since, which are left alone."""
    if not (ledger := _ledger(root)):
        raise InputError(f"Nothing was installed under {root}, so there is nothing to undo.")
    ours = {
        name: each["before"] for name, each in ledger.items() if _read(root / name) in (each["after"], each["before"])
    }
    return {name: None if before is None else File(before) for name, before in ours.items()}, sorted(
        ledger.keys() - ours.keys()
    )


def write(root: Path, wanted: Mapping[str, File | None]) -> None:
    for name, file in wanted.items():
        if file is None:
            (root / name).unlink(missing_ok=True)
        else:
            files.make_folder((root / name).parent)
            files.write_text(root / name, file.text, 0o600 if file.private else 0o644)


def label(link: str, wifi_name: str | None, password: str | None) -> bytes:
    codes = [("Open the rig", segno.make_qr(link), link.partition("/#")[0])]
    if wifi_name:
        codes.insert(0, ("Join its Wi-Fi", make_wifi(wifi_name, password, "WPA"), f"{wifi_name}\n{password}"))
    drawn = [{"title": title, "svg": _svg(code), "caption": caption} for title, code, caption in codes]
    return typst.compile(Path(__file__).with_name("label.typ"), sys_inputs={"codes": json.dumps(drawn)})


def _ledger(root: Path) -> dict[str, dict[str, str | None]]:
    ledger: dict[str, dict[str, str | None]] = json.loads(_read(root / LEDGER) or "{}")
    return ledger


def _read(path: Path) -> str | None:
    return path.read_text() if path.exists() else None


def _shipped(name: str) -> str:
    return (shipped.SYSTEMD / name).read_text()


def _svg(code: segno.QRCode) -> str:
    code.save(drawing := BytesIO(), kind="svg")
    return drawing.getvalue().decode()
