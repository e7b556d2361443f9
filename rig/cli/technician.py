"""`rig doctor` and `rig calibrate`."""

import json as json_module
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from rig.cli import options, show
from rig.core.errors import InputError, RigError

app = typer.Typer()
calibrate = typer.Typer(help="Calibrate a rig: focus, lens, scale, light, then daily.", no_args_is_help=True)
app.add_typer(calibrate, name="calibrate")
Profile = Annotated[str | None, typer.Option(help="Open the hardware here and now, when no daemon is running.")]
STYLES = {"ok": "green", "warning": "bold yellow", "fault": "bold red"}


@app.command()
def doctor(
    profile: Profile = None, data: options.Data = None, url: options.Url = None, json: options.Json = False
) -> None:
    """Check every part of the rig, and say how to mend what is wrong. Stand the rig on something first."""
    from rig.cli.client import connected

    with connected(data, url, profile) as client:
        checks = client.call("POST", "/doctor")
    for check in checks:
        if json:
            print(json_module.dumps(check))
        else:
            show.console.print(f"{check['state']:8}", style=STYLES[check["state"]], end="")
            show.console.print(f"{check['name']}: {check['finding']}. {check['remedy'] or ''}".rstrip(), soft_wrap=True)
    if any(check["state"] == "fault" for check in checks):
        raise typer.Exit(1)


def _live(name: str) -> Callable[..., None]:
    def run(profile: Profile = None, data: options.Data = None, url: options.Url = None) -> None:
        from rig.cli.client import connected

        with connected(data, url, profile) as client:
            prompt = client.call("POST", f"/calibration/routines/{name}")
            try:
                while not prompt["done"]:
                    prompt = client.call("POST", f"/calibration/step/{prompt['number']}", json=_ask(prompt))
            finally:
                client.call("DELETE", "/calibration/step")
        print(prompt["instruction"])

    return run


def _ask(prompt: dict[str, Any]) -> dict[str, Any]:
    print(f"\n{prompt['instruction']}")
    for name, figure in prompt["figures"].items():
        print(f"  {name.replace('_', ' ')}: {figure}")
    if not prompt["questions"]:
        typer.confirm("Go on?", default=True, abort=True)
    answers = {}
    for name, question in prompt["questions"].items():
        title = question["title"] + (f" ({'/'.join(question['enum'])})" if "enum" in question else "")
        if question["type"] == "boolean":
            answers[name] = typer.confirm(title, question["default"])
        else:
            answers[name] = typer.prompt(
                title, question["default"], type={"number": float, "integer": int}.get(question["type"], str)
            )
    return answers


calibrate.command("focus", help="Focus the lens with a live figure, and lock it.")(_live("focus"))


@calibrate.command()
def lens(
    images: Annotated[
        list[Path] | None, typer.Argument(help="Views of the board. Without any, the rig takes them.")
    ] = None,
    board: Annotated[str, typer.Option(help="Inner corners.")] = "9x6",
    square_mm: float = 25,
    out: Annotated[Path | None, typer.Option(help="The OpenCV YAML file to write, for --lens.")] = None,
    profile: Profile = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Fit the lens to views of a checkerboard."""
    if not images:
        _live("lens")(profile, data, url)
        return
    from rig.calibrate.board import Board
    from rig.calibrate.lens import fit_files
    from rig.core.documents import checked
    from rig.imaging.lens import write_lens

    columns, _, rows = board.lower().replace("\N{MULTIPLICATION SIGN}", "x").partition("x")
    try:
        if out is None:
            raise InputError("There is nowhere to write the lens. Give --out FILE.")
        fit, left_out = fit_files(images, checked(Board, columns=columns, rows=rows, square_mm=square_mm))
    except RigError as error:
        if json:
            print(json_module.dumps({"input": str(images[0]), "error": str(error)}))
        raise
    write_lens(out, fit.lens)
    for name, reason in left_out.items():
        print(f"Left out {name}: {reason}", file=sys.stderr)
    figures = fit.figures()
    print(
        json_module.dumps(figures | {"left_out": left_out})
        if json
        else "\n".join(f"{name}: {value}" for name, value in figures.items())
    )


calibrate.command("scale", help="Measure the scale and the working distance.")(_live("scale"))
calibrate.command("light", help="Measure each lamp's place, flat field and strength, and the white balance.")(
    _live("light")
)
calibrate.command("daily", help="Check against a crack card or a certified board, in a minute.")(_live("daily"))


@calibrate.command()
def target(out: Annotated[Path, typer.Option(help="A folder.")] = Path("calibration")) -> None:
    """Write the checkerboard and the crack card as PDFs to print."""
    from rig.calibrate.targets import write_targets

    print(*write_targets(out), sep="\n")
