"""The daemon's commands: serve, and its clients pair and scan."""

import json as json_module
import logging
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from rig.cli import options, show
from rig.core.errors import InputError, RigError

if TYPE_CHECKING:
    from rig.station.settings import Settings

app = typer.Typer()


@app.command()
def serve(
    profile: Annotated[str, typer.Option(metavar="NAME|FILE", help="`simulated` needs no hardware.")],
    data: options.Data = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets a tablet in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8750,
) -> None:
    """Run the rig: its REST API, and the page for the tablet."""
    try:
        # Listening comes first, so that a request during start-up waits and is not refused.
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}. Give another --host or --port.") from error

    import uvicorn

    from rig.api.app import create_app
    from rig.core.profile import load_profile
    from rig.station.settings import Settings
    from rig.station.station import Station

    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s: %(message)s")
    settings = Settings.given(data=data)
    application = create_app(Station(load_profile(profile), settings))
    name = {"0.0.0.0": f"{socket.gethostname()}.local", "::": f"{socket.gethostname()}.local"}.get(host, host)
    url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
    settings.announce(url)
    if sys.stdout.isatty():
        _show_link(settings, url)
    else:
        print(f"Serving on {url}. `rig pair` prints the link with its token.", flush=True)
    config = uvicorn.Config(application, log_level="warning", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])


@app.command()
def pair(data: options.Data = None, url: options.Url = None) -> None:
    """Print the link that lets a tablet in, and its QR code."""
    from rig.station.settings import Settings

    settings = Settings.given(data=data, url=url)
    _show_link(settings, settings.known_url())


def _show_link(settings: "Settings", url: str) -> None:
    import segno

    link = f"{url}/#token={quote(settings.known_token(), safe='')}"
    segno.make_qr(link).terminal(compact=True)
    print(link, flush=True)


@app.command()
def scan(
    structure: str | None = None,
    part: Annotated[str | None, typer.Option(help="The element's name, such as 'Pier 3'.")] = None,
    spot: str | None = None,
    reference: Annotated[str | None, typer.Option(help="Your own name for the scan.")] = None,
    standard: options.Standard = "aashto",
    element: options.Element = None,
    exposure: options.Exposure = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the overlay picture.")] = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Capture with the running daemon, and print what it found."""
    from rig.cli.client import Client
    from rig.station.settings import Settings

    client = Client(Settings.given(data=data, url=url))
    request = {
        "place": {"structure": structure, "element": part, "spot": spot},
        "reference": reference,
        "grading": {"standard": standard, "element": element and element.lower(), "exposure": exposure},
    }
    with show.progress(2) as update:
        update(description="Hold still")
        scan_id = client.call("POST", "/scans?wait=captured", json=request).json()["id"]
        update(description="The rig may move. Analysing", advance=1)
        record = client.call("GET", f"/scans/{scan_id}?wait=true").json()
    if json:
        print(json_module.dumps(record))
    if record["status"] != "done":
        raise RigError(
            record["error"] or "The rig stopped before the scan was done. It goes on when the rig starts again."
        )
    if not json:
        show.findings(record)
    if out:
        out.mkdir(parents=True, exist_ok=True)
        (out / f"{scan_id}.overlay.jpg").write_bytes(client.call("GET", f"/scans/{scan_id}/files/overlay.jpg").content)
