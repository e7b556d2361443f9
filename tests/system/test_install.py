"""Always on a scratch root."""

import os
import socket
import subprocess

import pytest

from rig.system import hotspot
from tests.helpers import RIG, needs, run, write_profile

needs_systemd = needs("systemd-analyze", "systemd-sysusers")


@pytest.fixture
def root(tmp_path):
    (tmp_path / "pi/boot/firmware").mkdir(parents=True)
    (tmp_path / "pi/etc").mkdir()
    (tmp_path / "pi/boot/firmware/cmdline.txt").write_text("console=tty1 usbcore.usbfs_memory_mb=16 rootwait\n")
    (tmp_path / "pi/boot/firmware/config.txt").write_text("[cm4]\notg_mode=1\n")
    return tmp_path / "pi"


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def install(root, *words):
    done = run(
        "install", "--root", root, "--label", root.parent / "label.pdf", "--command", root.parent / "rig", *words
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_dry_run_shows_the_changes_and_no_secret(root):
    before = contents(root)
    shown = install(root, "--profile", "pi5", "--hotspot", "Rig 1", "--dry-run")
    assert "+console=tty1 rootwait usbcore.usbfs_memory_mb=1000 spidev.bufsiz=65536\n" in shown
    assert "psk=(hidden)" in shown
    assert "raspi-config nonint do_wifi_country" in shown
    assert contents(root) == before


@needs_systemd
@pytest.mark.parametrize("profile", ["pi4", "pi5"])
def test_install_is_repeatable_passes_systemd_and_can_be_undone(root, profile):
    before = contents(root)
    (root.parent / "rig").symlink_to(RIG)
    install(root, "--profile", profile, "--hotspot", "Brücke\n[x]")
    once = contents(root)
    install(root, "--profile", profile, "--hotspot", "Brücke\n[x]")
    assert contents(root) == once
    assert b"concrete-rig:" in once["etc/passwd"]
    assert (root.parent / "label.pdf").read_bytes().startswith(b"%PDF")

    units = sorted((root / "etc/systemd/system").glob("*.service"))
    verified = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert (len(units), verified.returncode, "concrete-rig" in verified.stderr) == (
        2 if profile == "pi4" else 1,
        0,
        False,
    )

    (root / "etc/concrete-rig/profile.toml").write_text("# edited")
    assert "profile.toml was changed since" in install(root, "--undo")
    left = {
        name: content
        for name, content in contents(root).items()
        if name.startswith(("boot", "etc/systemd", "etc/udev", "etc/Net"))
    }
    assert left == before


@needs_systemd
def test_undo_never_takes_back_a_later_change_to_the_boot_line(root):
    install(root, "--profile", "pi5")
    (root / "boot/firmware/cmdline.txt").write_text("root=PARTUUID=new\n")
    install(root, "--profile", "pi5")
    install(root, "--undo")
    assert (root / "boot/firmware/cmdline.txt").read_text() == "root=PARTUUID=new\n"


def put(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


def troubles(root):
    return [check.name for check in hotspot.checks(root) if check.state != "ok"]


@needs_systemd
def test_a_cloned_card_is_told_so_and_gets_a_new_password_but_keeps_its_profile(root, monkeypatch):
    put(root, "boot/firmware/cmdline.txt", "rootwait cfg80211.ieee80211_regdom=DE\n")
    put(root, "proc/device-tree/serial-number", "first\0")
    assert "country" not in install(root, "--profile", "pi5", "--hotspot", "Rig 1")
    assert {"band=bg", "pairwise=ccmp", "group=ccmp", "pmf=1"} < set((root / hotspot.CONNECTION).read_text().split())
    assert troubles(root) == []
    first, profile = hotspot.password(root), root / "etc/concrete-rig/profile.toml"
    profile.write_text(edited := profile.read_text().replace("RDLU", "RULD"))

    put(root, "proc/device-tree/serial-number", "second\0")
    assert troubles(root) == ["Wi-Fi password"]
    monkeypatch.setenv("SUDO_UID", str(builder := os.getuid() or 1000))
    install(root, "--hotspot", "Rig 2")
    assert (hotspot.password(root) != first, troubles(root), profile.read_text()) == (True, [], edited)
    assert (root.parent / "label.pdf").stat().st_uid == builder


def test_a_running_pi_is_asked_whether_its_wifi_is_blocked(root):
    put(root, "sys/class/rfkill/rfkill0/type", "wlan\n")
    put(root, "sys/class/rfkill/rfkill0/soft", "1\n")
    assert troubles(root) == []  # It has no hotspot.
    put(root, hotspot.MADE_FOR, "\n")
    assert troubles(root) == ["Wi-Fi"]
    put(root, "sys/class/rfkill/rfkill0/soft", "0\n")
    assert troubles(root) == []


def test_the_daemon_tells_systemd_that_it_is_ready_and_alive(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{tmp_path}")
        systemd.settimeout(60)
        environment = os.environ | {"NOTIFY_SOCKET": f"@{tmp_path}", "WATCHDOG_USEC": "300000"}
        with subprocess.Popen(
            [RIG, "serve", "--profile", write_profile(tmp_path), "--data", tmp_path, "--port", "0"], env=environment
        ) as daemon:
            try:
                assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
            finally:
                daemon.terminate()
