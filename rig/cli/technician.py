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
calibrate = typer.Typer(help="Calibrate a rig. `setup` goes through all that a new one needs.", no_args_is_help=True)
app.add_typer(calibrate, name="calibrate")
Profile = Annotated[str | None, typer.Option(help="Open the hardware here and now, when no daemon is running.")]
CertificateFile = Annotated[Path, typer.Option(help="Where to write the certificate.")]
CERTIFICATE = Path("calibration-certificate.pdf")
PAUSED = "The rig waits at this step, and takes no scans. Go on with `rig calibrate {}`, or run `rig calibrate cancel`."
CANCELLED = "Cancelled. What was saved stays."
CHECKING = "setup", "card", "daily"
STYLES = {"ok": "green", "warning": "bold yellow", "fault": "bold red"}


@app.command()
def doctor(
    bundle: Annotated[bool, typer.Option("--bundle", help="Also write one file to send with a bug report.")] = False,
    out: Annotated[Path, typer.Option(help="Where to write the bundle.")] = Path("rig-doctor.zip"),
    profile: Profile = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Check every part of the rig, take a scan, and say how to mend what is wrong. Stand the rig on concrete first."""
    from rig.cli.client import connected

    if bundle:
        checks = _write_bundle(out, profile, data, url)
    else:
        with connected(data, url, profile) as client:
            checks = client.call("POST", "/doctor")
    for check in checks:
        if json:
            print(json_module.dumps(check))
        else:
            show.console.print(f"{check['state']:8}", style=STYLES[check["state"]], end="")
            show.console.print(f"{check['name']}: {check['finding']}. {check['remedy'] or ''}".rstrip(), soft_wrap=True)
    if bundle:
        print(f"Wrote {out}. Send it with your bug report.", file=sys.stderr)
    if any(check["state"] == "fault" for check in checks):
        raise typer.Exit(1)


def _write_bundle(out: Path, profile: str | None, data: Path | None, url: str | None) -> Any:
    """Gives the checks in it. A rig that does not start needs one most, so that too is only a finding."""
    import zipfile

    from rig.cli.client import connected
    from rig.core import files
    from rig.system.bundle import CHECKS, Bundle
    from rig.system.checks import Check
    from rig.system.settings import Settings

    try:
        with connected(data, url, profile) as client:
            client.download("/doctor/bundle.zip", out)
    except RigError as error:
        remedy = str(error) if profile else f"{error} Or give --profile, to try the camera without the daemon."
        verdict = Check.of("Verdict", False, "The rig could not be examined", remedy)
        files.make_folder(out.parent)
        with files.durably(out) as file:
            file.write(Bundle(Settings.given(data=data), documents={CHECKS: [verdict.model_dump()]}).zipped())
    with zipfile.ZipFile(out) as archive:
        return json_module.loads(archive.read(CHECKS))


def _live(name: str) -> Callable[..., None]:
    def run(profile: Profile = None, data: options.Data = None, url: options.Url = None) -> None:
        _go_through(name, profile, data, url)

    return run


def _certifying(name: str) -> Callable[..., None]:
    def run(
        out: CertificateFile = CERTIFICATE, profile: Profile = None, data: options.Data = None, url: options.Url = None
    ) -> None:
        _go_through(name, profile, data, url, out)

    return run


def _go_through(name: str, profile: str | None, data: Path | None, url: str | None, out: Path = CERTIFICATE) -> None:
    from rig.cli.client import connected

    with connected(data, url, profile) as client:
        prompt = client.call("POST", f"/calibration/routines/{name}")
        while not prompt["done"]:
            _show(prompt)
            try:
                answers = {name: _ask(question) for name, question in prompt["questions"].items()}
                goes_on = bool(answers) or typer.confirm("Go on?", default=True)
            except typer.Abort:
                sys.exit(f"\n{PAUSED.format(name)}")
            if not goes_on:
                client.call("DELETE", "/calibration/step")
                sys.exit(CANCELLED)
            prompt = client.call("POST", f"/calibration/step/{prompt['number']}", json=answers)
        print(prompt["instruction"])
        if prompt["has_certificate"]:
            client.download("/calibration/certificate.pdf", out)
            print(f"The certificate is in {out}.")
        if prompt["failed"] and name in CHECKING:
            raise typer.Exit(1)


def _show(prompt: dict[str, Any]) -> None:
    stages, stage = prompt["stages"], prompt["stage"]
    count = f" ({stage + 1} of {len(stages)})" if len(stages) > 1 else ""
    show.console.print(f"\n{stages[stage]}{count}", style="bold")
    if prompt["problem"]:
        show.console.print(prompt["problem"], style=STYLES["fault"], soft_wrap=True)
    show.console.print(prompt["instruction"], style=STYLES["fault"] if prompt["failed"] else None, soft_wrap=True)
    for name, figure in prompt["figures"].items():
        print(f"  {name}: {figure}")
    if prompt["still_needed"]:
        print(f"  Still needed: {prompt['still_needed']}")


def _ask(question: dict[str, Any]) -> Any:
    title = question["title"]
    if choices := question.get("enum"):
        while (given := typer.prompt(f"{title} ({'/'.join(choices)})", question["default"]).lower()) not in choices:
            print(f"Type {' or '.join(choices)}.")
        return given
    if question["type"] == "boolean":
        return typer.confirm(title, question["default"])
    return typer.prompt(title, question["default"], type={"number": float, "integer": int}.get(question["type"], str))


calibrate.command("setup", help="Take a new rig to a checked one, or go on where that stopped.")(_certifying("setup"))
calibrate.command("wiring", help="Check that each arm lights, from its own side.")(_live("wiring"))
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
        _go_through("lens", profile, data, url)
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
calibrate.command("card", help="Measure the crack card across the frame, and certify the rig.")(_certifying("card"))
calibrate.command("daily", help="Check against a crack card or a certified board, in a minute.")(_live("daily"))


@calibrate.command()
def cancel(profile: Profile = None, data: options.Data = None, url: options.Url = None) -> None:
    """End the calibration that is under way."""
    from rig.cli.client import connected

    with connected(data, url, profile) as client:
        client.call("DELETE", "/calibration/step")
    print(CANCELLED)


@calibrate.command()
def certificate(
    out: CertificateFile = CERTIFICATE, profile: Profile = None, data: options.Data = None, url: options.Url = None
) -> None:
    """Write the last card check's certificate again."""
    from rig.cli.client import connected

    with connected(data, url, profile) as client:
        client.download("/calibration/certificate.pdf", out)
    print(out)


@calibrate.command()
def target(out: Annotated[Path, typer.Option(help="A folder.")] = Path("calibration")) -> None:
    """Write the checkerboard and the crack card as PDFs to print."""
    from rig.calibrate.targets import write_targets

    print(*write_targets(out), sep="\n")
