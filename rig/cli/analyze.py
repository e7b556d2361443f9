"""The commands that work on files, with no daemon: analyze, trace and gauge."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rig.cli import options, show
from rig.core.errors import InputError
from rig.core.progress import Report

if TYPE_CHECKING:
    from rig.cli.cluster import Work
    from rig.cli.gate import Gate
    from rig.core.findings import Findings, Grading
    from rig.core.stack import Stack
    from rig.core.table import Table
    from rig.detect.models import Models

app = typer.Typer()


class Classifier(StrEnum):
    MCNET = "mcnet"
    FUSEDNET = "fusednet"


@app.command()
def analyze(
    paths: Annotated[list[str], typer.Argument(help="Photos, stacks and stored scans, or folders of them.")],
    mm_per_px: options.MmPerPx = None,
    span: options.Span = None,
    distance_mm: options.Distance = None,
    lens: options.Lens = None,
    encoding: options.Encoding = "srgb",
    model: Annotated[Classifier | None, typer.Option(show_default="mcnet, or fusednet for a photo")] = None,
    standard: options.Standard = "aashto",
    element: options.Element = None,
    exposure: options.Exposure = None,
    out: Annotated[
        Path | None, typer.Option(help="Where to put overlays and records, and a folder's report and tables.")
    ] = None,
    inches: Annotated[bool, typer.Option("--inches", help="In the report and the table.")] = False,
    fail_on: Annotated[
        str | None,
        typer.Option(metavar="LEVEL", help="Exit with 3 on defects, review (all but sound), unusable, or a grade."),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Dask scheduler. The paths are then archives that `rig sync` made."),
    ] = None,
    data: options.Data = None,
    json: options.Json = False,
) -> None:
    """Find, measure and grade the cracks and spalls in pictures."""
    from rig.analysis.folders import Item
    from rig.analysis.inputs import open_item
    from rig.analysis.observe import observe
    from rig.analysis.pipeline import findings_from
    from rig.cli import batch
    from rig.cli.gate import Gate
    from rig.core.kinds import Kind
    from rig.core.scale import GivenScale
    from rig.imaging.lens import read_lens
    from rig.system.registry import Registry
    from rig.system.settings import Settings

    settings, optics = Settings.given(data=data), read_lens(lens) if lens else None
    scale, classifier = GivenScale.typed(mm_per_px, span, distance_mm), Kind(model) if model else None
    grading, table = _grading(standard, element, exposure, settings.standards)
    gate, models = Gate.at(fail_on, grading, table), Registry(settings.models).active()

    def on_a_worker(path: Path, theirs: "Models") -> "Findings":
        stack = open_item(Item(path, (path,)), scale, optics, encoding)
        return findings_from(observe(stack, theirs, classifier), grading, table)

    if cluster:
        _on_cluster(cluster, paths, on_a_worker, models, gate, out, json)
        return

    inputs = batch.inputs_in(paths)
    with batch.surveying(inputs, out, grading, table, models, inches) as survey:

        def work(each: batch.Input, report: Report) -> tuple["Stack", "Findings"]:
            stack = open_item(each.item, scale, optics, encoding)
            observations = observe(stack, models, classifier, report)
            if survey:
                survey.add(each.name, stack, observations)
            gate.see(each.name, findings := findings_from(observations, grading, table))
            return stack, findings

        batch.run(inputs, work, out, json)
    gate.close()


def _grading(standard: str, element: str | None, exposure: str | None, own: Path) -> tuple["Grading", "Table"]:
    """`standard` is the name of a table, or its file."""
    from rig.core.documents import checked, read_document
    from rig.core.findings import Grading
    from rig.core.table import Table
    from rig.judge.standards import load_table

    path = Path(standard)
    table = read_document(path, Table) if path.is_file() else load_table(standard, own)
    grading = checked(Grading, element=element and element.lower(), exposure=exposure)
    table.check(grading)
    return grading, table


def _on_cluster(
    address: str, urls: list[str], work: "Work", models: "Models", gate: "Gate", out: Path | None, as_json: bool
) -> None:
    options.need_extra("cluster", "distributed", "fsspec")
    if out:
        raise InputError("A cluster sends back records, not pictures. Leave --out away, and use --json.")
    from rig.cli.cluster import analyses

    def record(waiting: tuple[str, Callable[[], "Findings"]], report: Report) -> show.Record:
        name, wait = waiting
        gate.see(name, findings := wait())
        return findings.model_dump(mode="json")

    with analyses(address, urls, work, models) as waits:
        show.each([(each[0], each) for each in waits], record, as_json, show.findings)
    gate.close()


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
    from rig.analysis.inputs import open_item, open_range
    from rig.analysis.pipeline import trace_only, trace_range
    from rig.cli import batch
    from rig.core.scale import GivenScale

    scale = GivenScale.typed(mm_per_px, span, None)

    def work(each: batch.Input, report: Report) -> tuple["Stack", "Findings"]:
        stack = open_range(each.item.name, scale) if depth else open_item(each.item, scale)
        return stack, (trace_range if depth else trace_only)(stack)

    batch.run(batch.inputs_in(paths), work, out, json)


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
