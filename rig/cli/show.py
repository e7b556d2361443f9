"""Results for people and for programs. Progress goes to standard error."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from rig.core.errors import RigError

T = TypeVar("T")
Record = dict[str, Any]
# Users' text stays text: a file called `[red]` is no colour.
console = Console(markup=False, highlight=False, emoji=False)
STYLES = {"sound": "bold green", "defects": "bold red", "review": "bold yellow", "unusable": "bold magenta"}


@contextmanager
def progress(total: float | None) -> Iterator[Callable[..., None]]:
    """Yields a function that takes a `description`, and `advance` or `completed`."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    on_terminal = sys.stderr.isatty()
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=on_terminal and sys.stdout.isatty(),
        disable=not on_terminal,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda **fields: bar.update(task, **fields)


def each(
    inputs: Sequence[tuple[str, T]],
    work: Callable[[T, Callable[[str], None]], Record],
    as_json: bool,
    show: Callable[[Record], None],
    at_once: int = 1,
) -> None:
    """A line for each named input, in order. A bad one spares the rest, and makes the exit status 1."""
    failed = False
    with progress(len(inputs)) as update, ThreadPoolExecutor(at_once) as pool:

        def attempt(name: str, item: T) -> Record:
            try:
                return {"input": name, **work(item, lambda step: update(description=f"{name}: {step}"))}
            except RigError as error:
                return {"input": name, "error": str(error)}

        for record in pool.map(lambda pair: attempt(*pair), inputs):
            failed |= "error" in record
            if as_json:
                print(json.dumps(record), flush=True)
            elif "error" in record:
                print(f"rig: {record['error']}", file=sys.stderr)
            else:
                show(record)
            update(advance=1)
    if failed:
        raise typer.Exit(1)


def findings(record: Record) -> None:
    name = record.get("input") or record["id"]
    console.print(f"{name}{' (simulated)' * record['simulated']}: ", end="", soft_wrap=True)
    console.print(record["verdict"] or record["status"], style=STYLES.get(record["verdict"]))
    for remark in filter(None, [record["reason"], *record["notes"]]):
        console.print(f"  {remark}")
    rows = [_crack_row(number, crack) for number, crack in enumerate(record["cracks"], 1)]
    _table(["Crack", "Length", "Width", "Widest", "Grade", "Notes"], rows)
    rows = [_spall_row(number, spall) for number, spall in enumerate(record["spalls"], 1)]
    _table(["Spall", "Area", "Depth", "Volume", "Grade", "Notes"], rows)
    if grade := record["grade"]:
        console.print(f"  {grade['standard']}: {grade['name']}. {' '.join(grade['cautions'])}")


def reading(record: Record) -> None:
    found = (
        width(record) + ", but it looks flat" * (record["relief"] is False)
        if record["found_at"]
        else "no crack within reach"
    )
    console.print(
        f"{record['at'][0]:g},{record['at'][1]:g}: {found}" + (f". {record['caution']}" if record["caution"] else "")
    )


def width(crack: Record) -> str:
    if crack["width_mm"] is not None:
        return f"{crack['width_mm']:.2f} ± {crack['width_uncertainty_mm']:.2f} mm"
    return _number(crack["width_px"], ".1f", "px")


def _crack_row(number: int, crack: Record) -> list[str]:
    length = _number(crack["length_mm"], ".0f", "mm") or _number(crack["length_px"], ".0f", "px")
    return [f"C{number}", length, width(crack), _number(crack["max_width_mm"], ".2f", "mm"), *_remarks(crack)]


def _spall_row(number: int, spall: Record) -> list[str]:
    area = _number(spall["area_mm2"], ".0f", "mm²") or _number(spall["area_px"], ".0f", "px")
    depth = f"{spall['depth_mm']:.1f} ± {spall['depth_uncertainty_mm']:.1f} mm" if spall["depth_mm"] else ""
    return [f"S{number}", area, depth, _number(spall["volume_mm3"], ".0f", "mm³"), *_remarks(spall)]


def _remarks(defect: Record) -> list[str]:
    notes = ["looks flat"] * (defect.get("relief") is False) + ["leaves the frame"] * defect["leaves_frame"]
    return [defect["grade"]["name"] if defect["grade"] else "", ", ".join(notes)]


def _number(value: float | None, form: str, unit: str) -> str:
    return "" if value is None else f"{value:{form}} {unit}"


def _table(headings: list[str], rows: list[list[str]]) -> None:
    if rows:
        used = [index for index in range(len(headings)) if any(row[index] for row in rows)]
        table = Table(*(headings[index] for index in used), box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*(row[index] for index in used))
        console.print(table)
