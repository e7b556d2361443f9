"""The optical blur across a frame, from how the surface's detail fades toward the finest scales.

Concrete's colour has grain at every scale, so where the finest is missing the lens took it. Relief may be smooth by
nature, as paint's is: it can show that a picture is sharp, but never that it is blurred.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from rig.core.acuity import Acuity
from rig.core.arrays import U16, Floats, Mask, Points
from rig.core.geometry import Viewpoint
from rig.imaging.contrast import shrink
from rig.imaging.patches import Patches, sample_patches

PATCH_PX = 64
MOST_PATCHES = 96
SCALES_PX = np.array([0.7, 1.4, 2.8, 5.6])
SCATTER = np.array([0.1, 0.08, 0.13, 0.25])
"""Of the logarithm of each scale's contrast in one patch: a patch holds few of the coarser grains."""
STEEPNESSES, STEEPNESS_SPREAD = np.linspace(0.9, 1.6, 8), 0.12
"""1 is a surface with the same contrast at all scales, and 1.5 is white noise. Concrete lies between."""
BLURS_PX = np.geomspace(0.4, 16, 60)
PLAIN = 0.007
"""With less contrast than this at the coarsest scale, a lack of finer detail says nothing."""
RELIEF_LEAK = 0.35
"""Up to this share of the relief's contrast may pass for colour, through gloss or a directed finish."""
SURELY_SHARP_PX = 2.0
"""A blur found to be less is believed on any evidence, since no blur can make detail."""
CODEC_NOISE = 0.0035
"""The contrast that eight bits and JPEG leave at every fine scale of a blank photo."""
SHARED_NOISE = 0.0015
"""The part of that which the frames of a stack may have in common."""
SHOWS = 4
"""Detail counts when its power is this many times what noise could leave."""
NOISE_WAVENUMBER = 2.2
"""Radians a pixel. Beyond it, a photo is taken to hold only noise."""
MOST_NOISE = 0.025
"""From pixel to pixel. What a photo has beyond this is grain as fine as noise, such as a sandy render's."""
PHOTO_NOISE_ERROR, STACK_NOISE_ERROR = 0.5, 0.1
"""What may be left of the noise's power, as a share of it, after it was taken out."""
DROWNING_NOISE, DROWNED_SHARE = 0.075, 0.6
"""From pixel to pixel. If noise so strong also makes up this share of the coarser detail, no surface is seen."""
MOTTLE_PX = 32
CLEARLY_SOFTER = 1.35
"""Against the lens's calibrated blur. A surface's own softness, and chance, add less than this to what it shows."""
DEVELOPING_PX = 0.7
"""Demosaicing and undistortion blur the noise by this much."""
MANY_BLANK, STEP_BACK = 0.1, 4
"""If this share of the patches show nothing at all, the frame is looked at again, so many times smaller."""


@dataclass(frozen=True)
class Focus:
    """For each cell of a coarse grid that divides the frame evenly."""

    blur_px: Floats
    """A standard deviation, or NaN. A surface's own softness adds to it, so it errs toward too much."""
    clutter: Floats
    """The contrast of grain, relief and noise together, at each of `SCALES_PX`."""
    drowned: Mask
    """Where there is strong noise and nothing else."""
    size_px: tuple[int, int]

    def cells_at(self, points_px: Points) -> tuple[Floats, Floats]:
        """The row and the column."""
        counts = np.array(self.blur_px.shape[::-1])
        cells = ((np.asarray(points_px) + 0.5) / self.size_px * counts).astype(int).clip(0, counts - 1)
        return cells[..., 1], cells[..., 0]

    def blur_px_at(self, points_px: Points, acuity: Acuity | None) -> Floats:
        """The lens's, where it was calibrated, unless the surface clearly shows more."""
        seen_px = self.blur_px[self.cells_at(points_px)]
        if acuity is None:
            return np.asarray(seen_px)
        lens_px = acuity.blur_px_at(points_px)
        return np.where(np.isnan(lens_px) | (seen_px > CLEARLY_SOFTER * lens_px), seen_px, lens_px)

    def clutter_at(self, points_px: Points, noise_at: Callable[[Points], Floats]) -> Floats:
        """The patches are few, so the noise that they hold gives way to each point's own.

        `noise_at` gives the variance of a pixel, against its level.
        """
        counts = np.array(self.blur_px.shape[::-1])
        patches_px = (np.indices(self.blur_px.shape)[::-1].transpose(1, 2, 0) + 0.5) / counts * self.size_px - 0.5
        bands = SCALES_PX**4 / (2 * np.pi * (SCALES_PX**2 + DEVELOPING_PX**2) ** 3)
        surface = (self.clutter**2 - _among_neighbours(noise_at(patches_px))[..., None] * bands).clip(0)
        return np.asarray(np.sqrt(surface[self.cells_at(points_px)] + noise_at(points_px)[..., None] * bands))


