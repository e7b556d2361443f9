"""The light that a scene sends to the camera under each lamp."""

import cv2
import numpy as np

from rig.core.arrays import Floats, Points
from rig.simulator.lines import draw_crack, draw_mark
from rig.simulator.relief import draw_shape, shade_finish, wet
from rig.simulator.scene import Scene
from rig.simulator.texture import sound_surface
from rig.simulator.view import View, Window

MARGIN_PX = 8


class Renderer:
    def __init__(self, scene: Scene, view: View, blur_px: float = 0.55) -> None:
        self._scene, self._view, self._blur_px = scene, view, blur_px
        self._shapes = [(shape, view.project(shape.outline_mm, distort=True)) for shape in scene.shapes]
        self._marks = [(mark, view.project(mark.points_mm, distort=True)) for mark in scene.marks]
        self._cracks = [(crack, view.project(crack.points_mm, distort=True)) for crack in scene.cracks]

    def render(self, window: Window) -> Floats:
        """5 x height x width x 3 of linear RGB: under R, D, L and U alone, then under daylight.

        White paper at the centre gives 1. Windows join without a seam.
        """
        left, top, width, height = window
        padded = left - MARGIN_PX, top - MARGIN_PX, width + 2 * MARGIN_PX, height + 2 * MARGIN_PX
        sight = self._view.sight(padded)
        albedo, slopes = sound_surface(self._scene.finish, sight.surface_mm)
        shade = shade_finish(slopes, sight.slopes)
        if self._scene.finish.wet:
            wet(slopes, sight.slopes, shade)
        for shape, outline_px in self._shapes:
            draw_shape(shape, outline_px, sight, slopes, albedo, shade)
        for mark, points_px in self._marks:
            if _near(points_px, padded):
                draw_mark(mark, points_px, sight, albedo)
        for crack, points_px in self._cracks:
            if _near(points_px, padded):
                draw_crack(crack, points_px, sight, shade)
        shade *= sight.irradiance
        frames = [cv2.GaussianBlur(albedo * cv2.merge([light] * 3), (0, 0), self._blur_px) for light in shade]
        return np.stack([frame[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX] for frame in frames])


def _near(points_px: Points, window: Window) -> bool:
    left, top, width, height = window
    away = abs(points_px - (left + width / 2, top + height / 2)) - (width / 2, height / 2)
    return bool(away.max(axis=1).min() < 100)
