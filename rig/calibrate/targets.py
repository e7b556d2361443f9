"""Writing the printable targets."""

from itertools import product
from pathlib import Path

import typst

PAPERS = {"a4": "a4", "letter": "us-letter"}


def write_targets(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    source, paths = Path(__file__).with_suffix(".typ"), []
    for target, paper in product(("checkerboard", "crack-card"), PAPERS):
        paths.append(folder / f"{target}-{paper}.pdf")
        paths[-1].write_bytes(
            typst.compile(source, sys_inputs={"target": target, "paper": PAPERS[paper]}, ignore_system_fonts=True)
        )
    return paths
