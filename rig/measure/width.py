"""A line's width from its profiles, to a fraction of a pixel, and whether it is a groove at all."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter, uniform_filter1d

from rig.core.arrays import Floats, Mask
from rig.core.geometry import Viewpoint
from rig.measure.profiles import Profiles, half_depth_width_px

OPEN_DARKNESS = 0.96
"""Of a crack's floor when it is too narrow to be seen: a few percent of the light comes back out."""
WALL_TONE = 0.25
"""Of a crack's wall, against the surface. It is assumed, so the whole correction is also uncertainty."""
BLUR_PX = 2.9
"""The half-depth width of the finest line under a lens that is just about in focus."""
CHIP_STATIONS = 41
"""About 8 mm at the rig's scale. A bughole or a chip is shorter than half of this."""


class Section(Enum):
    GROOVE = auto()
    FLAT = auto()
    RIDGE = auto()
    """Or a step: dark under one lamp and bright under the one that faces it."""
    UNKNOWN = auto()


@dataclass(frozen=True)
class Width:
    along_px: Floats
    """At each point of the profiles, leaving out bugholes and chips."""
    median_px: float
    uncertainty_px: float
    """A 95% half-interval of the median."""
    section: Section


def width_of(profiles: Profiles, clear: Mask, view: Viewpoint) -> Width:
    """`clear` marks the points whose profiles meet no other line and no edge of the frame."""
    if clear.sum() < 5:
        clear = np.ones_like(clear)
    deficits = profiles.deficits[:4, clear]
    if len(deficits) == 1:
        widths, section, fixed_px, share = _in_daylight(deficits[0], profiles), Section.UNKNOWN, 0.55, 0.2
    else:
        glare = _wall_glare(profiles, view)[clear]
        widths, section, share = _under_lamps(deficits / (1 - glare[:, None]).astype(np.float32), profiles)
        fixed_px, share = 0.15, float(np.hypot(share, np.median(glare)))
    stretch = view.stretch(profiles.points[clear], profiles.normals[clear])[1]
    # Where the surface turns away, a pixel covers more of it, and how much more is itself less sure.
    turned = float(np.median(stretch))
    widths, fixed_px, share = widths * stretch, fixed_px * turned, float(np.hypot(share, 0.25 * (turned - 1)))
    # Neighbouring profiles cross the same grains of sand, so only about one in five is independent.
    spread_px = 1.48 * np.median(abs(widths - np.median(widths)))
    chance_px = 2.5 * spread_px / np.sqrt(max(1, len(widths) / 5))
    median_px = max(float(np.median(widths)), 0)
    steady = median_filter(widths, min(CHIP_STATIONS, len(widths)), mode="reflect")
    along = np.interp(np.arange(len(clear)), np.flatnonzero(clear), steady).clip(0)
    return Width(along, median_px, float(np.linalg.norm([fixed_px, share * median_px, chance_px])), section)


def _in_daylight(deficits: Floats, profiles: Profiles) -> Floats:
    """The rectangle of equal area, below a level two thirds of the way from the dip to the surface.

    Above that level lie the worn edges of a real crack and the halo of a camera's sharpening.
    """
    core = gaussian_filter1d(deficits, 1, axis=0)[:, abs(profiles.offsets_px) <= profiles.core_px]
    level = 0.32 * core.max(axis=1, keepdims=True).clip(0, 1)
    widths: Floats = (core - level).clip(0).sum(axis=1) * profiles.step_px / (1 - level[:, 0])
    return widths


def _under_lamps(deficits: Floats, profiles: Profiles) -> tuple[Floats, Section, float]:
    """A lamp's shadow hugs the near wall and leaves a strip along the far one lit, most of all on a floor
    of dust. So each lamp reads too narrow, but their shadows together span the crack.
    """
    offsets = profiles.offsets_px
    core = (abs(offsets) <= profiles.core_px) * profiles.step_px
    areas = deficits @ core  # The width of a black line that would take as much light. Blur leaves it alone.
    signed = uniform_filter1d(areas, CHIP_STATIONS, axis=1)
    steady = signed.clip(0.05)
    middles = uniform_filter1d(deficits @ (core * offsets), CHIP_STATIONS, axis=1) / steady
    darkest = steady.max(axis=0)
    weights = np.exp((steady - darkest) / (0.03 * darkest + 0.03))
    weights /= weights.sum(axis=0)

    typical = np.median((weights[..., None] * deficits).sum(axis=0), axis=0)
    breadth_px, peak = half_depth_width_px(typical, offsets), float(typical.max())
    resolved = float(np.clip((breadth_px - 4) / 2, 0, 1))
    darkness = max(0.15, resolved * min(peak, 1) + (1 - resolved) * OPEN_DARKNESS)

    # A faint shadow's middle is mostly noise, and such a lamp lights the crack from end to end anyway.
    counted = steady > 0.6 * darkest
    near, far = (np.where(counted, side * middles + steady / darkness / 2, -np.inf).max(axis=0) for side in (-1, 1))
    lit_strip = ((near + far) * darkness / (weights * steady).sum(axis=0)).clip(1, 1.7)
    lit_strip = 1 + (lit_strip - 1) * darkest**2 / (darkest**2 + 1)
    widths = gaussian_filter1d((weights * areas).sum(axis=0), 1.5) * lit_strip / darkness
    share = 0.13 - 0.08 * resolved + 0.3 * float(np.median(lit_strip) - 1)
    return widths, _section(steady, signed, middles, breadth_px, peak), share


def _wall_glare(profiles: Profiles, view: Viewpoint) -> Floats:
    """Off the axis the camera sees one wall. Toward the corners every lamp lights it, and no shadow is whole."""
    lamps, camera = (
        (slopes(profiles.points) * profiles.normals).sum(-1) for slopes in (view.lamp_slopes, view.camera_slopes)
    )
    glare: Floats = WALL_TONE * (lamps * np.sign(camera)).clip(0, np.minimum(abs(camera), 1)).min(axis=0)
    return glare


def _section(steady: Floats, signed: Floats, middles: Floats, breadth_px: float, peak: float) -> Section:
    area_px = float(np.median(steady.max(axis=0)))
    if np.median(signed.mean(axis=0)) < 0.25 * area_px:
        return Section.RIDGE
    # Opposite lamps are paired, since the slopes of the grain brighten one as much as they dim the other.
    sideways = np.median(abs(signed[0] + signed[2] - signed[1] - signed[3])) / (2 * area_px)
    shift_px = np.median(np.hypot(middles[0] - middles[2], middles[1] - middles[3]))
    # A deep hairline looks the same under every lamp too, but it is as black as its breadth allows.
    sharp_px = max(breadth_px**4 - BLUR_PX**4, 0) ** 0.25
    grey = peak < 0.86 and area_px < 0.85 * sharp_px
    return Section.FLAT if grey and sideways < 0.015 and shift_px < 0.2 else Section.GROOVE
