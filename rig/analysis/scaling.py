"""An imported picture's scale: from our card in it, or from what a person says. Each way has its own uncertainty."""

import math
from dataclasses import replace

import numpy as np

from rig.analysis.card import FEWEST_MARKERS, find_cards, paper_outline_px
from rig.analysis.card_plane import USUAL_FOCAL, plane_of
from rig.core import polylines
from rig.core.errors import InputError
from rig.core.scale import GivenScale, ScaleSource, Span
from rig.core.stack import Stack
from rig.imaging import srgb

FINEST_MM_PER_PX, COARSEST_MM_PER_PX = 0.001, 20
GIVEN_UNCERTAINTY = 0.02
"""We cannot know how good a scale per pixel is. This is what a ruler achieves in a picture that is square on."""
TAP_SHARE, RULE_MM = 0.002, 0.5
"""How well two points are tapped, as a share of the picture's longer side; and how well their distance is read."""
DISTANCE_SHARE, DISTANCE_MM = 0.02, 15
"""A tape or a laser is held beside the camera, and nobody knows just where in the lens to measure from."""
FOCAL_SHARE = 0.04
"""A stated focal length is rounded, and changes with the focus."""
SQUARE_ON_DEG = 10
"""People who hold a camera square on by eye are within this."""
MOST_CARD_UNCERTAINTY = 0.2
"""A card that tells the scale no better gives none: a length is shown without its uncertainty."""
MOST_GIVEN_UNCERTAINTY = 0.3
"""The widest lens stays under this. More comes of a slip, such as centimetres for millimetres."""
TOO_FEW_MARKERS = "Too little of the card is in view to give the scale. Keep more of its markers in the picture."
CARD_TOO_SMALL = "The card is too small or too bent to give the picture's scale. Go nearer, and lay it flat."


def with_cards(photo: Stack) -> Stack:
    """Of several cards, the largest gives the scale."""
    grey = srgb.grey(photo.colour(0))
    cards = find_cards(grey, fewest_markers=2)
    if not cards:
        return photo
    stack = replace(photo, cards=tuple(paper_outline_px(each, grey) for each in cards))
    if len(cards[0].corners_px) < 4 * FEWEST_MARKERS:
        return stack.noted(TOO_FEW_MARKERS)
    plane = plane_of(cards[0], (stack.width_px, stack.height_px), stack.exif.focal_px)
    if not plane.uncertainty <= MOST_CARD_UNCERTAINTY:
        return stack.noted(CARD_TOO_SMALL)
    viewpoint = stack.viewpoint.model_copy(update={"slant": plane.slant, "mm_per_px": plane.mm_per_px})
    return replace(stack, viewpoint=viewpoint, scale_source="card", scale_uncertainty=plane.uncertainty)


def with_given(stack: Stack, given: GivenScale) -> Stack:
    """A person's word stands above the card's and the file's, though a card still gives the slant.

    A distance is rougher than any card, so it serves only the photos that have none.
    """
    has_card = stack.scale_source == "card"
    if given.span:
        scaled = _by_span(stack, given.span)
    elif given.distance_mm and has_card:
        return stack.noted("The card gives this photo's scale, so the distance was not needed.")
    elif given.distance_mm:
        scaled = _by_distance(stack, given.distance_mm)
    elif given.mm_per_px is not None and given.mm_per_px != stack.mm_per_px:
        uncertainty = math.hypot(GIVEN_UNCERTAINTY, stack.scale_uncertainty if has_card else 0)
        scaled = _at(stack, given.mm_per_px, "given", uncertainty)
    else:
        return stack
    ratio = scaled.viewpoint.mm_per_px / stack.viewpoint.mm_per_px
    if has_card and abs(ratio - 1) > scaled.scale_uncertainty:
        return scaled.noted(f"The scale that was given is {ratio:.0%} of the card's. Check it, and the print's size.")
    return scaled


def _by_span(stack: Stack, span: Span) -> Stack:
    """Two points on a card's own rule put right a print that came out too small."""
    ends_px, view = np.array([span.start, span.end]), stack.viewpoint
    if not polylines.within(ends_px, stack.width_px, stack.height_px, -1).all():
        raise InputError(
            f"The two points are not both inside the {stack.width_px}x{stack.height_px} picture. "
            "Give them in the pixels of the whole, upright picture."
        )
    uncertainty = math.hypot(
        TAP_SHARE * max(stack.width_px, stack.height_px) / span.length_px,
        RULE_MM / span.length_mm,
        stack.scale_uncertainty if stack.scale_source == "card" else _unseen_slant(stack),
    )
    return _at(stack, span.length_mm / polylines.length(view.on_surface_px(ends_px)), "span", uncertainty)


def _by_distance(stack: Stack, distance_mm: float) -> Stack:
    focal_px, focal_mm = stack.exif.focal_px, stack.exif.focal_length_mm or 0
    if focal_px is None:
        raise InputError(
            "A distance gives no scale here, since the picture does not state its focal length, or has been cropped "
            "or zoomed. Give the camera's own file, or two points a known length apart."
        )
    if distance_mm < 2 * DISTANCE_MM + focal_mm:
        raise InputError(f"A distance of {distance_mm:g} mm cannot be right. Give millimetres: 1.2 m is 1200.")
    uncertainty = math.hypot(DISTANCE_SHARE, DISTANCE_MM / distance_mm, FOCAL_SHARE, _unseen_slant(stack))
    # A lens moves out to focus on what is near, and so magnifies more than a pinhole would.
    return _at(stack, (distance_mm - focal_mm) / focal_px, "distance", uncertainty)


def _unseen_slant(stack: Stack) -> float:
    """How much the scale may change from the middle of a photo to its edge. Five frames come from a rig on feet."""
    if not stack.is_photo:
        return GIVEN_UNCERTAINTY
    side_px = max(stack.width_px, stack.height_px)
    slant = math.radians(SQUARE_ON_DEG)
    return math.hypot(
        math.tan(slant) * side_px / 2 / (stack.exif.focal_px or USUAL_FOCAL * side_px), 1 - math.cos(slant)
    )


def _at(stack: Stack, mm_per_px: float, source: ScaleSource, uncertainty: float) -> Stack:
    if not FINEST_MM_PER_PX <= mm_per_px <= COARSEST_MM_PER_PX:
        raise InputError(
            f"A scale of {mm_per_px:.4g} mm a pixel cannot be right. "
            f"It must be {FINEST_MM_PER_PX} to {COARSEST_MM_PER_PX}; the rig's is about 0.1. Check the unit."
        )
    if uncertainty > MOST_GIVEN_UNCERTAINTY:
        raise InputError(
            f"That would tell the scale only to ±{uncertainty:.0%}. Check that it is in millimetres, "
            "or take two points that are farther apart."
        )
    viewpoint = stack.viewpoint.model_copy(update={"mm_per_px": mm_per_px})
    return replace(stack, viewpoint=viewpoint, scale_source=source, scale_uncertainty=round(uncertainty, 4))
