"""The daemon's commands: serve, and its clients pair and scan."""

import json as json_module
import logging
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from rig.cli import options, show
from rig.core.errors import InputError, RigError

app = typer.Typer()


@app.command()
def serve(
    profile: Annotated[str, typer.Option(metavar="NAME|FILE", help="`simulated` needs no hardware.")],
    data: options.Data = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets a tablet in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8750,
    tls_cert: Annotated[Path | None, typer.Option(help="A PEM certificate, to serve HTTPS.", exists=True)] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its key, unless that is in the same file.", exists=True)] = None,
) -> None:
    """Run the rig: its REST API, and the page for the tablet."""
    try:
        # Listening comes first, so that a request during start-up waits and is not refused.
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}. Give another --host or --port.") from error
    # asyncio leaves this off on a socket that it did not make, and each small answer would then wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    from rig.api.server import Server
    from rig.core.profile import load_profile
    from rig.simulator.rehearsal import warm_up
    from rig.station.station import Station
    from rig.system.log_file import keep_log
    from rig.system.settings import Settings
    from rig.system.tokens import pairing_link

    _log_to_standard_error()
    settings = Settings.given(data=data)
    keep_log(settings.data)
    station = Station(load_profile(profile), settings)
    station.scanner.when_idle(lambda: warm_up(station.models.usable()))
    url = f"{'https' if tls_cert else 'http'}://{options.reachable(host)}:{listener.getsockname()[1]}"
    settings.announce(url)
    if sys.stdout.isatty() and (token := settings.usable_token()):
        show.link(pairing_link(url, token))
    else:
        print(f"Serving on {url}. `rig pair` prints the link with its token.", flush=True)
    Server(station, tls_cert, tls_key).run([listener])


def _log_to_standard_error() -> None:
    """Words on a terminal, and a JSON object a line anywhere else."""
    from pythonjsonlogger.json import JsonFormatter

    handler, fields = logging.StreamHandler(), "%(levelname)s %(name)s: %(message)s"
    handler.setFormatter(logging.Formatter(fields) if sys.stderr.isatty() else JsonFormatter(fields, timestamp=True))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.getLogger("ezdxf").setLevel(logging.WARNING)  # It narrates each drawing.


@app.command()
def pair(data: options.Data = None, url: options.Url = None) -> None:
    """Print the link that lets a tablet in, and its QR code."""
    from rig.system.settings import Settings
    from rig.system.tokens import pairing_link

    settings = Settings.given(data=data, url=url)
    show.link(pairing_link(settings.known_url(), settings.known_token()))


@app.command()
def scan(
    structure: str | None = None,
    part: options.Part = None,
    spot: str | None = None,
    inspection: Annotated[
        str | None, typer.Option(help="Its id, or '' for none.", show_default="the structure's open one")
    ] = None,
    reference: Annotated[str | None, typer.Option(help="Your own name for the scan.")] = None,
    standard: Annotated[str | None, typer.Option(help="aashto, aci, en1992, or your own table's name.")] = None,
    element: options.Element = None,
    exposure: options.Exposure = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the overlay picture.")] = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Capture with the running daemon, and print what it found."""
    client = options.daemon(data, url)
    grading = {"standard": standard, "element": element and element.lower(), "exposure": exposure}
    request = {
        "place": {"structure": structure, "element": part, "spot": spot},
        "reference": reference,
        "grading": {name: value for name, value in grading.items() if value},  # The element keeps the rest.
        **options.stated(inspection=inspection),
    }
    with show.progress(2) as update:
        update(description="Hold still")
        scan_id = client.call("POST", "/scans?wait=captured", json=request)["id"]
        update(description="The rig may move. Analysing", advance=1)
        record = client.call("GET", f"/scans/{scan_id}?wait=true")
    if json:
        print(json_module.dumps(record))
    if record["status"] != "done":
        raise RigError(record["error"])
    if not json:
        show.findings(record)
    if out:
        client.download(f"/scans/{scan_id}/files/overlay.jpg", out / f"{scan_id}.overlay.jpg")
