"""The commands, gathered. Each imports what is heavy only when it runs, so that `--help` is quick."""

import gc
import os
import sys

import typer

from rig.cli import (
    analyze,
    bench,
    daemon,
    dataset,
    element,
    importing,
    inspection,
    install,
    model,
    operate,
    stored,
    study,
    technician,
    train,
    webhook,
)
from rig.core.errors import RigError

app = typer.Typer(
    help="Find, trace and measure cracks and spalls in concrete.",
    no_args_is_help=True,
    rich_markup_mode=None,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for part in (analyze, importing, daemon, stored, operate, technician, install, bench, train, study):
    app.add_typer(part.app)
app.add_typer(inspection.app, name="inspection")
app.add_typer(element.app, name="element")
app.add_typer(webhook.app, name="webhook")
app.add_typer(dataset.app, name="dataset")
app.add_typer(model.app, name="model")


def main() -> None:
    # Our matrices are small, and BLAS's idle threads would spin on the cores that the analysis needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # Importing makes a great many objects, and no garbage.
    try:
        app()
    except RigError as error:
        sys.exit(f"rig: {error}")
    except OSError as error:
        sys.exit(f"rig: Cannot use {error.filename or 'a file'}: {error.strerror}. Check the path and the disk.")
    finally:
        gc.freeze()  # Python would otherwise spend a third of a second sweeping up before it exits.
