"""The commands for a rig's archive: export, verify and sync; and its tokens."""

import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from rig.cli import options, show
from rig.core.errors import DamagedError, InputError, RigError
from rig.core.kinds import Export
from rig.core.progress import Report

app = typer.Typer()
tokens = typer.Typer(help="Named tokens that can be revoked.", no_args_is_help=True)
app.add_typer(tokens, name="token")


class Role(StrEnum):
    VIEW = "view"
    OPERATE = "operate"
    CALIBRATE = "calibrate"


@app.command()
def export(
    out: Annotated[
        Path, typer.Argument(help="A .pdf report, an .xlsx or .csv table, a .dxf drawing or an evidence .zip.")
    ],
    scan: str | None = None,
    structure: str | None = None,
    inspection: str | None = None,
    part: Annotated[str | None, typer.Option(help="Only this element of the structure or the inspection.")] = None,
    revision: Annotated[int | None, typer.Option(help="An earlier revision of the inspection.")] = None,
    inches: Annotated[bool, typer.Option("--inches")] = False,
    data: options.Data = None,
    url: options.Url = None,
) -> None:
    """Export a scan, a structure or an inspection from the running daemon."""
    from rig.cli.client import connected

    kinds = {Path(kind).suffix: kind for kind in Export}
    if out.suffix.lower() not in kinds:
        raise InputError(f"There is no export to '{out.name}'. End its name in {', '.join(kinds)}.")
    with connected(data, url) as client:
        of = {"scan": scan, "structure": structure, "inspection": inspection, "element": part, "revision": revision}
        client.download(f"/exports/{kinds[out.suffix.lower()]}", out, **of, units="in" if inches else "mm")


@app.command()
def verify(data: options.Data = None, json: options.Json = False) -> None:
    """Test every stored scan against its checksums, and the rig's own files too. It changes nothing."""
    from rig.store.folder import ScanFolder, folders_in
    from rig.system.own_files import faults_in
    from rig.system.settings import Settings

    settings = Settings.given(data=data)
    if not (settings.data / "scans").is_dir():
        raise InputError(f"{settings.data} is no rig's data folder. Give --data.")

    def check(item: ScanFolder | str, report: Report) -> show.Record:
        if isinstance(item, str):
            raise DamagedError(item)
        item.read_in_store()
        return {"status": item.verify().status}

    folders = folders_in(settings.data / "scans")
    items: dict[str, ScanFolder | str] = {folder.id: folder for folder in folders}
    show.each(list((items | faults_in(settings)).items()), check, json, lambda record: None)
    if not json:
        print(f"All {len(folders)} scans are whole.")


@app.command()
def sync(
    target: Annotated[str, typer.Argument(metavar="URL", help="A folder, or such as s3://bucket/prefix.")],
    every_s: Annotated[
        float | None, typer.Option(min=1, help="Go on for ever, with this pause between rounds.")
    ] = None,
    free: Annotated[
        bool, typer.Option("--free", help="Have the daemon delete each scan whose copy has just been verified.")
    ] = False,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Copy finished scans to a folder or bucket, and verify the copies."""
    options.need_extra("sync", "fsspec")
    from rig.cli.client import Client
    from rig.store.folder import ScanFolder
    from rig.system.archive import Archive, finished
    from rig.system.identity import known_rig
    from rig.system.settings import Settings

    settings = Settings.given(data=data, url=url)
    (archive := Archive(target)).check_holds_copies_of(settings.data)
    client = Client(settings) if free else None

    def copy(folder: ScanFolder, report: Report) -> show.Record:
        revision = folder.revision()
        sent = archive.send(folder, read_back=free)
        if client:
            client.call("DELETE", f"/scans/{folder.path.name}", params={"for_good": True, "revision": revision})
        return {"files_sent": sent, "freed": free}

    def tell(record: show.Record) -> None:
        if record["files_sent"] or free:
            freed = ", and freed here" if free else ""
            print(f"{record['input']}: {record['files_sent']} files sent{freed}", flush=True)

    while True:
        try:
            folders = [(folder.id, folder) for folder in finished(settings.data)]
            archive.send_records(settings.data, known_rig(settings.data))
            show.each(folders, copy, json, tell)
        except RigError as error:
            if not every_s:
                raise
            print(f"rig: {error}", file=sys.stderr)
        except typer.Exit:
            if not every_s:
                raise
        if not every_s:
            return
        time.sleep(every_s)


@tokens.command()
def add(name: str, role: Role, data: options.Data = None, url: options.Url = None) -> None:
    """Print a new token, and on a terminal its link and QR code too. They are shown this once."""
    from rig.cli.client import connected

    with connected(data, url) as client:
        granted = client.call("POST", "/tokens", json={"name": name, "role": role})
    print(granted["token"])
    if sys.stdout.isatty():
        show.link(granted["link"])


@tokens.command("list")
def list_tokens(data: options.Data = None, url: options.Url = None) -> None:
    """Show each token's name and role."""
    from rig.cli.client import connected

    with connected(data, url) as client:
        for holder in client.call("GET", "/tokens"):
            print(f"{holder['role']:10}{holder['name']}")


@tokens.command()
def revoke(name: str, data: options.Data = None, url: options.Url = None) -> None:
    """End a token at once."""
    from rig.cli.client import connected

    with connected(data, url) as client:
        client.call("DELETE", f"/tokens/{quote(name, safe='')}")


@tokens.command()
def new_identity(data: options.Data = None) -> None:
    """Make this a new rig, with new tokens and no calibration. A card cloned into another Pi does so itself."""
    from rig.system.identity import identify, own
    from rig.system.settings import Settings

    folder = Settings.given(data=data).data
    with own(folder):
        print(f"This is now rig {identify(folder, Path('/'), renew=True).rig}. Pair its tablets again.")
