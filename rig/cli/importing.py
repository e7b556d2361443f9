"""`rig import` and `rig scale`: photos, stacks and evidence in the running daemon."""

import json as jsonlib
import shutil
import sys
import tempfile
import threading
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from rig.cli import options, show
from rig.cli.options import stated
from rig.cli.show import Record
from rig.core.errors import InputError, RigError
from rig.core.progress import Report

if TYPE_CHECKING:
    from rig.cli.batch import Input
    from rig.cli.client import Client

app = typer.Typer()
AT_ONCE = 2
"""One is sent while the last is analysed. So each is next in line when it arrives, and is decoded only once."""
FATES = {"imported": "new", "known": "here already", "in_trash": "in the trash"}
OF_EVIDENCE = {"imported": "new", "merged": "brought up to date", "repaired": "repaired", "unchanged": "here already"}


@app.command("import")
def import_(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Folders, photos, stacks, or evidence ZIPs of another rig.")
    ],
    structure: str | None = None,
    part: options.Part = None,
    spot: str | None = None,
    inspection: Annotated[
        str | None, typer.Option(help="Its id, or '' for none.", show_default="the open one, for photos of its time")
    ] = None,
    reference: Annotated[str | None, typer.Option(help="Your own name for these scans.")] = None,
    standard: Annotated[str | None, typer.Option(help="aashto, aci, en1992, or your own table's name.")] = None,
    element: options.Element = None,
    exposure: options.Exposure = None,
    mm_per_px: options.MmPerPx = None,
    span: options.Span = None,
    distance_mm: options.Distance = None,
    encoding: options.Encoding = "srgb",
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Store and analyse each photo or stack in the running daemon. What it has already is not added again."""
    from rig.cli.batch import inputs_in
    from rig.core.scale import GivenScale

    GivenScale.typed(mm_per_px, span, distance_mm)  # A mistake is told once, and not for each photo.
    grading = stated(standard=standard, element=element and element.lower(), exposure=exposure)
    place = {"structure": structure, "element": part, "spot": spot}
    request = {"place": place, "reference": reference, "grading": grading, **stated(inspection=inspection)}
    form = stated(mm_per_px=mm_per_px, scale=span, distance_mm=distance_mm, encoding=encoding)
    sender = Sender(options.daemon(data, url), form | {"request": jsonlib.dumps(request)})
    sender.daemon.call("GET", "/state")  # So is a rig that does not answer.
    try:
        show.each([(each.name, each) for each in inputs_in(paths)], sender.send, json, _tell, AT_ONCE)
    finally:
        if counts := ", ".join(f"{sender.fates[fate]} {words}" for fate, words in FATES.items() if sender.fates[fate]):
            print(f"Photos and stacks: {counts}.", file=sys.stderr)


@app.command()
def scale(
    scan: Annotated[str, typer.Argument(help="An imported scan's id.")],
    mm_per_px: options.MmPerPx = None,
    span: options.Span = None,
    distance_mm: options.Distance = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Give an imported picture its scale, and analyse it again. With no option, what was given is taken back."""
    from rig.core.scale import GivenScale

    given, path = GivenScale.typed(mm_per_px, span, distance_mm), f"/scans/{options.segment(scan)}/scale"
    analysed = options.daemon(data, url).call("PUT", path, params={"wait": "true"}, json=given.model_dump())
    if analysed["error"]:
        raise RigError(analysed["error"])
    show.one(analysed, json, show.findings)


@dataclass
class Sender:
    daemon: "Client"
    form: dict[str, Any]
    fates: Counter[str] = field(default_factory=Counter)
    _turn: threading.Lock = field(default_factory=threading.Lock)

    def send(self, given: "Input", report: Report) -> Record:
        item = given.item
        with self._turn:  # So that the scans are numbered as the files are.
            report("sending")
            if item.is_stored_scan:
                return self._stored_scan(item.name)
            if item.name.suffix.lower() == ".zip":
                return self._evidence(item.name)
            result = self._pictures(item.files())
            self.fates[result["fate"]] += 1
        if result["fate"] == "refused":
            raise InputError(result["reason"])
        if result["fate"] == "in_trash":
            return {"fate": result["fate"], "id": result["scan"]["id"], "reason": result["reason"]}
        report("analysing")
        scan = self.daemon.call("GET", f"/scans/{result['scan']['id']}", params={"wait": True})
        error = scan.pop("error")
        if not scan["verdict"]:
            raise RigError(f"{item.name.name} is stored as scan {scan['id']}, with no result. {error}")
        return {"fate": result["fate"], **scan}

    def _pictures(self, paths: list[Path]) -> Record:
        with ExitStack() as open_files:
            files = [("files", _upload(path, open_files)) for path in paths]
            answer = self.daemon.call("POST", "/scans/import", params={"each": True}, files=files, data=self.form)
        return dict(answer["items"][0])

    def _evidence(self, path: Path) -> Record:
        with ExitStack() as open_files:
            taken = self.daemon.call("POST", "/evidence", files={"file": _upload(path, open_files)})
        skipped = " ".join(f"Not imported: {each['name']}. {each['reason']}" for each in taken["skipped"])
        return {"fate": "evidence", **taken, **stated(error=skipped or None)}

    def _stored_scan(self, folder: Path) -> Record:
        """As `rig sync` copies them. It keeps its own place and reviews."""
        folder = folder.resolve()
        with tempfile.TemporaryDirectory() as scratch:
            return self._evidence(Path(shutil.make_archive(f"{scratch}/scan", "zip", folder.parent, folder.name)))


def _upload(path: Path, open_files: ExitStack) -> tuple[str, BinaryIO]:
    try:
        return path.name.encode(errors="replace").decode(), open_files.enter_context(path.open("rb"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _tell(record: Record) -> None:
    if record["fate"] == "evidence":
        said = ", ".join(f"{len(record[fate])} {words}" for fate, words in OF_EVIDENCE.items() if record[fate])
    elif record["fate"] == "in_trash":
        said = f"scan {record['id']}. {record['reason']}"
    else:
        grade = show.label(record["grade"]) if record["grade"] else None
        known = "here already as " if record["fate"] == "known" else ""
        said = ", ".join(filter(None, [f"{known}scan {record['id']}", record["standing_verdict"], grade]))
    show.console.print(f"{record['input']}: {said or 'no scans'}", soft_wrap=True)
