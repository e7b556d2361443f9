"""A command's paths as the photos and stacks that they hold, and the files that `--out` gets for each."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from rig.analysis.folders import Item, items_in
from rig.cli import show
from rig.core.errors import InputError
from rig.core.findings import Findings, Grading
from rig.core.progress import Report
from rig.core.stack import Stack
from rig.core.table import Table

if TYPE_CHECKING:
    from rig.detect.models import Models
    from rig.export.folder_survey import FolderSurvey

AT_ONCE = 2
"""So that one input's serial steps overlap the next one's. More would not fit a small Pi."""
LONGEST_STEM_BYTES = 200
"""A file's name may have 255, with its number and its ending."""
MOST_NAMED = 10
FROM_EXIF = {"taken_at", "latitude_deg", "longitude_deg", "altitude_m", "camera"}


@dataclass(frozen=True)
class Input:
    name: str
    """As the user gave it, or as it lies in the folder that they gave."""
    found: Item | InputError
    """The error is of a folder that holds no pictures, or cannot be read."""
    folder: Path | None = None
    """The folder that was given, if that is no stack itself."""

    @property
    def item(self) -> Item:
        if isinstance(self.found, InputError):
            raise self.found
        return self.found


Work = Callable[[Input, Report], tuple[Stack, Findings]]


def inputs_in(paths: Sequence[str | Path]) -> list[Input]:
    inputs, passed_over = [], list[Path]()
    for given in paths:
        try:
            items = items_in(path := Path(given), passed_over.append)
        except InputError as error:
            inputs.append(Input(str(given), error))
            continue
        if [item.name for item in items] == [path]:
            inputs.append(Input(str(given), items[0]))
        else:
            inputs += [Input(str(item.name), item, path) for item in items]
    if passed_over:
        more = len(passed_over) - MOST_NAMED
        names = ", ".join(map(str, passed_over[:MOST_NAMED])) + (f" and {more} more" if more > 0 else "")
        typer.echo(f"Left out, as no picture or as lying beside a stack's frames: {names}.", err=True)
    return inputs


def run(inputs: list[Input], work: Work, out: Path | None, as_json: bool) -> None:
    """A line for each. With `out`, its record and its overlay too."""

    def record(pair: tuple[Input, str], report: Report) -> show.Record:
        report("develop")
        stack, findings = work(pair[0], report)
        if out:
            _write(stack, findings, out, pair[1])
        return findings.model_dump(mode="json") | stack.exif.model_dump(mode="json", include=FROM_EXIF)

    named = [(each.name, (each, stem)) for each, stem in zip(inputs, _stems(inputs), strict=True)]
    show.each(named, record, as_json, show.findings, AT_ONCE)


@contextmanager
def surveying(
    inputs: list[Input], out: Path | None, grading: Grading, table: Table, models: "Models", inches: bool
) -> Iterator["FolderSurvey | None"]:
    """If a folder is to be reported on. Its documents are written at the end, even if some of its files were bad."""
    folders = list(dict.fromkeys(each.folder for each in inputs if each.folder))
    if not (out and folders):
        yield None
        return
    from rig.export.folder_survey import FolderSurvey
    from rig.export.units import Units

    home = Path(os.path.commonpath([Path(each.folder or each.name).absolute() for each in inputs]))
    out.mkdir(parents=True, exist_ok=True)
    # Beside the results, since a Pi's /tmp may be its memory.
    with tempfile.TemporaryDirectory(prefix=".survey-", dir=out) as scratch:
        survey = FolderSurvey(Path(scratch), home.resolve().name, grading, table, models)
        for each in inputs:
            survey.expect(each.name, Path(each.name).absolute().relative_to(home))
        failure = None
        try:
            yield survey
        except typer.Exit as exit_:
            failure = exit_
        with show.progress(None) as update:
            update(description="Joining the photos, and writing the report")
            written = survey.write(out, Units("in" if inches else "mm"))
    if written:
        typer.echo(f"Wrote {', '.join(map(str, written))}.", err=True)
    if failure:
        raise failure


def _write(stack: Stack, findings: Findings, out: Path, stem: str) -> None:
    from rig.export.derived import MAKERS
    from rig.export.layers import Subject

    out.mkdir(parents=True, exist_ok=True)
    (out / f"{stem}.findings.json").write_text(findings.model_dump_json())
    with (out / f"{stem}.overlay.jpg").open("wb") as file:
        MAKERS["overlay.jpg"](Subject(stack, findings), file)


def _stems(inputs: list[Input]) -> Iterator[str]:
    """Two inputs of one name must not overwrite each other."""
    taken: set[str] = set()
    for each in inputs:
        path = Path(each.name)
        stem = path.stem if path.is_file() else path.resolve().name
        stem = stem.encode(errors="replace")[:LONGEST_STEM_BYTES].decode(errors="ignore")
        numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        free = next(name for name in numbered if name.casefold() not in taken)
        taken.add(free.casefold())
        yield free
