"""`rig train`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rig.cli import options, show
from rig.core.errors import InputError
from rig.core.kinds import Kind

app = typer.Typer()


@app.command()
def train(
    kind: Kind,
    sets: Annotated[
        list[str], typer.Argument(metavar="SET[=SHARE]...", help="Training sets, drawn from by their shares.")
    ],
    out: Annotated[Path, typer.Option(help="For the model. The same command goes on from a checkpoint there.")],
    start_from: Annotated[
        str, typer.Option(help="`active`, `scratch` (ImageNet, but for the scout), or a .safetensors file.")
    ] = "active",
    tiles: Annotated[int, typer.Option(help="How many tiles to show the network.")] = 6000,
    learning_rate: float = 3e-4,
    batch: int = 32,
    seed: int = 0,
    data: options.Data = None,
) -> None:
    """Fine-tune a model and quantise it to int8."""
    options.need_extra("train", "torch", "timm", "litert_torch", "ai_edge_quantizer")
    from rig.core.documents import checked
    from rig.system.registry import Registry
    from rig.system.settings import Settings
    from rig.training.recipe import Recipe
    from rig.training.train import train

    weights = None if start_from == "scratch" else Path(start_from)
    if start_from == "active":
        weights = Registry(Settings.given(data=data).models).active()[kind].path.with_suffix(".safetensors")
    if weights and not weights.is_file():
        raise InputError(f"There are no weights at {weights}. Give --start-from a .safetensors file, or `scratch`.")
    shares = dict(
        text.rpartition("=")[::2] if "=" in text and not Path(text).exists() else (text, "1") for text in sets
    )
    recipe = checked(
        Recipe,
        kind=kind,
        sets=shares,
        tiles=tiles,
        learning_rate=learning_rate,
        batch=batch,
        seed=seed,
        start_from=weights,
    )
    with show.progress(tiles) as update:

        def report(shown: int, loss: float) -> None:
            update(completed=shown, description=f"loss {loss:.3f}")
            if not sys.stderr.isatty() and shown % (50 * batch) == 0:
                print(f"{shown} of {tiles} tiles, loss {loss:.3f}", file=sys.stderr)

        model = train(recipe, out, report)
    for name, figures in model.manifest.training.get("held_back", {}).items():
        figure = "overlap" if kind.is_dense else "mean recall"
        print("{}: {} on {tiles} held-back examples {float:.3f}, as int8 {int8:.3f}".format(name, figure, **figures))
    print(f"Wrote {model.path}. `rig model compare {out}` shows whether it is better.")


@app.command("train-sections")
def train_sections(
    out: Annotated[Path, typer.Option(help="For sections.npz. The same command goes on from a checkpoint there.")],
    sections: Annotated[int, typer.Option(min=1, help="How many cross-sections to invent and light.")] = 250_000,
    rounds: Annotated[int, typer.Option(min=1, help="Each shows the network about 200,000 stretches.")] = 60,
) -> None:
    """Rebuild the network that reads cross-sections. It learns from ray tracing alone."""
    options.need_extra("train", "torch")
    import numpy as np

    from rig.training.sections.fit import fit
    from rig.training.sections.rays import lit_sections

    out.mkdir(parents=True, exist_ok=True)
    with show.progress(rounds) as update:
        update(description="lighting the sections")
        lit = lit_sections(np.random.default_rng(0), sections)
        fit(
            lit, rounds, out / "sections.npz", lambda done, loss: update(completed=done, description=f"loss {loss:.3f}")
        )
    print(f"Wrote {out / 'sections.npz'}. It replaces the one in models/ of a checkout.")
