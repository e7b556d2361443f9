"""Finding the inputs, and running the installed command on them as a user would."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.daemon import RIG
from rig.core.errors import InputError
from rig.core.findings import Findings

RIG_MM_PER_PX = 0.105


def inputs(data: Path, pattern: str) -> list[Path]:
    if not (paths := sorted(path for path in data.glob(pattern) if not path.name.startswith("."))):
        raise InputError(f"{data} has no {pattern}. Lay it out as --help says, or name only other suites.")
    return paths


def rig(command: str, *words: object) -> list[dict[str, Any]]:
    """Each line of its JSON."""
    done = subprocess.run([RIG, command, *map(str, words), "--json"], stdout=subprocess.PIPE, text=True)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode:
        causes = [line["error"] for line in lines if line.get("error")]
        raise InputError(f"`rig {command}` failed. {causes[0] if causes else 'Its message is above.'}")
    return lines


def findings_of(
    paths: Sequence[Path], mm_per_px: float | None = None, command: str = "analyze"
) -> dict[Path, Findings]:
    if not paths:
        return {}
    scale = ("--mm-per-px", mm_per_px) if mm_per_px else ()
    return {
        path: Findings.model_validate({key: line[key] for key in line.keys() & Findings.model_fields.keys()})
        for path, line in zip(paths, rig(command, *paths, *scale), strict=True)
    }
