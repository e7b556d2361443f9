"""`rig model`: comparing, activating and rolling back models."""

import json as json_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rig.cli import options, show
from rig.core.errors import InputError
from rig.core.kinds import Kind

if TYPE_CHECKING:
    from rig.detect.model import Model
    from rig.system.registry import Registry

app = typer.Typer(help="Compare, activate and roll back models.", no_args_is_help=True)
Candidate = Annotated[Path, typer.Argument(help="The folder that `rig train` wrote.")]


@app.command("list")
def list_models(data: options.Data = None) -> None:
    """Show the active model of each kind."""
    for kind in Kind:
        _show(_registry(data).active()[kind])


@app.command()
def compare(candidate: Candidate, data: options.Data = None, json: options.Json = False) -> None:
    """Count the errors of the candidate and of the active models on the held-back reviewed scans."""
    from rig.analysis.pipeline import analyze
    from rig.system.settings import Settings
    from rig.training.reviewed import is_reviewed, open_reviewed, scan_folders

    _load_all(candidate)
    rivals = {"active": _registry(data).active(), "candidate": _registry(data).active(candidate)}
    stored = scan_folders(Settings.given(data=data).data)
    if not (folders := [folder for folder in stored if is_reviewed(folder.read(), held_back=True)]):
        raise InputError("No reviewed scan is held back. Review scans whose number is a multiple of five.")
    errors = dict.fromkeys(rivals, 0)
    with show.progress(len(folders)) as update:
        for folder in folders:
            stack, key = open_reviewed(folder)
            for name, models in rivals.items():
                errors[name] += key.errors(analyze(stack, models))
            update(advance=1)
    summary = f"Errors on {len(folders)} held-back scans: active {errors['active']}, candidate {errors['candidate']}."
    print(json_module.dumps({"scans": len(folders), "errors": errors}) if json else summary)


@app.command()
def activate(candidate: Candidate, data: options.Data = None) -> None:
    """Use the candidate's models from the next analysis on."""
    for model in _registry(data).activate([model.path for model in _load_all(candidate)]):
        _show(model)


@app.command()
def rollback(kind: Kind, data: options.Data = None) -> None:
    """Go back to the model that was active before."""
    _show(_registry(data).roll_back(kind))


def _load_all(candidate: Path) -> list["Model"]:
    from rig.detect.model import Model

    if not (paths := [path for kind in Kind if (path := candidate / f"{kind}.tflite").exists()]):
        raise InputError(f"{candidate} holds no model, such as scout.tflite. Give the --out of `rig train`.")
    return [Model(path) for path in paths]


def _registry(data: Path | None) -> "Registry":
    from rig.system.registry import Registry
    from rig.system.settings import Settings

    return Registry(Settings.given(data=data).models)


def _show(model: "Model") -> None:
    print(f"{model.manifest.kind:9} {model.manifest.sha256[:12]}  {model.path}")
