"""From the colours that a file says it holds, to sRGB. A width rests on the curve, and rust on the primaries."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rig.core.arrays import Array, Floats
from rig.core.cores import bands, spread
from rig.imaging import srgb

Space = Literal["rgb", "cmyk", "lab"]
"""Grey counts as RGB."""
CHANNELS = {"rgb": 3, "cmyk": 4, "lab": 3}

_D65 = 0.3127, 0.3290, 1
_SRGB = 0.64, 0.33, 1, 0.30, 0.60, 1, 0.15, 0.06, 1
_BT2020 = 0.708, 0.292, 1, 0.170, 0.797, 1, 0.131, 0.046, 1
_DISPLAY_P3 = 0.68, 0.32, 1, 0.265, 0.69, 1, 0.15, 0.06, 1
_PQ_WHITE_NITS = 406
"""A stop above the white of a sheet of paper in HDR (ITU-R BT.2408), so that sunlit concrete is not clipped."""
_CURVE_POINTS = 4096


class BadProfileError(Exception):
    """It is damaged, or is for another space."""


@dataclass(frozen=True)
class Colours:
    space: Space = "rgb"
    profile: bytes | None = None
    """ICC. With none, RGB is sRGB."""


def _from_bt709(signal: Floats) -> Floats:
    return np.where(signal < 0.081, signal / 4.5, ((signal + 0.099) / 1.099) ** (1 / 0.45))


def _from_pq(signal: Floats) -> Floats:
    root = signal ** (1 / 78.84375)
    nits = 10_000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    return np.asarray((nits / _PQ_WHITE_NITS).clip(0, 1))


def _from_hlg(signal: Floats) -> Floats:
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)


# By their numbers in ITU-T H.273. Any other is taken for sRGB's.
_PRIMARIES = {9: _BT2020, 12: _DISPLAY_P3}
_CURVES: dict[int, Callable[[Floats], Floats]] = {
    **dict.fromkeys((1, 6, 14, 15), _from_bt709),
    8: lambda signal: signal,
    16: _from_pq,
    18: _from_hlg,
}


def profile_of_codes(primaries: int | None, transfer: int | None) -> bytes | None:
    """For a HEIF that states its colours as video does."""
    if primaries not in _PRIMARIES and transfer not in _CURVES:
        return None
    return _profile(_PRIMARIES.get(primaries or 0, _SRGB), _CURVES.get(transfer or 0, srgb.decode))


def profile_of_gamma(gamma: float | None) -> bytes | None:
    """For a PNG. Programs write 1/2.2 when they mean sRGB."""
    if not gamma or not 0.1 < gamma < 10 or math.isclose(gamma, 1 / 2.2, rel_tol=0.02):
        return None
    return _profile(_SRGB, lambda signal: signal ** (1 / gamma))


def _profile(primaries: tuple[float, ...], curve: Callable[[Floats], Floats]) -> bytes:
    import imagecodecs

    light = curve(np.linspace(0, 1, _CURVE_POINTS)).astype(np.float32)
    return imagecodecs.cms_profile("rgb", whitepoint=_D65, primaries=primaries, transferfunction=light)


def as_srgb(pixels: Array, colours: Colours) -> Array:
    """At the depth that they have."""
    if colours == Colours():
        return pixels
    import imagecodecs

    try:
        if colours.space == "lab":
            return _transformed(pixels, imagecodecs.cms_profile("lab4"), "lab")
        if colours.profile is None:
            return _without_inks(pixels)
        if colours.space == "cmyk":
            return _transformed(pixels, colours.profile, "cmyk")
        return _by_profile(pixels, colours.profile)
    except imagecodecs.CmsError as error:
        raise BadProfileError from error


def _by_profile(pixels: Array, profile: bytes) -> Array:
    levels = np.arange(np.iinfo(pixels.dtype).max + 1, dtype=pixels.dtype)[None]
    if profile[16:20] == b"GRAY":  # Where its header names its space.
        return np.asarray(_transformed(levels, profile, "gray")[0, :, 1][pixels])
    if pixels.shape[2:] != (3,):
        return np.asarray(_transformed(np.dstack([levels] * 3), profile, "rgb")[0, :, 1][pixels])
    return pixels if _is_srgb(profile) else _transformed(pixels, profile, "rgb")


def _is_srgb(profile: bytes) -> bool:
    """Its many versions differ by a level at most."""
    samples = np.stack(np.meshgrid(*[np.arange(0, 256, 17, dtype=np.uint8)] * 3), -1).reshape(1, -1, 3)
    return bool(abs(_transformed(samples, profile, "rgb").astype(int) - samples).max() <= 1)


def _transformed(pixels: Array, profile: bytes, space: str) -> Array:
    import imagecodecs

    target, result = imagecodecs.cms_profile("srgb"), np.empty((*pixels.shape[:2], 3), pixels.dtype)
    # Little CMS would speed 16 bits up with a coarse table.
    flags = imagecodecs.CMS.FLAGS.NOOPTIMIZE if pixels.itemsize > 1 else 0
    intent = imagecodecs.CMS.INTENT.RELATIVE_COLORIMETRIC

    def transform(rows: slice) -> None:
        result[rows] = imagecodecs.cms_transform(
            pixels[rows], profile, target, colorspace=space, outcolorspace="rgb", intent=intent, flags=flags
        )

    spread(transform, bands(len(pixels)))
    return result


def _without_inks(cmyk: Array) -> Array:
    """With no profile, each ink takes away its share of white."""
    paper = ~cmyk
    return np.asarray((paper[..., :3] * paper[..., 3:].astype(np.uint32) // np.iinfo(cmyk.dtype).max), cmyk.dtype)
