"""Setting a Pi up, as a list of files that can be shown, written and put back."""

import json
import re
import secrets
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
from rig.system.checks import USBFS_MB

DATA = "var/lib/concrete-rig"
LEDGER = "etc/concrete-rig/installed.json"
HOTSPOT = "etc/NetworkManager/system-connections/concrete-rig.nmconnection"
HOTSPOT_ADDRESS = "10.42.0.1"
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
    hotspot: str | None = None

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
            "etc/concrete-rig/profile.toml": File(self.profile_text),
            "etc/udev/rules.d/70-concrete-rig.rules": File(_shipped("70-concrete-rig.rules")),
            "etc/sysusers.d/concrete-rig.conf": File(_shipped("concrete-rig.sysusers")),
        }
        if pwm:  # The sound card uses the same PWM.
            wanted["etc/modprobe.d/concrete-rig.conf"] = File("blacklist snd_bcm2835\n")
        if self.hotspot:
            wanted[HOTSPOT] = File(self._hotspot(self.hotspot), private=True)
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

    def _hotspot(self, name: str) -> str:
        if not 1 <= len(name.encode()) <= 32:
            raise InputError("A Wi-Fi name has 1 to 32 bytes. Give a shorter one.")
        as_bytes = "".join(f"{byte};" for byte in name.encode())  # So that no character of it is syntax.
        return (
            "[connection]\nid=concrete-rig\ntype=wifi\ninterface-name=wlan0\nautoconnect=true\nautoconnect-priority=10\n"
            f"[wifi]\nmode=ap\nssid={as_bytes}\n"
            f"[wifi-security]\nkey-mgmt=wpa-psk\nproto=rsn\npsk={wifi_password(self.root) or secrets.token_hex(8)}\n"
            f"[ipv4]\nmethod=shared\naddress1={HOTSPOT_ADDRESS}/24\n[ipv6]\nmethod=disabled\n"
        )


def wifi_password(root: Path) -> str | None:
    return found[1] if (found := re.search(r"^psk=(.+)$", _read(root / HOTSPOT) or "", re.MULTILINE)) else None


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


def label(link: str, hotspot: str | None, password: str | None) -> bytes:
    codes = [("Open the rig", segno.make_qr(link), link.partition("/#")[0])]
    if hotspot:
        codes.insert(0, ("Join its Wi-Fi", make_wifi(hotspot, password, "WPA"), f"{hotspot}\n{password}"))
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
