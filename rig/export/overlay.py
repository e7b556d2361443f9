"""The findings, drawn over the fused image."""

import cv2
import numpy as np

from rig.core.arrays import U8, Array
from rig.core.findings import Crack, Findings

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
FLAT: Colour = (255, 255, 255)
SUSPECT: Colour = (0, 158, 115)
INK: Colour = (20, 20, 20)


def overlay(picture: U8, findings: Findings, labels: bool = True) -> U8:
    """The picture may be a smaller copy of the frame."""
    canvas = picture.copy()
    pen = _Pen(canvas, picture.shape[1] / (findings.width_px or picture.shape[1]), labels)
    key: dict[str, Colour] = {}
    for flag in findings.flags:
        if not flag.confirmed:
            left, top, width, height = flag.box
            pen.line(
                np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * (width - 1, height - 1) + (left, top), SUSPECT
            )
            key["suspect"] = SUSPECT
    for number, spall in enumerate(findings.spalls, 1):
        colour, depth = SPALL if spall.counts else FLAT, f" {spall.depth_mm:.1f} mm deep" if spall.depth_mm else ""
        pen.line(np.array(spall.outline + spall.outline[:1]), colour)
        pen.label(f"S{number}{depth if spall.counts else ' rejected'}", np.mean(spall.outline, axis=0))
        key["spall" if spall.counts else "flat or rejected"] = colour
    for crack in findings.cracks:
        key |= _draw_crack(pen, crack, findings.mm_per_px)
    for number, crack in enumerate(findings.cracks[:30], 1):
        pen.label(f"C{number}{_remark(crack)}", np.array(crack.points[len(crack.points) * (2 + number % 3) // 6]))
    if labels:
        pen.footer(findings, dict(sorted(key.items(), key=lambda entry: entry[0].replace("<", "0").replace(">", "9"))))
    return canvas


def _remark(crack: Crack) -> str:
    if not crack.counts:
        return " rejected" if crack.review else " flat"
    return f" {crack.width_mm:.2f} mm" if crack.width_mm else ""


def _draw_crack(pen: "_Pen", crack: Crack, mm_per_px: float | None) -> dict[str, Colour]:
    points = np.array(crack.points)
    if not crack.counts or mm_per_px is None or not crack.widths_px:
        name, colour = ("flat or rejected", FLAT) if not crack.counts else ("crack", UNSCALED)
        pen.line(points, colour)
        return {name: colour}
    names, colours = ["<0.1 mm", "0.1-0.3 mm", "0.3-1 mm", ">1 mm"], list(WIDTH_BANDS_MM.values())
    bands = np.digitize(np.array(crack.widths_px) * mm_per_px, list(WIDTH_BANDS_MM))
    for run in np.split(np.arange(len(points)), np.flatnonzero(np.diff(bands)) + 1):
        pen.line(points[run[0] : run[-1] + 2], colours[bands[run[0]]])
    return {names[band]: colours[band] for band in set(bands)}


class _Pen:
    """Draws in the image's coordinates, at a weight that suits the canvas."""

    def __init__(self, canvas: U8, zoom: float, labels: bool) -> None:
        self._canvas, self._zoom, self._labels = canvas, zoom, labels
        self._labelled: list[tuple[float, float]] = []
        self._unit = max(0.6, max(canvas.shape) / 1000)

    def line(self, points: Array, colour: Colour) -> None:
        fixed = np.round(((points + 0.5) * self._zoom - 0.5) * 16).astype(np.int32)
        cv2.polylines(self._canvas, [fixed], False, colour, round(2 * self._unit), cv2.LINE_AA, 4)

    def label(self, text: str, at: Array) -> None:
        x, y = (at * self._zoom + 8 * self._unit).tolist()
        crowded = any(abs(x - u) < 100 * self._unit and abs(y - v) < 22 * self._unit for u, v in self._labelled)
        if self._labels and not crowded:
            self._labelled.append((x, y))
            self._text(text, x, y, FLAT)

    def footer(self, findings: Findings, key: dict[str, Colour]) -> None:
        height, width = self._canvas.shape[:2]
        x, y = 8 * self._unit, height - 26 * self._unit
        if findings.mm_per_px:
            px_per_mm = self._zoom / findings.mm_per_px
            rounds_mm = (step * 10.0**power for power in range(-2, 5) for step in (1, 2, 5))
            bar_mm = max((mm for mm in rounds_mm if mm * px_per_mm < width / 5), default=0.01)
            ends = ((round(x), round(y - 12 * self._unit)), (round(x + bar_mm * px_per_mm), round(y - 5 * self._unit)))
            cv2.rectangle(self._canvas, *ends, FLAT, -1)
            cv2.rectangle(self._canvas, *ends, INK, max(1, round(self._unit)))
            key = {f"{bar_mm:g} mm": FLAT, **key}
        for name, colour in key.items():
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
