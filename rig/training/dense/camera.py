"""What phones and drones do to a picture."""

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import U8
from rig.training.painting.brushes import mottle
from rig.training.painting.look_alikes import toned


def as_photographed(picture: U8, random: Generator, true_colours: bool) -> U8:
    """With `true_colours` rust stays rusty, and the light is uneven, since nothing will take that out."""
    if true_colours and random.random() < 0.4:
        picture = toned(picture, np.exp(random.uniform(0, 0.2) * mottle(random, len(picture), len(picture))))
    grey = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    saturation = random.uniform(0.6, 1.4) if true_colours or random.random() < 0.85 else 0
    picture = cv2.addWeighted(picture, saturation, grey, 1 - saturation, 0)

    levels, haze = np.linspace(0, 1, 256)[:, None], max(0, random.uniform(-0.3, 0.2))
    gains = np.exp(random.uniform(-0.3, 0.1) + random.normal(0, 0.035, 3))
    curves = haze + (1 - haze) * gains * levels ** np.exp(random.uniform(-0.3, 0.3))
    picture = cv2.LUT(picture, np.round(255 * curves.clip(0, 1)).astype(np.uint8)[:, None])

    focus = random.random()
    if focus < 0.2:
        picture = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.4, 1.2))
    elif focus < 0.35:
        amount = random.uniform(0.3, 1.2)
        picture = cv2.addWeighted(picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), 1.2), -amount, 0)
    if random.random() < 0.15:
        noise = random.standard_normal(picture.shape[:2], np.float32) * random.uniform(0.5, 3)
        picture = cv2.add(picture, cv2.merge([noise] * 3), dtype=cv2.CV_8U)
    if random.random() < 0.35:
        packed = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, int(random.integers(50, 95))))[1]
        picture = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return picture
