"""From a developed stack to all that can be seen in it. Pixels end here."""

from collections.abc import Sequence
from importlib.metadata import version
from itertools import compress
from typing import Any

import numpy as np

from rig.analysis.areas import Areas
from rig.analysis.courses import courses_of
from rig.analysis.coverage import Coverage, coverage_of
from rig.analysis.covering import is_on_card, without_cards
from rig.analysis.explain import Explanation, among_its_neighbours, explain, unexplained
from rig.analysis.flags import faint_suspects, flags_of
from rig.analysis.gaps import find_gaps, shortest_band_px
from rig.analysis.overlaps import Hollow, is_part_of, left_open, lies_along, outline_of
from rig.analysis.sighting import line_finder, sight
from rig.analysis.tips import without_tails
from rig.core import polylines
from rig.core.arrays import Points
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.core.observations import LookAlike, MeasuredCrack, MeasuredSign, MeasuredSpall, Observations, Unexplained
from rig.core.progress import Report, ignore
from rig.core.stack import Stack
from rig.detect.encoding import encode
from rig.detect.models import Models
from rig.measure import section_model
from rig.measure.cracks import as_crack
from rig.measure.lines import Line, measure_lines
from rig.measure.scales import Scales
from rig.measure.spalls import find_hollows
from rig.trace.darkness import darkness_of
from rig.trace.lines import trace_alone

SOFTWARE = version("concrete-rig")
Candidate = MeasuredCrack | MeasuredSpall | MeasuredSign | LookAlike | Unexplained


def observe(stack: Stack, models: Models, classifier: Kind | None = None, report: Report = ignore) -> Observations:
    """Unless told otherwise, MCNet classifies a stack and FusedNet a photo."""
    if stack.is_photo and classifier is Kind.MCNET:
        raise InputError("MCNet needs five lights, and this is one photo. Leave the model out, or choose fusednet.")
    stack = without_cards(stack)
    coverage = coverage_of(stack)
    if stack.fault:
        return _observations(stack, coverage)

    report("detect")
    classifier = classifier or (Kind.FUSEDNET if stack.is_photo else Kind.MCNET)
    sighting, areas = sight(stack, models, classifier), Areas.seen_by(models[Kind.AREANET], stack, coverage)
    report("trace")
    scales = Scales(stack)
    gaps = find_gaps(scales, sighting.believed)
    if not stack.is_photo:  # Four lamps can vouch for a line that the models doubt.
        gaps += [line for line in sighting.doubted if polylines.length(line) >= shortest_band_px(stack)]
    report("measure")
    # In a photo, LineNet knows better than a profile where a crack ends and a seam goes on.
    lines = _measured(scales, coverage, sighting.believed, gaps, follow=not stack.is_photo)
    if stack.is_photo:
        lines = [without_tails(line) for line in lines]
    explained, hollows = _told_apart(scales, coverage, lines, areas.spalls() if stack.is_photo else find_hollows(stack))
    cracks = [line.points for line, each in explained if not isinstance(each, LookAlike)]
    signs = areas.signs(cracks, [outline_of(each) for each in hollows if not isinstance(each, LookAlike)])
    outlines = [outline_of(each) for each in hollows]
    flags = flags_of(sighting, [line.outline(0) for line, _ in explained], outlines)

    suspects = [flag.as_suspect() for flag in flags if not flag.confirmed]
    if stack.is_photo:
        suspects += faint_suspects(sighting.doubted, [line.points for line in lines], outlines)
    found: list[Candidate] = [*(each for _, each in explained), *hollows, *signs, *suspects]
    used = {kind.value: models[kind].manifest.sha256 for kind in (line_finder(stack), classifier, Kind.AREANET)}
    used["sections"] = section_model.checksum()
    return _observations(stack, coverage, found, flags=tuple(flags), models=used, signs_sought=areas.signs_sought)


def observe_by_tracing(stack: Stack) -> Observations:
    """Path voting, with no model to say where. A stack is traced in the darkest of its lights."""
    stack = without_cards(stack)
    coverage = coverage_of(stack)
    if stack.fault:
        return _observations(stack, coverage)
    traced = trace_alone(darkness_of(encode(Kind.SCOUT, stack.planes)[..., 0].astype(np.float32)))
    scales = Scales(stack)
    lines = _measured(scales, coverage, traced, find_gaps(scales, traced))
    return _observations(stack, coverage, [each for line in lines for each in _explained(scales, coverage, line)])


