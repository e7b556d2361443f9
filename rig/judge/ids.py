"""Giving each observed thing an id that outlives a new analysis of the same frames."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from rig.core.arrays import Floats
from rig.core.findings import Crack, Identified, LookAlike, Sign, Spall, Split, Thing, Things, Unexplained
from rig.core.observations import Observations
from rig.core.review import Review
from rig.core.scale import rescaled
from rig.judge import shapes
from rig.judge.words import words_on

LETTERS = {Crack: "C", Spall: "S", Sign: "G", LookAlike: "L", Unexplained: "Q"}


def identify(
    observations: Observations, earlier: Sequence[Identified] = (), reviews: Sequence[Review] = ()
) -> Identified:
    """`earlier` are the analyses before this one, oldest first."""
    seen = Identified.model_validate(observations.model_dump())
    last = earlier[-1] if earlier else Identified()
    known = {
        thing.id: rescaled(thing, analysis.mm_per_px, seen.mm_per_px)
        for analysis in earlier
        for thing in analysis.things()
    }
    words = words_on(reviews, last.splits)
    rejected = {each for each, word in words.items() if word.last.decision == "reject"}
    named = with_ids(seen.things(), list(known.values()), rejected)

    sources = {piece: source for piece, source in _sources(named, last).items() if source in words}
    splits = [Split(piece=piece, source=source, reviews_before=len(reviews)) for piece, source in sources.items()]
    lost = words.keys() - {thing.id for thing in named}
    not_found_again = sorted_out(thing for thing in known.values() if thing.id in lost)
    history = {"not_found_again": not_found_again, "splits": (*last.splits, *splits)}
    return seen.model_copy(update=dict(sorted_out(named)) | history)


def with_ids(things: list[Thing], known: list[Thing], rejected: Collection[str] = ()) -> list[Thing]:
    """A thing takes the id of the known one that lies where it does. No id is ever given to another thing."""
    likeness = _likeness(things, known, rejected)
    ids: dict[int, str] = {}
    taken: set[str] = set()
    for new, old in sorted(np.argwhere(likeness).tolist(), key=lambda pair: -likeness[*pair]):
        if new not in ids and known[old].id not in taken:
            ids[new] = known[old].id
            taken.add(known[old].id)

    last = {letter: last_number(letter, (thing.id for thing in known)) for letter in LETTERS.values()}
    for index, thing in enumerate(things):
        if index not in ids:
            letter = LETTERS[type(thing)]
            last[letter] += 1
            ids[index] = f"{letter}{last[letter]}"
    return [thing.model_copy(update={"id": ids[index]}) for index, thing in enumerate(things)]


def last_number(letter: str, ids: Iterable[str]) -> int:
    return max((int(each[1:]) for each in ids if each.startswith(letter)), default=0)


def sorted_out(things: Iterable[Thing]) -> Things:
    every = list(things)
    return Things(
        cracks=tuple(thing for thing in every if isinstance(thing, Crack)),
        spalls=tuple(thing for thing in every if isinstance(thing, Spall)),
        signs=tuple(thing for thing in every if isinstance(thing, Sign)),
        look_alikes=tuple(thing for thing in every if isinstance(thing, LookAlike)),
        unexplained=tuple(thing for thing in every if isinstance(thing, Unexplained)),
    )


def _sources(named: list[Thing], last: Identified) -> dict[str, str]:
    """For each line that the last analysis did not have, the id of the one of its lines that it runs along."""
    lines = [thing for thing in (*last.things(), *last.not_found_again.things()) if not shapes.is_outline(thing)]
    had = {thing.id for thing in last.things()}
    sources = {}
    if lines and (pieces := [thing for thing in named if thing.id not in had and not shapes.is_outline(thing)]):
        for piece, shares in zip(pieces, _shares_on(pieces, lines), strict=True):
            source = lines[int(shares.argmax())]
            if shares.max() > shapes.MOST and source.id != piece.id:
                sources[piece.id] = source.id
    return sources


def _likeness(things: list[Thing], known: list[Thing], rejected: Collection[str]) -> Floats:
    """A row for each thing and a column for each known one: 0 unless they may be the same, and 2 at best."""
    if not things or not known:
        return np.zeros((len(things), len(known)))
    new_on_old, old_on_new = _shares_on(things, known), _shares_on(known, things).T
    # The rejection of a scrap must not pass to a long crack that runs through it.
    may_have_grown = np.array([thing.id not in rejected for thing in known])
    same = (new_on_old > shapes.MOST) | ((old_on_new > shapes.MOST) & may_have_grown)
    same &= np.equal.outer(*([shapes.family_of(thing) for thing in some] for some in (things, known)))
    return np.where(same, new_on_old + old_on_new, 0)


def _shares_on(things: list[Thing], others: list[Thing]) -> Floats:
    lines, other_lines = (
        [shapes.sampled(shapes.points_of(thing), shapes.is_outline(thing)) for thing in some]
        for some in (things, others)
    )
    shares = shapes.shares_along(lines, other_lines)
    outlines = [row for row, thing in enumerate(things) if shapes.is_outline(thing)]
    for column, other in enumerate(others):
        if shapes.is_outline(other):
            for row in outlines:
                shares[row, column] = shapes.share_inside(lines[row], shapes.points_of(other))
    return shares
