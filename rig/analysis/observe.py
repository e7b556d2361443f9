"""From a developed stack to all that can be seen in it. Pixels end here."""

from importlib.metadata import version

import numpy as np

from rig.analysis.coverage import coverage_of
from rig.analysis.lines import find_lines, sure_tiles, tiles_on
from rig.core import polylines
from rig.core.arrays import Mask
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.core.observations import Flag, LookAlike, MeasuredCrack, MeasuredSpall, Observations, Unexplained
from rig.core.progress import Report, ignore
from rig.core.stack import Stack
from rig.detect.classify import Tiles, classify
from rig.detect.encoding import CLASSES, TILE_PX, encode
from rig.detect.models import Models
from rig.detect.scout import scout
from rig.measure.cracks import measure_cracks
from rig.measure.spalls import find_hollows
from rig.trace.darkness import darkness_of
from rig.trace.lines import trace_alone

SOFTWARE = version("concrete-rig")


def observe(stack: Stack, models: Models, classifier: Kind | None = None, report: Report = ignore) -> Observations:
    """Unless told otherwise, MCNet classifies a stack and FusedNet a photo."""
    if stack.is_photo and classifier is Kind.MCNET:
        raise InputError("MCNet needs five lights, and this is one photo. Leave the model out, or choose fusednet.")
    if stack.fault:
        return _observations(stack)

    report("detect")
    pointer = models[Kind.SCOUT]
    judge = models[classifier or (Kind.FUSEDNET if stack.is_photo else Kind.MCNET)]
    maps = scout(pointer, encode(Kind.SCOUT, stack.planes))
    tiles = classify(judge, stack, maps)
    report("trace")
    lines = find_lines(maps[0], tiles)
    report("measure")
    cracks, hollows = measure_cracks(stack, lines), find_hollows(stack)
    spalls = [hollow for hollow in hollows if isinstance(hollow, MeasuredSpall)]
    look_alikes = [hollow for hollow in hollows if isinstance(hollow, LookAlike)]
    unexplained = [hollow for hollow in hollows if isinstance(hollow, Unexplained)]
    used = {model.manifest.kind.value: model.manifest.sha256 for model in (pointer, judge)}
    flags = _flags(tiles, cracks, spalls)
    unexplained += [_suspect(flag) for flag in flags if not flag.confirmed]
    return _observations(
        stack, cracks=cracks, spalls=spalls, look_alikes=look_alikes, flags=flags, unexplained=unexplained, models=used
    )


def observe_by_tracing(stack: Stack) -> Observations:
    """Path voting with no model. A stack is traced in the darkest of its lights."""
    if stack.fault:
        return _observations(stack)
    darkest = encode(Kind.SCOUT, stack.planes)[..., 0].astype(np.float32)
    return _observations(stack, cracks=measure_cracks(stack, trace_alone(darkness_of(darkest))))


def observe_range(stack: Stack) -> Observations:
    """Path voting on a stack from `open_range`. How dark a crack is there tells its depth, not its width."""
    lines = trace_alone(darkness_of(stack.planes[0] / np.float32(257)))
    unknown = dict.fromkeys(["width_px", "width_mm", "max_width_mm", "max_width_at", "width_uncertainty_mm"])
    cracks = [
        crack.model_copy(update=unknown | {"widths_px": (), "relief": True}) for crack in measure_cracks(stack, lines)
    ]
    return _observations(stack, cracks=cracks)


def _observations(stack: Stack, **found: object) -> Observations:
    frame = {"width_px": stack.width_px, "height_px": stack.height_px, "mm_per_px": stack.mm_per_px}
    coverage = coverage_of(stack)
    seen = {
        "fault": stack.fault,
        "coverage": coverage.share,
        "detection_limit_mm": coverage.detection_limit_mm,
        "blind_spots": coverage.blind_spots,
    }
    return Observations.model_validate(
        {**frame, **seen, "simulated": stack.simulated, "software": SOFTWARE, "notes": stack.notes, **found}
    )


def _tiles_over(spall: MeasuredSpall, tiles: Tiles) -> Mask:
    outline = np.array(spall.outline)
    return np.asarray(
        ((tiles.corners + TILE_PX + 32 > outline.min(axis=0)) & (tiles.corners - 32 < outline.max(axis=0))).all(axis=1)
    )


def _flags(tiles: Tiles, cracks: list[MeasuredCrack], spalls: list[MeasuredSpall]) -> list[Flag]:
    explained = np.zeros(len(tiles.corners), bool)
    for crack in cracks:
        explained |= tiles_on(polylines.resample(np.array(crack.points), 2), tiles, 16)
    for spall in spalls:
        explained |= _tiles_over(spall, tiles)
    return [
        Flag(
            box=(*tiles.corners[tile].tolist(), TILE_PX, TILE_PX),
            label=CLASSES[tiles.chances[tile, :-1].argmax()],
            probability=round(float(tiles.defect[tile]), 3),
            confirmed=bool(explained[tile]),
        )
        for tile in np.flatnonzero(np.where(explained, tiles.defect >= 0.5, sure_tiles(tiles)))
    ]


def _suspect(flag: Flag) -> Unexplained:
    left, top, width, height = flag.box
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (width - 1, height - 1) + (left, top)
    reason = "The model suspects a defect that could not be measured."
    return Unexplained(kind="suspect", outline=polylines.as_points(corners), reason=reason)
