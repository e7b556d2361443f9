"""`rig study`: the directional-lighting paper's experiments, on any labelled sets."""

import json as json_module
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from rig.cli import options, show

app = typer.Typer()


@app.command()
def study(
    sets: Annotated[list[Path], typer.Argument(help="Each is studied on its own: give one for each exposure.")],
    model: Annotated[
        list[str] | None,
        typer.Option(
            help="traditional, zoubir, fusednet, or MCNet's lights: RDLUA, RL, or one light alone. Repeat for more.",
            show_default="the paper's four",
        ),
    ] = None,
    binary: Annotated[bool, typer.Option("--binary", help="Crack against none, not four classes.")] = False,
    by_scene: Annotated[bool, typer.Option("--by-scene", help="Keep each scene's tiles in one fold.")] = False,
    grid: Annotated[bool, typer.Option("--grid", help="Try the paper's three learning rates and batches.")] = False,
    tiles: Annotated[int, typer.Option(help="At most this many, balanced over the classes.")] = 1338,
    epochs: Annotated[int, typer.Option(min=1)] = 100,
    patience: Annotated[int, typer.Option(min=1)] = 10,
    json: options.Json = False,
) -> None:
    """Cross-validate the paper's models by the paper's protocol."""
    options.need_extra("train", "torch", "timm", "sklearn")
    from rig.training.examples import find_examples
    from rig.training.protocol import Terms, balanced, contender, cross_validate

    names = model or ["traditional", "zoubir", "fusednet", "RDLUA"]
    settings = list(product((0.1, 0.01, 0.001), (16, 32, 64))) if grid else [(0.001, 32)]
    with show.progress(len(sets) * len(names) * len(settings)) as update:
        for folder, name in product(sets, names):
            update(description=f"{folder.name} {name}")
            examples, classes = balanced(find_examples(folder), binary, tiles)
            network = contender(name, examples)
            for rate, batch in settings:
                terms = Terms(
                    binary=binary, by_scene=by_scene, learning_rate=rate, batch=batch, epochs=epochs, patience=patience
                )
                figures = cross_validate(network, classes, [example.scene for example in examples], terms)
                row = {"set": folder.name, "model": name, "tiles": len(examples), **terms.model_dump(), **figures}
                words = ", ".join(f"{figure} {value}" for figure, value in figures.items())
                print(
                    json_module.dumps(row) if json else f"{folder.name} {name} (rate {rate}, batch {batch}): {words}",
                    flush=True,
                )
                update(advance=1)