def observe_range(stack: Stack) -> Observations:
    """Path voting on a stack from `open_range`. How dark a crack is there tells its depth, not its width."""
    coverage, traced = coverage_of(stack), trace_alone(darkness_of(stack.planes[0] / np.float32(257)))
    unknown = {name: None for name in MeasuredCrack.model_fields if "width" in name or "step" in name}
    unknown_widths = unknown | {"widths_px": (), "width_is_lower_bound": False}
    lines = _measured(Scales(stack), coverage, traced, [])
    return _observations(
        stack, coverage, [as_crack(stack, line, True).model_copy(update=unknown_widths) for line in lines]
    )


def _measured(
    scales: Scales, coverage: Coverage, believed: list[Points], gaps: list[Points], follow: bool = True
) -> list[Line]:
    """A band that lies in a blind spot is that blind spot, such as the black beyond a column."""
    believed = [line for line in believed if not is_on_card(scales.stack, line)]
    gaps = [line for line in gaps if coverage.usable_at(line).mean() > 1 / 2]
    return measure_lines(scales, courses_of(scales, believed, gaps, coverage.blur_px_at, follow), coverage.blur_px_at)


def _explained(scales: Scales, coverage: Coverage, line: Line) -> list[Explanation]:
    found = explain(scales, line)
    if found and not coverage.usable_at(line.points).any():
        return [unexplained(line, "suspect", "A line runs through a part of the frame where nothing can be measured.")]
    return found


def _told_apart(
    scales: Scales, coverage: Coverage, lines: list[Line], hollows: list[Hollow]
) -> tuple[list[tuple[Line, Explanation]], list[Hollow]]:
    """What each line is, and the hollows. A thing that was seen as both is kept as one of them."""
    stack = scales.stack
    mm_per_px = stack.viewpoint.mm_per_px
    explained = [(line, each) for line in lines for each in _explained(scales, coverage, line)]
    look_alikes = [each for _, each in explained if isinstance(each, LookAlike)]
    explained = [(line, among_its_neighbours(scales, line, each, look_alikes)) for line, each in explained]
    slots = [line for line, each in explained if not isinstance(each, Unexplained)]
    hollows = [
        hollow
        for hollow in hollows
        if (isinstance(hollow, MeasuredSpall) and not stack.is_photo)
        or (coverage.usable_at(outline_of(hollow)).any() and not lies_along(hollow, slots, mm_per_px))
    ]
    holes = [each for each in hollows if isinstance(each, MeasuredSpall) or each.kind == "hole"]
    for hole in holes:
        is_within = [is_part_of(line, hole, stack) for line, _ in explained]
        dark = [line for line, each in compress(explained, is_within) if not isinstance(each, LookAlike)]
        if stack.is_photo and dark and isinstance(hole, MeasuredSpall):
            hollows.append(left_open(dark))
        explained = [pair for pair, within in zip(explained, is_within, strict=True) if not within]
    return explained, hollows


def _observations(stack: Stack, coverage: Coverage, found: Sequence[Candidate] = (), **more: Any) -> Observations:
    return Observations(
        width_px=stack.width_px,
        height_px=stack.height_px,
        mm_per_px=stack.mm_per_px,
        scale=stack.scale,
        fault=stack.fault,
        coverage=coverage.share,
        under_card=coverage.under_card,
        detection_limit_px=coverage.detection_limit_px,
        detection_limit_mm=coverage.detection_limit_mm,
        blind_spots=coverage.blind_spots,
        notes=stack.notes,
        cracks=tuple(each for each in found if isinstance(each, MeasuredCrack)),
        spalls=tuple(each for each in found if isinstance(each, MeasuredSpall)),
        signs=tuple(each for each in found if isinstance(each, MeasuredSign)),
        look_alikes=tuple(each for each in found if isinstance(each, LookAlike)),
        unexplained=tuple(each for each in found if isinstance(each, Unexplained)),
        simulated=stack.simulated,
        software=SOFTWARE,
        **more,
    )
