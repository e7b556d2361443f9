"""A phone's photo of simulated concrete in daylight, with all that a phone does to make it look good."""

from dataclasses import dataclass
from io import BytesIO

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from rig.core.arrays import U8, Floats
from rig.core.calibration import Lens
from rig.core.card import Card
from rig.imaging import srgb
from rig.simulator.card import ink_of
from rig.simulator.render import Renderer
from rig.simulator.scene import Scene
from rig.simulator.view import View

PAPER, INK = 0.8, 0.04
DAYLIGHT = 4
"""Among the frames that the renderer gives."""
ROWS_AT_ONCE = 256
FILM_DIAGONAL_MM = 43.27
MIDDLE_GREY = 0.2
"""Of white. A phone exposes the mean of its picture to about this."""
FULL_WELL = 5000
"""Electrons at white."""


@dataclass(frozen=True)
class LaidCard:
    card: Card
    middle_mm: tuple[float, float]
    turn_deg: float = 0
    printed_at: float = 1
    """Of its true size."""
    lift_deg: tuple[float, float] = (0, 0)
    """How far it lies off the surface's plane, about its middle."""


@dataclass(frozen=True)
class Phone:
    size_px: tuple[int, int] = 4032, 3024
    equivalent_mm: float = 26
    bowing: float = 0
    """The radial distortion that it leaves, as a share of the distance to the picture's corner."""
    blur_px: float = 0.7
    contrast: float = 0.3
    """How much of an S-curve it adds to sRGB, from 0 to 1."""
    sharpening: float = 0.8
    sharpening_px: float = 1.2
    quality: int = 88

    @property
    def lens(self) -> Lens:
        (width, height), diagonal_px = self.size_px, float(np.hypot(*self.size_px))
        focal_px = self.equivalent_mm / FILM_DIAGONAL_MM * diagonal_px
        return Lens(
            width_px=width,
            height_px=height,
            focal_px=(focal_px, focal_px),
            centre_px=((width - 1) / 2, (height - 1) / 2),
            distortion=(self.bowing * (2 * focal_px / diagonal_px) ** 2, 0, 0, 0),
        )

    def photograph(self, scene: Scene, view: View, laid: LaidCard | None = None, seed: int = 0) -> bytes:
        """A JPEG with its focal length in its EXIF. The view must have this phone's lens."""
        (width, height), renderer = self.size_px, Renderer(scene, view)
        windows = [(0, top, width, min(ROWS_AT_ONCE, height - top)) for top in range(0, height, ROWS_AT_ONCE)]
        light = np.concatenate([renderer.render(window)[DAYLIGHT] for window in windows])
        if laid:
            _lay(laid, view, light)
        exif = Image.Exif()
        exif.get_ifd(IFD.Exif)[Tag.FocalLengthIn35mmFilm] = round(self.equivalent_mm)
        picture = Image.fromarray(self._finished(self._sensed(light, np.random.default_rng(seed))))
        picture.save(jpeg := BytesIO(), "JPEG", quality=self.quality, exif=exif)
        return jpeg.getvalue()

    def _sensed(self, light: Floats, random: np.random.Generator) -> Floats:
        light = cv2.GaussianBlur(light, (0, 0), self.blur_px) * (MIDDLE_GREY / light.mean())
        mosaic = light[..., 1].copy()
        mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
        mosaic += np.sqrt(mosaic.clip(0) / FULL_WELL) * random.standard_normal(mosaic.shape, np.float32)
        counts = (mosaic.clip(0, 1) * srgb.WHITE).astype(np.uint16)
        return np.asarray(cv2.cvtColor(counts, cv2.COLOR_BayerRGGB2RGB_EA) / np.float32(srgb.WHITE))

    def _finished(self, light: Floats) -> U8:
        tones = srgb.encode(light).astype(np.float32)
        tones += self.contrast * (tones**2 * (3 - 2 * tones) - tones)
        grey = srgb.grey(tones)
        tones += self.sharpening * (grey - cv2.GaussianBlur(grey, (0, 0), self.sharpening_px))[..., None]
        return np.asarray((255 * tones).round().clip(0, 255), np.uint8)


def _lay(laid: LaidCard, view: View, light: Floats) -> None:
    card, sight = laid.card, view.sight((0, 0, light.shape[1], light.shape[0]))
    # Each pixel's ray, which would have met the surface there, meets the card's own plane a little sooner or later.
    camera_mm = view.camera_mm + np.r_[np.subtract(view.shift_mm, laid.middle_mm), 0]
    rays = np.dstack([*(sight.surface_mm - np.reshape(laid.middle_mm, (2, 1, 1))), 0 * light[..., 0]]) - camera_mm
    axes = cv2.Rodrigues(np.radians([*laid.lift_deg, 0]))[0] @ cv2.Rodrigues(np.radians([0, 0, laid.turn_deg]))[0]
    hits_mm = camera_mm - rays * ((camera_mm @ axes[:, 2]) / (rays @ axes[:, 2]))[..., None]
    x_mm, y_mm = np.moveaxis(hits_mm @ axes[:, :2] / laid.printed_at + np.divide(card.size_mm, 2), -1, 0)

    inside_mm = np.minimum(np.minimum(x_mm, card.size_mm[0] - x_mm), np.minimum(y_mm, card.size_mm[1] - y_mm))
    shadow = (inside_mm > -0.5) & (inside_mm <= 0)  # Paper never lies quite flat at its edge.
    light[shadow] *= 0.5
    on_paper = inside_mm > 0
    light[on_paper] = (PAPER - (PAPER - INK) * ink_of(card, x_mm[on_paper], y_mm[on_paper], sight.pixel_mm))[:, None]
