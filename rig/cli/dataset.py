"""`rig dataset`: making training sets."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import typer

from rig.cli import options, show
from rig.core.errors import InputError
from rig.core.kinds import Kind

T = TypeVar("T")
app = typer.Typer(help="Make training sets.", no_args_is_help=True)
Out = Annotated[Path, typer.Option(help="The set's folder. Tiles are added to those already there.")]
Photos = typer.Option(help="A labelled set of real photos, whose `none` tiles give the surface its colour.")


@app.command()
def scans(out: Out, data: options.Data = None) -> None:
    """From reviewed scans, in place of what they gave before. Every fifth is held back for `rig model compare`."""
    from rig.store.folder import ScanFolder
    from rig.system.settings import Settings
    from rig.training.examples import remove_scenes
    from rig.training.reviewed import cut_reviewed_scan, is_reviewed, open_reviewed, scan_folders

    folder = Settings.given(data=data).data
    stored = scan_folders(folder)
    remove_scenes(out, [scan.path.name for scan in stored] + [path.name for path in folder.glob("trash/*")])
    used, damaged = [], []

    def cut(scan: ScanFolder) -> None:
        try:
            if not is_reviewed(record := scan.read(), held_back=False):
                return
            stack, key = open_reviewed(scan)
        except InputError as error:
            damaged.append(str(error))
            return
        cut_reviewed_scan(out, record, stack, key)
        used.append(scan)

    _cut_all(stored, cut)
    if used:
        _count(out)
    if damaged:
        raise InputError(f"The set leaves out what could not be read. {' '.join(damaged)}")
    if not used:
        raise InputError(f"{folder} has no usable reviewed scans to train on. Confirm, reject or add defects first.")


@app.command()
def tiles(folder: Path, out: Out) -> None:
    """From folders named thin, thick, crack, spalling and none, holding photos, TIFFs or folders of frames."""
    from rig.training.tiles import convert_tile, labelled_tiles

    _make(out, labelled_tiles(folder), lambda path: convert_tile(out, path))


@app.command()
def masks(
    folder: Path,
    out: Out,
    white: Annotated[Literal["crack", "spall"] | None, typer.Option(help="What white marks in the masks.")] = None,
    all_marked: Annotated[
        bool, typer.Option("--all-marked", help="The photos hold no defect or sign of any kind that is not masked.")
    ] = False,
    seed: int = 0,
) -> None:
    """From NAME.jpg beside NAME.mask.png: red is crack, green rebar, cyan rust, and other colours spall."""
    from rig.training.examples import remove_scenes
    from rig.training.masked import cut_masked_photo, read_masked_photo

    if not (photos := sorted(folder.glob("*.jpg"))):
        raise InputError(f"{folder} holds no .jpg photos. Give the folder that has them and their masks.")
    for photo in photos:  # So that a bad one is refused before anything is removed.
        read_masked_photo(photo, white)
    remove_scenes(out, [photo.stem for photo in photos])
    _make(out, photos, lambda photo: cut_masked_photo(out, photo, white, all_marked, seed))


@app.command()
def label(folder: Path, out: Out, data: options.Data = None) -> None:
    """From a set of labelled tiles: a copy, in which the active scout has drawn the cracks' centre lines."""
    from rig.system.registry import Registry
    from rig.system.settings import Settings
    from rig.training.examples import find_examples
    from rig.training.model_labels import label_tile

    if out.resolve() == folder.resolve():
        raise InputError("Model-made lines must not be mixed with your own labels. Give another folder as --out.")
    scout = Registry(Settings.given(data=data).models).active()[Kind.SCOUT]
    _make(out, find_examples(folder), lambda example: label_tile(out, example, scout))


@app.command()
def simulate(
    out: Out,
    scenes: Annotated[int, typer.Option(min=1, help="Each at the rig's scale gives up to four tiles.")] = 4000,
    photos: Annotated[Path | None, Photos] = None,
    exposure: Annotated[float, typer.Option(min=0.01, help="Against the metered exposure.")] = 1.0,
    other_scales: Annotated[
        float, typer.Option(min=0, max=1, help="The share of scenes at 0.02-3 mm a pixel, which give no tiles.")
    ] = 0.3,
    kind: Annotated[
        list[str] | None, typer.Option(help="A kind that every scene has. Repeat it for one of several.")
    ] = None,
    seed: int = 0,
) -> None:
    """From the simulator, under five lights. Each scene is also kept whole, with its masks, in `scenes`."""
    from rig.training.synthesis import SoundPhotos, simulate_scene

    sound = SoundPhotos(photos) if photos else None
    _cut_all(range(scenes), lambda index: simulate_scene(out, seed, index, sound, exposure, other_scales, kind or ()))
    _count(out)


@app.command()
def paint(
    out: Out, photos: Annotated[Path, Photos], tiles: Annotated[int, typer.Option(min=1)] = 24_000, seed: int = 0
) -> None:
    """From real photos of sound concrete, with cracks and formwork marks painted on."""
    from rig.training.synthesis import SoundPhotos, paint_photo

    sound = SoundPhotos(photos)
    _make(out, range(tiles), lambda index: paint_photo(out, seed, index, sound))


def _make(out: Path, sources: Sequence[T], cut: Callable[[T], None]) -> None:
    _cut_all(sources, cut)
    _count(out)


def _cut_all(sources: Sequence[T], cut: Callable[[T], None]) -> None:
    with show.progress(len(sources)) as update:
        for source in sources:
            cut(source)
            update(advance=1)


def _count(out: Path) -> None:
    from rig.training.examples import SCENES, find_examples, find_scenes, has_tiles

    if scenes := find_scenes(out):
        print(f"{out / SCENES} holds {len(scenes)} whole scenes.")
    counts = Counter(example.label for example in find_examples(out)) if has_tiles(out) else {}
    listed = ", ".join(f"{count} {label}" for label, count in sorted(counts.items()))
    print(f"{out} holds {listed or 'no tile whose label is sure'}.")
