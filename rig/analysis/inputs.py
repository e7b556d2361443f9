"""Whatever a user points at, developed into a stack."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rig.analysis.develop import develop
from rig.analysis.folders import Item, items_in
from rig.analysis.lamp_order import order_after
from rig.analysis.quality import vetted
from rig.analysis.scaling import with_cards, with_given
from rig.core.arrays import U8
from rig.core.calibration import Lens
from rig.core.cores import spread
from rig.core.errors import InputError
from rig.core.geometry import Geometry, Viewpoint
from rig.core.observations import BlindSpot
from rig.core.scale import NOT_GIVEN, GivenScale
from rig.core.shot import Encoding
from rig.core.stack import Stack, overview_shrink
from rig.imaging.contrast import shrink
from rig.imaging.files import MAX_PIXELS, MAX_STACK_PIXELS, Picture, read_pictures, read_range, upright
from rig.imaging.grid import FAINTEST, Grid
from rig.imaging.lens import sensor_places_px, undistort, undistort_shrunk
from rig.imaging.srgb import WHITE
from rig.imaging.tiff import StackNotes
from rig.store.folder import ScanFolder

USUAL_MM_PER_PX = 0.105
COARSER = 1, 2, 2.5, 3.2, 4, 5, 6, 7.5, 10
"""How much coarser than usual a stack with no scale may be found to be."""
SMALLEST_PX = 16


def open_input(
    path: Path, scale: GivenScale = NOT_GIVEN, lens: Lens | None = None, encoding: Encoding = "srgb"
) -> Stack:
    """A stored scan, a folder of five frames, a five-channel TIFF or one photo."""
    item, *others = items_in(path)
    if others:
        raise InputError(f"{path} holds {1 + len(others)} photos or stacks. Give one of them.")
    return open_item(item, scale, lens, encoding)


def open_item(
    item: Item, scale: GivenScale = NOT_GIVEN, lens: Lens | None = None, encoding: Encoding = "srgb"
) -> Stack:
    if item.is_stored_scan:
        return open_scan(ScanFolder(item.name), scale, lens)
    return open_files(item.files(), scale, lens, encoding)


def open_scan(folder: ScanFolder, scale: GivenScale = NOT_GIVEN, lens: Lens | None = None) -> Stack:
    """A scale that is given here stands above the scan's own."""
    scan = folder.read()
    if not scan.captured:
        raise InputError(f"Scan {scan.id} was stopped before all of its frames were in. Capture or import it again.")
    if scan.sensor is None:
        paths = [folder.checked(frame) for frame in scan.frames]
        return open_files(paths, scan.given_scale if scale == NOT_GIVEN else scale, lens, scan.encoding)
    return with_given(develop(scan.sensor, folder.read_calibration(), folder.read_light, scan.simulated), scale)


def open_files(
    paths: list[Path], scale: GivenScale = NOT_GIVEN, lens: Lens | None = None, encoding: Encoding = "srgb"
) -> Stack:
    """One file, or five frames in stack order."""
    most_pixels = MAX_PIXELS if len(paths) == 1 else MAX_STACK_PIXELS
    return _stack_of(paths, read_pictures(paths, most_pixels, encoding), lens, scale)


def open_range(path: Path, scale: GivenScale = NOT_GIVEN) -> Stack:
    """A range image as a photo in which what is farther is darker, as the path-voting paper has it."""
    distances = read_range(path)
    known = np.isfinite(distances) & (distances != 0)  # Sensors give 0 or NaN where they saw nothing.
    if not known.any():
        raise InputError(f"{path.name} holds no distances. Give a range image.")
    nearest, middle, farthest = np.percentile(distances[known], [0.01, 50, 99.99])
    nearness = (farthest - np.where(known, distances, middle)) / max(farthest - nearest, 1e-9)
    picture = Picture((nearness.clip(0, 1) * WHITE).astype(np.uint16), StackNotes(encoding="linear"))
    return _stack_of([path], [picture], None, scale)


