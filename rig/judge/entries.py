"""The rows that people read: one for a crack with its branches and pieces, and one for all the specks."""

from collections.abc import Iterable
from typing import Any

from rig.core.findings import Entry, Grade, Standing
from rig.judge.pieces import NOT_FOUND_AGAIN

SPECK = "speck"
SPECK_MM, SPECK_PX = 10, 40
"""No inspector would list a crack shorter than this. The pixels hold where there is no scale."""
FAINT_SPECK_MM, HAIRLINE_MM = 100, 0.1
"""Nor a hairline that is shorter than this, if even its widest place is narrower than its uncertainty."""
_WIDEST = "max_width_mm", "max_width_uncertainty_mm"
_STEP = "step_mm", "step_uncertainty_mm"


def entries_of(groups: list[list[Entry]]) -> list[Entry]:
    """Defects first, then what is open, look-alikes, and what was rejected."""
    entries = []
    specks: dict[Standing | None, list[Entry]] = {}
    for pieces in groups:
        if _is_speck(entry := _merged(pieces)):
            specks.setdefault(entry.standing, []).extend(pieces)
        else:
            entries.append(entry)
    entries += [_merged(pieces).model_copy(update={"kind": SPECK, "direction_deg": None}) for pieces in specks.values()]
    order = {standing: place for place, standing in enumerate(Standing)}
    return sorted(entries, key=lambda entry: order[entry.standing or Standing.OPEN])


def worst_of(grades: Iterable[Grade | None]) -> Grade | None:
    """The first of the worst, with the cautions of any other that may turn out worse still."""
    given = [grade for grade in grades if grade]
    if not given:
        return None
    worst = max(given, key=lambda grade: grade.rank)
    doubtful = [grade for grade in given if grade.is_lower_bound or grade.rank == worst.rank]
    # That another may really be of a better grade says nothing of this one.
    may_be_better = f"to '{worst.name}'."
    theirs = [caution for grade in doubtful for caution in grade.cautions if not caution.endswith(may_be_better)]
    cautions = dict.fromkeys([*worst.cautions, *theirs])
    is_lower_bound = any(grade.is_lower_bound for grade in given)
    return worst.model_copy(update={"cautions": tuple(cautions), "is_lower_bound": is_lower_bound})


def width_order(entry: Entry) -> tuple[float, float]:
    return entry.max_width_mm or 0, entry.width_px or 0


def _merged(pieces: list[Entry]) -> Entry:
    """The longest piece gives its id, median width and direction. The rest is the total, or the worst."""
    if len(pieces) == 1:
        return pieces[0]
    pieces = sorted(pieces, key=lambda piece: -(piece.length_px or 0))
    by_width = sorted(pieces, key=width_order, reverse=True)
    highest = max(pieces, key=lambda piece: piece.step_mm or 0)
    # What was not found again may lie under what was.
    found = [piece for piece in pieces if NOT_FOUND_AGAIN not in piece.remarks] or pieces
    merged: dict[str, Any] = {
        "members": tuple(piece.id for piece in pieces),
        "lines": tuple(piece.lines[0] for piece in pieces),
        "length_px": _total(piece.length_px for piece in found),
        "length_mm": _total(piece.length_mm for piece in found),
        **{name: getattr(by_width[0], name) for name in _WIDEST},
        **{name: getattr(highest, name) for name in _STEP},
        "width_is_lower_bound": any(piece.width_is_lower_bound for piece in pieces),
        "leaves_frame": any(piece.leaves_frame for piece in pieces),
        "grade": worst_of(piece.grade for piece in by_width),
        **{name: _first(pieces, name) for name in ("section_loss_percent", "severity", "action")},
        "review": _first(pieces, "review"),
        "remarks": tuple(dict.fromkeys(remark for piece in found for remark in piece.remarks)),
        "set_by": {name: author for piece in reversed(by_width) for name, author in piece.set_by.items()},
        "by": ", ".join(dict.fromkeys(piece.by for piece in pieces if piece.by)) or None,
        "note": " ".join(dict.fromkeys(piece.note for piece in pieces if piece.note)),
    }
    return pieces[0].model_copy(update=merged)


def _first(pieces: list[Entry], name: str) -> Any:
    return next((value for piece in pieces if (value := getattr(piece, name)) is not None), None)


def _total(lengths: Iterable[float | None]) -> float | None:
    known = [length for length in lengths if length is not None]
    return round(sum(known), 1) if known else None


def _is_speck(entry: Entry) -> bool:
    """However short, what sets a grade or was confirmed keeps its row."""
    if entry.kind != "crack" or entry.length_px is None or entry.review == "confirm" or entry.width_is_lower_bound:
        return False
    if entry.grade and entry.grade.rank:
        return False
    if entry.length_mm is None:
        return entry.length_px < SPECK_PX
    is_faint = (entry.max_width_mm or 0) < min(HAIRLINE_MM, entry.max_width_uncertainty_mm or 0)
    # What leaves the frame may be part of a long crack.
    return entry.length_mm < (FAINT_SPECK_MM if is_faint and not entry.leaves_frame else SPECK_MM)
