"""A quick look through the camera, to aim and to focus."""

from base64 import b64encode

import cv2

from rig.calibrate.live_rig import LiveRig
from rig.calibrate.sharpness import sharpness
from rig.core.documents import Data
from rig.imaging.files import encode_picture

WIDTH_PX = 900
WELL_EXPOSED = 100, 165
"""The range of mean grey in which the last metering still holds."""
CLIPPED_GREY = 250


class Preview(Data):
    picture: str
    """A JPEG as a data URL."""
    sharpness: float
    """Higher is sharper. It compares views of one surface."""
    brightness: float
    clipped: float


class Previewer:
    def __init__(self) -> None:
        self._e50_us = 0.0

    def look(self, rig: LiveRig) -> Preview:
        """One frame under all lamps. They are off again when it returns, so a forgotten preview lights nothing."""
        rig.e50_us = self._e50_us or rig.meter()
        grey = rig.look()
        zoom = min(1, WIDTH_PX / grey.shape[1])
        small = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        darkest, brightest = WELL_EXPOSED
        self._e50_us = rig.e50_us if darkest < small.mean() < brightest else 0
        return Preview(
            picture="data:image/jpeg;base64," + b64encode(encode_picture(small, ".jpg")).decode(),
            sharpness=sharpness(grey)[0],
            brightness=small.mean() / 255,
            clipped=(small > CLIPPED_GREY).mean(),
        )
