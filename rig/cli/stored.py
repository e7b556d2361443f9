"""The commands for stored scans: listing them, and saying where they are."""

import sys
from datetime import datetime
from typing import Annotated

import typer

from rig.cli import element, options, show
from rig.cli.options import segment, stated
from rig.cli.show import Record
from rig.core.errors import InputError

app = typer.Typer()
PAGE = 500


@app.command()
def scans(
    structure: str | None = None,
    part: options.Part = None,
    spot: str | None = None,
    reference: str | None = None,
    inspection: str | None = None,
    status: Annotated[str | None, typer.Option(help="running, done, failed or cancelled.")] = None,
    verdict: Annotated[str | None, typer.Option(help="sound, defects, review or unusable.")] = None,
    grade: Annotated[str | None, typer.Option(help="Its name or its first word, such as CS3.")] = None,
    min_grade: Annotated[str | None, typer.Option(help="That grade, or a worse one.")] = None,
    first: options.From = None,
    last: options.To = None,
    changed_since: Annotated[str | None, typer.Option(help="The cursor of an earlier list, or a time.")] = None,
    search: str | None = None,
    deleted: Annotated[bool, typer.Option("--deleted", help="List the trash.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, show_default="all")] = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """List scans, newest first. The cursor for --changed-since goes to standard error."""
    daemon = options.daemon(data, url)
    query = stated(structure=structure, element=part, spot=spot, reference=reference, inspection=inspection)
    query |= stated(status=status, verdict=verdict, grade=grade, min_grade=min_grade, **{"from": first, "to": last})
    query |= stated(changed_since=changed_since, search=search, deleted=deleted, limit=min(limit or PAGE, PAGE))
    page = head = daemon.call("GET", "/scans", params=query)
    items = head["items"]
    while page["next"] and not (limit and len(items) >= limit):
        page = daemon.call("GET", "/scans", params=query | {"before": page["next"]})
        items += page["items"]
    show.many(items[:limit], json, _scans)
    if head["gone"] and not deleted:
        show.many([{"id": scan_id, "gone": True} for scan_id in head["gone"]], json, _gone)
    if not page["next"] and items == items[:limit]:  # After a list that was cut short, a cursor would skip the rest.
        print(f"Cursor: {head['cursor']}", file=sys.stderr)


@app.command()
def place(
    scan: Annotated[str, typer.Argument(metavar="ID")],
    structure: str | None = None,
    part: options.Part = None,
    spot: str | None = None,
    reference: str | None = None,
    inspection: Annotated[str | None, typer.Option(help="The id of the one to put it in.")] = None,
    pin: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Its middle, in shares of the drawing's width and height.")
    ] = None,
    drawing: Annotated[str | None, typer.Option(help="Its title, if the element has several.")] = None,
    turn_deg: Annotated[float, typer.Option(help="Clockwise, to lie on the drawing.")] = 0,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Say where a stored scan is, or pin it on a drawing. An empty text clears a value."""
    if (drawing or turn_deg) and not pin:
        raise InputError("--drawing and --turn-deg belong to a pin. Give --pin X,Y too.")
    daemon, path = options.daemon(data, url), f"/scans/{segment(scan)}"
    where = stated(structure=structure, element=part, spot=spot)
    changes = stated(place=where or None, reference=reference, inspection=inspection, pin=pin)
    if pin:
        placed = daemon.call("GET", path)["place"] | where
        if not (placed["structure"] and placed["element"]):
            raise InputError("Only a scan of an element can be pinned. Give --structure and --part too.")
        on = element.drawing_of(element.find(daemon, placed["structure"], placed["element"])[1], drawing)
        changes["pin"] = {"drawing": on["id"], **_point(pin), "turn_deg": turn_deg}
    show.one(daemon.call("PATCH", path, json=changes), json, _placed)


def _point(text: str) -> dict[str, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError as error:
        raise InputError(f"'{text}' is no pin. Give two shares from 0 to 1, such as 0.25,0.5.") from error
    return {"x": x, "y": y}


def _where(scan: Record) -> str:
    return ", ".join(filter(None, scan["place"].values()))


def _placed(scan: Record) -> None:
    pinned = f", pinned at {scan['pin']['x']:g},{scan['pin']['y']:g}" if scan["pin"] else ""
    joined = f", in inspection {scan['inspection']}" if scan["inspection"] else ""
    show.console.print(f"{scan['id']}: {_where(scan) or 'no place'}{pinned}{joined}", soft_wrap=True)


def _gone(gone: list[Record]) -> None:
    show.console.print(f"Deleted since: {', '.join(each['id'] for each in gone)}")


def _scans(items: list[Record]) -> None:
    rows = [
        [
            scan["id"],
            f"{datetime.fromisoformat(scan['taken_at'] or scan['started_at']):%Y-%m-%d}",
            _where(scan),
            scan["original_name"] or "",
            "" if scan["latitude_deg"] is None else f"{scan['latitude_deg']:.5f}, {scan['longitude_deg']:.5f}",
            (scan["standing_verdict"] or scan["status"]) + (" (simulated)" if scan["simulated"] else ""),
            show.label(scan["grade"]) if scan["grade"] else "",
        ]
        for scan in items
    ]
    show.table(["Id", "Taken", "Place", "File", "GPS", "Verdict", "Grade"], rows)
