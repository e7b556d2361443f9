"""Where a crack in a photo ends. LineNet has learned that cracks go on, and may draw one on over plain surface."""

import numpy as np

from rig.measure.lines import Line

UNSEEN_PX = 0.25
"""Plain surface reads up to about this wide."""
UNSEEN_SHARE = 0.15
"""Of the crack's bolder stretches. A crack that is faint all along has no tail to tell from it."""
BOLD_PERCENTILE = 75
FADING_STATIONS = 16
"""A width is a mean over so many, so it fades out over them about the true tip."""


def without_tails(line: Line) -> Line:
    widths_px = line.sections.widths_px
    is_seen = widths_px > min(UNSEEN_PX, UNSEEN_SHARE * np.percentile(widths_px, BOLD_PERCENTILE))

    def tail(step: int) -> int:
        unseen = int(is_seen[::step].argmax())
        fading_px = widths_px[::step][unseen : unseen + FADING_STATIONS]
        return unseen + int(np.argmax(fading_px >= fading_px.max() / 2)) if unseen else 0

    first, last = tail(1), len(widths_px) - tail(-1)
    return line.part(slice(first, last)) if FADING_STATIONS <= last - first < len(widths_px) else line
