"""`rig install`, and the small commands that its units run."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from rig.cli import options
from rig.core.errors import InputError

app = typer.Typer()
Profile = Annotated[str, typer.Option(metavar="NAME|FILE")]


@app.command()
def install(
    profile: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="pi4, pi5 or your own.", show_default="the installed one")
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "0.0.0.0",
    port: Annotated[int, typer.Option(min=1024, max=65535)] = 8750,
    hotspot: Annotated[str | None, typer.Option(help="Offer a Wi-Fi network of this name.")] = None,
    label: Annotated[Path, typer.Option(help="Where to write the pairing label.")] = Path("pairing-label.pdf"),
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes and make none.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Put the system's files back. Scans and the user stay.")] = False,
    root: Annotated[Path, typer.Option(help="The system to set up, such as a mounted card.")] = Path("/"),
    command: Annotated[Path | None, typer.Option(help="Where that system has `rig`.", show_default="this one")] = None,
) -> None:
    """Set a Raspberry Pi up to be the rig from its next start on. Run it with sudo."""
    from rig.core import files
    from rig.core.profile import load_profile, profile_path
    from rig.system import hotspot as wifi
    from rig.system import install as system
    from rig.system.settings import Settings

    if undo:
        back, changed = system.undoing(root)
        print(
            system.differences(root, back),
            *(f"/{name} was changed since, and is left as it is." for name in changed),
            sep="\n",
        )
        if not dry_run:
            system.write(root, {**back, system.LEDGER: None})
            print(f"Undone. Reboot to stop the rig. Its scans are still in /{system.DATA}.")
        return
    if profile is None and not (root / system.PROFILE).exists():
        raise InputError("Which rig is this? Give --profile pi4, pi5 or your own file.")
    profile = profile or str(root / system.PROFILE)
    command = (command or Path(sys.executable).with_name("rig")).absolute()
    if command.is_relative_to("/home") or command.is_relative_to("/root"):
        raise InputError(f"The service cannot see home folders, and `rig` is {command}. Install it under /opt.")
    text = profile_path(profile).read_text("utf-8-sig")
    wanted = system.Setup(root, command, load_profile(profile), text, host, port, hotspot).files()
    print(system.differences(root, wanted))
    if hotspot and wifi.is_blocked(root):
        print(f"Wi-Fi is blocked until the Pi knows its country, so the hotspot will not start. {wifi.SET_COUNTRY}")
    if dry_run:
        return
    system.install(root, wanted)
    subprocess.run(["systemd-sysusers", f"--root={root.resolve()}", "concrete-rig.conf"], check=True)
    files.make_folder(root / system.DATA)
    token = Settings(data=root / system.DATA, token=None).make_token()
    name = wifi.ADDRESS if hotspot else options.reachable(host)
    with files.durably(label, 0o600) as file:
        file.write(system.label(f"http://{name}:{port}/#token={token}", hotspot, wifi.password(root)))
    if user := os.environ.get("SUDO_UID"):
        with suppress(OSError):  # A USB stick has no owners.
            os.chown(label, int(user), -1)  # Or only root could read it.
    print(f"Installed. Print {label}, reboot, and run `sudo {command} doctor --data /{system.DATA}`.")


@app.command()
def lights_off(profile: Profile) -> None:
    """Blank the LEDs, which stay lit if the daemon is killed."""
    from rig.core.profile import load_profile
    from rig.station.devices import Devices

    Devices.of(load_profile(profile)).lights.all_off()


@app.command(hidden=True)
def led_writer(profile: Profile, blank: bool = False) -> None:
    """Drive PWM LEDs for the daemon. It runs as root."""
    from rig.core.profile import load_profile
    from rig.hardware.pwm import Writer
    from rig.system.notify import notify

    leds = load_profile(profile).leds
    writer = Writer(leds)
    if blank:
        return
    leds.pwm_socket.unlink(missing_ok=True)
    with socket.create_server(str(leds.pwm_socket), family=socket.AF_UNIX) as listener:
        notify("READY=1")
        while True:
            writer.serve(listener.accept()[0])