def _stack_of(paths: list[Path], pictures: list[Picture], lens: Lens | None, scale: GivenScale) -> Stack:
    height, width = _common_size(paths, pictures)
    notes = pictures[0].notes
    lens = None if notes.undistorted else lens
    layers = pictures[0].split() if len(pictures) == 1 else pictures
    planes = np.empty((len(layers), height, width), np.uint16)
    spread(lambda index: undistort(layers[index].linear_grey(), lens, planes[index]), range(len(layers)))

    def colour(index: int) -> U8:
        return undistort(layers[index].srgb(), lens)

    geometry = Geometry()
    viewpoint = notes.viewpoint or Viewpoint(
        centre_px=((width - 1) / 2, (height - 1) / 2),
        mm_per_px=notes.mm_per_px or USUAL_MM_PER_PX,
        distance_mm=geometry.distance_mm,
        lamps_mm=geometry.lamps_mm(),
        beams=(geometry.beam(),) * 4,
    )
    undistorted = notes.undistorted or lens is not None
    stack = Stack(
        planes=planes,
        colour=colour,
        overview=_overview(layers[-1], lens),
        viewpoint=viewpoint,
        scale_source=notes.scale_source if notes.mm_per_px else None,
        scale_uncertainty=notes.scale_uncertainty,
        simulated=notes.simulated,
        undistorted=undistorted,
        acuity=notes.acuity,
        fault=notes.fault,
        blind_spots=notes.blind_spots + _transparent_parts(pictures, lens),
        exif=pictures[0].exif.model_copy(update={"focal_px": lens.focal_px[0]} if lens else {}),
        notes=notes.notes,
    )
    stack = with_given(with_cards(stack) if stack.is_photo else stack, scale)
    if notes.viewpoint:  # Our own TIFFs have been through the gate.
        return stack
    if not stack.scale_source and not stack.is_photo:
        stack = replace(stack, viewpoint=_as_lit(stack))
    as_stored = order_after(lambda image: upright(image, pictures[0].orientation))
    return vetted(stack, sensor_places_px(lens)[1] if lens else None, as_stored)


def _overview(picture: Picture, lens: Lens | None) -> U8:
    shrunk = overview_shrink(*picture.pixels.shape[:2])
    small = undistort_shrunk(shrink(picture.srgb(), shrunk), lens, shrunk)
    if len(picture.notes.overview) == small.size:  # Our own TIFF, and nobody has cropped it.
        return np.frombuffer(picture.notes.overview, np.uint8).reshape(small.shape)
    return small


def _as_lit(stack: Stack) -> Viewpoint:
    """With the rough scale that the lamps' fall-off shows. Taken for a small window, a whole field hides its spalls."""
    grid = Grid(stack.height_px, stack.width_px)
    some = np.s_[:: max(1, grid.shape[0] // 12), :: max(1, grid.shape[1] // 12)]
    seen, points_px = np.log([cells[some] for cells in grid.means(stack.planes[:4])]), grid.centres_px()[some]

    def misfit(view: Viewpoint) -> float:
        errors = seen - np.log(view.irradiance(points_px).clip(FAINTEST))
        errors -= errors.mean(axis=0)  # The colour of the concrete.
        return float(np.median(abs(errors - np.median(errors, axis=(1, 2), keepdims=True))))

    scales = USUAL_MM_PER_PX * np.array(COARSER)
    return min((stack.viewpoint.model_copy(update={"mm_per_px": float(scale)}) for scale in scales), key=misfit)


def _transparent_parts(pictures: list[Picture], lens: Lens | None) -> tuple[BlindSpot, ...]:
    grid = Grid(*pictures[0].pixels.shape[:2])
    cells = np.zeros(grid.shape, bool)
    for picture in pictures:
        if picture.transparent is not None:
            cells |= grid.mostly(grid.samples(undistort(picture.transparent.view(np.uint8), lens)) > 0)
    return grid.blind_spots("The picture is transparent there. Give the whole photo, or crop it.", cells)


def _common_size(paths: list[Path], pictures: list[Picture]) -> tuple[int, int]:
    height, width = pictures[0].pixels.shape[:2]
    for path, picture in zip(paths, pictures, strict=True):
        rows, columns = picture.pixels.shape[:2]
        if (rows, columns) != (height, width):
            raise InputError(
                f"{path.name} is {columns}x{rows}, but {paths[0].name} is {width}x{height}. "
                "Give the five frames of one scan, uncropped."
            )
        if picture.is_stack and len(pictures) > 1:
            raise InputError(f"{path.name} is a whole stack, not one frame. Give it on its own.")
    if min(height, width) < SMALLEST_PX:
        raise InputError(f"{paths[0].name} is only {width}x{height}. Give at least {SMALLEST_PX} px a side.")
    return height, width
