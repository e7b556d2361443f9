"""The commands of elements: their grading, their quantities and their drawings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rig.cli import options, show
from rig.cli.options import stated
from rig.cli.show import Record
from rig.core.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from rig.cli.client import Client

app = typer.Typer(help="Describe a structure's elements, and give them drawings.", no_args_is_help=True)
Part = Annotated[str, typer.Argument(help="The element's name, such as 'Pier 3'.")]


@app.command("list")
def list_elements(
    structure: Annotated[str | None, typer.Argument()] = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Those of one structure, or of all."""
    structures = options.daemon(data, url).call("GET", "/structures")
    if structure:
        structures = [named(structures, structure, "structure")]
    show.many([_with(each, element) for each in structures for element in each["elements"]], json, _elements)


@app.command("set")
def amend(
    structure: str,
    part: Part,
    name: Annotated[str | None, typer.Option(help="A new name.")] = None,
    standard: Annotated[str | None, typer.Option(help="aashto, aci, en1992, or your own table's name.")] = None,
    element: options.Element = None,
    exposure: options.Exposure = None,
    number: Annotated[str | None, typer.Option(help="Such as AASHTO's 110.")] = None,
    unit: Annotated[str | None, typer.Option(help="m2, m or each.")] = None,
    quantity: Annotated[float | None, typer.Option(help="Its total, in that unit.")] = None,
    area_m2: Annotated[float | None, typer.Option(help="The surface to inspect, if the unit is another.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Make it if it is not there, and move the rig to it.")] = False,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Change what is given. A grading holds for all of its scans that have not been issued."""
    from rig.core.documents import checked
    from rig.core.patches import ElementChanges

    changes = stated(
        name=name,
        grading=stated(standard=standard, element=element and element.lower(), exposure=exposure) or None,
        measures=stated(number=number, unit=unit, quantity=quantity, area_m2=area_m2) or None,
    )
    checked(ElementChanges, **changes)  # Before the rig is moved.
    daemon = options.daemon(data, url)
    if new:
        daemon.call("PATCH", "/here", json={"place": {"structure": structure, "element": part, "spot": None}})
    home, old = find(daemon, structure, part)
    show.many([_with(home, daemon.call("PATCH", _path(home, old), json=changes))], json, _elements)


@app.command()
def drawing(
    structure: str,
    part: Part,
    file: Annotated[Path | None, typer.Argument(help="A drawing or a context photo: PNG, JPEG or PDF.")] = None,
    title: Annotated[str | None, typer.Option(help="With no file, the drawing to change.")] = None,
    width_mm: Annotated[float | None, typer.Option(help="How much of the structure its whole width shows.")] = None,
    page: Annotated[int, typer.Option(help="Of a PDF.")] = 1,
    remove: Annotated[bool, typer.Option("--remove")] = False,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Add a drawing, on which `rig place` then pins scans; or change its scale, or remove it."""
    if (remove and (file or width_mm)) or not (file or remove or width_mm):
        raise InputError("Give a file to add. For a drawing that is there, give either --width-mm or --remove.")
    daemon = options.daemon(data, url)
    home, element = find(daemon, structure, part)
    path = f"{_path(home, element)}/drawings"
    if file:
        form = stated(title=title, width_mm=width_mm, page=page)
        changed = daemon.call("POST", path, data=form, files={"file": (file.name, file.read_bytes())})
    elif remove:
        changed = daemon.call("DELETE", f"{path}/{drawing_of(element, title)['id']}")
    else:
        changed = daemon.call("PATCH", f"{path}/{drawing_of(element, title)['id']}", json={"width_mm": width_mm})
    show.many([_with(home, changed)], json, _elements)


def find(daemon: "Client", structure: str, part: str) -> tuple[Record, Record]:
    home = named(daemon.call("GET", "/structures"), structure, "structure")
    return home, named(home["elements"], part, "element")


def drawing_of(element: Record, title: str | None) -> Record:
    """An element's only drawing needs no title."""
    drawings: list[Record] = element["drawings"]
    if title:
        return named(drawings, title, "drawing", key="title")
    if not drawings:
        raise NotFoundError(f"{element['name']} has no drawing. Add one with `rig element drawing`.")
    if len(drawings) > 1:
        raise InputError(
            f"{element['name']} has several drawings. Name one: {', '.join(d['title'] for d in drawings)}."
        )
    return drawings[0]


def named(records: list[Record], name: str, kind: str, key: str = "name") -> Record:
    """By its name or its id."""
    from rig.core.places import name_key

    found = [each for each in records if name_key(name) in (name_key(each[key]), each["id"])]
    if len(found) > 1:
        raise InputError(f"Several are called '{name}'. Give one's id: {', '.join(each['id'] for each in found)}.")
    if not found:
        remedy = f"Give one of {', '.join(each[key] for each in records)}" if records else "Make one first"
        raise NotFoundError(f"There is no {kind} '{name}'. {remedy}.")
    return found[0]


def _path(structure: Record, element: Record) -> str:
    return f"/structures/{structure['id']}/elements/{element['id']}"


def _with(structure: Record, element: Record) -> Record:
    return {"structure": structure["name"], "structure_id": structure["id"], **element}


def _elements(elements: list[Record]) -> None:
    rows = [
        [
            each["structure"],
            each["name"],
            each["measures"]["number"] or "",
            show.number(each["measures"]["quantity"], "g", each["measures"]["unit"]),
            ", ".join(filter(None, each["grading"].values())),
            str(each["scans"]),
            ", ".join(drawing["title"] for drawing in each["drawings"]),
        ]
        for each in elements
    ]
    show.table(["Structure", "Element", "Number", "Total", "Grading", "Scans", "Drawings"], rows)
