"""An imported picture's scale: from our card in it, or from what a person says. Each way has its own uncertainty."""

import math
from dataclasses import replace

import numpy as np

from rig.analysis.card import find_cards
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
CARD_MARGIN_MM = 4
"""A printer shifts its print on the paper, a card is cut by hand, and its edge casts a shadow."""
CARD_TOO_SMALL = "The card is too small or too bent to give the picture's scale. Go nearer, and lay it flat."


def with_cards(photo: Stack) -> Stack:
    """Of several cards, the largest gives the scale."""
    cards = find_cards(srgb.grey(photo.colour(0)))
    if not cards:
        return photo
    stack = replace(photo, cards=tuple(each.to_px(each.card.outline_mm(CARD_MARGIN_MM)) for each in cards))
    plane = plane_of(cards[0], (stack.width_px, stack.height_px), stack.exif.focal_px)
    if not plane.uncertainty <= MOST_CARD_UNCERTAINTY:
        return replace(stack, notes=(*stack.notes, CARD_TOO_SMALL))
    viewpoint = stack.viewpoint.model_copy(update={"slant": plane.slant, "mm_per_px": plane.mm_per_px})
    return replace(stack, viewpoint=viewpoint, scale_source="card", scale_uncertainty=plane.uncertainty)


def with_given(stack: Stack, given: GivenScale) -> Stack:
    """A person's word stands above the card's and the file's."""
    if given.span:
        scaled = _by_span(stack, given.span)
    elif given.distance_mm:
        scaled = _by_distance(stack, given.distance_mm)
    elif given.mm_per_px is not None and given.mm_per_px != stack.mm_per_px:
        scaled = _at(_square_on(stack), given.mm_per_px, "given", GIVEN_UNCERTAINTY)
    else:
        return stack
    ours, theirs = stack.viewpoint.mm_per_px, scaled.viewpoint.mm_per_px
    is_far_off = abs(theirs / ours - 1) > math.hypot(stack.scale_uncertainty, scaled.scale_uncertainty)
    if stack.scale_source == "card" and is_far_off:
        note = f"The scale that was given is {theirs / ours:.0%} of the card's. Check it, and the size of the print."
        return replace(scaled, notes=(*scaled.notes, note))
    return scaled


def _by_span(stack: Stack, span: Span) -> Stack:
    """A card still gives the slant. So two points on its own rule put right a print that came out too small."""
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
    return _at(_square_on(stack), (distance_mm - focal_mm) / focal_px, "distance", uncertainty)


def _unseen_slant(stack: Stack) -> float:
    """How much the scale may change from the middle of a photo to its edge. Five frames come from a rig on feet."""
    if not stack.is_photo:
        return GIVEN_UNCERTAINTY
    side_px = max(stack.width_px, stack.height_px)
    slant = math.radians(SQUARE_ON_DEG)
    return math.hypot(
        math.tan(slant) * side_px / 2 / (stack.exif.focal_px or USUAL_FOCAL * side_px), 1 - math.cos(slant)
    )


def _square_on(stack: Stack) -> Stack:
    """One number for the whole picture overrules the card's slant too."""
    return replace(stack, viewpoint=stack.viewpoint.model_copy(update={"slant": None}))


def _at(stack: Stack, mm_per_px: float, source: ScaleSource, uncertainty: float) -> Stack:
    if not FINEST_MM_PER_PX <= mm_per_px <= COARSEST_MM_PER_PX:
        raise InputError(
            f"A scale of {mm_per_px:.4g} mm a pixel cannot be right. "
            f"It must be {FINEST_MM_PER_PX} to {COARSEST_MM_PER_PX}; the rig's is about 0.1. Check the unit."
        )
    viewpoint = stack.viewpoint.model_copy(update={"mm_per_px": mm_per_px})
    return replace(stack, viewpoint=viewpoint, scale_source=source, scale_uncertainty=round(uncertainty, 4))
