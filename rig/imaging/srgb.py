"""Between sRGB, which files and screens use, and linear light, in which we measure."""

from functools import cache

import cv2
import numpy as np

from rig.core.arrays import U8, U16, Array, Floats

WHITE = 65535


def decode(encoded: Floats) -> Floats:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def encode(linear: Floats) -> Floats:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


@cache
def _decoding(levels: int) -> U16:
    return np.round(decode(np.linspace(0, 1, levels)) * WHITE).astype(np.uint16)


@cache
def _encoding() -> U8:
    return np.round(encode(np.linspace(0, 1, WHITE + 1)) * 255).astype(np.uint8)


def to_linear(encoded: Array) -> U16:
    """8- or 16-bit sRGB as 16-bit linear light."""
    if encoded.dtype == np.uint8:
        return cv2.LUT(encoded.reshape(len(encoded), -1), _decoding(256)).reshape(encoded.shape)
    return _decoding(WHITE + 1)[encoded]


def to_srgb(linear: U16) -> U8:
    return _encoding()[linear]


def grey(image: Array) -> Array:
    """BT.601 grey of an RGB image. A grey one passes through."""
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
