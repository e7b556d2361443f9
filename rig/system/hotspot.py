"""The rig's own Wi-Fi network, which NetworkManager runs."""

import re
import secrets
from collections.abc import Iterator
from pathlib import Path

from rig.core.errors import InputError
from rig.system.checks import Check

CONNECTION = "etc/NetworkManager/system-connections/concrete-rig.nmconnection"
MADE_FOR = "etc/concrete-rig/hotspot-board"
"""The serial number of the Pi that the password was made for. Unlike the connection, the daemon may read it."""
ADDRESS = "10.42.0.1"
SET_COUNTRY = "Run `sudo raspi-config nonint do_wifi_country GB`, with your own country's code."


def connection(root: Path, name: str) -> str:
    if not 1 <= len(name.encode()) <= 32:
        raise InputError("A Wi-Fi name has 1 to 32 bytes. Give a shorter one.")
    as_bytes = "".join(f"{byte};" for byte in name.encode())  # So that no character of it is syntax.
    kept = None if _is_cloned(root) else password(root)
    return (
        "[connection]\nid=concrete-rig\ntype=wifi\ninterface-name=wlan0\nautoconnect=true\nautoconnect-priority=10\n"
        f"[wifi]\nmode=ap\nband=bg\nssid={as_bytes}\n"  # Every country allows an access point at 2.4 GHz.
        # pmf=1 turns protected management frames off. With them, nothing can join the Pi's own chip.
        "[wifi-security]\nkey-mgmt=wpa-psk\nproto=rsn\npairwise=ccmp\ngroup=ccmp\npmf=1\n"
        f"psk={kept or secrets.token_hex(8)}\n"
        f"[ipv4]\nmethod=shared\naddress1={ADDRESS}/24\n[ipv6]\nmethod=disabled\n"
    )


def password(root: Path) -> str | None:
    return found[1] if (found := re.search(r"^psk=(.+)$", _text(root / CONNECTION), re.MULTILINE)) else None


def board(root: Path) -> str:
    """A card that is mounted in another computer stays the Pi's that it was."""
    return _text(root / "proc/device-tree/serial-number") or _text(root / MADE_FOR)


def is_blocked(root: Path) -> bool:
    """Raspberry Pi OS blocks Wi-Fi until it knows the country. Of a mounted card, only the boot line tells."""
    radios = [path.parent for path in root.glob("sys/class/rfkill/*/type") if _text(path) == "wlan"]
    if radios:
        return any(_text(radio / "soft") == "1" for radio in radios)
    return not any("ieee80211_regdom=" in _text(root / boot / "cmdline.txt") for boot in ("boot/firmware", "boot"))


def checks(root: Path) -> Iterator[Check]:
    if not (root / MADE_FOR).exists():
        return
    blocked = is_blocked(root)
    yield Check.of("Wi-Fi", not blocked, "Blocked" if blocked else "Allowed", SET_COUNTRY, "warning")
    if _is_cloned(root):
        remedy = "Install the rig again with --hotspot and a name of its own, and print the new label."
        yield Check.of("Wi-Fi password", False, "That of the rig that this card was cloned from", remedy, "warning")


def _is_cloned(root: Path) -> bool:
    return _text(root / MADE_FOR) not in ("", board(root))


def _text(path: Path) -> str:
    return path.read_text().strip("\0\n") if path.exists() else ""
