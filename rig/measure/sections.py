"""A line's cross-section at each of its points, read in the copy of the frame in which it fits."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.special import expit, log_softmax

from rig.core import polylines
from rig.core.arrays import Floats, Mask, Points
from rig.measure import section_model
from rig.measure.deblur import read_deblurred
from rig.measure.profiles import STATION_PX, normals_of, places_across, sample
from rig.measure.scales import FACTOR, SHRINKS, Scales, shrunk_points
from rig.measure.section_model import CENTRE_UNIT_PX, OFFSETS_PX, WIDEST_PX, Output, Shape, Stretches
from rig.measure.worn import wear_px

Blur = Callable[[Points], Floats]
"""The optical blur at points, in pixels. NaN where it is not known."""

HOP_STATIONS = 8
"""A stretch is two hops long: 32 px, which evens out the grain."""
SHRUNK_HOP_STATIONS = 3
"""A smaller copy has less grain left, and a wide crack changes within a few of its widths."""
MAYBE_TOO_WIDE = 0.25
WIDE_SHARE = 0.2
"""Of a line. With so much of it too wide, it follows something wide."""
PLAIN_GAP, PLAIN_TONE, DIMMEST_SHADE = 0.8, 0.6, 0.05
"""The chance of a gap, and its light against its flanks, for a crack in shade; and that shade against the surface."""
SMALLEST_SHRUNK_PX = 0.6 * WIDEST_PX / FACTOR
"""What the smaller copy shows must be about too wide for the larger, or the larger is the better witness."""
LAPLACE_95 = 3.0
"""A 95% half-interval, in units of a Laplace scale."""
RAGGED_LIPS_SHARE = 0.05
"""Of a width. The network learned from sections that do not change along their line, and real lips do."""
WEAR_DOUBT = 1.3
"""Of what is taken off for worn lips. Clean lips have none, and that must lie well within the uncertainty."""
NOISE_95 = 2 / 0.7
"""A fine gap's width is the light that it lacks, and it lacks about 0.7 of it. Two standard errors hold 95%."""
BLURRED_SPAN_PX = 6
"""Beside a gap's own width, over which that light and its noise are gathered."""
HIDDEN_STEP_SHARE = 0.4
"""Of a width. A lower step casts its shadow into the gap, where it cannot be seen."""
CROSSED_WEIGHT = 1e-3
"""Of a point where another line crosses, within its stretch."""


@dataclass(frozen=True)
class Sections:
    """A value for each point of a line, in the pixels of the whole frame. Uncertainties are 95% half-intervals."""

    log_chances: Floats
    """Points x shapes."""
    too_wide: Floats
    """The chance that it did not fit in its profile."""
    widths_px: Floats
    width_uncertainties_px: Floats
    steps_px: Floats
    """Positive where the lip that the normal points to is the higher."""
    step_uncertainties_px: Floats
    offsets_px: Floats
    """From the point to the section's middle."""
    tones: Floats
    """Of its middle against the surface, under the lamp that lights it least."""
    stretches_px: Floats
    """How long a stretch of the line each value rests on."""

    def where(self, chosen: Mask, other: "Sections") -> "Sections":
        """`other` at the chosen points, and these at the rest."""
        pairs = ((getattr(other, each.name), getattr(self, each.name)) for each in fields(self))
        return Sections(*(np.where(chosen, theirs.T, ours.T).T for theirs, ours in pairs))


def sections_along(scales: Scales, points: Points, clear: Mask, blur: Blur, shrunk: int = 1) -> Sections:
    """`points` are `STATION_PX` apart. `clear` marks those that no other line comes near."""
    fine = _read(scales, points, clear, blur, shrunk)
    # A profile that is dark and shows nothing lies wholly on the even floor of something wider.
    is_floor = (fine.log_chances.argmax(axis=1) == Shape.NOTHING) & (fine.tones < PLAIN_TONE)
    doubtful = (fine.too_wide > MAYBE_TOO_WIDE) | is_floor
    coarser = shrunk * FACTOR
    if coarser not in SHRINKS or not doubtful.any() or min(scales.stack.planes.shape[1:]) < WIDEST_PX * shrunk:
        return fine
    # A crack in deep shade is no part of that shade, if it is plainly a gap against its own dim flanks.
    shaded = _read(scales, points, clear, blur, shrunk, against_flanks=True)
    is_own = (shaded.too_wide < MAYBE_TOO_WIDE) & (shaded.log_chances[:, Shape.GAP] > np.log(PLAIN_GAP))
    if (is_own & (shaded.tones < PLAIN_TONE))[doubtful].mean() > 1 / 2:
        return fine.where(doubtful, shaded)
    coarse = sections_along(scales, points, clear, blur, coarser)
    is_large = coarse.widths_px + abs(coarse.steps_px) > SMALLEST_SHRUNK_PX * coarser
    shapes = coarse.log_chances.argmax(axis=1)
    is_there = np.where(fine.too_wide > 1 / 2, shapes != Shape.NOTHING, shapes == Shape.GAP)
    is_wide = doubtful & is_large & is_there
    if is_wide.mean() > WIDE_SHARE:  # Where the rest shows no gap of its own, it is the wide one's level floor.
        is_sunken = np.isin(shapes, (Shape.GAP, Shape.GROOVE))
        is_wide |= is_large & is_sunken & (fine.log_chances.argmax(axis=1) != Shape.GAP)
    chosen = fine.where(is_wide, coarse)
    # Where only a step's shadow was too wide, the gap at its foot is still best read at full size.
    foot = replace(fine, steps_px=chosen.steps_px, step_uncertainties_px=chosen.step_uncertainties_px)
    is_centred = abs(chosen.offsets_px) < SMALLEST_SHRUNK_PX * shrunk * 2
    is_foot = (chosen.widths_px < SMALLEST_SHRUNK_PX * coarser) & is_centred
    return chosen.where(is_foot, replace(foot, too_wide=chosen.too_wide))


