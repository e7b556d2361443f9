"""The commands, gathered. Each imports what is heavy only when it runs, so that `--help` is quick."""

import sys

import typer

from rig.cli import analyze, daemon, dataset, install, model, operate, study, technician, train
from rig.core.errors import RigError

app = typer.Typer(
    help="Find, trace and measure cracks and spalls in concrete.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for part in (analyze, daemon, operate, technician, install, train, study):
    app.add_typer(part.app)
app.add_typer(dataset.app, name="dataset")
app.add_typer(model.app, name="model")


def main() -> None:
    try:
        app()
    except RigError as error:
        sys.exit(f"rig: {error}")
    except OSError as error:
        sys.exit(f"rig: Cannot use {error.filename or 'a file'}: {error.strerror}. Check the path and the disk.")