def focus_of(planes: U16, viewpoint: Viewpoint) -> Focus:
    """`planes` is one photo, or a stack."""
    size_px = planes.shape[2], planes.shape[1]
    patches = sample_patches(planes[:4], PATCH_PX, MOST_PATCHES)
    blur_px, clutter, blank, drowned = _read(patches, viewpoint.lamp_slopes(patches.centres_px))
    sharp = blur_px < SURELY_SHARP_PX
    blank &= cv2.dilate(sharp.astype(np.uint8), np.ones((3, 3), np.uint8)) == 0  # Paint, beside a sharp crack.
    if len(planes) == 1:  # A camera leaves noise even on paint. A photo with none was smoothed, cracks and all.
        blur_px[blank & (clutter[..., :2] < CODEC_NOISE).all(axis=-1)] = BLURS_PX[-1]
        drowned &= not (drowned.any() and _is_mottled(planes[0]))
    if blank.mean() > MANY_BLANK and min(size_px) >= STEP_BACK * PATCH_PX // 2:
        far = sample_patches(np.stack([shrink(plane, STEP_BACK) for plane in planes[:4]]), PATCH_PX, MOST_PATCHES)
        far_blur_px, far_clutter, _, far_drowned = _read(far, viewpoint.lamp_slopes(far.centres_px * STEP_BACK))
        cells = Focus(far_blur_px, far_clutter, far_drowned, size_px).cells_at(patches.centres_px)
        from_afar = _among_neighbours(far_blur_px)[cells]
        blur_px = np.where(blank & (from_afar > SURELY_SHARP_PX), STEP_BACK * from_afar, blur_px)
    blur_px = _among_neighbours(blur_px)
    blur_px = np.where(sharp, np.minimum(blur_px, SURELY_SHARP_PX), blur_px)
    return Focus(blur_px, _among_neighbours(clutter), drowned, size_px)


def _read(patches: Patches, slopes: Floats) -> tuple[Floats, Floats, Mask, Mask]:
    """For each patch: its blur, its clutter, whether it shows nothing at all, and whether only noise."""
    bands = np.stack([patches.band(scale) for scale in SCALES_PX], axis=1)
    powers = [patches.shared_power(light, light) for light in range(len(patches.spectra))]
    whole = np.mean([power @ bands for power in powers], axis=0)
    pixel_noise = bands.sum(axis=0) / len(patches.waves)  # The power at each scale, of white noise of variance 1.
    if len(powers) == 1:
        white = powers[0][..., patches.wavenumbers > NOISE_WAVENUMBER].mean(axis=-1, keepdims=True) * bands.sum(axis=0)
        noise = white.clip(max=MOST_NOISE**2 * pixel_noise).clip(CODEC_NOISE**2)
        colour, relief, error = whole - noise, np.zeros_like(whole), PHOTO_NOISE_ERROR * noise
    else:
        colour, relief = _colour_and_relief(patches, bands, slopes)
        white = whole - colour - relief
        error = STACK_NOISE_ERROR * abs(white) + SHARED_NOISE**2
    by_colour, by_relief = _fit(colour, error), _fit(relief, error)
    grained = colour[..., -1] > np.maximum(PLAIN**2, RELIEF_LEAK**2 * relief[..., -1])
    least = np.fmin(by_colour, by_relief)
    blur_px = np.where(grained | (least < SURELY_SHARP_PX), least, np.nan)
    blank = np.isnan(blur_px) & (relief[..., -1] < PLAIN**2)
    return blur_px, np.sqrt(whole), blank, _is_drowned(white / pixel_noise, whole / pixel_noise)


def _is_drowned(noise: Floats, whole: Floats) -> Mask:
    """Each is given at every scale as the variance of the white noise that would have its power."""
    strong = _among_neighbours(noise[..., 0]) > DROWNING_NOISE**2
    share = noise[..., 0] / whole[..., 2:].mean(axis=-1).clip(CODEC_NOISE**2)
    return np.asarray(strong & (_among_neighbours(share) > DROWNED_SHARE))


def _is_mottled(plane: U16) -> bool:
    """A sandy render is just like noise from close to. But noise evens out over a distance, and a wall does not."""
    spread_of_means = shrink(plane, MOTTLE_PX).std()
    return bool(spread_of_means**2 > SHOWS * (cv2.meanStdDev(plane)[1].item() / MOTTLE_PX) ** 2)


def _colour_and_relief(patches: Patches, bands: Floats, slopes: Floats) -> tuple[Floats, Floats]:
    """Any two lamps see the same colour, and the same relief as far as they shine from the same side."""
    pairs = list(combinations(range(4), 2))
    shared = np.stack([patches.shared_power(*pair) @ bands for pair in pairs])
    alike = np.stack([(slopes[one] * slopes[other]).sum(-1, keepdims=True) for one, other in pairs])
    apart = alike - alike.mean(axis=0)
    per_slope = (apart * shared).sum(axis=0) / (apart**2).sum(axis=0)
    colour = shared.mean(axis=0) - per_slope * alike.mean(axis=0)
    return colour, per_slope * (slopes**2).sum(-1, keepdims=True).mean(axis=0)


def _fit(power: Floats, error: Floats) -> Floats:
    """The blur b for which contrast goes as s^2 / (s^2 + b^2)^steepness over the scales s. NaN if nothing shows."""
    blurs_px, steepnesses = (each.ravel() for each in np.meshgrid(BLURS_PX, STEEPNESSES))
    scales_px = SCALES_PX[:, None]
    shapes = (scales_px**2 / (scales_px**2 + blurs_px**2) ** steepnesses) ** 2
    weights = 1 / ((2 * SCATTER * power) ** 2 + error**2)
    # By least squares, with any contrast that is not negative.
    explained = ((weights * power) @ shapes).clip(0) ** 2 / (weights @ shapes**2)
    best = (explained - ((steepnesses - STEEPNESSES.mean()) / STEEPNESS_SPREAD) ** 2).argmax(axis=-1)
    return np.where((power > SHOWS * error).any(axis=-1), blurs_px[best], np.nan)


def _among_neighbours(cells: Floats) -> Floats:
    """The median of each cell and the eight around it. NaN where most of them are."""
    padded = np.pad(cells, [(1, 1), (1, 1)] + [(0, 0)] * (cells.ndim - 2), mode="edge")
    around = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(0, 1)).reshape(*cells.shape, 9)
    known = np.isfinite(around).sum(axis=-1, keepdims=True)
    median = np.take_along_axis(np.sort(around, axis=-1), (known - 1).clip(0) // 2, axis=-1)
    return np.where(known > 3, median, np.nan)[..., 0]
