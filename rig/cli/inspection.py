"""The commands of an inspection, from its start to its issue."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from rig.cli import options, register, show
from rig.cli.options import segment, stated
from rig.core.errors import InputError

app = typer.Typer(help="Start, review and issue inspections.", no_args_is_help=True)
Id = Annotated[str, typer.Argument(metavar="ID", help="As `rig inspection list` shows it.")]
By = Annotated[str, typer.Option(help="Who says so.")]
Date = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD")]


class Status(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    ISSUED = "issued"
    REVISING = "revising"


@app.command()
def start(
    structure: str,
    inspector: str | None = None,
    client: str | None = None,
    job_number: str | None = None,
    weather: str | None = None,
    date: Date = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """From now on, scans of the structure join it."""
    given = stated(inspector=inspector, client=client, job_number=job_number, weather=weather, date=date)
    started = options.daemon(data, url).call("POST", "/inspections", json={"structure": structure, **given})
    show.one(started, json, register.heading)


@app.command("list")
def list_inspections(
    structure: str | None = None,
    first: options.From = None,
    last: options.To = None,
    status: Status | None = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Newest first."""
    query = stated(structure=structure, status=status, **{"from": first, "to": last})
    show.many(options.daemon(data, url).call("GET", "/inspections", params=query), json, register.inspections)


@app.command("show")
def show_inspection(
    inspection: Id,
    revision: Annotated[int | None, typer.Option(help="An earlier one.")] = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Its register of defects, their changes, and each element's quantities."""
    view = options.daemon(data, url).call("GET", _path(inspection), params=stated(revision=revision))
    show.one(view, json, register.whole)


@app.command("set")
def amend(
    inspection: Id,
    inspector: str | None = None,
    client: str | None = None,
    job_number: str | None = None,
    weather: str | None = None,
    date: Date = None,
    summary: Annotated[str | None, typer.Option(help="The engineer's own words, which open the report.")] = None,
    summary_file: Annotated[Path | None, typer.Option(help="The same, from a UTF-8 text file.")] = None,
    logo: Annotated[Path | None, typer.Option(help="The client's, as PNG, JPEG or PDF.")] = None,
    no_logo: Annotated[bool, typer.Option("--no-logo")] = False,
    is_open: Annotated[bool | None, typer.Option("--open/--close", help="Whether scans join it by themselves.")] = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Change what is given. An empty text clears it."""
    if (summary is not None and summary_file) or (logo and no_logo):
        raise InputError("Give only one of --summary and --summary-file, and of --logo and --no-logo.")
    daemon, path = options.daemon(data, url), _path(inspection)
    words = _text_of(summary_file) if summary_file else summary
    changes = stated(inspector=inspector, client=client, job_number=job_number, weather=weather, summary=words)
    if logo:
        daemon.call("PUT", f"{path}/logo", files={"file": (logo.name, logo.read_bytes())})
    if no_logo:
        daemon.call("DELETE", f"{path}/logo")
    show.one(daemon.call("PATCH", path, json=changes | stated(date=date, open=is_open)), json, register.heading)


@app.command()
def review(
    inspection: Id,
    defect: Annotated[str, typer.Argument(help="Its name in the register, such as D12.")],
    by: By,
    note: Annotated[str | None, typer.Option(help="Why.")] = None,
    reject: Annotated[bool, typer.Option("--reject", help="It is no defect.")] = False,
    width_mm: Annotated[float | None, typer.Option(help="At the widest place.")] = None,
    step_mm: float | None = None,
    depth_mm: float | None = None,
    across_mm: float | None = None,
    section_loss_percent: float | None = None,
    grade: Annotated[str | None, typer.Option(help="One of the standard's, or its first word, such as CS4.")] = None,
    severity: Annotated[int | None, typer.Option(help="From 1 to 5, as CS 450 has it.")] = None,
    action: str | None = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Confirm or reject a defect. Each value that is given stands above the rig's."""
    sizes = stated(width_mm=width_mm, step_mm=step_mm, depth_mm=depth_mm, across_mm=across_mm)
    judgement = stated(section_loss_percent=section_loss_percent, grade=grade, severity=severity, action=action)
    word: dict[str, Any] = {"decision": "reject" if reject else "confirm", "by": by, "note": note or ""}
    path = f"{_path(inspection)}/defects/{segment(defect.upper())}/reviews"
    show.one(options.daemon(data, url).call("POST", path, json=word | sizes | judgement), json, register.defects)


@app.command()
def issue(
    inspection: Id, by: By, data: options.Data = None, url: options.Url = None, json: options.Json = False
) -> None:
    """Freeze it: its grades, tables and exports never change again."""
    issued = options.daemon(data, url).call("POST", f"{_path(inspection)}/issue", json={"by": by})
    show.one(issued, json, register.heading)


@app.command()
def revise(
    inspection: Id,
    by: By,
    reason: Annotated[str, typer.Option(help="Why it must be corrected.")],
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Open an issued inspection to a correction. What was issued stays."""
    view = options.daemon(data, url).call("POST", f"{_path(inspection)}/revisions", json={"by": by, "reason": reason})
    show.one(view, json, register.heading)


def _path(inspection: str) -> str:
    return f"/inspections/{segment(inspection)}"


def _text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig").strip()
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
