"""Results for people and for programs. Progress goes to standard error."""

import json
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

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
            except OSError as error:
                return {"input": name, "error": f"Cannot use {error.filename or name}: {error.strerror}."}
            except Exception:
                traceback.print_exc()
                return {"input": name, "error": f"The software failed on {name}. Please report that, with the file."}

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


def one(record: Record, as_json: bool, show: Callable[[Record], None]) -> None:
    if as_json:
        print(json.dumps(record))
    else:
        show(record)


def many(records: list[Record], as_json: bool, show: Callable[[list[Record]], None]) -> None:
    if as_json:
        sys.stdout.writelines(f"{json.dumps(record)}\n" for record in records)
    elif records:
        show(records)
    else:
        print("There are none.", file=sys.stderr)


def findings(record: Record) -> None:
    from rig.core.scale import Scale

    name = record.get("input") or record["id"]
    verdict = record["standing_verdict"]
    console.print(f"{name} (simulated): " if record["simulated"] else f"{name}: ", end="", soft_wrap=True)
    console.print(verdict or record["status"], style=STYLES.get(verdict))
    for remark in filter(None, [record["standing_reason"], *record["notes"]]):
        console.print(f"  {remark}")
    rows = [entry for entry in record["entries"] if entry["standing"] != "look-alike"]
    cracks = [_crack_row(entry) for entry in rows if entry["length_px"] is not None]
    table(["Crack", "Length", "Width", "Widest", "Step", "Grade", "Notes"], cracks)
    areas = [_area_row(entry) for entry in rows if entry["area_px"] is not None]
    table(["Spall or sign", "Area", "Depth", "Volume", "Grade", "Notes"], areas)
    listed = {entry["id"] for entry in rows if entry["length_px"] is not None or entry["area_px"] is not None}
    others = {
        "Unexplained": [entry for entry in rows if entry["id"] not in listed],
        "Look-alikes": [entry for entry in record["entries"] if entry["standing"] == "look-alike"],
    }
    for title, entries in others.items():
        if counts := Counter(entry["kind"] for entry in entries):
            console.print(f"  {title}: {', '.join(f'{kind} ({count})' for kind, count in counts.items())}")
    if record["coverage"]:
        finest = number(record["detection_limit_mm"], ".2g", "mm") or number(record["detection_limit_px"], ".2g", "px")
        console.print(f"  Judged {record['coverage']:.0%} of the frame{finest and f', down to cracks of {finest}'}.")
    if record["scale"]:
        console.print(f"  {Scale(**record['scale']).in_words()}: {record['mm_per_px']:.3g} mm a pixel.")
    if grade := record["grade"]:
        console.print(" ".join([f"  {grade['standard']}: {label(grade)}.", grade["reason"], *grade["cautions"]]))
    elif record["no_grade_reason"]:
        console.print(f"  {record['no_grade_reason']}")


def link(address: str) -> None:
    import segno

    segno.make_qr(address).terminal(compact=True)
    print(address, flush=True)


def reading(record: Record) -> None:
    found = width(record) if record["found_at"] else "no crack within reach"
    if record["width_is_lower_bound"]:
        found = f"at least {found}"
    if record["relief"] is False:
        found += ", but it looks flat"
    console.print(
        f"{record['at'][0]:g},{record['at'][1]:g}: {found}" + (f". {record['caution']}" if record["caution"] else "")
    )


def width(crack: Record) -> str:
    return within(crack["width_mm"], crack["width_uncertainty_mm"], ".2f") or number(crack["width_px"], ".1f", "px")


def _crack_row(crack: Record) -> list[str]:
    length = number(crack["length_mm"], ".0f", "mm") or number(crack["length_px"], ".0f", "px")
    widest = within(crack["max_width_mm"], crack["max_width_uncertainty_mm"], ".2f", crack["width_is_lower_bound"])
    step = within(crack["step_mm"] or None, crack["step_uncertainty_mm"], ".1f")
    median = number(crack["width_mm"], ".2f", "mm") if widest else width(crack)
    return [crack["id"], length, "" if crack["width_is_lower_bound"] else median, widest, step, *_remarks(crack)]


def _area_row(entry: Record) -> list[str]:
    area = number(entry["area_mm2"], ".0f", "mm²") or number(entry["area_px"], ".0f", "px")
    depth = within(entry["depth_mm"], entry["depth_uncertainty_mm"], ".1f", entry["depth_is_lower_bound"])
    return [f"{entry['id']} {entry['kind']}", area, depth, number(entry["volume_mm3"], ".0f", "mm³"), *_remarks(entry)]


def _remarks(entry: Record) -> list[str]:
    count = len(entry["members"])
    notes = {
        "looks flat": entry["kind"] == "flat line",
        f"{count} specks" if count > 1 else "a speck": entry["kind"] == "speck",
        f"{count} pieces": entry["kind"] != "speck" and count > 1,
        "pattern": entry["spacing_mm"] is not None,
        "leaves the frame": entry["leaves_frame"],
    }
    return [label(entry["grade"]) if entry["grade"] else "", ", ".join(note for note, holds in notes.items() if holds)]


def label(grade: Record) -> str:
    from rig.core.findings import Grade

    return Grade(**grade).label


def within(value_mm: float | None, uncertainty_mm: float | None, form: str, is_lower_bound: bool = False) -> str:
    if value_mm is None:
        return ""
    if is_lower_bound:
        return f"at least {value_mm:{form}} mm"
    return f"{value_mm:{form}} mm" if uncertainty_mm is None else f"{value_mm:{form}} ± {uncertainty_mm:{form}} mm"


def number(value: float | None, form: str, unit: str) -> str:
    return "" if value is None else f"{value:{form}} {unit}".rstrip()


def table(headings: list[str], rows: list[list[str]]) -> None:
    if rows:
        used = [index for index in range(len(headings)) if any(row[index] for row in rows)]
        # An id is copied into the next command, so it is never cut short.
        columns = [Column(headings[index], no_wrap=headings[index] == "Id", overflow="fold") for index in used]
        drawn = Table(*columns, box=box.SIMPLE_HEAD)
        for row in rows:
            drawn.add_row(*(row[index] for index in used))
        console.print(drawn)
