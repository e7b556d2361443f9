"""The printable targets."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import typst

from rig.core.card import A4, LETTER, MARKER_CELLS, POCKET, Card, marker_ink

TARGETS: dict[str, tuple[str, Card | None]] = {
    "checkerboard-a4.pdf": ("a4", None),
    "checkerboard-letter.pdf": ("us-letter", None),
    "crack-card-a4.pdf": ("a4", A4),
    "crack-card-letter.pdf": ("us-letter", LETTER),
    "pocket-cards-a4.pdf": ("a4", POCKET),
    "pocket-cards-letter.pdf": ("us-letter", POCKET),
}
"""By the file's name: its paper, and its card."""


def write_targets(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (paper, card) in TARGETS.items():
        inputs = {"paper": paper, "card": json.dumps(card and _layout(card))}
        pdf = typst.compile(Path(__file__).with_suffix(".typ"), sys_inputs=inputs, ignore_system_fonts=True)
        (folder / name).write_bytes(pdf)
    return [folder / name for name in TARGETS]


def _layout(card: Card) -> dict[str, Any]:
    cell_mm = card.marker_mm / MARKER_CELLS
    inked_mm = [
        card.marker_corners_mm(number)[0] + cell_mm * np.argwhere(marker_ink(number).T) for number in card.markers
    ]
    return asdict(card) | {"cell_mm": cell_mm, "inked_mm": np.concatenate(inked_mm).tolist()}
