"""The light that a scene sends to the camera under each lamp."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import cv2
import numpy as np

from rig.core.arrays import Floats, Points
from rig.simulator.lines import draw_mark, draw_stain
from rig.simulator.optics import Focus, Shake
from rig.simulator.reflect import shade_finish, shine
from rig.simulator.relief import draw_shape, light_up
from rig.simulator.scene import Crack, Mark, Scene, Shape, Strip
from rig.simulator.sections import draw_section, of_crack, of_strip
from rig.simulator.texture import Skin
from rig.simulator.view import Sight, View, Window

SHARP = Focus()
Drawing = Callable[[Sight, Skin, Floats], None]
"""It draws one thing into a window's skin and shade."""


class Renderer:
    def __init__(self, scene: Scene, view: View, focus: Focus = SHARP) -> None:
        self._finish, self._view, self._focus = scene.finish, view, focus
        self._marks = [
            (mark, self._seen(mark.points_mm if isinstance(mark, Mark) else mark.outline_mm)) for mark in scene.marks
        ]
        self._albedo = scene.finish.colour[1] if scene.finish.photo is None else float(scene.finish.photo.mean())
        self._relief = [self._drawing(part) for part in sorted((*scene.shapes, *scene.cracks), key=_layer)]

    def render(self, window: Window) -> Floats:
        """5 x height x width x 3 of linear RGB: under R, D, L and U alone, then under daylight.

        White paper at the centre gives 1. Windows join without a seam.
        """
        margin = self._focus.reach_px + 2
        sight = self._view.sight(_padded(window, margin))
        skin = Skin(self._finish, sight, self._view.matt_deg)
        shade = shade_finish(skin.slopes, sight.surface_mm, sight.sources, skin.back)
        self._draw_marks(sight, skin)
        for draw in self._relief:
            draw(sight, skin, shade)
        frames = [skin.albedo * cv2.merge([light] * 3) for light in shade * sight.irradiance]
        if (mirrors := skin.mirrors()) is not None:
            glints = shine(mirrors, sight.surface_mm, sight.sources, sight.window[:2])
            for lamp, glint in enumerate(glints * sight.irradiance[:4] * (2 * shade[:4] - 0.4).clip(0, 1)):
                frames[lamp] += glint[..., None]  # A shadow has none.
        frames = self._focus.blur(frames, sight.window, self._view.lens)
        return np.stack([frame[margin:-margin, margin:-margin] for frame in frames])

    def render_shaken(self, window: Window, shakes: Sequence[Shake], strengths: Sequence[float]) -> Floats:
        """As `render`, and then the mean of the four lamps: each as the rig lay during its own frame."""
        margin = max(shake.reach_px for shake in shakes)
        frames = self.render(_padded(window, margin))
        all_on = np.average(frames[:4], axis=0, weights=np.array(strengths, np.float32) + 1e-6)
        moved = [shake.apply(frame) for shake, frame in zip(shakes, [*frames[:4], all_on], strict=True)]
        return np.stack([frame[margin:-margin, margin:-margin] for frame in (*moved[:4], frames[4], moved[4])])

    def _seen(self, points_mm: Points) -> Points:
        return self._view.project(points_mm, distort=True)

    def _draw_marks(self, sight: Sight, skin: Skin) -> None:
        for mark, points_px in self._marks:
            if isinstance(mark, Mark):
                if _passes(points_px, mark.widths_mm.max() + 2 * mark.softness_mm, sight):
                    draw_mark(mark, points_px, sight, skin)
            elif _box(points_px, 0.5 * np.ptp(points_px, axis=0).max(), sight.window):
                draw_stain(mark, sight, skin)

    def _drawing(self, part: Shape | Strip | Crack) -> Drawing:
        if isinstance(part, Shape):
            outline_px, lit = self._seen(part.outline_mm), cache(partial(light_up, part, self._view, self._albedo))

            def draw(sight: Sight, skin: Skin, shade: Floats) -> None:
                if box := _box(outline_px, 16, sight.window):
                    draw_shape(lit(), box, sight, skin, shade)

        else:
            section = of_strip(part) if isinstance(part, Strip) else of_crack(part)
            points_px = self._seen(section.points_mm)

            def draw(sight: Sight, skin: Skin, shade: Floats) -> None:
                if _passes(points_px, section.reach_mm, sight):
                    draw_section(section, points_px, sight, skin, shade)

        return draw


def _layer(part: Shape | Strip | Crack) -> int:
    """A spall takes away what was built, a crack runs on through it, and a wire lies over all."""
    if isinstance(part, Crack):
        return 3
    if isinstance(part, Strip):
        return 4 if part.hangs else 1
    return 2 if part.kind == "spall" else 0


def _padded(window: Window, margin: int) -> Window:
    left, top, width, height = window
    return left - margin, top - margin, width + 2 * margin, height + 2 * margin


def _box(points_px: Points, margin_px: float, window: Window) -> tuple[int, int, int, int] | None:
    """Left, top, right and bottom of the part of the window that lies about these points."""
    x0, y0 = (points_px.min(axis=0) - window[:2] - margin_px).clip(0).astype(int).tolist()
    x1, y1 = (points_px.max(axis=0) - window[:2] + margin_px).clip(0, window[2:]).astype(int).tolist()
    return (x0, y0, x1, y1) if x1 > x0 and y1 > y0 else None


def _passes(points_px: Points, reach_mm: float, sight: Sight) -> bool:
    left, top, width, height = sight.window
    away = abs(points_px - (left + width / 2, top + height / 2)) - (width / 2, height / 2)
    longest_px = abs(np.diff(points_px, axis=0)).max()
    return bool(away.max(axis=1).min() < longest_px + 1.2 * reach_mm / sight.pixel_mm + 3)
