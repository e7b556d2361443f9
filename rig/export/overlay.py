"""The findings, drawn over the fused image."""

import cv2
import numpy as np

from rig.core.arrays import U8, Array
from rig.core.findings import Crack, Entry, Findings, Standing
from rig.export.units import MILLIMETRES, Units

Colour = tuple[int, int, int]
# The Okabe-Ito colours, which colour-blind people can tell apart.
WIDTH_BANDS_MM: dict[float, Colour] = {
    0.1: (86, 180, 233),
    0.3: (240, 228, 66),
    1.0: (230, 159, 0),
    np.inf: (213, 60, 0),
}
UNSCALED: Colour = (213, 60, 0)
SPALL: Colour = (204, 121, 200)
SIGNS: dict[str, Colour] = {"exposed rebar": (255, 40, 120), "rust": (0, 255, 255), "efflorescence": (60, 130, 255)}
"""Each is far from the colour of what it outlines."""
FLAT: Colour = (255, 255, 255)
UNEXPLAINED: Colour = (0, 190, 140)
LOOK_ALIKE: Colour = (150, 170, 255)
UNSEEN: Colour = (190, 190, 190)
INK: Colour = (20, 20, 20)
MOST_LABELS = 30


def overlay(
    picture: U8, findings: Findings, labels: bool = True, look_alikes: bool = False, units: Units = MILLIMETRES
) -> U8:
    """The picture may be a smaller copy of the frame."""
    canvas = picture.copy()
    pen = _Pen(canvas, picture.shape[1] / (findings.width_px or picture.shape[1]), labels)
    key: dict[str, Colour] = {}
    if unseen := [np.array(outline) for spot in findings.blind_spots for outline in spot.outlines]:
        pen.hatch(unseen, UNSEEN)
        key["not judged"] = UNSEEN
    entries = [entry for entry in findings.entries if look_alikes or entry.standing is not Standing.LOOK_ALIKE]
    cracks = {crack.id: crack for crack in findings.real_cracks if crack.widths_px}
    for entry in reversed(entries):  # Defects come first, and are drawn on top.
        for member, line in zip(entry.members, entry.lines, strict=True):
            if member in cracks and findings.mm_per_px:
                key |= _draw_widths(pen, cracks[member], findings.mm_per_px, units)
            else:
                name, colour = _style(entry, units)
                pen.line(np.array([*line, line[0]] if entry.closed and len(line) > 1 else line), colour)
                key[name] = colour
    for number, entry in enumerate([entry for entry in entries if entry.kind != "speck"][:MOST_LABELS], 1):
        # Labels take turns along their lines, so that those of cracks side by side do not meet.
        line = entry.lines[0]
        at = np.mean(line, axis=0) if entry.closed else np.array(line[len(line) * (2 + number % 3) // 6])
        pen.label(f"{entry.id} {_remark(entry, units)}".strip(), at)
    if labels:
        finest_first = sorted(key.items(), key=lambda entry: entry[0].replace("<", "0").replace(">", "9"))
        pen.footer(findings, dict(finest_first), units)
    return canvas


def _style(entry: Entry, units: Units) -> tuple[str, Colour]:
    if entry.standing is Standing.REJECTED or entry.kind == "flat line":
        return "flat or rejected", FLAT
    if entry.standing is Standing.OPEN:
        return "unexplained", UNEXPLAINED
    if entry.standing is Standing.LOOK_ALIKE:
        return "look-alike", LOOK_ALIKE
    if entry.kind == "crack" and entry.max_width_mm:  # One that a person drew has one width all along.
        return _bands(units)[int(np.digitize(entry.max_width_mm, list(WIDTH_BANDS_MM)))]
    return ("crack", UNSCALED) if entry.kind in ("crack", "speck") else (entry.kind, SIGNS.get(entry.kind, SPALL))


def _remark(entry: Entry, units: Units) -> str:
    if entry.standing is Standing.REJECTED:
        return "rejected"
    if entry.counts and entry.max_width_mm:
        return (
            f"{'at least' if entry.width_is_lower_bound else 'max'} {units.figure(entry.max_width_mm, 2)} {units.name}"
        )
    if entry.counts and entry.depth_mm:
        return f"{'at least ' if entry.depth_is_lower_bound else ''}{units.figure(entry.depth_mm, 1)} {units.name} deep"
    return "" if entry.kind == "crack" else entry.kind


def _bands(units: Units) -> list[tuple[str, Colour]]:
    fine, middle, wide = (units.figure(limit_mm, 2 if units.name == "in" else 1) for limit_mm in [*WIDTH_BANDS_MM][:3])
    names = [f"{band} {units.name}" for band in (f"<{fine}", f"{fine}-{middle}", f"{middle}-{wide}", f">{wide}")]
    return list(zip(names, WIDTH_BANDS_MM.values(), strict=True))


def _draw_widths(pen: "_Pen", crack: Crack, mm_per_px: float, units: Units) -> dict[str, Colour]:
    points, styles = np.array(crack.points), _bands(units)
    bands = np.digitize(np.array(crack.widths_px) * mm_per_px, list(WIDTH_BANDS_MM))
    for run in np.split(np.arange(len(points)), np.flatnonzero(np.diff(bands)) + 1):
        pen.line(points[run[0] : run[-1] + 2], styles[bands[run[0]]][1])
    return dict(styles[band] for band in set(bands))


class _Pen:
    """Draws in the image's coordinates, at a weight that suits the canvas."""

    def __init__(self, canvas: U8, zoom: float, labels: bool) -> None:
        self._canvas, self._zoom, self._labels = canvas, zoom, labels
        self._labelled: list[tuple[float, float]] = []
        self._unit = max(0.6, max(canvas.shape) / 1000)

    def line(self, points: Array, colour: Colour) -> None:
        """A lone point is drawn as a dot."""
        weight = round((2 if len(points) > 1 else 12) * self._unit)
        fixed = self._fixed(np.concatenate([points[:1], points]))
        cv2.polylines(self._canvas, [fixed], False, colour, weight, cv2.LINE_AA, 4)

    def hatch(self, outlines: list[Array], colour: Colour) -> None:
        """An outline within another is a hole in it."""
        inside = np.zeros(self._canvas.shape[:2], np.uint8)
        cv2.fillPoly(inside, [self._fixed(outline) for outline in outlines], (1,), shift=4)
        stripes, (height, width) = np.zeros_like(inside), self._canvas.shape[:2]
        for left in range(-height, width, round(16 * self._unit)):
            cv2.line(stripes, (left, height), (left + height, 0), (1,), round(2 * self._unit))
        self._canvas[(inside & stripes) > 0] = colour

    def _fixed(self, points: Array) -> Array:
        """On the canvas, in sixteenths of a pixel."""
        return np.asarray(np.round(((points + 0.5) * self._zoom - 0.5) * 16), np.int32)

    def label(self, text: str, at: Array) -> None:
        x, y = (at * self._zoom + 8 * self._unit).tolist()
        crowded = any(abs(x - u) < 100 * self._unit and abs(y - v) < 22 * self._unit for u, v in self._labelled)
        if self._labels and not crowded:
            self._labelled.append((x, y))
            self._text(text, x, y, FLAT)

    def footer(self, findings: Findings, key: dict[str, Colour], units: Units) -> None:
        height, width = self._canvas.shape[:2]
        x, y = 8 * self._unit, height - 26 * self._unit
        if findings.mm_per_px:
            px_per_unit = self._zoom / findings.mm_per_px * units.size_mm
            round_lengths = (step * 10.0**power for power in range(-3, 5) for step in (1, 2, 5))
            bar = max((length for length in round_lengths if length * px_per_unit < width / 5), default=0.001)
            ends = ((round(x), round(y - 12 * self._unit)), (round(x + bar * px_per_unit), round(y - 5 * self._unit)))
            cv2.rectangle(self._canvas, *ends, FLAT, -1)
            cv2.rectangle(self._canvas, *ends, INK, max(1, round(self._unit)))
            key = {f"{bar:g} {units.name}": FLAT, **key}
        for name, colour in key.items():
            if x > width - 8 * len(name) * self._unit:  # A long key goes on above the scale bar.
                x, y = 8 * self._unit, y - 40 * self._unit
            x += self._text(name, x, y, colour) + 6 * self._unit
        if findings.simulated:
            self._text("SIMULATED", 8 * self._unit, 8 * self._unit, FLAT)

    def _text(self, text: str, x: float, y: float, colour: Colour) -> int:
        font, size, weight, pad = (
            cv2.FONT_HERSHEY_SIMPLEX,
            0.48 * self._unit,
            max(1, round(self._unit)),
            round(4 * self._unit),
        )
        (width, height), _ = cv2.getTextSize(text, font, size, weight)
        left = max(0, min(round(x), self._canvas.shape[1] - width - 2 * pad))
        top = max(0, min(round(y), self._canvas.shape[0] - height - 2 * pad))
        cv2.rectangle(self._canvas, (left, top), (left + width + 2 * pad, top + height + 2 * pad), INK, -1)
        cv2.putText(self._canvas, text, (left + pad, top + pad + height), font, size, colour, weight, cv2.LINE_AA)
        return width + 2 * pad
