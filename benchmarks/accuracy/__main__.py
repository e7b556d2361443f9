"""Runs the suites that are named, and prints their figures."""

import argparse
import sys
from pathlib import Path

from benchmarks import accuracy
from benchmarks.accuracy import field, photos, stacks, widths
from rig.core.errors import RigError

SUITES = {
    "tiles": photos.tiles,
    "walls": photos.walls,
    "trace": photos.trace,
    "photos": photos.photos,
    "lit": stacks.lit,
    "widths": widths.widths,
    "stacks": stacks.stacks,
    "field": field.field,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.accuracy", description=accuracy.__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", metavar="DATA_FOLDER", type=Path)
    parser.add_argument("suites", metavar="SUITE", nargs="*")
    given = parser.parse_args()
    if unknown := set(given.suites) - SUITES.keys():
        parser.error(f"There is no suite '{min(unknown)}'. Name any of {', '.join(SUITES)}.")
    for suite in given.suites or SUITES:
        try:
            figures = SUITES[suite](given.data)
        except (RigError, OSError) as error:
            sys.exit(f"{suite}: {error}")
        print(f"\n| {suite} | Result |\n|---|---|")
        for name, value in figures.items():
            print(f"| {name} | {value if isinstance(value, int) else format(value, '.3f')} |", flush=True)


if __name__ == "__main__":
    main()