def _read(
    scales: Scales, points: Points, clear: Mask, blur: Blur, shrunk: int, against_flanks: bool = False
) -> Sections:
    """`against_flanks` takes the flanks for the sound surface, however dim they are."""
    stack, planes = scales.stack, scales.planes(shrunk)
    stations = np.linspace(0, len(points) - 1, max(2, len(points) // shrunk)).round().astype(int)
    line = points[stations] if shrunk == 1 else polylines.smooth(points, shrunk)[stations]
    normals = normals_of(line, 2)
    places = places_across(shrunk_points(line, shrunk), normals, OFFSETS_PX)
    xs, ys = places
    seen = (xs >= -0.5) & (xs <= planes.shape[2] - 0.5) & (ys >= -0.5) & (ys <= planes.shape[1] - 0.5)
    weights = seen * np.where(clear[stations], 1, CROSSED_WEIGHT).astype(np.float32)[:, None]

    hops = max(2, round(len(line) / (HOP_STATIONS if shrunk == 1 else SHRUNK_HOP_STATIONS)))
    starts = np.arange(hops) * len(line) // hops

    def totals(values: Floats) -> Floats:
        by_hop = np.add.reduceat(values, starts, axis=-2)
        return np.asarray(by_hop[..., 1:, :] + by_hop[..., :-1, :])

    middles = line[starts[1:]]
    surface = scales.surface_at(middles)
    light = totals(sample(planes, places) * weights) / surface[..., None]
    # What lies outside the frame is taken for sound surface.
    light = (light + CROSSED_WEIGHT**2) / (totals(weights) + CROSSED_WEIGHT**2)
    if against_flanks:
        light /= np.median(light, axis=-1, keepdims=True).clip(DIMMEST_SHADE)
    across = totals(normals) / np.hypot(*totals(normals).T).clip(1e-9)[:, None]
    axes = np.stack([across, across[:, ::-1] * (1, -1)], -1)
    lamps = np.einsum("lsi,sij->slj", stack.viewpoint.lamp_slopes(middles), axes)
    camera = (stack.viewpoint.camera_slopes(middles) * across).sum(-1)
    if stack.is_photo:
        light, lamps, camera = light.repeat(4, axis=0), np.zeros_like(lamps), np.zeros_like(camera)
    stretches = Stretches(light.swapaxes(0, 1), lamps, camera, blur(middles) / shrunk)
    stretch_px = 2 * STATION_PX * len(points) / hops
    acuity = stack.acuity if shrunk == 1 else None  # In a smaller copy, neither the lens nor the noise shows.
    noise = np.sqrt(acuity.noise_at(middles, surface) / stretch_px) if acuity else np.zeros(len(middles))
    if acuity and acuity.blur:
        outputs = read_deblurred(stretches, acuity.blur_px_at(middles), acuity.blur.halo, noise)
    else:
        outputs = section_model.read(stretches)

    widths_px, steps_px = np.exp(outputs[:, Output.LOG_WIDTH]), np.sinh(outputs[:, Output.STEP])
    width_uncertainties_px = widths_px * LAPLACE_95 * np.exp(outputs[:, Output.WIDTH_ERROR])
    noise_px = NOISE_95 * noise * np.sqrt(widths_px + BLURRED_SPAN_PX)
    width_uncertainties_px = np.linalg.norm([width_uncertainties_px, RAGGED_LIPS_SHARE * widths_px, noise_px], axis=0)
    step_uncertainties_px = np.hypot(1, steps_px) * LAPLACE_95 * np.exp(outputs[:, Output.STEP_ERROR])
    centres_px = CENTRE_UNIT_PX * outputs[:, Output.CENTRE]
    if stack.is_photo and shrunk == 1:
        worn_px = wear_px(light[0], centres_px, widths_px)
        widths_px, width_uncertainties_px = widths_px - worn_px, np.hypot(width_uncertainties_px, WEAR_DOUBT * worn_px)
    middle = np.searchsorted(OFFSETS_PX[:-1], centres_px)

    def at_points(values: Floats) -> Floats:
        return np.interp(np.arange(len(points)), stations[starts[1:]], values)

    return Sections(
        log_chances=log_softmax(np.column_stack([at_points(outputs[:, shape]) for shape in Shape]), axis=1),
        too_wide=expit(at_points(outputs[:, Output.TOO_WIDE])),
        widths_px=shrunk * at_points(widths_px),
        width_uncertainties_px=shrunk * at_points(width_uncertainties_px),
        steps_px=shrunk * at_points(steps_px),
        step_uncertainties_px=shrunk * at_points(np.maximum(step_uncertainties_px, HIDDEN_STEP_SHARE * widths_px)),
        offsets_px=shrunk * at_points(centres_px),
        tones=at_points(light[:, np.arange(len(middle)), middle].min(axis=0)),
        stretches_px=np.full(len(points), stretch_px),
    )
