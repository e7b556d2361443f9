"""The commands that work on files, with no daemon: analyze, trace and gauge."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rig.cli import options, show
from rig.core.errors import InputError
from rig.core.progress import Report, ignore

if TYPE_CHECKING:
    from rig.core.findings import Findings
    from rig.core.stack import Stack

app = typer.Typer()


class Classifier(StrEnum):
    MCNET = "mcnet"
    FUSEDNET = "fusednet"


@app.command()
def analyze(
    paths: Annotated[
        list[str], typer.Argument(help="Folders of frames R, D, L, U and A; five-channel TIFFs; stored scans; photos.")
    ],
    mm_per_px: options.MmPerPx = None,
    span: options.Span = None,
    distance_mm: options.Distance = None,
    lens: options.Lens = None,
    encoding: options.Encoding = "srgb",
    model: Annotated[Classifier | None, typer.Option(show_default="mcnet, or fusednet for a photo")] = None,
    standard: options.Standard = "aashto",
    element: options.Element = None,
    exposure: options.Exposure = None,
    out: options.Out = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Dask scheduler. The paths are then archives that `rig sync` made."),
    ] = None,
    data: options.Data = None,
    json: options.Json = False,
) -> None:
    """Find, measure and grade the cracks and spalls in pictures."""
    from rig.analysis.inputs import open_input
    from rig.analysis.observe import observe
    from rig.analysis.pipeline import findings_from
    from rig.core.documents import checked, read_document
    from rig.core.findings import Grading
    from rig.core.kinds import Kind
    from rig.core.scale import GivenScale
    from rig.core.table import Table
    from rig.detect.models import Models
    from rig.imaging.lens import read_lens
    from rig.judge.standards import load_table
    from rig.system.registry import Registry
    from rig.system.settings import Settings

    settings, optics = Settings.given(data=data), read_lens(lens) if lens else None
    scale = GivenScale.typed(mm_per_px, span, distance_mm)
    grading = checked(Grading, element=element and element.lower(), exposure=exposure)
    table = (
        read_document(Path(standard), Table) if Path(standard).is_file() else load_table(standard, settings.standards)
    )
    table.check(grading)

    models = Registry(settings.models).active()

    def work(path: Path, report: Report, models: Models = models) -> tuple["Stack", "Findings"]:
        stack = open_input(path, scale, optics, encoding)
        return stack, findings_from(observe(stack, models, Kind(model) if model else None, report), grading, table)

    if cluster is None:
        _run(paths, work, out, json)
        return
    options.need_extra("cluster", "distributed", "fsspec")
    if out:
        raise InputError("A cluster sends back records, not pictures. Leave --out away, and use --json.")
    from rig.cli.cluster import analyses

    with analyses(cluster, paths, lambda path, theirs: work(path, ignore, theirs)[1], models) as waits:
        show.each(waits, lambda wait, report: wait().model_dump(mode="json"), json, show.findings)


@app.command()
def trace(
    paths: Annotated[list[str], typer.Argument(help="Photos, or with --depth range images.")],
    depth: Annotated[
        bool, typer.Option("--depth", help="The pixels are distances, so a crack is farther away.")
    ] = False,
    mm_per_px: options.MmPerPx = None,
    span: options.Span = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Trace cracks by path voting alone, with no model."""
    from rig.analysis.inputs import open_input, open_range
    from rig.analysis.pipeline import trace_only, trace_range
    from rig.core.scale import GivenScale

    scale = GivenScale.typed(mm_per_px, span, None)

    def work(path: Path, report: Report) -> tuple["Stack", "Findings"]:
        stack = (open_range if depth else open_input)(path, scale)
        return stack, (trace_range if depth else trace_only)(stack)

    _run(paths, work, out, json)


@app.command()
def gauge(
    path: Annotated[str, typer.Argument(help="Anything that `rig analyze` takes.")],
    at: Annotated[list[str], typer.Option(metavar="X,Y", help="A point near a crack, in pixels. Repeat for more.")],
    mm_per_px: options.MmPerPx = None,
    span: options.Span = None,
    distance_mm: options.Distance = None,
    lens: options.Lens = None,
    encoding: options.Encoding = "srgb",
    json: options.Json = False,
) -> None:
    """Read the width of the crack nearest each point."""
    from functools import cache

    from rig.analysis.gauge import Gauge
    from rig.analysis.inputs import open_input
    from rig.analysis.observe import observe
    from rig.core.scale import GivenScale
    from rig.detect.models import Models
    from rig.imaging.lens import read_lens

    scale = GivenScale.typed(mm_per_px, span, distance_mm)

    @cache
    def card() -> Gauge:
        stack = open_input(Path(path), scale, read_lens(lens) if lens else None, encoding)
        return Gauge(stack, observe(stack, Models()).cracks)

    def work(point: str, report: Report) -> show.Record:
        try:
            x, y = map(float, point.split(","))
        except ValueError as error:
            raise InputError(f"'{point}' is not a point. Give X,Y in pixels, such as 120,48.5.") from error
        return card().read((x, y)).model_dump(mode="json")

    show.each([(path, point) for point in at], work, json, show.reading)


def _run(
    paths: list[str], work: Callable[[Path, Report], tuple["Stack", "Findings"]], out: Path | None, as_json: bool
) -> None:
    def record(item: tuple[Path, str], report: Report) -> show.Record:
        path, name = item
        report("develop")
        stack, findings = work(path, report)
        if out:
            from rig.export.derived import MAKERS
            from rig.export.layers import Subject

            out.mkdir(parents=True, exist_ok=True)
            (out / f"{name}.findings.json").write_text(findings.model_dump_json())
            with (out / f"{name}.overlay.jpg").open("wb") as file:
                MAKERS["overlay.jpg"](Subject(stack, findings), file)
        return findings.model_dump(mode="json")

    # Two at once, so that one input's serial steps overlap the next one's. More would not fit a small Pi.
    show.each(
        [(path, (Path(path), name)) for path, name in zip(paths, _names(paths), strict=True)],
        record,
        as_json,
        show.findings,
        at_once=2,
    )


def _names(paths: list[str]) -> Iterator[str]:
    """For the files in --out, where two inputs of one name must not overwrite each other."""
    taken: set[str] = set()
    for path in map(Path, paths):
        stem = path.resolve().name if path.is_dir() else path.stem
        name = next(name for number in count(1) if (name := stem + f"-{number}" * (number > 1)).casefold() not in taken)
        taken.add(name.casefold())
        yield name
